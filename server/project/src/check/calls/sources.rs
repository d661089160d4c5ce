//! The findings of a source file that concern no template which exists.

use std::path::Path;

use base::advice::Advice;
use base::finding::Finding;
use base::paths;
use base::rule::Rule;
use base::source::Span;
use db::{Ignored, Snapshot};
use program::trace::MissingTemplate;

use crate::binding::values_of;
use crate::claims::traced::{Traced, discovering, is_rendered, root_of};
use crate::claims::values;
use crate::config::config_for;

pub(in crate::check) fn source_findings(snapshot: &Snapshot, path: &Path) -> Vec<Finding> {
    let Some(traced) = discovering(snapshot, path) else { return Vec::new() };
    let missing = traced.whole.missing.iter().filter(|it| it.at.path() == path);
    let mut findings =
        Vec::from_iter(missing.filter_map(|it| missing_template(snapshot, &traced, it)));
    findings.extend(traced.whole.faults.iter().filter(|it| it.location.path() == path).cloned());
    if traced.whole.skipped.iter().any(|it| it == path) {
        let cause = snapshot
            .source(path)
            .err()
            .map_or("it is past the parser's limit".to_owned(), |it| it.message);
        let message =
            format!("this file may render prompts, but its calls are not checked: {cause}");
        findings.push(Finding::of_file(Rule::NotChecked, path, message));
    }
    // A file that an entry looks into has a finding of its own.
    if traced.whole.data_files.unreadable.contains(path)
        && values::problem(snapshot, path).is_none()
        && let Err(fault) = &*values_of(snapshot, path)
    {
        let message = format!(
            "the program takes templates from this file, but they are not checked: {}",
            fault.message
        );
        findings.push(Finding::new(Rule::NotChecked, fault.location.clone(), message));
    }
    let levels = config_for(snapshot, path).map(|it| it.default_levels.clone()).unwrap_or_default();
    findings.into_iter().filter_map(|it| levels.apply(it)).collect()
}

/// A file that is not there is taken for a prompt if its place says so, or its neighbours are.
fn missing_template(
    snapshot: &Snapshot,
    traced: &Traced,
    MissingTemplate { path, at }: &MissingTemplate,
) -> Option<Finding> {
    let folder = path.parent()?;
    let shown =
        paths::relative(&root_of(snapshot, folder).filter(|it| path.starts_with(it))?, path);
    let has_prompts = || {
        traced.calls.keys().any(|it| {
            it.key.is_none() && it.file.parent() == Some(folder) && is_rendered(snapshot, it)
        })
    };
    // A file that Git ignores is made or fetched before the program runs.
    if snapshot.is_ignored(path, false)
        || !shown.to_lowercase().contains("prompt") && !has_prompts()
    {
        return None;
    }
    let neighbours = snapshot.files_in(folder, Ignored::Skip);
    let names = neighbours.iter().filter_map(|it| it.file_name()?.to_str());
    let advice = Advice::nearest(path.file_name()?.to_str()?, Span::default(), names);
    Some(
        Finding::new(Rule::MissingTemplate, at.clone(), format!("there is no template `{shown}`"))
            .advised(advice),
    )
}
