//! One difference between a sample and the one that it is made from.

use base::limits::{MAX_CHARS_OF_VALUE_IN_NAME, MAX_CLUES};
use base::types::{DATETIME_KEY, SET_KEY};
use serde_json::{Map, Value};

use crate::operand::Step;
use crate::sample::assignment::spell;
use crate::sample::generate::is_blank;

/// A place in the data. A [`Step::Item`] stands for all the items at once.
pub(super) type Place = Vec<Step>;

#[derive(Clone)]
pub(super) struct Change {
    pub(super) place: Place,
    /// With none, the key is removed.
    pub(super) value: Option<Value>,
    pub(super) wording: Wording,
}

/// How the name of a sample speaks of a change.
#[derive(Clone)]
pub(super) enum Wording {
    /// By the new value.
    Plain,
    /// By words before the place, as in `other tone`.
    Before(String),
    /// By a count of these, as in `docs: 4 items`.
    Count(usize, &'static str),
}

impl Change {
    /// What `data` lacks on the way to the place is taken from `made_up`.
    pub(super) fn apply(&self, data: &mut Value, made_up: &Value) {
        self.apply_at(&self.place, data, Some(made_up));
    }

    fn apply_at(&self, steps: &[Step], data: &mut Value, made_up: Option<&Value>) {
        let Some((step, rest)) = steps.split_first() else {
            return *data = self.value.clone().unwrap_or_default();
        };
        if let Some(made_up) = made_up.filter(|_| is_blank(data) && steps.len() < self.place.len())
        {
            data.clone_from(made_up);
        }
        let made_up = made_up.and_then(|it| child(it, step));
        let onward = |inner: &mut Value| self.apply_at(rest, inner, made_up);
        match (step, data) {
            (Step::Key(key), Value::Object(fields)) if rest.is_empty() && self.value.is_none() => {
                fields.shift_remove(&**key);
            }
            (Step::Key(key), Value::Object(fields)) => {
                onward(fields.entry(&**key).or_insert(Value::Null));
            }
            (Step::Key(key), data) => {
                *data = Map::new().into();
                onward(&mut data[&**key]);
            }
            (Step::Position(index), data) => data.get_mut(index).into_iter().for_each(onward),
            (_, Value::Array(items)) => items.iter_mut().for_each(onward),
            (_, Value::Object(fields)) => fields.values_mut().for_each(onward),
            _ => {}
        }
    }

    /// A few words for it. If `is_exact`, they tell a missing value from an empty one.
    pub(super) fn describe(&self, is_exact: bool) -> String {
        let is_spelling = |it: &&Step| matches!(it, Step::Key(key) if key == SET_KEY);
        let place =
            spell(&Vec::from_iter(self.place.iter().filter(|it| !is_spelling(it)).cloned()));
        let place = if place.is_empty() { "input" } else { &place };
        match (&self.wording, &self.value) {
            (Wording::Before(words), _) => format!("{words} {place}"),
            (Wording::Count(1, unit), _) => format!("{place}: 1 {unit}"),
            (Wording::Count(count, unit), _) => format!("{place}: {count} {unit}s"),
            (_, Some(Value::Bool(false))) => format!("not {place}"),
            (_, None) if is_exact => format!("{place} undefined"),
            (_, Some(value)) if is_exact || !is_blank(value) => format!("{place}={}", quote(value)),
            _ => format!("no {place}"),
        }
    }
}

impl PartialEq for Change {
    fn eq(&self, other: &Change) -> bool {
        self.value == other.value && self.place == other.place
    }
}

/// A value as `--set` takes it, on one short line.
pub(super) fn quote(value: &Value) -> String {
    let is_bare = |text: &str| {
        !text.is_empty()
            && text.trim() == text
            && !text.contains(char::is_control)
            && serde_json::from_str::<Value>(text).is_err()
    };
    let text =
        value.as_str().filter(|it| is_bare(it)).map_or_else(|| value.to_string(), Into::into);
    match text.char_indices().nth(MAX_CHARS_OF_VALUE_IN_NAME) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// The value at `place`. Of a list, that of its first item.
pub(super) fn value_at<'v>(data: &'v Value, place: &[Step]) -> Option<&'v Value> {
    place.iter().try_fold(data, child)
}

fn child<'v>(data: &'v Value, step: &Step) -> Option<&'v Value> {
    match (step, data) {
        (Step::Key(key), _) => data.get(&**key),
        (Step::Position(index), _) => data.get(index),
        (_, Value::Object(fields)) => fields.values().next(),
        _ => data.get(0),
    }
}

/// Every place that any of `all` has, the outer ones first.
pub(super) fn places_in(all: &[&Value]) -> Vec<Place> {
    let mut found: Vec<(Place, Vec<&Value>)> = vec![(Place::new(), all.to_vec())];
    let mut next = 0;
    while let Some((place, values)) = found.get(next) {
        let mut inner = indexmap::IndexMap::<Step, Vec<&Value>>::new();
        for value in values.iter().copied().filter(|it| it.get(DATETIME_KEY).is_none()) {
            for (key, field) in value.as_object().into_iter().flatten() {
                inner.entry(Step::Key(key.as_str().into())).or_default().push(field);
            }
            for item in value.as_array().into_iter().flatten() {
                inner.entry(Step::Item).or_default().push(item);
            }
        }
        let place = place.clone();
        found.extend(inner.into_iter().map(|(step, it)| ([&place[..], &[step]].concat(), it)));
        next += 1;
    }
    found.into_iter().skip(1).map(|(place, _)| place).collect()
}

/// The place in each item of its innermost list by itself.
pub(super) fn in_single_items(place: &Place, data: &Value) -> Vec<Place> {
    let Some(at) = place.iter().rposition(|it| *it == Step::Item) else { return Vec::new() };
    let length = value_at(data, &place[..at]).and_then(Value::as_array).map_or(0, Vec::len);
    let in_item = |index| [&place[..at], &[Step::Position(index)], &place[at + 1..]].concat();
    if length < 2 { Vec::new() } else { (0..length.min(MAX_CLUES / 2)).map(in_item).collect() }
}
