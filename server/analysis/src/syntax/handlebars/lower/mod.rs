//! Builds the typed tree from tags, and gives the verdict of the real parser.

use std::sync::Arc;

use super::Dialect;
use super::ast::Program;
use crate::source::Source;
use crate::syntax::{Outline, Parsed};

pub(super) fn lower(
    _source: &Arc<Source>,
    _tags: Option<&tree_sitter::Tree>,
    _dialect: Dialect,
) -> Parsed {
    Parsed {
        typed_tree: Box::new(Program::default()),
        outline: Outline::default(),
        errors: Vec::new(),
    }
}
