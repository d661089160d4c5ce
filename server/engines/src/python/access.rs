//! Fields, items and slices.

use super::print::repr;
use super::value::{
    Callable, Py, Shape, defined, describe, expected, int, items, py, sequence, stand_in,
    text_like, undefined,
};
use super::{Outcome, State, Value, containers, fail, looping, reserve, sets, strings, time};

/// `value.name`, which prefers an attribute to a key.
pub(crate) fn field(vm: &State, value: &Value, name: &str) -> Outcome {
    let key = match defined(value)? {
        Py::Dict(dict) => dict.field(name),
        _ => None,
    };
    attribute(value, name).or(key).map_or_else(|| missing(vm, value, &name.into()), Ok)
}

/// What a call of the member `name` of `owner` calls, where `found` is that member.
///
/// Data cannot hold code, so it gives the result of a method under the method's name.
pub(crate) fn callee(vm: &State, owner: &Value, name: &str, found: Value) -> Value {
    let members = match owner {
        Value::Dict(dict) => dict,
        Value::Instance(it) => &it.attributes,
        _ => return found,
    };
    let is_data = !matches!(py(&found), Py::Callable(_) | Py::StandIn(_) | Py::Undefined(_));
    if is_data && members.origin.as_ref().is_some_and(|it| !vm.declares_field(it, name)) {
        return Callable::Given(name.into(), found).into();
    }
    found
}

/// `value[key]`, which prefers a key to an attribute.
pub(crate) fn item(vm: &State, value: &Value, key: &Value) -> Outcome {
    let found = own_item(vm, value, key)?.or_else(|| attribute(value, key.as_str()?));
    found.map_or_else(|| missing(vm, value, key), Ok)
}

pub(crate) fn own_item(vm: &State, value: &Value, key: &Value) -> Outcome<Option<Value>> {
    let index = |length: usize| {
        let index = py(key).int()?;
        usize::try_from(if index < 0 { index + length as i128 } else { index }).ok()
    };
    Ok(match defined(value)? {
        Py::StandIn(_) => Some(value.clone()),
        Py::Dict(_) if matches!(py(key), Py::Dict(_) | Py::Sequence(Shape::List, _)) => None,
        Py::Dict(dict) => dict.get(vm, key)?,
        Py::Str(text) => {
            reserve(vm, text.len())?;
            let letter = index(text.chars().count()).and_then(|at| text.chars().nth(at));
            letter.map(|it| text_like(value, it))
        }
        Py::Sequence(shape, sequence) if shape.has_indexes() => {
            let items = sequence.items();
            index(items.len()).and_then(|at| items.get(at).cloned())
        }
        _ => None,
    })
}

pub(crate) fn missing(vm: &State, value: &Value, key: &Value) -> Outcome {
    let key =
        key.as_str().map_or_else(|| repr(vm, key), |it| Ok(it.chars().take(100).collect()))?;
    Ok(undefined(vm, format!("`{key}` is undefined in {}", describe(value))))
}

pub(crate) fn attribute(value: &Value, name: &str) -> Option<Value> {
    if let Some(own) = value.as_instance().and_then(|it| it.attribute(value, name)) {
        return Some(own);
    }
    let methods = match py(value) {
        Py::StandIn(what) => return Some(stand_in(format!("{what:.200}.{name}"))),
        Py::Namespace(dict) => return dict.field(name),
        Py::Module(it) => return it.exports.field(name),
        Py::Loop(it) if let Some(field) = it.field(name) => return Some(field),
        Py::Loop(_) => looping::METHODS,
        Py::Time(it) if let Some(field) = it.field(name) => return Some(field),
        Py::Time(_) => time::METHODS,
        Py::Callable(Callable::Block(it)) if name == "super" => {
            return it.next().map(|it| Callable::Block(it).into());
        }
        Py::Callable(Callable::Cycler(items, at)) if name == "current" => {
            return items.get(at.get()).cloned();
        }
        Py::Callable(Callable::Cycler(..)) => "next reset",
        Py::Callable(Callable::Macro { name: own, .. }) if name == "name" => {
            return Some(own.as_deref().map_or(Value::None, Value::from));
        }
        Py::Sequence(Shape::Group, it) if name == "grouper" => return it.items().first().cloned(),
        Py::Sequence(Shape::Group, it) if name == "list" => return it.items().last().cloned(),
        Py::Sequence(Shape::List, _) => containers::LIST_METHODS,
        Py::Sequence(Shape::Tuple | Shape::Group | Shape::Range(..), _) => "count index",
        Py::Sequence(Shape::Set, _) => sets::METHODS,
        Py::Sequence(Shape::FrozenSet, _) => sets::FROZEN_METHODS,
        Py::Dict(it) if let Some(method) = it.method(name) => return Some(method),
        Py::Dict(_) => containers::DICT_METHODS,
        Py::Str(_) => strings::METHODS,
        _ => return None,
    };
    let method = || Callable::Method(value.clone(), name.to_owned()).into();
    methods.split(' ').any(|it| it == name).then(method)
}

pub(crate) fn slice(vm: &State, value: &Value, [start, stop, step]: [&Value; 3]) -> Outcome {
    let bound = |it: &Value| if it.is_none() { Ok(None) } else { int(it).map(Some) };
    let kind = defined(value)?;
    let (start, stop, step) = (bound(start)?, bound(stop)?, bound(step)?.unwrap_or(1));
    if step == 0 {
        return fail("the step of a slice is zero");
    }
    let ends = |length: usize| {
        let length = length as i64;
        let (low, high) = if step > 0 { (0, length) } else { (-1, length - 1) };
        let clamp = |it: i64| if it < 0 { it + length } else { it }.clamp(low, high);
        let (first, last) = if step > 0 { (low, high) } else { (high, low) };
        (start.map_or(first, clamp), stop.map_or(last, clamp))
    };
    let indices = |length| {
        let (start, stop) = ends(length);
        steps(start, stop, step).map(|at| at as usize)
    };
    match kind {
        Py::Str(text) => {
            reserve(vm, text.len())?;
            let letters: Vec<char> = text.chars().collect();
            Ok(text_like(value, indices(letters.len()).map(|at| letters[at]).collect::<String>()))
        }
        Py::Sequence(shape, _) if shape.has_indexes() => {
            let items = items(vm, value)?;
            let shape = match shape {
                Shape::Group => Shape::Tuple,
                Shape::Range(first, _, stride) => {
                    let at = |index: i64| first.saturating_add(index.saturating_mul(stride));
                    let (start, stop) = ends(items.len());
                    Shape::Range(at(start), at(stop), stride.saturating_mul(step))
                }
                other => other,
            };
            Ok(sequence(shape, indices(items.len()).map(|at| items[at].clone()).collect()))
        }
        _ => Err(expected("text or a list", value)),
    }
}

/// The numbers of Python's `range`.
pub(crate) fn steps(start: i64, stop: i64, step: i64) -> impl Iterator<Item = i64> {
    std::iter::successors(Some(start), move |it| it.checked_add(step))
        .take_while(move |&it| if step > 0 { it < stop } else { it > stop })
}
