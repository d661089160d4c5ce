//! What a request or a round of diagnostics works on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::finding::Finding;
use base::lines::Columns;
use base::source::Location;
use db::Snapshot;
use tower_lsp_server::ls_types::Uri;

use super::abilities::Abilities;
use super::documents::Documents;
use super::uri;

/// The session at one moment. Later changes do not reach it.
pub(super) struct View {
    pub(super) snapshot: Snapshot,
    pub(super) documents: Arc<Documents>,
    pub(super) columns: Columns,
    pub(super) client: Arc<Abilities>,
    /// A later moment has a greater one.
    pub(super) revision: u64,
    /// The folders that the editor has open.
    pub(super) folders: Arc<[PathBuf]>,
}

impl View {
    /// For an answer that the next key or the check in the next pause replaces.
    pub(super) fn hasty(self) -> View {
        View { snapshot: self.snapshot.hasty(), ..self }
    }

    /// The findings of the open files and of the files that they rest on.
    pub(super) fn findings(&self) -> Vec<Finding> {
        project::check(&self.snapshot, &self.open_paths())
    }

    pub(super) fn open_paths(&self) -> Vec<PathBuf> {
        self.documents.iter().map(|(path, _)| path.to_owned()).collect()
    }

    /// The copies of `findings` at the render calls that they concern, in the files that are open.
    pub(super) fn marks_at_calls(&self, findings: &[Finding]) -> Vec<Finding> {
        let is_open = |place: &Location| self.documents.get(place.path()).is_some();
        let near = findings.iter().filter(|it| it.related_places().any(|(at, _)| is_open(&at)));
        let marks = near.flat_map(|it| ide::marks_at_calls(&self.snapshot, it));
        marks.filter(|it| is_open(&it.location)).collect()
    }

    /// The client's own spelling, if the file is open. A stand-in has no URI.
    pub(super) fn uri(&self, path: &Path) -> Option<Uri> {
        match self.documents.get(path) {
            Some(document) => Some(document.uri.clone()),
            None => uri::from_path(path),
        }
    }
}
