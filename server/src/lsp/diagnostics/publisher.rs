//! The one task that sends diagnostics, so that older ones never replace newer ones.

use std::collections::HashSet;
use std::path::PathBuf;

use tokio::sync::mpsc::UnboundedReceiver;
use tower_lsp_server::Client;

use super::report::{Report, Reports};
use crate::lsp::progress::Progress;

/// The outcome of one check.
pub(super) struct Round {
    pub(super) scope: Scope,
    /// That of the view which was checked.
    pub(super) revision: u64,
    pub(super) reports: Reports,
    /// It ends when the reports are out.
    pub(super) _progress: Option<Progress>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// Some open files, until their full check is done.
    Draft,
    /// The open files. A closed one keeps what it shows, since other callers may bear on that.
    OpenFiles,
    /// Every file, so one that has no report is clean.
    All,
}

struct Publisher {
    client: Client,
    shown: Reports,
    /// The revision of the newest full check, and the files that were open then.
    newest: u64,
    open: HashSet<PathBuf>,
}

pub(super) async fn run(client: Client, mut rounds: UnboundedReceiver<Round>) {
    let mut publisher =
        Publisher { client, shown: Reports::new(), newest: 0, open: HashSet::new() };
    while let Some(Round { scope, revision, reports, _progress }) = rounds.recv().await {
        publisher.take(scope, revision, reports).await;
    }
}

impl Publisher {
    async fn take(&mut self, scope: Scope, revision: u64, mut reports: Reports) {
        let is_overtaken = revision < self.newest;
        if is_overtaken {
            reports.retain(|path, _| !self.open.contains(path));
            reports.values_mut().for_each(|report| report.document = None);
        } else if scope != Scope::Draft {
            let open = reports.iter().filter(|(_, report)| report.document.is_some());
            (self.newest, self.open) = (revision, open.map(|(path, _)| path.clone()).collect());
        }
        match scope {
            Scope::Draft => {}
            Scope::OpenFiles => reports.retain(|path, _| self.open.contains(path)),
            Scope::All => self.clear_all_but(&reports).await,
        }
        for (path, report) in reports {
            self.show(path, report).await;
        }
    }

    async fn clear_all_but(&mut self, reports: &Reports) {
        let is_clean = |path: &PathBuf, _: &mut Report| {
            !reports.contains_key(path) && !self.open.contains(path)
        };
        for (_, old) in Vec::from_iter(self.shown.extract_if(.., is_clean)) {
            self.client.publish_diagnostics(old.uri, Vec::new(), None).await;
        }
    }

    async fn show(&mut self, path: PathBuf, new: Report) {
        let old = self.shown.remove(&path);
        if old.as_ref().is_none_or(|old| !old.is_same(&new)) {
            // Both spellings may mean one file to the client, so the old one is cleared first.
            if let Some(old) = old.filter(|old| old.uri != new.uri) {
                self.client.publish_diagnostics(old.uri, Vec::new(), None).await;
            }
            let version = new.document.as_ref().map(|document| document.version);
            self.client
                .publish_diagnostics(new.uri.clone(), new.diagnostics.clone(), version)
                .await;
        }
        self.shown.insert(path, new);
    }
}
