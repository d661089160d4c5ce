//! Says what a check has passed over, so that a clean result means that all was checked.

use std::path::Path;

use crate::config::CONFIG_NAME;
use crate::disk::{Entry, Ignored};
use crate::finding::{Finding, Severity};
use crate::rules::Rule;
use crate::workspace::{Snapshot, file_finding};

impl Snapshot {
    /// A hint for a file that the user asked to have checked, if a check has nothing to do with it.
    pub fn not_checked(&self, path: &Path) -> Option<Finding> {
        let config = self.config_for(path);
        let is_input = config.iter().flat_map(|it| &it.entries).any(|entry| entry.is_input(path));
        if is_input || path.ends_with(CONFIG_NAME) || self.is_claimed(path) {
            return None;
        }
        let reason = match self.why_unclaimed(path) {
            Some(reason) => reason.text,
            None => format!("no `{CONFIG_NAME}` or host claims it as a template"),
        };
        let message = format!("this file is not checked: {reason}");
        let hint = file_finding(Rule::NotChecked, path, message);
        config.map(|it| it.levels.clone()).unwrap_or_default().apply(hint)
    }

    pub(super) fn unlistable_folder(&self, path: &Path) -> Option<Finding> {
        if self.disk().entry(path) != Entry::Folder {
            return None;
        }
        let listing = self.listing(path, Ignored::Skip);
        let (_, cause) = listing.unlistable.iter().find(|(folder, _)| folder == path)?;
        let message = format!(
            "this folder cannot be listed, so nothing in it is checked: {cause}; \
             allow reading it, or add it to `.gitignore`"
        );
        let finding = file_finding(Rule::UnreadableFile, path, message);
        let Some(config) = self.config_for(path) else { return Some(finding) };
        // Hosts keep their prompts in folders such as `.cueloop`, which no config names.
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        let below = path.strip_prefix(&config.root).ok()?;
        if config.may_reach_into(path) || below.iter().any(is_hidden) {
            return config.levels.apply(finding);
        }
        Some(finding.with_severity(Severity::Hint))
    }
}
