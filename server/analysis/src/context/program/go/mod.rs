//! Reads Go types.

use super::Language;

pub(super) const LANGUAGE: Language = Language {
    extensions: &["go"],
    grammar: |_| tree_sitter_go::LANGUAGE.into(),
    declared: |_| Vec::new(),
    read: |_, _, _| None,
};
