//! Finds the files that a config means to have checked, and that no check would reach.

use std::path::{Path, PathBuf};

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::paths::{self, is_claimable, is_dotenv};
use base::rule::Rule;
use base::source::Span;
use base::suggest;
use db::{Ignored, Snapshot};

use super::{config_problems, values};
use crate::claims::is_claimed;
use crate::config::file::inside_quotes;
use crate::config::patterns::{Choice, Pattern};
use crate::config::{CONFIG_NAME, Config, config_for};
use crate::hosts::HOSTS;

const IGNORED: &str = "`.gitignore` names all its files: list each without a wildcard to check it";

impl Config {
    /// The mistakes that show only in a listing of the config's folder.
    pub fn gaps(&self, snapshot: &Snapshot) -> Vec<Finding> {
        // An entry that could not be read claims nothing, and its own mistake says so.
        if config_problems(snapshot, self).iter().any(Finding::is_error) {
            return Vec::new();
        }
        let empty = self
            .entries
            .iter()
            .filter(|entry| entry.written.files.is_empty() && entry.written.partials().is_empty());
        let empty = empty.map(|entry| {
            let message = "`files` is empty, so this entry checks nothing";
            Finding::new(Rule::InvalidConfig, entry.location.clone(), message)
                .with_severity(Severity::Warning)
        });
        let whole = || self.entries.iter().flat_map(|entry| entry.files.iter());
        let keyed = self.entries.iter().enumerate().flat_map(|(index, entry)| {
            entry.values.iter().filter_map(move |pattern| {
                let lacks_files = self.idle_pattern(snapshot, pattern);
                lacks_files.or_else(|| values::idle_pattern(snapshot, self, index, pattern))
            })
        });
        let idle = whole().filter_map(|pattern| self.idle_pattern(snapshot, pattern)).chain(keyed);
        let choices = whole().flat_map(|pattern| self.idle_choices(snapshot, pattern));
        let overruled = (0..self.entries.len()).filter_map(|it| self.overruled_entry(snapshot, it));
        empty
            .chain(idle)
            .chain(choices)
            .chain(overruled)
            .chain(self.idle_exclusions(snapshot))
            .chain(self.hidden_templates(snapshot))
            .collect()
    }

    /// The files that `files` names without a wildcard. These count even if Git ignores them.
    pub(crate) fn named_files(&self, snapshot: &Snapshot) -> Vec<PathBuf> {
        let plain = self.patterns().filter(|pattern| !pattern.has_wildcard());
        let files =
            plain.filter(|it| it.base.starts_with(&self.root) && snapshot.has_file(&it.base));
        files.map(|pattern| pattern.base.clone()).collect()
    }

    /// The files below its folder that Git does not ignore, and the named ones. Sorted.
    pub(super) fn visible_files(&self, snapshot: &Snapshot) -> Vec<PathBuf> {
        let mut files = Vec::clone(&snapshot.files_below(&self.root, Ignored::Skip));
        files.extend(self.named_files(snapshot));
        files.sort_by(|a, b| paths::order(a, b));
        files.dedup();
        files
    }

    /// Whether one of its templates or partials could lie below `folder`.
    pub(crate) fn may_reach_into(&self, folder: &Path) -> bool {
        self.entries.iter().filter(|entry| !entry.exclude.matches(folder)).any(|entry| {
            entry.is_in_partials(folder)
                || entry.partial_folders.iter().any(|partials| partials.starts_with(folder))
                || entry.files.iter().chain(entry.values.iter()).any(|it| it.may_reach_into(folder))
        })
    }

    fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.entries.iter().flat_map(|entry| entry.files.iter().chain(entry.values.iter()))
    }

    fn idle_pattern(&self, snapshot: &Snapshot, pattern: &Pattern) -> Option<Finding> {
        let is_inside =
            pattern.base.starts_with(&self.root) || self.root.starts_with(&pattern.base);
        let is_named = is_inside && !pattern.has_wildcard() && snapshot.has_file(&pattern.base);
        let files = snapshot.files_below(&self.root, Ignored::Skip);
        if is_named && is_claimable(&pattern.base) || matches_any(pattern, &files) {
            return None;
        }
        let unlistable = snapshot.unlistable_below(&self.root, Ignored::Skip);
        if unlistable.iter().any(|it| pattern.may_reach_into(&it.folder)) {
            return None;
        }

        let (written, text) = (&pattern.written, pattern.written.get_ref().as_str());
        let span = inside_quotes(&self.source, written.span());
        let idle = self.problem(written, format!("`{text}` matches no template"));
        Some(match self.misplacement(pattern) {
            Some(advice) => idle.advised(advice),
            None => idle
                .with_severity(Severity::Warning)
                .advised(self.why_idle(snapshot, pattern, span, &files)),
        })
    }

    /// Why a pattern that matches nothing could not do so in any project.
    pub(super) fn misplacement(&self, pattern: &Pattern) -> Option<Advice> {
        let text = pattern.written.get_ref().as_str();
        let span = inside_quotes(&self.source, pattern.written.span());
        let is_inside =
            pattern.base.starts_with(&self.root) || self.root.starts_with(&pattern.base);
        if text.contains('\\') {
            let reason = "a backslash escapes the next character, and `/` separates folders";
            Some(Advice::respell(reason, span, &text.replace('\\', "/")))
        } else if !is_inside && text.starts_with('/') {
            let reason = "a leading `/` is the root of the disk, and paths start at this file";
            Some(Advice::respell(reason, span, text.trim_start_matches('/')))
        } else if text.split('/').any(|step| step == "..") || !is_inside {
            let reason = "`..` cannot be used to leave this folder, since a config applies only \
                          below itself: move the entry to a config further up";
            Some(Advice::new(reason))
        } else {
            None
        }
    }

    /// The alternatives in `{a,b}` that match no template, where others of the glob do.
    fn idle_choices(&self, snapshot: &Snapshot, whole: &Pattern) -> Vec<Finding> {
        let (choices, files) =
            (whole.choices(self), snapshot.files_below(&self.root, Ignored::Skip));
        if choices.is_empty() || !matches_any(whole, &files) {
            return Vec::new();
        }
        let unlistable = snapshot.unlistable_below(&self.root, Ignored::Skip);
        let judge = |Choice { text, is_extension, pattern }: &Choice| {
            if matching(pattern, &files).any(|file| whole.matches(file))
                || unlistable.iter().any(|it| pattern.may_reach_into(&it.folder))
            {
                return None;
            }
            let advice = if *is_extension {
                // A list of extensions may well provide for files to come.
                let unclaimed = files
                    .iter()
                    .filter(|it| whole.may_reach_into(it.parent().unwrap_or(it)))
                    .filter(|it| pattern.matches(&it.with_extension(text.trim_start_matches('.'))))
                    .filter(|it| !is_claimed(snapshot, it));
                let extensions = unclaimed.filter_map(|it| it.extension()?.to_str());
                let near = suggest::nearest(text.trim_start_matches('.'), extensions)?;
                Advice::new(format!("did you mean `{}`?", near.name))
            } else if is_ignored(snapshot, pattern, whole) {
                Advice::new(IGNORED)
            } else {
                Advice::new("mend or remove it")
            };
            let message = format!("`{text}` in `{}` matches no template", whole.written);
            Some(
                self.problem(&whole.written, message)
                    .with_severity(Severity::Warning)
                    .advised(advice),
            )
        };
        choices.iter().filter_map(judge).collect()
    }

    /// Reports an entry whose patterns match files, of which it gets none.
    fn overruled_entry(&self, snapshot: &Snapshot, index: usize) -> Option<Finding> {
        let (entry, files) =
            (&self.entries[index], snapshot.files_below(&self.root, Ignored::Skip));
        let named = entry.files.iter().filter(|it| !it.has_wildcard()).map(|it| &it.base);
        let matched = (entry.files.iter().flat_map(|pattern| matching(pattern, &files)))
            .chain(named.filter(|it| is_claimable(it) && snapshot.has_file(it)));
        let mut cause = None;
        for path in matched {
            match self.entry_for(path) {
                _ if !entry.lists(path) => {
                    cause.get_or_insert_with(|| {
                        "`exclude` has all its files; narrow that".to_owned()
                    });
                }
                // The top-level `exclude` is meant to overrule entries.
                _ if self.excludes(path) => return None,
                Some((winner, _)) if winner == index => return None,
                Some((winner, _)) => {
                    cause = Some(format!(
                        "the last entry that matches a file applies, and the one at line {} takes \
                         `{}`; move this entry below it",
                        self.entries[winner].location.line(),
                        self.relative(path)
                    ));
                }
                None if self.looks_into(path) => return None,
                None => {
                    cause.get_or_insert_with(|| "its files are samples or schemas".to_owned());
                }
            }
        }
        let message = format!("this entry checks no template: {}", cause?);
        let finding = Finding::new(Rule::InvalidConfig, entry.location.clone(), message);
        Some(finding.with_severity(Severity::Warning))
    }

    fn why_idle(
        &self,
        snapshot: &Snapshot,
        pattern: &Pattern,
        span: Span,
        files: &[PathBuf],
    ) -> Option<Advice> {
        let text = pattern.written.get_ref();
        if text.starts_with('!') {
            return Some(Advice::new("to leave files out, list them in `exclude`"));
        }
        if is_dotenv(&pattern.base) {
            return Some(Advice::new("a dotenv file may hold secrets, so it is never read"));
        }
        if is_ignored(snapshot, pattern, pattern) {
            return Some(Advice::new(IGNORED));
        }
        self.near_path(pattern, span, files)
    }

    /// Compares the part before the first wildcard with the files and folders of its depth.
    pub(super) fn near_path(
        &self,
        pattern: &Pattern,
        span: Span,
        files: &[PathBuf],
    ) -> Option<Advice> {
        let text = pattern.written.get_ref();
        let base = self.relative(&pattern.base);
        let depth = pattern.base.components().count();
        let mut peers: Vec<PathBuf> =
            files.iter().map(|file| file.components().take(depth).collect()).collect();
        peers.dedup();
        if peers.contains(&pattern.base) || !text.starts_with(&base) {
            return None;
        }
        let peers: Vec<String> = peers.iter().map(|peer| self.relative(peer)).collect();
        let span = Span::new(span.start, span.start + base.len());
        Advice::nearest(&base, span, peers.iter().map(String::as_str))
    }

    /// Only the nearest config applies, so this one can take templates away from those above it.
    fn hidden_templates(&self, snapshot: &Snapshot) -> Option<Finding> {
        let outer = self.outer_configs(snapshot);
        if outer.is_empty() {
            return None;
        }
        let files = snapshot.files_below(&self.root, Ignored::Skip);
        let mut hidden = files.iter().filter_map(|path| {
            let (index, outer) = outer.iter().find_map(|it| Some((it.entry_for(path)?.0, it)))?;
            let is_ours = config_for(snapshot, path).is_some_and(|it| it.root == self.root);
            let is_settled = self.excludes(path)
                || self.entries.iter().any(|it| it.is_input(path) || it.exclude.matches(path));
            let is_hidden = is_ours && !is_settled && !path.ends_with(CONFIG_NAME);
            (is_hidden && !is_claimed(snapshot, path) && !HOSTS.iter().any(|it| it.reserves(path)))
                .then_some((path, outer, index))
        });
        let (first, outer, index) = hidden.next()?;
        let more = match hidden.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let up = "../".repeat(self.root.components().count() - outer.root.components().count());
        let message = format!(
            "this config hides `{}`{more} from the entry at `{up}{CONFIG_NAME}:{}`, since only the \
             nearest config applies; copy that entry here, or add this folder to its `exclude`",
            self.relative(first),
            outer.entries[index].location.line(),
        );
        let first_line = self.source.text().lines().next().unwrap_or_default();
        let location = self.source.at(Span::new(0, first_line.len()));
        Some(Finding::new(Rule::InvalidConfig, location, message).with_severity(Severity::Warning))
    }

    pub(super) fn relative(&self, path: &Path) -> String {
        paths::relative(&self.root, path)
    }
}

/// Whether `part`, which is `whole` or one of its choices, would match if Git ignored nothing.
fn is_ignored(snapshot: &Snapshot, part: &Pattern, whole: &Pattern) -> bool {
    let files = snapshot.files_below(&whole.base, Ignored::Keep);
    matching(part, &files).any(|file| whole.matches(file))
}

fn matches_any(pattern: &Pattern, files: &[PathBuf]) -> bool {
    matching(pattern, files).next().is_some()
}

/// `files` is sorted, so those below the pattern's base stand together.
fn matching<'a>(pattern: &'a Pattern, files: &'a [PathBuf]) -> impl Iterator<Item = &'a PathBuf> {
    let below = &files[files.partition_point(|file| *file < pattern.base)..];
    let below = below.iter().take_while(|file| file.starts_with(&pattern.base));
    below.filter(|file| pattern.matches(file) && is_claimable(file))
}
