//! The command behind the editors' previews.

use base::finding::Finding;
use base::limits::MAX_PREVIEW_REGIONS;
use base::source::{Source, TemplateId};
use project::render::{Data, RenderFailure, all_sample_names};
use serde_json::{Value, json};
use template::output::{Message, Region, RegionKind};
use template::tokens::Tokens;
use tower_lsp_server::jsonrpc::{Error, Result};

use super::status::{Place, status_of};
use crate::lsp::to_proto;
use crate::lsp::view::View;

pub(super) fn preview(view: &View, place: Place) -> Result<Option<Value>> {
    let Some(template) = place.template(view) else { return Ok(None) };
    let Some(mut answer) = status_of(view, &template) else { return Ok(None) };
    let sample = place.sample.or_else(|| answer["sample"].as_str().map(str::to_owned));
    answer["sample"] = json!(sample);
    add_rendering(view, &template, sample.as_deref(), &mut answer)?;
    // A render that has failed, perhaps slowly, is not worth repeating with other data at each key.
    if !answer["text"].is_null() {
        answer["samples"] = all_sample_names(&view.snapshot, &template).into();
    }
    Ok(Some(answer))
}

fn add_rendering(
    view: &View,
    template: &TemplateId,
    sample: Option<&str>,
    answer: &mut Value,
) -> Result<()> {
    let (message, location) = match project::preview(
        &view.snapshot,
        template,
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
        Err(RenderFailure::BadAssignment(reason)) => (reason, None),
        Err(RenderFailure::NotClaimed) => ("this file holds no template".to_owned(), None),
        Err(RenderFailure::Template(error)) => (error.message, Some(error.location)),
        Err(RenderFailure::BadInput(mut findings)) => {
            let Finding { message, location, .. } = findings.swap_remove(0);
            let file = location.path().file_name().unwrap_or_default().display();
            (format!("{file}:{}: {message}", location.line()), Some(location))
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
