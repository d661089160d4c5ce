//! Allows for callers that compute the name of their partial, and which no walk thus ties to it.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use base::finding::Finding;
use base::rule::Rule;
use base::source::TemplateId;
use db::{Snapshot, in_parallel};
use template::checker::ComputedCall;

use super::callers::{folder_of_callers, is_rendered_alone};
use super::{Run, outermost_runs, templates_below};
use crate::claims::{bindings_of, is_template};

/// Drops each finding about a missing name that such a caller provides, where the name would pass
/// if the call were written out.
pub(super) fn excuse_provided_names(
    snapshot: &Snapshot,
    runs: &[Arc<Run>],
    findings: &mut Vec<Finding>,
) {
    let (mut excused, mut upheld) = (HashSet::new(), HashSet::new());
    for run in runs.iter().filter(|run| !run.missing_names.is_empty()) {
        let Some(folder) = folder_of_callers(snapshot, &run.root) else { continue };
        let callers = computing_runs(snapshot, &folder);
        let calls = calls_into(snapshot, &callers, &run.root);
        let is_only_called =
            |caller: &Run| !is_rendered_alone(snapshot, &run.root, &[&caller.root]);
        let calls = Vec::from_iter(calls.filter(|(caller, _)| is_only_called(caller)));
        for (location, name) in &run.missing_names {
            let place = (location.id(), location.span);
            // A partial may test for a name that only some callers provide.
            let is_tested = run.doubts.iter().any(|it| it.location == *location);
            let own = calls_into(snapshot, &callers, location.id()).filter(|_| is_tested);
            match calls.iter().copied().chain(own).any(|(_, call)| call.provides(name)) {
                true => excused.insert(place),
                false => !is_tested && upheld.insert(place),
            };
        }
    }
    findings.retain(|finding| {
        let place = (finding.location.id(), finding.location.span);
        !depends_on_caller(finding) || !excused.contains(&place) || upheld.contains(&place)
    });
}

/// Whether the finding may not hold in the scope of a computed call of one of `runs`.
pub(super) fn may_differ_in_computed_call(
    snapshot: &Snapshot,
    runs: &[Arc<Run>],
    finding: &Finding,
) -> bool {
    let mut files = finding.callers.iter().chain([&finding.location]);
    depends_on_caller(finding)
        && files.any(|it| calls_into(snapshot, runs, it.id()).next().is_some())
}

/// A caller can define variables, macros and inline partials.
fn depends_on_caller(finding: &Finding) -> bool {
    use Rule::{UnknownHelper, UnknownPartial, UnknownVariable, WrongArguments};
    matches!(finding.rule, UnknownHelper | UnknownPartial | UnknownVariable | WrongArguments)
}

/// The computed calls of other templates that may enter `callee`.
fn calls_into<'a>(
    snapshot: &'a Snapshot,
    runs: &'a [Arc<Run>],
    callee: &'a TemplateId,
) -> impl Iterator<Item = (&'a Run, &'a ComputedCall)> {
    let others =
        runs.iter().filter(move |run| !run.computed_calls.is_empty() && run.root != *callee);
    others.flat_map(move |run| {
        let bindings = bindings_of(snapshot, &run.root);
        let names = bindings.iter().flat_map(|it| it.partials.names_of(&callee.file));
        let names = Vec::from_iter(names.filter(|_| callee.key.is_none()));
        let may_enter = move |call: &&ComputedCall| {
            call.location.id() != callee && names.iter().any(|name| call.may_name(name))
        };
        run.computed_calls.iter().filter(may_enter).map(move |call| (&**run, call))
    })
}

/// The runs that meet the computed calls below `folder`.
fn computing_runs(snapshot: &Snapshot, folder: &Arc<Path>) -> Arc<Vec<Arc<Run>>> {
    snapshot.remember(folder, |snapshot, folder| {
        // An open file changes with each key, so the search of the whole folder leaves those out.
        let open = snapshot.open_below(folder);
        let open = open.iter().filter(|it| is_template(snapshot, it));
        let open = Vec::from_iter(open.map(|it| TemplateId::from(it.as_path())));
        let closed =
            snapshot.remember(&(Arc::clone(folder), open.clone()), |snapshot, (folder, open)| {
                let all = templates_below(snapshot, folder);
                computing(
                    snapshot,
                    &Vec::from_iter(all.iter().filter(|it| !open.contains(it)).cloned()),
                )
            });
        outermost_runs(snapshot, &[&closed[..], &computing(snapshot, &open)].concat())
    })
}

fn computing(snapshot: &Snapshot, templates: &[TemplateId]) -> Vec<TemplateId> {
    let found = in_parallel(templates, |id| {
        let (source, bindings) = (snapshot.source(&id.file).ok()?, bindings_of(snapshot, id));
        bindings.iter().any(|it| it.syntax.may_compute_calls(source.text())).then(|| id.clone())
    });
    found.into_iter().flatten().collect()
}
