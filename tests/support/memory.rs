//! Workspaces in memory, for tests that call the analysis thousands of times.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use db::{MemoryDisk, Workspace};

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
    let files = files.into_iter().map(|(name, text)| (path(name), text));
    Workspace::new(Arc::new(MemoryDisk::new(files, env.iter().copied())))
}

pub(crate) fn path(name: impl AsRef<Path>) -> PathBuf {
    Path::new(if cfg!(windows) { r"C:\project" } else { "/project" }).join(name)
}
