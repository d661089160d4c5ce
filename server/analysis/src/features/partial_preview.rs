//! Shows a partial as one of its callers runs it, since it has no values of its own.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::checker::{Meaning, Reference};
use crate::config::Role;
use crate::output::{Message, Region, RegionKind, Rendered};
use crate::rules::Rule;
use crate::source::Span;
use crate::workspace::Snapshot;

/// Each try is a render, and the user is waiting.
const MOST_TRIES: usize = 16;

/// The template whose render previews a file, and the sample that it gets.
pub(super) struct Stage {
    pub(super) root: PathBuf,
    pub(super) sample: usize,
}

impl Snapshot {
    /// The first caller and sample that reach `path`, or `path` itself if it needs no caller.
    ///
    /// With a `name`, only samples of that name are tried.
    pub(super) fn stage(&self, path: &Path, name: Option<&str>) -> Stage {
        let roots =
            if self.needs_caller(path) { self.callers(path) } else { vec![path.to_owned()] };
        let stages = roots.iter().flat_map(|root| {
            let samples = self.setup(root).map(|it| self.samples(&it, root)).unwrap_or_default();
            let is_asked = |&index: &usize| name.is_none_or(|name| *samples[index].name == *name);
            let indices = Vec::from_iter((0..samples.len()).filter(is_asked));
            indices.into_iter().map(|sample| Stage { root: root.clone(), sample })
        });
        let mut stages: Vec<Stage> = stages.take(MOST_TRIES).collect();
        let reaches = |Stage { root, sample }: &Stage| {
            root == path
                || matches!(&*self.sample_render(root, *sample), Some((_, Ok(it))) if first_run(it, path).is_some())
        };
        if stages.is_empty() {
            return Stage { root: roots.first().map_or(path, |it| it).to_owned(), sample: 0 };
        }
        stages.swap_remove(stages.iter().position(reaches).unwrap_or(0))
    }

    /// As `roots_of`, but also the templates that call what the file defines and never name the file.
    fn callers(&self, path: &Path) -> Vec<PathBuf> {
        let roots = self.roots_of(path);
        let defines_partials = || {
            self.references_from(path).iter().any(|Reference { location, symbol, .. }| {
                matches!(symbol.meaning, Meaning::Partial)
                    && symbol.declared_at.as_ref() == Some(location)
            })
        };
        let setup = self.setup_by_path(path).filter(|it| it.role == Role::Partial);
        let folder = setup.and_then(|it| it.root.clone());
        let Some(folder) = folder.filter(|_| roots == [path] && defines_partials()) else {
            return roots;
        };
        let runs = self.outermost_runs(&self.templates_below(&folder));
        let reaching = runs.iter().filter(|run| run.reached.iter().any(|it| it == path));
        let callers: Vec<PathBuf> = reaching.map(|run| run.root.clone()).collect();
        if callers.is_empty() { roots } else { callers }
    }

    /// A template that others include keeps its own values, unless it reads names that they lack.
    fn needs_caller(&self, path: &Path) -> bool {
        self.setup_by_path(path).is_some_and(|setup| {
            let lacks_names =
                || self.run(path).findings.iter().any(|it| it.rule == Rule::UnknownVariable);
            setup.role == Role::Partial || setup.root.is_some() && lacks_names()
        })
    }

    /// The names of the samples that can preview `path`, the default first.
    pub(super) fn sample_names(&self, path: &Path) -> Vec<String> {
        let Stage { root, sample } = self.stage(path, None);
        let samples = self.setup(&root).map(|it| self.samples(&it, &root)).unwrap_or_default();
        let mut names: Vec<String> = samples.iter().map(|it| it.name.to_string()).collect();
        if let Some(up_to_default) = names.get_mut(..=sample) {
            up_to_default.rotate_right(1);
        }
        names
    }
}

/// The index of the region of the first call that enters the file at `path` and prints something.
///
/// A call may choose between files, so only a tag that has run shows which one it entered. A file
/// without tags needs no caller.
pub(super) fn first_run(rendered: &Rendered, path: &Path) -> Option<usize> {
    let enters = |&index: &usize| {
        let [call, first, ..] = &rendered.regions[index..] else { return false };
        call.kind == RegionKind::Partial
            && call.origin.path() != path
            && first.origin.path() == path
            && call.output.covers(first.output)
    };
    let calls = (0..rendered.regions.len()).filter(enters);
    calls.min_by_key(|&index| rendered.regions[index].output.is_empty())
}

/// What the region at `index` has printed, as a render of its own.
pub(super) fn cut_out(rendered: &Rendered, index: usize) -> Rendered {
    let whole = rendered.regions[index].output;
    let clip = |span: Span| {
        let inside = |offset: usize| offset.clamp(whole.start, whole.end) - whole.start;
        Span::new(inside(span.start), inside(span.end))
    };
    let nested = rendered.regions[index + 1..].iter().take_while(|it| it.output.start < whole.end);
    let regions = nested.map(|it| Region { output: clip(it.output), ..it.clone() }).collect();
    let bytes = rendered.bytes[whole.range()].to_vec();

    let messages =
        rendered.messages.iter().map(|it| Message { output: clip(it.output), ..it.clone() });
    let messages: Vec<Message> = messages.filter(|it| !it.output.is_empty()).collect();
    let as_json = |Message { role, output }: &Message| json!({"role": role, "content": [{"text": String::from_utf8_lossy(&bytes[output.range()])}]});
    let json = rendered.json.is_some().then(|| messages.iter().map(as_json).collect());
    Rendered { bytes, regions, messages, json, ..Rendered::default() }
}
