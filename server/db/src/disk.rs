//! The analysis reads nothing itself. Its caller lends it a disk.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

/// Files and the environment. Every path is absolute and has no `.` or `..` in it.
pub trait Disk: Send + Sync {
    /// The content of a regular file. Of a file over the size limit, one byte more than that limit.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// What is at `path`, after following links.
    fn kind(&self, path: &Path) -> FileKind;

    /// What is directly in `folder`, sorted by name.
    fn list(&self, folder: &Path) -> io::Result<Vec<Child>>;

    /// Where `path` really is, after following every link in it.
    fn real_path(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn env(&self, name: &str) -> Option<String>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileKind {
    Missing,
    File,
    Folder,
    /// A symbolic link that leads nowhere.
    BrokenLink,
}

/// One name in a folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Child {
    pub name: OsString,
    /// It is a folder, or a link to one.
    pub is_folder: bool,
    pub is_link: bool,
}

/// Which method of a [`Disk`] was asked about a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    Read,
    Kind,
    List,
}

impl Question {
    pub const ALL: [Question; 3] = [Question::Read, Question::Kind, Question::List];
}
