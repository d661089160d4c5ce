//! Handlebars, as Handlebars.js 4.7 and as the `handlebars` crate run it.

mod ast;
mod eval;
mod lower;
mod rust;

use std::sync::Arc;

#[cfg(test)]
pub(crate) use self::ast::Program;
pub(crate) use self::eval::{Helper, Invocation, Value};
pub(crate) use self::rust::HandlebarsRust;
use super::{Job, Parsed, Syntax, Template};
use crate::output::{RenderError, Rendered};
use crate::source::Source;

/// Handlebars.js.
#[derive(Default)]
pub(crate) struct Handlebars {
    pub(crate) options: Options,
    /// The helpers that a host adds, which we can run.
    pub(crate) helpers: Vec<Helper>,
    /// The helpers that the user's program adds, which we cannot.
    pub(crate) declared: Vec<String>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    /// A missing value is a failure.
    pub(crate) strict: bool,
    /// `{{x}}` escapes HTML.
    pub(crate) escape: bool,
}

/// The engine whose rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dialect {
    JavaScript,
    Rust,
}

impl Syntax for Handlebars {
    fn grammar(&self) -> Option<tree_sitter::Language> {
        Some(prompt_lsp_grammar::HANDLEBARS.into())
    }

    fn lower(&self, source: &Arc<Source>, tags: Option<&tree_sitter::Tree>) -> Parsed {
        lower::lower(source, tags, Dialect::JavaScript)
    }

    fn render(&self, template: &Template, job: &Job<'_>) -> Result<Rendered, RenderError> {
        eval::render(self, template, job)
    }
}
