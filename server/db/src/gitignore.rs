//! What Git ignores. Of all ignore files only `.gitignore` counts, since the others differ between machines.

use std::iter;
use std::path::Path;
use std::sync::Arc;

use base::source::without_bom;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::disk::FileKind;
use crate::snapshot::Snapshot;

/// The patterns of one `.gitignore`, and those of the files above it.
pub(crate) struct IgnoreRules {
    own: Gitignore,
    outer: Option<Arc<IgnoreRules>>,
}

impl IgnoreRules {
    /// The rules for what is directly in `folder`. Those above the root of a repository do not count.
    pub(crate) fn of(snapshot: &Snapshot, folder: &Path) -> Option<Arc<IgnoreRules>> {
        Option::clone(&snapshot.remember(folder, |snapshot, folder| {
            let is_root = snapshot.kind(&folder.join(".git")) != FileKind::Missing;
            let parent = folder.parent().filter(|_| !is_root);
            let outer = parent.and_then(|parent| IgnoreRules::of(snapshot, parent));
            match read(snapshot, folder) {
                Some(own) => Some(Arc::new(IgnoreRules { own, outer })),
                None => outer,
            }
        }))
    }

    pub(crate) fn ignore(&self, path: &Path, is_folder: bool) -> bool {
        let files = iter::successors(Some(self), |rules| rules.outer.as_deref());
        let mut verdicts = files.map(|rules| rules.own.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

fn read(snapshot: &Snapshot, folder: &Path) -> Option<Gitignore> {
    // Git reads a file in any encoding, and the finding for one that is not UTF-8 has its text.
    let source = snapshot.source(&folder.join(".gitignore"));
    let source = source.unwrap_or_else(|unreadable| unreadable.location.source);
    let mut builder = GitignoreBuilder::new(folder);
    for line in without_bom(source.text()).lines() {
        // Git too passes over a line that is no valid pattern.
        _ = builder.add_line(None, line);
    }
    (!source.text().is_empty()).then(|| builder.build().ok())?
}
