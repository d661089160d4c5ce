//! A template may be filled in several stages. What an early one leaves is then no mistake.

use std::collections::BTreeSet;

use ecow::EcoString;
use rustc_hash::FxHashSet;

use super::events::{Event, Target, Values};
use super::tracer::Tracer;
use super::unrendered::Identity;

/// A function that mentions one of these may give what it has filled to another engine.
const LATER_ENGINES: &[&str] = &[
    "ChatPromptTemplate",
    "PromptTemplate",
    "compile",
    "fromTemplate",
    "from_messages",
    "from_template",
];

impl Tracer<'_, '_> {
    /// The strings that some call renders.
    pub(super) fn rendered_strings(&self) -> FxHashSet<Identity> {
        self.events.iter().flat_map(strings_of).collect()
    }
}

/// The names that the other `events` may fill in the result of this one, and whether they may fill any.
pub(super) fn filled_later(event: &Event<'_>, events: &[Event<'_>]) -> (BTreeSet<EcoString>, bool) {
    let own = FxHashSet::from_iter(strings_of(event));
    let body = event.chain[0].1;
    let (mut names, mut is_open) = (
        BTreeSet::new(),
        LATER_ENGINES.iter().any(|it| body.mentions(it))
            && event.chain.len() == 1
            && event.entry.is_some(),
    );
    for other in events.iter().filter(|it| it.target != event.target && it.chain != event.chain) {
        let is_made_of_it = strings_of(other).any(|it| own.contains(&it))
            && matches!((&other.target, &event.target), (Target::Literal(later), Target::Literal(first)) if later.count_pieces() > first.count_pieces());
        let is_beside_it = other.target == Target::Lost && other.chain[0].1 == body;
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
