//! Says what a check has passed over, so that a clean result means that all was checked.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::TemplateId;
use db::{FileKind, Ignored, Snapshot};

use super::{Run, run_of};
use crate::claims::{bindings_of, discover, is_claimed, why_unclaimed};
use crate::config::{CONFIG_NAME, config_for, config_in};

/// A hint for a file or folder that the user asked to have checked, if a check has nothing to do with it.
pub fn not_checked(snapshot: &Snapshot, path: &Path) -> Option<Finding> {
    if snapshot.kind(path) == FileKind::Folder {
        let is_idle = !discover(snapshot, path).iter().any(|it| is_claimed(snapshot, it));
        let message = format!(
            "nothing in this folder is checked: no call renders a prompt in it, and no `{CONFIG_NAME}` or host claims one"
        );
        let hint = is_idle.then(|| Finding::of_file(Rule::NotChecked, path, message))?;
        return config_in(snapshot, path)
            .map(|it| it.levels.clone())
            .unwrap_or_default()
            .apply(hint);
    }
    let config = config_for(snapshot, path);
    let is_input = config.iter().flat_map(|it| &it.entries).any(|entry| entry.is_input(path));
    if is_input
        || path.ends_with(CONFIG_NAME)
        || is_claimed(snapshot, path)
        || crate::claims::is_rendering_source(snapshot, path)
    {
        return None;
    }
    let reason = match why_unclaimed(snapshot, path) {
        Some(reason) => reason.text,
        None => format!("no call renders it, and no `{CONFIG_NAME}` or host claims it"),
    };
    let message = format!("this file is not checked: {reason}");
    let hint = Finding::of_file(Rule::NotChecked, path, message);
    config.map(|it| it.levels.clone()).unwrap_or_default().apply(hint)
}

/// Hints for the required names that are missing from templates which only their callers' `runs` check.
pub(super) fn waived_requirements(
    snapshot: &Snapshot,
    templates: &[TemplateId],
    runs: &[Arc<Run>],
) -> Vec<Finding> {
    let roots: HashSet<&TemplateId> = runs.iter().map(|run| &run.root).collect();
    let requires = |it| bindings_of(snapshot, it).iter().any(|it| !it.required.is_empty());
    let mut hints = Vec::new();
    for template in templates.iter().filter(|it| !roots.contains(it) && requires(it)) {
        let run = run_of(snapshot, template);
        for missing in run.findings.iter().filter(|it| it.rule == Rule::MissingRequired) {
            let message = format!(
                "{}. This passes because a template of the same entry includes the file: give it \
                 an entry of its own if the program renders it too, or move it to `partials`",
                missing.message
            );
            hints.push(Finding { message, ..missing.clone() }.with_severity(Severity::Hint));
        }
    }
    hints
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
