//! The names that the user's program registers with its host.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::source::Location;
use db::Snapshot;
use program::registrations::{PartialText, Registration};
use template::checker::Registered;

/// Searching a project is slow. So ask only about a name that is otherwise unknown.
#[derive(Clone)]
pub struct Registry {
    /// The nearest first. A wider one is searched only for a name that the nearer ones lack.
    projects: Arc<[PathBuf]>,
    search: Search,
}

type Search = fn(&Snapshot, &Path) -> Registrations;

/// What the source of one project registers.
#[derive(Default)]
pub struct Registrations {
    names: BTreeMap<Registered, BTreeMap<String, Location>>,
    partial_texts: BTreeMap<String, PartialText>,
    computed: BTreeSet<Registered>,
    unread: BTreeSet<Registered>,
}

impl Registry {
    pub fn new(projects: Arc<[PathBuf]>, search: Search) -> Registry {
        Registry { projects, search }
    }

    /// Where the source spells the name.
    pub fn find(&self, snapshot: &Snapshot, kind: Registered, name: &str) -> Option<Location> {
        self.each(snapshot).find_map(|found| found.names.get(&kind)?.get(name).cloned())
    }

    pub(crate) fn partial_text(&self, snapshot: &Snapshot, name: &str) -> Option<PartialText> {
        let has_name = |it: &Arc<Registrations>| {
            it.names.get(&Registered::Partial).is_some_and(|it| it.contains_key(name))
        };
        self.each(snapshot).find(has_name)?.partial_texts.get(name).cloned()
    }

    /// Also true if the nearest project registers names that only running it would tell, or if
    /// any project registers some in source that cannot be read.
    pub fn may_have(&self, snapshot: &Snapshot, kind: Registered, name: &str) -> bool {
        self.each(snapshot).take(1).any(|found| found.computed.contains(&kind))
            || self.find(snapshot, kind, name).is_some()
            || self.each(snapshot).any(|found| found.unread.contains(&kind))
    }

    /// The names that the nearest project registers.
    pub fn names(&self, snapshot: &Snapshot, kind: Registered) -> Vec<String> {
        let names =
            |found: Arc<Registrations>| Some(found.names.get(&kind)?.keys().cloned().collect());
        self.each(snapshot).next().and_then(names).unwrap_or_default()
    }

    fn each(&self, snapshot: &Snapshot) -> impl Iterator<Item = Arc<Registrations>> {
        self.projects.iter().map(|project| {
            let key = (project.clone(), self.search);
            snapshot.remember(&key, |snapshot, (project, search)| search(snapshot, project))
        })
    }
}

impl Registrations {
    pub fn add(&mut self, kind: Registered, registration: Registration) {
        match registration {
            Registration::Named(name) => {
                self.names.entry(kind).or_default().entry(name.text().to_owned()).or_insert(name);
            }
            Registration::Text(name, text) => _ = self.partial_texts.entry(name).or_insert(text),
            Registration::Computed => _ = self.computed.insert(kind),
            Registration::Unread => _ = self.unread.insert(kind),
        }
    }

    pub fn extend(&mut self, more: &Registrations) {
        for (kind, names) in &more.names {
            names.values().for_each(|name| self.add(*kind, Registration::Named(name.clone())));
        }
        for (name, text) in &more.partial_texts {
            self.add(Registered::Partial, Registration::Text(name.clone(), text.clone()));
        }
        self.computed.extend(&more.computed);
        self.unread.extend(&more.unread);
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.computed.is_empty() && self.unread.is_empty()
    }
}

/// Most files register nothing, and an edit that keeps it so need not renew any check. A place
/// holds on to its own version of a text, so no others are equal.
impl PartialEq for Registrations {
    fn eq(&self, other: &Registrations) -> bool {
        self.is_empty() && other.is_empty()
    }
}
