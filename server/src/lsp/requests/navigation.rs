use base::source::Location;
use tower_lsp_server::ls_types as lsp;

use crate::lsp::view::View;
use crate::lsp::{from_proto, to_proto};

pub(in crate::lsp) fn definition(
    view: &View,
    params: lsp::GotoDefinitionParams,
) -> Option<lsp::GotoDefinitionResponse> {
    let (source, offset) = from_proto::cursor(view, &params.text_document_position_params)?;
    Some(locations(view, &ide::definitions(&view.snapshot, source.path(), offset)?).into())
}

pub(in crate::lsp) fn references(
    view: &View,
    params: lsp::ReferenceParams,
) -> Option<Vec<lsp::Location>> {
    let (source, offset) = from_proto::cursor(view, &params.text_document_position)?;
    let with_declarations = params.context.include_declaration;
    Some(locations(
        view,
        &ide::references(&view.snapshot, source.path(), offset, with_declarations)?,
    ))
}

pub(in crate::lsp) fn document_highlight(
    view: &View,
    params: lsp::DocumentHighlightParams,
) -> Option<Vec<lsp::DocumentHighlight>> {
    let (source, offset) = from_proto::cursor(view, &params.text_document_position_params)?;
    let spans = ide::related_spans(&view.snapshot, source.path(), offset)?;
    let ranges = spans.into_iter().map(|span| to_proto::range(&source, span, view.columns));
    Some(ranges.map(|range| lsp::DocumentHighlight { range, kind: None }).collect())
}

fn locations(view: &View, places: &[Location]) -> Vec<lsp::Location> {
    places.iter().filter_map(|place| to_proto::location(view, place)).collect()
}
