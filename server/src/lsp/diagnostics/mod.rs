//! Decides when to check what. The open files come first, and the whole project follows in a pause.

mod publisher;
mod report;

use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use db::Ignored;
use project::claims::discover;
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::MessageType;

use self::publisher::{Round, Scope};
use self::report::Reports;
use super::lane::Lane;
use super::progress::Progress;
use super::session::Session;
use super::view::View;
use crate::threads;

/// The project is checked once nothing has changed for this long.
const PAUSE: Duration = Duration::from_millis(200);
/// How long a newly opened file waits for a trace before it gets a draft.
const PATIENCE: Duration = Duration::from_millis(200);
/// A check that takes less shows no progress, or the editor would flicker with every key.
const NOTICEABLE: Duration = Duration::from_millis(500);

#[derive(Clone)]
struct Checks {
    client: Client,
    session: Arc<Session>,
    rounds: mpsc::UnboundedSender<Round>,
}

pub(super) fn start(client: &Client, session: &Arc<Session>) {
    let (rounds, finished) = mpsc::unbounded_channel();
    let (checked, follow) = watch::channel(0);
    let checks = Checks { client: client.clone(), session: Arc::clone(session), rounds };
    tokio::spawn(publisher::run(client.clone(), finished));
    tokio::spawn(checks.clone().check_open_files(session.changes(), checked));
    tokio::spawn(checks.check_project(follow));
}

/// Lists the editor's folders while it is still opening its files, since the first check needs that.
pub(super) fn prepare(session: &Session) {
    let snapshot = session.view().snapshot;
    rayon::spawn(move || {
        for folder in snapshot.working_folders() {
            snapshot.unlistable_below(folder, Ignored::Skip);
        }
    });
}

impl Checks {
    /// Starts as soon as anything changes. Changes that arrive during a check share the next one.
    async fn check_open_files(
        self,
        mut changes: watch::Receiver<u64>,
        checked: watch::Sender<u64>,
    ) {
        let (lane, draft_lane, mut reported) = (Lane::new(1), Lane::new(1), Vec::new());
        while changes.changed().await.is_ok() {
            let view = self.session.view();
            let (revision, open) = (view.revision, view.open_paths());
            // Only with a project does an exact check follow.
            let (scope, view) = match has_project(&view) {
                true => (Scope::OpenFiles, view.hasty()),
                false => (Scope::All, view),
            };
            let progress = Progress::start(&self.client, &view, Some(NOTICEABLE));
            let reports = tokio::select! {
                reports = lane.run(move || report::of(&view, view.findings())) => reports,
                never = self.draft(&draft_lane, &reported) => match never {},
            };
            self.finish(scope, revision, reports, Some(progress)).await;
            reported = open;
            checked.send_replace(revision);
        }
    }

    /// While a trace holds up the check, says what is known without it of the files not yet `reported`.
    async fn draft(&self, lane: &Lane, reported: &[PathBuf]) -> Infallible {
        let mut drafted = None;
        loop {
            sleep(PATIENCE).await;
            let view = self.session.view();
            let (revision, mut paths) = (view.revision, view.open_paths());
            paths.retain(|path| !reported.contains(path));
            if view.snapshot.is_busy()
                && !paths.is_empty()
                && drafted.replace(revision) != Some(revision)
            {
                let reports =
                    lane.run(move || threads::apart(|| report::draft(&view, &paths))).await;
                self.finish(Scope::Draft, revision, reports, None).await;
            }
        }
    }

    /// Follows the check of the open files, so that it neither holds that up nor does the same work.
    async fn check_project(self, mut checked: watch::Receiver<u64>) {
        let (lane, mut delay) = (Lane::new(1), None);
        while checked.changed().await.is_ok() {
            while let Ok(Ok(())) = timeout(PAUSE, checked.changed()).await {}
            let view = self.session.view();
            let revision = view.revision;
            if revision != *checked.borrow() || !has_project(&view) {
                continue;
            }
            // The first check always shows, as a sign of life.
            let progress = Progress::start(&self.client, &view, delay.replace(NOTICEABLE));
            let reports = lane.run(move || threads::apart(|| project_reports(&view))).await;
            // If the last folder was closed meanwhile, no later round would take these back.
            if has_project(&self.session.view()) {
                self.finish(Scope::All, revision, reports, Some(progress)).await;
            }
        }
    }

    async fn finish(
        &self,
        scope: Scope,
        revision: u64,
        reports: Result<Reports>,
        progress: Option<Progress>,
    ) {
        match reports {
            Ok(reports) => {
                _ = self.rounds.send(Round { scope, revision, reports, _progress: progress })
            }
            Err(_) => {
                let message =
                    "a check failed, so findings may be out of date; the log has the cause";
                self.client.log_message(MessageType::ERROR, message).await;
            }
        }
    }
}

/// An editor with no folder, or with the whole home folder, has only its open files checked.
fn has_project(view: &View) -> bool {
    !view.snapshot.working_folders().is_empty()
}

/// What `--check` finds in the editor's folders and in the open files.
fn project_reports(view: &View) -> Reports {
    let mut paths = view.open_paths();
    paths
        .extend(view.snapshot.working_folders().iter().flat_map(|it| discover(&view.snapshot, it)));
    paths.sort_unstable();
    paths.dedup();
    report::of(view, project::check(&view.snapshot, &paths))
}
