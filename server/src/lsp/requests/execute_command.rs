//! The commands behind the editors' previews. `docs/protocol.md` has their formats.

use std::path::Path;

use base::limits::MAX_PREVIEW_REGIONS;
use base::source::Source;
use project::render::{Data, RenderFailure};
use serde::Deserialize;
use serde_json::{Value, json};
use template::output::{Message, Region, RegionKind};
use template::tokens::Tokens;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{ExecuteCommandParams, Uri};

use super::placeholders::{PLACEHOLDERS, placeholders};
use crate::lsp::view::View;
use crate::lsp::{to_proto, uri};

const PREVIEW: &str = "prompt-lsp.preview";
const STATUS: &str = "prompt-lsp.status";
pub(in crate::lsp) const COMMANDS: [&str; 3] = [PREVIEW, STATUS, PLACEHOLDERS];

#[derive(Deserialize)]
struct Arguments {
    uri: Uri,
    sample: Option<String>,
}

pub(in crate::lsp) fn execute_command(
    view: &View,
    params: ExecuteCommandParams,
) -> Result<Option<Value>> {
    let ExecuteCommandParams { command, arguments, .. } = params;
    if command == PLACEHOLDERS {
        return placeholders(view, arguments).map(Some);
    }
    if !COMMANDS.contains(&command.as_str()) {
        return Err(Error::invalid_params(format!("there is no command `{command}`")));
    }
    let Arguments { uri, sample } =
        serde_json::from_value(arguments.into_iter().next().unwrap_or_default()).map_err(
            |error| Error::invalid_params(format!("`{command}` takes {{uri, sample?}}: {error}")),
        )?;
    let Some(path) = uri::to_path(&uri) else { return Ok(None) };
    let Some(status) = ide::status(&view.snapshot, &path) else { return Ok(None) };

    let mut answer = json!({"engine": status.engine, "samples": status.samples});
    if command == PREVIEW {
        let sample = sample.or_else(|| status.samples.first().cloned());
        answer["sample"] = json!(sample);
        answer["key"] = json!(status.key);
        add_preview(view, &path, sample.as_deref(), &mut answer)?;
    }
    Ok(Some(answer))
}

fn add_preview(view: &View, path: &Path, sample: Option<&str>, answer: &mut Value) -> Result<()> {
    let (message, location) = match project::preview(
        &view.snapshot,
        &ide::previewed_template(&view.snapshot, path),
        sample.map_or(Data::DefaultSample, Data::Sample),
    ) {
        Ok(rendered) => {
            let output = Source::new("", rendered.text());
            let regions = rendered
                .regions
                .iter()
                .take(MAX_PREVIEW_REGIONS)
                .map(|it| region(view, &output, it));
            answer["regions"] = regions.collect();
            let messages = rendered.messages.iter().map(|it| message(view, &output, it));
            answer["messages"] = messages.collect();
            answer["tokens"] = Tokens::of(output.text()).0.into();
            answer["text"] = output.text().into();
            return Ok(());
        }
        Err(RenderFailure::UnknownSample { known }) => {
            let (name, known) = (sample.unwrap_or_default(), known.join(", "));
            return Err(Error::invalid_params(format!(
                "there is no sample `{name}`; there are: {known}"
            )));
        }
        Err(RenderFailure::NotClaimed) => ("this file holds no template".to_owned(), None),
        Err(RenderFailure::Template(error)) => (error.message, Some(error.location)),
        Err(RenderFailure::BadInput(mut findings)) => {
            let first = findings.swap_remove(0);
            (first.message, Some(first.location))
        }
    };
    answer["text"] = Value::Null;
    answer["tokens"] = Value::Null;
    answer["error"] = json!({"message": message, "location": location.and_then(|it| to_proto::location(view, &it))});
    Ok(())
}

fn message(view: &View, output: &Source, message: &Message) -> Value {
    json!({
        "role": message.role,
        "range": to_proto::range(output, message.output, view.columns),
        "tokens": Tokens::of_part(&output.text()[message.output.range()], output.text().len()).0,
    })
}

fn region(view: &View, output: &Source, region: &Region) -> Value {
    let kind = match region.kind {
        RegionKind::Value => "value",
        RegionKind::Block => "block",
        RegionKind::Partial => "partial",
        RegionKind::StandIn => "stand-in",
    };
    json!({
        "kind": kind,
        "range": to_proto::range(output, region.output, view.columns),
        "origin": to_proto::location(view, &region.origin),
    })
}
