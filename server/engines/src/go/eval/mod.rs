//! Prints what Go's `text/template` prints, and fails where it fails.
//!
//! `nodes`, `templates`, `pipelines` and `calls` walk the tree. The other files hold Go's values and library.

mod builtins;
mod calls;
mod compare;
mod data;
mod escaping;
mod format;
mod function;
mod names;
mod nodes;
mod pipelines;
mod print;
mod templates;
#[cfg(test)]
mod tests;
mod text;
mod time;
mod value;

use std::fmt;

use base::limits::Budget;
use base::source::Span;
use template::output::{RenderError, Rendered};
use template::parse::Template;
use template::syntax::Job;

pub(super) use self::builtins::builtins;
pub(super) use self::format::{Action, Directive, Directives, Size, verb_fits};
pub use self::function::{Fault, HostFunction, HostMethod, check_size};
use self::templates::Files;
pub(super) use self::time::{has_time_element, methods_of};
use self::value::Slot;
pub use self::value::Value;
use super::Go;
use super::ast::Tree;
use super::html::{self, Plan};

/// Copying or comparing this much text costs one step.
const BYTES_PER_STEP: usize = 32;
/// Looking at this many characters, one by one, costs one step.
const CHARACTERS_PER_STEP: usize = 2;

pub(super) fn render(
    engine: &Go,
    template: &Template,
    job: &Job<'_>,
) -> Result<Rendered, RenderError> {
    compile(engine, template)?;
    let root = data::read(job.data, job.context)
        .map_err(|fault| RenderError::new(template.start(), fault))?;
    let files = &Files::new(template, job.partials);
    let plan =
        engine.escapes.then(|| html::plan(template, &|name| files.find(name))).transpose()?;
    let mut evaluator = Evaluator {
        engine,
        files,
        html: plan.as_ref().map(|plan| (plan, 0)),
        file: template,
        job,
        out: Rendered::default(),
        budget: Budget::default(),
        variables: Vec::new(),
        depth: 0,
    };
    evaluator.template(&template.tree::<Tree>().body, root).map_err(|error| *error)?;
    Ok(evaluator.out)
}

/// Fails as Go does when it parses the file.
fn compile(engine: &Go, file: &Template) -> Result<(), RenderError> {
    file.compiled()?;
    names::first_unknown_function(engine, file.tree()).map_or(Ok(()), |name| {
        Err(RenderError::new(
            file.source.at(name.span),
            format!("no function is named `{}`", name.text),
        ))
    })
}

/// Runs one call of one template.
struct Evaluator<'a> {
    engine: &'a Go,
    files: &'a Files<'a>,
    /// The one that holds the running template.
    file: &'a Template,
    /// For `html/template`, the plan and the index of the running template's reading in it.
    html: Option<(&'a Plan, usize)>,
    job: &'a Job<'a>,
    out: Rendered,
    budget: Budget,
    /// The innermost is last.
    variables: Vec<(&'a str, Slot)>,
    /// The number of `template` calls under way.
    depth: usize,
}

type Outcome<T> = Result<T, Box<RenderError>>;

impl Evaluator<'_> {
    fn error(&self, span: Span, message: impl fmt::Display) -> Box<RenderError> {
        Box::new(RenderError::new(self.file.source.at(span), message))
    }

    fn spend(&mut self, steps: usize, span: Span) -> Outcome<()> {
        self.budget.spend(steps).map_err(|limit| self.error(span, limit))
    }

    fn code(&self, span: Span) -> &str {
        &self.file.source.text()[span.range()]
    }
}
