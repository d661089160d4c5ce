//! All that decides how one file is checked and rendered.

mod entry;
mod partials;
mod samples;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use self::partials::{PartialSet, StandIn};
pub(crate) use self::samples::Sample;
use crate::config::{CONFIG_NAME, Config, Role};
use crate::disk::Ignored;
use crate::finding::Finding;
use crate::host::Host;
use crate::rules::Levels;
use crate::syntax::Syntax;
use crate::types::Type;
use crate::workspace::Snapshot;

/// Cheap to clone.
#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) syntax: Arc<dyn Syntax>,
    pub(crate) host: Option<&'static dyn Host>,
    pub(crate) role: Role,
    /// The folder that holds every template that can call this one.
    pub(crate) root: Option<Arc<Path>>,
    /// The index of the config entry that claims the file.
    pub(crate) entry: Option<usize>,
    pub(crate) context: Type,
    pub(crate) samples: Arc<[Sample]>,
    /// Paths with dots between their names.
    pub(crate) required: Arc<[String]>,
    pub(crate) partials: PartialSet,
    pub(crate) levels: Levels,
    /// The mistakes in the schema and the samples.
    pub(crate) problems: Arc<[Finding]>,
}

impl Setup {
    /// An engine, and nothing known about the data.
    pub(crate) fn new(syntax: Arc<dyn Syntax>) -> Setup {
        Setup {
            syntax,
            host: None,
            role: Role::Template,
            root: None,
            entry: None,
            context: Type::UNKNOWN,
            samples: Arc::default(),
            required: Arc::default(),
            partials: PartialSet::default(),
            levels: Levels::default(),
            problems: Arc::default(),
        }
    }
}

impl Snapshot {
    /// Whether the file is a template.
    pub fn is_claimed(&self, path: &Path) -> bool {
        self.config_for(path).is_some_and(|config| config.entry_for(path).is_some())
    }

    /// The files below `folder` that `check` has something to say about.
    pub fn discover(&self, folder: &Path) -> Vec<PathBuf> {
        let files = self.files_below(folder, Ignored::Skip);
        let wanted =
            files.iter().filter(|path| path.ends_with(CONFIG_NAME) || self.is_claimed(path));
        let mut found: Vec<PathBuf> = wanted.cloned().collect();
        // A broken config above the folder hides its templates, and must not pass for an empty project.
        if let Some(config) = self.config_for(folder).filter(|config| !config.problems.is_empty()) {
            found.push(config.source.path().to_owned());
        }
        found
    }

    pub(crate) fn setup(&self, path: &Path) -> Option<Setup> {
        let config = self.config_for(path)?;
        let (index, role) = config.entry_for(path)?;
        let mut setup = Setup { role, ..Setup::clone(&self.entry_setup(&config, index)) };
        if !config.is_partial(path) {
            setup.root = None;
        }
        Some(setup)
    }

    /// What all the files of one entry share.
    pub(crate) fn entry_setup(&self, config: &Config, index: usize) -> Arc<Setup> {
        let path = config.source.path();
        self.remember((path.to_owned(), index), || {
            // Reading the config again ties the result to its buffer.
            self.config_for(path);
            entry::setup(self, config, index)
        })
    }
}
