//! All that decides how one file is checked and rendered.

mod claims;
mod entry;
mod partials;
mod program_context;
mod registry;
mod samples;

use std::path::Path;
use std::sync::Arc;

pub(crate) use self::partials::{PartialSet, StandIn, name_without_extension};
pub(crate) use self::registry::{Registered, Registrations, Registry};
pub(crate) use self::samples::Sample;
use crate::config::Role;
use crate::finding::Finding;
use crate::host::Host;
use crate::rules::Levels;
use crate::source::{Location, Source};
use crate::syntax::{Syntax, Template};
use crate::types::Type;

/// Cheap to clone.
#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) syntax: Arc<dyn Syntax>,
    /// The name of the host, or else of the syntax.
    pub(crate) engine: &'static str,
    pub(crate) host: Option<&'static dyn Host>,
    pub(crate) role: Role,
    /// If other templates can call this one, the folder that holds them all.
    pub(crate) root: Option<Arc<Path>>,
    /// The index of the config entry that claims the file.
    pub(crate) entry: Option<usize>,
    /// The template itself, where its path is not that of a file.
    pub(crate) text: Option<Arc<Source>>,
    pub(crate) context: Type,
    /// Where the context comes from, and what of it could not be read. `doctor` shows these.
    pub(crate) context_notes: Arc<[Note]>,
    pub(crate) samples: Arc<[Sample]>,
    /// Values that the template itself suggests. Made whole, they are the first sample.
    pub(crate) defaults: Option<Arc<serde_json::Value>>,
    /// Paths with dots between their names.
    pub(crate) required: Arc<[String]>,
    pub(crate) partials: PartialSet,
    pub(crate) registry: Option<Registry>,
    pub(crate) max_tokens: Option<usize>,
    pub(crate) levels: Levels,
    /// The mistakes in the schema and the samples.
    pub(crate) problems: Arc<[Finding]>,
}

/// A remark on why a file is treated as it is.
#[derive(Clone)]
pub struct Note {
    /// Plain text. It may quote the user's text.
    pub text: String,
    pub location: Option<Location>,
}

impl Setup {
    /// An engine, and nothing known about the data.
    pub(crate) fn new(syntax: Arc<dyn Syntax>) -> Setup {
        Setup {
            syntax,
            engine: "",
            host: None,
            role: Role::Template,
            root: None,
            entry: None,
            text: None,
            context: Type::UNKNOWN,
            context_notes: Arc::default(),
            samples: Arc::default(),
            defaults: None,
            required: Arc::default(),
            partials: PartialSet::default(),
            registry: None,
            max_tokens: None,
            levels: Levels::default(),
            problems: Arc::default(),
        }
    }

    pub(crate) fn add_front_matter(&mut self, template: &Template) {
        if let (Some(host), Some(Ok(settings))) = (self.host, &template.front_matter) {
            host.adapt_to_front_matter(&template.source, settings, self);
        }
    }
}

impl Note {
    pub(crate) fn new(text: impl Into<String>) -> Note {
        Note { text: text.into(), location: None }
    }

    pub(crate) fn at(location: Location, text: impl Into<String>) -> Note {
        Note { text: text.into(), location: Some(location) }
    }
}
