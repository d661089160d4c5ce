use std::sync::Arc;

use ide::Rename;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{
    Position, PrepareRenameResponse, RenameParams, TextDocumentIdentifier,
    TextDocumentPositionParams, Uri, WorkspaceEdit,
};

use crate::disk::RealDisk;
use crate::lsp::to_proto::refusal;
use crate::lsp::view::View;
use crate::lsp::{edits, fit, from_proto, to_proto};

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
    let changes =
        files.map(|places| edits::change(view, &places[0].source, &rename.edits_at(places)));
    let moves = rename.moved.iter().map(|(from, to)| edits::move_of(view, from, to));
    Some(edits::in_order(changes.chain(moves).collect::<Option<_>>()?))
}
