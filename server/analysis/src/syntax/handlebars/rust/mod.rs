//! Handlebars as the `handlebars` crate runs it. The crate itself gives the verdict and renders.

mod abridge;
mod compile;
mod instrument;
mod measure;
mod probe;
mod render;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::{Dialect, Options, lower};
use super::{is_decorator, placeholder, resolve, spell_field};
use crate::checker::Checker;
use crate::output::{RenderError, Rendered};
use crate::source::Source;
use crate::syntax::{Comments, Job, Parsed, Syntax, Tags, Template};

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

    fn lower(&self, source: &Arc<Source>, tags: Option<&Tags>) -> Parsed {
        let mut parsed = lower::lower(source, tags, Dialect::Rust);
        match compile::compile(source, &parsed.outline.prose) {
            Ok(_) => parsed.errors.clear(),
            // Where we see the fault too, our words are plainer than the crate's.
            Err(_) if !parsed.errors.is_empty() => {}
            Err(refusal) => parsed.errors = vec![refusal],
        }
        parsed
    }

    fn resolve(&self, template: &Template, checker: &mut Checker<'_>) {
        let engine = resolve::Engine {
            dialect: Dialect::Rust,
            strict: self.options.strict,
            helpers: &[],
            declared: &self.declared,
            wrapper: None,
        };
        resolve::resolve(&engine, template, checker);
    }

    fn keywords(&self) -> &'static [&'static str] {
        super::KEYWORDS
    }

    fn comments(&self) -> Option<&'static dyn Comments> {
        Some(&Dialect::Rust)
    }

    fn escaped_braces(&self) -> Option<&'static str> {
        Some(r"\{{")
    }

    fn leaves_no_region(&self, tag: &str) -> bool {
        is_decorator(tag)
    }

    fn placeholder(&self, path: &[&str]) -> String {
        placeholder(path)
    }

    fn spell_field(&self, name: &str) -> String {
        spell_field(name)
    }

    fn render(&self, template: &Template, job: &Job<'_>) -> Result<Rendered, RenderError> {
        render::render(self, template, job)
    }
}
