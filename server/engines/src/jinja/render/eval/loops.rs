//! `for`, with its filter, its `else` and its recursion.

use std::rc::Rc;

use base::source::Span;

use super::scopes::Scope;
use super::statements::Flow;
use super::{Evaluator, Placed, Run};
use crate::jinja::ast::{For, Node, NodeKind, Target};
use crate::python::arguments::Arguments;
use crate::python::fail;
use crate::python::looping::Loop;
use crate::python::value::{Py, Value, py};

impl<'a> Evaluator<'a> {
    pub(super) fn for_loop(
        &mut self,
        scope: &Rc<Scope<'a>>,
        node: &'a Node,
        it: &'a For,
    ) -> Run<Flow> {
        let items = self.expression(scope, &it.items)?;
        let unpacks = matches!(it.target, Target::Tuple(_));
        let items = (self.runtime.looped)(&self.vm, items, unpacks).at(scope, it.items.span)?;
        let closure = (it.is_recursive || it.filter.is_some()).then(|| self.enclose(scope, node));
        let state = Loop::new(&self.vm, &items, it.filter.is_some(), closure, 0);
        self.iterate(scope, it, state.at(scope, it.items.span)?)
    }

    /// `loop(items)`, which runs the whole loop again, one level down.
    pub(super) fn recurse(
        &mut self,
        caller: &Scope<'a>,
        state: &Loop,
        arguments: Arguments,
        span: Span,
    ) -> Run {
        let Some((it, scope)) = self.code_of(state).filter(|(it, _)| it.is_recursive) else {
            return fail("only a `recursive` loop can be called").at(caller, span);
        };
        let [items] = arguments.required(["iterable"]).at(caller, span)?;
        // Each level of a stand-in would have another below it.
        if let Py::StandIn(_) = py(&items) {
            return Ok(items);
        }
        let below =
            Loop::new(&self.vm, &items, it.filter.is_some(), state.closure, state.depth + 1);
        let below = below.at(caller, span)?;
        let (text, _) =
            self.deeper(caller, span, |this| this.capture(|this| this.iterate(&scope, it, below)))?;
        Ok(Value::text(text, scope.escapes))
    }

    fn iterate(&mut self, scope: &Rc<Scope<'a>>, it: &'a For, state: Loop) -> Run<Flow> {
        let (state, span) = (Rc::new(state), it.items.span);
        // Jinja2 skips the `else` only once a turn has reached the end of the body.
        let (mut has_run, mut has_ended_a_turn) = (false, false);
        // In Nunjucks, a turn sees what the one before it has set.
        let shared = self.engine.is_nunjucks().then(|| Rc::new(scope.inner(&it.body)));
        for index in 0.. {
            self.admit(&state, index + 1)?;
            let Some(item) = state.move_to(index) else { break };
            self.spend(scope, span, 1)?;
            self.job.note_branch(scope.file.source, span, true);
            has_run = true;
            let inner = shared.clone().unwrap_or_else(|| Rc::new(scope.inner(&it.body)));
            if it.is_recursive || shared.is_some() || inner.symbols.specials.contains(&"loop") {
                inner.bind("loop", Value::Loop(Rc::clone(&state)));
            }
            self.assign(&inner, &it.target, item, span)?;
            match self.body(&inner, &it.body)? {
                Flow::Onward => has_ended_a_turn = true,
                Flow::Continue => {}
                Flow::Break => break,
            }
        }
        let otherwise = it.otherwise.as_ref().filter(|_| !has_ended_a_turn);
        if !has_run || otherwise.is_some() {
            self.job.note_branch(scope.file.source, span, false);
        }
        match otherwise {
            Some(otherwise) => self.body(&Rc::new(scope.inner(otherwise)), otherwise),
            None => Ok(Flow::Onward),
        }
    }

    /// Runs the filter as far as the loop's field `name` depends on the items to come.
    pub(super) fn look_ahead(
        &mut self,
        scope: &Scope<'a>,
        owner: &Value,
        name: &str,
        span: Span,
    ) -> Run<()> {
        match py(owner) {
            Py::Loop(state) if state.has_waiting() => {
                self.deeper(scope, span, |this| this.admit(state, state.items_needed_for(name)))
            }
            _ => Ok(()),
        }
    }

    /// Runs the filter to its end, if `value` is a loop that is about to be used as a whole.
    pub(super) fn finish_loop(&mut self, scope: &Scope<'a>, value: &Value, span: Span) -> Run<()> {
        self.look_ahead(scope, value, "length", span)
    }

    /// Runs the filter until `count` items have passed it. It runs no sooner than it must, since
    /// the body may change what it tests.
    fn admit(&mut self, state: &Loop, count: usize) -> Run<()> {
        let Some((it @ For { filter: Some(filter), .. }, scope)) = self.code_of(state) else {
            return Ok(());
        };
        while let Some(item) = state.next_waiting(count) {
            let inner = Rc::new(scope.empty_inner());
            self.assign(&inner, &it.target, item.clone(), it.items.span)?;
            if self.choose(&inner, filter)? {
                state.admit(item);
            }
        }
        Ok(())
    }

    fn code_of(&self, state: &Loop) -> Option<(&'a For, Rc<Scope<'a>>)> {
        let (node, scope) = &self.closures[state.closure?];
        if let NodeKind::For(it) = &node.kind { Some((it, Rc::clone(scope))) } else { None }
    }
}
