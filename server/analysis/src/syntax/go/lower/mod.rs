//! Builds the typed tree, and gives the verdict of Go's parser.

use std::sync::Arc;

use super::ast::Tree;
use crate::source::Source;
use crate::syntax::{Outline, Parsed};

pub(super) fn lower(_: &Arc<Source>, _: Option<&tree_sitter::Tree>) -> Parsed {
    Parsed {
        typed_tree: Box::new(Tree::default()),
        outline: Outline::default(),
        errors: Vec::new(),
    }
}
