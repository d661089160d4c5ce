//! The names in a commit, as this working tree would have them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::thread;

use anyhow::Context;

use super::blobs::{Blob, Blobs};
use super::command::{output, path_from, records};
use super::repository::Repository;

#[derive(Clone, Default)]
pub(super) struct Folder(pub(super) BTreeMap<OsString, Node>);

#[derive(Clone)]
pub(super) enum Node {
    File(Blob),
    Link(PathBuf),
    Folder(Folder),
    /// No commit has it, so the working tree answers for it and for all below it.
    Unversioned,
}

/// The files of `commit`. Adds the absolute paths of what Git ignores in the working tree to `ignored`.
pub(super) fn read(
    repository: &Repository,
    commit: &str,
    ignored: &mut Vec<PathBuf>,
) -> anyhow::Result<Folder> {
    let root = repository.root();
    let others = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    let (tree, others) = thread::scope(|scope| {
        let others = scope.spawn(|| output(root, &others));
        (committed(repository, commit, ignored), others.join())
    });
    let others = others.unwrap_or_else(|payload| std::panic::resume_unwind(payload))?;
    ignored.extend(records(&others).map(|path| root.join(path_from(path)).components().collect()));

    let mut tree = tree?;
    if repository.flag("core.sparsecheckout") == Some(true) {
        // What a sparse checkout leaves out would otherwise seem to have been deleted.
        let tagged = output(root, &["ls-files", "-z", "-t"])?;
        for path in records(&tagged).filter_map(|it| it.strip_prefix(b"S ")) {
            tree.remove(&path_from(path));
        }
    }
    tree.add(Path::new(".git"), Node::Unversioned);
    Ok(tree)
}

fn committed(
    repository: &Repository,
    commit: &str,
    ignored: &mut Vec<PathBuf>,
) -> anyhow::Result<Folder> {
    let root = repository.root();
    let (blobs, mut tree) = (Arc::new(Blobs::new(repository)), Folder::default());
    let has_links = repository.flag("core.symlinks") != Some(false);
    for record in records(&output(root, &["ls-tree", "-r", "-z", commit])?) {
        let (mode, id, path) = entry(record).context("`git ls-tree` printed an unknown form")?;
        let blob = Blob::new(&blobs, id);
        let node = match mode {
            "160000" => submodule(&root.join(&path), id, ignored),
            "120000" if has_links => {
                let target = blob.link_target(&root.join(&path));
                Node::Link(target.with_context(|| format!("cannot read {path:?}"))?)
            }
            _ => Node::File(blob),
        };
        tree.add(&path, node);
    }
    Ok(tree)
}

/// Splits `MODE TYPE ID<tab>PATH`.
fn entry(record: &[u8]) -> Option<(&str, &str, PathBuf)> {
    let (head, path) = record.split_at(record.iter().position(|byte| *byte == b'\t')?);
    let mut words = str::from_utf8(head).ok()?.split(' ');
    Some((words.next()?, words.nth(1)?, path_from(&path[1..])))
}

fn submodule(folder: &Path, commit: &str, ignored: &mut Vec<PathBuf>) -> Node {
    // One that is not checked out is an empty folder on both sides.
    if folder.is_symlink() || !folder.join(".git").exists() {
        return Node::Folder(Folder::default());
    }
    match Repository::around(folder).and_then(|it| read(&it, commit, ignored)) {
        Ok(tree) => Node::Folder(tree),
        // Submodules are often shallow, and most of them hold no prompt.
        Err(_) => {
            tracing::warn!("the submodule {folder:?} lacks {commit}, so it counts as unchanged");
            Node::Unversioned
        }
    }
}

impl Folder {
    /// Leaves alone what is at the relative `path` already.
    pub(super) fn add(&mut self, path: &Path, node: Node) {
        let mut steps = path.components();
        let Some(Component::Normal(name)) = steps.next() else { return };
        let rest = steps.as_path();
        if rest.as_os_str().is_empty() {
            self.0.entry(name.to_owned()).or_insert(node);
            return;
        }
        let inner = self.0.entry(name.to_owned()).or_insert(Node::Folder(Folder::default()));
        if let Node::Folder(inner) = inner {
            inner.add(rest, node);
        }
    }

    /// Also removes the folders that this leaves empty.
    fn remove(&mut self, path: &Path) {
        let mut steps = path.iter();
        let Some(name) = steps.next() else { return };
        if let Some(Node::Folder(inner)) = self.0.get_mut(name) {
            inner.remove(steps.as_path());
            if !inner.0.is_empty() {
                return;
            }
        }
        self.0.remove(name);
    }
}
