use base::lines::Columns;
use base::source::Source;
use ide::Section;
use tower_lsp_server::ls_types::{
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, FoldingRange, FoldingRangeKind,
    FoldingRangeParams, SymbolKind,
};

use crate::lsp::view::View;
use crate::lsp::{from_proto, to_proto};

pub(in crate::lsp) fn document_symbols(
    view: &View,
    params: DocumentSymbolParams,
) -> Option<DocumentSymbolResponse> {
    let source = from_proto::source(view, &params.text_document)?;
    Some(symbols(&source, ide::sections(&view.snapshot, source.path())?, view.columns).into())
}

pub(in crate::lsp) fn folding_ranges(
    view: &View,
    params: FoldingRangeParams,
) -> Option<Vec<FoldingRange>> {
    let source = from_proto::source(view, &params.text_document)?;
    let ranges = ide::folds(&view.snapshot, source.path())?.into_iter().map(|fold| FoldingRange {
        start_line: fold.first_line as u32,
        end_line: fold.last_line as u32,
        kind: fold.is_comment.then_some(FoldingRangeKind::Comment),
        ..FoldingRange::default()
    });
    Some(ranges.collect())
}

#[expect(deprecated, reason = "`DocumentSymbol` cannot be built without its field `deprecated`")]
fn symbols(source: &Source, sections: Vec<Section>, columns: Columns) -> Vec<DocumentSymbol> {
    let symbol = |section: Section| DocumentSymbol {
        name: section.title,
        detail: None,
        // Editors show the headings of Markdown files as strings too.
        kind: if section.level.is_some() { SymbolKind::STRING } else { SymbolKind::NAMESPACE },
        tags: None,
        deprecated: None,
        range: to_proto::range(source, section.span, columns),
        selection_range: to_proto::range(source, section.head, columns),
        children: Some(symbols(source, section.children, columns)),
    };
    sections.into_iter().map(symbol).collect()
}
