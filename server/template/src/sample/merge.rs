//! Makes one sample of several.

use serde_json::Value;

use super::generate::is_blank;

/// `sample`, made fit for another revision of its template: it gains what `other_first` has and
/// `own_first` lacks. Those two are the first samples of each revision, so a value that `sample`
/// leaves out on purpose stays out.
pub fn adapted(sample: &Value, own_first: &Value, other_first: &Value) -> Value {
    match (sample, other_first) {
        (Value::Object(fields), Value::Object(others)) => {
            let mut all = fields.clone();
            for (key, other) in others {
                match (all.get_mut(key), own_first.get(key)) {
                    (Some(value), own) => *value = adapted(value, own.unwrap_or(value), other),
                    (None, None) => _ = all.insert(key.clone(), other.clone()),
                    (None, Some(_)) => {}
                }
            }
            all.into()
        }
        (Value::Array(items), Value::Array(others)) if !others.is_empty() => {
            let pairs = items.iter().zip(others.iter().cycle()).enumerate();
            let adapt = |(index, (item, other)): (usize, (&Value, &Value))| {
                adapted(item, own_first.get(index).unwrap_or(item), other)
            };
            pairs.map(adapt).collect()
        }
        _ => sample.clone(),
    }
}

/// Writes each value of `given` over that of `data`, at any depth.
pub fn overlay(data: &mut Value, given: &Value) {
    match (data, given) {
        (Value::Object(fields), Value::Object(given)) => {
            for (key, value) in given {
                overlay(fields.entry(key).or_insert(Value::Null), value);
            }
        }
        (data, _) => data.clone_from(given),
    }
}

/// `sample`, with the values of `made_up` where it has none or empty ones.
pub fn completed(sample: &Value, made_up: &Value) -> Value {
    match (sample, made_up) {
        (Value::Object(given), Value::Object(more)) => {
            let mut all = given.clone();
            for (key, value) in more {
                all.insert(key.clone(), completed(given.get(key).unwrap_or(&Value::Null), value));
            }
            all.into()
        }
        _ if is_blank(sample) => made_up.clone(),
        _ => sample.clone(),
    }
}
