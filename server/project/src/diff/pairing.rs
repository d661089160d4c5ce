//! Finds out which thing on one side has become which on the other.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::hash::Hash;
use std::mem::take;
use std::ops::Range;
use std::time::Instant;

use base::limits::{MAX_DIFF_TIME, MAX_SCORED_PAIRS};
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::Sides;

impl<T> Sides<Vec<T>> {
    /// Takes out the pairs that have the same key.
    pub(super) fn take_equal<K: Hash + Eq>(
        &mut self,
        key: impl Fn(&T) -> Option<K>,
    ) -> Vec<Sides<T>> {
        let mut waiting: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
        for (index, key) in self.before.iter().map(&key).enumerate() {
            key.into_iter().for_each(|key| waiting.entry(key).or_default().push_back(index));
        }
        let pairs = self.after.iter().enumerate().filter_map(|(after, it)| {
            Some(Sides { before: waiting.get_mut(&key(it)?)?.pop_front()?, after })
        });
        self.take_pairs(pairs.collect())
    }

    /// Takes out pairs, the one with the highest score first. Those with no score stay.
    pub(super) fn take_best<S: Ord>(
        &mut self,
        score: impl Fn(&T, &T) -> Option<S>,
    ) -> Vec<Sides<T>> {
        let (before, after) = (&self.before, &self.after);
        let all = (0..after.len()).flat_map(|new| (0..before.len()).map(move |old| (old, new)));
        let scored = all
            .take(MAX_SCORED_PAIRS)
            .filter_map(|(old, new)| Some((Reverse(score(&before[old], &after[new])?), old, new)));
        let mut scored = Vec::from_iter(scored);
        scored.sort();
        self.take_pairs(
            scored.into_iter().map(|(_, before, after)| Sides { before, after }).collect(),
        )
    }

    /// Like [`Sides::take_best`], but scores only the pairs that have the same key.
    pub(super) fn take_best_among_equal<K: Hash + Eq, S: Ord>(
        &mut self,
        key: impl Fn(&T) -> K,
        score: impl Fn(&T, &T) -> Option<S>,
    ) -> Vec<Sides<T>> {
        let mut groups: FxHashMap<K, Sides<Vec<usize>>> = FxHashMap::default();
        for (index, item) in self.before.iter().enumerate() {
            groups.entry(key(item)).or_default().before.push(index);
        }
        for (index, item) in self.after.iter().enumerate() {
            groups.entry(key(item)).or_default().after.push(index);
        }
        let best = |mut group: Sides<Vec<usize>>| {
            group.take_best(|&old, &new| score(&self.before[old], &self.after[new]))
        };
        self.take_pairs(groups.into_values().flat_map(best).collect())
    }

    /// A pair is passed over if an earlier one has taken a part of it.
    fn take_pairs(&mut self, indices: Vec<Sides<usize>>) -> Vec<Sides<T>> {
        let mut left = take(self).map(|items| Vec::from_iter(items.into_iter().map(Some)));
        let pairs = indices.into_iter().filter_map(|Sides { before, after }| {
            left.after[after].as_ref()?;
            Some(Sides { before: left.before[before].take()?, after: left.after[after].take()? })
        });
        let pairs = pairs.collect();
        *self = left.map(|items| items.into_iter().flatten().collect());
        pairs
    }
}

/// The stretches in which two sequences differ, in order.
pub(super) fn changed_ranges(items: Sides<&[&str]>) -> Vec<Sides<Range<usize>>> {
    let deadline = Some(Instant::now() + MAX_DIFF_TIME);
    let steps =
        capture_diff_slices_deadline(Algorithm::Patience, items.before, items.after, deadline);
    let mut ranges: Vec<Sides<Range<usize>>> = Vec::new();
    let mut position = Sides::<usize>::default();
    for step in steps {
        let lengths = Sides { before: step.old_range().len(), after: step.new_range().len() };
        let end = position.zip(lengths).map(|(start, length)| start + length);
        match ranges.last_mut() {
            _ if step.tag() == DiffTag::Equal => {}
            Some(last) if last.as_ref().map(|it| it.end) == position => {
                (last.before.end, last.after.end) = (end.before, end.after);
            }
            _ => ranges.push(position.zip(end).map(|(start, end)| start..end)),
        }
        position = end;
    }
    ranges
}
