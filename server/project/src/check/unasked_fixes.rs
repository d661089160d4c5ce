//! Decides which fixes may be applied unasked.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::finding::Finding;
use base::rule::Rule;
use base::source::TemplateId;
use db::{Ignored, Snapshot, in_parallel};
use rustc_hash::FxHashSet;

use super::computed_callers::may_differ_in_computed_call;
use super::{check, outermost_runs, references_from, surroundings, widest_folder};
use crate::claims::{bindings_of, discover};
use crate::config::{Config, config_for, project_folder};

/// The problems that keep every fix in `files` from being certain.
///
/// While a part of a project is not understood, a template may be checked against the wrong
/// context, or against none. Right names then look misspelled, and suppressions look unused.
pub fn obstacles_to_fixing(snapshot: &Snapshot, files: &[PathBuf]) -> Vec<Finding> {
    let config_of = |path: &Path| config_for(snapshot, path).map(|it| it.root.clone());
    let mut one_in_each_folder = Vec::from_iter(files);
    one_in_each_folder.dedup_by_key(|path| path.parent());
    let projects: BTreeSet<_> =
        one_in_each_folder.iter().map(|it| (project_folder(snapshot, it), config_of(it))).collect();

    let mut related = BTreeSet::from_iter(files.iter().cloned());
    for (folder, config) in projects {
        // A config further down starts a project of its own.
        let found = discover(snapshot, &folder).into_iter();
        related.extend(found.filter(|path| config_of(path) == config));
    }
    let mut findings = check(snapshot, &Vec::from_iter(related));
    findings.retain(|finding| {
        matches!(
            finding.rule,
            Rule::InvalidConfig
                | Rule::HostConfig
                | Rule::InvalidFrontMatter
                | Rule::UnreadableFile
        )
    });
    findings
}

/// Leaves a fix in a file that others can call certain only if the callers under every config agree.
///
/// Gives the configs whose mistakes may hide such callers. No fix near one of them is certain.
pub fn confirm_with_all_callers(
    snapshot: &Snapshot,
    findings: &mut [Finding],
    editor_folders: &[PathBuf],
    ignored: Ignored,
) -> Vec<Arc<Config>> {
    let mut by_folder: BTreeMap<PathBuf, Vec<&mut Finding>> = BTreeMap::new();
    for finding in findings.iter_mut().filter(|it| it.has_certain_fix()) {
        let bindings = bindings_of(snapshot, finding.location.id());
        if let Some(binding) = bindings.iter().find(|it| it.is_callable()) {
            let folder = widest_folder(snapshot, binding, editor_folders);
            by_folder.entry(folder).or_default().push(finding);
        }
    }
    let mut broken_configs = Vec::new();
    for (folder, shared) in by_folder {
        let around = surroundings(snapshot, &folder, shared[0].location.path(), ignored);
        let own = shared.iter().map(|it| it.location.path().to_owned());
        let files = BTreeSet::from_iter(own.chain(around.files));
        let templates = Vec::from_iter(files.iter().map(|it| TemplateId::from(it.as_path())));
        let runs = outermost_runs(snapshot, &templates);
        let mut all = check(snapshot, &Vec::from_iter(files));
        all.retain(|it| it.has_certain_fix() && !may_differ_in_computed_call(snapshot, &runs, it));
        let agreed: HashSet<_> =
            all.iter().map(|it| (it.location.path(), it.location.span, it.rule)).collect();
        for finding in shared {
            let place = (finding.location.path(), finding.location.span, finding.rule);
            if !around.broken_configs.is_empty() || !agreed.contains(&place) {
                finding.doubt_fixes();
            }
        }
        broken_configs.extend(around.broken_configs);
    }
    broken_configs
}

/// A name that means something elsewhere in its file is out of scope, and not misspelled.
pub(super) fn doubt_real_names(snapshot: &Snapshot, findings: &mut [Finding]) {
    let root_of = |it: &Finding| it.callers.first().unwrap_or(&it.location).id().clone();
    let suspects = Vec::from_iter(findings.iter_mut().filter(|it| may_be_real_name(it)));
    let roots = Vec::from_iter(BTreeSet::from_iter(suspects.iter().map(|it| root_of(it))));
    let references = in_parallel(&roots, |root| references_from(snapshot, root));
    let names = roots.iter().zip(&references).flat_map(|(root, references)| {
        references.iter().map(move |it| (root, it.location.id(), bare(&it.symbol.name)))
    });
    let names = FxHashSet::from_iter(names);
    for finding in suspects {
        let (root, location) = (root_of(finding), &finding.location);
        if names.contains(&(&root, location.id(), bare(location.text()))) {
            finding.doubt_fixes();
        }
    }
}

/// A slip in a partial is reported by every caller, and each would cost a second walk. None is needed
/// for a name that is written once, since the check has noted whether a caller provides it there.
fn may_be_real_name(finding: &Finding) -> bool {
    let Finding { rule, location, callers, .. } = finding;
    let is_repeated = || location.source.text().matches(bare(location.text())).nth(1).is_some();
    *rule == Rule::UnknownVariable
        && finding.has_certain_fix()
        && (callers.is_empty() || is_repeated())
}

fn bare(name: &str) -> &str {
    name.trim_start_matches(['$', '.'])
}
