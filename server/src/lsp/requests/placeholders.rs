//! The command with which the plugins colour the prompts inside source and data files.

use ide::Placeholder;
use serde_json::{Value, json};
use tower_lsp_server::ls_types::TextDocumentIdentifier;

use crate::lsp::view::View;
use crate::lsp::{from_proto, to_proto};

pub(super) fn placeholders(view: &View, document: TextDocumentIdentifier) -> Value {
    let Some(source) = from_proto::source(view, &document) else { return json!([]) };
    let found = ide::placeholders(&view.snapshot, source.path()).into_iter().map(|(span, kind)| {
        let kind = match kind {
            Placeholder::Tag => "tag",
            Placeholder::Name => "name",
        };
        json!({"range": to_proto::range(&source, span, view.columns), "kind": kind})
    });
    found.collect()
}
