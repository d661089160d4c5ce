//! Loads what a config entry refers to.

use std::sync::Arc;

use base::finding::{Finding, Note};
use base::source::Span;
use base::types::{Field, Record, Type};
use db::Snapshot;
use engines::LANGUAGES;
use template::options::EngineOption;

use super::{program_context, samples};
use crate::binding::{Binding, Origin, name_with_extension, name_without_extension, with_names};
use crate::claims::Engine;
use crate::config::{Config, Entry, config_in, split_schema};
use crate::context::schema;

/// What all the templates of the entry at `index` share, if `engine` renders them.
pub(super) fn entry_binding(
    snapshot: &Snapshot,
    config: &Config,
    index: usize,
    engine: Engine,
) -> Arc<Option<Binding>> {
    let key = (config.root.as_os_str().to_owned(), index, engine.name());
    snapshot.remember(&key, |snapshot, (root, index, engine)| {
        read(snapshot, &*config_in(snapshot, root.as_ref())?, *index, Engine::named(engine)?)
    })
}

/// The mistakes in the schema, the samples and the folders of the entry at `index`.
pub fn entry_problems(snapshot: &Snapshot, config: &Config, index: usize) -> Vec<Finding> {
    let entry = &config.entries[index];
    // They are the same whichever syntax the calls tell.
    let any_syntax = entry.engine.is_none().then(|| Engine::Language(&LANGUAGES[0]));
    let Some(engine) = Engine::of(entry).or(any_syntax) else { return Vec::new() };
    let binding = entry_binding(snapshot, config, index, engine);
    binding.iter().flat_map(|it| it.problems.iter().cloned()).collect()
}

fn read(snapshot: &Snapshot, config: &Config, index: usize, engine: Engine) -> Option<Binding> {
    let entry = config.entries.get(index)?;
    let settings = engine.settings(config, Some(entry));
    let keeps_extension = settings.options.is_on(EngineOption::PARTIAL_EXTENSION);
    let mut binding = engine.start(snapshot, settings);
    let mut problems = Vec::new();

    let declared = declared_context(snapshot, config, entry);
    let samples_give_context = declared.is_none() && binding.host.is_none();
    let (sample_files, broken_samples) =
        samples::read(snapshot, config, entry, samples_give_context, &mut problems);
    let inferred = || {
        let is_usable = samples_give_context && !sample_files.is_empty() && problems.is_empty();
        is_usable.then(|| Ok(samples::context(config, entry, &sample_files)))
    };
    match declared.or_else(inferred) {
        Some(Ok(declared)) => {
            (binding.context, binding.context_notes) = (declared.context, declared.notes.into());
            binding.has_context_gaps = declared.has_gaps;
            binding.is_context_sampled = samples_give_context;
            problems.extend(declared.problems);
        }
        Some(Err(mistakes)) => {
            binding.context_notes = [Note::new("its declaration cannot be loaded")].into();
            problems.extend(mistakes);
        }
        None => {}
    }
    let own_samples = sample_files.iter().map(|(source, node)| samples::from_file(source, node));
    binding.samples = own_samples.chain(binding.samples.iter().cloned()).collect();

    for (folder, written) in entry.partial_folders.iter().zip(entry.written.partials()) {
        if snapshot.kind(folder) != db::FileKind::Folder {
            problems.push(config.remark(written, format!("there is no folder `{written}`")));
        }
    }
    binding.partials.folders = entry.partial_folders.as_slice().into();
    binding.partials.is_by_path = binding.syntax.calls_files_by_path();
    binding.partials.naming = match keeps_extension || binding.partials.is_by_path {
        true => name_with_extension,
        false => name_without_extension,
    };

    Some(Binding {
        origin: Origin::Entry(index),
        required: entry.written.required().into(),
        max_tokens: entry.written.max_tokens,
        levels: entry.levels.clone(),
        problems: problems.into(),
        broken_samples: broken_samples.into(),
        ..binding
    })
}

/// A context that could be loaded.
pub(super) struct Declared {
    pub(super) context: Type,
    /// Where it comes from.
    pub(super) notes: Vec<Note>,
    pub(super) problems: Vec<Finding>,
    /// Some of the types that it refers to are unknown.
    pub(super) has_gaps: bool,
}

fn declared_context(
    snapshot: &Snapshot,
    config: &Config,
    entry: &Entry,
) -> Option<Result<Declared, Vec<Finding>>> {
    match (typed_context(snapshot, config, entry), variables(config, entry)) {
        (Some(Ok(mut typed)), Some(names)) => {
            typed.context = with_names(&typed.context, &names.context);
            typed.notes.extend(names.notes);
            Some(Ok(typed))
        }
        (typed, names) => typed.or(names.map(Ok)),
    }
}

/// What `schema` or `context` declares.
fn typed_context(
    snapshot: &Snapshot,
    config: &Config,
    entry: &Entry,
) -> Option<Result<Declared, Vec<Finding>>> {
    if let (Some(path), Some(written)) = (&entry.schema, &entry.written.schema) {
        let (file, fragment) = split_schema(written.get_ref());
        let location = config.locate(written);
        // Entries that name one schema share its type. A mistake is reported at each, so that is not shared.
        let shared = snapshot.remember(
            &(path.clone(), fragment.to_owned()),
            |snapshot, (path, fragment)| {
                let source = snapshot.source(path).ok()?;
                let named =
                    schema::Named { file: "", fragment, location: source.at(Span::default()) };
                let (context, problems) =
                    schema::load_context(&source, &named, &|it| snapshot.source(it)).ok()?;
                problems.is_empty().then_some(context)
            },
        );
        let loaded =
            Option::clone(&shared).map(|context| Ok((context, Vec::new()))).unwrap_or_else(|| {
                let unreadable = |cause: Finding| {
                    vec![config.problem(written, format!("`{file}`: {}", cause.message))]
                };
                let named = schema::Named { file, fragment, location: location.clone() };
                schema::load_context(&snapshot.source(path).map_err(unreadable)?, &named, &|it| {
                    snapshot.source(it)
                })
            });
        let notes = vec![Note::at(location, format!("the schema `{written}`"))];
        return Some(loaded.map(|(context, problems)| Declared {
            context,
            notes,
            problems,
            has_gaps: false,
        }));
    }
    let written = entry.written.context.as_ref()?;
    Some(program_context::load(snapshot, config, written).map_err(|mistake| vec![mistake]))
}

/// The context that the entry's `variables` make by themselves.
pub(super) fn variables(config: &Config, entry: &Entry) -> Option<Declared> {
    let variables = entry.written.variables.as_ref()?;
    let fields = variables.get_ref().iter().map(|variable| {
        // Of `user.name` only `user` is known: its other fields may well exist.
        let name = variable.get_ref().split('.').next().unwrap_or_default();
        Field { declared_at: Some(config.locate(variable)), ..Field::new(name, Type::UNKNOWN) }
    });
    let context = Record::new(fields, None).into();
    let notes = vec![Note::at(config.locate(variables), "the names in `variables`")];
    Some(Declared { context, notes, problems: Vec::new(), has_gaps: false })
}
