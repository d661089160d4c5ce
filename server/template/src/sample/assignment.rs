//! `PATH=VALUE`, which changes one value of a sample.

use std::str::FromStr;

use base::limits::MAX_PATH_STEPS;
use serde_json::{Map, Value};

use crate::operand::Step;

#[derive(Clone)]
pub struct Assignment {
    path: Vec<Step>,
    value: Value,
}

impl FromStr for Assignment {
    type Err = String;

    fn from_str(written: &str) -> Result<Assignment, String> {
        let (mut path, mut rest) = (Vec::new(), written);
        let value = loop {
            match rest.strip_prefix('=') {
                Some(value) if !path.is_empty() => break value,
                _ if path.len() == MAX_PATH_STEPS => {
                    return Err(format!("the path has more than {MAX_PATH_STEPS} steps"));
                }
                _ => {}
            }
            let (step, after) = first_step(rest, path.is_empty())
                .ok_or("write PATH=VALUE, as in `user.name=Ada` or `docs[0].score=3`")?;
            path.push(step);
            rest = after;
        };
        Ok(Assignment { path, value: serde_json::from_str(value).unwrap_or_else(|_| value.into()) })
    }
}

/// Reads `name`, `.name`, `[]`, `[1]` or `["any key"]`, and gives the text after it.
fn first_step(text: &str, is_start: bool) -> Option<(Step, &str)> {
    let Some(inside) = text.strip_prefix('[') else {
        let text = text.strip_prefix('.').or(is_start.then_some(text))?;
        let (key, rest) = text.split_at(text.find(['.', '[', '='])?);
        return (!key.trim().is_empty()).then(|| (Step::Key(key.trim().into()), rest));
    };
    let mut json = serde_json::Deserializer::from_str(inside).into_iter();
    let step = match json.next() {
        _ if inside.starts_with(']') => return Some((Step::Item, &inside[1..])),
        Some(Ok(Value::String(key))) => Step::Key(key.into()),
        Some(Ok(index)) => Step::Position(index.as_u64()?.try_into().ok()?),
        _ => return None,
    };
    Some((step, inside[json.byte_offset()..].strip_prefix(']')?))
}

impl Assignment {
    /// The name in the context that it changes.
    pub fn name(&self) -> Option<&str> {
        if let Step::Key(name) = &self.path[0] { Some(name) } else { None }
    }

    /// Makes the objects and lists on the way that `data` lacks. The error says what is in the way.
    pub fn apply(&self, data: &mut Value) -> Result<(), String> {
        self.apply_from(0, data)
    }

    fn apply_from(&self, depth: usize, data: &mut Value) -> Result<(), String> {
        let Some(step) = self.path.get(depth) else {
            data.clone_from(&self.value);
            return Ok(());
        };
        if data.is_null() {
            *data = if let Step::Key(_) = step { Map::new().into() } else { Value::Array(vec![]) };
        }
        let refuse = |reason: &str| {
            let owner = match depth {
                0 => "the context".to_owned(),
                _ => format!("`{}`", spell(&self.path[..depth])),
            };
            Err(format!("cannot set `{}`: {owner} {reason}", spell(&self.path)))
        };
        let index = match step {
            Step::Position(index) => Some(*index),
            Step::Key(key) => key.parse().ok(),
            Step::Item | Step::Computed(_) => None,
        };
        let onward = |inner: &mut Value| self.apply_from(depth + 1, inner);
        match (step, index, data) {
            (Step::Key(key), _, Value::Object(fields)) => {
                onward(fields.entry(&**key).or_insert(Value::Null))
            }
            (_, Some(index), Value::Object(fields)) => {
                onward(fields.entry(index.to_string()).or_insert(Value::Null))
            }
            (_, None, Value::Object(fields)) => fields.values_mut().try_for_each(onward),
            (_, Some(index), Value::Array(items)) if index > items.len() => {
                refuse(&format!("ends before that; its next index is {}", items.len()))
            }
            (_, Some(index), Value::Array(items)) => {
                items.resize(items.len().max(index + 1), Value::Null);
                onward(&mut items[index])
            }
            (Step::Item, _, Value::Array(items)) => items.iter_mut().try_for_each(onward),
            (_, _, Value::Array(_)) => {
                refuse("is a list; name an item with `[0]`, or all with `[]`")
            }
            _ => refuse("is a single value in this sample; set it whole"),
        }
    }
}

/// A path as an assignment has it.
pub(super) fn spell(path: &[Step]) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "_-$@".contains(it);
    let mut text = String::new();
    for step in path {
        text += &match step {
            Step::Key(key) if key.is_empty() || !key.chars().all(is_plain) => {
                format!("[{}]", Value::from(&**key))
            }
            Step::Key(key) if text.is_empty() => key.to_string(),
            Step::Key(key) => format!(".{key}"),
            Step::Position(index) => format!("[{index}]"),
            Step::Item | Step::Computed(_) => "[]".to_owned(),
        };
    }
    text
}
