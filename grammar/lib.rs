//! The tree-sitter grammars of prompt-lsp.
