use tower_lsp_server::ls_types::{Hover, HoverContents, HoverParams};

use crate::lsp::view::View;
use crate::lsp::{from_proto, to_proto};

pub(in crate::lsp) fn hover(view: &View, params: HoverParams) -> Option<Hover> {
    let (source, offset) = from_proto::cursor(view, &params.text_document_position_params)?;
    let hover = ide::hover(&view.snapshot, source.path(), offset)?;
    Some(Hover {
        contents: HoverContents::Markup(to_proto::markdown(hover.markdown)),
        range: Some(to_proto::range(&source, hover.span, view.columns)),
    })
}
