use base::source::{Edit, Source};
use template::assist::{Completion, CompletionKind, STOP};
use tower_lsp_server::ls_types::{
    Command, CompletionItem, CompletionItemKind, CompletionList, CompletionParams,
    CompletionResponse, InsertTextFormat, TextEdit,
};

use crate::lsp::view::View;
use crate::lsp::{fit, from_proto, to_proto};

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
    // Before a name is begun, a mark such as `#` brings other names. An editor that takes the mark
    // for a letter would only filter this list, unless it is told to ask again.
    let is_incomplete = completions.iter().any(|it| it.span.start == offset);
    let digits = completions.len().to_string().len();
    let items = completions.into_iter().enumerate().map(|(rank, completion)| CompletionItem {
        sort_text: Some(format!("{rank:0digits$}")),
        ..item(view, &source, completion)
    });
    let items = items.collect();
    Some(match is_incomplete {
        true => CompletionResponse::List(CompletionList { is_incomplete, items }),
        false => CompletionResponse::Array(items),
    })
}

fn item(view: &View, source: &Source, completion: Completion) -> CompletionItem {
    let Completion { label, detail, documentation, span, text, snippet, leads_on, .. } = completion;
    let snippet = snippet.filter(|_| view.client.snippets);
    let insert_text_format = snippet.is_some().then_some(InsertTextFormat::SNIPPET);
    let edit = match snippet {
        Some(Edit { span, text }) => Edit { span, text: snippet_syntax(&text) },
        None => Edit { span, text: text.clone() },
    };
    let suggest = view.client.suggest_command.clone().filter(|_| leads_on);
    CompletionItem {
        kind: Some(kind(completion.kind)),
        detail: Some(detail).filter(|detail| !detail.is_empty()),
        documentation: documentation
            .map(|it| fit::documentation(it, view.client.markdown_in_completions)),
        // Clients match this against the typed part of the range.
        filter_text: (text != label).then_some(text),
        text_edit: Some(
            TextEdit::new(to_proto::range(source, edit.span, view.columns), edit.text).into(),
        ),
        insert_text_format,
        command: suggest.map(|command| Command::new("Suggest".into(), command, None)),
        label,
        ..CompletionItem::default()
    }
}

/// Numbers the stops. The last one is `$0`, where the cursor stays.
fn snippet_syntax(text: &str) -> String {
    let stops = text.matches(STOP).count();
    let mut written = String::new();
    for (index, piece) in text.split(STOP).enumerate() {
        written.extend((index > 0).then(|| format!("${}", index % stops)));
        written.push_str(&piece.replace('\\', r"\\").replace('$', r"\$"));
    }
    written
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
