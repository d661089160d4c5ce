//! The option `knownHelpersOnly`: a call of an unknown helper fails even where it never runs.

use std::sync::Arc;

use template::parse::Name;

use super::calls::{Head, built_in, has_arguments, is_plain};
use super::scope::{Chain, Link, Scope, items};
use super::{Evaluator, Failure, Outcome};
use crate::handlebars::Port;
use crate::handlebars::ast::{Call, Expression, Program, Statement};

/// The names in `as |…|` around a place.
type Params<'p> = Chain<'p, &'p [Name]>;

impl Evaluator<'_> {
    /// Fails as the engine does when it compiles a file, which it does once.
    pub(super) fn compile(&mut self, program: &Program, scope: &Scope<'_, '_>) -> Outcome<()> {
        if !self.engine.knows_all_helpers
            || self.engine.port == Port::Raymond
            || !self.compiled.insert(Arc::as_ptr(scope.source).addr())
        {
            return Ok(());
        }
        let Some(call) = self.unknown_in_program(program, None) else { return Ok(()) };
        let message = format!("no helper is named `{}`", Head::of(call).original);
        Err(Failure::new(scope, call.head.span(), message))
    }

    fn unknown_in_program<'t>(&self, program: &'t Program, outer: Params<'_>) -> Option<&'t Call> {
        let link = Link::new(&program.block_params[..], outer);
        let params = Some(&link);
        let inside = |body: &'t Option<Program>| self.unknown_in_program(body.as_ref()?, params);
        let in_tag = |call: &'t Call| {
            has_arguments(call).then(|| self.unknown_in_call(call, params)).flatten()
        };
        program.statements.iter().find_map(|statement| match statement {
            Statement::Text(_) | Statement::Comment(_) => None,
            Statement::Mustache(tag) => in_tag(&tag.call),
            Statement::Block(block) => in_tag(&block.call)
                .or_else(|| inside(&block.body))
                .or_else(|| inside(&block.inverse)),
            Statement::Partial(partial) => {
                self.unknown_in_parts(&partial.call, params).or_else(|| inside(&partial.body))
            }
            Statement::Decorator(decorator) => {
                self.unknown_in_parts(&decorator.call, params).or_else(|| inside(&decorator.body))
            }
        })
    }

    fn unknown_in_call<'t>(&self, call: &'t Call, params: Params<'_>) -> Option<&'t Call> {
        let head = Head::of(call);
        let name = head.segments.first().map_or("", |first| &first.text);
        // The engine drops the arguments of a block parameter unread.
        if is_plain(&head) && items(params).flatten().any(|param| &*param.text == name) {
            return None;
        }
        let is_known = built_in(name).is_some()
            || self.added(name).is_some()
            || self.engine.declared.is_open
            || self.job.partials.may_have_helper(name);
        if is_known { self.unknown_in_parts(call, params) } else { Some(call) }
    }

    fn unknown_in_parts<'t>(&self, call: &'t Call, params: Params<'_>) -> Option<&'t Call> {
        let values = call.hash.iter().map(|(_, value)| value);
        [&call.head].into_iter().chain(&call.arguments).chain(values).find_map(|part| match part {
            Expression::Call(inner) => self.unknown_in_call(inner, params),
            Expression::Path(_) | Expression::Literal(..) => None,
        })
    }
}
