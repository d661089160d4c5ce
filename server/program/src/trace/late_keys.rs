//! Gives the copies of a shared map the keys that other code adds to it.
//!
//! A trace does not know in which order modules are imported and functions called. So it may copy a
//! map, or render it at the top of a module, before it meets the code that extends it. That copy
//! cannot be made again, so the trace starts afresh, and each copy may then have those keys too.

use base::limits::MAX_STEPS_PER_FUNCTION;
use base::source::Span;
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::Effect;
use super::heap::{Keys, MapId, Slot};
use super::thunks::Recipe;
use super::tracer::Tracer;
use super::value::Value;
use crate::code::{Code, Name};

/// By the place where each map is made, which is all that is left of it in the next trace.
#[derive(Clone, Default)]
pub(super) struct LateKeys(FxHashMap<(usize, Span), Missed>);

#[derive(Clone, Default, PartialEq)]
struct Missed {
    names: IndexSet<Name>,
    has_unknown: bool,
}

impl<'a> Tracer<'_, 'a> {
    /// The keys that a copy of the map has.
    pub(super) fn copy_keys(&mut self, id: MapId) -> Keys<'a> {
        self.rely_on(id);
        let map = &mut self.heap[id];
        if !std::mem::replace(&mut map.is_copied, true) {
            map.size_when_copied = map.closed_size();
        }
        let mut keys = map.keys.clone();
        if let Some(late) = map.made_at.and_then(|at| self.leads.late_keys.0.get(&at.identity())) {
            for name in &late.names {
                let slot = || Slot { is_sure: false, ..Slot::new(Value::UNKNOWN) };
                keys.known.entry(name.clone()).or_insert_with(slot);
            }
            keys.gaps.extend((late.has_unknown && keys.gaps.is_empty()).then_some(None));
        }
        keys
    }

    /// What the body of a module adds to its own map after a copy really does come later.
    pub(super) fn accept_own_additions(&mut self, code: &'a Code) {
        for id in Vec::from_iter(self.maps_of_module(code).into_keys()) {
            let map = &self.heap[id];
            let is_own = map.made_at.is_some_and(|at| std::ptr::eq(at.code, code));
            if is_own && map.size_when_copied.is_some() {
                self.heap[id].size_when_copied = self.settled_size(id);
            }
        }
    }

    /// A copy of a global's first map may in truth be made after `later` has replaced that.
    pub(super) fn note_replacement(&mut self, earlier: &Value<'a>, later: &Value<'a>) {
        let at = self.frame().body;
        for alternative in self.peek(earlier).alternatives() {
            if let Value::Map(into) = *self.peeked(alternative)
                && self.heap[into].is_copied
            {
                let merge = Recipe::Merge { into, from: later.clone() };
                let thunk = self.perhaps(|this| this.defer(at, merge));
                self.attach(Effect { thunk, member: None }, &Value::Map(into));
            }
        }
    }

    /// Looks for the code that may extend the shared maps which a library has asked for.
    pub(super) fn follow_maps_relied_on(&mut self) {
        let relied_on = &self.entries.relied_on;
        let maps = self.shared_maps().into_iter().filter(|(map, _)| relied_on.contains(map));
        let leads = Vec::from_iter(maps.map(|(_, holder)| holder.lead()));
        leads.into_iter().for_each(|lead| self.add_lead(lead));
    }

    /// The late keys with those that this trace has found, if a copy has missed any.
    pub(super) fn more_late_keys(&mut self) -> Option<LateKeys> {
        let mut late = self.leads.late_keys.clone();
        for id in self.maps_that_may_have_grown() {
            let (size, map) = (self.settled_size(id), &self.heap[id]);
            if let (Some(at), Some(copied)) = (map.made_at, map.size_when_copied)
                && self.entries.relied_on.contains(&id)
                && size != Some(copied)
            {
                let missed = late.0.entry(at.identity()).or_default();
                missed.names.extend(map.keys.known.keys().skip(copied).cloned());
                missed.has_unknown |= size.is_none();
            }
        }
        (late.0 != self.leads.late_keys.0).then_some(late)
    }

    /// The shared maps that a library has relied on, each after the maps around it. A change to an
    /// inner map waits at the outer one.
    fn maps_that_may_have_grown(&self) -> Vec<MapId> {
        let mut maps = self.shared_maps();
        // A table of templates only leads to more renders, which no copy can make false.
        maps.retain(|id, _| !self.heap[*id].is_live);
        let copied = maps.iter().filter(|(id, _)| self.entries.relied_on.contains(id));
        let names = FxHashSet::from_iter(copied.map(|(_, holder)| holder.name));
        maps.into_iter().filter(|(_, holder)| names.contains(holder.name)).map(|it| it.0).collect()
    }

    fn settled_size(&mut self, map: MapId) -> Option<usize> {
        self.apart(MAX_STEPS_PER_FUNCTION, |this| this.settle(map, None));
        self.heap[map].closed_size()
    }
}
