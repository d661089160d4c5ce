//! Makes bindings of render calls, and completes those of config entries with them.

use std::sync::Arc;

use base::finding::Note;
use base::source::TemplateId;
use base::types::{Field, Kind, Record, Type};
use db::{Ignored, Snapshot};
use program::trace::{RenderCall, Setup};
use template::checker::Role;
use template::options::{OptionValue, Settings};

use super::delimiters::respelled;
use super::{callers_of, calls_of, is_rendered, project_at, root_around, string_of};
use crate::binding::{
    Binding, Calls, Container, Origin, PartialSet, name_with_extension, with_names,
};
use crate::claims::Engine;
use crate::claims::engine::stated_options;
use crate::claims::entry::variables;
use crate::config::{Config, Entry, config_for};
use crate::pattern::pattern;

/// The bindings of a template that only calls claim: by rendering it, or a template that calls it.
pub(in crate::claims) fn bind(snapshot: &Snapshot, template: &TemplateId) -> Vec<Binding> {
    let callers = template.as_file().map(|path| callers_of(snapshot, path)).unwrap_or_default();
    let mut bindings = match callers.first() {
        _ if is_rendered(snapshot, template) => of_calls(snapshot, template),
        Some(caller) => {
            Vec::from_iter(of_calls(snapshot, caller).into_iter().take(1).map(|binding| Binding {
                template: template.clone(),
                container: Container::WholeFile,
                role: Role::Partial,
                context: Type::UNKNOWN,
                context_notes: Arc::default(),
                required: Arc::default(),
                calls: None,
                ..binding
            }))
        }
        None => Vec::from_iter(as_it_stands(snapshot, template)),
    };
    let root = root_around(snapshot, &template.file).filter(|_| !callers.is_empty());
    bindings.iter_mut().for_each(|it| it.callers_below = root.as_deref().map(Arc::from));
    bindings
}

/// A constant that no call renders is sent as it stands, unless it has placeholders for an engine that we do not know.
fn as_it_stands(snapshot: &Snapshot, template: &TemplateId) -> Option<Binding> {
    template.key.as_ref()?;
    let project = project_at(snapshot, &root_around(snapshot, &template.file)?);
    let text = program::trace::constant(snapshot, &project, template)?;
    let has_placeholders = pattern!(r"\{[{%]|\{\s*[\w.]+\s*\}|%\(").is_match(text.text());
    let binding = Engine::named("replace")?.start(snapshot, Settings::default());
    (!has_placeholders).then(|| Binding {
        template: template.clone(),
        container: Container::Value(text),
        origin: Origin::Calls,
        context: Type::record([]),
        ..binding
    })
}

/// One binding for each way in which the calls of a template set up its engine.
pub(super) fn of_calls(snapshot: &Snapshot, template: &TemplateId) -> Vec<Binding> {
    let calls = calls_of(snapshot, template);
    let config = config_for(snapshot, &template.file);
    let (levels, defaults) = config.as_ref().map(|it| (&it.default_levels, &it.defaults)).unzip();
    let is_stated = |option: &str| config.as_ref().is_some_and(|it| states(it, None, option));
    let bind = |setup: &Arc<Setup>| {
        let engine = Engine::named(&setup.syntax)?;
        let settings = config.as_ref().map(|it| engine.settings(it, None)).unwrap_or_default();
        let mut binding = engine.start(snapshot, with_setup(engine, settings, setup, is_stated));
        if template.key.is_some() {
            binding.container = Container::Value(string_of(snapshot, &calls[0])?);
        }
        give_partials(&mut binding, setup);
        give_delimiters(snapshot, template, &mut binding, setup)?;
        give_context(&mut binding, &calls, setup, true, is_stated("escape"));
        Some(Binding {
            template: template.clone(),
            origin: Origin::Calls,
            levels: levels.cloned().unwrap_or_default(),
            required: defaults.and_then(|it| it.required.as_deref()).unwrap_or_default().into(),
            max_tokens: defaults.and_then(|it| it.max_tokens),
            ..binding
        })
    };
    setups_of(&calls).into_iter().filter_map(bind).collect()
}

/// Adds to the binding of an entry what the entry leaves out, once for each set-up of its engine.
pub(in crate::claims) fn complete(
    snapshot: &Snapshot,
    config: &Config,
    entry: &Entry,
    binding: Binding,
) -> Vec<Binding> {
    let (Some(engine @ Engine::Language(_)), Role::Template) =
        (Engine::named(binding.engine), binding.role)
    else {
        return vec![binding];
    };
    let mut calls = calls_of(snapshot, &binding.template).to_vec();
    // An entry may call any engine plain that only replaces names.
    let is_plain = |syntax: &str| {
        syntax == "replace" || syntax.starts_with("python-") || syntax.starts_with("langchain")
    };
    calls.retain(|call| {
        call.setup.syntax == engine.name()
            || engine.name() == "plain" && is_plain(&call.setup.syntax)
    });
    let complete = |setup: &Arc<Setup>| {
        let is_stated = |option: &str| states(config, Some(entry), option);
        let settings = with_setup(engine, engine.settings(config, Some(entry)), setup, is_stated);
        let Binding { syntax, settings, .. } = engine.start(snapshot, settings);
        let mut binding = Binding { syntax, settings, ..binding.clone() };
        if entry.partial_folders.is_empty()
            && !(setup.folders.is_empty() && setup.partials.is_empty())
        {
            give_partials(&mut binding, setup);
        }
        give_delimiters(snapshot, &binding.template.clone(), &mut binding, setup);
        let gives_context = !entry.declares_context() || entry.has_only_variables();
        give_context(&mut binding, &calls, setup, gives_context, is_stated("escape"));
        if let Some(names) = variables(config, entry).filter(|_| gives_context) {
            add_variables(&mut binding, names.context, names.notes);
        }
        binding
    };
    let completed = Vec::from_iter(setups_of(&calls).into_iter().map(complete));
    if completed.is_empty() { vec![binding] } else { completed }
}

