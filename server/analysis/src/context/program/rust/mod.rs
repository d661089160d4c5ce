//! Reads Rust types.

use super::Language;

pub(super) const LANGUAGE: Language = Language {
    extensions: &["rs"],
    grammar: |_| tree_sitter_rust::LANGUAGE.into(),
    declared: |_| Vec::new(),
    read: |_, _, _| None,
};
