//! Decides whether any fix may be applied unasked.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use base::finding::Finding;
use base::rule::Rule;
use db::Snapshot;

use super::check;
use crate::claims::discover;
use crate::config::{config_for, project_folder};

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
