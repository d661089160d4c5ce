//! Pairs templates with their records.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::super::LoopHandlebars;
use crate::config::Role;
use crate::data;
use crate::disk::Ignored;
use crate::finding::Finding;
use crate::host::Host;
use crate::rules::Rule;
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

const SUFFIX: &str = ".loop.json";

/// `NAME.loop.json`, for `NAME.hbs` or any other extension.
pub fn loop_record_path(template: &Path) -> PathBuf {
    template.with_extension(&SUFFIX[1..])
}

pub(crate) fn is_record(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(SUFFIX.as_bytes())
}

impl Snapshot {
    /// The templates of the host `loop-handlebars` below `folder`, sorted by path.
    pub fn loop_templates(&self, folder: &Path) -> Vec<LoopTemplate> {
        let files = self.files_below(folder, Ignored::Skip);
        let with_record = |path: &PathBuf| {
            let record_path = loop_record_path(path);
            let record = self.has_file(&record_path).then(|| {
                let node = data::parse(&self.source(&record_path)?);
                Ok(node.map_err(|it| Finding { rule: Rule::HostConfig, ..it })?.to_json())
            });
            LoopTemplate { path: path.clone(), record_path, record }
        };
        files.iter().filter(|path| self.is_loop_template(path)).map(with_record).collect()
    }

    /// Whether the config makes a template of `loop-handlebars` of `path`, which need not exist.
    pub fn is_loop_template(&self, path: &Path) -> bool {
        self.config_for(path).is_some_and(|config| {
            config.entry_for(path).is_some_and(|(index, role)| {
                role == Role::Template
                    && config.entries[index].engine.name() == LoopHandlebars.name()
            })
        })
    }
}
