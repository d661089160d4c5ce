//! The globs of a config.

use std::path::{Path, PathBuf};

use base::limits::{MAX_GLOB_BYTES, MAX_GLOB_GROUPS};
use globset::{GlobBuilder, GlobMatcher};

use super::{Config, Text};

pub struct Patterns(Vec<Pattern>);

/// A glob, split where its first wildcard is. One with no wildcard names a file or a whole folder.
pub struct Pattern {
    pub written: Text,
    /// Absolute.
    pub base: PathBuf,
    below_base: Option<GlobMatcher>,
}

impl Patterns {
    pub(super) fn read(config: &mut Config, written: &[Text]) -> Patterns {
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
            match Pattern::new(config, text) {
                Ok(pattern) => patterns.push(pattern),
                Err(error) => {
                    let message =
                        format!("`{}` is no valid glob: {}", text.get_ref(), error.kind());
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
    fn new(config: &Config, written: &Text) -> Result<Pattern, globset::Error> {
        let text = written.get_ref().as_str();
        let (base, glob) = match text.find(['*', '?', '[', '{', '\\']) {
            Some(wildcard) => text.split_at(text[..wildcard].rfind('/').map_or(0, |at| at + 1)),
            None => (text, ""),
        };
        let below_base = match glob {
            "" => None,
            _ => Some(GlobBuilder::new(glob).literal_separator(true).build()?.compile_matcher()),
        };
        Ok(Pattern { written: written.clone(), base: config.resolve(base), below_base })
    }

    pub fn has_wildcard(&self) -> bool {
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
        path.strip_prefix(&self.base)
            .is_ok_and(|below| self.below_base.as_ref().is_none_or(|glob| glob.is_match(below)))
    }
}
