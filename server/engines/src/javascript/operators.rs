//! Arithmetic and comparison, with the conversions that JavaScript makes unasked.

use std::cmp::Ordering;

use super::{is_nullish, member, number, text};
use crate::python::value::{self, Py, py};
use crate::python::{Outcome, State, Value, reserve};

/// An object takes part in an operation as its text.
fn primitive(vm: &State, value: &Value) -> Outcome {
    let is_object = value.address().is_some() || value.is_safe();
    if is_object { text(vm, value).map(Value::from) } else { Ok(value.clone()) }
}

pub(crate) fn binary(vm: &State, left: &Value, sign: &str, right: &Value) -> Outcome {
    let (left, right) = (primitive(vm, left)?, primitive(vm, right)?);
    if sign == "~" || sign == "+" && left.as_str().or(right.as_str()).is_some() {
        let joined = text(vm, &left)? + &text(vm, &right)?;
        return reserve(vm, joined.len()).map(|()| joined.into());
    }
    let (a, b) = (number(vm, &left)?, number(vm, &right)?);
    Ok(Value::Float(match sign {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "//" => (a / b).floor(),
        "%" => a % b,
        _ if b.is_nan() || a.abs() == 1.0 && b.is_infinite() => f64::NAN,
        _ => a.powf(b),
    }))
}

pub(crate) fn holds(vm: &State, left: &Value, sign: &str, right: &Value) -> Outcome<bool> {
    Ok(match sign {
        "==" => is_loosely_equal(vm, left, right)?,
        "!=" => !is_loosely_equal(vm, left, right)?,
        "in" => contains(vm, right, left)?,
        "not in" => !contains(vm, right, left)?,
        "<" => order(vm, left, right)?.is_some_and(Ordering::is_lt),
        "<=" => order(vm, left, right)?.is_some_and(Ordering::is_le),
        ">" => order(vm, left, right)?.is_some_and(Ordering::is_gt),
        _ => order(vm, left, right)?.is_some_and(Ordering::is_ge),
    })
}

pub(crate) fn order(vm: &State, left: &Value, right: &Value) -> Outcome<Option<Ordering>> {
    let (left, right) = (primitive(vm, left)?, primitive(vm, right)?);
    Ok(match (left.as_str(), right.as_str()) {
        (Some(left), Some(right)) => {
            reserve(vm, left.len().min(right.len()))?;
            Some(left.encode_utf16().cmp(right.encode_utf16()))
        }
        _ => number(vm, &left)?.partial_cmp(&number(vm, &right)?),
    })
}

/// `===`
pub(crate) fn is_identical(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::None, Value::None) | (Value::Undefined(_), Value::Undefined(_)) => true,
        (Value::Bool(left), Value::Bool(right)) => left == right,
        (Value::Int(_) | Value::Float(_), Value::Int(_) | Value::Float(_)) => {
            py(left).float() == py(right).float()
        }
        (Value::Str(left), Value::Str(right)) => left == right,
        _ => left.address().is_some() && left.address() == right.address(),
    }
}

fn is_loosely_equal(vm: &State, left: &Value, right: &Value) -> Outcome<bool> {
    let is_object = |it: &Value| it.address().is_some() || it.is_safe();
    Ok(if is_nullish(left) || is_nullish(right) {
        is_nullish(left) && is_nullish(right)
    } else if is_object(left) && is_object(right) {
        is_identical(left, right)
    } else {
        order(vm, left, right)? == Some(Ordering::Equal)
    })
}

fn contains(vm: &State, whole: &Value, part: &Value) -> Outcome<bool> {
    match (whole, py(whole)) {
        (Value::Str(_), _) => Ok(text(vm, whole)?.contains(&text(vm, part)?)),
        (_, Py::Sequence(..)) => {
            Ok(value::items(vm, whole)?.iter().any(|it| is_identical(it, part)))
        }
        (Value::Markup(_), _) | (_, Py::Dict(_)) => {
            Ok(member(vm, whole, &text(vm, part)?)?.is_some())
        }
        _ => Err(value::expected("a text, an array or an object", whole)),
    }
}
