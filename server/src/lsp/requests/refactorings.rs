//! The code actions that mend no finding.

use std::sync::Arc;

use base::source::{Edit, Source, Span};
use ide::Extraction;
use serde_json::json;
use tower_lsp_server::ls_types::{CodeAction, CodeActionDisabled, CodeActionKind, Command};

use crate::lsp::view::View;
use crate::lsp::{edits, to_proto};

/// Our editor plugins handle it, since a code action cannot ask for a name.
const RENAME_AT: &str = "prompt-lsp.renameAt";

pub(super) fn rename(view: &View, source: &Source, offset: usize) -> Option<CodeAction> {
    let name = ide::name_to_rename(&view.snapshot, source.path(), offset)?;
    let position = to_proto::range(source, Span::empty(offset), view.columns).start;
    let title = format!("Rename `{name}` in the prompt and its calls…");
    let arguments = json!({"uri": view.uri(source.path())?, "position": position, "name": name});
    Some(CodeAction {
        command: Some(Command::new(title.clone(), RENAME_AT.into(), Some(vec![arguments]))),
        title,
        kind: Some(CodeActionKind::REFACTOR_REWRITE),
        ..CodeAction::default()
    })
}

pub(super) fn extraction(view: &View, source: &Arc<Source>, selection: Span) -> Option<CodeAction> {
    let action = CodeAction {
        title: "Extract into a partial".to_owned(),
        kind: Some(CodeActionKind::REFACTOR_EXTRACT),
        ..CodeAction::default()
    };
    let Extraction { partial, edits } =
        match ide::extract_partial(&view.snapshot, source.path(), selection)? {
            Ok(extraction) => extraction,
            Err(reason) => {
                let disabled = Some(CodeActionDisabled { reason: reason.to_owned() });
                return Some(CodeAction { disabled, ..action });
            }
        };
    let text = Edit { span: Span::default(), text: partial.text().to_owned() };
    let mut operations = edits::creation(view, partial.path(), None, &[text])?;
    operations.push(edits::change(view, source, &edits)?);
    Some(CodeAction { edit: Some(edits::in_order(operations)), ..action })
}
