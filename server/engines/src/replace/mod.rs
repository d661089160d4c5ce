//! The engines that programs make themselves out of `replace`. Their steps come from the source.

mod render;
mod resolve;
mod scan;

use std::sync::Arc;

use base::source::{Source, Span};
use template::checker::Checker;
use template::notation::Notation;
use template::options::Replacement;
use template::output::{RenderError, Rendered};
use template::parse::{Grammar, Name, Parsed, Tags, Template};
use template::syntax::{Job, Language, Syntax};

pub const LANGUAGE: Language = Language {
    name: "replace",
    options: &[],
    engine: |settings| Arc::new(Replace { steps: settings.replacements.clone() }),
};

struct Replace {
    steps: Vec<Replacement>,
}

/// A name between the delimiters of one of the steps.
struct Placeholder {
    span: Span,
    name: Name,
    /// The index of the step that fills it, or else of one that has its delimiters.
    step: usize,
    fate: Fate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Filled,
    /// No step fills it.
    Left,
    /// It is being typed.
    Unclosed,
}

impl Grammar for Replace {
    fn grammar(&self) -> Option<tree_sitter::Language> {
        None
    }

    fn lower(&self, source: &Arc<Source>, _: Option<&Tags>) -> Parsed {
        scan::scan(&self.steps, source.text())
    }
}

impl Notation for Replace {
    fn placeholder(&self, path: &[&str]) -> String {
        let name = path.join(".");
        let own = self.steps.iter().find(|it| it.name.as_ref() == Some(&name));
        match own.or(self.steps.first()) {
            Some(step) => [&*step.open, &name, &step.close].concat(),
            None => name,
        }
    }
}

impl Syntax for Replace {
    fn resolve(&self, template: &Template, checker: &mut Checker<'_>) {
        resolve::resolve(self, template, checker);
    }

    fn render(&self, template: &Template, job: &Job<'_>) -> Result<Rendered, RenderError> {
        render::render(&self.steps, template, job.data)
    }
}
