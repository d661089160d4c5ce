//! The frameworks that fill `{name}` in one pass of a regular expression, and have no escapes.

mod render;
mod resolve;

use std::sync::{Arc, LazyLock};

use base::source::{Source, Span};
use regex::Regex;
use template::checker::Checker;
use template::notation::Notation;
use template::options::EngineOption;
use template::output::{RenderError, Rendered};
use template::parse::{Grammar, Name, Outline, Parsed, Tags, Template};
use template::syntax::{Job, Language, Syntax};

/// Older versions of ADK also fill `${name}` and `\{name}`.
const FILLS_ESCAPED: EngineOption = EngineOption::switch("fills-escaped");

pub(super) const LLAMA_INDEX: Language =
    Language { name: "llama-index", options: &[], engine: |_| Arc::new(Fields::LlamaIndex) };
pub(super) const CREWAI: Language =
    Language { name: "crewai", options: &[], engine: |_| Arc::new(Fields::CrewAi) };
pub(super) const ADK: Language = Language {
    name: "google-adk",
    options: &[FILLS_ESCAPED],
    engine: |settings| {
        Arc::new(Fields::Adk { fills_escaped: settings.options.is_on(FILLS_ESCAPED) })
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fields {
    /// It leaves a name that it lacks as it stands. The others fail on one.
    LlamaIndex,
    CrewAi,
    Adk {
        fills_escaped: bool,
    },
}

struct Field {
    span: Span,
    name: Name,
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Required,
    /// ADK's `{name?}`.
    Optional,
    /// ADK's `{artifact.name}`, which only the running agent has.
    Artifact,
    /// It has a dot, a space or a format, so it is text to the engine. Its name is its first word.
    Lookalike,
    /// It is being typed.
    Unclosed,
}

impl Fields {
    fn scan(self, text: &str) -> Vec<Field> {
        static BRACES: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(\{+)([^{}]*)(\}*)").expect("the pattern is valid"));
        let read = |found: regex::Captures<'_>| {
            let (whole, inside) = (found.get(0)?, found.get(2)?);
            let is_adk = matches!(self, Fields::Adk { .. });
            let is_escaped = text[..whole.start()].ends_with(['$', '\\']);
            if self == (Fields::Adk { fills_escaped: false }) && is_escaped {
                return None;
            }
            let trimmed = inside.as_str().trim_start();
            let start = inside.end() - trimmed.len();
            let word = trimmed.split(|it: char| !it.is_alphanumeric() && it != '_').next()?;
            let (name, form) =
                match self.name_in(if is_adk { trimmed.trim_end() } else { inside.as_str() }) {
                    _ if found[3].is_empty() => (word, Form::Unclosed),
                    Some(read) => read,
                    None => (word, Form::Lookalike),
                };
            let span = match form {
                Form::Unclosed => Span::new(inside.start() - 1, start + name.len()),
                // ADK takes every brace on both sides.
                _ if is_adk => whole.range().into(),
                _ => Span::new(inside.start() - 1, inside.end() + 1),
            };
            let name = Name { text: name.into(), span: Span::new(start, start + name.len()) };
            (!name.text.is_empty()).then_some(Field { span, name, form })
        };
        BRACES.captures_iter(text).filter_map(read).collect()
    }

    fn name_in(self, inside: &str) -> Option<(&str, Form)> {
        let is_name = |name: &str, is_letter: fn(char) -> bool| {
            name.starts_with(|it: char| is_letter(it) && !it.is_numeric() && it != '-')
                && name.chars().all(is_letter)
        };
        match self {
            Fields::LlamaIndex => is_name(inside, |it| it.is_alphanumeric() || "_-".contains(it))
                .then_some((inside, Form::Required)),
            Fields::CrewAi => is_name(inside, |it| it.is_ascii_alphanumeric() || "_-".contains(it))
                .then_some((inside, Form::Required)),
            Fields::Adk { .. } if inside.starts_with("artifact.") => Some((inside, Form::Artifact)),
            Fields::Adk { .. } => {
                let (name, form) = inside
                    .strip_suffix('?')
                    .map_or((inside, Form::Required), |it| (it, Form::Optional));
                let bare = ["app:", "user:", "temp:"].iter().find_map(|it| name.strip_prefix(it));
                is_name(bare.unwrap_or(name), |it| it.is_alphanumeric() || it == '_')
                    .then_some((name, form))
            }
        }
    }
}

impl Grammar for Fields {
    fn grammar(&self) -> Option<tree_sitter::Language> {
        None
    }

    fn lower(&self, source: &Arc<Source>, _: Option<&Tags>) -> Parsed {
        let fields = self.scan(source.text());
        let tags =
            fields.iter().filter(|it| it.form != Form::Lookalike).map(|it| it.span).collect();
        let outline = Outline { tags, ..Outline::default() };
        Parsed { typed_tree: Box::new(fields), outline, errors: Vec::new() }
    }
}

impl Notation for Fields {
    fn placeholder(&self, path: &[&str]) -> String {
        format!("{{{}}}", path.join("."))
    }
}

impl Syntax for Fields {
    fn resolve(&self, template: &Template, checker: &mut Checker<'_>) {
        resolve::resolve(*self, template, checker);
    }

    fn render(&self, template: &Template, job: &Job<'_>) -> Result<Rendered, RenderError> {
        render::render(*self, template, job)
    }
}
