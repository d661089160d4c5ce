use base::source::Source;
use ide::TokenCount;
use serde_json::json;
use template::tokens::TOKENIZER_NOTE;
use tower_lsp_server::ls_types::{
    CodeLens, CodeLensParams, Command, InlayHint, InlayHintLabel, InlayHintParams, InlayHintTooltip,
};

use crate::lsp::view::View;
use crate::lsp::{from_proto, to_proto};

/// Our editor plugins handle it.
const OPEN_PREVIEW: &str = "prompt-lsp.openPreview";

pub(in crate::lsp) fn code_lens(view: &View, params: CodeLensParams) -> Option<Vec<CodeLens>> {
    let source = from_proto::source(view, &params.text_document)?;
    let lens = |TokenCount { template, span, tokens, sample }| {
        let title = format!("{tokens} with sample “{sample}” (o200k_base estimate)");
        let key = template.key.as_deref().map(|key| json!(key));
        let arguments = [json!(params.text_document.uri)].into_iter().chain(key).collect();
        CodeLens {
            range: to_proto::range(&source, span, view.columns),
            command: Some(Command::new(title, OPEN_PREVIEW.into(), Some(arguments))),
            data: None,
        }
    };
    answer(view, &source, ide::token_totals(&view.snapshot, source.path()).into_iter().map(lens))
}

pub(in crate::lsp) fn inlay_hint(view: &View, params: InlayHintParams) -> Option<Vec<InlayHint>> {
    let source = from_proto::source(view, &params.text_document)?;
    let within = from_proto::span(source.lines(), params.range, view.columns);
    let hint = |TokenCount { span, tokens, sample, .. }| InlayHint {
        position: to_proto::range(&source, span, view.columns).end,
        label: InlayHintLabel::String(tokens.to_string()),
        tooltip: Some(InlayHintTooltip::String(format!(
            "All its runs with sample “{sample}”. {TOKENIZER_NOTE}"
        ))),
        padding_left: Some(true),
        padding_right: Some(true),
        kind: None,
        text_edits: None,
        data: None,
    };
    let counts = ide::token_parts(&view.snapshot, source.path(), within);
    answer(view, &source, counts.into_iter().map(hint))
}

/// Another server's file gets no empty list.
fn answer<T>(view: &View, source: &Source, items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items))
        .filter(|it| !it.is_empty() || ide::is_ours(&view.snapshot, source.path()))
}
