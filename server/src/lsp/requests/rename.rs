use std::sync::Arc;

use base::source::Location;
use ide::Rename;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{
    DocumentChangeOperation, DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier,
    Position, PrepareRenameResponse, RenameFile, RenameParams, ResourceOp, TextDocumentEdit,
    TextDocumentIdentifier, TextDocumentPositionParams, TextEdit, Uri, WorkspaceEdit,
};

use crate::disk::RealDisk;
use crate::lsp::to_proto::refusal;
use crate::lsp::view::View;
use crate::lsp::{fit, from_proto, to_proto};

pub(in crate::lsp) fn prepare_rename(
    view: &View,
    params: TextDocumentPositionParams,
) -> Option<Result<PrepareRenameResponse>> {
    let (source, offset) = from_proto::cursor(view, &params)?;
    let span = ide::renamable(&view.snapshot, source.path(), offset)?.map_err(refusal);
    Some(
        span.map(|span| PrepareRenameResponse::Range(to_proto::range(&source, span, view.columns))),
    )
}

pub(in crate::lsp) fn rename(view: &View, params: RenameParams) -> Option<Result<WorkspaceEdit>> {
    let source = from_proto::source(view, &params.text_document_position.text_document)?;
    ide::is_ours(&view.snapshot, source.path()).then_some(())?;
    renamed(view, &params.text_document_position, &params.new_name)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ValueRename {
    uri: Uri,
    position: Position,
    new_name: String,
}

/// A rename as a command, for the files in which the editor's own asks another server.
pub(super) fn rename_value(view: &View, argument: ValueRename) -> Result<Value> {
    let ValueRename { uri, position, new_name } = argument;
    let cursor = TextDocumentPositionParams::new(TextDocumentIdentifier::new(uri), position);
    let nothing = || Err(refusal("there is no name of a prompt here".to_owned()));
    let edit = renamed(view, &cursor, &new_name).unwrap_or_else(nothing)?;
    Ok(json!(fit::workspace_edit(&view.client, edit)?))
}

fn renamed(
    view: &View,
    cursor: &TextDocumentPositionParams,
    name: &str,
) -> Option<Result<WorkspaceEdit>> {
    let (source, offset) = from_proto::cursor(view, cursor)?;
    // The search also goes through the folders that Git ignores, which are too many to watch.
    let unwatched = view.snapshot.with_disk(Arc::new(RealDisk));
    match ide::rename(&unwatched, source.path(), offset, name, &view.folders)? {
        Ok(rename) => workspace_edit(view, &rename).map(Ok),
        Err(reason) => Some(Err(refusal(reason))),
    }
}

fn workspace_edit(view: &View, rename: &Rename) -> Option<WorkspaceEdit> {
    let files = rename.places.chunk_by(|a, b| a.path() == b.path());
    let edits =
        files.map(|places| document_edit(view, places, rename).map(DocumentChangeOperation::Edit));
    let mut changes = edits.collect::<Option<Vec<_>>>()?;
    if let Some((from, to)) = &rename.moved {
        let (old_uri, new_uri) = (view.uri(from)?, view.uri(to)?);
        let file = RenameFile { old_uri, new_uri, options: None, annotation_id: None };
        changes.push(DocumentChangeOperation::Op(ResourceOp::Rename(file)));
    }
    let document_changes = Some(DocumentChanges::Operations(changes));
    Some(WorkspaceEdit { document_changes, ..WorkspaceEdit::default() })
}

fn document_edit(view: &View, places: &[Location], rename: &Rename) -> Option<TextDocumentEdit> {
    let path = places.first()?.path();
    let version = view.documents.get(path).map(|document| document.version);
    let edit = |place| {
        Some(OneOf::Left(TextEdit::new(
            to_proto::location(view, place)?.range,
            rename.text_at(place),
        )))
    };
    Some(TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri: view.uri(path)?, version },
        edits: places.iter().map(edit).collect::<Option<_>>()?,
    })
}
