//! The analysis reads nothing itself. Its caller lends it a disk.

use std::io;
use std::path::{Path, PathBuf};

/// Files and the environment. Every path is absolute and has no `.` or `..` in it.
pub trait Disk: Send + Sync {
    /// The content of a regular file. Of a larger one, one byte more than [`MAX_FILE_BYTES`](crate::MAX_FILE_BYTES).
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// What is at `path`, after following links.
    fn entry(&self, path: &Path) -> Entry;

    /// What lies below `folder`. Hidden files count, and `.git` does not.
    fn walk(&self, folder: &Path, ignored: Ignored) -> Listing;

    /// Where `path` really is, after following every link in it.
    fn real_path(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn env(&self, name: &str) -> Option<String>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// Everything that is no folder, sorted.
    pub files: Vec<PathBuf>,
    /// The folders whose content is missing from `files`, each with the system's reason.
    pub unlistable: Vec<(PathBuf, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Missing,
    File,
    Folder,
    /// A symbolic link that leads nowhere.
    BrokenLink,
}

/// What a walk does with the files that `.gitignore` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ignored {
    Skip,
    Keep,
}
