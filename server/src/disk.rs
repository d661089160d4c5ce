//! The real file system and environment, as the analysis sees them.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ignore::{DirEntry, WalkBuilder};
use prompt_lsp_analysis::{Disk, Entry, Ignored, Listing, MAX_FILE_BYTES, is_dotenv};

pub(crate) struct RealDisk;

impl Disk for RealDisk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        read_file(path, &fs::symlink_metadata(path)?)
    }

    fn entry(&self, path: &Path) -> Entry {
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => Entry::Folder,
            Ok(_) => Entry::File,
            Err(_) if path.is_symlink() => Entry::BrokenLink,
            Err(_) => Entry::Missing,
        }
    }

    fn walk(&self, folder: &Path, ignored: Ignored) -> Listing {
        self.tree(folder, ignored).listing
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }

    fn env(&self, name: &str) -> Option<String> {
        std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
    }
}

/// What a walk finds.
#[derive(Default)]
pub(crate) struct Tree {
    pub(crate) listing: Listing,
    /// The folders that it went through, its start included.
    pub(crate) folders: Vec<PathBuf>,
}

impl RealDisk {
    pub(crate) fn tree(&self, folder: &Path, ignored: Ignored) -> Tree {
        let skips = ignored == Ignored::Skip;
        let links = FolderLinks::default();
        // Of all ignore files only `.gitignore` counts, since the others differ between machines.
        let walk = WalkBuilder::new(folder)
            .standard_filters(false)
            .git_ignore(skips)
            .parents(skips)
            // In a repository, this leaves out the `.gitignore` files above its root.
            .require_git(skips && folder.ancestors().any(|above| above.join(".git").exists()))
            .follow_links(true)
            // Within one folder, bytes sort as paths do, and far faster.
            .sort_by_file_path(|a, b| a.as_os_str().cmp(b.as_os_str()))
            .filter_entry(move |entry| entry.file_name() != ".git" && links.allows(entry))
            .build();
        let mut tree = Tree::default();
        for found in walk {
            match found {
                Ok(entry) if is_folder(&entry) => tree.folders.push(entry.into_path()),
                Ok(entry) if entry.depth() > 0 => tree.listing.files.push(entry.into_path()),
                Err(ignore::Error::WithPath { path, .. }) => match self.entry(&path) {
                    Entry::BrokenLink if path != folder => tree.listing.files.push(path),
                    Entry::Folder => {
                        let cause = path.read_dir().err().map(|cause| cause.to_string());
                        tree.listing.unlistable.extend(cause.map(|cause| (path, cause)));
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        tree
    }
}

/// The `metadata` is that of the path itself. It must come first, since opening a FIFO waits for a writer.
pub(crate) fn read_file(path: &Path, metadata: &Metadata) -> io::Result<Vec<u8>> {
    if metadata.is_symlink() {
        let target = path.canonicalize()?;
        if is_dotenv(&target) {
            return Err(io::Error::other("it is a link to a dotenv file, which may hold secrets"));
        }
        return read_file(&target, &target.metadata()?);
    }
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = vec![0; metadata.len().min(MAX_FILE_BYTES as u64 + 1) as usize];
    File::open(path)?.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// The absolute form of `path`, with no `.` or `..`. Links keep their names.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut clean = PathBuf::new();
    for component in path.components() {
        if component != Component::ParentDir {
            clean.push(component);
            continue;
        }
        // After a link, `..` is the parent of its target.
        if clean.is_symlink() {
            clean = clean.canonicalize().unwrap_or(clean);
        }
        clean.pop();
    }
    clean
}

/// Counts how often one walk has come to each folder through a link.
#[derive(Default)]
struct FolderLinks(Mutex<HashMap<PathBuf, usize>>);

impl FolderLinks {
    /// Folders that all link to each other have more paths than a walk could ever list.
    const MAX_VISITS: usize = 64;

    fn allows(&self, entry: &DirEntry) -> bool {
        if !entry.path_is_symlink() || !is_folder(entry) {
            return true;
        }
        let Ok(target) = entry.path().canonicalize() else { return false };
        let home = entry.path().parent().and_then(|parent| parent.canonicalize().ok());
        if home.is_none_or(|home| home.starts_with(&target)) {
            return false;
        }
        let mut visits = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let count = visits.entry(target).or_default();
        *count += 1;
        *count <= Self::MAX_VISITS
    }
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use tempfile::TempDir;

    use super::*;

    /// A text that starts with `-> ` makes a link.
    fn folder_with(files: &[(&str, &str)]) -> TempDir {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            match text.strip_prefix("-> ") {
                Some(target) => symlink(target, path).unwrap(),
                None => fs::write(path, text).unwrap(),
            }
        }
        folder
    }

    /// Walks the folder `root`.
    fn check_walk(files: &[(&str, &str)], ignored: Ignored, expected: &[&str]) {
        let folder = folder_with(files);
        let root = folder.path().join("root");
        let expected: Vec<_> = expected.iter().map(|name| root.join(name)).collect();
        assert_eq!(RealDisk.walk(&root, ignored).files, expected);
    }

    #[test]
    fn gitignore_counts_without_a_repository() {
        let files = [(".gitignore", "old"), ("root/old", ""), ("root/.new", "")];
        check_walk(&files, Ignored::Skip, &[".new"]);
        check_walk(&files, Ignored::Keep, &[".new", "old"]);
    }

    #[test]
    fn files_come_in_the_order_of_paths() {
        let files = [("root/a.b", ""), ("root/a/z", ""), ("root/a-b", ""), ("root/B", "")];
        check_walk(&files, Ignored::Keep, &["B", "a/z", "a-b", "a.b"]);
    }

    #[test]
    fn gitignore_above_a_repository_does_not_count() {
        let files = [(".gitignore", "*"), ("root/.git/HEAD", ""), ("root/a", "")];
        check_walk(&files, Ignored::Skip, &["a"]);
    }

    #[test]
    fn links_are_followed_but_not_in_circles() {
        let files = [
            ("common/a", ""),
            ("common/back", "-> ../root"),
            ("root/dangling", "-> nowhere"),
            ("root/file", "-> ../common/a"),
            ("root/folder", "-> ../common"),
            ("root/itself", "-> itself"),
            ("root/up", "-> .."),
        ];
        check_walk(&files, Ignored::Skip, &["dangling", "file", "folder/a", "itself"]);
    }

    #[test]
    fn only_regular_files_are_read() {
        let folder = TempDir::new().unwrap();
        let fifo = folder.path().join("fifo");
        assert!(std::process::Command::new("mkfifo").arg(&fifo).status().unwrap().success());
        for path in [fifo.as_path(), folder.path()] {
            assert_eq!(RealDisk.read(path).unwrap_err().to_string(), "it is not a regular file");
        }
    }

    #[test]
    fn reading_stops_just_past_the_limit() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(4 * MAX_FILE_BYTES as u64).unwrap();
        assert_eq!(RealDisk.read(file.path()).unwrap().len(), MAX_FILE_BYTES + 1);
    }

    #[test]
    fn dots_are_resolved_as_the_system_does() {
        let folder = folder_with(&[("a/b/c", ""), ("link", "-> a/b")]);
        let root = folder.path().canonicalize().unwrap();
        assert_eq!(absolute(&root.join("a/./../link/c")), root.join("link/c"));
        assert_eq!(absolute(&root.join("link/../x")), root.join("a/x"));
    }
}
