//! Notes what each entry reads and changes of what all entries share, so that only those run again that missed a change.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::heap::{ListId, MapId, ScopeId};

#[derive(Default)]
pub(super) struct Journal {
    /// Counts the entries that have started.
    clock: u32,
    /// When each part last changed.
    changes: FxHashMap<Part, u32>,
    reads: FxHashSet<Part>,
}

/// What one evaluation of an entry rests on.
pub(super) struct Basis {
    time: u32,
    reads: Box<[Part]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    /// A key of a map, by its hash.
    Key(MapId, u32),
    /// Whether a map has keys that are not known.
    Gaps(MapId),
    Map(MapId),
    List(ListId),
    /// A global, by the hash of its name.
    Variable(ScopeId, u32),
    /// The heirs and instances of the class at this address.
    Family(usize),
    /// Which calls run at once in the function at this address.
    Function(usize),
}

impl Journal {
    pub(super) fn now(&self) -> u32 {
        self.clock
    }

    pub(super) fn start_entry(&mut self) {
        self.clock += 1;
        self.reads.clear();
    }

    pub(super) fn end_entry(&mut self) -> Basis {
        let basis = Basis { time: self.clock, reads: self.reads.drain().collect() };
        self.clock += 1;
        basis
    }

    pub(super) fn read(&mut self, part: Part) {
        if let Part::Key(map, _) = part {
            self.reads.insert(Part::Gaps(map));
        }
        self.reads.insert(part);
    }

    pub(super) fn change(&mut self, part: Part) {
        if let Part::Key(map, _) | Part::Gaps(map) = part {
            self.changes.insert(Part::Map(map), self.clock);
        }
        // An entry has seen its own stores, but not an instance that it makes after it has asked for them.
        let is_missed = matches!(part, Part::Family(_)) && self.reads.contains(&part);
        self.changes.insert(part, self.clock + u32::from(is_missed));
    }

    pub(super) fn is_outdated(&self, basis: &Basis) -> bool {
        basis.reads.iter().any(|it| self.changes.get(it).is_some_and(|time| *time > basis.time))
    }
}

impl Part {
    /// With no name, it is any key.
    pub(super) fn key(map: MapId, name: Option<&str>) -> Part {
        name.map_or(Part::Gaps(map), |name| Part::Key(map, hash(name)))
    }

    pub(super) fn variable(scope: ScopeId, name: &str) -> Part {
        Part::Variable(scope, hash(name))
    }
}

/// A collision only costs an evaluation.
fn hash(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}
