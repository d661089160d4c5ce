//! Catches up on the bodies of modules when a lead is found after they have run, since none can run twice.

use super::calls::{Argument, Arguments};
use super::heap::ThunkId;
use super::thunks::Recipe;
use super::tracer::Tracer;
use super::value::Value;
use crate::code::Place;

impl<'a> Tracer<'_, 'a> {
    pub(super) fn note_put_off(&mut self, thunk: ThunkId) {
        let is_operation = operands(&self.heap[thunk].recipe).next().is_some();
        self.put_off.extend(is_operation.then_some(thunk));
    }

    /// A list or a map is built at once, but is live only if an item is known to be so by then.
    pub(super) fn note_container(&mut self, items: &Arguments<'a>, at: Place<'a>) {
        if self.is_in_module_body() && items.iter().any(|it| it.value().may_be_function()) {
            self.defer(at, Recipe::List(items.clone()));
        }
    }

    pub(super) fn is_in_module_body(&self) -> bool {
        self.entries.current.is_none() && !self.now.is_muted
    }

    /// Runs the operations that would not have been put off with the latest leads, and tells whether that is enough.
    pub(super) fn run_what_was_put_off(&mut self) -> bool {
        let mut concerned = self.put_off.clone();
        concerned.retain(|it| self.leads.has_latest_in(self.heap[*it].at));
        concerned.into_iter().all(|thunk| {
            self.outside_functions(self.heap[thunk].at.code, |this| this.make_up_for(thunk))
        })
    }

    /// Such a call may have run at once for a live argument, but its instance was not yet sought.
    fn constructs_latest_lead(&self, thunk: ThunkId) -> bool {
        match &self.heap[thunk].recipe {
            Recipe::Call(callee, _) | Recipe::Struct(callee, ..) => {
                matches!(self.peeked(callee), Value::Class(it) if self.leads.is_latest(&it.class.name))
            }
            _ => false,
        }
    }

    /// It is too late for an operation that handles something live, since the rest of the body would
    /// have run otherwise, and for one that renders, since its values may have changed since.
    fn make_up_for(&mut self, thunk: ThunkId) -> bool {
        let recipe = self.heap[thunk].recipe.clone();
        operands(&recipe).for_each(|it| self.force_name_of_lead(it));
        if !self.heap[thunk].is_muted() && !self.constructs_latest_lead(thunk) {
            return true;
        }
        let (Recipe::Call(callee, arguments) | Recipe::Struct(callee, _, arguments)) = &recipe
        else {
            return !operands(&recipe).any(|it| self.is_live(it));
        };
        if !self.may_lead_to_render(callee, arguments, self.as_member(callee).map(|(_, name)| name))
        {
            return true;
        }
        let known = self.events.len();
        let result = self.unmute(thunk);
        let keeps_something_live =
            arguments.iter().any(|it| self.is_live(it.value())) && !self.force(callee).is_unknown();
        self.events.len() == known && !self.is_live(&result) && !keeps_something_live
    }

    /// Works out a name that would have been worked out at once, had it been a lead when it was read.
    pub(super) fn force_name_of_lead(&mut self, value: &Value<'a>) {
        if let Value::Thunk(it) = *value
            && matches!(self.heap[it].recipe, Recipe::Global(_) | Recipe::Member(..))
            && self.is_hot(self.heap[it].at)
        {
            self.force(value);
        }
    }
}

/// A mere name has none.
fn operands<'r, 'a>(recipe: &'r Recipe<'a>) -> impl Iterator<Item = &'r Value<'a>> {
    let (own, arguments): ([Option<&Value<'a>>; 2], &[Argument<'a>]) = match recipe {
        Recipe::Call(callee, arguments) | Recipe::Struct(callee, _, arguments) => {
            ([Some(callee), None], arguments)
        }
        Recipe::Index(left, right) | Recipe::Binary(_, left, right) => {
            ([Some(left), Some(right)], &[])
        }
        Recipe::Store(parts) => ([Some(&parts[0]), Some(&parts[2])], &[]),
        Recipe::List(items) => ([None, None], items),
        _ => ([None, None], &[]),
    };
    own.into_iter().flatten().chain(arguments.iter().map(Argument::value))
}
