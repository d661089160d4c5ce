//! Applies the suppressions that are comments of a source or data file.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::data::Format;
use base::finding::Finding;
use base::rule::Rule;
use base::source::{FileOutline, TemplateId};
use db::Snapshot;
use template::suppression::{Seen, Suppressions, outer};

use super::{outermost_runs, template_findings};
use crate::claims::traced::traced_around;
use crate::claims::{
    bindings_of, is_claimed, is_rendering_source, is_template, templates_in, templates_of_source,
};
use crate::config::config_for;

/// The outline of a file that has comments of its own language. A template's are its syntax's.
pub fn outline_of(snapshot: &Snapshot, path: &Path) -> Arc<Option<FileOutline>> {
    snapshot.remember(path, |snapshot, path| {
        let source = snapshot.source(path).ok().filter(|_| has_own_comments(snapshot, path))?;
        program::outline(&source).or_else(|| base::data::outline(&source))
    })
}

/// Drops the `findings` that a comment silences, and reports the unused comments in `paths`.
pub(super) fn apply(snapshot: &Snapshot, paths: &[PathBuf], findings: &mut Vec<Finding>) {
    let holds_prompts = |path: &&Path| {
        has_own_comments(snapshot, path)
            && (is_claimed(snapshot, path) || is_rendering_source(snapshot, path))
    };
    let asked = BTreeSet::from_iter(paths.iter().map(PathBuf::as_path).filter(holds_prompts));
    let marked =
        findings.iter().filter(|it| it.rule.is_suppressible()).map(|it| it.location.path());
    let files = BTreeSet::from_iter(marked.chain(asked.iter().copied()));
    for path in Vec::from_iter(files.into_iter().map(Path::to_owned)) {
        let Some(seen) = suppressions_in(snapshot, &path) else { continue };
        let suppressions = Suppressions::new([&seen].into_iter());
        if asked.contains(&*path) {
            findings.extend(unused(snapshot, &path, &suppressions, findings));
        }
        findings.retain(|it| !suppressions.silences(it));
    }
}

fn has_own_comments(snapshot: &Snapshot, path: &Path) -> bool {
    (program::has_reader(path) || Format::of(path).is_some()) && !is_template(snapshot, path)
}

fn suppressions_in(snapshot: &Snapshot, path: &Path) -> Option<Seen> {
    if !has_own_comments(snapshot, path) || !outer::may_be_in(snapshot.source(path).ok()?.text()) {
        return None;
    }
    let all = outer::read(Option::as_ref(&outline_of(snapshot, path))?);
    let templates = [templates_in(snapshot, path), templates_of_source(snapshot, path)].concat();
    let runs = outermost_runs(snapshot, &templates);
    let walks = || runs.iter().flat_map(|run| &run.suppressions);
    // A rule that is off for one of the file's templates may be what a comment is there for.
    let mut levels =
        config_for(snapshot, path).map(|it| it.default_levels.clone()).unwrap_or_default();
    for &rule in Rule::ALL.iter().filter(|rule| walks().any(|it| it.levels.is_off(**rule))) {
        levels.set(rule, None);
    }
    Some(Seen { all, levels, style: None, is_inconclusive: walks().any(|it| it.is_inconclusive) })
}

fn unused(
    snapshot: &Snapshot,
    path: &Path,
    suppressions: &Suppressions<'_>,
    raised: &[Finding],
) -> Vec<Finding> {
    let file = TemplateId::from(path);
    let files = HashSet::from([&file]);
    if suppressions.unused(raised.iter(), &files).is_empty() {
        return Vec::new();
    }
    // A template of another file may have a piece or a call in this one.
    let traced = traced_around(snapshot, path).unwrap_or_default();
    let others = traced.calls.keys().filter(|it| !bindings_of(snapshot, it).is_empty());
    let more = template_findings(snapshot, &Vec::from_iter(others.cloned()));
    let more = Vec::from_iter(more.into_iter().map(Finding::in_file));
    suppressions.unused(raised.iter().chain(&more), &files)
}
