//! Reads `prompt-lsp.toml`, and tells which of its entries applies to a file.

mod defaults;
mod edit;
mod entry;
pub(crate) mod file;
mod helpers;
mod index;
pub(crate) mod keys;
pub(crate) mod patterns;
mod renderer;
mod spanned;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::levels::Levels;
use base::paths;
use base::rule::Rule;
use base::source::{Location, Source};
use db::{FileKind, Snapshot};
use template::checker::Role;

pub use self::defaults::Defaults;
pub use self::entry::{EngineName, Entry, split_schema};
pub use self::file::Text;
use self::file::{RuleTable, inside_quotes};
pub use self::helpers::Helpers;
use self::index::EntryIndex;
pub use self::renderer::Renderer;
pub use self::spanned::Spanned;

pub const CONFIG_NAME: &str = "prompt-lsp.toml";

pub struct Config {
    pub source: Arc<Source>,
    pub root: Arc<Path>,
    /// Only the entries that can be used.
    pub entries: Vec<Entry>,
    pub levels: Levels,
    pub defaults: Defaults,
    /// The top-level levels, with those of `[defaults]` on top of them.
    pub default_levels: Levels,
    /// The program's own calls may claim templates.
    pub discovers: bool,
    pub renderers: Vec<Renderer>,
    pub(crate) excluded: patterns::Patterns,
    /// The mistakes that show without knowing any engine.
    pub(crate) problems: Vec<Finding>,
    index: EntryIndex,
}

/// The nearest config above `path`.
pub fn config_for(snapshot: &Snapshot, path: &Path) -> Option<Arc<Config>> {
    config_in(snapshot, path.parent()?)
}

/// The config of `folder`, or else the nearest one above it.
pub(crate) fn config_in(snapshot: &Snapshot, folder: &Path) -> Option<Arc<Config>> {
    // A plain string is much quicker to hash than a path.
    Option::clone(&snapshot.remember(folder.as_os_str(), |snapshot, folder| {
        let (folder, path) = (Path::new(folder), Path::new(folder).join(CONFIG_NAME));
        let outer = config_for(snapshot, folder);
        // An excluded folder may be another project, whose own config must not bring it back.
        match snapshot.has_file(&path) && !outer.as_ref().is_some_and(|it| it.excludes(folder)) {
            true => Some(Arc::new(Config::read(snapshot, &path, folder))),
            false => outer,
        }
    }))
}

/// The folder of the config, or else of the repository, or else of the file.
pub fn project_folder(snapshot: &Snapshot, file: &Path) -> PathBuf {
    if let Some(config) = config_for(snapshot, file) {
        return config.root.to_path_buf();
    }
    repository_of(snapshot, file).or(file.parent()).unwrap_or(file).to_owned()
}

pub(crate) fn repository_of<'a>(snapshot: &Snapshot, file: &'a Path) -> Option<&'a Path> {
    file.ancestors().skip(1).find(|it| snapshot.kind(&it.join(".git")) != FileKind::Missing)
}

impl Config {
    fn read(snapshot: &Snapshot, path: &Path, root: &Path) -> Config {
        let mut config = Config {
            source: Source::new(path, ""),
            root: root.into(),
            entries: Vec::new(),
            levels: Levels::default(),
            defaults: Defaults::default(),
            default_levels: Levels::default(),
            discovers: true,
            renderers: Vec::new(),
            excluded: patterns::Patterns::default(),
            problems: Vec::new(),
            index: EntryIndex::default(),
        };
        let parsed = snapshot.source(path).and_then(|source| Ok((file::parse(&source)?, source)));
        match parsed {
            Ok((file, source)) => {
                config.source = source;
                config.levels = config.read_levels(Levels::default(), &file.rules);
                config.default_levels =
                    config.read_levels(config.levels.clone(), &file.defaults.rules);
                config.defaults = file.defaults;
                config.discovers = file.discover.unwrap_or(true);
                config.excluded = patterns::Patterns::read(&mut config, &file.exclude);
                for written in file.renderers {
                    let renderer = Renderer::read(&mut config, written);
                    config.renderers.extend(renderer);
                }
                for templates in file.templates {
                    let entry = Entry::read(&mut config, templates);
                    config.entries.extend(entry);
                }
                config.index = EntryIndex::new(&config.entries);
            }
            Err(problem) => {
                // It may well say that nothing is to be discovered.
                config.discovers = false;
                config.problems.push(Finding { rule: Rule::InvalidConfig, ..problem });
            }
        }
        config
    }

