use ide::Highlight;
use tower_lsp_server::ls_types::{
    Position, SemanticToken, SemanticTokenType, SemanticTokens, SemanticTokensLegend,
    SemanticTokensParams, SemanticTokensResult,
};

use crate::lsp::view::View;
use crate::lsp::{from_proto, to_proto};

/// Only standard types, which every theme has a colour for.
const TYPES: [(Highlight, SemanticTokenType); 9] = [
    (Highlight::Comment, SemanticTokenType::COMMENT),
    (Highlight::Delimiter, SemanticTokenType::MACRO),
    (Highlight::Keyword, SemanticTokenType::KEYWORD),
    (Highlight::Field, SemanticTokenType::VARIABLE),
    (Highlight::Local, SemanticTokenType::PARAMETER),
    (Highlight::Function, SemanticTokenType::FUNCTION),
    (Highlight::Partial, SemanticTokenType::NAMESPACE),
    (Highlight::String, SemanticTokenType::STRING),
    (Highlight::Number, SemanticTokenType::NUMBER),
];

pub(in crate::lsp) fn token_legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.map(|(_, ty)| ty).into(),
        token_modifiers: Vec::new(),
    }
}

pub(in crate::lsp) fn semantic_tokens(
    view: &View,
    params: SemanticTokensParams,
) -> Option<SemanticTokensResult> {
    let source = from_proto::source(view, &params.text_document)?;
    let mut last = Position::default();
    let tokens = ide::highlights(&view.snapshot, source.path())?.into_iter().filter_map(
        |(span, highlight)| {
            let range = to_proto::range(&source, span, view.columns);
            // A string that YAML folds can have one line of a template on several of its own.
            let length = (range.start.line == range.end.line)
                .then(|| range.end.character - range.start.character)?;
            let before = std::mem::replace(&mut last, range.start);
            let line_start = if before.line == last.line { before.character } else { 0 };
            Some(SemanticToken {
                delta_line: last.line - before.line,
                delta_start: last.character - line_start,
                length,
                token_type: TYPES.iter().position(|(known, _)| *known == highlight)? as u32,
                token_modifiers_bitset: 0,
            })
        },
    );
    Some(SemanticTokens { result_id: None, data: tokens.collect() }.into())
}
