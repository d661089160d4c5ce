//! Shows at a render call the findings that concern it, and mends them there.

use std::sync::Arc;

use base::finding::{Finding, Fix, Note, Severity, Target};
use base::rule::Rule;
use base::source::Location;
use db::Snapshot;
use program::editing::{addition, parts_of};
use project::check::RENDERED_BY;

use super::Call;

/// A copy of the finding at each call that it concerns. Whoever edits the call may have the
/// template closed, while a check reports one mistake once.
pub fn marks_at_calls(snapshot: &Snapshot, finding: &Finding) -> Vec<Finding> {
    let own = &finding.location;
    let calls = finding.related_places().filter(|(call, note)| {
        *note == RENDERED_BY && finding.severity > Severity::Hint && !covers(call, own)
    });
    let in_template = |fix: &Fix| {
        let target = match &fix.target {
            Target::Own => Target::Other(Arc::clone(&own.source)),
            other => other.clone(),
        };
        let title = format!("{} in the template", fix.title);
        Fix { title, target, edits: fix.edits.clone(), is_certain: false }
    };
    let mark = |(call, _): (Location, _)| Finding {
        location: call.source.at(parts_of(snapshot, &call).name),
        callers: Vec::new(),
        related: [Note::at(own.clone(), "read here")].into(),
        fixes: finding.fixes.iter().map(in_template).collect(),
        ..finding.clone()
    };
    calls.map(mark).collect()
}

/// For a name that calls lack, a fix for each that passes it. The finding may stand at either end.
pub fn forgotten_values(snapshot: &Snapshot, finding: &Finding) -> Vec<Fix> {
    if finding.rule != Rule::UnknownVariable {
        return Vec::new();
    }
    let related = finding.related_places().map(|(place, _)| place);
    let places = Vec::from_iter([finding.location.clone()].into_iter().chain(related));
    let calls = places
        .iter()
        .flat_map(|place| Call::all_in(snapshot, place.path(), |call| covers(call.site(), place)));
    let fix = |call: Call| {
        let lacks = call.lacks(snapshot);
        let name = &lacks.iter().find(|it| places.contains(&it.location.in_file()))?.name;
        let site = call.site();
        let (file, line) = (site.path().file_name()?.to_string_lossy(), site.line());
        Some(Fix {
            title: format!("Pass `{name}` in the call at {file}:{line}"),
            target: Target::Other(snapshot.source(site.path()).ok()?),
            edits: addition(snapshot, &call.traced, name)?,
            is_certain: false,
        })
    };
    let mut fixes = Vec::from_iter(calls.filter_map(fix));
    fixes.dedup_by(|a, b| a.title == b.title);
    fixes
}

fn covers(outer: &Location, inner: &Location) -> bool {
    outer.id() == inner.id() && outer.span.covers(inner.span)
}
