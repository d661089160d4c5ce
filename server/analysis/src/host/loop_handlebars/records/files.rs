//! Pairs templates with their records.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::super::LoopHandlebars;
use super::reader;
use crate::config::{Entry, Role};
use crate::finding::Finding;
use crate::host::Host;
use crate::workspace::Snapshot;

/// A template of the host `loop-handlebars`.
pub struct LoopTemplate {
    pub path: PathBuf,
    /// Where its record is, or would be.
    pub record_path: PathBuf,
    /// The record as it is written, or why it is not JSON. `None` if there is no such file.
    /// `Snapshot::check` tells whether the API would accept it.
    pub record: Option<Result<Value, Finding>>,
}

/// The file in which `loop pull` and `loop push` keep their state. It is never a template.
pub const LOOP_STATE_NAME: &str = ".loop-sync.json";

const SUFFIX: &str = ".loop.json";

/// `NAME.loop.json`, for `NAME.hbs` or any other extension.
pub fn loop_record_path(template: &Path) -> PathBuf {
    template.with_extension(&SUFFIX[1..])
}

pub fn is_record(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(SUFFIX.as_bytes())
}

pub(super) fn is_loop_entry(entry: &Entry) -> bool {
    entry.engine.name() == LoopHandlebars.name()
}

impl Snapshot {
    /// The templates of the host `loop-handlebars` below `folder`, sorted by path.
    pub fn loop_templates(&self, folder: &Path) -> Vec<LoopTemplate> {
        let files = self.discover(folder);
        let with_record = |path: &PathBuf| {
            let record_path = loop_record_path(path);
            let read = || reader::parse(self, &record_path).map(|(_, root)| root.to_json());
            let record = self.has_file(&record_path).then(read);
            LoopTemplate { path: path.clone(), record_path, record }
        };
        files.iter().filter(|path| self.is_loop_template(path)).map(with_record).collect()
    }

    /// Whether the config makes a template of `loop-handlebars` of `path`, which need not exist.
    pub fn is_loop_template(&self, path: &Path) -> bool {
        self.config_for(path).is_some_and(|config| {
            config.entry_for(path).is_some_and(|(index, role)| {
                role == Role::Template && is_loop_entry(&config.entries[index])
            })
        })
    }
}
