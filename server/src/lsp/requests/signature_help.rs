use tower_lsp_server::ls_types::{
    ParameterInformation, ParameterLabel, SignatureHelp, SignatureHelpParams, SignatureInformation,
};

use crate::lsp::view::View;
use crate::lsp::{fit, from_proto};

pub(in crate::lsp) fn signature_help(
    view: &View,
    params: SignatureHelpParams,
) -> Option<SignatureHelp> {
    let (source, offset) = from_proto::cursor(view, &params.text_document_position_params)?;
    let signature = ide::signature(&view.snapshot, source.path(), offset)?;
    let column = |offset: usize| signature.label[..offset].encode_utf16().count() as u32;
    let parameters = signature.parameters.iter().map(|span| ParameterInformation {
        label: match view.client.parameter_offsets {
            true => ParameterLabel::LabelOffsets([span.start, span.end].map(column)),
            false => ParameterLabel::Simple(signature.label[span.range()].to_owned()),
        },
        documentation: None,
    });
    // Leaving it out would mean the first, while editors mark none for one past the last.
    let active_parameter = Some(signature.active.unwrap_or(signature.parameters.len()) as u32);
    let information = SignatureInformation {
        parameters: Some(parameters.collect()),
        label: signature.label,
        documentation: signature
            .documentation
            .map(|text| fit::documentation(text, view.client.markdown_in_signatures)),
        active_parameter,
    };
    Some(SignatureHelp {
        signatures: vec![information],
        active_signature: Some(0),
        active_parameter,
    })
}
