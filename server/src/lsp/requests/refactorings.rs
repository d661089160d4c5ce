//! The code actions that mend no finding.

use std::sync::Arc;

use base::source::{Edit, Source, Span};
use ide::Extraction;
use serde_json::json;
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionDisabled, CodeActionKind, Command, CreateFile, DocumentChangeOperation,
    DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, ResourceOp, TextDocumentEdit,
    TextEdit, WorkspaceEdit,
};

use crate::lsp::to_proto;
use crate::lsp::view::View;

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
    let create = CreateFile { uri: view.uri(partial.path())?, options: None, annotation_id: None };
    let text = Edit { span: Span::default(), text: partial.text().to_owned() };
    let operations = vec![
        DocumentChangeOperation::Op(ResourceOp::Create(create)),
        document_edit(view, &Source::new(partial.path(), ""), &[text])?,
        document_edit(view, source, &edits)?,
    ];
    let document_changes = Some(DocumentChanges::Operations(operations));
    Some(CodeAction {
        edit: Some(WorkspaceEdit { document_changes, ..WorkspaceEdit::default() }),
        ..action
    })
}

pub(super) fn document_edit(
    view: &View,
    source: &Arc<Source>,
    edits: &[Edit],
) -> Option<DocumentChangeOperation> {
    let version = view.documents.get(source.path()).map(|document| document.version);
    let edit = |Edit { span, text }: &Edit| {
        let range = to_proto::location(view, &source.at(*span))?.range;
        Some(OneOf::Left(TextEdit::new(range, text.clone())))
    };
    Some(DocumentChangeOperation::Edit(TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier {
            uri: view.uri(source.path())?,
            version,
        },
        edits: edits.iter().map(edit).collect::<Option<_>>()?,
    }))
}
