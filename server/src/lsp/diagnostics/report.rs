//! Findings, file by file, as the client is to show them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use base::finding::Finding;
use project::check::check_draft;
use tower_lsp_server::ls_types::{Diagnostic, Uri};

use crate::lsp::documents::Document;
use crate::lsp::to_proto;
use crate::lsp::view::View;

pub(super) type Reports = BTreeMap<PathBuf, Report>;

pub(super) struct Report {
    pub(super) uri: Uri,
    /// The text that was checked in full. None if the file is closed, or if this is a draft.
    pub(super) document: Option<Document>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// A report for every open file, and for every closed one with findings.
pub(super) fn of(view: &View, mut findings: Vec<Finding>) -> Reports {
    findings.extend(view.marks_at_calls(&findings));
    by_file(view, view.open_paths(), findings)
}

/// A report for each of `paths` that is known to be a template without a trace.
pub(super) fn draft(view: &View, paths: &[PathBuf]) -> Reports {
    let (claimed, findings) = check_draft(&view.snapshot, paths);
    let mut reports = by_file(view, claimed, findings);
    reports.values_mut().for_each(|report| report.document = None);
    reports
}

/// Each of the `checked` files gets a report even if it is clean.
fn by_file(view: &View, checked: Vec<PathBuf>, findings: Vec<Finding>) -> Reports {
    let mut by_path = BTreeMap::from_iter(checked.into_iter().map(|path| (path, Vec::new())));
    for finding in findings {
        let diagnostic = to_proto::diagnostic(view, &finding);
        by_path.entry(finding.location.path().to_owned()).or_default().push(diagnostic);
    }
    let reports = by_path.into_iter().filter_map(|(path, diagnostics)| {
        let (uri, document) = (view.uri(&path)?, view.documents.get(&path).cloned());
        Some((path, Report { uri, document, diagnostics }))
    });
    reports.collect()
}

impl Report {
    pub(super) fn is_same(&self, other: &Report) -> bool {
        // A file that is opened anew can have its old version, but never its old source.
        let revision = |report: &Report| {
            report.document.as_ref().map(|open| (open.version, Arc::as_ptr(&open.source)))
        };
        self.uri == other.uri
            && revision(self) == revision(other)
            && self.diagnostics == other.diagnostics
    }
}
