//! Runs a template's tree by Jinja2's rules.

mod expressions;
mod files;
mod focus;
mod loops;
mod macros;
mod scopes;
mod statements;

use std::fmt::Display;
use std::rc::Rc;
use std::sync::Arc;

use base::limits::{Limit, MAX_PARTIAL_DEPTH, with_stack};
use base::source::Span;
use rustc_hash::FxHashMap;
use template::output::{RenderError, Rendered};
use template::parse::Template;
use template::syntax::Job;
use typed_arena::Arena;

use self::files::File;
use self::scopes::{Context, Scope};
use super::recorder::Recorder;
use super::runtime::Runtime;
use crate::jinja::Jinja;
use crate::jinja::ast::Node;
use crate::python::value::Value;
use crate::python::{State, data, spend};

/// The result of running a part of a template. Its error has a place, which an `Outcome` lacks.
type Run<T = Value> = Result<T, RenderError>;

struct Evaluator<'a> {
    engine: &'a Jinja,
    runtime: &'static Runtime,
    job: &'a Job<'a>,
    vm: State,
    data: Value,
    recorder: Recorder,
    /// Keeps each template that is loaded for as long as its tree may run.
    templates: &'a Arena<Arc<Template>>,
    /// The files that were asked for, and nothing for those that do not exist.
    files: FxHashMap<String, Option<Rc<File<'a>>>>,
    /// Jinja2 runs a file that is imported without context only once.
    modules: FxHashMap<*const File<'a>, Value>,
    contexts: Vec<Context<'a>>,
    /// The macros and loops that a value may run later, each with the scope around it.
    closures: Vec<(&'a Node, Rc<Scope<'a>>)>,
    /// The files, macros, blocks and loops that have called each other to get here.
    depth: usize,
}

pub(crate) fn render(engine: &Jinja, template: &Template, job: &Job<'_>) -> Run<Rendered> {
    let templates = Arena::new();
    let mut evaluator = Evaluator {
        engine,
        runtime: Runtime::of(engine.dialect),
        job,
        vm: State::new(job.context).for_jinja(
            engine.declared.clone(),
            engine.options.strict && !engine.is_nunjucks(),
            engine.options.escape,
        ),
        data: data::from_json(job.data, job.context),
        recorder: Recorder::new(job.watch),
        templates: &templates,
        files: FxHashMap::default(),
        modules: FxHashMap::default(),
        contexts: Vec::new(),
        closures: Vec::new(),
        depth: 0,
    };
    let focus = job.watch.filter(|it| it.path() == template.source.path()).map(|it| it.span);
    let file = evaluator.compile(template, focus)?;
    let context = evaluator.add_context(Context::of_data());
    evaluator.run_file(&file, context)?;
    Ok(evaluator.recorder.finish())
}

impl Evaluator<'_> {
    fn spend(&self, scope: &Scope<'_>, span: Span, steps: usize) -> Run<()> {
        spend(&self.vm, steps).at(scope, span)
    }

    /// Every call that can lead back to itself goes through here.
    fn deeper<T>(
        &mut self,
        scope: &Scope<'_>,
        span: Span,
        run: impl FnOnce(&mut Self) -> Run<T>,
    ) -> Run<T> {
        if self.depth >= MAX_PARTIAL_DEPTH {
            return Err(Limit::PartialDepth).at(scope, span);
        }
        self.depth += 1;
        let result = with_stack(|| run(self));
        self.depth -= 1;
        result
    }

    /// Gives what `run` prints, and keeps it out of the output.
    fn capture<T>(&mut self, run: impl FnOnce(&mut Self) -> Run<T>) -> Run<(String, T)> {
        self.recorder.capture();
        let result = run(self)?;
        Ok((self.recorder.release(), result))
    }
}

/// Gives a failure its place.
trait Placed<T> {
    fn at(self, scope: &Scope<'_>, span: Span) -> Run<T>;
}

impl<T, E: Display> Placed<T> for Result<T, E> {
    fn at(self, scope: &Scope<'_>, span: Span) -> Run<T> {
        self.map_err(|cause| RenderError::new(scope.file.source.at(span), cause))
    }
}
