//! Tells what applies to a file or a project, and why.

mod calls;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use base::finding::{Finding, Note};
use base::rule::Rule;
use base::source::{Location, TemplateId};
use db::Snapshot;
use template::checker::Role;
use template::options::EngineOption;

pub use self::calls::{CallProfile, Losses, losses_around};
use crate::binding::{Binding, Origin};
use crate::check::{check, config_findings, roots_of, run_of};
use crate::claims::{
    Engine, binding_of, bindings_of, discover, is_template, read_companion, why_unclaimed,
};
use crate::config::{CONFIG_NAME, Config, Entry, config_for};
use crate::hosts::HOSTS;
use crate::inventory::{context_notes, context_of_partial, inventory, unsupported};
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
    /// The file is not checked. There is no reason if no entry and no call concerns it.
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
    pub has_entry: bool,
    pub reasons: Vec<Note>,
    /// The outermost templates that call it.
    pub callers: Vec<TemplateId>,
    /// The program's calls that render it.
    pub calls: Vec<CallProfile>,
    /// Its names are not checked, and a config could change that.
    pub lacks_context: bool,
    /// Where the context comes from.
    pub context: Vec<Note>,
    /// The names at the top of the context.
    pub names: Vec<String>,
    /// The default first.
    pub samples: Vec<String>,
    /// Where the program's engine looks for partials.
    pub folders: Vec<PathBuf>,
    /// Each name with its file. A host's stand-in has none.
    pub partials: Vec<(String, Option<PathBuf>)>,
    pub required: Vec<String>,
    pub max_tokens: Option<usize>,
    pub helpers: Vec<String>,
    /// The program registers more, whose names we cannot tell.
    pub has_unknown_helpers: bool,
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
    /// What only calls claim, by syntax.
    pub traced: BTreeMap<&'static str, TracedSurvey>,
    /// The prompts whose engine we cannot imitate, each with the reason.
    pub unsupported: BTreeMap<TemplateId, Note>,
    pub problems: Vec<Finding>,
}

#[derive(Default)]
pub struct TracedSurvey {
    pub templates: usize,
    pub partials: usize,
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
    }
    for listed in inventory(snapshot, &files, &[]) {
        match bindings_of(snapshot, &listed.template).first().map(|it| it.origin) {
            Some(Origin::Host) => *survey.hosts.entry(listed.engine).or_default() += 1,
            Some(Origin::Calls) => {
                let traced = survey.traced.entry(listed.engine).or_default();
                *if listed.is_partial { &mut traced.partials } else { &mut traced.templates } += 1;
            }
            Some(Origin::Entry(index)) if listed.template.key.is_some() => {
                let config = config_for(snapshot, &listed.template.file);
                if let Some(entries) =
                    config.and_then(|it| survey.configs.get_mut(it.source.path()))
                {
                    entries[index].templates += 1;
                }
            }
            Some(Origin::Entry(_)) | None => {}
        }
    }
    survey.unsupported = unsupported(snapshot, &[folder.to_owned()]);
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
    // A folder of partials may hold the template itself.
    let is_other_file = |(_, file): &(String, Option<PathBuf>)| file.as_deref() != Some(path);
    let roots = roots_of(snapshot, template);
    let mut profile = Profile {
        engine: binding.engine,
        is_host: binding.host.is_some(),
        has_entry: binding.entry().is_some(),
        callers: roots.iter().filter(|root| *root != template).cloned().collect(),
        calls: calls::calls_of(binding),
        lacks_context: binding.host.is_none()
            && !binding.checks_names()
            && !binding.levels.is_off(Rule::UnknownVariable),
        helpers: binding.settings.helpers.iter().map(|it| it.name.clone()).collect(),
        has_unknown_helpers: binding.settings.has_unknown_helpers,
        context: context_notes(binding),
        names: fields.map(|name| name.to_string()).collect(),
        samples: sample_names(snapshot, template),
        partials: partials.into_iter().map(with_path).filter(is_other_file).collect(),
        required: binding.required.to_vec(),
        max_tokens: binding.max_tokens,
        levels: binding.levels.names(),
        ..Profile::default()
    };
    let config = config_for(snapshot, path);
    let entry = config.as_ref().zip(binding.entry()).map(|(it, index)| (it, &it.entries[index]));
    profile.options = option_values(binding, entry.map(|(_, entry)| entry));
    profile.reasons.extend(entry.and_then(|(config, entry)| entry.reason(config, path)));
    if binding.origin == Origin::Calls {
        profile.reasons.push(Note::new(match binding.role {
            Role::Template => "the program renders it",
            Role::Partial => "the program renders a template that calls it",
        }));
    }
    let is_traced = binding.origin == Origin::Calls || binding.calls.is_some();
    if is_traced {
        profile.folders = binding.partials.folders.to_vec();
    }
    let lists_folders = entry.is_some_and(|(_, it)| !it.partial_folders.is_empty());
    if is_traced || binding.partials.is_by_path && !lists_folders {
        // A loader's folder, or the template's own, may be the whole project. So only the partials
        // in use are shown.
        let reached = &run_of(snapshot, template).reached;
        let is_reached = |file: &PathBuf| reached.iter().any(|it| *it.file == **file);
        profile.partials.retain(|(_, file)| file.as_ref().is_none_or(is_reached));
    }
    if let Some(host) = binding.host {
        let description = host.describe(snapshot, template);
        profile.reasons.extend(description.reasons);
        profile.names.extend(description.names);
        profile.required.extend(description.required);
    }
    if binding.role == Role::Partial || !roots.iter().any(|root| root == template) {
        // The entry's data and demands are for the outermost templates.
        profile.context = vec![context_of_partial(!profile.callers.is_empty())];
        (profile.names, profile.lacks_context) = (Vec::new(), false);
        (profile.samples, profile.required) = (Vec::new(), Vec::new());
    }
    profile
}

impl EntrySurvey {
    fn of(entry: &Entry) -> EntrySurvey {
        EntrySurvey {
            location: entry.location.clone(),
            engine: entry
                .engine
                .as_ref()
                .map_or("the calls' syntax".to_owned(), |it| it.name().to_string()),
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

/// Every option that a config can set, with its value as in TOML.
fn option_values(binding: &Binding, entry: Option<&Entry>) -> Vec<(&'static str, String)> {
    let Some(engine) = Engine::named(binding.engine) else { return Vec::new() };
    let options = &binding.settings.options;
    let value = |option: EngineOption| match option.choices {
        [] => options.is_on(option).to_string(),
        _ => format!("\"{}\"", options.choice(option)),
    };
    let has_folders = entry.is_some_and(|it| !it.partial_folders.is_empty());
    let naming = has_folders.then_some(&EngineOption::PARTIAL_EXTENSION);
    engine.options().iter().chain(naming).map(|it| (it.name, value(*it))).collect()
}
