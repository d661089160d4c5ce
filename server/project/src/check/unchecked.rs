//! Says what a check has passed over, so that a clean result means that all was checked.

use std::path::Path;

use base::finding::{Finding, Severity};
use base::rule::Rule;
use db::{FileKind, Ignored, Snapshot};

use crate::claims::{is_claimed, why_unclaimed};
use crate::config::{CONFIG_NAME, config_for};

/// A hint for a file that the user asked to have checked, if a check has nothing to do with it.
pub fn not_checked(snapshot: &Snapshot, path: &Path) -> Option<Finding> {
    let config = config_for(snapshot, path);
    let is_input = config.iter().flat_map(|it| &it.entries).any(|entry| entry.is_input(path));
    if is_input || path.ends_with(CONFIG_NAME) || is_claimed(snapshot, path) {
        return None;
    }
    let reason = match why_unclaimed(snapshot, path) {
        Some(reason) => reason.text,
        None => format!("no `{CONFIG_NAME}` or host claims it as a template"),
    };
    let message = format!("this file is not checked: {reason}");
    let hint = Finding::of_file(Rule::NotChecked, path, message);
    config.map(|it| it.levels.clone()).unwrap_or_default().apply(hint)
}

pub(super) fn unlistable_folder(snapshot: &Snapshot, path: &Path) -> Option<Finding> {
    if snapshot.kind(path) != FileKind::Folder {
        return None;
    }
    let unlistable = snapshot.unlistable_below(path, Ignored::Skip);
    let cause = &unlistable.iter().find(|it| it.folder == path)?.cause;
    let message = format!(
        "this folder cannot be listed, so nothing in it is checked: {cause}; \
         allow reading it, or add it to `.gitignore`"
    );
    let finding = Finding::of_file(Rule::UnreadableFile, path, message);
    let Some(config) = config_for(snapshot, path) else { return Some(finding) };
    // Hosts keep their prompts in folders such as `.cueloop`, which no config names.
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    let below = path.strip_prefix(&config.root).ok()?;
    if config.may_reach_into(path) || below.iter().any(is_hidden) {
        return config.levels.apply(finding);
    }
    Some(finding.with_severity(Severity::Hint))
}
