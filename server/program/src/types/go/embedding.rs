//! Gives a struct the members of all that it embeds, by the rules of Go's selectors.

use std::collections::HashSet;

use base::limits::MAX_EMBEDDED_TYPES;
use ecow::EcoString;
use indexmap::IndexMap;

use super::Instance;
use crate::types::reader::Reader;
use crate::types::shape::{Member, Object, Shape};

/// What a struct declares itself.
#[derive(Default)]
pub(super) struct Struct {
    pub(super) members: Vec<Member>,
    pub(super) embedded: Vec<Instance>,
    /// The embedded interfaces.
    pub(super) interfaces: Vec<Shape>,
    /// It has members that we cannot see.
    pub(super) is_open: bool,
}

/// One of the members that a name may select.
struct Candidate {
    member: Member,
    depth: usize,
    /// Several paths of this depth lead to it.
    is_repeated: bool,
}

impl Struct {
    pub(super) fn with_promoted(self, reader: &mut Reader<'_>) -> Shape {
        let mut by_name: IndexMap<EcoString, Vec<Candidate>> = IndexMap::new();
        let (mut bases, mut is_open, mut seen) = (Vec::new(), false, HashSet::new());
        let (mut level, mut depth) = (vec![(self, false)], 0);
        while !level.is_empty() {
            let mut next: IndexMap<_, (Instance, bool)> = IndexMap::new();
            for (own, is_repeated) in level {
                is_open |= own.is_open;
                bases.extend(own.interfaces);
                for member in own.members {
                    let candidates = by_name.entry(member.name.clone()).or_default();
                    candidates.push(Candidate { member, depth, is_repeated });
                }
                for inner in own.embedded.into_iter().filter(|it| !seen.contains(&it.spec.place()))
                {
                    let entry = next.entry(inner.spec.place());
                    entry.and_modify(|it| it.1 = true).or_insert((inner, is_repeated));
                }
            }
            seen.extend(next.keys().cloned());
            if seen.len() > MAX_EMBEDDED_TYPES {
                is_open = true;
                break;
            }
            level = next.into_values().map(|(it, twice)| (it.structure(reader), twice)).collect();
            depth += 1;
        }
        let members = by_name.values().filter_map(|it| select(it, is_open)).cloned().collect();
        let rest = is_open.then_some(Shape::UNKNOWN);
        Object { members, bases, rest, is_struct: true }.into()
    }
}

/// A template asks for a method first, and then for a field, which no method can hide.
fn select(candidates: &[Candidate], is_open: bool) -> Option<&Member> {
    let selected = shallowest(candidates.iter());
    let lacks_receiver = |member: &Member| is_method(member) && member.is_pointer;
    (selected.filter(|member| !lacks_receiver(member)))
        .or_else(|| shallowest(candidates.iter().filter(|it| !is_method(&it.member))))
        // The method stays, so that the finding can say why it cannot be called.
        .or(selected.filter(|_| !is_open))
}

/// The first of `candidates`, unless another is as shallow.
fn shallowest<'c>(mut candidates: impl Iterator<Item = &'c Candidate>) -> Option<&'c Member> {
    let first = candidates.next()?;
    let is_alone = !first.is_repeated && candidates.next().is_none_or(|it| it.depth > first.depth);
    is_alone.then_some(&first.member)
}

pub(super) fn is_method(member: &Member) -> bool {
    matches!(member.shape, Shape::Method(_))
}
