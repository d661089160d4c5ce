//! Mustache, as mustache.js, chevron and LangChain's copy of chevron run it.
//!
//! A tag can change the delimiters of those after it, so it has a scanner and no grammar.

mod comments;
mod lower;
mod render;
mod resolve;
mod scan;

use std::sync::Arc;

use base::source::{Source, Span};
use template::checker::Checker;
use template::comments::Comments;
use template::notation::Notation;
use template::options::EngineOption;
use template::output::{RenderError, Rendered};
use template::parse::{Grammar, Name, Parsed, Tags, Template};
use template::syntax::{Job, Language, Syntax};

const RUNTIME: EngineOption =
    EngineOption { name: "runtime", choices: &["mustache.js", "chevron", "langchain"] };

pub(super) const LANGUAGE: Language = Language {
    name: "mustache",
    options: &[RUNTIME, EngineOption::ESCAPE],
    engine: |settings| {
        let runtime = match settings.options.choice(RUNTIME) {
            "chevron" => Runtime::Chevron,
            "langchain" => Runtime::LangChain,
            _ => Runtime::JavaScript,
        };
        Arc::new(Mustache { runtime, escapes: !settings.options.is_off(EngineOption::ESCAPE) })
    },
};

struct Mustache {
    runtime: Runtime,
    escapes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Runtime {
    JavaScript,
    Chevron,
    /// It reads only keys and indexes, where chevron reads attributes too.
    LangChain,
}

enum Node {
    Text(Span),
    /// Here mustache.js puts the indent of the partial's tag.
    LineStart {
        is_first: bool,
    },
    Value {
        span: Span,
        name: Name,
        is_escaped: bool,
        is_damaged: bool,
    },
    Section(Section),
    Partial {
        span: Span,
        name: Name,
        indent: Option<Indent>,
    },
}

struct Section {
    /// From the opening tag to the closing one.
    span: Span,
    name: Name,
    is_inverted: bool,
    body: Vec<Node>,
}

/// What stands before a partial that is the first tag of its line.
#[derive(Clone, Copy)]
struct Indent {
    before: Span,
    is_on_first_line: bool,
}

impl Runtime {
    /// What `{{x}}` replaces, the ampersand first.
    fn entities(self) -> &'static [(&'static str, &'static str)] {
        const ALL: &[(&str, &str)] = &[
            ("&", "&amp;"),
            ("<", "&lt;"),
            (">", "&gt;"),
            ("\"", "&quot;"),
            ("'", "&#39;"),
            ("/", "&#x2F;"),
            ("`", "&#x60;"),
            ("=", "&#x3D;"),
        ];
        if self == Runtime::JavaScript { ALL } else { &ALL[..4] }
    }
}

impl Grammar for Mustache {
    fn grammar(&self) -> Option<tree_sitter::Language> {
        None
    }

    fn lower(&self, source: &Arc<Source>, _: Option<&Tags>) -> Parsed {
        lower::lower(Input { source, text: source.text(), syntax: self.runtime })
    }
}

type Input<'a> = template::lowering::Input<'a, Runtime>;

impl Notation for Mustache {
    fn partial_call(&self, name: &str) -> Option<String> {
        Some(["{{> ", name, "}}"].concat())
    }

    fn placeholder(&self, path: &[&str]) -> String {
        ["{{", &path.join("."), "}}"].concat()
    }

    fn spelling_of_jinja_block(&self, keyword: &str) -> Option<&'static str> {
        matches!(keyword, "if" | "for").then_some("`{{#name}}…{{/name}}`")
    }

    fn comments(&self) -> Option<&'static dyn Comments> {
        Some(&comments::OnTheirOwnLines)
    }
}

impl Syntax for Mustache {
    fn resolve(&self, template: &Template, checker: &mut Checker<'_>) {
        resolve::resolve(self, template, checker);
    }

    fn render(&self, template: &Template, job: &Job<'_>) -> Result<Rendered, RenderError> {
        render::render(self, template, job)
    }
}
