//! Loads what a config entry refers to.

use std::path::Path;

use super::partials::{name_with_extension, name_without_extension};
use super::{Note, Setup, program_context, samples};
use crate::config::{Config, Engine, EngineOption, Entry, split_schema};
use crate::context::schema;
use crate::finding::Finding;
use crate::syntax::Settings;
use crate::types::{Field, Record, Type};
use crate::workspace::Snapshot;

pub(super) fn setup(snapshot: &Snapshot, config: &Config, index: usize) -> Setup {
    let entry = &config.entries[index];
    let helpers = Vec::from_iter(entry.written.helpers.iter().map(|it| it.get_ref().clone()));
    let settings = Settings { options: &entry.options, helpers: &helpers };
    let mut setup = match entry.engine {
        Engine::Language(language) => Setup::new((language.engine)(&settings)),
        Engine::Host(host) => Setup { host: Some(host), ..host.setup(&settings) },
    };
    let mut problems = Vec::new();

    let declared = declared_context(snapshot, config, entry);
    let samples_give_context = declared.is_none() && setup.host.is_none();
    let sample_files = samples::read(snapshot, config, entry, samples_give_context, &mut problems);
    let inferred = || {
        let is_usable = samples_give_context && !sample_files.is_empty() && problems.is_empty();
        is_usable.then(|| Ok(samples::context(config, entry, &sample_files)))
    };
    match declared.or_else(inferred) {
        Some(Ok(declared)) => {
            (setup.context, setup.context_notes) = (declared.context, declared.notes.into());
            problems.extend(declared.problems);
        }
        Some(Err(mistakes)) => {
            setup.context_notes = [Note::new("its declaration cannot be loaded")].into();
            problems.extend(mistakes);
        }
        None => {}
    }
    let own_samples = sample_files.iter().map(|(source, node)| samples::from_file(source, node));
    setup.samples = own_samples.chain(setup.samples.iter().cloned()).collect();

    for (folder, written) in entry.partial_folders.iter().zip(&entry.written.partials) {
        if snapshot.disk().entry(folder) != crate::Entry::Folder {
            problems.push(config.remark(written, format!("there is no folder `{written}`")));
        }
    }
    setup.partials.folders = entry.partial_folders.as_slice().into();
    setup.partials.is_by_path = setup.syntax.calls_files_by_path();
    let keeps_extension = entry.options.is_on(EngineOption::PARTIAL_EXTENSION);
    setup.partials.naming = match keeps_extension || setup.partials.is_by_path {
        true => name_with_extension,
        false => name_without_extension,
    };

    Setup {
        engine: entry.engine.name(),
        entry: Some(index),
        required: entry.written.required.as_slice().into(),
        max_tokens: entry.written.max_tokens,
        levels: entry.levels.clone(),
        problems: problems.into(),
        ..setup
    }
}

/// A context that could be loaded.
pub(super) struct Declared {
    pub(super) context: Type,
    /// Where it comes from.
    pub(super) notes: Vec<Note>,
    pub(super) problems: Vec<Finding>,
}

fn declared_context(
    snapshot: &Snapshot,
    config: &Config,
    entry: &Entry,
) -> Option<Result<Declared, Vec<Finding>>> {
    if let (Some(path), Some(written)) = (&entry.schema, &entry.written.schema) {
        let read = |path: &Path| snapshot.source(path);
        let note = Note::at(config.locate(written), format!("the schema `{written}`"));
        let (file, fragment) = split_schema(written.get_ref());
        let named = schema::Named { file, fragment, location: config.locate(written) };
        let source = read(path)
            .map_err(|cause| vec![config.problem(written, format!("`{file}`: {}", cause.message))]);
        let loaded = source.and_then(|source| schema::load_context(&source, &named, &read));
        return Some(loaded.map(|(context, problems)| Declared {
            context,
            notes: vec![note],
            problems,
        }));
    }
    if let Some(written) = &entry.written.context {
        return Some(
            program_context::load(snapshot, config, written).map_err(|mistake| vec![mistake]),
        );
    }
    let variables = entry.written.variables.as_ref()?;
    let fields = variables.get_ref().iter().map(|variable| {
        // Of `user.name` only `user` is known: its other fields may well exist.
        let name = variable.get_ref().split('.').next().unwrap_or_default();
        Field { declared_at: Some(config.locate(variable)), ..Field::new(name, Type::UNKNOWN) }
    });
    let context = Record::new(fields, None).into();
    let notes = vec![Note::at(config.locate(variables), "the names in `variables`")];
    Some(Ok(Declared { context, notes, problems: Vec::new() }))
}
