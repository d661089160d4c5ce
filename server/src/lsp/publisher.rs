//! The one task that sends diagnostics, so that they cannot arrive out of order.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{Diagnostic, MessageType, Uri};

use super::documents::Document;
use super::lane::Lane;
use super::session::Session;
use super::to_proto;
use super::view::View;

/// Checks as soon as anything changes. Changes that arrive during a check share the next one.
pub(super) async fn run(client: Client, session: Arc<Session>) {
    let lane = Lane::new(1);
    let mut shown = Reports::new();
    loop {
        session.changed().await;
        let view = session.view();
        let Ok(reports) = lane.run(move || reports(&view)).await else {
            let message = "a check failed, so findings may be out of date; the log has the cause";
            client.log_message(MessageType::ERROR, message).await;
            continue;
        };

        for (path, old) in &shown {
            if reports.get(path).is_none_or(|new| new.uri != old.uri) {
                client.publish_diagnostics(old.uri.clone(), Vec::new(), None).await;
            }
        }
        for (path, new) in &reports {
            if shown.get(path).is_none_or(|old| !old.is_same(new)) {
                let version = new.document.as_ref().map(|document| document.version);
                client.publish_diagnostics(new.uri.clone(), new.diagnostics.clone(), version).await;
            }
        }
        shown = reports;
    }
}

type Reports = BTreeMap<PathBuf, Report>;

/// What the client should show for one file.
struct Report {
    uri: Uri,
    /// None if the file is closed.
    document: Option<Document>,
    diagnostics: Vec<Diagnostic>,
}

impl Report {
    fn is_same(&self, other: &Report) -> bool {
        // A file that is opened anew can have its old version, but never its old source.
        let revision = |report: &Report| {
            report.document.as_ref().map(|open| (open.version, Arc::as_ptr(&open.source)))
        };
        revision(self) == revision(other) && self.diagnostics == other.diagnostics
    }
}

/// A report for every open file, and for every closed one with findings.
fn reports(view: &View) -> Reports {
    let mut by_path: BTreeMap<PathBuf, Vec<Diagnostic>> =
        view.documents.iter().map(|(path, _)| (path.to_owned(), Vec::new())).collect();
    let findings = view.findings();
    for finding in findings.iter().chain(&view.marks_at_calls(&findings)) {
        let diagnostic = to_proto::diagnostic(view, finding);
        by_path.entry(finding.location.path().to_owned()).or_default().push(diagnostic);
    }
    let reports = by_path.into_iter().filter_map(|(path, diagnostics)| {
        let (uri, document) = (view.uri(&path)?, view.documents.get(&path).cloned());
        Some((path, Report { uri, document, diagnostics }))
    });
    reports.collect()
}
