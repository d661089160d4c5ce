//! Handlebars, as Handlebars.js 4.7 and as the `handlebars` crate run it.

mod ast;
mod blocks;
mod comments;
mod eval;
mod lower;
mod resolve;
mod rust;
mod skim;

use std::sync::Arc;

use template::notation::{BlockForm, Notation};
use template::parse::Grammar;
use template::symbol::Symbol;

pub use self::ast::Program;
use base::finding::Finding;
use base::rule::Rule;
use base::source::{Source, Span};
use base::types::Field;
use template::checker::Checker;
use template::comments::Comments;
use template::options::{Declared, EngineOption, Settings};
use template::output::{RenderError, Rendered};
use template::parse::{Parsed, Tags, Template};
use template::syntax::{Job, Language, Syntax};

pub use self::ast::{Expression, Literal};
pub use self::eval::{Helper, Invocation, Usage, Value};
pub use self::lower::is_space;
pub use self::rust::HandlebarsRust;

pub(super) const JAVASCRIPT: Language = Language {
    name: "handlebars",
    options: Options::DECLARED,
    engine: |settings| {
        let declared = settings.declared();
        Arc::new(Handlebars { options: Options::read(settings), declared, ..Handlebars::default() })
    },
};

pub(super) const RUST: Language = Language {
    name: "handlebars-rust",
    options: Options::DECLARED,
    engine: |settings| {
        let declared = settings.declared();
        Arc::new(HandlebarsRust { options: Options::read(settings), declared })
    },
};

/// With the built-in blocks, whose closing tags name nothing that is looked up.
const KEYWORDS: &[&str] =
    &["if", "unless", "each", "with", "else", "as", "inline", "true", "false", "null", "undefined"];

/// Handlebars.js.
#[derive(Default)]
pub struct Handlebars {
    pub options: Options,
    /// The helpers that a host adds, which we can run.
    pub helpers: Vec<Helper>,
    /// The helpers that the user's program adds, which we cannot.
    pub declared: Declared,
    /// The compiler option `knownHelpersOnly`: it settles while compiling which names are helpers.
    pub knows_all_helpers: bool,
    pub data: Option<Data>,
    pub port: Port,
}

/// A library in another language that is close enough to run on the rules of Handlebars.js.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Port {
    #[default]
    None,
    /// raymond looks a name up in the outer contexts too, and prints nothing for an unknown helper.
    /// It has no `length` and no decorators.
    Raymond,
    /// handlebarrz has no `length`.
    Handlebarrz,
}

/// The runtime option `data`, which holds the `@` names. The host's callers may add any others.
pub struct Data {
    pub names: Vec<Field>,
    /// An object with their values.
    pub values: fn(&Template) -> serde_json::Value,
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// A missing value is a failure.
    pub strict: bool,
    /// `{{x}}` escapes HTML.
    pub escape: bool,
}

/// The engine whose rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dialect {
    JavaScript,
    Rust,
}

impl Grammar for Handlebars {
    fn grammar(&self) -> Option<tree_sitter::Language> {
        Some(prompt_lsp_grammar::HANDLEBARS.into())
    }

    fn skim(&self, text: &str, body: Span) -> Option<Tags> {
        skim::skim(text, body)
    }

    fn lower(&self, source: &Arc<Source>, tags: Option<&Tags>) -> Parsed {
        let mut parsed = lower::lower(source, tags, Dialect::JavaScript);
        let refused = parsed
            .outline
            .tags
            .iter()
            .find(|it| self.port == Port::Raymond && is_decorator(&source.text()[it.range()]));
        let message = "Go's Handlebars has no inline partials or other decorators";
        parsed
            .errors
            .extend(refused.map(|it| Finding::new(Rule::SyntaxError, source.at(*it), message)));
        parsed
    }
}

impl Notation for Handlebars {
    fn partial_call(&self, name: &str) -> Option<String> {
        Some(format!("{{{{> {name}}}}}"))
    }

    fn block_opened_by(&self, symbol: &Symbol, opener: &str) -> Option<BlockForm> {
        blocks::opened_by(symbol, opener)
    }

    fn keywords(&self) -> &'static [&'static str] {
        KEYWORDS
    }

    fn comments(&self) -> Option<&'static dyn Comments> {
        Some(&Dialect::JavaScript)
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

/// Whether parentheses follow the `>` of a tag, as they do where the data names a partial.
fn may_compute_calls(text: &str) -> bool {
    text.split("{{").skip(1).any(|tag| {
        let name = tag.trim_start_matches(['~', '#']).trim_start().strip_prefix('>');
        name.is_some_and(|name| name.trim_start().starts_with('('))
    })
}

impl Syntax for Handlebars {
    fn may_compute_calls(&self, text: &str) -> bool {
        may_compute_calls(text)
    }

    fn resolve(&self, template: &Template, checker: &mut Checker<'_>) {
        let engine = resolve::Engine {
            dialect: Dialect::JavaScript,
            strict: self.options.strict,
            escape: self.options.escape,
            helpers: &self.helpers,
            declared: &self.declared,
            knows_all_helpers: self.knows_all_helpers,
            data: self.data.as_ref(),
            port: self.port,
        };
        resolve::resolve(&engine, template, checker);
    }

    fn leaves_no_region(&self, tag: &str) -> bool {
        is_decorator(tag)
    }

    fn render(&self, template: &Template, job: &Job<'_>) -> Result<Rendered, RenderError> {
        eval::render(self, template, job)
    }
}

impl Options {
    const DECLARED: &[EngineOption] = &[EngineOption::STRICT, EngineOption::ESCAPE];

    fn read(settings: &Settings) -> Options {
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
