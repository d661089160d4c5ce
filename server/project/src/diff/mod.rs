//! Compares what the prompts of two snapshots render with the same data.
//!
//! Nothing here knows where the snapshots come from. Both must have the same paths.

mod calls;
mod causes;
mod findings;
mod hidden;
mod hunks;
mod moves;
mod pairing;
mod previews;
mod prompt;
mod registered;
mod scope;
mod sections;
mod sides;
mod text;
mod trials;
mod variations;
mod words;

use std::path::PathBuf;
use std::sync::Arc;

use base::finding::Finding;
use base::source::TemplateId;
use db::{Contrast, Snapshot, in_parallel};
use template::output::RenderError;
use template::tokens::Tokens;

pub use self::findings::are_new;
pub use self::hunks::Hunk;
pub use self::previews::{Previews, previews};
use self::scope::Scope;
pub use self::sections::{Section, sections};
pub use self::sides::Sides;
pub use self::words::{Line, Mark, Piece};
use crate::inventory::unsupported;

pub struct Comparison {
    /// Sorted by name.
    pub changes: Vec<Change>,
    /// The prompts in changed files that cannot be compared, since their engine is not supported.
    pub unsupported: Vec<TemplateId>,
    /// The errors in each side's configs, schemas, samples and sources. They may hide prompts of that side.
    pub mistakes: Sides<Vec<Finding>>,
    /// Whether the paths stand for a template on either side.
    pub has_templates: bool,
}

/// A prompt that is new, removed or moved, or that renders differently.
pub struct Change {
    /// Its name on each side that has it.
    pub names: Sides<Option<TemplateId>>,
    /// The first sample that shows a change, unless that is the default one.
    pub sample: Option<Arc<str>>,
    /// Counted with that sample. A side on which the prompt is missing or fails has none.
    pub tokens: Sides<Option<Tokens>>,
    /// The paths of the values that it gets on that side alone.
    pub own_values: Sides<Vec<String>>,
    pub differences: Vec<Difference>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Changed,
    Moved,
    New,
    Removed,
}

pub struct Difference {
    pub detail: Detail,
    /// The sample that shows it, unless that is the default one.
    pub sample: Option<Arc<str>>,
    /// The files whose edits have caused it, sorted.
    pub causes: Vec<PathBuf>,
}

pub enum Detail {
    Output(Hunk),
    /// The template's own text stands in for what cannot be rendered on both sides.
    Source(Hunk),
    FailedBefore(RenderError),
    Fails(RenderError),
}

/// Compares the prompts that `paths` stand for, as in a check. A path may be on one side only.
pub fn compare(snapshots: Sides<&Snapshot>, paths: &[TemplateId]) -> Comparison {
    let contrast = Contrast::new(snapshots.after, snapshots.before);
    let scopes = snapshots.map(|snapshot| Scope::of(snapshot, paths));
    let named = scopes.as_ref().map(|it| &*it.templates);
    let prompts = moves::follow(snapshots, scope::prompts_to_compare(snapshots, &contrast, named));
    let changes = in_parallel(&prompts, |names| prompt::compare(snapshots, &contrast, names));
    let mut changes = Vec::from_iter(changes.into_iter().flatten());
    changes.sort_by(|a, b| a.name().cmp(b.name()));

    let whole = Vec::from_iter(paths.iter().filter_map(TemplateId::as_file).map(PathBuf::from));
    let unsupported = unsupported(snapshots.after, &whole).into_keys();
    let unsupported = unsupported.filter(|it| contrast.file_differs(&it.file)).collect();
    let has_templates = named.both().iter().any(|it| !it.is_empty());
    let broken = scope::broken_sources(snapshots, &changes);
    let mistakes = scopes.zip(broken).map(|(scope, broken)| [scope.mistakes, broken].concat());
    Comparison { changes, unsupported, mistakes, has_templates }
}

impl Change {
    /// The last name that it has had.
    pub fn name(&self) -> &TemplateId {
        let Sides { before, after } = &self.names;
        after.as_ref().or(before.as_ref()).expect("a prompt is on one side at least")
    }

    pub fn status(&self) -> Status {
        match (&self.names.before, &self.names.after) {
            (None, _) => Status::New,
            (_, None) => Status::Removed,
            (before, after) if before != after => Status::Moved,
            _ => Status::Changed,
        }
    }
}

impl Detail {
    pub fn hunk(&self) -> Option<&Hunk> {
        match self {
            Detail::Output(hunk) | Detail::Source(hunk) => Some(hunk),
            Detail::FailedBefore(_) | Detail::Fails(_) => None,
        }
    }
}

/// The causes of all these, sorted.
pub fn causes_of<'a>(differences: impl IntoIterator<Item = &'a Difference>) -> Vec<&'a PathBuf> {
    let mut causes = Vec::from_iter(differences.into_iter().flat_map(|it| &it.causes));
    causes.sort();
    causes.dedup();
    causes
}
