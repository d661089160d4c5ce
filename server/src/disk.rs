//! The real file system and environment, as the analysis sees them.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use base::limits::MAX_FILE_BYTES;
use base::paths::is_dotenv;
use db::{Child, Disk, FileKind};

pub(crate) const LINK_TO_DOTENV: &str = "it is a link to a dotenv file, which may hold secrets";
pub(crate) const NOT_REGULAR: &str = "it is not a regular file";

pub(crate) struct RealDisk;

static FILES_READ: AtomicUsize = AtomicUsize::new(0);

/// How often this process has read a file.
pub(crate) fn files_read() -> usize {
    FILES_READ.load(Ordering::Relaxed)
}

impl Disk for RealDisk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        read_unless_link(path).map_or_else(|| read_link_target(path), |file| Ok(file?.0))
    }

    fn kind(&self, path: &Path) -> FileKind {
        match fs::symlink_metadata(path) {
            Err(_) => FileKind::Missing,
            Ok(own) if own.is_dir() || own.is_symlink() && path.is_dir() => FileKind::Folder,
            Ok(own) if own.is_symlink() && !path.exists() => FileKind::BrokenLink,
            Ok(_) => FileKind::File,
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Child>> {
        let child = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            let kind = entry.file_type()?;
            let is_folder = kind.is_dir() || kind.is_symlink() && entry.path().is_dir();
            Ok(Child { name: entry.file_name(), is_folder, is_link: kind.is_symlink() })
        };
        let mut children = fs::read_dir(folder)?.map(child).collect::<io::Result<Vec<_>>>()?;
        children.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(children)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }

    fn env(&self, name: &str) -> Option<String> {
        std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
    }
}

/// The content and the metadata of a regular file. A link gives nothing.
pub(crate) fn read_unless_link(path: &Path) -> Option<io::Result<(Vec<u8>, Metadata)>> {
    let read = |mut file: File| {
        let metadata = regular(file.metadata()?)?;
        let mut bytes = vec![0; metadata.len().min(MAX_FILE_BYTES as u64 + 1) as usize];
        file.read_exact(&mut bytes)?;
        FILES_READ.fetch_add(1, Ordering::Relaxed);
        Ok((bytes, metadata))
    };
    Some(open_unless_link(path)?.and_then(read))
}

pub(crate) fn read_link_target(link: &Path) -> io::Result<Vec<u8>> {
    let target = link.canonicalize()?;
    if is_dotenv(&target) {
        return Err(io::Error::other(LINK_TO_DOTENV));
    }
    // A link may lead to a device, which must not even be opened.
    regular(target.metadata()?)?;
    let file = read_unless_link(&target).ok_or_else(|| io::Error::other(NOT_REGULAR))?;
    Ok(file?.0)
}

fn regular(metadata: Metadata) -> io::Result<Metadata> {
    if metadata.is_file() { Ok(metadata) } else { Err(io::Error::other(NOT_REGULAR)) }
}

/// Looks the path up just once, and does not wait for the writer of a FIFO.
#[cfg(unix)]
fn open_unless_link(path: &Path) -> Option<io::Result<File>> {
    use std::os::unix::fs::OpenOptionsExt;
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    let file = File::options().read(true).custom_flags(flags).open(path);
    // Systems differ in the error that they give for a link.
    let may_be_link = file.as_ref().is_err_and(|it| it.kind() != io::ErrorKind::NotFound);
    (!may_be_link || !path.is_symlink()).then_some(file)
}

#[cfg(not(unix))]
fn open_unless_link(path: &Path) -> Option<io::Result<File>> {
    (!path.is_symlink()).then(|| File::open(path))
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

/// Those of `folders` that can be a project's. Searching all of a home folder for calls would take minutes.
pub(crate) fn working_folders(folders: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let shared = [std::env::home_dir(), Some(std::env::temp_dir())];
    let is_too_wide = |folder: &PathBuf| shared.iter().flatten().any(|it| it.starts_with(folder));
    folders.into_iter().filter(|folder| !is_too_wide(folder)).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;
    use std::sync::Arc;

    use db::{Ignored, Workspace};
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
        let snapshot = Workspace::new(Arc::new(RealDisk)).snapshot();
        assert_eq!(*snapshot.files_below(&root, ignored), expected);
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
        let link = folder.path().join("link");
        symlink(&fifo, &link).unwrap();
        for path in [&fifo, &link, folder.path()] {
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
