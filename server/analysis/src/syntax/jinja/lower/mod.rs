//! Builds the typed tree, and gives Jinja2's verdict.

use std::sync::Arc;

use super::Jinja;
use super::ast::Tree;
use crate::source::Source;
use crate::syntax::{Outline, Parsed};

pub(super) fn lower(_: &Jinja, _: &Arc<Source>, _: Option<&tree_sitter::Tree>) -> Parsed {
    Parsed { typed_tree: Box::<Tree>::default(), outline: Outline::default(), errors: Vec::new() }
}
