//! One `[[templates]]` entry, validated.

use std::path::{Path, PathBuf};

use super::file::Templates;
use super::patterns::{Pattern, Patterns};
use super::{Config, EngineOption, Options, Spanned};
use crate::finding::Finding;
use crate::host::{HOSTS, Host};
use crate::paths;
use crate::rules::{Levels, Rule};
use crate::setup::Note;
use crate::source::{Location, Span};
use crate::syntax::{LANGUAGES, Language};

pub(crate) struct Entry {
    pub(crate) written: Templates,
    /// Its first line.
    pub(crate) location: Location,
    pub(crate) engine: Engine,
    pub(crate) options: Options,
    pub(crate) levels: Levels,
    pub(crate) partial_folders: Vec<PathBuf>,
    pub(crate) samples: Patterns,
    /// The file that `schema` names, without the place inside it.
    pub(crate) schema: Option<PathBuf>,
    pub(super) files: Patterns,
    pub(super) exclude: Patterns,
}

#[derive(Clone, Copy)]
pub(crate) enum Engine {
    Language(&'static Language),
    Host(&'static dyn Host),
}

impl Entry {
    /// Adds each mistake to the config's problems. Only an entry with no engine is of no use.
    pub(super) fn read(config: &mut Config, templates: Spanned<Templates>) -> Option<Entry> {
        let start = templates.span().start;
        let first_line = config.source.text()[start..].lines().next().unwrap_or_default();
        let location = config.source.at(Span::new(start, start + first_line.len()));
        let written = templates.into_inner();

        let contexts = [
            written.schema.as_ref().map(|it| ("schema", it.span())),
            written.context.as_ref().map(|it| ("context", it.span())),
            written.variables.as_ref().map(|it| ("variables", it.span())),
        ];
        let mut contexts = contexts.into_iter().flatten();
        if let (Some((first, _)), Some((second, span))) = (contexts.next(), contexts.next()) {
            let message = format!("`{first}` and `{second}` both give the context; keep one");
            config.problems.push(Finding::new(
                Rule::InvalidConfig,
                config.source.at(span),
                message,
            ));
        }
        let levels = config.read_levels(&written.rules);
        let engine = Engine::read(config, &written, &location)?;
        Some(Entry {
            location,
            engine,
            levels,
            options: Options::read(config, &written.options, engine.options()),
            partial_folders: written
                .partials
                .iter()
                .map(|to| config.resolve(to.get_ref()))
                .collect(),
            samples: Patterns::read(config, &written.samples),
            schema: written.schema.as_ref().map(|it| config.resolve(split_schema(it.get_ref()).0)),
            files: Patterns::read(config, &written.files),
            exclude: Patterns::read(config, &written.exclude),
            written,
        })
    }

    /// Whether `path` is a schema or a sample.
    pub(crate) fn is_input(&self, path: &Path) -> bool {
        self.schema.as_deref() == Some(path) || self.samples.matches(path)
    }

    pub(crate) fn lists(&self, path: &Path) -> bool {
        self.files.matches(path) && !self.exclude.matches(path)
    }

    /// Whether it says anything about the data or the size of its templates.
    pub(crate) fn makes_demands(&self) -> bool {
        let Templates { schema, context, variables, samples, required, max_tokens, .. } =
            &self.written;
        schema.is_some()
            || context.is_some()
            || variables.is_some()
            || max_tokens.is_some()
            || !samples.is_empty()
            || !required.is_empty()
    }

    /// Which of its keys claims `path`.
    pub(crate) fn reason(&self, config: &Config, path: &Path) -> Option<Note> {
        if let Some(Pattern { written, .. }) = self.files.iter().find(|glob| glob.matches(path)) {
            return Some(Note::at(config.locate(written), format!("`files` has `{written}`")));
        }
        let index = self.partial_folders.iter().position(|folder| path.starts_with(folder))?;
        let written = &self.written.partials[index];
        Some(Note::at(config.locate(written), format!("`partials` has `{written}`")))
    }

    /// The glob without which the entry would claim `path`.
    pub(super) fn exclusion(&self, path: &Path) -> Option<&Pattern> {
        let is_wanted = self.files.matches(path) || self.is_in_partials(path);
        self.exclude.iter().find(|glob| is_wanted && glob.matches(path))
    }

    /// Every option that it can set, with its value as in TOML.
    pub(crate) fn option_values(&self) -> Vec<(&'static str, String)> {
        let value = |option: EngineOption| match option.choices {
            [] => self.options.is_on(option).to_string(),
            _ => format!("\"{}\"", self.options.choice(option)),
        };
        let naming = (!self.partial_folders.is_empty()).then_some(&EngineOption::PARTIAL_EXTENSION);
        self.engine.options().iter().chain(naming).map(|it| (it.name, value(*it))).collect()
    }

    /// Whether `path` is one of the entry's partials.
    pub(super) fn calls(&self, path: &Path) -> bool {
        self.is_in_partials(path) && !paths::is_clutter(path) && !self.exclude.matches(path)
    }

    /// The file or folder at which each glob of `files` starts.
    pub(super) fn bases(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|pattern| &*pattern.base)
    }

    pub(super) fn is_in_partials(&self, path: &Path) -> bool {
        self.partial_folders.iter().any(|folder| path.starts_with(folder))
    }
}

/// Splits `api.json#/components/schemas/Doc` into the file and the place inside it. A `#` that
/// follows no extension is part of a name, as in `C#/schema.json`.
pub(crate) fn split_schema(written: &str) -> (&str, &str) {
    let mut splits = written.match_indices('#').map(|(at, _)| (&written[..at], &written[at + 1..]));
    splits.find(|(file, _)| Path::new(file).extension().is_some()).unwrap_or((written, ""))
}

impl Engine {
    fn read(config: &mut Config, written: &Templates, entry: &Location) -> Option<Engine> {
        let languages = LANGUAGES.iter().map(Engine::Language);
        let hosts = HOSTS.iter().copied().map(Engine::Host);
        let (key, name, known, others): (_, _, Vec<_>, Vec<_>) =
            match (&written.syntax, &written.host) {
                (Some(name), None) => ("syntax", name, languages.collect(), hosts.collect()),
                (None, Some(name)) => ("host", name, hosts.collect(), languages.collect()),
                (Some(syntax), Some(_)) => {
                    let message = "a host has its own syntax; keep one of `host` and `syntax`";
                    config.problems.push(config.problem(syntax, message));
                    return None;
                }
                (None, None) => {
                    let message = "this entry needs `syntax` or `host`";
                    config.problems.push(Finding::new(Rule::InvalidConfig, entry.clone(), message));
                    return None;
                }
            };
        let is_it = |engine: &&Engine| engine.name() == name.get_ref();
        if let Some(other) = others.iter().find(is_it) {
            let message =
                format!("`{0}` is no {key}; write `{1} = \"{0}\"`", other.name(), other.key());
            config.problems.push(config.problem(name, message));
        } else if !known.iter().any(|engine| is_it(&engine)) {
            config.report_unknown(key, name, known.iter().map(|engine| engine.name()));
        }
        known.iter().find(is_it).copied()
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Engine::Language(language) => language.name,
            Engine::Host(host) => host.name(),
        }
    }

    /// The config key that chooses it.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Engine::Language(_) => "syntax",
            Engine::Host(_) => "host",
        }
    }

    /// A host sets the options of its engine itself.
    fn options(self) -> &'static [EngineOption] {
        match self {
            Engine::Language(language) => language.options,
            Engine::Host(_) => &[],
        }
    }
}
