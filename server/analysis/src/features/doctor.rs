//! Tells what applies to a file or a project, and why.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::config::{CONFIG_NAME, Config, Entry, Role};
use crate::finding::Finding;
use crate::host::HOSTS;
use crate::rules::Rule;
use crate::setup::{Note, Setup};
use crate::source::Location;
use crate::workspace::Snapshot;

/// What one file is to us.
pub enum Diagnosis {
    Template(Box<Profile>),
    /// A host's file that is no template, and the templates that it names or holds.
    Companion {
        host: &'static str,
        templates: Vec<PathBuf>,
        findings: Vec<Finding>,
    },
    /// With no reason, no entry of the nearest config has to do with the file.
    Unclaimed {
        config: Option<PathBuf>,
        reason: Option<Note>,
    },
}

/// All that decides how a template is checked.
#[derive(Default)]
pub struct Profile {
    pub engine: &'static str,
    pub is_host: bool,
    pub reasons: Vec<Note>,
    /// The outermost templates that call it.
    pub callers: Vec<PathBuf>,
    /// Where the context comes from.
    pub context: Vec<Note>,
    /// The names at the top of the context.
    pub names: Vec<String>,
    /// The default first.
    pub samples: Vec<String>,
    /// Each name with its file. A host's stand-in has none.
    pub partials: Vec<(String, Option<PathBuf>)>,
    pub required: Vec<String>,
    pub max_tokens: Option<usize>,
    pub helpers: Vec<String>,
    /// Each option of the engine, with its value as in TOML.
    pub options: Vec<(&'static str, String)>,
    /// The levels that the config sets.
    pub levels: Vec<(Rule, &'static str)>,
}

/// The templates below a folder, by what claims them.
#[derive(Default)]
pub struct Survey {
    pub configs: BTreeMap<PathBuf, Vec<EntrySurvey>>,
    /// How many templates each host claims with no entry.
    pub hosts: BTreeMap<&'static str, usize>,
    pub problems: Vec<Finding>,
}

pub struct EntrySurvey {
    pub location: Location,
    pub engine: &'static str,
    pub globs: Vec<String>,
    pub templates: usize,
    pub partials: usize,
    /// How many of the files that it matches go to a later entry.
    pub overridden: usize,
}

impl Snapshot {
    pub fn diagnose(&self, path: &Path) -> Diagnosis {
        if let Some(setup) = self.setup(path) {
            return Diagnosis::Template(Box::new(self.profile(path, &setup)));
        }
        if let Some((host, it)) = HOSTS.iter().find_map(|it| Some((it, it.companion(self, path)?)))
        {
            let (templates, findings) = (it.templates, it.findings);
            return Diagnosis::Companion { host: host.name(), templates, findings };
        }
        let config = self.config_for(path);
        Diagnosis::Unclaimed {
            reason: self.why_unclaimed(path),
            config: config.map(|config| config.source.path().to_owned()),
        }
    }

    /// The mistakes in the config of a file, and in the schema and samples that the file rests on.
    pub fn setup_problems(&self, path: &Path) -> Vec<Finding> {
        let mut problems = self.config_findings(path);
        problems.extend(self.setup(path).iter().flat_map(|it| it.problems.iter().cloned()));
        problems
    }

    pub fn survey(&self, folder: &Path) -> Survey {
        let files = self.discover(folder);
        let mut survey = Survey::default();
        let mut templates = BTreeSet::new();
        // The folder's own config counts even if it claims nothing here.
        for path in files.iter().chain([&folder.join(CONFIG_NAME)]) {
            if let Some(config) = self.config_for(path) {
                let entries = survey.configs.entry(config.source.path().to_owned());
                let entries =
                    entries.or_insert_with(|| config.entries.iter().map(EntrySurvey::of).collect());
                count(&config, path, entries);
            }
            templates.insert(path.clone());
            templates.extend(self.companion(path).unwrap_or_default().templates);
        }
        for setup in templates.iter().filter_map(|path| self.setup(path)) {
            if setup.entry.is_none() {
                *survey.hosts.entry(setup.engine).or_default() += 1;
            }
        }
        survey.problems = self.check(&Vec::from_iter(survey.configs.keys().cloned()));
        let companions = files.iter().filter_map(|path| self.companion(path));
        survey.problems.extend(companions.flat_map(|it| it.findings));
        survey
    }

    fn profile(&self, path: &Path, setup: &Setup) -> Profile {
        let fields = setup.context.as_record().into_iter().flat_map(|it| it.fields.keys());
        let partials = BTreeSet::from_iter(setup.partials.names(self));
        let with_path = |name: String| (name.clone(), setup.partials.path_of(self, &name));
        let roots = self.roots_of(path);
        let mut profile = Profile {
            engine: setup.engine,
            is_host: setup.host.is_some(),
            callers: roots.iter().filter(|root| *root != path).cloned().collect(),
            context: context_notes(setup),
            names: fields.map(|name| name.to_string()).collect(),
            samples: self.status(path).map(|status| status.samples).unwrap_or_default(),
            partials: partials.into_iter().map(with_path).collect(),
            required: setup.required.to_vec(),
            max_tokens: setup.max_tokens,
            levels: setup.levels.names(),
            ..Profile::default()
        };
        if let Some((config, index)) = self.config_for(path).zip(setup.entry) {
            let entry = &config.entries[index];
            profile.reasons.extend(entry.reason(&config, path));
            profile.helpers = entry.written.helpers.iter().map(ToString::to_string).collect();
            profile.options = entry.option_values();
        }
        if let Some(host) = setup.host {
            let description = host.describe(self, path);
            profile.reasons.extend(description.reasons);
            profile.names.extend(description.names);
            profile.required.extend(description.required);
        }
        if setup.role == Role::Partial || !roots.iter().any(|root| root == path) {
            let text = match profile.callers.is_empty() {
                true => "unknown, since no template calls this partial",
                false => "that of each call",
            };
            // The entry's data and demands are for the outermost templates.
            (profile.context, profile.names) = (vec![Note::new(text)], Vec::new());
            (profile.samples, profile.required) = (Vec::new(), Vec::new());
        }
        profile
    }
}

impl EntrySurvey {
    fn of(entry: &Entry) -> EntrySurvey {
        EntrySurvey {
            location: entry.location.clone(),
            engine: entry.engine.name(),
            globs: entry.written.files.iter().map(ToString::to_string).collect(),
            templates: 0,
            partials: 0,
            overridden: 0,
        }
    }
}

fn count(config: &Config, path: &Path, surveys: &mut [EntrySurvey]) {
    let Some((index, role)) = config.entry_for(path) else { return };
    match role {
        Role::Template => surveys[index].templates += 1,
        Role::Partial => surveys[index].partials += 1,
    }
    for (entry, survey) in config.entries.iter().zip(&mut surveys[..index]) {
        survey.overridden += usize::from(entry.lists(path));
    }
}

fn context_notes(setup: &Setup) -> Vec<Note> {
    match (&*setup.context_notes, setup.host) {
        ([], Some(_)) => vec![Note::new("the host's own")],
        ([], None) => vec![Note::new(
            "not declared, so no variable is unknown; add `schema`, `variables` or `samples`",
        )],
        (notes, _) => notes.to_vec(),
    }
}
