//! Lets the crate render, with the partials and helpers that the user's program would register.

use std::mem;
use std::sync::Mutex;

use base::panics::caught_quietly;
use base::source::Span;
use handlebars::{
    Context, Handlebars, Helper, HelperDef, HelperResult, Output, RenderContext,
    RenderErrorReason as Reason, Renderable, ScopedJson, Template as Compiled,
};
use template::output::{RenderError, Rendered};
use template::parse::Template;
use template::syntax::Job;
use template::trail::{Fork, ForkKind};

use super::HandlebarsRust;
use super::compile::compile;
use super::instrument::Instrumenter;
use super::probe::{self, Probe};

pub(super) fn render(
    engine: &HandlebarsRust,
    template: &Template,
    job: &Job<'_>,
) -> Result<Rendered, RenderError> {
    let trace = Mutex::default();
    let mut program = Program::new(engine, job, Probe(&trace));
    let main = program.prepare(template)?;
    let data = Context::from(job.data.clone());
    loop {
        program.load_called_partials();
        let outcome = program.attempt(&main, &data);
        let attempt = mem::take(&mut program.probe.trace().attempt);
        if let (Some(trail), None) = (job.trail, &attempt.wanted_partial) {
            for (block, holds) in attempt.choices {
                let location = trail.tag_around(&block).unwrap_or(block);
                trail.pass(Fork { location, kind: ForkKind::Branch }, holds);
            }
        }
        match (outcome, attempt.wanted_partial) {
            (Ok(()), _) => return Ok(attempt.rendered),
            (Err(_), Some(name)) => program.load_partial(&name)?,
            (Err(message), None) => {
                let start = || template.source.at(Span::empty(0));
                return Err(RenderError::new(attempt.failed_at.unwrap_or_else(start), message));
            }
        }
    }
}

/// Plays the part of the user's program.
struct Program<'a> {
    engine: &'a HandlebarsRust,
    job: &'a Job<'a>,
    probe: Probe<'a>,
    registry: Handlebars<'a>,
    /// Names that the prepared templates spell out, and that are still to be loaded.
    called_partials: Vec<String>,
}

impl<'a> Program<'a> {
    fn new(engine: &'a HandlebarsRust, job: &'a Job<'a>, probe: Probe<'a>) -> Program<'a> {
        let mut registry = Handlebars::new();
        registry.set_strict_mode(engine.options.strict);
        if !engine.options.escape {
            registry.register_escape_fn(handlebars::no_escape);
        }
        registry.register_helper(probe::STAND_IN, Box::new(StandIn));
        registry.register_helper(probe::NAME, Box::new(probe));
        Program { engine, job, probe, registry, called_partials: Vec::new() }
    }

    fn prepare(&mut self, template: &Template) -> Result<Compiled, RenderError> {
        template.compiled()?;
        let (mut compiled, places) = compile(&template.source, &template.outline.prose)
            .map_err(|refusal| RenderError::new(refusal.location, refusal.message))?;
        let sites = &mut self.probe.trace().sites;
        let instrumenter =
            Instrumenter::new(template, places, &self.engine.declared, self.job.watch, sites);
        self.called_partials.extend(instrumenter.run(&mut compiled));
        Ok(compiled)
    }

    /// Spares an attempt for each partial whose name is no surprise.
    fn load_called_partials(&mut self) {
        while let Some(name) = self.called_partials.pop() {
            // A broken partial stays unsettled, and fails the render once it is reached.
            _ = self.load_partial(&name);
        }
    }

    fn load_partial(&mut self, name: &str) -> Result<(), RenderError> {
        if self.probe.trace().settled_partials.contains(name) {
            return Ok(());
        }
        if let Some(partial) = self.job.partials.get(name) {
            let mut compiled = self.prepare(&partial)?;
            compiled.name = Some(name.to_owned());
            self.registry.register_template(name, compiled);
        }
        self.probe.trace().settled_partials.insert(name.to_owned());
        Ok(())
    }

    fn attempt(&self, main: &Compiled, data: &Context) -> Result<(), String> {
        let mut out = self.probe;
        let run = || main.render(&self.registry, data, &mut RenderContext::new(None), &mut out);
        match caught_quietly(run) {
            Some(outcome) => outcome.map_err(|error| explain(error.reason())),
            None => Err("the `handlebars` crate panics on this template".to_owned()),
        }
    }
}

fn explain(reason: &Reason) -> String {
    match reason {
        Reason::MissingVariable(Some(path)) => format!("`{path}` has no value, and `strict` is on"),
        Reason::MissingVariable(None) => "this has no value, and `strict` is on".to_owned(),
        Reason::PartialNotFound(name) => format!("no partial is named `{name}`"),
        Reason::PartialBlockNotFound => "the caller gives no `@partial-block`".to_owned(),
        Reason::HelperNotFound(name) => format!("no helper is named `{name}`"),
        Reason::DecoratorNotFound(name) => format!("no decorator is named `{name}`"),
        Reason::ParamNotFoundForIndex(name, index) => {
            format!("argument {} of `{name}` is missing", index + 1)
        }
        Reason::CannotIncludeSelf => "a partial cannot call itself outside a block".to_owned(),
        Reason::InvalidJsonIndex(name) => {
            format!("a list has no `{name}`; the `handlebars` crate takes only an index here")
        }
        Reason::IOError(limit) => limit.to_string(),
        other => other.to_string(),
    }
}

/// A helper of the user's program. Its value is its marker, which is true as a condition.
struct StandIn;

impl HelperDef for StandIn {
    fn call_inner<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        _: &'reg Handlebars<'reg>,
        _: &'rc Context,
        _: &mut RenderContext<'reg, 'rc>,
    ) -> Result<ScopedJson<'rc>, handlebars::RenderError> {
        let marker = helper.hash_get(probe::MARKER_KEY).map(|marker| marker.render());
        Ok(ScopedJson::Derived(marker.unwrap_or_default().into()))
    }

    /// The marker of a whole tag is already in the template, as the text before it.
    fn call<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        registry: &'reg Handlebars<'reg>,
        data: &'rc Context,
        scopes: &mut RenderContext<'reg, 'rc>,
        out: &mut dyn Output,
    ) -> HelperResult {
        helper.template().map_or(Ok(()), |body| body.render(registry, data, scopes, out))
    }
}
