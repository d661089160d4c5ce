//! Turns the analysis's values into the protocol's.

use base::finding::{Finding, Severity};
use base::lines::Columns;
use base::source::{BOM, Location, Source, Span};
use tower_lsp_server::jsonrpc::{Error, ErrorCode};
use tower_lsp_server::ls_types as lsp;

use super::view::View;

pub(super) fn diagnostic(view: &View, finding: &Finding) -> lsp::Diagnostic {
    let callers = finding.callers.iter().map(|it| (it.clone(), "reached through this call"));
    let callers = callers.chain(finding.related_places()).filter_map(|(place, message)| {
        Some(lsp::DiagnosticRelatedInformation {
            location: location(view, &place)?,
            message: message.into(),
        })
    });
    lsp::Diagnostic {
        range: range_in_editor(view, &finding.location),
        severity: Some(severity(finding.severity)),
        code: Some(lsp::NumberOrString::String(finding.rule.name().into())),
        source: Some(env!("CARGO_PKG_NAME").into()),
        message: finding.message.clone(),
        related_information: Some(callers.collect::<Vec<_>>()).filter(|all| !all.is_empty()),
        ..lsp::Diagnostic::default()
    }
}

pub(super) fn location(view: &View, location: &Location) -> Option<lsp::Location> {
    Some(lsp::Location::new(view.uri(location.path())?, range_in_editor(view, location)))
}

/// An editor drops the byte order mark when it opens a file, so in a closed one it has no column.
fn range_in_editor(view: &View, location: &Location) -> lsp::Range {
    let Location { source, span } = location;
    let mut range = range(source, *span, view.columns);
    if source.text().starts_with(BOM) && view.documents.get(source.path()).is_none() {
        let width = source.lines().position(BOM.len_utf8(), view.columns).column as u32;
        for position in [&mut range.start, &mut range.end].into_iter().filter(|at| at.line == 0) {
            position.character = position.character.saturating_sub(width);
        }
    }
    range
}

pub(super) fn range(source: &Source, span: Span, columns: Columns) -> lsp::Range {
    let [start, end] = [span.start, span.end].map(|offset| {
        let position = source.lines().position(offset, columns);
        lsp::Position::new(position.line as u32, position.column as u32)
    });
    lsp::Range::new(start, end)
}

pub(super) fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
}

/// Says why a request that is in order cannot be carried out.
pub(super) fn refusal(reason: String) -> Error {
    let code = ErrorCode::ServerError(lsp::error_codes::REQUEST_FAILED);
    Error { code, message: reason.into(), data: None }
}

fn severity(severity: Severity) -> lsp::DiagnosticSeverity {
    match severity {
        Severity::Hint => lsp::DiagnosticSeverity::HINT,
        Severity::Warning => lsp::DiagnosticSeverity::WARNING,
        Severity::Error => lsp::DiagnosticSeverity::ERROR,
    }
}
