//! Pairs templates with their records.

use std::path::{Path, PathBuf};

use base::finding::Finding;
use db::Snapshot;
use serde_json::Value;
use template::checker::Role;

use super::super::LoopHandlebars;
use super::reader;
use crate::binding::Host;
use crate::config::{EngineName, Entry, config_for};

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

pub fn is_loop_record(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(SUFFIX.as_bytes())
}

/// Whether the file is a record or the state of a sync, and so no template.
pub(in super::super) fn is_loop_data(path: &Path) -> bool {
    is_loop_record(path) || path.ends_with(LOOP_STATE_NAME)
}

pub(super) fn is_loop_entry(entry: &Entry) -> bool {
    matches!(&entry.engine, Some(EngineName::Host(name)) if name.get_ref() == LoopHandlebars.name())
}

/// The templates of the host `loop-handlebars` among `files`, in the same order.
pub fn loop_templates(snapshot: &Snapshot, files: &[PathBuf]) -> Vec<LoopTemplate> {
    let with_record = |path: &PathBuf| {
        let record_path = loop_record_path(path);
        let read = || reader::parse(snapshot, &record_path).map(|(_, root)| root.to_json());
        let record = snapshot.has_file(&record_path).then(read);
        LoopTemplate { path: path.clone(), record_path, record }
    };
    files.iter().filter(|path| is_loop_template(snapshot, path)).map(with_record).collect()
}

/// Whether the config makes a template of `loop-handlebars` of `path`, which need not exist.
pub fn is_loop_template(snapshot: &Snapshot, path: &Path) -> bool {
    !is_loop_data(path)
        && config_for(snapshot, path).is_some_and(|config| {
            config.entry_for(path).is_some_and(|(index, role)| {
                role == Role::Template && is_loop_entry(&config.entries[index])
            })
        })
}
