//! Equality, order and membership.

use std::cmp::Ordering;

use base::types::ClassKind;

use super::instance::Instance;
use super::value::{Py, Shape, defined, describe, expected, items, sequence, string, usable};
use super::{Outcome, State, Value, descend, fail, reserve, sets};

/// `operator` is spelled as in a template.
pub(crate) fn holds(vm: &State, left: &Value, operator: &str, right: &Value) -> Outcome<bool> {
    let is = match operator {
        "==" => return equal(vm, left, right),
        "!=" => return Ok(!equal(vm, left, right)?),
        "in" => return contains(vm, right, left),
        "not in" => return Ok(!contains(vm, right, left)?),
        "<" => Ordering::is_lt,
        "<=" => Ordering::is_le,
        ">" => Ordering::is_gt,
        _ => Ordering::is_ge,
    };
    Ok(order(vm, left, right, 0)?.is_some_and(is))
}

pub(crate) fn equal(vm: &State, left: &Value, right: &Value) -> Outcome<bool> {
    equal_at(vm, left, right, 0)
}

fn equal_at(vm: &State, left: &Value, right: &Value, depth: usize) -> Outcome<bool> {
    let depth = descend(vm, depth)?;
    Ok(match (usable(left)?, usable(right)?) {
        (Py::Undefined(_), Py::Undefined(_)) | (Py::None, Py::None) => true,
        (Py::Str(a), Py::Str(b)) => reserve(vm, a.len().min(b.len())).map(|()| a == b)?,
        _ if is_same_object(left, right) => true,
        (Py::Time(a), Py::Time(b)) => a.nanoseconds() == b.nanoseconds(),
        (Py::Instance(a), Py::Instance(b)) if a.class.is(&b.class) => {
            match (&a.member, &b.member) {
                (Some(a), Some(b)) => a.name == b.name,
                _ if a.class.kind == ClassKind::Plain => false,
                _ => equal_at(vm, &as_tuple(a), &as_tuple(b), depth)?,
            }
        }
        (Py::Sequence(a, _), Py::Sequence(b, _)) if a.is_set_like() && b.is_set_like() => {
            sets::order(vm, left, right)? == Some(Ordering::Equal)
        }
        (Py::Sequence(a, _), Py::Sequence(b, _)) if are_alike(a, b) => {
            let (a, b) = (items(vm, left)?, items(vm, right)?);
            a.len() == b.len() && first_difference(vm, &a, &b, depth)?.is_none()
        }
        (Py::Dict(a), Py::Dict(b)) => {
            let pairs = a.pairs(vm)?;
            for (key, value) in &pairs {
                let Some(other) = b.get(vm, key)? else { return Ok(false) };
                if !equal_at(vm, value, &other, depth)? {
                    return Ok(false);
                }
            }
            pairs.len() == b.entries().len()
        }
        (a, b) => order_of_numbers(a, b) == Some(Some(Ordering::Equal)),
    })
}

pub(crate) fn is_same_object(left: &Value, right: &Value) -> bool {
    left.address().is_some() && left.address() == right.address()
}

fn as_tuple(instance: &Instance) -> Value {
    sequence(Shape::Tuple, instance.stored_fields().into_iter().map(|(_, it)| it).collect())
}

pub(crate) fn are_alike(a: Shape, b: Shape) -> bool {
    match (a, b) {
        (Shape::Tuple | Shape::Group, Shape::Tuple | Shape::Group)
        | (Shape::Range(..), Shape::Range(..)) => true,
        (Shape::Generator | Shape::View("dict_values"), _) => false,
        _ => a == b,
    }
}

fn first_difference(vm: &State, a: &[Value], b: &[Value], depth: usize) -> Outcome<Option<usize>> {
    for (at, (a, b)) in a.iter().zip(b).enumerate() {
        if !equal_at(vm, a, b, depth)? {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

fn order_of_numbers(a: Py<'_>, b: Py<'_>) -> Option<Option<Ordering>> {
    let whole = |it: Py<'_>, float: f64| it.int().unwrap_or(float as i128);
    let (x, y) = (a.float()?, b.float()?);
    // Large integers that round to the same float still differ.
    Some(x.partial_cmp(&y).map(|order| order.then(whole(a, x).cmp(&whole(b, y)))))
}

fn order(vm: &State, left: &Value, right: &Value, depth: usize) -> Outcome<Option<Ordering>> {
    let depth = descend(vm, depth)?;
    match (defined(left)?, defined(right)?) {
        (Py::Str(a), Py::Str(b)) => reserve(vm, a.len().min(b.len())).map(|()| Some(a.cmp(b))),
        (Py::Time(a), Py::Time(b)) => Ok(Some(a.nanoseconds().cmp(&b.nanoseconds()))),
        (Py::Instance(a), Py::Instance(b)) if a.class.is(&b.class) && a.class.defines("__lt__") => {
            order(vm, &as_tuple(a), &as_tuple(b), depth)
        }
        (Py::Sequence(a, _), Py::Sequence(b, _)) if a.is_set_like() && b.is_set_like() => {
            sets::order(vm, left, right)
        }
        (Py::Sequence(a @ (Shape::List | Shape::Tuple | Shape::Group), _), Py::Sequence(b, _))
            if are_alike(a, b) =>
        {
            let (a, b) = (items(vm, left)?, items(vm, right)?);
            match first_difference(vm, &a, &b, depth)? {
                Some(at) => order(vm, &a[at], &b[at], depth),
                None => Ok(Some(a.len().cmp(&b.len()))),
            }
        }
        (a, b) => order_of_numbers(a, b).map_or_else(
            || {
                fail(format!(
                    "there is no order between {} and {}",
                    describe(left),
                    describe(right)
                ))
            },
            Ok,
        ),
    }
}

fn contains(vm: &State, container: &Value, item: &Value) -> Outcome<bool> {
    match usable(container)? {
        Py::Str(text) => reserve(vm, text.len()).and(string(item)).map(|part| text.contains(part)),
        Py::Dict(dict) => Ok(dict.get(vm, item)?.is_some()),
        Py::Sequence(..) | Py::Undefined(_) | Py::Instance(_) => {
            Ok(position(vm, &items(vm, container)?, item)?.is_some())
        }
        _ => Err(expected("something to search in", container)),
    }
}

pub(crate) fn position(vm: &State, items: &[Value], item: &Value) -> Outcome<Option<usize>> {
    for (at, other) in items.iter().enumerate() {
        if equal(vm, other, item)? {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

/// Sorts pairs of a key and an item. The standard sort cannot stop at a comparison that fails.
pub(crate) fn sorted(
    vm: &State,
    mut keyed: Vec<(Value, Value)>,
    reverse: bool,
) -> Outcome<Vec<(Value, Value)>> {
    if keyed.len() < 2 {
        return Ok(keyed);
    }
    let mut right = sorted(vm, keyed.split_off(keyed.len() / 2), reverse)?.into_iter().peekable();
    let mut merged = Vec::new();
    for left in sorted(vm, keyed, reverse)? {
        while let Some((key, _)) = right.peek()
            && holds(vm, key, if reverse { ">" } else { "<" }, &left.0)?
        {
            merged.extend(right.next());
        }
        merged.push(left);
    }
    merged.extend(right);
    Ok(merged)
}
