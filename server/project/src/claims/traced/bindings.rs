//! Makes bindings of render calls, and completes those of config entries with them.

use std::sync::Arc;

use base::finding::Note;
use base::source::TemplateId;
use base::types::{Field, Kind, Record, Type};
use db::{Ignored, Snapshot};
use program::trace::{RenderCall, Setup};
use template::checker::Role;
use template::options::{OptionValue, Settings};

use super::{callers_of, is_rendered, root_of, traced_around};
use crate::binding::{Binding, Calls, Container, Origin, name_with_extension};
use crate::claims::Engine;
use crate::claims::entry::settings_of;
use crate::config::{Config, Entry, config_for};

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
                calls: None,
                ..binding
            }))
        }
        None => Vec::new(),
    };
    let root =
        template.file.parent().and_then(|it| root_of(snapshot, it)).filter(|_| !callers.is_empty());
    bindings.iter_mut().for_each(|it| it.callers_below = root.as_deref().map(Arc::from));
    bindings
}

/// One binding for each way in which the calls of a template set up its engine.
pub(super) fn of_calls(snapshot: &Snapshot, template: &TemplateId) -> Vec<Binding> {
    let calls = calls_of(snapshot, template);
    let levels =
        config_for(snapshot, &template.file).map(|it| it.levels.clone()).unwrap_or_default();
    let bind = |setup: &Arc<Setup>| {
        let engine = Engine::named(&setup.syntax)?;
        let mut binding =
            engine.start(snapshot, with_setup(engine, Settings::default(), setup, |_| false));
        let text = calls.iter().find_map(|call| call.text.clone());
        binding.container = text.map_or(Container::WholeFile, Container::Value);
        give_partials(&mut binding, setup);
        give_context(&mut binding, &calls, setup, true);
        Some(Binding {
            template: template.clone(),
            origin: Origin::Calls,
            levels: levels.clone(),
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
    let (Some(engine @ Engine::Language(_)), Role::Template) = (Engine::of(entry), binding.role)
    else {
        return vec![binding];
    };
    let mut calls = calls_of(snapshot, &binding.template);
    calls.retain(|call| call.setup.syntax == engine.name());
    let complete = |setup: &Arc<Setup>| {
        let is_stated =
            |option: &str| entry.written.options.keys().any(|it| it.get_ref() == option);
        let settings = with_setup(engine, settings_of(engine, config, entry), setup, is_stated);
        let mut binding =
            Binding { syntax: engine.start(snapshot, settings).syntax, ..binding.clone() };
        if entry.partial_folders.is_empty()
            && !(setup.folders.is_empty() && setup.partials.is_empty())
        {
            give_partials(&mut binding, setup);
        }
        give_context(&mut binding, &calls, setup, !entry.declares_context());
        if let Some(calls) = &mut binding.calls {
            // Whoever states `escape` knows of it.
            Arc::make_mut(calls).is_escaping_known = is_stated("escape");
        }
        binding
    };
    let completed = Vec::from_iter(setups_of(&calls).into_iter().map(complete));
    if completed.is_empty() { vec![binding] } else { completed }
}

fn calls_of(snapshot: &Snapshot, template: &TemplateId) -> Vec<Arc<RenderCall>> {
    traced_around(snapshot, &template.file)
        .and_then(|it| it.calls.get(template).cloned())
        .unwrap_or_default()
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
    for option in engine
        .options()
        .iter()
        .filter(|it| setup.switches.contains(&it.name) && !is_stated(it.name))
    {
        settings.options.set(*option, OptionValue::Switch(true));
    }
    let more = setup
        .helpers
        .iter()
        .filter(|helper| settings.helpers.iter().all(|it| it.name != helper.name));
    settings.helpers.extend(Vec::from_iter(more.cloned()));
    Settings { has_unknown_helpers: setup.has_unknown_helpers, ..settings }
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
) {
    if give_context {
        binding.context = shared_context(calls);
        let note = |call: &Arc<RenderCall>| {
            let text = if call.is_certain {
                "what this call passes"
            } else {
                "what this call passes, if it renders this template"
            };
            Note::at(call.chain[0].clone(), text)
        };
        binding.context_notes = calls.iter().map(note).collect();
    }
    binding.calls = Some(Arc::new(Calls {
        all: calls.to_vec(),
        setup: Arc::clone(setup),
        give_context,
        is_escaping_known: false,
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
