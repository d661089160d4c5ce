//! Builds, copies and changes maps and lists, as the four languages do.

use super::texts;
use crate::trace::Exposure;
use crate::trace::calls::Call;
use crate::trace::heap::{Keys, ListId, MapId};
use crate::trace::tracer::Tracer;
use crate::trace::value::Value;

/// JavaScript's `Map` has these, and a plain object may have properties of the same names.
pub(in crate::trace) fn is_method_of_maps(name: &str) -> bool {
    matches!(
        name,
        "get"
            | "set"
            | "has"
            | "delete"
            | "entries"
            | "keys"
            | "values"
            | "forEach"
            | "clear"
            | "hasOwnProperty"
    )
}

/// Whether a method of this name puts its argument into its receiver.
pub(in crate::trace) fn keeps_its_argument(name: &str) -> bool {
    matches!(name, "append" | "insert" | "push" | "set" | "setdefault" | "Store")
}

/// Whether a function or method of this name gives the very items that its operands hold, so that a change of one changes those.
pub(in crate::trace) fn gives_parts_of_its_operands(name: &str) -> bool {
    const NAMES: &[&str] = &[
        "entries",
        "enumerate",
        "filter",
        "find",
        "get",
        "items",
        "iter_mut",
        "list",
        "range",
        "reversed",
        "setdefault",
        "slice",
        "sorted",
        "values",
        "zip",
    ];
    NAMES.contains(&name)
}

pub(super) fn function<'a>(
    tracer: &mut Tracer<'_, 'a>,
    name: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let first = call.get(0);
    Some(match name {
        "dict" | "collections.OrderedDict" | "Object.fromEntries" | "Map" | "maps.Clone" => {
            let mut keys = tracer.keys_of(&first);
            keys.update(call.named.clone(), true);
            Value::Map(tracer.new_map(keys))
        }
        _ if ["Map.new", "Map.from", "Map.default", "Map.with_capacity"]
            .iter()
            .any(|it| name.ends_with(it)) =>
        {
            let keys =
                if name.ends_with("from") { tracer.keys_of(&first) } else { Keys::default() };
            Value::Map(tracer.new_map(keys))
        }
        "copy.copy" | "copy.deepcopy" | "structuredClone" => {
            tracer.each(&first, |tracer, it| match it {
                Value::Map(map) => map_method(tracer, *map, "copy", call),
                _ => first.clone(),
            })
        }
        "Object.assign" | "maps.Copy" => {
            let merge = |tracer: &mut Tracer<'_, 'a>, target: &Value<'a>| match target {
                Value::Map(map) => {
                    map_method(tracer, *map, "update", &super::standard::after_first(call))
                }
                // The fields of a subclass are set after its base's constructor has run.
                Value::Instance(it) => tracer.perhaps(|tracer| {
                    map_method(tracer, it.fields, "update", &super::standard::after_first(call))
                }),
                _ => Value::Null,
            };
            tracer.each(&first, merge);
            first
        }
        "Object.entries" | "Object.keys" | "Object.values" => {
            tracer.each(&first, |tracer, it| match it {
                Value::Map(map) => map_method(tracer, *map, &name["Object.".len()..], call),
                other => Value::Unknown(other.origin()),
            })
        }
        "list" | "tuple" | "iter" | "Array.from" if call.positional.len() < 2 => {
            let (items, is_vague) = tracer.turns(&first);
            tracer.new_list(items, is_vague)
        }
        "sorted" | "reversed" | "set" => {
            let items = tracer.turns(&first).0;
            tracer.new_list(items, true)
        }
        "enumerate" | "range"
            if name == "enumerate" || call.at.code.language == crate::code::Language::Go =>
        {
            match tracer.force(&first) {
                Value::Map(map) if name == "range" => map_method(tracer, map, "items", call),
                _ => {
                    let (items, is_vague) = tracer.turns(&first);
                    let pairs = Vec::from_iter(
                        items
                            .into_iter()
                            .map(|it| tracer.new_list(vec![Value::UNKNOWN, it], false)),
                    );
                    tracer.new_list(pairs, is_vague)
                }
            }
        }
        "append" => {
            let items = tracer.turns(&first).0.into_iter().chain(call.values().skip(1).cloned());
            tracer.new_list(items.collect(), true)
        }
        "delete" => tracer.each(&first, |tracer, it| match it {
            Value::Map(map) => map_method(tracer, *map, "pop", &super::standard::after_first(call)),
            _ => Value::Null,
        }),
        "Vec.new" => tracer.new_list(Vec::new(), false),
        "std.iter.once" => tracer.new_list(vec![first], false),
        _ => return None,
    })
}

