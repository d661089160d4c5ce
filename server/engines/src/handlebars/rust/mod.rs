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

use base::source::Source;
use template::checker::Checker;
use template::comments::Comments;
use template::notation::{BlockForm, Notation};
use template::options::Declared;
use template::output::{RenderError, Rendered};
use template::parse::{Grammar, Parsed, Tags, Template};
use template::symbol::Symbol;
use template::syntax::{Job, Syntax};

use super::{Dialect, Options, is_decorator, lower, placeholder, resolve, spell_field};

#[derive(Default)]
pub struct HandlebarsRust {
    pub options: Options,
    /// The helpers that the user's program adds.
    pub declared: Declared,
}

impl Grammar for HandlebarsRust {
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
}

impl Notation for HandlebarsRust {
    fn block_opened_by(&self, symbol: &Symbol, opener: &str) -> Option<BlockForm> {
        super::blocks::opened_by(symbol, opener)
    }

    fn keywords(&self) -> &'static [&'static str] {
        super::KEYWORDS
    }

    fn comments(&self) -> Option<&'static dyn Comments> {
        Some(&Dialect::Rust)
    }

    fn escaped_opener(&self) -> Option<(&'static str, &'static str)> {
        Some(("{{", r"\{{"))
    }

    fn placeholder(&self, path: &[&str]) -> String {
        placeholder(path)
    }

    fn spell_field(&self, name: &str) -> String {
        spell_field(name)
    }
}

impl Syntax for HandlebarsRust {
    fn may_compute_calls(&self, text: &str) -> bool {
        super::may_compute_calls(text)
    }

    fn resolve(&self, template: &Template, checker: &mut Checker<'_>) {
        let engine = resolve::Engine {
            dialect: Dialect::Rust,
            strict: self.options.strict,
            escape: self.options.escape,
            helpers: &[],
            declared: &self.declared,
            knows_all_helpers: false,
            data: None,
            port: super::Port::None,
        };
        resolve::resolve(&engine, template, checker);
    }

    fn leaves_no_region(&self, tag: &str) -> bool {
        is_decorator(tag)
    }

    fn compiles_to_render(&self) -> bool {
        true
    }

    fn render(&self, template: &Template, job: &Job<'_>) -> Result<Rendered, RenderError> {
        render::render(self, template, job)
    }
}
