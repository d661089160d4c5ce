//! A disk in memory, for tests and fuzzers that call the analysis thousands of times.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::disk::{Child, Disk, FileKind};

/// A folder exists as long as a file is below it.
pub struct MemoryDisk {
    files: Mutex<BTreeMap<PathBuf, String>>,
    env: BTreeMap<String, String>,
}

impl MemoryDisk {
    pub fn new<'a>(
        files: impl IntoIterator<Item = (impl Into<PathBuf>, impl Into<String>)>,
        env: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> MemoryDisk {
        let files = files.into_iter().map(|(path, text)| (path.into(), text.into())).collect();
        let env = env.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        MemoryDisk { files: Mutex::new(files), env }
    }

    pub fn write(&self, path: impl Into<PathBuf>, text: impl Into<String>) {
        self.files().insert(path.into(), text.into());
    }

    /// Gives the text that the file had.
    pub fn remove(&self, path: &Path) -> Option<String> {
        self.files().remove(path)
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, String>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Disk for MemoryDisk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.files().get(path).ok_or(io::ErrorKind::NotFound)?.clone().into_bytes())
    }

    fn kind(&self, path: &Path) -> FileKind {
        match self.files().range(path.to_owned()..).next() {
            Some((file, _)) if file == path => FileKind::File,
            Some((file, _)) if file.starts_with(path) => FileKind::Folder,
            _ => FileKind::Missing,
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Child>> {
        let child = |file: &PathBuf| {
            let mut steps = file.strip_prefix(folder).ok()?.iter();
            let name = steps.next()?.to_owned();
            Some(Child { name, is_folder: steps.next().is_some(), is_link: false })
        };
        let mut children: Vec<Child> = self.files().keys().filter_map(child).collect();
        children.dedup();
        if children.is_empty() { Err(io::ErrorKind::NotFound.into()) } else { Ok(children) }
    }

    fn env(&self, name: &str) -> Option<String> {
        self.env.get(name).cloned()
    }
}
