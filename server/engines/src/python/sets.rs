//! Sets. They keep the order of their data, since Python's own changes from run to run.

use std::cmp::Ordering;

use indexmap::IndexSet;

use super::arguments::Arguments;
use super::value::{Sequence, Shape, Value, hashable, items, sequence};
use super::{Outcome, State, error, fail, spend};

pub(super) const FROZEN_METHODS: &str =
    "copy difference intersection isdisjoint issubset issuperset symmetric_difference union";
pub(super) const METHODS: &str = "add clear copy difference difference_update discard intersection \
    intersection_update isdisjoint issubset issuperset pop remove symmetric_difference \
    symmetric_difference_update union update";

type Members = IndexSet<Value>;

/// A set of values from data, which are small enough to hash without paying for it.
pub(super) fn of(shape: Shape, items: Vec<Value>) -> Value {
    sequence(shape, in_order(Members::from_iter(items)))
}

/// Python holds small whole numbers in their order.
fn in_order(members: Members) -> Vec<Value> {
    let mut items = Vec::from_iter(members);
    let whole = |it: &Value| if let Value::Int(it) = it { Some(*it) } else { None };
    if items.iter().all(|it| whole(it).is_some()) {
        items.sort_by_key(whole);
    }
    items
}

fn members(vm: &State, value: &Value) -> Outcome<Members> {
    items(vm, value)?.into_iter().map(|it| hashable(vm, &it, 0).map(|()| it)).collect()
}

/// One set is less than another if it is a part of it.
pub(super) fn order(vm: &State, left: &Value, right: &Value) -> Outcome<Option<Ordering>> {
    let (left, right) = (members(vm, left)?, members(vm, right)?);
    let is_nested = left.is_subset(&right) || right.is_subset(&left);
    Ok(is_nested.then(|| left.len().cmp(&right.len())))
}

/// `left - right`
pub(super) fn difference(vm: &State, shape: Shape, left: &Value, right: &Value) -> Outcome {
    Ok(sequence(shape, in_order(&members(vm, left)? - &members(vm, right)?)))
}

pub(crate) fn method(
    vm: &State,
    owner: &Value,
    set: &Sequence,
    name: &str,
    mut arguments: Arguments,
) -> Outcome {
    let mut own = members(vm, owner)?;
    let others = std::mem::take(&mut arguments.positional);
    arguments.finish()?;
    let operation = name.strip_suffix("_update").unwrap_or(name);
    match (operation, &others[..]) {
        ("issubset", [other]) => return Ok(own.is_subset(&members(vm, other)?).into()),
        ("issuperset", [other]) => return Ok(own.is_superset(&members(vm, other)?).into()),
        ("isdisjoint", [other]) => return Ok(own.is_disjoint(&members(vm, other)?).into()),
        ("pop", []) => {
            let first = own.shift_remove_index(0).ok_or_else(|| error("the set is empty"))?;
            *set.items() = in_order(own);
            return Ok(first);
        }
        ("add" | "discard" | "remove", [item]) => {
            hashable(vm, item, 0)?;
            if name == "add" {
                own.insert(item.clone());
            } else if !own.shift_remove(item) && name == "remove" {
                return fail("the set does not hold this value");
            }
        }
        ("copy", []) => {}
        ("clear", []) => own.clear(),
        ("symmetric_difference", [other]) => own = &own ^ &members(vm, other)?,
        ("union" | "update" | "intersection" | "difference", _) => {
            for other in &others {
                spend(vm, own.len())?;
                let other = members(vm, other)?;
                own = match operation {
                    "intersection" => &own & &other,
                    "difference" => &own - &other,
                    _ => &own | &other,
                };
            }
        }
        _ => return fail(format!("`{name}` does not take {} arguments", others.len())),
    }
    if FROZEN_METHODS.split(' ').any(|it| it == name) {
        return Ok(sequence(set.shape, in_order(own)));
    }
    *set.items() = in_order(own);
    Ok(Value::None)
}
