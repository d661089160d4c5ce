//! The disk as it would be if a commit were checked out.

use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, bail};
use base::limits::MAX_LINKS_IN_PATH;
use base::paths::is_dotenv;
use db::{Child, Disk, FileKind, Snapshot, Workspace};

use super::blobs::Blob;
use super::repository::{Commit, Repository};
use super::tree::{self, Folder, Node};
use crate::disk::{LINK_TO_DOTENV, NOT_REGULAR, RealDisk};

/// A commit's files, at the paths of the working tree.
///
/// What Git ignores and all outside the repository comes from the real disk, so it never differs.
#[derive(Clone)]
pub(crate) struct RevisionDisk {
    root: PathBuf,
    /// The root with no link in it.
    real_root: PathBuf,
    tree: Folder,
    commit_name: String,
    /// Why the first file that could not be read is missing.
    gap: OnceLock<String>,
}

/// Where a path leads. Each has the path that is left when the commit's links have been followed.
enum Place<'a> {
    File(PathBuf, &'a Blob),
    Folder(PathBuf, &'a Folder),
    RealDisk(PathBuf),
    Nowhere,
    BrokenLink,
}

impl RevisionDisk {
    pub(crate) fn open(repository: &Repository, commit: &Commit) -> anyhow::Result<Arc<Self>> {
        let (root, mut ignored) = (repository.root(), Vec::new());
        let tree = tree::read(repository, &commit.id, &mut ignored)
            .with_context(|| format!("cannot list the files of {}", commit.name))?;
        let committed = Arc::new(RevisionDisk {
            root: root.to_owned(),
            real_root: RealDisk.real_path(root),
            tree,
            commit_name: commit.name.clone(),
            gap: OnceLock::new(),
        });
        {
            // What only a later `.gitignore` names would be checked at the commit alone.
            let then = Workspace::new(committed.clone()).snapshot();
            let now = Workspace::new(Arc::new(RealDisk)).snapshot();
            ignored.retain(|path| {
                let is_folder = path.is_dir();
                then.is_ignored(path, is_folder) || !now.is_ignored(path, is_folder)
            });
        }
        let mut disk = Arc::unwrap_or_clone(committed);
        for path in ignored.iter().filter_map(|it| it.strip_prefix(root).ok()) {
            disk.tree.add(path, Node::Unversioned);
        }
        Ok(Arc::new(disk))
    }

    /// A snapshot for the user of `now`, without their open buffers.
    pub(crate) fn snapshot_like(self: &Arc<Self>, now: &Snapshot) -> Snapshot {
        Workspace::new(self.clone()).snapshot().with_working_folders(now.working_folders().to_vec())
    }

    /// Fails if this clone lacks a file that was read, since any result may then be wrong.
    pub(crate) fn ensure_complete(&self) -> anyhow::Result<()> {
        match self.gap.get() {
            Some(gap) => bail!("{gap}"),
            None => Ok(()),
        }
    }

    /// `links` counts those that were followed on the way to `path`.
    fn find(&self, path: &Path, links: usize) -> Place<'_> {
        let Some(relative) = self.relative(path) else { return Place::RealDisk(path.to_owned()) };
        let (mut reached, mut folder) = (self.root.clone(), &self.tree);
        let mut steps = relative.components();
        while let Some(step) = steps.next() {
            let rest = steps.as_path();
            let is_last = rest.as_os_str().is_empty();
            let with_rest = |start: &Path| PathBuf::from_iter(start.join(rest).components());
            // Only the target of a link has such a step.
            if step == Component::ParentDir {
                let is_root = reached == self.root;
                let left = if is_root { &self.real_root } else { &reached };
                return self.find(&with_rest(left.parent().unwrap_or(left)), links);
            }
            reached.push(step);
            match folder.0.get(step.as_os_str()) {
                Some(Node::Folder(inner)) => folder = inner,
                Some(Node::File(blob)) if is_last => return Place::File(reached, blob),
                Some(Node::File(_)) | None => return Place::Nowhere,
                Some(Node::Unversioned) => return Place::RealDisk(with_rest(&reached)),
                Some(Node::Link(_)) if links >= MAX_LINKS_IN_PATH => return Place::BrokenLink,
                Some(Node::Link(target)) => {
                    reached.pop();
                    return match self.find(&with_rest(&reached.join(target)), links + 1) {
                        Place::Nowhere if is_last => Place::BrokenLink,
                        Place::RealDisk(it) if is_last && !it.exists() => Place::BrokenLink,
                        place => place,
                    };
                }
            }
        }
        Place::Folder(reached, folder)
    }

    /// The way from the root to `path`, which may enter the repository through a link outside it.
    fn relative(&self, path: &Path) -> Option<PathBuf> {
        if let Ok(relative) = path.strip_prefix(&self.root) {
            return Some(relative.to_owned());
        }
        Vec::from_iter(path.ancestors()).into_iter().rev().find_map(|start| {
            let real = start.canonicalize().ok()?;
            Some(real.strip_prefix(&self.real_root).ok()?.join(path.strip_prefix(start).ok()?))
        })
    }

    fn child(&self, folder: &Path, name: &OsString, node: &Node) -> Child {
        let path = || folder.join(name);
        let is_link = match node {
            Node::Unversioned => path().is_symlink(),
            _ => matches!(node, Node::Link(_)),
        };
        let is_folder = match node {
            Node::Link(_) | Node::Unversioned => self.kind(&path()) == FileKind::Folder,
            _ => matches!(node, Node::Folder(_)),
        };
        Child { name: name.clone(), is_folder, is_link }
    }
}

impl Disk for RevisionDisk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.find(path, 0) {
            Place::File(target, _) | Place::RealDisk(target)
                if is_dotenv(&target) && !is_dotenv(path) =>
            {
                Err(io::Error::other(LINK_TO_DOTENV))
            }
            Place::File(path, blob) => blob.checked_out(&path).inspect_err(|cause| {
                let name = path.strip_prefix(&self.root).unwrap_or(&path);
                _ = self.gap.set(format!("cannot read {name:?} at {}: {cause}", self.commit_name));
            }),
            Place::RealDisk(path) => RealDisk.read(&path),
            Place::Folder(..) => Err(io::Error::other(NOT_REGULAR)),
            Place::Nowhere | Place::BrokenLink => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn kind(&self, path: &Path) -> FileKind {
        match self.find(path, 0) {
            Place::File(..) => FileKind::File,
            Place::Folder(..) => FileKind::Folder,
            Place::RealDisk(path) => RealDisk.kind(&path),
            Place::Nowhere => FileKind::Missing,
            Place::BrokenLink => FileKind::BrokenLink,
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Child>> {
        match self.find(folder, 0) {
            Place::Folder(path, folder) => {
                Ok(folder.0.iter().map(|(name, node)| self.child(&path, name, node)).collect())
            }
            Place::RealDisk(path) => RealDisk.list(&path),
            Place::File(..) => Err(io::ErrorKind::NotADirectory.into()),
            Place::Nowhere | Place::BrokenLink => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        match self.find(path, 0) {
            Place::File(path, _) | Place::Folder(path, _) => {
                let relative = path.strip_prefix(&self.root).unwrap_or(&path);
                self.real_root.iter().chain(relative).collect()
            }
            Place::RealDisk(path) => RealDisk.real_path(&path),
            Place::Nowhere | Place::BrokenLink => path.to_owned(),
        }
    }

    fn env(&self, name: &str) -> Option<String> {
        RealDisk.env(name)
    }
}
