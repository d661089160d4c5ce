//! Prints what Handlebars.js prints, and fails where it fails.
//!
//! Handlebars.js compiles a template to JavaScript, so many of its rules are those of that language.
//! `value` and `print` hold them, and the other files walk the tree.

mod blocks;
mod calls;
mod helper;
mod known;
mod partials;
mod paths;
mod print;
mod scope;
mod sum;
#[cfg(test)]
mod tests;
mod value;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use base::limits::{Budget, Limit};
use base::source::Span;
use template::output::{RegionKind, RenderError, Rendered};
use template::parse::Template;
use template::syntax::Job;

pub use self::helper::{Helper, Invocation, Usage};
use self::scope::{Body, Frame, Link, Scope};
use self::sum::Printed;
pub use self::value::Value;
use super::ast::{Call, Program, Statement};
use super::{Handlebars, Port};

/// Reading or copying this much text costs one step.
const BYTES_PER_STEP: usize = 32;
/// Passing this many names or statements in a search costs one step.
const ITEMS_PER_STEP: usize = 4;

pub(super) fn render(
    engine: &Handlebars,
    template: &Template,
    job: &Job<'_>,
) -> Result<Rendered, RenderError> {
    let data = engine.data.as_ref().map(|data| (data.values)(template));
    let mut evaluator = Evaluator {
        engine,
        job,
        out: Rendered::default(),
        budget: Budget::default(),
        files: HashMap::new(),
        compiled: HashSet::new(),
    };
    let root = Value::from_json(job.data, Some(job.context));
    let frame = Frame { root: Some(&root), added: data.as_ref(), ..Frame::default() };
    let scope = Scope::new(&template.source, &root, &frame, engine.options.strict);
    match evaluator.file(template, &scope) {
        Ok(()) => Ok(evaluator.out),
        Err(failure) => Err(failure.at(&scope, Span::default())),
    }
}

struct Evaluator<'a> {
    engine: &'a Handlebars,
    job: &'a Job<'a>,
    out: Rendered,
    budget: Budget,
    /// The partial files that were asked for so far.
    files: HashMap<String, Option<Arc<Template>>>,
    /// The addresses of the sources whose helpers were found to exist.
    compiled: HashSet<usize>,
}

type Outcome<T> = Result<T, Failure>;

enum Failure {
    /// It gets its place from the statement that was running.
    Limit(Limit),
    Placed(Box<RenderError>),
}

impl<'a> Evaluator<'a> {
    /// Runs a whole template. `scope` holds nothing of another template's blocks.
    fn file(&mut self, template: &Template, scope: &Scope<'_, 'a>) -> Outcome<()> {
        template.compiled()?;
        self.compile(template.tree(), scope)?;
        let scope = Scope { null_context: &Value::empty_object(), ..*scope };
        let body = self.prepare(template.tree::<Program>(), &scope)?;
        self.enter(&body, scope.context, None).map(drop)
    }

