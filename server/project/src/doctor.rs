//! Tells what applies to a file or a project, and why.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use base::finding::{Finding, Note};
use base::rule::Rule;
use base::source::{Location, TemplateId};
use db::Snapshot;
use template::checker::Role;
use template::options::EngineOption;

use crate::binding::Binding;
use crate::check::{check, config_findings, roots_of};
use crate::claims::{Engine, binding_of, discover, is_template, read_companion, why_unclaimed};
use crate::config::{CONFIG_NAME, Config, Entry, config_for};
use crate::hosts::HOSTS;
use crate::render::sample_names;

/// What one file is to us.
pub enum Diagnosis {
    Template(Box<Profile>),
    /// A host's file that is no template, and the templates that it names or holds.
    Companion {
        host: &'static str,
        templates: Vec<TemplateId>,
        findings: Vec<Finding>,
    },
    /// The file is not checked. There is no reason if no entry of the nearest config concerns it.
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
    pub callers: Vec<TemplateId>,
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
    pub engine: String,
    pub globs: Vec<String>,
    pub templates: usize,
    pub partials: usize,
    /// How many of the files that it matches go to a later entry.
    pub overridden: usize,
}

pub fn diagnose(snapshot: &Snapshot, template: &TemplateId) -> Diagnosis {
    let path = &*template.file;
    if let Some(binding) = binding_of(snapshot, template) {
        return Diagnosis::Template(Box::new(profile(snapshot, &binding)));
    }
    if let Some((host, it)) = HOSTS.iter().find_map(|it| Some((it, it.companion(snapshot, path)?)))
    {
        let (templates, findings) = (it.templates, it.findings);
        return Diagnosis::Companion { host: host.name(), templates, findings };
    }
    let config = config_for(snapshot, path);
    Diagnosis::Unclaimed {
        reason: why_unclaimed(snapshot, path),
        config: config.map(|config| config.source.path().to_owned()),
    }
}

/// The mistakes in the config of a file, and in the schema and samples that the file rests on.
pub fn binding_problems(snapshot: &Snapshot, path: &Path) -> Vec<Finding> {
    let mut problems = config_findings(snapshot, path);
    problems.extend(
        binding_of(snapshot, &path.into()).iter().flat_map(|it| it.problems.iter().cloned()),
    );
    problems
}

pub fn survey(snapshot: &Snapshot, folder: &Path) -> Survey {
    let files = discover(snapshot, folder);
    let mut survey = Survey::default();
    let mut templates = BTreeSet::new();
    // The folder's own config counts even if it claims nothing here.
    for path in files.iter().chain([&folder.join(CONFIG_NAME)]) {
        if let Some(config) = config_for(snapshot, path) {
            let entries = survey.configs.entry(config.source.path().to_owned());
            let entries =
                entries.or_insert_with(|| config.entries.iter().map(EntrySurvey::of).collect());
            if is_template(snapshot, path) {
                count(&config, path, entries);
            }
        }
        templates.insert(TemplateId::from(path.as_path()));
        templates.extend(read_companion(snapshot, path).unwrap_or_default().templates);
    }
    for binding in templates.iter().filter_map(|it| binding_of(snapshot, it)) {
        if binding.entry().is_none() {
            *survey.hosts.entry(binding.engine).or_default() += 1;
        }
    }
    survey.problems = check(snapshot, &Vec::from_iter(survey.configs.keys().cloned()));
    let companions = files.iter().filter_map(|path| read_companion(snapshot, path));
    survey.problems.extend(companions.flat_map(|it| it.findings));
    survey
}

fn profile(snapshot: &Snapshot, binding: &Binding) -> Profile {
    let (template, path) = (&binding.template, &*binding.template.file);
    let fields = binding.context.as_record().into_iter().flat_map(|it| it.fields.keys());
    let partials = BTreeSet::from_iter(binding.partials.names(snapshot));
    let with_path = |name: String| (name.clone(), binding.partials.path_of(snapshot, &name));
    let roots = roots_of(snapshot, template);
    let mut profile = Profile {
        engine: binding.engine,
        is_host: binding.host.is_some(),
        callers: roots.iter().filter(|root| *root != template).cloned().collect(),
        context: context_notes(binding),
        names: fields.map(|name| name.to_string()).collect(),
        samples: sample_names(snapshot, template),
        partials: partials.into_iter().map(with_path).collect(),
        required: binding.required.to_vec(),
        max_tokens: binding.max_tokens,
        levels: binding.levels.names(),
        ..Profile::default()
    };
    if let Some((config, index)) = config_for(snapshot, path).zip(binding.entry()) {
        let entry = &config.entries[index];
        profile.reasons.extend(entry.reason(&config, path));
        profile.helpers = entry.written.helpers.names().map(ToString::to_string).collect();
        profile.options = option_values(&config, entry);
    }
    if let Some(host) = binding.host {
        let description = host.describe(snapshot, template);
        profile.reasons.extend(description.reasons);
        profile.names.extend(description.names);
        profile.required.extend(description.required);
    }
    if binding.role == Role::Partial || !roots.iter().any(|root| root == template) {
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

impl EntrySurvey {
    fn of(entry: &Entry) -> EntrySurvey {
        EntrySurvey {
            location: entry.location.clone(),
            engine: entry.engine.name().to_string(),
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

/// Every option that the entry can set, with its value as in TOML.
fn option_values(config: &Config, entry: &Entry) -> Vec<(&'static str, String)> {
    let Some(engine) = Engine::of(entry) else { return Vec::new() };
    let (options, _) = engine.read_options(config, entry);
    let value = |option: EngineOption| match option.choices {
        [] => options.is_on(option).to_string(),
        _ => format!("\"{}\"", options.choice(option)),
    };
    let naming = (!entry.partial_folders.is_empty()).then_some(&EngineOption::PARTIAL_EXTENSION);
    engine.options().iter().chain(naming).map(|it| (it.name, value(*it))).collect()
}

fn context_notes(binding: &Binding) -> Vec<Note> {
    match (&*binding.context_notes, binding.host) {
        ([], Some(_)) => vec![Note::new("the host's own")],
        ([], None) => vec![Note::new(
            "not declared, so no variable is unknown; add `schema`, `variables` or `samples`",
        )],
        (notes, _) => notes.to_vec(),
    }
}
