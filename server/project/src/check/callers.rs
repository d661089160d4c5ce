//! Finds the outermost templates that give a template its context.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use base::source::TemplateId;
use db::{Ignored, Snapshot, in_parallel};
use template::checker::Role;

use super::run::{Run, run_of};
use crate::claims::{bindings_of, is_template, traced, values};
use crate::config::{config_for, config_in};

/// The outermost templates that reach `template`. If it is one itself, it comes first.
pub fn roots_of(snapshot: &Snapshot, template: &TemplateId) -> Vec<TemplateId> {
    let candidates = with_possible_callers(snapshot, std::slice::from_ref(template));
    // This spares the file that is being typed a check of its own.
    let calls = |it: &TemplateId| it != template && run_of(snapshot, it).reached.contains(template);
    if !in_parallel(&candidates, calls).contains(&true) {
        return vec![template.clone()];
    }
    let runs = outermost_runs_of(snapshot, candidates);
    let reaching =
        runs.iter().filter(|run| run.root == *template || run.reached.contains(template));
    let mut roots: Vec<TemplateId> = reaching.map(|run| run.root.clone()).collect();
    roots.sort_by_key(|root| root != template);
    roots
}

/// The runs that between them check each of `templates` in every context that it has.
pub fn outermost_runs(snapshot: &Snapshot, templates: &[TemplateId]) -> Vec<Arc<Run>> {
    outermost_runs_of(snapshot, with_possible_callers(snapshot, templates))
}

/// The files below `folder` that are templates, sorted.
pub fn templates_below(snapshot: &Snapshot, folder: &Path) -> Arc<Vec<TemplateId>> {
    snapshot.remember_with_cutoff(folder, |snapshot, folder| {
        let listed = snapshot.files_where(folder, Ignored::Skip, is_template);
        let mut files = Vec::from_iter(listed.iter().map(|it| TemplateId::from(it.as_path())));
        let named = config_in(snapshot, folder).map(|config| config.named_files(snapshot));
        let named = named.into_iter().flatten().filter(|it| it.starts_with(folder));
        for named in named.map(TemplateId::from) {
            if let Err(place) = files.binary_search(&named)
                && is_template(snapshot, &named.file)
            {
                files.insert(place, named);
            }
        }
        files
    })
}

fn outermost_runs_of(snapshot: &Snapshot, candidates: Vec<TemplateId>) -> Vec<Arc<Run>> {
    let is_partial =
        |id: &TemplateId| bindings_of(snapshot, id).iter().all(|it| it.role == Role::Partial);
    let (mut partials, others): (Vec<_>, Vec<_>) = candidates.into_iter().partition(is_partial);
    let mut runs = in_parallel(&others, |root| run_of(snapshot, root));
    let reached: HashSet<&TemplateId> = runs.iter().flat_map(|run| &run.reached).collect();
    partials.retain(|partial| !reached.contains(partial));
    runs.extend(in_parallel(&partials, |root| run_of(snapshot, root)));

    let mut callers: HashMap<&TemplateId, Vec<&TemplateId>> = HashMap::new();
    for run in &runs {
        for reached in &run.reached {
            callers.entry(reached).or_default().push(&run.root);
        }
    }
    // Files that only call each other would otherwise all wait for one another.
    let is_outermost = |run: &&Arc<Run>| {
        let callers = callers.get(&run.root).map_or(&[][..], Vec::as_slice);
        callers.iter().all(|caller| run.reached.contains(caller))
            || is_rendered_alone(snapshot, &run.root, callers)
    };
    runs.iter().filter(is_outermost).cloned().collect()
}

/// Whether the program renders `template` too, though `callers` include it.
pub(super) fn is_rendered_alone(
    snapshot: &Snapshot,
    template: &TemplateId,
    callers: &[&TemplateId],
) -> bool {
    has_own_context(snapshot, &template.file, callers)
        || bindings_of(snapshot, template)
            .iter()
            .any(|it| it.calls.as_ref().is_some_and(|it| it.certain().next().is_some()))
}

/// Whether the config says that the program renders `path` too, though `callers` include it.
///
/// An entry that also lists a caller is a glob over a whole folder, and says no such thing.
fn has_own_context(snapshot: &Snapshot, path: &Path, callers: &[&TemplateId]) -> bool {
    let Some(config) = config_for(snapshot, path) else { return false };
    let Some((index, Role::Template)) = config.entry_for(path) else { return false };
    let entry = &config.entries[index];
    entry.makes_demands() && !callers.iter().any(|caller| entry.lists(&caller.file))
}

pub(super) fn folder_of_callers(snapshot: &Snapshot, template: &TemplateId) -> Option<Arc<Path>> {
    bindings_of(snapshot, template).iter().find_map(|binding| binding.callers_below.clone())
}

fn with_possible_callers(snapshot: &Snapshot, templates: &[TemplateId]) -> Vec<TemplateId> {
    let mut known: BTreeSet<TemplateId> = templates.iter().cloned().collect();
    let is_traced = |it: &&TemplateId| {
        bindings_of(snapshot, it).iter().any(|it| it.host.is_none() && it.callers_below.is_some())
    };
    known.extend(
        templates
            .iter()
            .filter(is_traced)
            .filter_map(TemplateId::as_file)
            .flat_map(|it| traced::callers_of(snapshot, it)),
    );
    let folders: BTreeSet<Arc<Path>> =
        templates.iter().filter_map(|it| folder_of_callers(snapshot, it)).collect();
    for folder in folders {
        // An open file may gain a call with any key, so the search leaves those out.
        let open = snapshot.open_below(&folder);
        known.extend(
            open.iter().filter(|it| is_template(snapshot, it)).map(|it| it.as_path().into()),
        );
        let key = (folder, known.clone());
        let found = snapshot
            .remember(&key, |snapshot, (folder, known)| mentioning(snapshot, folder, known));
        known.extend(found.iter().cloned());
    }
    known.into_iter().collect()
}

/// The other templates below `folder` whose text has the name of a known one, or of one so found.
fn mentioning(snapshot: &Snapshot, folder: &Path, known: &BTreeSet<TemplateId>) -> Vec<TemplateId> {
    let templates = templates_below(snapshot, folder);
    let strings = config_in(snapshot, folder).map(|it| values::claimed_by(snapshot, &it));
    let all = templates.iter().chain(strings.iter().flatten().map(|(template, _)| template));
    let mut others = Vec::from_iter(all.filter(|it| !known.contains(it)));
    let mut newest = Vec::from_iter(known);
    let mut found = Vec::new();
    while !others.is_empty() {
        newest.retain(|it| folder_of_callers(snapshot, it).is_some());
        let names = AhoCorasick::new(newest.iter().map(|it| common_part_of_names(&it.file)));
        let Some(names) = names.ok().filter(|_| !newest.is_empty()) else { break };
        let mentions = |it: &&TemplateId| match it.as_file() {
            // No open file is among these, and a search needs no decoding.
            Some(path) => snapshot.bytes(path).is_some_and(|it| names.is_match(&it)),
            None => snapshot.source(&it.file).is_ok_and(|it| names.is_match(it.text())),
        };
        let mut verdicts = in_parallel(&others, mentions).into_iter();
        (newest, others) = others.into_iter().partition(|_| verdicts.next() == Some(true));
        found.extend(newest.iter().copied().cloned());
    }
    found
}

/// What every way of naming the file has in it, whatever it does with folders, extensions and underscores.
fn common_part_of_names(path: &Path) -> &[u8] {
    let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
    stem.strip_prefix(b"_").unwrap_or(stem)
}
