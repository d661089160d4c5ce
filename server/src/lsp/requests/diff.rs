//! The command behind the editors' diff views.

use std::path::Path;
use std::sync::Arc;

use project::diff::{Previews, Sides, previews};
use serde_json::{Value, json};
use template::output::RenderError;
use tower_lsp_server::jsonrpc::Result;

use super::status::Place;
use crate::git::{Repository, RevisionDisk};
use crate::lsp::to_proto::refusal;
use crate::lsp::view::View;

pub(super) fn diff(view: &View, place: Place) -> Result<Option<Value>> {
    let Some(template) = place.template(view) else { return Ok(None) };
    if ide::status(&view.snapshot, &template).is_none() {
        return Ok(None);
    }
    let failed = |error: anyhow::Error| refusal(format!("{error:#}"));
    let head = head_of(&template.file).map_err(failed)?;
    let snapshots = Sides { before: &head.snapshot_like(&view.snapshot), after: &view.snapshot };
    let found = previews(snapshots, &template);
    head.ensure_complete().map_err(failed)?;
    Ok(found.map(|Previews { sample, before, after }| {
        let key = template.key.as_deref();
        json!({"key": key, "sample": &*sample, "before": before.map(side), "after": side(after)})
    }))
}

fn head_of(file: &Path) -> anyhow::Result<Arc<RevisionDisk>> {
    let repository = Repository::around(file)?;
    RevisionDisk::open(&repository, &repository.range("HEAD")?.before)
}

fn side(rendered: std::result::Result<String, RenderError>) -> Value {
    match rendered {
        Ok(text) => json!({"text": text}),
        Err(error) => json!({"error": error.message}),
    }
}
