//! Lists the files below a folder. Each folder is read and remembered by itself, so a new file in
//! one of them costs no second look at the others.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::limits::MAX_LINK_VISITS;
use base::paths;

use crate::disk::FileKind;
use crate::gitignore::IgnoreRules;
use crate::snapshot::{Snapshot, in_parallel};

/// What a listing does with the files that `.gitignore` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ignored {
    Skip,
    Keep,
}

/// A folder whose content is missing from a listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unlistable {
    pub folder: PathBuf,
    /// The system's reason.
    pub cause: String,
}

/// What is directly in one folder. Hidden files count, and `.git` does not.
#[derive(Default, PartialEq)]
struct Content {
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    /// Each link to a folder, with its target.
    links: Vec<(PathBuf, PathBuf)>,
    failure: Option<String>,
}

#[derive(Default, PartialEq)]
struct Tree {
    /// The root of the tree, and every folder below it.
    folders: Vec<PathBuf>,
    unlistable: Vec<Unlistable>,
}

impl Snapshot {
    /// The files and buffers below `folder`, sorted.
    pub fn files_below(&self, folder: &Path, ignored: Ignored) -> Arc<Vec<PathBuf>> {
        self.files_where(folder, ignored, |_, _| true)
    }

    /// Those of [`Snapshot::files_below`] that are wanted. `is_wanted` must capture nothing, and is
    /// asked again only about the folders in which something has changed.
    pub fn files_where(
        &self,
        folder: &Path,
        ignored: Ignored,
        is_wanted: impl Fn(&Snapshot, &Path) -> bool + Copy + Send + Sync + 'static,
    ) -> Arc<Vec<PathBuf>> {
        let select = move |snapshot: &Snapshot, paths: &[PathBuf]| -> Vec<PathBuf> {
            let wanted = in_parallel(paths, |path| is_wanted(snapshot, path).then(|| path.clone()));
            wanted.into_iter().flatten().collect()
        };
        self.remember_with_cutoff(
            &(folder.to_owned(), ignored),
            move |snapshot, (root, ignored)| {
                let tree = snapshot.tree(root, *ignored);
                let by_folder = in_parallel(&tree.folders, |folder| {
                    let key = (folder.clone(), *ignored);
                    snapshot.remember_with_cutoff(&key, move |snapshot, (folder, ignored)| {
                        select(snapshot, &snapshot.content(folder, *ignored).files)
                    })
                });
                let mut files: Vec<PathBuf> =
                    by_folder.iter().flat_map(|it| it.iter().cloned()).collect();
                files.extend(select(snapshot, &snapshot.open_below(root)));
                files.sort_by(|a, b| paths::order(a, b));
                files.dedup();
                files
            },
        )
    }

    /// The files on disk that are directly in `folder`, sorted.
    pub fn files_in(&self, folder: &Path, ignored: Ignored) -> Vec<PathBuf> {
        self.content(folder, ignored).files.clone()
    }

    /// The folders that are directly in `folder`, apart from links.
    pub fn folders_in(&self, folder: &Path, ignored: Ignored) -> Vec<PathBuf> {
        self.content(folder, ignored).folders.clone()
    }

    /// Whether `.gitignore` names `path`, which need not exist, or a folder above it in its repository.
    pub fn is_ignored(&self, path: &Path, is_folder: bool) -> bool {
        let inside =
            path.ancestors().take_while(|it| self.kind(&it.join(".git")) == FileKind::Missing);
        inside.into_iter().any(|it| {
            let rules = it.parent().and_then(|folder| IgnoreRules::of(self, folder));
            rules.is_some_and(|rules| rules.ignore(it, is_folder || it != path))
        })
    }

    /// The folders at or below `folder` that cannot be listed.
    pub fn unlistable_below(&self, folder: &Path, ignored: Ignored) -> Vec<Unlistable> {
        self.tree(folder, ignored).unlistable.clone()
    }

    fn tree(&self, root: &Path, ignored: Ignored) -> Arc<Tree> {
        self.remember_with_cutoff(&(root.to_owned(), ignored), |snapshot, (root, ignored)| {
            let (mut tree, mut level) = (Tree::default(), vec![root.clone()]);
            let mut visits: HashMap<PathBuf, usize> = HashMap::new();
            while !level.is_empty() {
                let contents = in_parallel(&level, |folder| snapshot.content(folder, *ignored));
                for (folder, content) in std::mem::take(&mut level).into_iter().zip(contents) {
                    level.extend(content.folders.iter().cloned());
                    for (link, target) in &content.links {
                        let count = visits.entry(target.clone()).or_default();
                        *count += 1;
                        if *count <= MAX_LINK_VISITS && !snapshot.leads_back(link, target, root) {
                            level.push(link.clone());
                        }
                    }
                    let failure = content.failure.clone();
                    tree.unlistable
                        .extend(failure.map(|cause| Unlistable { folder: folder.clone(), cause }));
                    tree.folders.push(folder);
                }
            }
            tree
        })
    }

    /// Whether following `link` would list again a folder on the way from `root` to that link.
    fn leads_back(&self, link: &Path, target: &Path, root: &Path) -> bool {
        let mut way = link.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
        way.any(|folder| self.real_path(folder).starts_with(target))
    }

    fn content(&self, folder: &Path, ignored: Ignored) -> Arc<Content> {
        self.remember_with_cutoff(&(folder.to_owned(), ignored), |snapshot, (folder, ignored)| {
            let mut content = Content::default();
            let children = snapshot.list(folder).unwrap_or_else(|error| {
                let is_there = snapshot.kind(folder) == FileKind::Folder;
                content.failure = is_there.then(|| error.to_string());
                Vec::new()
            });
            let rules =
                (*ignored == Ignored::Skip).then(|| IgnoreRules::of(snapshot, folder)).flatten();
            for child in children.into_iter().filter(|child| child.name != ".git") {
                let path = folder.join(child.name);
                match (child.is_folder, child.is_link) {
                    _ if rules.as_ref().is_some_and(|it| it.ignore(&path, child.is_folder)) => {}
                    (false, _) => content.files.push(path),
                    (true, false) => content.folders.push(path),
                    (true, true) => content.links.push((path.clone(), snapshot.real_path(&path))),
                }
            }
            content
        })
    }
}
