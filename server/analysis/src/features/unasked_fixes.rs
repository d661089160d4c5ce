//! Decides whether any fix may be applied unasked.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::finding::Finding;
use crate::rules::Rule;
use crate::workspace::Snapshot;

impl Snapshot {
    /// The problems that keep every fix in `files` from being certain.
    ///
    /// While a part of a project is not understood, a template may be checked against the wrong
    /// context, or against none. Right names then look misspelled, and suppressions look unused.
    pub fn obstacles_to_fixing(&self, files: &[PathBuf]) -> Vec<Finding> {
        let config_of = |path: &Path| self.config_for(path).map(|it| it.root.clone());
        let mut one_in_each_folder = Vec::from_iter(files);
        one_in_each_folder.dedup_by_key(|path| path.parent());
        let projects: BTreeSet<_> =
            one_in_each_folder.iter().map(|it| (self.project_folder(it), config_of(it))).collect();

        let mut related = BTreeSet::from_iter(files.iter().cloned());
        for (folder, config) in projects {
            // A config further down starts a project of its own.
            let found = self.discover(&folder).into_iter();
            related.extend(found.filter(|path| config_of(path) == config));
        }
        let mut findings = self.check(&Vec::from_iter(related));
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
}
