//! What an editor shows about a file, and about the prompt at the cursor.

use std::path::Path;

use base::source::{Location, Span, TemplateId};
use db::Snapshot;
use project::claims::{binding_of, companion_host, is_claimed, is_rendering_source, is_template};
use project::config::CONFIG_NAME;
use project::init::next_step::{Gap, gap_in_claims, gap_in_names};
use project::render::{SampleChoice, sample_choice};

use crate::cursor::Bound;

/// What a file is to us, and so which features an editor should ask us for.
pub enum FileRole {
    /// The whole file is a template, for this host or syntax.
    Template(&'static str),
    /// It is source, data or a config. Its own language comes first, and we only add to that.
    Shared,
    /// It looks like a template, but nothing claims it.
    Unclaimed(Gap),
}

pub struct Status {
    /// The name of the host, or else of the syntax.
    pub engine: &'static str,
    /// It has no names in a host's file that holds no template.
    pub samples: SampleChoice,
    /// Why a misspelled name would not be reported.
    pub gap: Option<Gap>,
}

/// `None` if we have nothing to do with the file.
pub fn file_role(snapshot: &Snapshot, path: &Path) -> Option<FileRole> {
    if is_template(snapshot, path) {
        return Some(FileRole::Template(binding_of(snapshot, &path.into())?.engine));
    }
    let is_shared = path.ends_with(CONFIG_NAME)
        || is_claimed(snapshot, path)
        || is_rendering_source(snapshot, path);
    match is_shared {
        true => Some(FileRole::Shared),
        false => gap_in_claims(snapshot, path).map(FileRole::Unclaimed),
    }
}

/// `None` if nothing claims the template.
pub fn status(snapshot: &Snapshot, template: &TemplateId) -> Option<Status> {
    let Some(binding) = binding_of(snapshot, template) else {
        let engine = companion_host(snapshot, template.as_file()?)?.name();
        return Some(Status { engine, samples: SampleChoice::default(), gap: None });
    };
    let (samples, gap) = (sample_choice(snapshot, template), gap_in_names(snapshot, template));
    Some(Status { engine: binding.engine, samples, gap })
}

/// Picks the last template in the file: in `loop.yaml` that is the pull request's body.
pub fn previewed_template(snapshot: &Snapshot, path: &Path) -> TemplateId {
    let last = strings_in(snapshot, path).pop();
    last.map_or_else(|| path.into(), |bound| bound.id().clone())
}

/// Picks the template at `offset`, or else the one that is the fewest lines away.
pub fn nearest_template(snapshot: &Snapshot, path: &Path, offset: usize) -> TemplateId {
    let distance = |Bound { template, .. }: &Bound| {
        let text = &template.source;
        let Location { source, span } = text.at(Span::new(0, text.text().len())).in_file();
        let line = |offset| source.lines().line_of(offset);
        let lines = line(offset.clamp(span.start, span.end)).abs_diff(line(offset));
        (text.offset_of(path, offset).is_none(), lines)
    };
    let nearest = strings_in(snapshot, path).into_iter().min_by_key(distance);
    nearest.map_or_else(|| path.into(), |bound| bound.id().clone())
}

fn strings_in(snapshot: &Snapshot, path: &Path) -> Vec<Bound> {
    if is_template(snapshot, path) { Vec::new() } else { Bound::all_in(snapshot, path) }
}
