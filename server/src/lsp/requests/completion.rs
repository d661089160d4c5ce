use template::assist::CompletionKind;
use tower_lsp_server::ls_types::{
    CompletionItem, CompletionItemKind, CompletionParams, CompletionResponse, Documentation,
    TextEdit,
};

use crate::lsp::view::View;
use crate::lsp::{from_proto, to_proto};

pub(in crate::lsp) fn completion(
    view: &View,
    params: CompletionParams,
) -> Option<CompletionResponse> {
    let (source, offset) = from_proto::cursor(view, &params.text_document_position)?;
    let (snapshot, file) = (&view.snapshot, source.path());
    let mut completions = ide::complete(snapshot, file, offset);
    if completions.is_empty() && !ide::is_ours(snapshot, file) {
        completions = ide::complete_at_call(snapshot, file, offset)?;
    }
    let digits = completions.len().to_string().len();
    let items = completions.into_iter().enumerate().map(|(rank, completion)| {
        let range = to_proto::range(&source, completion.span, view.columns);
        CompletionItem {
            kind: Some(kind(completion.kind)),
            detail: Some(completion.detail).filter(|detail| !detail.is_empty()),
            documentation: (completion.documentation)
                .map(|text| Documentation::MarkupContent(to_proto::markdown(text))),
            sort_text: Some(format!("{rank:0digits$}")),
            // Clients match this against the typed part of the range.
            filter_text: (completion.text != completion.label).then(|| completion.text.clone()),
            text_edit: Some(TextEdit::new(range, completion.text).into()),
            label: completion.label,
            ..CompletionItem::default()
        }
    });
    Some(CompletionResponse::Array(items.collect()))
}

fn kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Local => CompletionItemKind::VARIABLE,
        CompletionKind::Field => CompletionItemKind::FIELD,
        CompletionKind::Function => CompletionItemKind::FUNCTION,
        CompletionKind::Partial => CompletionItemKind::FILE,
        CompletionKind::Keyword => CompletionItemKind::KEYWORD,
    }
}
