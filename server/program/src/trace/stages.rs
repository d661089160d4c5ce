//! A template may be filled in several stages. What an early one leaves is then no mistake.

use std::collections::BTreeSet;

use base::source::TemplateId;
use ecow::EcoString;
use rustc_hash::FxHashSet;

use super::events::{Event, Target, Values};
use super::tracer::{Site, Tracer};
use super::unrendered::Identity;
use crate::code::{Expr, Kind};

/// A function that mentions one of these may give what it has filled to another engine.
const LATER_ENGINES: &[&str] = &[
    "ChatPromptTemplate",
    "Expand",
    "ExpandEnv",
    "PromptTemplate",
    "compile",
    "expandvars",
    "fromTemplate",
    "from_messages",
    "from_template",
];

impl Tracer<'_, '_> {
    /// The strings that some call renders.
    pub(super) fn rendered_strings(&self) -> FxHashSet<Identity> {
        self.events.iter().flat_map(strings_of).collect()
    }

    /// Where a program fills the entries of a table in place, its other calls get a text that is not known.
    pub(super) fn lose_templates_filled_in_place(&mut self) {
        let in_place = Vec::from_iter(self.events.iter().filter(|it| is_in_place(it)).cloned());
        for event in &mut self.events {
            let changes_it = |first: &Event<'_>| {
                first.chain.iter().all(|Site { call, .. }| {
                    event.chain.iter().all(|it| it.call.identity() != call.identity())
                }) && overlap(first, event)
                    && !event.stage.as_ref().is_some_and(|it| it.is_continuation())
            };
            if in_place.iter().any(changes_it) {
                event.target = Target::Lost;
            }
        }
    }
}

/// Whether the result goes back into the table that the template is from, as in `t[k] = t[k].replace(…)`.
fn is_in_place(event: &Event<'_>) -> bool {
    let Site { call, body } = event.site();
    let written = |expr: &Expr| &call.code.source.text()[expr.span.range()];
    // What is stored in a field of the program's own object is traced.
    let is_data = matches!(event.target, Target::Datum(_) | Target::Several(_));
    let (mut looped_over, mut is_found) = (Vec::new(), false);
    call.code.walk_within(body.span, &mut |expr| match &expr.kind {
        _ if !expr.span.covers(call.span) => {}
        Kind::For(parts) => looped_over.push(written(&parts[1])),
        Kind::Assign(it) => {
            let table = match &it.target.kind {
                Kind::Index(parts) => Some(written(&parts[0])),
                Kind::Member(owner, _) if is_data => Some(written(owner)),
                _ => None,
            };
            is_found |= table.is_some_and(|table| {
                written(&it.value).contains(written(&it.target))
                    || looped_over.iter().any(|it| it.contains(table))
            });
        }
        _ => {}
    });
    is_found
}

/// Whether the two may have the same template.
fn overlap(one: &Event<'_>, other: &Event<'_>) -> bool {
    fn values<'t>(target: &'t Target<'_>) -> &'t [TemplateId] {
        match target {
            Target::Datum(template) => std::slice::from_ref(template),
            Target::Several(templates) => templates,
            _ => &[],
        }
    }
    match (&one.target, &other.target) {
        (Target::Literal(_), Target::Literal(_)) => strings_of(one).eq(strings_of(other)),
        (Target::File(one), Target::File(other)) => one == other,
        (one, other) => values(one).iter().any(|it| values(other).contains(it)),
    }
}

/// The names that the other `events` may fill in the result of this one, and whether they may fill any.
pub(super) fn filled_later(event: &Event<'_>, events: &[Event<'_>]) -> (BTreeSet<EcoString>, bool) {
    let own = FxHashSet::from_iter(strings_of(event));
    let body = event.site().body;
    let (mut names, mut is_open) = (
        BTreeSet::new(),
        LATER_ENGINES.iter().any(|it| body.mentions(it))
            && event.chain.len() == 1
            && event.entry.is_some(),
    );
    for other in events.iter().filter(|it| it.target != event.target && it.chain != event.chain) {
        let is_made_of_it = strings_of(other).any(|it| own.contains(&it))
            && match (&other.target, &event.target) {
                (Target::Literal(later), Target::Literal(first)) => {
                    later.count_pieces() > first.count_pieces()
                }
                _ => false,
            };
        let is_beside_it = other.target == Target::Lost && other.site().body == body;
        match &other.values {
            _ if !is_made_of_it && other.target != Target::Lost => {}
            Values::Named(keys) => {
                names.extend(keys.known.keys().cloned());
                is_open |= (is_made_of_it || is_beside_it) && !keys.gaps.is_empty();
            }
            Values::Whole(_) => is_open |= is_made_of_it || is_beside_it,
        }
    }
    (names, is_open)
}

fn strings_of(event: &Event<'_>) -> impl Iterator<Item = Identity> {
    let text = if let Target::Literal(text) = &event.target { Some(text) } else { None };
    text.into_iter().flat_map(|it| it.places()).map(|(place, _)| place.identity())
}
