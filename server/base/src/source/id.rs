//! The name of a template.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ecow::EcoString;

use crate::paths;

/// A whole file, or the text that a key names inside one. Users write it as `FILE` or `FILE#KEY`.
#[derive(Clone)]
pub struct TemplateId {
    pub file: Arc<Path>,
    pub key: Option<EcoString>,
}

impl TemplateId {
    pub fn inside(file: &Path, key: &str) -> TemplateId {
        TemplateId { file: file.into(), key: Some(key.into()) }
    }

    /// The path of a template that is a whole file.
    pub fn as_file(&self) -> Option<&Path> {
        self.key.is_none().then_some(&self.file)
    }

    /// `FILE` or `FILE#KEY`, where `file` is how the caller spells the path.
    pub fn spelled_with(&self, file: impl fmt::Display) -> String {
        match &self.key {
            Some(key) => format!("{file}#{key}"),
            None => file.to_string(),
        }
    }

    /// The key, or else the name of the file.
    pub fn short_name(&self) -> Cow<'_, str> {
        let file_name = || self.file.file_name().unwrap_or_default().to_string_lossy();
        self.key.as_deref().map_or_else(file_name, Cow::Borrowed)
    }

    /// Paths here are normal, so their bytes tell them apart, and far sooner than their components.
    fn parts(&self) -> (&std::ffi::OsStr, Option<&str>) {
        (self.file.as_os_str(), self.key.as_deref())
    }
}

impl From<&Path> for TemplateId {
    fn from(file: &Path) -> TemplateId {
        TemplateId { file: file.into(), key: None }
    }
}

impl From<PathBuf> for TemplateId {
    fn from(file: PathBuf) -> TemplateId {
        TemplateId { file: file.into(), key: None }
    }
}

impl PartialEq for TemplateId {
    fn eq(&self, other: &TemplateId) -> bool {
        self.parts() == other.parts()
    }
}

impl Eq for TemplateId {}

impl Hash for TemplateId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.parts().hash(state);
    }
}

impl Ord for TemplateId {
    fn cmp(&self, other: &TemplateId) -> Ordering {
        paths::order(&self.file, &other.file).then_with(|| self.key.cmp(&other.key))
    }
}

impl PartialOrd for TemplateId {
    fn partial_cmp(&self, other: &TemplateId) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for TemplateId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.spelled_with(self.file.display()))
    }
}
