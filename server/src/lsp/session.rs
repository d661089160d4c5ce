//! All that changes while the server runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use base::limits::MAX_CONFIRMED_AT_ONCE;
use base::lines::Columns;
use db::Workspace;
use tokio::sync::watch;
use tower_lsp_server::ls_types::{
    TextDocumentContentChangeEvent, TextDocumentItem, Uri, VersionedTextDocumentIdentifier,
};

use super::abilities::Abilities;
use super::documents::Documents;
use super::uri;
use super::view::View;
use super::watch::{Asked, Watcher};
use crate::disk::working_folders;

/// No method is `async`, so a change is complete when its handler returns.
pub(super) struct Session {
    state: Mutex<State>,
    watcher: Watcher,
    revision: watch::Sender<u64>,
    far_reaching: watch::Sender<()>,
}

struct State {
    workspace: Workspace,
    documents: Arc<Documents>,
    columns: Columns,
    client: Arc<Abilities>,
    folders: Arc<[PathBuf]>,
}

/// What a change replaces.
#[derive(PartialEq)]
enum Reach {
    OneBuffer,
    AnyFile,
}

impl Session {
    /// `cannot_watch` is called if changes on disk may go unnoticed.
    pub(super) fn start(cannot_watch: impl FnOnce(notify::Error) + Send + 'static) -> Arc<Session> {
        Arc::new_cyclic(|session: &Weak<Session>| {
            let session = session.clone();
            let changed = move |outdated: Vec<Asked>| {
                if let Some(session) = session.upgrade() {
                    session.forget(&outdated);
                }
            };
            let watcher = Watcher::start(changed, cannot_watch);
            let state = State {
                workspace: Workspace::new(watcher.disk.clone()),
                documents: Arc::default(),
                columns: Columns::Utf16,
                client: Arc::default(),
                folders: Arc::default(),
            };
            let (revision, far_reaching) = (watch::Sender::new(0), watch::Sender::new(()));
            Session { state: Mutex::new(state), watcher, revision, far_reaching }
        })
    }

    pub(super) fn view(&self) -> View {
        let state = self.state();
        View {
            snapshot: state.workspace.snapshot(),
            documents: Arc::clone(&state.documents),
            columns: state.columns,
            client: Arc::clone(&state.client),
            revision: *self.revision.borrow(),
            folders: Arc::clone(&state.folders),
        }
    }

    /// Tells of every change from now on.
    pub(super) fn changes(&self) -> watch::Receiver<u64> {
        self.revision.subscribe()
    }

    /// Tells of the changes that can alter an open file's answers, though that file was not edited.
    pub(super) fn far_reaching_changes(&self) -> watch::Receiver<()> {
        self.far_reaching.subscribe()
    }

    pub(super) fn client(&self) -> Arc<Abilities> {
        Arc::clone(&self.state().client)
    }

    pub(super) fn set_client(&self, client: Abilities, columns: Columns) {
        let mut state = self.state();
        (state.client, state.columns) = (Arc::new(client), columns);
    }

    pub(super) fn change_folders(&self, added: Vec<PathBuf>, removed: &[PathBuf]) {
        self.update(Reach::AnyFile, |state| {
            let kept = state.folders.iter().filter(|it| !removed.contains(it)).cloned();
            state.folders = BTreeSet::from_iter(kept.chain(added)).into_iter().collect();
            state.workspace.set_working_folders(working_folders(state.folders.iter().cloned()));
        });
    }

    pub(super) fn choose_sample(&self, name: &str) {
        self.update(Reach::AnyFile, |state| state.workspace.choose_sample(name));
    }

    pub(super) fn open(&self, item: TextDocumentItem) {
        self.update(Reach::OneBuffer, |state| {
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
        self.update(Reach::OneBuffer, |state| {
            let documents = Arc::make_mut(&mut state.documents);
            if let Some(source) = documents.change(id, changes, state.columns) {
                state.workspace.set_buffer(source);
            }
        });
    }

    pub(super) fn close(&self, uri: &Uri) {
        self.update(Reach::AnyFile, |state| {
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
        self.update(Reach::AnyFile, |State { workspace, .. }| {
            self.watcher.disk.forget(outdated);
            workspace
                .disk_changed(outdated.iter().map(|(question, it)| (*question, Path::new(it))));
        });
    }

    fn update(&self, reach: Reach, change: impl FnOnce(&mut State)) {
        let mut state = self.state();
        change(&mut state);
        if state.workspace.take_sweep() {
            let is_needed =
                |(question, path): &Asked| state.workspace.depends_on(*question, Path::new(path));
            self.watcher.disk.retain(is_needed);
        }
        self.revision.send_modify(|revision| *revision += 1);
        let unedited =
            state.documents.iter().count().saturating_sub((reach == Reach::OneBuffer).into());
        if unedited > 0 {
            self.far_reaching.send_replace(());
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        // One handler's panic must not fail all later ones.
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
