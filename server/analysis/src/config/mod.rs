//! Reads `prompt-lsp.toml`, and tells which of its entries applies to a file.

mod coverage;
mod edit;
mod entry;
mod file;
#[cfg(test)]
mod json_schema;
mod options;
mod patterns;
mod spanned;
mod unclaimed;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use self::entry::{Engine, Entry, split_schema};
pub(crate) use self::file::Text;
use self::file::{Level, inside_quotes};
pub(crate) use self::options::{EngineOption, Options};
pub(crate) use self::spanned::Spanned;
use crate::finding::{Finding, Severity};
use crate::host::loop_records::{LOOP_STATE_NAME, is_record};
use crate::rules::{Advice, Levels, Rule};
use crate::source::{Location, Source};
use crate::workspace::Snapshot;

pub const CONFIG_NAME: &str = "prompt-lsp.toml";

pub(crate) struct Config {
    pub(crate) source: Arc<Source>,
    pub(crate) root: Arc<Path>,
    /// Only the entries that can be used.
    pub(crate) entries: Vec<Entry>,
    pub(crate) levels: Levels,
    pub(crate) problems: Vec<Finding>,
}

/// What an entry makes of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The program renders it, with the entry's context.
    Template,
    /// Only other templates give it a context.
    Partial,
}

impl Snapshot {
    /// The nearest config above `path`.
    pub(crate) fn config_for(&self, path: &Path) -> Option<Arc<Config>> {
        self.config_in(path.parent()?)
    }

    fn config_in(&self, folder: &Path) -> Option<Arc<Config>> {
        // A plain string is much quicker to hash than a path.
        let found = self.remember(folder.as_os_str().to_owned(), || {
            let path = folder.join(CONFIG_NAME);
            if self.has_file(&path) {
                Some(Arc::new(Config::read(self, &path, folder)))
            } else {
                self.config_for(folder)
            }
        });
        (*found).clone()
    }
}

impl Config {
    fn read(snapshot: &Snapshot, path: &Path, root: &Path) -> Config {
        let mut config = Config {
            source: Source::new(path, ""),
            root: root.into(),
            entries: Vec::new(),
            levels: Levels::default(),
            problems: Vec::new(),
        };
        let parsed = snapshot.source(path).and_then(|source| Ok((file::parse(&source)?, source)));
        match parsed {
            Ok((file, source)) => {
                config.source = source;
                config.levels = config.read_levels(&file.rules);
                for templates in file.templates {
                    let entry = Entry::read(&mut config, templates);
                    config.entries.extend(entry);
                }
            }
            Err(problem) => config.problems.push(Finding { rule: Rule::InvalidConfig, ..problem }),
        }
        config
    }

    /// The index of the entry that claims `path`.
    pub(crate) fn entry_for(&self, path: &Path) -> Option<(usize, Role)> {
        let is_input = |entry: &Entry| entry.is_input(path);
        let is_loop_data = is_record(path) || path.ends_with(LOOP_STATE_NAME);
        if path == self.source.path()
            || is_loop_data
            || !crate::paths::is_claimable(path)
            || self.entries.iter().any(is_input)
        {
            return None;
        }
        let mut entries = self.entries.iter().enumerate().rev();
        let listed = entries.clone().find(|(_, entry)| entry.lists(path));
        let (index, entry) = listed.or_else(|| entries.find(|(_, entry)| entry.calls(path)))?;
        let is_partial = self.is_partial(path) && !self.lists_as_template(entry, path);
        Some((index, if is_partial { Role::Partial } else { Role::Template }))
    }

    /// Some programs keep templates and partials in one folder. But a wide glob that merely takes in
    /// a folder of partials does not make templates of them.
    fn lists_as_template(&self, entry: &Entry, path: &Path) -> bool {
        let is_among_partials = |base| self.entries.iter().any(|entry| entry.is_in_partials(base));
        entry.lists(path)
            && (entry.bases().any(|base| base == path) || entry.bases().all(is_among_partials))
    }

    pub(crate) fn is_partial(&self, path: &Path) -> bool {
        self.entries.iter().any(|entry| entry.calls(path))
    }

    /// The absolute form of a path that the config spells.
    pub(crate) fn resolve(&self, relative: &str) -> PathBuf {
        crate::paths::normalize(&self.root.join(relative))
    }

    pub(crate) fn locate<T>(&self, value: &Spanned<T>) -> Location {
        self.source.at(value.span())
    }

    pub(crate) fn problem<T>(&self, at: &Spanned<T>, message: impl ToString) -> Finding {
        Finding::new(Rule::InvalidConfig, self.locate(at), message.to_string())
    }

    /// Git keeps no empty folder, so a path that finds nothing must not fail a check.
    pub(crate) fn remark(&self, at: &Text, message: impl ToString) -> Finding {
        self.problem(at, message).with_severity(Severity::Hint)
    }

    fn report_unknown<'a>(
        &mut self,
        what: &str,
        name: &Text,
        known: impl Iterator<Item = &'a str> + Clone,
    ) {
        let span = inside_quotes(&self.source, name.span());
        let advice = Advice::one_of(name.get_ref(), span, known);
        let problem = self.problem(name, format!("unknown {what} `{}`", name.get_ref()));
        self.problems.push(problem.advised(advice));
    }

    /// The top-level levels, with `rules` on top of them.
    fn read_levels(&mut self, rules: &BTreeMap<Text, Level>) -> Levels {
        let mut levels = self.levels.clone();
        for (name, level) in rules {
            match Rule::from_name(name.get_ref()) {
                Some(rule) => levels.set(rule, level.severity()),
                None => self.report_unknown("rule", name, Rule::ALL.iter().map(|rule| rule.name())),
            }
        }
        levels
    }
}