    /// Runs `body` where it is written. `params` are the values for its `as |…|`.
    fn enter(
        &mut self,
        body: &Body<'_, 'a>,
        context: &Value<'a>,
        params: Option<&[Value<'a>]>,
    ) -> Outcome<Printed> {
        self.enter_from(body, &Scope { context, ..body.scope }, params)
    }

    /// Runs `body` with the context, data and partials of `outer`.
    fn enter_from(
        &mut self,
        body: &Body<'_, 'a>,
        outer: &Scope<'_, 'a>,
        params: Option<&[Value<'a>]>,
    ) -> Outcome<Printed> {
        self.budget.spend(1)?;
        let level = Link::new(outer.context, outer.levels);
        let names = Link::new(&body.program.block_params[..], outer.param_names);
        let values = Link::new(params, outer.param_values);
        let inlines = Link::new(body, outer.inlines);
        let scope = Scope {
            levels: if self.is_new_level(outer)? { Some(&level) } else { outer.levels },
            param_names: Some(&names),
            param_values: Some(&values),
            inlines: if body.inlines.is_empty() { outer.inlines } else { Some(&inlines) },
            ..*outer
        };
        self.statements(&body.program.statements, &scope)
    }

    /// Whether `../` will count the context of `scope`. It skips one that equals the last.
    fn is_new_level(&mut self, scope: &Scope<'_, 'a>) -> Result<bool, Limit> {
        let Some(Link { item: last, .. }) = scope.levels else { return Ok(true) };
        let stands_for_last = matches!(last, Value::Null) && scope.context.is(scope.null_context);
        Ok(!stands_for_last && !scope.context.loosely_equals(last, &mut self.budget)?)
    }

    /// Gives nothing for a statement that takes no part in the output.
    fn statement(
        &mut self,
        statement: &Statement,
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Option<Printed>> {
        let (span, printed) = match statement {
            Statement::Text(span) if !span.is_empty() => (*span, self.text(scope.text(*span))),
            Statement::Text(_) | Statement::Comment(_) | Statement::Decorator(_) => {
                self.budget.spend(1)?;
                return Ok(None);
            }
            Statement::Mustache(tag) => {
                let escape = tag.escaped && self.engine.options.escape;
                let value = self.call(&tag.call, scope);
                (tag.span, value.and_then(|value| self.print(&value, escape, tag.span, scope)))
            }
            Statement::Block(block) => (block.open, self.block(block, scope)),
            Statement::Partial(partial) => (partial.span, self.partial(partial, scope)),
        };
        printed.map(Some).map_err(|failure| failure.at(scope, span).into())
    }

    fn text(&mut self, text: &str) -> Outcome<Printed> {
        self.budget.spend(1)?;
        self.out.write(text)?;
        Ok(Printed::Text)
    }

    /// Prints `value` as the result of the tag at `span`.
    fn print(
        &mut self,
        value: &Value<'a>,
        escape: bool,
        span: Span,
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Printed> {
        self.budget.spend(1)?;
        // Each port has its own way to print these.
        if self.engine.port != Port::None && matches!(value, Value::Array(..) | Value::Object(..)) {
            return self.print(
                &Value::StandIn(scope.text(span).trim_matches(['{', '}']).into()),
                escape,
                span,
                scope,
            );
        }
        let kind = if value.is_stand_in() { RegionKind::StandIn } else { RegionKind::Value };
        let region = self.out.open(kind, scope.source.at(span));
        let text = if value.is_nullish() { "".into() } else { value.text() };
        if let Value::Array(..) = value {
            self.budget.spend(text.len() / ITEMS_PER_STEP)?;
        }
        let printed = if escape && !value.is_stand_in() {
            self.text(&print::escape_html(&text))?
        } else {
            self.text(&text)?;
            Printed::of(value)
        };
        self.out.close(region);
        Ok(printed)
    }

    fn is_watched(&self, call: &Call, scope: &Scope<'_, 'a>) -> bool {
        self.job.watch.is_some_and(|watch| {
            call.head.span().covers(watch.span) && watch.id() == scope.source.id()
        })
    }

    fn record_watched(&mut self, result: String) -> Result<(), Limit> {
        self.budget.spend(result.len() / BYTES_PER_STEP)?;
        self.out.watched.push(result);
        Ok(())
    }
}

impl Failure {
    fn new(scope: &Scope<'_, '_>, span: Span, message: impl fmt::Display) -> Failure {
        RenderError::new(scope.source.at(span), message).into()
    }

    /// The error, at `span` unless it has a place already.
    fn at(self, scope: &Scope<'_, '_>, span: Span) -> RenderError {
        match self {
            Failure::Limit(limit) => RenderError::new(scope.source.at(span), limit),
            Failure::Placed(error) => *error,
        }
    }
}

impl From<Limit> for Failure {
    fn from(limit: Limit) -> Failure {
        Failure::Limit(limit)
    }
}

impl From<RenderError> for Failure {
    fn from(error: RenderError) -> Failure {
        Failure::Placed(Box::new(error))
    }
}
