//! Spells changes to files as the protocol's edits.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use base::finding::{Fix, Target};
use base::source::{Edit, Source};
use tower_lsp_server::ls_types::{
    CreateFile, CreateFileOptions, DocumentChangeOperation, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, RenameFile, ResourceOp, TextDocumentEdit, TextEdit,
    WorkspaceEdit,
};

use super::to_proto;
use super::view::View;

/// `own` is the file of the finding that the fix belongs to, if it belongs to one.
pub(super) fn of_fix(view: &View, fix: &Fix, own: Option<&Arc<Source>>) -> Option<WorkspaceEdit> {
    let source = match &fix.target {
        Target::Own => own?,
        Target::Other(source) => source,
        Target::New(path) => {
            let options =
                CreateFileOptions { overwrite: Some(false), ignore_if_exists: Some(true) };
            return Some(in_order(creation(view, path, Some(options), &fix.edits)?));
        }
    };
    let edits = text_edits(view, source, &fix.edits)?;
    Some(WorkspaceEdit::new(HashMap::from([(view.uri(source.path())?, edits)])))
}

pub(super) fn in_order(operations: Vec<DocumentChangeOperation>) -> WorkspaceEdit {
    let document_changes = Some(DocumentChanges::Operations(operations));
    WorkspaceEdit { document_changes, ..WorkspaceEdit::default() }
}

/// Makes an empty file, and then applies `edits` to it.
pub(super) fn creation(
    view: &View,
    path: &Path,
    options: Option<CreateFileOptions>,
    edits: &[Edit],
) -> Option<Vec<DocumentChangeOperation>> {
    let create = CreateFile { uri: view.uri(path)?, options, annotation_id: None };
    let mut operations = vec![DocumentChangeOperation::Op(ResourceOp::Create(create))];
    if !edits.is_empty() {
        operations.push(change(view, &Source::new(path, ""), edits)?);
    }
    Some(operations)
}

/// It names the version of an open file, so that the client refuses it after a further key.
pub(super) fn change(
    view: &View,
    source: &Arc<Source>,
    edits: &[Edit],
) -> Option<DocumentChangeOperation> {
    let uri = view.uri(source.path())?;
    let version = view.documents.get(source.path()).map(|document| document.version);
    Some(DocumentChangeOperation::Edit(TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
        edits: text_edits(view, source, edits)?.into_iter().map(OneOf::Left).collect(),
    }))
}

pub(super) fn move_of(view: &View, from: &Path, to: &Path) -> Option<DocumentChangeOperation> {
    let (old_uri, new_uri) = (view.uri(from)?, view.uri(to)?);
    let file = RenameFile { old_uri, new_uri, options: None, annotation_id: None };
    Some(DocumentChangeOperation::Op(ResourceOp::Rename(file)))
}

fn text_edits(view: &View, source: &Arc<Source>, edits: &[Edit]) -> Option<Vec<TextEdit>> {
    let edit = |Edit { span, text }: &Edit| {
        Some(TextEdit::new(to_proto::location(view, &source.at(*span))?.range, text.clone()))
    };
    edits.iter().map(edit).collect()
}
