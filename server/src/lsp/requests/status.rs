//! The commands behind the editors' status items.

use base::source::TemplateId;
use ide::{FileRole, Status};
use project::init::next_step::{Gap, close_gap};
use project::render::all_sample_names;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{
    Position, TextDocumentIdentifier, TextDocumentPositionParams, Uri,
};

use crate::lsp::view::View;
use crate::lsp::{edits, from_proto, uri};

/// The argument of a command about one prompt.
#[derive(Deserialize)]
pub(super) struct Place {
    uri: Uri,
    key: Option<String>,
    position: Option<Position>,
    pub(super) sample: Option<String>,
    /// A picker wants the samples for branches too. A status line, which asks at each key, does not.
    #[serde(default, rename = "allSamples")]
    wants_all_samples: bool,
}

impl Place {
    pub(super) fn template(&self, view: &View) -> Option<TemplateId> {
        let path = uri::to_path(&self.uri)?;
        Some(match (&self.key, self.position) {
            (Some(key), _) => TemplateId::inside(&path, key),
            (None, Some(position)) => {
                let document = TextDocumentIdentifier::new(self.uri.clone());
                let cursor = TextDocumentPositionParams::new(document, position);
                let offset = from_proto::cursor(view, &cursor).map_or(0, |(_, offset)| offset);
                ide::nearest_template(&view.snapshot, &path, offset)
            }
            (None, None) if project::claims::is_claimed(&view.snapshot, &path) => {
                ide::previewed_template(&view.snapshot, &path)
            }
            (None, None) => path.into(),
        })
    }
}

pub(super) fn file_role(view: &View, place: Place) -> Option<Value> {
    Some(match ide::file_role(&view.snapshot, &uri::to_path(&place.uri)?)? {
        FileRole::Template(engine) => json!({"role": "template", "engine": engine}),
        FileRole::Shared => json!({"role": "shared"}),
        FileRole::Unclaimed(it) => json!({"role": "unclaimed", "gap": gap(it)}),
    })
}

pub(super) fn status(view: &View, place: Place) -> Option<Value> {
    let template = place.template(view)?;
    let mut status = status_of(view, &template)?;
    if place.wants_all_samples {
        status["samples"] = all_sample_names(&view.snapshot, &template).into();
    }
    Some(status)
}

pub(super) fn status_of(view: &View, template: &TemplateId) -> Option<Value> {
    let Status { engine, samples, gap: unchecked } = ide::status(&view.snapshot, template)?;
    Some(json!({
        "engine": engine,
        "key": template.key.as_deref(),
        "samples": samples.names,
        "sample": samples.current,
        "gap": unchecked.map(gap),
    }))
}

pub(super) fn next_step(view: &View, place: Place) -> Result<Option<Value>> {
    let fix = place.template(view).and_then(|it| close_gap(&view.snapshot, &it));
    let edit = fix.and_then(|it| edits::of_fix(view, &it, None)).ok_or_else(|| {
        Error::invalid_params("no edit of prompt-lsp.toml would check more of this prompt")
    })?;
    Ok(Some(json!(edit)))
}

fn gap(Gap { reason, step }: Gap) -> Value {
    json!({"reason": reason, "step": step})
}
