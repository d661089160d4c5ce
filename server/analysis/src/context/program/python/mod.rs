//! Reads Python types.

use super::Language;

pub(super) const LANGUAGE: Language = Language {
    extensions: &["py", "pyi"],
    grammar: |_| tree_sitter_python::LANGUAGE.into(),
    declared: |_| Vec::new(),
    read: |_, _, _| None,
};
