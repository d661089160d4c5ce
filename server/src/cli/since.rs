//! `prompt-lsp check --since`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};
use base::finding::Finding;
use db::Snapshot;
use project::diff::{Sides, are_new};

use super::paths::quoted;
use super::selection::Selection;
use crate::git::{Repository, RevisionDisk};

/// The revision whose findings are left out.
pub(super) struct Baseline {
    pub(super) name: String,
    root: PathBuf,
    /// The files that the command line stands for.
    files: Vec<PathBuf>,
    disk: Arc<RevisionDisk>,
    snapshot: Snapshot,
}

impl Baseline {
    /// Of a range only the start counts, since a check is always of the working tree.
    pub(super) fn at(
        revision: &str,
        now: &Snapshot,
        named: &Selection,
    ) -> anyhow::Result<Baseline> {
        let paths = named.named_paths();
        let highest = paths.iter().min_by_key(|it| it.iter().count());
        let repository = Repository::around(highest.context("no path is named")?)?;
        let root = repository.root();
        for path in &paths {
            let is_inside =
                path.starts_with(root) || now.real_path(path).starts_with(now.real_path(root));
            ensure!(
                is_inside,
                "`--since` reads one repository, and {} is not in {}",
                quoted(path),
                quoted(root)
            );
        }
        let commit = repository.range(revision)?.before;
        let disk = RevisionDisk::open(&repository, &commit)?;
        let files = named.involved_files();
        let snapshot = disk.snapshot_like(now);
        Ok(Baseline { name: commit.name, root: root.to_owned(), files, disk, snapshot })
    }

    /// Gives the number of those that it has removed. A broken config stays, since it stops the check.
    pub(super) fn remove_old(
        &self,
        now: &Snapshot,
        findings: &mut Vec<Finding>,
    ) -> anyhow::Result<usize> {
        let count = findings.len();
        if count > 0 {
            let snapshots = Sides { before: &self.snapshot, after: now };
            let mut verdicts = are_new(snapshots, &self.root, &self.files, findings).into_iter();
            self.disk.ensure_complete()?;
            findings.retain(|it| verdicts.next() != Some(false) || it.is_config_error());
        }
        Ok(count - findings.len())
    }
}
