//! The maps, lists and scopes of the traced program, which several values can share.

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use base::limits::MAX_UNROLLED_ITEMS;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::effects::{Effect, Pending};
use super::journal::Part;
use super::results::Carrier;
use super::thunks::Thunk;
use super::tracer::Tracer;
use super::value::{Origin, Value};
use crate::code::{Name, Place};

const CHUNK: usize = 256;

/// Grows in chunks, since one array would be copied again and again, and need twice the memory for that.
struct Slab<T>(Vec<Vec<T>>);

impl<T> Default for Slab<T> {
    fn default() -> Slab<T> {
        Slab(Vec::new())
    }
}

impl<T> Slab<T> {
    fn push(&mut self, item: T) -> usize {
        if self.0.last().is_none_or(|it| it.len() == CHUNK) {
            self.0.push(Vec::with_capacity(CHUNK));
        }
        let last = self.0.len() - 1;
        self.0[last].push(item);
        last * CHUNK + self.0[last].len() - 1
    }
}

macro_rules! arenas {
    ($($field:ident: $id:ident => $item:ident,)*) => {
        #[derive(Default)]
        pub(super) struct Heap<'a> {
            $($field: Slab<$item<'a>>,)*
            /// The keys whose values the program itself reads, by their places.
            pub(super) read_keys: FxHashSet<(usize, base::source::Span)>,
        }

        $(
            #[derive(Clone, Copy, PartialEq, Eq, Hash)]
            pub(super) struct $id(u32);

            impl<'a> std::ops::Index<$id> for Heap<'a> {
                type Output = $item<'a>;

                fn index(&self, id: $id) -> &$item<'a> {
                    &self.$field.0[id.0 as usize / CHUNK][id.0 as usize % CHUNK]
                }
            }

            impl<'a> std::ops::IndexMut<$id> for Heap<'a> {
                fn index_mut(&mut self, id: $id) -> &mut $item<'a> {
                    &mut self.$field.0[id.0 as usize / CHUNK][id.0 as usize % CHUNK]
                }
            }

            impl<'a> $item<'a> {
                pub(super) fn stored_in(self, heap: &mut Heap<'a>) -> $id {
                    $id(heap.$field.push(self) as u32)
                }
            }
        )*
    };
}

arenas! {
    maps: MapId => Map,
    lists: ListId => List,
    scopes: ScopeId => Scope,
    thunks: ThunkId => Thunk,
    pending: PendingId => Pending,
}

#[derive(Default)]
pub(super) struct Map<'a> {
    pub(super) keys: Keys<'a>,
    /// The values that are stored under unknown keys.
    pub(super) strays: Vec<Value<'a>>,
    pub(super) effects: Vec<Effect<'a>>,
    /// It holds something [live](Tracer::is_live).
    pub(super) is_live: bool,
    /// A loop over it may meet entries that are not known. Each known key still has its value.
    pub(super) is_filled_elsewhere: bool,
    /// Something has asked for all its keys.
    pub(super) is_copied: bool,
    /// Its [`Map::closed_size`] when that first happened.
    pub(super) size_when_copied: Option<usize>,
    pub(super) made_at: Option<Place<'a>>,
    region: u32,
}

/// What is known of the keys of a map.
#[derive(Clone, Default)]
pub(super) struct Keys<'a> {
    pub(super) known: IndexMap<Name, Slot<'a>, FxBuildHasher>,
    /// Why it may have others. With none it is closed.
    pub(super) gaps: Vec<Origin<'a>>,
    pub(super) carrier: Carrier,
}

#[derive(Clone)]
pub(super) struct Slot<'a> {
    pub(super) value: Value<'a>,
    /// Otherwise only some runs of the program put the key there.
    pub(super) is_sure: bool,
    /// Where the source spells the key.
    pub(super) at: Option<Place<'a>>,
}

#[derive(Default)]
pub(super) struct List<'a> {
    pub(super) items: Vec<Value<'a>>,
    /// The items are only samples: each may be there any number of times, in any order.
    pub(super) is_vague: bool,
    pub(super) effects: Vec<Effect<'a>>,
    pub(super) is_live: bool,
}

/// Each branch starts from a copy, and most change nothing. So a copy is made only for a change.
#[derive(Clone, Default)]
pub(super) struct Variables<'a>(Rc<FxHashMap<&'a str, Value<'a>>>);

impl<'a> Deref for Variables<'a> {
    type Target = FxHashMap<&'a str, Value<'a>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Variables<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        Rc::make_mut(&mut self.0)
    }
}

