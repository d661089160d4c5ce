//! Equality and order. Go compares only values of one kind.

use std::cmp::Ordering;
use std::rc::Rc;

use base::limits::Budget;

use super::BYTES_PER_STEP;
use super::function::Fault;
use super::value::{Struct, Value};

pub(super) fn equals(left: &Value, right: &Value, budget: &mut Budget) -> Result<bool, Fault> {
    use Value::*;
    let (left, right) = (left.underlying(), right.underlying());
    Ok(match (left, right) {
        (Nil, other) | (other, Nil) => other.is_nil(),
        (Bool(left), Bool(right)) => left == right,
        (Complex(a, b), Complex(c, d)) => (a, b) == (c, d),
        (List(_), List(_)) | (Map(_), Map(_)) | (Pointer(_), Pointer(_))
            if left.is_nil() || right.is_nil() =>
        {
            left.is_nil() == right.is_nil()
        }
        (Pointer(left), Pointer(right)) => Rc::ptr_eq(left, right),
        (Time(left), Time(right)) => left == right,
        (Zone(left), Zone(right)) => left == right,
        (Struct(_) | Time(_), Struct(object)) if !is_comparable(object, budget)? => {
            return Err(mismatch(left, right));
        }
        (Struct(left), Struct(right)) if left.name == right.name => {
            let mut pairs = left.values.iter().flatten().zip(right.values.iter().flatten());
            pairs.all(|(left, right)| equals(left, right, budget).unwrap_or(false))
        }
        (Struct(_) | Time(_), Struct(_) | Time(_))
        | (Pointer(_) | Zone(_), Pointer(_) | Zone(_)) => false,
        _ => order(left, right, budget)?.is_eq(),
    })
}

pub(super) fn order(left: &Value, right: &Value, budget: &mut Budget) -> Result<Ordering, Fault> {
    let (left, right) = (left.underlying(), right.underlying());
    let float = |value: &Value| match *value {
        Value::Float(number) => Some(number),
        Value::Float32(number) => Some(number.into()),
        _ => None,
    };
    match (left, right) {
        (Value::Integer(left, _), Value::Integer(right, _)) => Ok(left.cmp(right)),
        (Value::String(left), Value::String(right)) => {
            budget.spend(left.len().min(right.len()) / (8 * BYTES_PER_STEP))?;
            Ok(left.cmp(right))
        }
        _ => (float(left).zip(float(right)))
            .and_then(|(left, right)| left.partial_cmp(&right))
            .ok_or_else(|| mismatch(left, right)),
    }
}

fn is_comparable(object: &Struct, budget: &mut Budget) -> Result<bool, Fault> {
    budget.spend(object.values.len())?;
    for value in object.values.iter().flatten() {
        match value.underlying() {
            Value::List(_) | Value::Map(_) => return Ok(false),
            Value::Struct(inner) if !is_comparable(inner, budget)? => return Ok(false),
            _ => {}
        }
    }
    Ok(true)
}

fn mismatch(left: &Value, right: &Value) -> Fault {
    format!("cannot compare {} with {}", left.describe(), right.describe()).into()
}