pub(super) fn map_method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    map: MapId,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    let (own, first) = (Value::Map(map), call.get(0));
    let is_there = |tracer: &mut Tracer<'_, 'a>| {
        tracer.exact(&first).and_then(|key| tracer.slot(map, &key)).is_some_and(|it| it.is_sure)
    };
    let (items, is_vague) =
        match name {
            "get" | "pop" | "remove" | "delete" => {
                let (found, is_there) = (tracer.index(&own, &first), is_there(tracer));
                // A default stands for what other code may have stored.
                tracer.expose(&call.get(1), Exposure::Shared);
                // The key is kept, which can only hide a finding.
                if let Some(key) = tracer.exact(&first).filter(|_| name != "get") {
                    tracer.heap[map]
                        .keys
                        .known
                        .get_mut(&*key)
                        .into_iter()
                        .for_each(|slot| slot.is_sure = false);
                }
                return Value::any_of(
                    [found].into_iter().chain(call.find(1, "default").filter(|_| !is_there)),
                );
            }
            "set" | "insert" => {
                tracer.put_under(map, &first, call.get(1), Some(call.at));
                return own;
            }
            "setdefault" => {
                if !is_there(tracer) {
                    tracer.perhaps(|tracer| tracer.put_under(map, &first, call.get(1), None));
                }
                return tracer.index(&own, &first).or(call.get(1));
            }
            "update" | "extend" => {
                for more in call.positional.iter().chain(&call.more) {
                    let keys = match tracer.heap[map].is_live {
                        true => tracer.keys_to_register(more),
                        false => tracer.keys_of(more),
                    };
                    tracer.put_all(map, keys);
                }
                tracer.put_all(map, call.named.clone());
                return Value::Null;
            }
            "copy" => {
                let keys = tracer.keys(map);
                return Value::Map(tracer.new_map(keys));
            }
            "has" | "hasOwnProperty" | "contains_key" | "is_empty" | "len" | "clear"
            | "to_string" => return Value::UNKNOWN,
            "items" | "entries" => tracer
                .entries_of(map, |tracer, key, value| tracer.new_list(vec![key, value], false)),
            "keys" => tracer.entries_of(map, |_, key, _| key),
            "values" => tracer.entries_of(map, |_, _, value| value),
            "fold" => return reduce(tracer, &own, &call.get(1), first, call),
            _ => {
                tracer.escape(&own);
                return tracer.give_up(call);
            }
        };
    tracer.new_list(items, is_vague)
}

/// Gives `step` the result so far with each item in turn.
pub(super) fn reduce<'a>(
    tracer: &mut Tracer<'_, 'a>,
    items: &Value<'a>,
    step: &Value<'a>,
    start: Value<'a>,
    call: &Call<'a>,
) -> Value<'a> {
    let (items, is_vague) = tracer.turns(items);
    let start = if matches!(start, Value::Null) { Value::UNKNOWN } else { start };
    items.into_iter().fold(start, |so_far, item| {
        let call = Call::new(call.at, vec![so_far.clone(), item]);
        let next = tracer.perhaps(|tracer| tracer.call(step, &call));
        if is_vague { so_far.or(next) } else { next }
    })
}

pub(super) fn list_method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    list: ListId,
    name: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let (own, first) = (Value::List(list), call.get(0));
    let (items, is_vague) = tracer.items(list);
    let apply = |tracer: &mut Tracer<'_, 'a>| {
        let each = |item: &Value<'a>| {
            let call =
                Call { more: Some(Value::UNKNOWN), ..Call::new(call.at, vec![item.clone()]) };
            tracer.perhaps(|tracer| tracer.call(&first, &call))
        };
        Vec::from_iter(items.iter().map(each))
    };
    Some(match name {
        "append" | "push" | "add" | "insert" | "unshift" => {
            let added =
                call.positional.iter().skip(usize::from(name == "insert")).chain(&call.more);
            added.for_each(|item| tracer.append(list, item.clone()));
            Value::Null
        }
        "extend" => {
            tracer.turns(&first).0.into_iter().for_each(|item| tracer.append(list, item));
            Value::Null
        }
        "map" | "forEach" | "for_each" => {
            let results = apply(tracer);
            tracer.new_list(results, is_vague)
        }
        "flatMap" | "flat_map" => {
            let results = Vec::from_iter(apply(tracer).iter().flat_map(|it| tracer.turns(it).0));
            tracer.new_list(results, true)
        }
        "reduce" => reduce(tracer, &own, &first, call.get(1), call),
        "fold" => reduce(tracer, &own, &call.get(1), first, call),
        "filter" => {
            let verdicts = apply(tracer);
            let kept = items
                .iter()
                .zip(verdicts)
                .filter(|(_, verdict)| tracer.truth(verdict) != Some(false));
            let kept = Vec::from_iter(kept.map(|(item, _)| item.clone()));
            tracer.new_list(kept, true)
        }
        "copy" | "slice" | "sort" | "toSorted" | "reverse" => tracer.new_list(items, true),
        "join" => texts::join(tracer, &own, &call.find(0, "").unwrap_or(Value::text(","))),
        _ => return None,
    })
}