    /// The index of the entry that claims `path`.
    pub fn entry_for(&self, path: &Path) -> Option<(usize, Role)> {
        let entries = self.entries_near(path);
        let listed = entries.clone().find(|(_, it)| it.lists(path) || it.looks_into(path));
        let calling = entries.clone().find(|(_, it)| it.calls(path));
        let (index, entry) = listed.or(calling)?;
        if !self.may_claim(path, entries) || listed.is_some() && entry.looks_into(path) {
            return None;
        }
        let is_partial = calling.is_some() && !self.lists_as_template(entry, path);
        Some((index, if is_partial { Role::Partial } else { Role::Template }))
    }

    /// Whether the last entry that matches `path` is after strings inside it, and not the whole file.
    pub(crate) fn looks_into(&self, path: &Path) -> bool {
        let entries = self.entries_near(path);
        let listed = entries.clone().find(|(_, it)| it.lists(path) || it.looks_into(path));
        listed.is_some_and(|(_, it)| it.looks_into(path)) && self.may_claim(path, entries)
    }

    fn may_claim<'e>(
        &self,
        path: &Path,
        mut near: impl Iterator<Item = (usize, &'e Entry)>,
    ) -> bool {
        path != self.source.path()
            && paths::is_claimable(path)
            && !self.excludes(path)
            && !near.any(|(_, entry)| entry.is_input(path))
    }

    /// The entries that may have to do with `path`, each with its index, the last first.
    pub(crate) fn entries_near(
        &self,
        path: &Path,
    ) -> impl Iterator<Item = (usize, &Entry)> + Clone + use<'_> {
        self.index.near(path).into_iter().rev().map(|index| (index, &self.entries[index]))
    }

    /// Some programs keep templates and partials in one folder. But a wide glob that merely takes in
    /// a folder of partials does not make templates of them.
    fn lists_as_template(&self, entry: &Entry, path: &Path) -> bool {
        let is_among_partials =
            |base| self.entries_near(base).any(|(_, it)| it.is_in_partials(base));
        entry.lists(path)
            && (entry.bases().any(|base| base == path) || entry.bases().all(is_among_partials))
    }

    pub fn excludes(&self, path: &Path) -> bool {
        self.exclusion(path).is_some()
    }

    /// The glob of the top-level `exclude` that takes `path`, or a folder above it.
    pub(crate) fn exclusion(&self, path: &Path) -> Option<&patterns::Pattern> {
        self.excluded.iter().find(|glob| path.ancestors().any(|it| glob.matches(it)))
    }

    pub fn is_partial(&self, path: &Path) -> bool {
        self.entries_near(path).any(|(_, entry)| entry.calls(path))
    }

    /// The absolute form of a path that the config spells.
    pub fn resolve(&self, relative: &str) -> PathBuf {
        base::paths::normalize(&self.root.join(relative))
    }

    pub fn locate<T>(&self, value: &Spanned<T>) -> Location {
        self.source.at(value.span())
    }

    pub fn problem<T>(&self, at: &Spanned<T>, message: impl ToString) -> Finding {
        Finding::new(Rule::InvalidConfig, self.locate(at), message.to_string())
    }

    /// Git keeps no empty folder, so a path that finds nothing must not fail a check.
    pub fn remark(&self, at: &Text, message: impl ToString) -> Finding {
        self.problem(at, message).with_severity(Severity::Hint)
    }

    /// Reports a name that is none of the `known` ones of its kind.
    pub(crate) fn unknown<'a>(
        &self,
        kind: &str,
        name: &Text,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Finding {
        let span = inside_quotes(&self.source, name.span());
        let advice = Advice::one_of(name.get_ref(), span, known);
        self.problem(name, format!("unknown {kind} `{}`", name.get_ref())).advised(advice)
    }

    /// Puts `rules` on top of `levels`.
    fn read_levels(&mut self, mut levels: Levels, rules: &RuleTable) -> Levels {
        for (name, level) in rules {
            match Rule::from_name(name.get_ref()) {
                Some(rule) => levels.set(rule, level.severity()),
                None => {
                    let problem =
                        self.unknown("rule", name, Rule::ALL.iter().map(|rule| rule.name()));
                    self.problems.push(problem);
                }
            }
        }
        levels
    }
}
