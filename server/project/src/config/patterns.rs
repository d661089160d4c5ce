//! The globs of a config.

use std::ops::Range;
use std::path::{Path, PathBuf};

use base::limits::{MAX_GLOB_BYTES, MAX_GLOB_GROUPS};
use base::paths;
use ecow::EcoString;
use globset::{Candidate, GlobBuilder, GlobMatcher};

use super::keys::{KeyPattern, split_key};
use super::{Config, Text};

#[derive(Default)]
pub struct Patterns(Vec<Pattern>);

/// A glob, split where its first wildcard is. One with no wildcard names a file or a whole folder.
pub struct Pattern {
    pub written: Text,
    /// Absolute.
    pub base: PathBuf,
    below_base: Option<GlobMatcher>,
    /// With this, it is about strings inside the files that it matches.
    key: Option<KeyPattern>,
}

/// One alternative between the braces of a glob.
pub(crate) struct Choice {
    pub(crate) text: String,
    /// It ends the glob and follows a dot, as in `*.{j2,jinja}`.
    pub(crate) is_extension: bool,
    /// The glob with this alternative alone.
    pub(crate) pattern: Pattern,
}

impl Patterns {
    pub(super) fn read(config: &mut Config, written: &[Text]) -> Patterns {
        Patterns::read_with(config, written, |_| None)
    }

    /// Gives the patterns of whole files, and then those that have a key.
    pub(super) fn read_keyed(config: &mut Config, written: &[Text]) -> (Patterns, Patterns) {
        let Patterns(all) = Patterns::read_with(config, written, split_key);
        let (whole, keyed) = all.into_iter().partition(|it| it.key.is_none());
        (Patterns(whole), Patterns(keyed))
    }

    fn read_with(
        config: &mut Config,
        written: &[Text],
        split: fn(&str) -> Option<(&str, &str)>,
    ) -> Patterns {
        let mut patterns = Vec::new();
        for text in written {
            let glob = text.get_ref();
            if glob.len() > MAX_GLOB_BYTES || glob.matches('{').count() > MAX_GLOB_GROUPS {
                let message = format!(
                    "this glob is over the limit of {MAX_GLOB_BYTES} bytes and {MAX_GLOB_GROUPS} groups"
                );
                config.problems.push(config.problem(text, message));
                continue;
            }
            let (files, key) = split(glob).unzip();
            let pattern = Pattern::new(config, text, files.unwrap_or(glob));
            let key = key.map(KeyPattern::new).transpose().map_err(|error| error.to_string());
            match (pattern.map_err(|error| error.kind().to_string()), key) {
                (Ok(pattern), Ok(key)) => patterns.push(Pattern { key, ..pattern }),
                (Err(cause), _) | (_, Err(cause)) => {
                    let message = format!("`{glob}` is no valid glob: {cause}");
                    config.problems.push(config.problem(text, message));
                }
            }
        }
        Patterns(patterns)
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Pattern> {
        self.0.iter()
    }

    pub(crate) fn matches(&self, path: &Path) -> bool {
        self.0.iter().any(|pattern| pattern.matches(path))
    }
}

impl Pattern {
    fn new(config: &Config, written: &Text, text: &str) -> Result<Pattern, globset::Error> {
        let (base, glob) = match text.find(['*', '?', '[', '{', '\\']) {
            Some(wildcard) => text.split_at(text[..wildcard].rfind('/').map_or(0, |at| at + 1)),
            None => (text, ""),
        };
        let below_base = match glob {
            "" => None,
            _ => Some(GlobBuilder::new(glob).literal_separator(true).build()?.compile_matcher()),
        };
        Ok(Pattern { written: written.clone(), base: config.resolve(base), below_base, key: None })
    }

    pub(crate) fn absolute_glob(&self) -> String {
        let base = globset::escape(&self.base.to_string_lossy());
        self.below_base.as_ref().map_or(base.clone(), |below| format!("{base}/{}", below.glob()))
    }

    pub(crate) fn choices(&self, config: &Config) -> Vec<Choice> {
        let glob = self.written.get_ref();
        let choice = |(group, own): (Range<usize>, Range<usize>)| {
            let (before, text, after) = (&glob[..group.start], &glob[own], &glob[group.end..]);
            let pattern = Pattern::new(config, &self.written, &format!("{before}{text}{after}"));
            let is_extension = after.is_empty() && (before.ends_with('.') || text.starts_with('.'));
            Some(Choice { text: text.to_owned(), is_extension, pattern: pattern.ok()? })
        };
        alternatives(glob)
            .into_iter()
            .filter(|(_, own)| !own.is_empty())
            .filter_map(choice)
            .collect()
    }

    /// Whether it matches the string that `steps` lead to in the file at `path`.
    pub(crate) fn matches_value(&self, path: &Path, steps: &[EcoString]) -> bool {
        self.matches(path) && self.key.as_ref().is_some_and(|key| key.matches(steps))
    }

    pub(crate) fn has_wildcard(&self) -> bool {
        self.below_base.is_some()
    }

    /// Whether it could match a file somewhere below `folder`.
    pub(crate) fn may_reach_into(&self, folder: &Path) -> bool {
        let Ok(below) = folder.strip_prefix(&self.base) else {
            return self.base.starts_with(folder);
        };
        self.below_base.as_ref().is_none_or(|matcher| {
            let glob = matcher.glob().glob();
            glob.contains("**") || glob.matches('/').count() >= below.components().count()
        })
    }

    pub fn matches(&self, path: &Path) -> bool {
        paths::bytes_below(&self.base, path).is_some_and(|below| {
            let glob = self.below_base.as_ref();
            glob.is_none_or(|glob| glob.is_match_candidate(&Candidate::from_bytes(below)))
        })
    }
}

/// Each alternative of the outermost groups of `glob`: the range of its group, and its own.
fn alternatives(glob: &str) -> Vec<(Range<usize>, Range<usize>)> {
    let (mut found, mut marks, mut depth) = (Vec::new(), Vec::new(), 0);
    let mut bytes = glob.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (byte, depth) {
            (b'\\', _) => _ = bytes.next(),
            (b'[', _) => _ = bytes.by_ref().skip(1).find(|(_, it)| *it == b']'),
            (b'{', 0) => (marks, depth) = (vec![at], 1),
            (b'{', _) => depth += 1,
            (b',', 1) => marks.push(at),
            (b'}', 1) => {
                marks.push(at);
                found.extend(marks.windows(2).map(|it| (marks[0]..at + 1, it[0] + 1..it[1])));
                depth = 0;
            }
            (b'}', 2..) => depth -= 1,
            _ => {}
        }
    }
    found
}
