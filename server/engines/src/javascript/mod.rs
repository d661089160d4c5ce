//! What JavaScript makes of the values that the evaluators hold. Nunjucks and mustache.js run on this.

pub(super) mod methods;
pub(super) mod operators;

use template::output::stand_in;

use crate::python::value::{self, Callable, Py, py};
use crate::python::{Outcome, State, Value, access, descend, fits, reserve};

pub(super) fn undefined(vm: &State) -> Value {
    value::undefined(vm, "the value is undefined")
}

pub(super) fn is_nullish(value: &Value) -> bool {
    matches!(py(value), Py::None | Py::Undefined(_))
}

/// Every object is true, even an empty one. Text that is marked as safe is an object.
pub(super) fn truth(value: &Value) -> bool {
    match value {
        Value::Sequence(_) | Value::Dict(_) | Value::Markup(_) => true,
        Value::Float(number) if number.is_nan() => false,
        _ => value.is_true(),
    }
}

/// `String(value)`
pub(super) fn text(vm: &State, value: &Value) -> Outcome<String> {
    text_below(vm, value, 0)
}

fn text_below(vm: &State, value: &Value, depth: usize) -> Outcome<String> {
    Ok(match py(value) {
        Py::Undefined(_) => "undefined".to_owned(),
        Py::None => "null".to_owned(),
        Py::Bool(it) => it.to_string(),
        Py::Int(it) => ryu_js::Buffer::new().format(it as f64).to_owned(),
        Py::Float(it) => ryu_js::Buffer::new().format(it).to_owned(),
        Py::Str(text) => reserve(vm, text.len()).map(|()| text.to_owned())?,
        Py::Sequence(..) => join(vm, &value::items(vm, value)?, ",", descend(vm, depth)?)?,
        Py::StandIn(what) => stand_in(what),
        Py::Time(_) => stand_in("a date"),
        Py::Callable(_) => stand_in("the source of a function"),
        _ => "[object Object]".to_owned(),
    })
}

pub(super) fn join(vm: &State, items: &[Value], separator: &str, depth: usize) -> Outcome<String> {
    let mut joined = String::new();
    for (at, item) in items.iter().enumerate() {
        joined.push_str(if at > 0 { separator } else { "" });
        if !is_nullish(item) {
            joined.push_str(&text_below(vm, item, depth)?);
        }
        fits(joined.len())?;
    }
    reserve(vm, joined.len()).map(|()| joined)
}

/// `Number(value)`
pub(super) fn number(vm: &State, value: &Value) -> Outcome<f64> {
    Ok(match py(value) {
        Py::None => 0.0,
        Py::Str(_) | Py::Sequence(..) => match text(vm, value)?.trim() {
            "" => 0.0,
            // Rust also reads words such as `inf`.
            word if word.ends_with(char::is_alphabetic) && !word.ends_with("Infinity") => f64::NAN,
            digits => digits.parse().unwrap_or(f64::NAN),
        },
        other => other.float().unwrap_or(f64::NAN),
    })
}

/// JavaScript counts and cuts text by these.
pub(super) fn units(vm: &State, text: &str) -> Outcome<Vec<u16>> {
    reserve(vm, text.len() * 4).map(|()| text.encode_utf16().collect())
}

pub(super) fn from_units(units: &[u16]) -> Value {
    String::from_utf16_lossy(units).into()
}

/// The items of an array, or the characters of a text.
pub(super) fn items(vm: &State, value: &Value) -> Outcome<Option<Vec<Value>>> {
    Ok(match py(value) {
        Py::Sequence(..) | Py::StandIn(_) => Some(value::items(vm, value)?),
        Py::Str(text) => Some(units(vm, text)?.chunks(1).map(from_units).collect()),
        _ => None,
    })
}

/// The properties of an object in JavaScript's order: indexes ascending, and then the rest as added.
pub(super) fn entries(vm: &State, value: &Value) -> Outcome<Vec<(Value, Value)>> {
    let Py::Dict(object) = py(value) else { return Ok(Vec::new()) };
    let mut entries = object.pairs(vm)?;
    entries.sort_by_key(|(key, _)| key.as_str().and_then(as_index).unwrap_or(usize::MAX));
    Ok(entries)
}

/// `owner[key]`, if there is such a property.
pub(super) fn member(vm: &State, owner: &Value, key: &str) -> Outcome<Option<Value>> {
    Ok(match (py(owner), as_index(key)) {
        (Py::StandIn(_), _) => Some(owner.clone()),
        (Py::Str(text), None) if key == "length" => Some(units(vm, text)?.len().into()),
        (Py::Str(text), Some(at)) => units(vm, text)?.get(at..=at).map(from_units),
        (Py::Sequence(_, list), None) if key == "length" => Some(list.items().len().into()),
        (Py::Sequence(_, list), Some(at)) => list.items().get(at).cloned(),
        (Py::Dict(object), _) if let Some(found) = object.field(key) => Some(found),
        (Py::Loop(_) | Py::Module(_) | Py::Callable(_), _) => access::attribute(owner, key),
        _ => {
            methods::exists(owner, key).then(|| Callable::Method(owner.clone(), key.into()).into())
        }
    })
}

/// The index that `key` spells. `01` and `+1` spell none.
fn as_index(key: &str) -> Option<usize> {
    key.parse::<u32>().ok().filter(|it| it.to_string() == key).map(|it| it as usize)
}

/// `JSON.stringify(value, null, indent)`, which gives nothing for a value that JSON cannot hold.
pub(super) fn json(
    vm: &State,
    value: &Value,
    indent: &str,
    depth: usize,
) -> Outcome<Option<String>> {
    let inner = descend(vm, depth)?;
    let quoted = |it: &Value| text(vm, it).map(|it| serde_json::Value::from(it).to_string());
    let mut members = Vec::new();
    let (open, close) = match py(value) {
        Py::Undefined(_) | Py::Callable(_) => return Ok(None),
        Py::Float(it) if !it.is_finite() => return Ok(Some("null".to_owned())),
        Py::None | Py::Bool(_) | Py::Int(_) | Py::Float(_) => return text(vm, value).map(Some),
        Py::Sequence(..) => {
            for item in value::items(vm, value)? {
                members.push(json(vm, &item, indent, inner)?.unwrap_or_else(|| "null".to_owned()));
            }
            ('[', ']')
        }
        Py::Dict(_) => {
            for (key, item) in entries(vm, value)? {
                let key = quoted(&key)? + if indent.is_empty() { ":" } else { ": " };
                members.extend(json(vm, &item, indent, inner)?.map(|it| key + &it));
            }
            ('{', '}')
        }
        _ => return quoted(value).map(Some),
    };
    let line = |depth| {
        if indent.is_empty() || members.is_empty() {
            String::new()
        } else {
            format!("\n{}", indent.repeat(depth))
        }
    };
    let json = format!(
        "{open}{}{}{}{close}",
        line(inner),
        members.join(&format!(",{}", line(inner))),
        line(depth)
    );
    reserve(vm, json.len()).map(|()| Some(json))
}
