//! Follows a function that gives out another which renders, as `definePrompt(path)` does.

use std::rc::Rc;

use base::limits::MAX_BLIND_HOPS;

use super::events::{Event, Target};
use super::tracer::Tracer;
use super::value::{Definition, Origin, Value};

impl<'a> Tracer<'_, 'a> {
    /// `outer` has given `result`, and its `inner` function has made the events from `first_event` on.
    pub(super) fn follow_if_factory(
        &mut self,
        outer: Origin<'a>,
        result: &Value<'a>,
        inner: Definition<'a>,
        first_event: usize,
    ) {
        // Many a handler renders some user's text on the side, and its callers are legion.
        let is_its_job = |event: &Event<'a>| {
            let is_chosen_by_outer = event.origins.iter().any(|it| Some(*it) == outer);
            event.chain.len() <= MAX_BLIND_HOPS
                && (event.target != Target::Lost || is_chosen_by_outer)
        };
        if self.events.iter().skip(first_event).any(is_its_job) && self.gives(result, inner) {
            Rc::make_mut(&mut self.leads).add_wrapper(inner.function);
            self.follow(outer);
        }
    }

    /// Whether `result` is this function, or an object that has it as a method.
    fn gives(&self, result: &Value<'a>, function: Definition<'a>) -> bool {
        let is_it = |value: &Value<'a>| match self.peeked(value) {
            Value::Function(closure) => closure.definition == function,
            _ => false,
        };
        self.peeked(result).alternatives().iter().any(|it| match self.peeked(it) {
            Value::Map(map) => self.heap[*map].keys.known.values().any(|it| is_it(&it.value)),
            other => is_it(other),
        })
    }
}
