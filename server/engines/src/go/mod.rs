//! Go's `text/template` and `html/template`, as Go 1.26 runs them.

mod ast;
mod blocks;
mod comments;
pub mod eval;
mod html;
mod lower;
mod resolve;

use std::sync::Arc;

use template::notation::{BlockForm, Notation};
use template::parse::Grammar;
use template::symbol::Symbol;

pub use self::ast::Tree;
use base::source::Source;
use base::types::{Field, Kind, Type};
use template::checker::Checker;
use template::comments::Comments;
use template::options::{Declared, EngineOption};
use template::output::{RenderError, Rendered};
use template::parse::{Parsed, Tags, Template};
use template::syntax::{Job, Language, Syntax};

pub(super) const LANGUAGE: Language = Language {
    name: "go",
    options: &[EngineOption::STRICT, EngineOption::ESCAPE],
    engine: |settings| {
        let strict = settings.options.is_on(EngineOption::STRICT);
        let missing_key = if strict { MissingKey::Error } else { MissingKey::NoValue };
        let escapes = settings.options.is_on(EngineOption::ESCAPE);
        Arc::new(Go { missing_key, escapes, declared: settings.declared(), ..Go::default() })
    },
};

#[derive(Default)]
pub struct Go {
    pub missing_key: MissingKey,
    /// The program uses `html/template`.
    pub escapes: bool,
    /// The functions that a host adds, which we can run.
    pub functions: Vec<eval::HostFunction>,
    /// The methods of a host's types, which we can run.
    pub methods: Vec<eval::HostMethod>,
    /// The functions that the user's program adds, which we cannot.
    pub declared: Declared,
}

/// What reading a key that a map lacks gives: Go's `missingkey` option.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum MissingKey {
    /// Nothing, which prints as `<no value>`.
    #[default]
    NoValue,
    /// The zero value of the map's items.
    Zero,
    Error,
}

impl Grammar for Go {
    fn grammar(&self) -> Option<tree_sitter::Language> {
        Some(prompt_lsp_grammar::GO.into())
    }

    fn lower(&self, source: &Arc<Source>, tags: Option<&Tags>) -> Parsed {
        lower::lower(source, tags, &self.declared)
    }
}

impl Notation for Go {
    fn partial_call(&self, name: &str) -> Option<String> {
        Some(format!(r#"{{{{template "{name}" .}}}}"#))
    }

    fn block_opened_by(&self, symbol: &Symbol, opener: &str) -> Option<BlockForm> {
        blocks::opened_by(symbol, opener)
    }

    fn keywords(&self) -> &'static [&'static str] {
        &[
            "if", "else", "end", "range", "with", "break", "continue", "define", "template",
            "block", "nil", "true", "false",
        ]
    }

    fn comments(&self) -> Option<&'static dyn Comments> {
        Some(&comments::GoComments)
    }

    fn spelling_of_jinja_block(&self, keyword: &str) -> Option<&'static str> {
        match keyword {
            "for" => Some("`{{ range $item := .Items }}` … `{{ end }}`"),
            "if" => Some("`{{ if .Field }}` … `{{ end }}`"),
            _ => None,
        }
    }

    fn escaped_opener(&self) -> Option<(&'static str, &'static str)> {
        Some(("{{", r#"{{"{{"}}"#))
    }

    fn placeholder(&self, path: &[&str]) -> String {
        let is_field = |name: &&str| {
            name.chars().all(|c| c.is_alphanumeric() || c == '_')
                && !name.starts_with(char::is_numeric)
        };
        if path.iter().all(is_field) {
            return ["{{ .", &path.join("."), " }}"].concat();
        }
        let keys: Vec<String> =
            path.iter().map(|&it| serde_json::Value::from(it).to_string()).collect();
        ["{{ index . ", &keys.join(" "), " }}"].concat()
    }
}

impl Syntax for Go {
    fn resolve(&self, template: &Template, checker: &mut Checker<'_>) {
        resolve::resolve(self, template, checker);
    }

    fn leaves_no_region(&self, tag: &str) -> bool {
        let is_letter = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
        let code = tag.trim_start_matches(['{', '-']).trim_start();
        let (word, rest) = code.split_at(code.find(|c| !is_letter(c)).unwrap_or(code.len()));
        matches!(word, "break" | "continue" | "define")
            || word.starts_with('$') && rest.trim_start().starts_with([':', '='])
    }

    fn render(&self, template: &Template, job: &Job<'_>) -> Result<Rendered, RenderError> {
        eval::render(self, template, job)
    }
}

/// Whether `field` is a method with a pointer receiver, of a value whose address cannot be taken.
fn lacks_receiver(field: &Field) -> bool {
    field.is_pointer && field.is_method()
}

/// The method `name` of a value of this type, if a template can call it.
fn callable<'t>(ty: &'t Type, name: &str) -> Option<&'t Field> {
    let field = ty.methods.as_deref().unwrap_or(ty).as_record()?.fields.get(name)?;
    (field.is_method() && !lacks_receiver(field)).then_some(field)
}

/// The method that `fmt` asks for the text of such a value.
fn text_method(ty: &Type) -> Option<&Field> {
    // `Format` counts only with the two parameters of `fmt.Formatter`.
    let formats =
        |it: &&Field| matches!(&it.ty.get().kind, Kind::Function(it) if it.parameters.len() == 2);
    (callable(ty, "Format").filter(formats)).or(callable(ty, "Error")).or(callable(ty, "String"))
}
