//! Workspaces in memory, for tests.

use std::path::Path;
use std::sync::Arc;

use db::{MemoryDisk, Snapshot, Workspace};

/// The folder that holds the files.
pub(crate) fn root() -> &'static Path {
    Path::new("/project")
}

pub(crate) fn snapshot(files: &[(&str, &str)]) -> Snapshot {
    let files = files.iter().map(|&(path, text)| (root().join(path), text));
    Workspace::new(Arc::new(MemoryDisk::new(files, []))).snapshot()
}
