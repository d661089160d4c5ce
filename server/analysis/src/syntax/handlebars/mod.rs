//! Handlebars, as Handlebars.js 4.7 and as the `handlebars` crate run it.

mod ast;
mod comments;
mod eval;
mod lower;
mod resolve;
mod rust;
mod skim;

use std::sync::Arc;

#[cfg(test)]
pub(crate) use self::ast::Program;
pub(crate) use self::ast::{Expression, Literal};
pub(crate) use self::eval::{Helper, Invocation, Usage, Value};
pub(crate) use self::lower::is_space;
pub(crate) use self::rust::HandlebarsRust;
use super::{Comments, Job, Language, Parsed, Settings, Splitter, Syntax, Tags, Template};
use crate::checker::Checker;
use crate::config::EngineOption;
use crate::output::{RenderError, Rendered};
use crate::source::{Source, Span};
use crate::types::Field;

pub(super) const JAVASCRIPT: Language = Language {
    name: "handlebars",
    options: Options::DECLARED,
    engine: |settings| {
        let declared = settings.helpers.to_vec();
        Arc::new(Handlebars { options: Options::read(settings), declared, ..Handlebars::default() })
    },
};

pub(super) const RUST: Language = Language {
    name: "handlebars-rust",
    options: Options::DECLARED,
    engine: |settings| {
        let declared = settings.helpers.to_vec();
        Arc::new(HandlebarsRust { options: Options::read(settings), declared })
    },
};

/// With the built-in blocks, whose closing tags name nothing that is looked up.
const KEYWORDS: &[&str] =
    &["if", "unless", "each", "with", "else", "as", "inline", "true", "false", "null", "undefined"];

/// Handlebars.js.
#[derive(Default)]
pub(crate) struct Handlebars {
    pub(crate) options: Options,
    /// The helpers that a host adds, which we can run.
    pub(crate) helpers: Vec<Helper>,
    /// The helpers that the user's program adds, which we cannot.
    pub(crate) declared: Vec<String>,
    pub(crate) wrapper: Option<Wrapper>,
}

/// A file format around Handlebars.js. It compiles with `knownHelpersOnly`, and its callers may
/// pass any `@` name.
pub(crate) struct Wrapper {
    pub(crate) split: Splitter,
    /// The `@` names that it adds itself.
    pub(crate) data_names: Vec<Field>,
    /// An object with their values.
    pub(crate) data: fn(&Template) -> serde_json::Value,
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

    fn skim(&self, text: &str, body: Span) -> Option<Tags> {
        skim::skim(text, body)
    }

    fn splitter(&self) -> Option<Splitter> {
        self.wrapper.as_ref().map(|wrapper| wrapper.split)
    }

    fn lower(&self, source: &Arc<Source>, tags: Option<&Tags>) -> Parsed {
        lower::lower(source, tags, Dialect::JavaScript)
    }

    fn resolve(&self, template: &Template, checker: &mut Checker<'_>) {
        let engine = resolve::Engine {
            dialect: Dialect::JavaScript,
            strict: self.options.strict,
            helpers: &self.helpers,
            declared: &self.declared,
            wrapper: self.wrapper.as_ref(),
        };
        resolve::resolve(&engine, template, checker);
    }

    fn keywords(&self) -> &'static [&'static str] {
        KEYWORDS
    }

    fn comments(&self) -> Option<&'static dyn Comments> {
        Some(&Dialect::JavaScript)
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
        eval::render(self, template, job)
    }
}

impl Options {
    const DECLARED: &[EngineOption] = &[EngineOption::STRICT, EngineOption::ESCAPE];

    fn read(settings: &Settings<'_>) -> Options {
        let is_on = |option| settings.options.is_on(option);
        Options { strict: is_on(EngineOption::STRICT), escape: is_on(EngineOption::ESCAPE) }
    }
}

fn is_decorator(tag: &str) -> bool {
    tag.trim_start_matches(['{', '~', '#']).starts_with('*')
}

fn placeholder(path: &[&str]) -> String {
    let names: Vec<String> = path.iter().copied().map(spell_field).collect();
    ["{{", &names.join("."), "}}"].concat()
}

fn spell_field(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "_-$".contains(c))
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && !matches!(name, "" | "this" | "else" | "true" | "false" | "null" | "undefined");
    if is_plain { name.to_owned() } else { format!("[{name}]") }
}
