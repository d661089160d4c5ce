//! Finds the globs of the top-level `exclude` that leave nothing out.

use base::advice::Advice;
use base::finding::{Finding, Severity};
use db::{FileKind, Ignored, Snapshot};

use crate::config::Config;
use crate::config::file::inside_quotes;
use crate::config::patterns::Pattern;

impl Config {
    pub(super) fn idle_exclusions(&self, snapshot: &Snapshot) -> Vec<Finding> {
        self.excluded.iter().filter_map(|it| self.idle_exclusion(snapshot, it)).collect()
    }

    fn idle_exclusion(&self, snapshot: &Snapshot, pattern: &Pattern) -> Option<Finding> {
        let files = snapshot.files_below(&self.root, Ignored::Skip);
        let is_there = !pattern.has_wildcard()
            && pattern.base.starts_with(&self.root)
            && snapshot.kind(&pattern.base) != FileKind::Missing;
        if is_there || files.iter().any(|file| file.ancestors().any(|it| pattern.matches(it))) {
            return None;
        }
        let written = &pattern.written;
        let idle = self.problem(written, format!("`{written}` excludes nothing"));
        if written.get_ref().starts_with('!') {
            return Some(
                idle.advised(Advice::new("`!` brings no file back; narrow the other globs")),
            );
        }
        if let Some(advice) = self.misplacement(pattern) {
            return Some(idle.advised(advice));
        }
        // It may name what only a build makes, so a fresh clone must still pass.
        let advice = self.near_path(pattern, inside_quotes(&self.source, written.span()), &files);
        Some(idle.with_severity(Severity::Hint).advised(advice))
    }
}
