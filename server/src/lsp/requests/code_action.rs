use std::collections::HashMap;

use prompt_lsp_analysis::{Finding, Fix};
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, TextEdit, Uri, WorkspaceEdit,
};

use crate::lsp::view::View;
use crate::lsp::{from_proto, to_proto};

/// The fixes of the findings that touch the range.
pub(in crate::lsp) fn code_action(
    view: &View,
    params: CodeActionParams,
) -> Option<CodeActionResponse> {
    if params.context.only.is_some_and(|kinds| !kinds.contains(&CodeActionKind::QUICKFIX)) {
        return None;
    }
    let source = from_proto::source(view, &params.text_document)?;
    let asked = from_proto::span(&source, params.range, view.columns);
    let uri = &params.text_document.uri;

    let findings = view.findings();
    let touched = findings.iter().filter(|Finding { location, .. }| {
        location.path() == source.path()
            && location.span.start <= asked.end
            && asked.start <= location.span.end
    });
    let actions = touched.flat_map(|finding| {
        finding.fixes.iter().map(|fix| quick_fix(view, uri, finding, fix).into())
    });
    Some(actions.collect())
}

fn quick_fix(view: &View, uri: &Uri, finding: &Finding, fix: &Fix) -> CodeAction {
    let edits = fix.edits.iter().map(|edit| {
        let range = to_proto::range(&finding.location.source, edit.span, view.columns);
        TextEdit::new(range, edit.text.clone())
    });
    CodeAction {
        title: fix.title.clone(),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![to_proto::diagnostic(view, finding)]),
        edit: Some(WorkspaceEdit::new(HashMap::from([(uri.clone(), edits.collect())]))),
        is_preferred: Some(fix.is_certain),
        ..CodeAction::default()
    }
}
