//! The methods of lists and dicts.

use super::arguments::{Arguments, flag};
use super::compare::{equal, position, sorted};
use super::value::{
    Dict, Py, Sequence, Shape, defined, dict, int, items, list, none, pair, sequence,
};
use super::{Outcome, State, Value, error, fail, spend};

pub(super) const LIST_METHODS: &str =
    "append clear copy count extend index insert pop remove reverse sort";
pub(super) const DICT_METHODS: &str =
    "clear copy get items keys pop popitem setdefault update values";

pub(crate) fn list_method(
    vm: &State,
    owner: &Sequence,
    name: &str,
    mut arguments: Arguments,
) -> Outcome {
    let length = owner.items().len();
    let copy = || spend(vm, length).map(|()| owner.items().clone());
    let from_start = |index: i64| if index < 0 { index + length as i64 } else { index };
    let find = |arguments: Arguments| {
        let [item] = arguments.required(["value"])?;
        position(vm, &copy()?, &item)?.ok_or_else(|| error("the list does not hold this value"))
    };
    match name {
        "append" => owner.items().extend(arguments.required(["object"])?),
        "extend" => {
            let more = items(vm, &arguments.required(["iterable"])?[0])?;
            owner.items().extend(more);
        }
        "insert" => {
            let [index, item] = arguments.required(["index", "object"])?;
            spend(vm, length / 16)?;
            owner.items().insert(from_start(int(&index)?).clamp(0, length as i64) as usize, item);
        }
        "pop" => {
            let [index] = arguments.optional(["index"])?;
            let index = usize::try_from(from_start(index.as_ref().map_or(Ok(-1), int)?)).ok();
            let index = index
                .filter(|&it| it < length)
                .ok_or_else(|| error("the list has no such item"))?;
            spend(vm, (length - index) / 16)?;
            return Ok(owner.items().remove(index));
        }
        "remove" => {
            let index = find(arguments)?;
            owner.items().remove(index);
        }
        "index" => return find(arguments).map(Value::from),
        "count" => {
            let [item] = arguments.required(["value"])?;
            let hits = copy()?.into_iter().map(|it| equal(vm, &it, &item).map(usize::from));
            return hits.sum::<Outcome<usize>>().map(Value::from);
        }
        "sort" => {
            let reverse = flag(arguments.take_named("reverse"), false)?;
            arguments.finish()?;
            let keyed = sorted(vm, copy()?.into_iter().map(|it| (it, none())).collect(), reverse)?;
            *owner.items() = keyed.into_iter().map(|(it, _)| it).collect();
        }
        "copy" => return arguments.finish().and_then(|()| copy()).map(list),
        "reverse" => arguments.finish().and(spend(vm, length)).map(|()| owner.items().reverse())?,
        _ => arguments.finish().map(|()| owner.items().clear())?,
    }
    Ok(none())
}

pub(crate) fn dict_method(vm: &State, owner: &Dict, name: &str, arguments: Arguments) -> Outcome {
    let view = |arguments: Arguments, class, part: fn((Value, Value)) -> Value| {
        arguments.finish()?;
        Ok(sequence(Shape::View(class), owner.pairs(vm)?.into_iter().map(part).collect()))
    };
    match name {
        "items" => view(arguments, "dict_items", pair),
        "keys" => view(arguments, "dict_keys", |(key, _)| key),
        "values" => view(arguments, "dict_values", |(_, value)| value),
        "get" | "pop" | "setdefault" => {
            let ([key], [default]) = arguments.bind(["key"], ["default"])?;
            match (name, owner.get(vm, &key)?) {
                ("pop", Some(found)) => {
                    spend(vm, owner.entries().len() / 4)?;
                    owner.entries().shift_remove(&key);
                    Ok(found)
                }
                (_, Some(found)) => Ok(found),
                ("pop", None) => default.ok_or_else(|| error("the dict has no such key")),
                ("get", None) => Ok(default.unwrap_or_else(none)),
                (_, None) => {
                    let value = default.unwrap_or_else(none);
                    owner.insert(vm, key, value.clone()).map(|()| value)
                }
            }
        }
        "update" => {
            entries(vm, arguments)?
                .into_iter()
                .try_for_each(|(key, it)| owner.insert(vm, key, it))?;
            Ok(none())
        }
        "copy" => arguments.finish().and_then(|()| dict(vm, owner.pairs(vm)?, false)),
        "popitem" => {
            arguments.finish()?;
            owner.entries().pop().map(pair).ok_or_else(|| error("the dict is empty"))
        }
        _ => arguments.finish().map(|()| owner.entries().clear()).map(|()| none()),
    }
}

/// What `dict(…)` makes of its arguments.
pub(crate) fn entries(vm: &State, mut arguments: Arguments) -> Outcome<Vec<(Value, Value)>> {
    let named = std::mem::take(&mut arguments.named);
    let [Some(first)] = arguments.optional(["mapping"])? else { return Ok(named) };
    let mut entries = match defined(&first)? {
        Py::Dict(dict) => dict.pairs(vm)?,
        _ => items(vm, &first)?.iter().map(|it| two(vm, it)).collect::<Outcome<_>>()?,
    };
    entries.extend(named);
    Ok(entries)
}

pub(crate) fn two(vm: &State, value: &Value) -> Outcome<(Value, Value)> {
    match <[Value; 2]>::try_from(items(vm, value)?) {
        Ok(pair) => Ok(pair.into()),
        Err(items) => fail(format!("this needs 2 values, and gets {}", items.len())),
    }
}
