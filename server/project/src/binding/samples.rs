//! The data that previews use.

use std::sync::Arc;

use base::finding::Finding;
use serde_json::Value;
use template::checker::Need;
use template::sample::merge::overlay;
use template::sample::{generate, usage};

use crate::binding::Binding;

#[derive(Clone)]
pub struct Sample {
    pub name: Arc<str>,
    pub data: Arc<Value>,
}

/// A sample file that cannot be used.
#[derive(Clone)]
pub struct BrokenSample {
    pub name: Arc<str>,
    /// Its index among all the entry's samples.
    pub position: usize,
    pub problem: Finding,
}

impl Sample {
    pub fn new(name: &str, data: Value) -> Sample {
        Sample { name: name.into(), data: Arc::new(data) }
    }

    /// A sample that a host brings along.
    pub fn bundled(name: &str, json: &str) -> Sample {
        Sample::new(name, serde_json::from_str(json).expect("bundled samples are valid JSON"))
    }
}

impl Binding {
    /// Gives at least one sample. If neither a file nor the host has one, it is generated from the
    /// context and the `needs`.
    pub(crate) fn samples_or_generated(&self, needs: impl FnOnce() -> Vec<Need>) -> Arc<[Sample]> {
        if !self.samples.is_empty() && self.defaults.is_none() {
            return Arc::clone(&self.samples);
        }
        let context = usage::fill_in(&self.context, needs());
        let mut data = generate::sample(&context);
        let Some(defaults) = &self.defaults else {
            return Arc::new([Sample::new("generated", data)]);
        };
        overlay(&mut data, defaults);
        [Sample::new("default", data)].into_iter().chain(self.samples.iter().cloned()).collect()
    }
}
