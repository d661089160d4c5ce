//! Finds the `loop.yaml` that names a template.

use std::path::Path;
use std::sync::Arc;

use base::finding::{Finding, Note};
use base::source::{Location, Source, TemplateId};
use db::{FileKind, Snapshot};

use super::kinds::{KEYS, Kind, Situation};
use super::{reader, recognition};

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
    pub(super) template: TemplateId,
    /// An inline template has no file, and one outside the project could not find its way back here.
    pub(super) text: Option<Arc<Source>>,
}

/// The projects whose folders hold a folder, the nearest first.
struct Above(Vec<Arc<Project>>);

impl Project {
    /// The nearest project that names `template`.
    pub(super) fn naming(snapshot: &Snapshot, template: &TemplateId) -> Option<Arc<Project>> {
        let above = Project::above(snapshot, template.file.parent()?);
        above
            .0
            .iter()
            .find(|it| it.templates.iter().any(|named| named.template == *template))
            .cloned()
    }

    fn above(snapshot: &Snapshot, folder: &Path) -> Arc<Above> {
        snapshot.remember(folder, |snapshot, folder| {
            let mut projects = Vec::from_iter(Project::read(snapshot, &folder.join(FILE_NAME)));
            if let Some(parent) = folder.parent() {
                projects.extend(Project::above(snapshot, parent).0.iter().cloned());
            }
            Above(projects)
        })
    }

    /// Gives `None` if there is no such file, or if it is another program's.
    pub(super) fn read(snapshot: &Snapshot, path: &Path) -> Option<Arc<Project>> {
        let read = |snapshot: &Snapshot, path: &Path| {
            if !snapshot.has_file(path) && snapshot.kind(path) != FileKind::BrokenLink {
                return None;
            }
            let project = match snapshot.source(path) {
                Ok(source) => reader::read(snapshot, &source),
                Err(unreadable) => recognition::may_be_project(snapshot, path)
                    .then(|| Project { findings: vec![unreadable], ..Project::default() }),
            };
            project.map(Arc::new)
        };
        Option::clone(&snapshot.remember(path, read))
    }

    pub(super) fn templates(&self) -> Vec<TemplateId> {
        self.templates.iter().map(|named| named.template.clone()).collect()
    }

    pub(super) fn text_of(&self, template: &TemplateId) -> Option<Arc<Source>> {
        self.templates.iter().find(|named| named.template == *template)?.text.clone()
    }

    pub(super) fn keys_naming(&self, template: &TemplateId) -> Vec<Note> {
        let note = |named: &Named| {
            let (_, section, key) = KEYS.iter().find(|(kind, ..)| *kind == named.kind)?;
            Some(Note::at(named.at.clone(), format!("`{section}.{key}` names it")))
        };
        self.templates.iter().filter(|named| named.template == *template).filter_map(note).collect()
    }

    pub(super) fn situation_of(&self, template: &TemplateId) -> Situation {
        let named = self.templates.iter().filter(|named| named.template == *template);
        Situation { kinds: named.map(|named| named.kind).collect(), ..self.settings.clone() }
    }
}
