//! All that changes while the server runs.

use std::path::Path;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use base::limits::MAX_CONFIRMED_AT_ONCE;
use base::lines::Columns;
use db::Workspace;
use tokio::sync::Notify;
use tower_lsp_server::ls_types::{
    TextDocumentContentChangeEvent, TextDocumentItem, Uri, VersionedTextDocumentIdentifier,
};

use super::documents::Documents;
use super::uri;
use super::view::View;
use super::watch::{Asked, Watcher};

/// No method but [`Session::changed`] is `async`, so a change is complete when its handler returns.
pub(super) struct Session {
    state: Mutex<State>,
    watcher: Watcher,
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
            let watcher = Watcher::start(move |outdated| {
                if let Some(session) = session.upgrade() {
                    session.forget(&outdated);
                }
            });
            let state = State {
                workspace: Workspace::new(watcher.disk.clone()),
                documents: Arc::default(),
                columns: Columns::Utf16,
                folders: Arc::default(),
            };
            Session { state: Mutex::new(state), watcher, changed: Notify::new() }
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
        self.state()
            .workspace
            .set_working_folders(crate::disk::working_folders(folders.iter().cloned()));
        self.state().folders = folders;
    }

    pub(super) fn choose_sample(&self, name: &str) {
        self.update(|state| state.workspace.choose_sample(name));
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

    /// Checks that what was read from the disk still holds, since the watcher may lag or miss a change.
    /// In a large project only the files that the client names are checked before this returns.
    pub(super) fn refresh_disk<'a>(&self, named: impl IntoIterator<Item = &'a Uri>) {
        let disk = &self.watcher.disk;
        let doubted = if disk.size() <= MAX_CONFIRMED_AT_ONCE {
            disk.all()
        } else {
            self.watcher.doubt_all();
            named.into_iter().filter_map(uri::to_path).flat_map(|it| disk.about(&it)).collect()
        };
        let outdated = disk.outdated(doubted);
        if !outdated.is_empty() {
            self.forget(&outdated);
        }
    }

    /// The record and the workspace change under one lock, so that no handler sees only the first.
    fn forget(&self, outdated: &[Asked]) {
        self.update(|State { workspace, .. }| {
            self.watcher.disk.forget(outdated);
            workspace
                .disk_changed(outdated.iter().map(|(question, it)| (*question, Path::new(it))));
        });
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state();
        change(&mut state);
        if state.workspace.take_sweep() {
            let is_needed =
                |(question, path): &Asked| state.workspace.depends_on(*question, Path::new(path));
            self.watcher.disk.retain(is_needed);
        }
        drop(state);
        self.changed.notify_one();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        // One handler's panic must not fail all later ones.
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
