//! The names that the user's program registers with its host.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::source::Location;
use crate::workspace::Snapshot;

/// Searching a project is slow. So ask only about a name that is otherwise unknown.
#[derive(Clone)]
pub(crate) struct Registry {
    /// The nearest first. A wider one is searched only for a name that the nearer ones lack.
    projects: Arc<[PathBuf]>,
    search: Search,
}

type Search = fn(&Snapshot, &Path) -> Registrations;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Registered {
    Helper,
    Partial,
    Schema,
}

/// What the source of one project registers.
#[derive(Default)]
pub(crate) struct Registrations {
    names: BTreeMap<Registered, BTreeMap<String, Location>>,
    computed: BTreeSet<Registered>,
}

impl Registry {
    pub(crate) fn new(projects: Arc<[PathBuf]>, search: Search) -> Registry {
        Registry { projects, search }
    }

    /// Where the source spells the name.
    pub(crate) fn find(
        &self,
        snapshot: &Snapshot,
        kind: Registered,
        name: &str,
    ) -> Option<Location> {
        self.each(snapshot).find_map(|found| found.names.get(&kind)?.get(name).cloned())
    }

    /// Also true if the nearest project registers names that only running it would tell.
    pub(crate) fn may_have(&self, snapshot: &Snapshot, kind: Registered, name: &str) -> bool {
        self.each(snapshot).take(1).any(|found| found.computed.contains(&kind))
            || self.find(snapshot, kind, name).is_some()
    }

    /// Those of the nearest project.
    pub(crate) fn names(&self, snapshot: &Snapshot, kind: Registered) -> Vec<String> {
        let names =
            |found: Arc<Registrations>| Some(found.names.get(&kind)?.keys().cloned().collect());
        self.each(snapshot).next().and_then(names).unwrap_or_default()
    }

    fn each(&self, snapshot: &Snapshot) -> impl Iterator<Item = Arc<Registrations>> {
        self.projects.iter().map(|project| {
            snapshot.remember((project.clone(), self.search as usize), || {
                (self.search)(snapshot, project)
            })
        })
    }
}

impl Registrations {
    pub(crate) fn add(&mut self, kind: Registered, name: Location) {
        self.names.entry(kind).or_default().entry(name.text().to_owned()).or_insert(name);
    }

    pub(crate) fn add_computed(&mut self, kind: Registered) {
        self.computed.insert(kind);
    }
}
