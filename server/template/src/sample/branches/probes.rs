//! Data that tells two versions of a tag apart, where no branch does.

use std::sync::Arc;

use base::limits::MAX_PROBES;
use base::source::Location;
use serde_json::Value;

use super::Subject;
use super::candidates::Candidates;
use super::change::Change;
use super::trial::Trials;
use crate::parse::Template;

/// Variants of the default sample, by name, with the values and lengths that these tags mention.
///
/// A limit of 500 characters shows only with a longer text. They are not rendered, so some may fail.
pub fn probes(subject: &Subject<'_>, tags: &[(&Arc<Template>, Location)]) -> Vec<(String, Value)> {
    let (trials, data) = (Trials::new(subject), subject.given[0].1);
    tags.iter().for_each(|(template, _)| trials.trail.enter(template));
    // What a tag defines meets the data in the tags that use it.
    let is_defined_there = |name: &Location| {
        tags.iter().any(|(_, tag)| tag.span.covers(name.span) && tag.id() == name.id())
    };
    let references = subject.references.iter();
    let uses = references.filter(|it| it.symbol.declared_at.as_ref().is_some_and(is_defined_there));
    let users = uses.filter_map(|it| trials.trail.tag_around(&it.location));

    let mut changes: Vec<Change> = Vec::new();
    for code in tags.iter().map(|(_, tag)| tag.clone()).chain(users).take(MAX_PROBES) {
        for change in Candidates::of(&trials, &code, &[], data).natural {
            changes.extend((!changes.contains(&change)).then_some(change));
        }
        if changes.len() >= MAX_PROBES {
            break;
        }
    }
    let sample = |change: &Change| {
        let mut data = data.clone();
        change.apply(&mut data, subject.shape.made_up);
        (change.describe(false), data)
    };
    changes.iter().take(MAX_PROBES).map(sample).collect()
}
