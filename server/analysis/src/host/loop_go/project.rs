//! Finds the `loop.yaml` that names a template.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::kinds::{KEYS, Kind, Situation};
use super::{reader, recognition};
use crate::disk::Entry;
use crate::finding::Finding;
use crate::setup::Note;
use crate::source::{Location, Source};
use crate::workspace::Snapshot;

pub(super) const FILE_NAME: &str = "loop.yaml";

#[derive(Default)]
pub(super) struct Project {
    pub(super) findings: Vec<Finding>,
    pub(super) templates: Vec<Named>,
    /// All but the kinds, which differ by template.
    pub(super) settings: Situation,
}

pub(super) struct Named {
    pub(super) kind: Kind,
    /// The value in `loop.yaml`.
    pub(super) at: Location,
    pub(super) path: PathBuf,
    /// An inline template has no file, and one outside the project could not find its way back here.
    pub(super) text: Option<Arc<Source>>,
}

/// The projects whose folders hold a folder, the nearest first.
struct Above(Vec<Arc<Project>>);

impl Project {
    /// The nearest project that names the template at `path`.
    pub(super) fn naming(snapshot: &Snapshot, path: &Path) -> Option<Arc<Project>> {
        let above = Project::above(snapshot, path.parent()?);
        above.0.iter().find(|it| it.templates.iter().any(|named| named.path == path)).cloned()
    }

    fn above(snapshot: &Snapshot, folder: &Path) -> Arc<Above> {
        snapshot.remember(folder.to_owned(), || {
            let mut projects = Vec::from_iter(Project::read(snapshot, &folder.join(FILE_NAME)));
            if let Some(parent) = folder.parent() {
                projects.extend(Project::above(snapshot, parent).0.iter().cloned());
            }
            Above(projects)
        })
    }

    /// With `None`, there is no such file or it is another program's.
    pub(super) fn read(snapshot: &Snapshot, path: &Path) -> Option<Arc<Project>> {
        let read = || {
            if !snapshot.has_file(path) && snapshot.disk().entry(path) != Entry::BrokenLink {
                return None;
            }
            let project = match snapshot.source(path) {
                Ok(source) => reader::read(snapshot, &source),
                Err(unreadable) => recognition::may_be_project(snapshot, path)
                    .then(|| Project { findings: vec![unreadable], ..Project::default() }),
            };
            project.map(Arc::new)
        };
        Option::clone(&snapshot.remember(path.to_owned(), read))
    }

    pub(super) fn templates(&self) -> Vec<PathBuf> {
        self.templates.iter().map(|named| named.path.clone()).collect()
    }

    pub(super) fn text_of(&self, path: &Path) -> Option<Arc<Source>> {
        self.templates.iter().find(|named| named.path == path)?.text.clone()
    }

    pub(super) fn keys_naming(&self, path: &Path) -> Vec<Note> {
        let note = |named: &Named| {
            let (_, section, key) = KEYS.iter().find(|(kind, ..)| *kind == named.kind)?;
            Some(Note::at(named.at.clone(), format!("`{section}.{key}` names it")))
        };
        self.templates.iter().filter(|named| named.path == path).filter_map(note).collect()
    }

    pub(super) fn situation_of(&self, path: &Path) -> Situation {
        let named = self.templates.iter().filter(|named| named.path == path);
        Situation { kinds: named.map(|named| named.kind).collect(), ..self.settings.clone() }
    }
}
