//! Runs blocks: the built-in helpers, and sections such as `{{#field}}`.

use std::slice;
use std::sync::Arc;

use base::source::{Source, Span};
use template::options::HelperKind;
use template::output::RegionKind;

use super::calls::{Callee, Head, has_arguments};
use super::scope::{Body, Frame, Iteration, Scope};
use super::sum::Printed;
use super::value::Value;
use super::{Evaluator, Failure, Outcome};
use crate::handlebars::ast::{Block, Program};

/// A built-in helper that runs a branch.
#[derive(Clone, Copy)]
pub(super) enum Control {
    If,
    Unless,
    With,
    Each,
}

/// The two branches of a block.
struct Branches<'s, 'a> {
    /// The tag that chooses between them.
    open: (&'s Arc<Source>, Span),
    body: Option<Body<'s, 'a>>,
    inverse: Option<Body<'s, 'a>>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn block(&mut self, block: &Block, scope: &Scope<'_, 'a>) -> Outcome<Printed> {
        self.budget.spend(2)?;
        let start = self.out.bytes.len();
        let region = self.out.open(RegionKind::Block, scope.source.at(block.span));
        let mut prepare = |branch: Option<_>| {
            branch.map(|program: &Program| self.prepare(program, scope)).transpose()
        };
        let branches = Branches {
            open: (scope.source, block.open),
            body: prepare(block.body.as_ref())?,
            inverse: prepare(block.inverse.as_ref())?,
        };
        let head = Head::of(&block.call);
        let printed = match self.callee(&head, has_arguments(&block.call), scope)? {
            Callee::Control(control) => self.control(control, block, &branches, scope)?,
            callee => {
                let value = self.apply(callee, &head, &block.call, scope)?;
                match callee {
                    Callee::Variable => self.section(&value, &branches, scope)?,
                    Callee::Host(helper) if helper.signature.is_block => {
                        self.branch(&branches, value.is_truthy(), scope.this(), None)?
                    }
                    Callee::Declared(kind) => {
                        self.print(&value, false, block.open, scope)?;
                        self.declared_block(kind, block, &branches, scope)?;
                        Printed::Text
                    }
                    _ => self.print(&value, false, block.open, scope)?,
                }
            }
        };
        self.out.close(region);
        if self.is_watched(&block.call, scope) {
            self.record_watched(String::from_utf8_lossy(&self.out.bytes[start..]).into_owned())?;
        }
        Ok(printed)
    }

    fn control(
        &mut self,
        control: Control,
        block: &Block,
        branches: &Branches<'_, 'a>,
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Printed> {
        let call = &block.call;
        let [argument] = &call.arguments[..] else {
            let message = format!("`{}` takes exactly one argument", scope.text(call.head.span()));
            return Err(Failure::new(scope, block.open, message));
        };
        let value = self.expression(argument, scope)?;
        let includes_zero =
            self.hash(call, scope)?.get("includeZero").is_some_and(Value::is_truthy);
        let holds = !value.is_empty() && (includes_zero || value.is_truthy());
        let this = scope.this();
        match control {
            Control::If if holds => self.branch(branches, true, this, None),
            Control::Unless if !holds => self.branch(branches, true, this, None),
            Control::With if !value.is_empty() => {
                self.branch(branches, true, &value, Some(slice::from_ref(&value)))
            }
            Control::Each if self.each(&value, branches)? => Ok(Printed::Text),
            _ => self.branch(branches, false, this, None),
        }
    }

    /// A section loops over an array, tests a boolean and enters all else, even `0` and `""`.
    fn section(
        &mut self,
        value: &Value<'a>,
        branches: &Branches<'_, 'a>,
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Printed> {
        match value {
            Value::Boolean(true) => self.branch(branches, true, scope.context, None),
            Value::Array(..) if self.each(value, branches)? => Ok(Printed::Text),
            Value::Boolean(false) | Value::Null | Value::Undefined | Value::Array(..) => {
                self.branch(branches, false, scope.context, None)
            }
            _ => self.branch(branches, true, value, Some(&[])),
        }
    }

    /// Runs the block of one of the program's helpers, as far as its kind tells how.
    fn declared_block(
        &mut self,
        kind: HelperKind,
        block: &Block,
        branches: &Branches<'_, 'a>,
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Printed> {
        match (kind, block.call.arguments.first(), &branches.body) {
            (HelperKind::Value, ..) | (.., None) => Ok(Printed::Text),
            (HelperKind::Each | HelperKind::With, Some(argument), _) => {
                let value = self.expression(argument, scope)?;
                match kind {
                    HelperKind::Each if self.each(&value, branches)? => Ok(Printed::Text),
                    HelperKind::With if !value.is_empty() => {
                        self.branch(branches, true, &value, Some(slice::from_ref(&value)))
                    }
                    _ => self.branch(branches, false, scope.this(), None),
                }
            }
            // The helper may skip the body or give it another context, so nothing that is missing
            // there is a failure.
            (.., Some(body)) => {
                let names = &body.program.block_params;
                self.budget.spend(names.len())?;
                let params: Vec<_> =
                    names.iter().map(|it| Value::StandIn(it.text.as_str().into())).collect();
                self.enter_from(body, &Scope { is_strict: false, ..*scope }, Some(&params))
            }
        }
    }

    /// Runs the body if the block's condition `holds`, and else its inverse.
    fn branch(
        &mut self,
        branches: &Branches<'_, 'a>,
        holds: bool,
        context: &Value<'a>,
        params: Option<&[Value<'a>]>,
    ) -> Outcome<Printed> {
        self.job.note_branch(branches.open.0, branches.open.1, holds);
        let branch = if holds { &branches.body } else { &branches.inverse };
        branch.as_ref().map_or(Ok(Printed::Text), |body| self.enter(body, context, params))
    }

    /// Runs the body for each item, and tells whether there was one.
    fn each(&mut self, items: &Value<'a>, branches: &Branches<'_, 'a>) -> Outcome<bool> {
        match items {
            Value::Array(items, ty) => {
                let items = items.iter().enumerate();
                self.repeat(
                    branches,
                    items.map(|(at, item)| [Value::from_json(item, *ty), at.into()]),
                )
            }
            Value::StandIn(_) => self.repeat(branches, [[items.clone(), 0.into()]].into_iter()),
            _ if items.is_object() => {
                let entries = items.entries(&mut self.budget)?.into_iter();
                self.repeat(branches, entries.map(|(key, item)| [item, Value::String(key)]))
            }
            _ => Ok(false),
        }
    }

    fn repeat(
        &mut self,
        branches: &Branches<'_, 'a>,
        items_and_keys: impl ExactSizeIterator<Item = [Value<'a>; 2]>,
    ) -> Outcome<bool> {
        let count = items_and_keys.len();
        self.job.note_branch(branches.open.0, branches.open.1, count > 0);
        let Some(body) = &branches.body else { return Ok(count > 0) };
        for (index, params) in items_and_keys.enumerate() {
            self.budget.spend(1)?;
            let [context, key] = &params;
            let iteration = Some(Iteration { key, index, is_last: index + 1 == count });
            let frame = &Frame { iteration, ..body.scope.frame.child() };
            self.enter_from(body, &Scope { context, frame, ..body.scope }, Some(&params))?;
        }
        Ok(count > 0)
    }
}
