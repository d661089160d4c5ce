//! Texts with placeholders and no logic: Python's three kinds of format string, and `plain`.
//!
//! `plain` borrows their spellings for programs in any language, so it is looser about names and
//! values. None of them compiles a text, so a parse has no errors: the walk reports each
//! [`Stray`](tree::Stray), and a render fails when it comes to one.

mod render;
mod resolve;
mod scan;
mod tree;

use std::sync::Arc;

use base::source::Source;
use template::checker::Checker;
use template::notation::Notation;
use template::options::EngineOption;
use template::output::{RenderError, Rendered};
use template::parse::{Grammar, Parsed, Tags, Template};
use template::syntax::{Job, Language, Syntax};

use self::tree::{Tree, is_time_layout};
use crate::python::format::is_standard_spec;

const DELIMITERS: EngineOption =
    EngineOption { name: "delimiters", choices: &["{{ }}", "${ }", "{ }"] };
const NAMES_ONLY: EngineOption = EngineOption::switch("names-only");
const SPACES: EngineOption = EngineOption::switch("spaces");

pub(super) const PLAIN: Language = Language {
    name: "plain",
    options: &[DELIMITERS, SPACES, EngineOption::STRICT],
    engine: |settings| {
        Arc::new(Format {
            spelling: match settings.options.choice(DELIMITERS) {
                "${ }" => Spelling::Dollar,
                "{ }" => Spelling::Braces,
                _ => Spelling::DoubleBraces,
            },
            is_plain: true,
            dialect: Dialect::Python,
            allows_spaces: settings.options.is_on(SPACES),
            is_strict: settings.options.is_on(EngineOption::STRICT),
        })
    },
};

pub(super) const PYTHON_FORMAT: Language =
    Language { name: "python-format", options: &[], engine: |_| python(Spelling::Braces, true) };

pub(super) const PYTHON_PERCENT: Language =
    Language { name: "python-percent", options: &[], engine: |_| python(Spelling::Percent, true) };

pub(super) const PYTHON_TEMPLATE: Language = Language {
    name: "python-template",
    options: &[EngineOption::STRICT],
    engine: |settings| python(Spelling::Dollar, settings.options.is_on(EngineOption::STRICT)),
};

/// LangChain's `f-string`, which is `str.format`. Newer versions refuse all but names.
pub(super) const LANGCHAIN: Language = Language {
    name: "langchain",
    options: &[NAMES_ONLY],
    engine: |settings| {
        let dialect =
            if settings.options.is_on(NAMES_ONLY) { Dialect::NamesOnly } else { Dialect::Python };
        Arc::new(Format { dialect, ..Format::python(Spelling::Braces, true) })
    },
};

pub(super) const LANGCHAIN_JS: Language = Language {
    name: "langchain-js",
    options: &[],
    engine: |_| {
        Arc::new(Format {
            dialect: Dialect::JavaScript,
            is_plain: true,
            ..Format::python(Spelling::Braces, true)
        })
    },
};

fn python(spelling: Spelling, is_strict: bool) -> Arc<dyn Syntax> {
    Arc::new(Format::python(spelling, is_strict))
}

struct Format {
    spelling: Spelling,
    dialect: Dialect,
    /// Every spelling takes names with dots and dashes, and values print as JSON.
    is_plain: bool,
    allows_spaces: bool,
    /// An unknown name or a stray mark fails. Otherwise it stays as text.
    is_strict: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelling {
    DoubleBraces,
    Braces,
    Dollar,
    Percent,
}

/// How much of Python's fields an engine has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Python,
    /// It refuses positions, attributes and indexes.
    NamesOnly,
    /// All that stands between two braces is one name, and values print as JSON.
    JavaScript,
}

impl Spelling {
    fn delimiters(self) -> (&'static str, &'static str) {
        match self {
            Spelling::DoubleBraces => ("{{", "}}"),
            Spelling::Braces => ("{", "}"),
            Spelling::Dollar => ("${", "}"),
            Spelling::Percent => ("%(", ")s"),
        }
    }
}

impl Format {
    fn python(spelling: Spelling, is_strict: bool) -> Format {
        Format {
            spelling,
            dialect: Dialect::Python,
            is_plain: false,
            allows_spaces: false,
            is_strict,
        }
    }

    /// Whether a dot in a placeholder leads into a value.
    fn has_paths(&self) -> bool {
        self.dialect == Dialect::Python && (self.is_plain || self.spelling == Spelling::Braces)
    }

    /// Whether only the program knows what a spec means. One that is not strict need not be Python.
    fn leaves_to_program(&self, spec: &str) -> bool {
        !(self.is_strict || is_standard_spec(spec) || is_time_layout(spec))
    }
}

impl Grammar for Format {
    fn grammar(&self) -> Option<tree_sitter::Language> {
        None
    }

    fn lower(&self, source: &Arc<Source>, _: Option<&Tags>) -> Parsed {
        let (tree, outline) = scan::scan(self, source.text());
        Parsed { typed_tree: Box::new(tree), outline, errors: Vec::new() }
    }
}

impl Notation for Format {
    fn placeholder(&self, path: &[&str]) -> String {
        let (open, close) = self.spelling.delimiters();
        [open, &path.join("."), close].concat()
    }

    /// A name that the text also reads in its own spelling shows that the author knows that one.
    fn may_leave_for_later(&self, template: &Template, name: Option<&str>) -> bool {
        !self.is_plain && name.is_none_or(|it| template.tree::<Tree>().names.contains(it))
    }
}

impl Syntax for Format {
    fn resolve(&self, template: &Template, checker: &mut Checker<'_>) {
        resolve::resolve(self, template, checker);
    }

    fn render(&self, template: &Template, job: &Job<'_>) -> Result<Rendered, RenderError> {
        render::render(self, template, job)
    }
}
