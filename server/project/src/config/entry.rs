//! One `[[templates]]` entry, validated.

use std::path::{Path, PathBuf};

use base::finding::Note;
use base::levels::Levels;
use base::paths;
use base::source::{Location, Span};
use ecow::EcoString;

use super::file::Templates;
use super::patterns::{Pattern, Patterns};
use super::{Config, Spanned, Text};

pub struct Entry {
    /// With what it takes from `[defaults]`, but for options and rules.
    pub written: Templates,
    /// Its first line.
    pub location: Location,
    /// With none, the program's calls must tell the syntax of each file.
    pub engine: Option<EngineName>,
    pub levels: Levels,
    pub partial_folders: Vec<PathBuf>,
    pub samples: Patterns,
    /// The file that `schema` names, without the place inside it.
    pub schema: Option<PathBuf>,
    pub(crate) files: Patterns,
    pub(crate) exclude: Patterns,
    /// The patterns of `files` and of `exclude` that have a key.
    pub(crate) values: Patterns,
    excluded_values: Patterns,
}

/// The key that chooses an entry's engine, with its value. That may be no engine's name.
pub enum EngineName {
    Syntax(Text),
    Host(Text),
}

impl Entry {
    /// Adds each mistake to the config's problems. Only an entry with two engines is of no use.
    pub(super) fn read(config: &mut Config, templates: Spanned<Templates>) -> Option<Entry> {
        let start = templates.span().start;
        let first_line = config.source.text()[start..].lines().next().unwrap_or_default();
        let location = config.source.at(Span::new(start, start + first_line.len()));
        let mut written = templates.into_inner();
        config.defaults.fill_in(&mut written);

        if let (Some(_), Some(context)) = (&written.schema, &written.context) {
            let message = "`schema` and `context` both give the context; keep one";
            config.problems.push(config.problem(context, message));
        }
        let levels = config.read_levels(config.default_levels.clone(), &written.rules);
        let engine = match (&written.syntax, &written.host) {
            (Some(syntax), Some(_)) => {
                let message = "a host has its own syntax; keep one of `host` and `syntax`";
                config.problems.push(config.problem(syntax, message));
                return None;
            }
            (syntax, host) => EngineName::of(syntax, host),
        };
        let (files, values) = Patterns::read_keyed(config, &written.files);
        let (exclude, excluded_values) = Patterns::read_keyed(config, &written.exclude);
        Some(Entry {
            location,
            engine,
            levels,
            partial_folders: written
                .partials()
                .iter()
                .map(|to| config.resolve(to.get_ref()))
                .collect(),
            samples: Patterns::read(
                config,
                written.samples.as_ref().map_or(&[], |it| it.get_ref()),
            ),
            schema: written.schema.as_ref().map(|it| config.resolve(split_schema(it.get_ref()).0)),
            files,
            exclude,
            values,
            excluded_values,
            written,
        })
    }

    /// Whether `path` is a schema or a sample.
    pub(crate) fn is_input(&self, path: &Path) -> bool {
        self.schema.as_deref() == Some(path) || self.samples.matches(path)
    }

    pub fn lists(&self, path: &Path) -> bool {
        self.files.matches(path) && !self.exclude.matches(path)
    }

    /// Whether it looks for templates inside the file at `path`.
    pub(crate) fn looks_into(&self, path: &Path) -> bool {
        self.values.matches(path) && !self.exclude.matches(path)
    }

    pub(crate) fn lists_value(&self, path: &Path, steps: &[EcoString]) -> bool {
        let matches = |patterns: &Patterns| patterns.iter().any(|it| it.matches_value(path, steps));
        matches(&self.values) && !self.exclude.matches(path) && !matches(&self.excluded_values)
    }

    pub(crate) fn declares_context(&self) -> bool {
        let Templates { schema, context, variables, samples, .. } = &self.written;
        schema.is_some() || context.is_some() || variables.is_some() || samples.is_some()
    }

    /// Whether `variables` is all that declares its context.
    pub(crate) fn has_only_variables(&self) -> bool {
        let Templates { schema, context, variables, .. } = &self.written;
        variables.is_some() && schema.is_none() && context.is_none()
    }

    /// Whether it says anything about the data or the size of its templates.
    pub(crate) fn makes_demands(&self) -> bool {
        let Templates { schema, context, variables, samples, max_tokens, .. } = &self.written;
        schema.is_some()
            || context.is_some()
            || variables.is_some()
            || max_tokens.is_some()
            || samples.as_ref().is_some_and(|it| !it.get_ref().is_empty())
            || !self.written.required().is_empty()
    }

    /// Which of its keys claims `path`.
    pub fn reason(&self, config: &Config, path: &Path) -> Option<Note> {
        let mut globs = self.values.iter().chain(self.files.iter());
        if let Some(Pattern { written, .. }) = globs.find(|glob| glob.matches(path)) {
            return Some(Note::at(config.locate(written), format!("`files` has `{written}`")));
        }
        let index = self.partial_folders.iter().position(|folder| path.starts_with(folder))?;
        let written = &self.written.partials()[index];
        Some(Note::at(config.locate(written), format!("`partials` has `{written}`")))
    }

    /// The glob without which the entry would claim `path`.
    pub(crate) fn exclusion(&self, path: &Path) -> Option<&Pattern> {
        let is_wanted = self.files.matches(path) || self.is_in_partials(path);
        self.exclude.iter().find(|glob| is_wanted && glob.matches(path))
    }

    /// Whether `path` is one of the entry's partials.
    pub(crate) fn calls(&self, path: &Path) -> bool {
        self.is_in_partials(path) && !paths::is_clutter(path) && !self.exclude.matches(path)
    }

    /// The file or folder at which each glob of `files` starts.
    pub(crate) fn bases(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|pattern| &*pattern.base)
    }

    pub(crate) fn is_in_partials(&self, path: &Path) -> bool {
        self.partial_folders.iter().any(|folder| path.starts_with(folder))
    }
}

/// Splits `api.json#/components/schemas/Doc` into the file and the place inside it. A `#` that
/// follows no extension is part of a name, as in `C#/schema.json`.
pub fn split_schema(written: &str) -> (&str, &str) {
    let mut splits = written.match_indices('#').map(|(at, _)| (&written[..at], &written[at + 1..]));
    splits.find(|(file, _)| Path::new(file).extension().is_some()).unwrap_or((written, ""))
}

impl EngineName {
    pub(crate) fn of(syntax: &Option<Text>, host: &Option<Text>) -> Option<EngineName> {
        syntax.clone().map(EngineName::Syntax).or_else(|| host.clone().map(EngineName::Host))
    }

    pub fn key(&self) -> &'static str {
        match self {
            EngineName::Syntax(_) => "syntax",
            EngineName::Host(_) => "host",
        }
    }

    pub fn name(&self) -> &Text {
        let (EngineName::Syntax(name) | EngineName::Host(name)) = self;
        name
    }
}
