//! Changes to a sample that bring out an edit which the sample itself does not show.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

/// It gets a sample's data, and that of the default sample.
type Vary = fn(&Value, &Value) -> Value;

/// Each with what it adds to the name of the sample.
pub(super) const VARIATIONS: [(&str, Vary); 3] = [
    // One kind of absence reaches a branch, but an edit to its condition may matter only for the other.
    ("as an empty value", with_gaps_emptied),
    // `agent.name` and `user.name` are both made up as "sample name".
    ("with distinct values", |data, _| with_leaves(data, "", &mut distinguishing())),
    // Escaping, trimming, indenting and rounding leave a plain value as it is.
    ("with markup and line breaks", |data, _| with_leaves(data, "", &mut awkward)),
];

/// `data`, with an empty text or list where it lacks one that `first` has.
fn with_gaps_emptied(data: &Value, first: &Value) -> Value {
    match (data, first) {
        (Value::Null, Value::String(_)) => "".into(),
        (Value::Null, Value::Array(_)) => Value::Array(Vec::new()),
        (Value::Array(items), Value::Array(usual)) if !usual.is_empty() => {
            let pairs = items.iter().zip(usual.iter().cycle());
            pairs.map(|(item, usual)| with_gaps_emptied(item, usual)).collect()
        }
        (Value::Object(fields), Value::Object(usual)) => {
            let mut all = fields.clone();
            for (key, usual) in usual {
                let value = with_gaps_emptied(fields.get(key).unwrap_or(&Value::Null), usual);
                all.extend((!value.is_null()).then(|| (key.clone(), value)));
            }
            all.into()
        }
        _ => data.clone(),
    }
}

fn with_leaves(data: &Value, path: &str, vary: &mut dyn FnMut(&Value, &str) -> Value) -> Value {
    match data {
        Value::Array(items) => items.iter().map(|it| with_leaves(it, path, vary)).collect(),
        Value::Object(fields) => {
            let field = |(key, value): (&String, &Value)| {
                (key.clone(), with_leaves(value, &format!("{path}.{key}"), vary))
            };
            fields.iter().map(field).collect()
        }
        leaf => vary(leaf, path.trim_start_matches('.')),
    }
}

fn distinguishing() -> impl FnMut(&Value, &str) -> Value {
    // Each search goes on where the last for that number ended, since a sample may repeat one often.
    let (mut taken, mut searches) = (FxHashSet::default(), FxHashMap::default());
    move |leaf, path| match (free_text(leaf), leaf.as_i64()) {
        (Some(_), _) => format!("sample {path}").into(),
        (_, Some(number)) => {
            let search = searches.entry(number).or_insert(number..i64::MAX);
            search.find(|it| taken.insert(*it)).unwrap_or(number).into()
        }
        _ => leaf.clone(),
    }
}

fn awkward(leaf: &Value, _: &str) -> Value {
    match (free_text(leaf), leaf.as_f64().filter(|_| leaf.is_f64())) {
        (Some(text), _) => format!(" {text} <A & \"B\">\nand a second line ").into(),
        (_, Some(number)) => (number + 0.012_345_678).into(),
        _ => leaf.clone(),
    }
}

/// A single word may be the member of an enum, which no other text can stand for.
fn free_text(value: &Value) -> Option<&str> {
    value.as_str().filter(|it| it.contains(' '))
}