fn states(config: &Config, entry: Option<&Entry>, option: &str) -> bool {
    stated_options(config, entry).any(|(name, _)| name.get_ref() == option)
}

/// The list stands for all that tracing cannot see, so it closes a context that the calls leave open.
fn add_variables(binding: &mut Binding, names: Type, notes: Vec<Note>) {
    let passed = binding.context.as_record();
    let are_all_known = passed.is_some_and(|it| it.rest.is_none());
    binding.context = match passed {
        Some(_) if are_all_known => with_names(&binding.context, &names),
        Some(open) => with_names(&Record { rest: None, ..Record::clone(open) }.into(), &names),
        None => names.clone(),
    };
    binding.context_notes = binding.context_notes.iter().cloned().chain(notes).collect();
    if let Some(calls) = binding.calls.as_mut().map(Arc::make_mut) {
        (calls.give_context, calls.added) = (are_all_known, names);
    }
}

/// The set-ups of the calls that surely render the template, or else of the first that may.
fn setups_of(calls: &[Arc<RenderCall>]) -> Vec<&Arc<Setup>> {
    let mut setups = Vec::new();
    for call in calls.iter().filter(|it| it.is_certain) {
        setups.extend((!setups.contains(&&call.setup)).then_some(&call.setup));
    }
    setups.extend(calls.first().map(|it| &it.setup).filter(|_| setups.is_empty()));
    setups
}

fn with_setup(
    engine: Engine,
    mut settings: Settings,
    setup: &Setup,
    is_stated: impl Fn(&str) -> bool,
) -> Settings {
    for option in engine.options().iter().filter(|it| !is_stated(it.name)) {
        let value = match option.choices.iter().find(|it| setup.switches.contains(it)) {
            Some(word) => OptionValue::Word((*word).to_owned()),
            None => OptionValue::Switch(setup.switches.contains(&option.name)),
        };
        if option.accepts(&value) {
            settings.options.set(*option, value);
        }
    }
    let more = setup
        .helpers
        .iter()
        .filter(|helper| settings.helpers.iter().all(|it| it.name != helper.name));
    settings.helpers.extend(Vec::from_iter(more.cloned()));
    let replacements = setup.replacements.clone();
    Settings { has_unknown_helpers: setup.has_unknown_helpers, replacements, ..settings }
}

/// Gives nothing for a string with delimiters of its own, which is not checked.
fn give_delimiters(
    snapshot: &Snapshot,
    template: &TemplateId,
    binding: &mut Binding,
    setup: &Setup,
) -> Option<()> {
    if setup.has_own_delimiters() {
        let file = snapshot.source(template.as_file()?);
        binding.container = file
            .map_or(Container::WholeFile, |it| Container::Value(respelled(&it, &setup.delimiters)));
        // Its partials would have to be respelled too.
        binding.partials = PartialSet { is_open: true, ..PartialSet::default() };
    }
    Some(())
}

fn give_partials(binding: &mut Binding, setup: &Setup) {
    let partials = &mut binding.partials;
    partials.folders = setup.folders.as_slice().into();
    (partials.is_by_path, partials.naming) =
        (binding.syntax.calls_files_by_path(), name_with_extension);
    // A loader's folder may be the whole project.
    partials.ignored = Ignored::Skip;
    (partials.registered, partials.is_open) =
        (Arc::new(setup.partials.clone()), setup.has_unknown_partials);
}

fn give_context(
    binding: &mut Binding,
    calls: &[Arc<RenderCall>],
    setup: &Arc<Setup>,
    give_context: bool,
    is_escaping_known: bool,
) {
    if give_context {
        binding.context = shared_context(calls);
        let note = |call: &Arc<RenderCall>| {
            let text = if call.is_certain {
                "what this call passes"
            } else {
                "what this call passes, if it renders this template"
            };
            Note::at(call.site().clone(), text)
        };
        binding.context_notes = calls.iter().map(note).collect();
    }
    binding.calls = Some(Arc::new(Calls {
        all: calls.to_vec(),
        setup: Arc::clone(setup),
        give_context,
        added: Type::UNKNOWN,
        is_escaping_known,
    }));
}

/// Every name that some call passes. It is closed only if each call is, and none can be unseen.
fn shared_context(calls: &[Arc<RenderCall>]) -> Type {
    let is_complete = calls.iter().any(|it| it.is_certain)
        && calls.iter().all(|it| !it.may_have_unseen_calls && !it.context.is_unknown());
    let merged =
        Type::any_of(calls.iter().map(|it| it.context.clone()).filter(|it| !it.is_unknown()));
    let Kind::Record(record) = &merged.kind else {
        return if is_complete { merged } else { Type::UNKNOWN };
    };
    // Whether one call lacks a name that another has is judged call by call.
    let is_optional_in = |name: &str, call: &Arc<RenderCall>| {
        call.context.as_record().and_then(|it| it.fields.get(name)).is_some_and(|it| it.optional)
    };
    let fields = record.fields.iter().map(|(name, field)| {
        (
            name.clone(),
            Arc::new(Field {
                optional: calls.iter().any(|it| is_optional_in(name, it)),
                ..Field::clone(field)
            }),
        )
    });
    let rest = record.rest.clone().or_else(|| (!is_complete).then(|| Type::UNKNOWN.into()));
    Type {
        kind: Kind::Record(Arc::new(Record {
            fields: fields.collect(),
            rest,
            ..Record::clone(record)
        })),
        ..merged
    }
}
