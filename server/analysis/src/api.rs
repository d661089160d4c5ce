//! The shape of the public interface, until the parts behind it exist.
#![allow(unused_variables)]

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Disk, Finding, RenderError, Rendered, Source, Span};

/// Open buffers over a disk. Every path is absolute and has no `.` or `..` in it.
pub struct Workspace {}

impl Workspace {
    pub fn new(disk: Arc<dyn Disk>) -> Workspace {
        Workspace {}
    }
    /// Opens or changes a buffer. The next parse reuses the tree of the last one.
    pub fn set_buffer(&mut self, source: Arc<Source>) {}
    pub fn close_buffer(&mut self, path: &Path) {}
    /// Drops all that was read from the disk.
    pub fn forget_disk(&mut self) {}
    /// Cheap. Later changes do not reach it.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {}
    }
}

#[derive(Clone)]
pub struct Snapshot {}

impl Snapshot {
    /// The text of a buffer, or else of the file.
    pub fn source(&self, path: &Path) -> Result<Arc<Source>, Finding> {
        unimplemented!()
    }
    /// Whether the file is a template.
    pub fn is_claimed(&self, path: &Path) -> bool {
        false
    }
    /// The files below `folder` that `check` has something to say about: templates and `prompt-lsp.toml`.
    pub fn discover(&self, folder: &Path) -> Vec<PathBuf> {
        Vec::new()
    }
    /// The findings of these files, of the partials they call, and of the config, schemas and samples
    /// they rest on (`Rule::InvalidConfig`), sorted by file and place. Any file may be given.
    pub fn check(&self, paths: &[PathBuf]) -> Vec<Finding> {
        Vec::new()
    }
    pub fn render(&self, path: &Path, data: Data<'_>) -> Result<Rendered, RenderFailure> {
        unimplemented!()
    }
    pub fn complete(&self, path: &Path, offset: usize) -> Vec<Completion> {
        Vec::new()
    }
    pub fn hover(&self, path: &Path, offset: usize) -> Option<Hover> {
        None
    }
}

/// The context of a render.
#[derive(Clone, Copy)]
pub enum Data<'a> {
    DefaultSample,
    Sample(&'a str),
    /// A JSON or YAML file with the whole context.
    File(&'a Arc<Source>),
}

pub enum RenderFailure {
    NotClaimed,
    UnknownSample {
        known: Vec<String>,
    },
    /// The config, a schema or the data has a mistake.
    BadInput(Vec<Finding>),
    /// The host would fail.
    Template(RenderError),
}

pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// The type or signature.
    pub detail: String,
    /// Markdown.
    pub documentation: Option<String>,
    /// What `text` replaces. It is on the cursor's line, and holds the cursor.
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CompletionKind {
    Local,
    Field,
    Function,
    Partial,
    Keyword,
}

pub struct Hover {
    pub span: Span,
    pub markdown: String,
}
