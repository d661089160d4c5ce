//! Prints what Go's `text/template` prints, and fails where it fails.
//!
//! `nodes`, `pipelines` and `calls` walk the tree. The other files hold Go's values and library.

mod builtins;
mod calls;
mod compare;
mod data;
mod format;
mod function;
mod names;
mod nodes;
mod pipelines;
mod print;
#[cfg(test)]
mod tests;
mod text;
mod time;
mod value;

use std::fmt;
use std::sync::Arc;

pub(super) use self::builtins::builtins;
pub(super) use self::format::{Action, Directive, Directives, Size, verb_fits};
pub(crate) use self::function::{Fault, HostFunction, HostMethod, check_size};
pub(super) use self::time::{has_time_element, methods_of};
use self::value::Slot;
pub(crate) use self::value::Value;
use super::Go;
use super::ast::Tree;
use crate::limits::Budget;
use crate::output::{RenderError, Rendered};
use crate::source::{Source, Span};
use crate::syntax::{Job, Template};

/// Copying or comparing this much text costs one step.
const BYTES_PER_STEP: usize = 32;
/// Looking at this many characters, one by one, costs one step.
const CHARACTERS_PER_STEP: usize = 2;

pub(super) fn render(
    engine: &Go,
    template: &Template,
    job: &Job<'_>,
) -> Result<Rendered, RenderError> {
    template.compiled()?;
    let tree = template.tree::<Tree>();
    if let Some(name) = names::first_unknown_function(engine, tree) {
        let message = format!("no function is named `{}`", name.text);
        return Err(RenderError::new(template.source.at(name.span), message));
    }
    let root = data::read(job.data, job.context)
        .map_err(|fault| RenderError::new(template.start(), fault))?;
    let mut evaluator = Evaluator {
        engine,
        tree,
        source: &template.source,
        watch: job
            .watch
            .filter(|watch| watch.path() == template.source.path())
            .map(|watch| watch.span),
        out: Rendered::default(),
        budget: Budget::default(),
        variables: Vec::new(),
        depth: 0,
    };
    evaluator.template(&tree.body, root).map_err(|error| *error)?;
    Ok(evaluator.out)
}

struct Evaluator<'a> {
    engine: &'a Go,
    tree: &'a Tree,
    source: &'a Arc<Source>,
    watch: Option<Span>,
    out: Rendered,
    budget: Budget,
    /// Those of the template that is running. The innermost is last.
    variables: Vec<(&'a str, Slot)>,
    /// The number of `template` calls under way.
    depth: usize,
}

type Outcome<T> = Result<T, Box<RenderError>>;

impl Evaluator<'_> {
    fn error(&self, span: Span, message: impl fmt::Display) -> Box<RenderError> {
        Box::new(RenderError::new(self.source.at(span), message))
    }

    fn spend(&mut self, steps: usize, span: Span) -> Outcome<()> {
        self.budget.spend(steps).map_err(|limit| self.error(span, limit))
    }

    fn code(&self, span: Span) -> &str {
        &self.source.text()[span.range()]
    }
}
