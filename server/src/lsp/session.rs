//! All that changes while the server runs.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use prompt_lsp_analysis::{Columns, Workspace};
use tokio::sync::Notify;
use tower_lsp_server::ls_types::{
    TextDocumentContentChangeEvent, TextDocumentItem, Uri, VersionedTextDocumentIdentifier,
};

use super::documents::Documents;
use super::view::View;
use super::watch::{self, RecordingDisk};

/// No method but [`Session::changed`] is `async`, so a change is complete when its handler returns.
pub(super) struct Session {
    state: Mutex<State>,
    disk: Arc<RecordingDisk>,
    /// A handler must not find the record clean while the watcher is half way through a refresh.
    refreshing: Mutex<()>,
    changed: Notify,
}

struct State {
    workspace: Workspace,
    documents: Arc<Documents>,
    columns: Columns,
    folders: Arc<[PathBuf]>,
}

impl Session {
    pub(super) fn start() -> Arc<Session> {
        Arc::new_cyclic(|session: &Weak<Session>| {
            let session = session.clone();
            let disk = watch::start(move || {
                if let Some(session) = session.upgrade() {
                    session.refresh_disk();
                }
            });
            let state = State {
                workspace: Workspace::new(disk.clone()),
                documents: Arc::default(),
                columns: Columns::Utf16,
                folders: Arc::default(),
            };
            Session {
                state: Mutex::new(state),
                disk,
                refreshing: Mutex::new(()),
                changed: Notify::new(),
            }
        })
    }

    pub(super) fn view(&self) -> View {
        let state = self.state();
        View {
            snapshot: state.workspace.snapshot(),
            documents: Arc::clone(&state.documents),
            columns: state.columns,
            folders: Arc::clone(&state.folders),
        }
    }

    /// Returns once something has changed since it last returned. Only one task may wait here.
    pub(super) async fn changed(&self) {
        self.changed.notified().await;
    }

    pub(super) fn set_columns(&self, columns: Columns) {
        self.state().columns = columns;
    }

    pub(super) fn set_folders(&self, folders: Arc<[PathBuf]>) {
        self.state().folders = folders;
    }

    pub(super) fn open(&self, item: TextDocumentItem) {
        self.update(|state| {
            if let Some(source) = Arc::make_mut(&mut state.documents).open(item) {
                state.workspace.set_buffer(source);
            }
        });
    }

    pub(super) fn change(
        &self,
        id: &VersionedTextDocumentIdentifier,
        changes: Vec<TextDocumentContentChangeEvent>,
    ) {
        self.update(|state| {
            let documents = Arc::make_mut(&mut state.documents);
            if let Some(source) = documents.change(id, changes, state.columns) {
                state.workspace.set_buffer(source);
            }
        });
    }

    pub(super) fn close(&self, uri: &Uri) {
        self.update(|state| {
            if let Some(path) = Arc::make_mut(&mut state.documents).close(uri) {
                state.workspace.close_buffer(&path);
            }
        });
    }

    /// Makes the analysis read the disk again, if anything that it read is no longer true.
    pub(super) fn refresh_disk(&self) {
        let _turn = self.refreshing.lock().unwrap_or_else(PoisonError::into_inner);
        if self.disk.reset_if_stale() {
            self.update(|state| state.workspace.forget_disk());
        }
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state());
        self.changed.notify_one();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        // One handler's panic must not fail all later ones.
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
