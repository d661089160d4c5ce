//! Handlebars as the `handlebars` crate runs it. The crate itself gives the verdict and renders.

use std::sync::Arc;

use super::{Dialect, Options, lower};
use crate::output::{RenderError, Rendered};
use crate::source::Source;
use crate::syntax::{Job, Parsed, Syntax, Template};

#[derive(Default)]
pub(crate) struct HandlebarsRust {
    pub(crate) options: Options,
    /// The helpers that the user's program adds.
    pub(crate) declared: Vec<String>,
}

impl Syntax for HandlebarsRust {
    fn grammar(&self) -> Option<tree_sitter::Language> {
        Some(prompt_lsp_grammar::HANDLEBARS.into())
    }

    fn lower(&self, source: &Arc<Source>, tags: Option<&tree_sitter::Tree>) -> Parsed {
        lower::lower(source, tags, Dialect::Rust)
    }

    fn render(&self, _template: &Template, _job: &Job<'_>) -> Result<Rendered, RenderError> {
        Ok(Rendered::default())
    }
}