impl<'a> Variables<'a> {
    /// A variable that only one side has keeps its value, since reading it on the other side would fail.
    pub(super) fn merged(self, mut later: Variables<'a>) -> Variables<'a> {
        if Rc::ptr_eq(&self.0, &later.0) {
            return later;
        }
        for (name, value) in self.iter() {
            let merged = match later.get(name) {
                Some(other) if other.is_same(value) => continue,
                Some(other) => value.clone().or(other.clone()),
                None => value.clone(),
            };
            later.insert(name, merged);
        }
        later
    }
}

pub(super) struct Scope<'a> {
    pub(super) variables: Variables<'a>,
    /// A module's scope has none.
    pub(super) outer: Option<ScopeId>,
}

impl Map<'_> {
    /// How many keys it has, unless it may have unknown ones.
    pub(super) fn closed_size(&self) -> Option<usize> {
        self.keys.gaps.is_empty().then_some(self.keys.known.len())
    }
}

impl<'a> Keys<'a> {
    pub(super) fn of<const N: usize>(entries: [(&str, Value<'a>); N]) -> Keys<'a> {
        let known = entries.into_iter().map(|(key, value)| (key.into(), Slot::new(value)));
        Keys { known: known.collect(), ..Keys::default() }
    }

    pub(super) fn open(origin: Origin<'a>) -> Keys<'a> {
        Keys { gaps: vec![origin], ..Keys::default() }
    }

    pub(super) fn add_gap(&mut self, origin: Origin<'a>) {
        if !self.gaps.contains(&origin) {
            self.gaps.push(origin);
        }
    }

    pub(super) fn note_carrier(&mut self, carrier: Carrier) {
        self.carrier.exposure = self.carrier.exposure.max(carrier.exposure);
        self.carrier.class = self.carrier.class.take().or(carrier.class);
    }

    /// A slot that is not sure keeps the earlier value as an alternative.
    pub(super) fn set(&mut self, key: Name, mut slot: Slot<'a>) {
        if let Some(earlier) = self.known.get(&key).filter(|_| !slot.is_sure) {
            slot = Slot { value: earlier.value.clone().or(slot.value), ..earlier.clone() };
        }
        self.known.insert(key, slot);
    }

    /// Lays `more` over these keys.
    pub(super) fn update(&mut self, more: Keys<'a>, is_sure: bool) {
        self.note_carrier(more.carrier);
        for &origin in &more.gaps {
            self.add_gap(origin);
            // An unknown key may be any of the known ones.
            for slot in self.known.values_mut() {
                slot.value = slot.value.clone().or(Value::Unknown(origin));
            }
        }
        for (key, slot) in more.known {
            self.set(key, Slot { is_sure: slot.is_sure && is_sure, ..slot });
        }
    }
}

impl<'a> Slot<'a> {
    pub(super) fn new(value: Value<'a>) -> Slot<'a> {
        Slot { value, is_sure: true, at: None }
    }
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn new_map(&mut self, keys: Keys<'a>) -> MapId {
        let is_live = keys.known.values().any(|slot| self.is_live(&slot.value));
        Map { keys, is_live, region: self.now.region, ..Map::default() }.stored_in(&mut self.heap)
    }

    pub(super) fn map_of<const N: usize>(&mut self, entries: [(&str, Value<'a>); N]) -> MapId {
        self.new_map(Keys::of(entries))
    }

    pub(super) fn new_list(&mut self, items: Vec<Value<'a>>, is_vague: bool) -> Value<'a> {
        let is_live = items.iter().any(|item| self.is_live(item));
        Value::List(
            List { items, is_vague, is_live, effects: Vec::new() }.stored_in(&mut self.heap),
        )
    }

    pub(super) fn new_scope(&mut self, outer: Option<ScopeId>) -> ScopeId {
        Scope { variables: Variables::default(), outer }.stored_in(&mut self.heap)
    }

    /// Whether a change that is made now is made whenever the map exists.
    pub(super) fn is_sure_for(&self, map: MapId) -> bool {
        self.heap[map].region == self.now.region
    }

    pub(super) fn put(&mut self, map: MapId, key: &str, slot: Slot<'a>) {
        let slot = Slot { is_sure: slot.is_sure && self.is_sure_for(map), ..slot };
        self.heap[map].is_live |= self.is_live(&slot.value);
        self.heap[map].keys.set(key.into(), slot);
        self.note_change(Part::key(map, Some(key)));
    }

    pub(super) fn put_all(&mut self, map: MapId, keys: Keys<'a>) {
        let is_sure = self.is_sure_for(map);
        self.heap[map].is_live |= keys.known.values().any(|slot| self.is_live(&slot.value));
        if self.heap[map].is_live {
            keys.gaps.iter().for_each(|origin| self.follow(*origin));
        }
        self.heap[map].keys.update(keys, is_sure);
        self.note_change(Part::Gaps(map));
    }

    /// Stores `value` under a key that has yet to be worked out.
    pub(super) fn put_under(
        &mut self,
        map: MapId,
        key: &Value<'a>,
        value: Value<'a>,
        at: Option<Place<'a>>,
    ) {
        let keys = self.texts(key);
        for key in &keys {
            // A loop that copies a table does not spell the keys itself.
            let at = key.place().filter(|_| self.now.loops > 0).or(at);
            let slot = Slot { value: value.clone(), is_sure: keys.len() == 1, at };
            if let Some(key) = key.exact() {
                self.put(map, &key, slot);
                continue;
            }
            self.heap[map].is_live |= self.is_live(&value);
            if self.heap[map].is_live {
                self.follow(key.origin());
            }
            self.heap[map].keys.add_gap(key.origin());
            self.heap[map].strays.push(slot.value);
            self.note_change(Part::Gaps(map));
        }
    }

    /// The keys of a map, after all that may have changed it.
    pub(super) fn keys(&mut self, map: MapId) -> Keys<'a> {
        self.read_all(map);
        self.copy_keys(map)
    }

    /// Brings the whole map up to date, for a reader that allows for more keys anyway.
    pub(super) fn read_all(&mut self, map: MapId) -> &Map<'a> {
        self.journal.read(Part::Map(map));
        self.settle(map, None);
        _ = self.spend(self.heap[map].keys.known.len());
        &self.heap[map]
    }

    pub(super) fn slot(&mut self, map: MapId, key: &str) -> Option<Slot<'a>> {
        self.journal.read(Part::key(map, Some(key)));
        self.settle(map, Some(key));
        self.heap[map].keys.known.get(key).cloned()
    }

    /// Runs the effects on `member` of a map, or on all of it.
    pub(super) fn settle(&mut self, map: MapId, member: Option<&str>) {
        let is_due =
            |it: &mut Effect<'a>| member.is_none() || it.member.is_none() || it.member == member;
        loop {
            let due: Vec<Effect<'a>> = self.heap[map].effects.extract_if(.., is_due).collect();
            if due.is_empty() {
                return;
            }
            if !self.run_effects(&due) {
                self.heap[map].keys.add_gap(None);
                // What was cut short may have been about to change a map inside this one.
                due.iter()
                    .filter_map(|it| it.member)
                    .for_each(|it| self.make_value_unsure(map, it));
            }
        }
    }

    /// Code that was cut short may have changed the value under `key`. A map there still has its keys.
    pub(super) fn make_value_unsure(&mut self, map: MapId, key: &str) {
        let value = self.heap[map].keys.known.get(key).map(|slot| self.peek(&slot.value));
        let alternatives = value.iter().flat_map(Value::alternatives).map(|it| self.peek(it));
        let kept = alternatives.filter(|it| matches!(it, Value::Map(_)));
        let value = Value::any_of(kept.chain([Value::UNKNOWN]));
        self.heap[map].keys.set(key.into(), Slot::new(value));
    }

    /// The items of a list, and whether they are only samples.
    pub(super) fn items(&mut self, list: ListId) -> (Vec<Value<'a>>, bool) {
        self.journal.read(Part::List(list));
        let due = std::mem::take(&mut self.heap[list].effects);
        if !self.run_effects(&due) {
            self.append(list, Value::UNKNOWN);
        }
        _ = self.spend(self.heap[list].items.len());
        (self.heap[list].items.clone(), self.heap[list].is_vague)
    }

    pub(super) fn append(&mut self, list: ListId, item: Value<'a>) {
        let is_live = self.is_live(&item);
        self.note_change(Part::List(list));
        let list = &mut self.heap[list];
        (list.is_vague, list.is_live) = (true, list.is_live || is_live);
        list.items.push(item);
        if list.items.len() > MAX_UNROLLED_ITEMS {
            list.items = vec![Value::UNKNOWN];
        }
    }

    /// Tells whether all of them ran to their end.
    fn run_effects(&mut self, effects: &[Effect<'a>]) -> bool {
        effects.iter().for_each(|effect| drop(self.step(effect.thunk)));
        effects.iter().all(|effect| !self.heap[effect.thunk].is_cut_short)
    }
}
