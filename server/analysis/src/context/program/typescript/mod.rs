//! Reads TypeScript types.

use super::Language;

pub(super) const LANGUAGE: Language = Language {
    extensions: &["ts", "tsx", "mts", "cts"],
    grammar: |_| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    declared: |_| Vec::new(),
    read: |_, _, _| None,
};
