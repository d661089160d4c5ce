//! Paths as the user types and reads them.

use std::path::{Component, Path, PathBuf};

use anyhow::Context;
use prompt_lsp_analysis::Location;

use super::format::human::harmless;
use super::format::line_and_column;
use crate::disk::absolute;

/// The absolute form of a path from the command line. A link that leads nowhere counts as there.
pub(super) fn existing(path: &Path) -> anyhow::Result<PathBuf> {
    path.symlink_metadata().with_context(|| format!("cannot open {}", quoted(path)))?;
    Ok(absolute(path))
}

/// A path for the middle of a message.
pub(super) fn quoted(path: &Path) -> String {
    format!("`{}`", harmless(&path.to_string_lossy()))
}

/// The folder that paths in the output start from.
pub(super) struct WorkingFolder(PathBuf);

impl WorkingFolder {
    pub(super) fn current() -> WorkingFolder {
        WorkingFolder(absolute(Path::new(".")))
    }

    /// `file:line:column`
    pub(super) fn place(&self, location: &Location) -> String {
        let (line, column) = line_and_column(&location.source, location.span.start);
        format!("{}:{line}:{column}", self.relative(location.path()))
    }

    /// The way to `path`, with `/` on every system.
    pub(super) fn relative(&self, path: &Path) -> String {
        let pairs = self.0.components().zip(path.components());
        let shared = pairs.take_while(|(ours, theirs)| ours == theirs).count();
        // No way leads to another drive, or to the name of a stand-in.
        if shared == 0 {
            return path.to_string_lossy().into_owned();
        }
        let up = self.0.components().skip(shared).map(|_| Component::ParentDir);
        let steps = up.chain(path.components().skip(shared));
        steps.map(|step| step.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
    }
}
