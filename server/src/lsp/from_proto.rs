//! Turns the protocol's places into the analysis's. An impossible place becomes the nearest real one.

use std::sync::Arc;

use base::lines::{Columns, Lines, Position};
use base::source::{Source, Span};
use tower_lsp_server::ls_types as lsp;

use super::uri;
use super::view::View;

/// The text of a document, open or not.
pub(super) fn source(view: &View, document: &lsp::TextDocumentIdentifier) -> Option<Arc<Source>> {
    view.snapshot.source(&uri::to_path(&document.uri)?).ok()
}

pub(super) fn cursor(
    view: &View,
    params: &lsp::TextDocumentPositionParams,
) -> Option<(Arc<Source>, usize)> {
    let source = source(view, &params.text_document)?;
    let offset = offset(source.lines(), params.position, view.columns);
    Some((source, offset))
}

pub(super) fn span(lines: &Lines, range: lsp::Range, columns: Columns) -> Span {
    let [start, end] = [range.start, range.end].map(|position| offset(lines, position, columns));
    Span::new(start.min(end), start.max(end))
}

fn offset(lines: &Lines, position: lsp::Position, columns: Columns) -> usize {
    let position = Position { line: position.line as usize, column: position.character as usize };
    lines.offset(position, columns)
}
