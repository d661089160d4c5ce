//! Notes which maps may have reached code that the trace does not follow.

use super::heap::{MapId, ThunkId};
use super::results::Exposure;
use super::thunks::Recipe;
use super::tracer::Tracer;
use super::value::Value;
use crate::code::{Expr, Kind};

/// These change a map, but do not hand it on.
const OWN_METHODS: &[&str] =
    &["delete", "extend", "insert", "pop", "remove", "set", "setdefault", "update"];

impl<'a> Tracer<'_, 'a> {
    pub(super) fn expose(&mut self, value: &Value<'a>, exposure: Exposure) {
        for alternative in self.peek(value).alternatives() {
            let known = match *self.peeked(alternative) {
                Value::Map(map) => &mut self.heap[map].keys.carrier.exposure,
                Value::Thunk(thunk) => &mut self.heap[thunk].exposure,
                _ => continue,
            };
            *known = exposure.max(*known);
        }
    }

    /// A variable's value has been put where other code can get it.
    pub(super) fn expose_if_variable(&mut self, written: &Expr, value: &Value<'a>) {
        if matches!(written.kind, Kind::Name(_)) {
            self.expose(value, Exposure::Shared);
        }
    }

    /// The value of a thunk is exposed by where it comes from, and by where the thunk has been.
    pub(super) fn expose_result(&mut self, thunk: ThunkId, value: &Value<'a>) {
        let own = match self.heap[thunk].recipe {
            Recipe::Call(..) | Recipe::Struct(..) | Recipe::Binary(..) | Recipe::Declared(..) => {
                Exposure::Local
            }
            _ => Exposure::Shared,
        };
        self.expose(value, own.max(self.heap[thunk].exposure));
    }

    /// A call that waits may keep the map, or change it in a way that is not followed.
    pub(super) fn expose_to_effect(&mut self, map: MapId, effect: ThunkId) {
        let is_own_method = |(owner, name): (Value<'a>, &str)| {
            OWN_METHODS.contains(&name)
                && matches!(self.peeked(&owner), Value::Map(it) if *it == map)
        };
        if let Recipe::Call(callee, _) = &self.heap[effect].recipe
            && !self.as_member(callee).is_some_and(is_own_method)
        {
            self.expose(&Value::Map(map), Exposure::Shared);
        }
    }
}
