//! Templates of programs that only replace `{{name}}`, `${name}` or Python's `{name}`.

mod render;
mod resolve;
mod scan;

use std::sync::Arc;

use base::source::{Source, Span};
use template::checker::Checker;
use template::notation::Notation;
use template::options::EngineOption;
use template::output::{RenderError, Rendered};
use template::parse::{Grammar, Name, Parsed, Tags, Template};
use template::syntax::{Job, Language, Syntax};

const DELIMITERS: EngineOption =
    EngineOption { name: "delimiters", choices: &["{{ }}", "${ }", "{ }"] };
const SPACES: EngineOption = EngineOption::switch("spaces");

pub(super) const LANGUAGE: Language = Language {
    name: "plain",
    options: &[DELIMITERS, SPACES, EngineOption::STRICT],
    engine: |settings| {
        let chosen = settings.options.choice(DELIMITERS);
        let delimiters = DELIMITERS.choices.iter().find(|it| **it == chosen).unwrap_or(&"");
        let (open, close) = delimiters.split_once(' ').unwrap_or_default();
        Arc::new(Plain {
            open,
            close,
            allows_spaces: settings.options.is_on(SPACES),
            strict: settings.options.is_on(EngineOption::STRICT),
        })
    },
};

struct Plain {
    open: &'static str,
    close: &'static str,
    allows_spaces: bool,
    /// An unknown name fails. Otherwise it stays as text.
    strict: bool,
}

enum Piece {
    Text(Span),
    Placeholder(Placeholder),
}

struct Placeholder {
    span: Span,
    /// The parts between its dots.
    path: Vec<Name>,
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Exact,
    /// With an index, a conversion or a format, as in Python's `{price:.2f}`.
    Formatted,
    /// These two are text to the program, and a placeholder only to the author.
    Spaced,
    Unclosed,
}

impl Plain {
    /// Doubled braces are then escapes.
    fn is_python(&self) -> bool {
        self.open == "{"
    }
}

impl Placeholder {
    /// The whole name, since a program with flat data may have dots in its keys.
    fn flat_name(&self) -> Name {
        let parts: Vec<&str> = self.path.iter().map(|name| &*name.text).collect();
        let span = self.path[0].span.to(self.path[self.path.len() - 1].span);
        Name { text: parts.join(".").into(), span }
    }
}

impl Grammar for Plain {
    fn grammar(&self) -> Option<tree_sitter::Language> {
        None
    }

    fn lower(&self, source: &Arc<Source>, _: Option<&Tags>) -> Parsed {
        scan::scan(self, source)
    }
}

impl Notation for Plain {
    fn placeholder(&self, path: &[&str]) -> String {
        [self.open, &path.join("."), self.close].concat()
    }
}

impl Syntax for Plain {
    fn resolve(&self, template: &Template, checker: &mut Checker<'_>) {
        resolve::resolve(self, template, checker);
    }

    fn render(&self, template: &Template, job: &Job<'_>) -> Result<Rendered, RenderError> {
        render::render(self, template, job)
    }
}
