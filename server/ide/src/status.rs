//! What an editor shows about a file as a whole.

use std::path::Path;

use base::source::TemplateId;
use db::Snapshot;
use project::claims::{binding_of, companion_host, is_claimed, is_template};
use project::render::sample_names;

use crate::cursor::Bound;

pub struct Status {
    /// The name of the host, or else of the syntax.
    pub engine: &'static str,
    /// The key of the template that the preview shows, if that is only a part of the file.
    pub key: Option<String>,
    /// The default first.
    pub samples: Vec<String>,
}

/// `None` if the file is not claimed.
pub fn status(snapshot: &Snapshot, path: &Path) -> Option<Status> {
    is_claimed(snapshot, path).then_some(())?;
    let template = previewed_template(snapshot, path);
    let Some(binding) = binding_of(snapshot, &template) else {
        let host = companion_host(snapshot, path)?;
        return Some(Status { engine: host.name(), key: None, samples: Vec::new() });
    };
    let key = template.key.as_deref().map(str::to_owned);
    Some(Status { engine: binding.engine, key, samples: sample_names(snapshot, &template) })
}

/// Picks the last template in the file: in `loop.yaml` that is the pull request's body.
pub fn previewed_template(snapshot: &Snapshot, path: &Path) -> TemplateId {
    let last =
        (!is_template(snapshot, path)).then(|| Bound::all_in(snapshot, path).pop()).flatten();
    last.map_or_else(|| path.into(), |bound| bound.id().clone())
}
