//! The command with which the plugins colour the prompts inside source and data files.

use ide::Placeholder;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::TextDocumentIdentifier;

use crate::lsp::view::View;
use crate::lsp::{from_proto, to_proto};

pub(super) const PLACEHOLDERS: &str = "prompt-lsp.placeholders";

pub(super) fn placeholders(view: &View, arguments: Vec<Value>) -> Result<Value> {
    let document: TextDocumentIdentifier = serde_json::from_value(
        arguments.into_iter().next().unwrap_or_default(),
    )
    .map_err(|error| Error::invalid_params(format!("`{PLACEHOLDERS}` takes {{uri}}: {error}")))?;
    let Some(source) = from_proto::source(view, &document) else { return Ok(json!([])) };
    let found = ide::placeholders(&view.snapshot, source.path()).into_iter().map(|(span, kind)| {
        let kind = match kind {
            Placeholder::Tag => "tag",
            Placeholder::Name => "name",
        };
        json!({"range": to_proto::range(&source, span, view.columns), "kind": kind})
    });
    Ok(found.collect())
}
