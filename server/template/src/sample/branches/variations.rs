//! Values that differ from a given one in what a condition can ask about.

use base::limits::{MAX_GENERATED_ITEMS, MAX_GENERATED_TEXT};
use base::types::{DATETIME_KEY, Kind, LibraryClass, Type};
use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::change::{Wording, quote};
use crate::checker::Sort;
use crate::sample::generate;

/// A new value, or none at all, and how to speak of it.
pub(super) type Offer = (Option<Value>, Wording);

pub(super) struct Variations<'v> {
    /// Each variation has this type, which is no union.
    pub(super) ty: &'v Type,
    /// Those of the condition.
    pub(super) literals: &'v IndexSet<Value>,
    /// A text that is none of them.
    pub(super) text: &'v str,
    /// An object may lack the keys that its type has.
    pub(super) is_loose: bool,
}

impl Variations<'_> {
    /// The most natural first.
    pub(super) fn of(&self, model: &Value) -> Vec<Offer> {
        match (&self.ty.kind, model) {
            (Kind::Enum(members), _) => {
                let (named, others): (Vec<_>, Vec<_>) =
                    members.iter().partition(|it| self.literals.contains(*it));
                named.into_iter().chain(others).map(plain).collect()
            }
            (Kind::Time, _) => times(Value::from),
            _ if model.get(DATETIME_KEY).is_some() => times(|time| json!({DATETIME_KEY: time})),
            (_, Value::Bool(_)) => vec![plain(&true.into()), plain(&false.into())],
            (_, Value::Number(number)) => self.numbers(number.is_f64()),
            _ if LibraryClass::of(self.ty).is_some() => Vec::new(),
            (_, Value::String(text)) => self.texts(text),
            (_, Value::Array(items)) if self.ty.tuple_parts().is_none() => self.lists(items),
            (_, Value::Object(fields)) => self.maps(fields),
            _ => Vec::new(),
        }
    }

    fn numbers(&self, is_fraction: bool) -> Vec<Offer> {
        let near = self.literals.iter().flat_map(numbers_near);
        let all = near.chain([0, 1, 2, 100, -1].map(Value::from));
        // Go does not compare a whole number with a fraction.
        let alike = all.map(|it| if is_fraction { json!(it.as_f64()) } else { it });
        alike.filter(|it| has_type(it, self.ty)).map(|it| plain(&it)).collect()
    }

    fn texts(&self, model: &str) -> Vec<Offer> {
        let mut offers = Vec::from_iter(self.words().map(|it| plain(&it.into())));
        offers.extend([worded(self.text.into(), "other"), plain(&"".into())]);
        offers.extend(self.words().map(|it| holding(format!("{model} {it}").into(), &it.into())));
        for length in self.lengths(MAX_GENERATED_TEXT) {
            let text: String = format!("{model} ").chars().cycle().take(length).collect();
            offers.push((Some(text.into()), Wording::Count(length, "character")));
        }
        offers
    }

    fn lists(&self, items: &[Value]) -> Vec<Offer> {
        let holds_scalars = items.iter().all(|it| !it.is_object() && !it.is_array());
        let fits =
            |it: &&Value| holds_scalars && self.ty.list_item().is_none_or(|ty| has_type(it, ty));
        let with = |item: &Value| holding(items.iter().chain([item]).cloned().collect(), item);
        let resized = |length| {
            (
                Some(items.iter().cycle().take(length).cloned().collect()),
                Wording::Count(length, "item"),
            )
        };
        // A number in the condition is more likely a length than an item.
        let (words, numbers): (Vec<_>, Vec<_>) =
            self.literals.iter().filter(fits).partition(|it| it.is_string());
        let lengths = self.lengths(MAX_GENERATED_ITEMS).chain(1..=3).filter(|_| !items.is_empty());
        let mut offers = vec![plain(&json!([]))];
        offers.extend(words.into_iter().map(with).chain(lengths.map(resized)));
        offers.extend(numbers.into_iter().map(with));
        offers
    }

    fn maps(&self, fields: &Map<String, Value>) -> Vec<Offer> {
        let record = self.ty.as_record();
        let may_be_empty = record.is_none_or(|it| {
            !it.is_struct && (self.is_loose || it.fields.values().all(|it| it.optional))
        });
        let entry = fields.values().next().cloned().unwrap_or_else(|| self.text.into());
        let with = |key: &str| {
            let value = match record {
                Some(record) if record.is_struct || record.rest.is_none() => return None,
                Some(record) => {
                    record.type_of(key).filter(|ty| !has_type(&entry, ty)).map(generate::sample)
                }
                None => None,
            };
            let mut more = fields.clone();
            more.insert(key.to_owned(), value.unwrap_or_else(|| entry.clone()));
            Some(holding(more.into(), &key.into()))
        };
        let larger = self.words().filter(|it| !fields.contains_key(*it)).filter_map(with);
        may_be_empty.then(|| plain(&json!({}))).into_iter().chain(larger).collect()
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.literals.iter().filter_map(Value::as_str).filter(|it| !it.is_empty())
    }

    /// The lengths at and beside each number of the condition.
    fn lengths(&self, most: usize) -> impl Iterator<Item = usize> {
        let counts = self.literals.iter().filter_map(|it| usize::try_from(it.as_u64()?).ok());
        let near = counts.flat_map(|it| [it, it.saturating_add(1), it.saturating_sub(1)]);
        near.filter(move |it| (1..=most).contains(it))
    }
}

pub(super) fn plain(value: &Value) -> Offer {
    (Some(value.clone()), Wording::Plain)
}

pub(super) fn worded(value: Value, words: &str) -> Offer {
    (Some(value), Wording::Before(words.to_owned()))
}

fn holding(whole: Value, part: &Value) -> Offer {
    worded(whole, &format!("{} in", quote(part)))
}

/// One on each side of the generated ones.
fn times(spell: impl Fn(&'static str) -> Value) -> Vec<Offer> {
    let times = [("2016-01-01T09:30:00.000Z", "earlier"), ("2036-01-01T09:30:00.000Z", "later")];
    times.map(|(time, words)| worded(spell(time), words)).into()
}

/// A number, and some on each side of it.
fn numbers_near(literal: &Value) -> Vec<Value> {
    if let Some(whole) = literal.as_i64() {
        return [0, 1, -1].map(|step| whole.saturating_add(step).into()).into();
    }
    let Some(number) = literal.as_f64() else { return Vec::new() };
    let near = [0.1, -0.1, 0.01, -0.01].map(|step| json!(((number + step) * 1e6).round() / 1e6));
    let whole = [number.ceil(), number.floor()].map(|it| json!(it as i64));
    [literal.clone()].into_iter().chain(near).chain(whole).filter(Value::is_number).collect()
}

/// Looks only at the outside of the value.
pub(super) fn has_type(value: &Value, ty: &Type) -> bool {
    ty.alternatives().iter().any(|ty| match &ty.kind {
        Kind::Unknown => true,
        Kind::Enum(members) => members.contains(value),
        Kind::Number => value.is_number(),
        Kind::Time => value.is_string(),
        _ => Sort::of(ty) == Sort::of_value(value),
    })
}
