//! Decides which fixes may be applied unasked.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::finding::Finding;
use base::rule::Rule;
use base::source::TemplateId;
use db::{Ignored, Snapshot};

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
    for finding in findings.iter_mut().filter(|it| has_certain_fix(it)) {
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
        all.retain(|it| has_certain_fix(it) && !may_differ_in_computed_call(snapshot, &runs, it));
        let agreed: HashSet<_> =
            all.iter().map(|it| (it.location.path(), it.location.span, it.rule)).collect();
        for finding in shared {
            let place = (finding.location.path(), finding.location.span, finding.rule);
            if !around.broken_configs.is_empty() || !agreed.contains(&place) {
                doubt_fixes(finding);
            }
        }
        broken_configs.extend(around.broken_configs);
    }
    broken_configs
}

/// A name that means something elsewhere in its file is out of scope, and not misspelled.
pub(super) fn doubt_real_names(snapshot: &Snapshot, findings: &mut [Finding]) {
    let bare = |name: &str| name.trim_start_matches(['$', '.']).to_owned();
    let mut names_by_root: HashMap<TemplateId, HashSet<(TemplateId, String)>> = HashMap::new();
    let is_respelling = |it: &&mut Finding| it.rule == Rule::UnknownVariable && has_certain_fix(it);
    for finding in findings.iter_mut().filter(is_respelling) {
        let root = finding.callers.first().unwrap_or(&finding.location).id();
        let names = names_by_root.entry(root.clone()).or_insert_with(|| {
            let references = references_from(snapshot, root);
            references.iter().map(|it| (it.location.id().clone(), bare(&it.symbol.name))).collect()
        });
        if names.contains(&(finding.location.id().clone(), bare(finding.location.text()))) {
            doubt_fixes(finding);
        }
    }
}

pub(super) fn has_certain_fix(finding: &Finding) -> bool {
    finding.fixes.iter().any(|fix| fix.is_certain)
}

pub(super) fn doubt_fixes(finding: &mut Finding) {
    finding.fixes.iter_mut().for_each(|fix| fix.is_certain = false);
}
