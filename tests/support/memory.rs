//! A disk in memory, for tests that call the analysis thousands of times.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use prompt_lsp_analysis::{Disk, Entry, Ignored, Listing, Workspace};

/// A workspace with these files, whose names are relative to [`path`]'s root.
pub(crate) fn workspace(
    files: impl IntoIterator<Item = (impl AsRef<Path>, impl Into<String>)>,
) -> Workspace {
    workspace_with_env(files, &[])
}

pub(crate) fn workspace_with_env(
    files: impl IntoIterator<Item = (impl AsRef<Path>, impl Into<String>)>,
    env: &[(&str, &str)],
) -> Workspace {
    let env = env.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
    let files = files.into_iter().map(|(name, text)| (path(name), text.into())).collect();
    Workspace::new(Arc::new(MemoryDisk { files, env }))
}

pub(crate) fn path(name: impl AsRef<Path>) -> PathBuf {
    Path::new(if cfg!(windows) { r"C:\project" } else { "/project" }).join(name)
}

struct MemoryDisk {
    files: BTreeMap<PathBuf, String>,
    env: BTreeMap<String, String>,
}

impl Disk for MemoryDisk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.files.get(path).ok_or(io::ErrorKind::NotFound)?.clone().into_bytes())
    }

    fn entry(&self, path: &Path) -> Entry {
        if self.files.contains_key(path) {
            Entry::File
        } else if self.files.keys().any(|file| file.starts_with(path)) {
            Entry::Folder
        } else {
            Entry::Missing
        }
    }

    fn walk(&self, folder: &Path, _: Ignored) -> Listing {
        let files = self.files.keys().filter(|file| file.starts_with(folder)).cloned().collect();
        Listing { files, unlistable: Vec::new() }
    }

    fn env(&self, name: &str) -> Option<String> {
        self.env.get(name).cloned()
    }
}
