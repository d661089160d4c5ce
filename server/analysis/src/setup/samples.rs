//! The data that previews use.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use super::Setup;
use crate::checker::Use;
use crate::config::{Config, Entry};
use crate::context::{generate, usage};
use crate::data::{self, Node};
use crate::disk::Ignored;
use crate::finding::{Finding, Severity};
use crate::paths;
use crate::source::Source;
use crate::workspace::Snapshot;

#[derive(Clone)]
pub(crate) struct Sample {
    pub(crate) name: Arc<str>,
    pub(crate) data: Arc<Value>,
}

impl Sample {
    pub(crate) fn new(name: &str, data: Value) -> Sample {
        Sample { name: name.into(), data: Arc::new(data) }
    }

    /// A sample that a host brings along.
    pub(crate) fn bundled(name: &str, json: &str) -> Sample {
        Sample::new(name, serde_json::from_str(json).expect("bundled samples are valid JSON"))
    }
}

impl Setup {
    /// At least one. With none on file or from the host, one is made from the context and its `uses`.
    pub(crate) fn samples_or_generated(&self, uses: impl FnOnce() -> Vec<Use>) -> Arc<[Sample]> {
        if !self.samples.is_empty() && self.defaults.is_none() {
            return Arc::clone(&self.samples);
        }
        let context = usage::fill_in(&self.context, &uses());
        let mut data = generate::sample(&context);
        let Some(defaults) = &self.defaults else {
            return Arc::new([Sample::new("generated", data)]);
        };
        overlay(&mut data, defaults);
        [Sample::new("default", data)].into_iter().chain(self.samples.iter().cloned()).collect()
    }
}

fn overlay(data: &mut Value, given: &Value) {
    match (data, given) {
        (Value::Object(fields), Value::Object(given)) => {
            for (key, value) in given {
                overlay(fields.entry(key).or_insert(Value::Null), value);
            }
        }
        (data, _) => data.clone_from(given),
    }
}

pub(super) fn from_file(source: &Source, node: &Node) -> Sample {
    Sample::new(&source.path().file_stem().unwrap_or_default().to_string_lossy(), node.to_json())
}

/// The entry's sample files, in the order of its globs.
pub(super) fn read(
    snapshot: &Snapshot,
    config: &Config,
    entry: &Entry,
    problems: &mut Vec<Finding>,
) -> Vec<(Arc<Source>, Node)> {
    let mut samples: Vec<(Arc<Source>, Node)> = Vec::new();
    for pattern in entry.samples.iter() {
        let written = &pattern.written;
        let is_folder = snapshot.disk().entry(&pattern.base) == crate::Entry::Folder;
        let paths: Vec<PathBuf> = if pattern.has_wildcard() || is_folder {
            let files = snapshot.files_below(&pattern.base, Ignored::Keep);
            let is_sample = |path: &&PathBuf| pattern.matches(path) && !paths::is_clutter(path);
            files.iter().filter(is_sample).cloned().collect()
        } else {
            vec![pattern.base.clone()]
        };
        if paths.is_empty() {
            problems.push(config.remark(written, format!("no file matches `{written}`")));
        }
        for path in paths {
            if samples.iter().any(|(source, _)| source.path() == path) {
                continue;
            }
            let source = snapshot.source(&path).map_err(|cause| {
                let shown = path.strip_prefix(&config.root).unwrap_or(&path).display();
                config.problem(written, format!("`{shown}`: {}", cause.message))
            });
            match source.and_then(|source| Ok((Arc::clone(&source), data::parse(&source)?))) {
                Ok(sample) => samples.push(sample),
                Err(problem) => problems.push(problem.with_severity(Severity::Error)),
            }
        }
    }
    samples
}
