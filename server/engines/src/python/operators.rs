//! Arithmetic, and the operators of text and lists.

use super::compare::are_alike;
use super::value::{
    Py, Shape, count, defined, describe, expected, items, py, sequence, stand_in, text_like,
};
use super::{
    Error, Outcome, State, Value, error, fail, format, library, print, reserve, sets, spend,
};

/// `operator` is spelled as in a template.
pub(crate) fn binary(vm: &State, left: &Value, operator: &str, right: &Value) -> Outcome {
    if operator == "%" && left.as_str().is_some() {
        return format::percent(vm, left, right);
    }
    let (a, b) = (defined(left)?, defined(right)?);
    if let (Some(a), Some(b)) = (a.int(), b.int()) {
        return integers(a, operator, b);
    }
    if let (Some(a), Some(b)) = (a.float(), b.float()) {
        return floats(a, operator, b).map(Value::from);
    }
    match (a, operator, b) {
        (Py::Str(_), "+", Py::Str(_)) => {
            print::join(vm, &[left.clone(), right.clone()], &"".into(), true)
        }
        (Py::Sequence(a, _), "+", Py::Sequence(b, _)) if are_alike(a, b) && is_plain(a) => {
            Ok(sequence(plain(a), [items(vm, left)?, items(vm, right)?].concat()))
        }
        (Py::Sequence(a, _), "-", Py::Sequence(b, _)) if a.is_set_like() || b.is_set_like() => {
            let is_view = |it| matches!(it, Shape::View(_));
            if !(is_view(a) || is_view(b) || a.is_set_like() == b.is_set_like()) {
                return Err(expected("two sets", if a.is_set_like() { right } else { left }));
            }
            sets::difference(vm, if a == Shape::FrozenSet { a } else { Shape::Set }, left, right)
        }
        (Py::Time(a), "-", Py::Time(b)) => {
            Ok(library::duration((a.nanoseconds() - b.nanoseconds()) / 1000))
        }
        (Py::Str(_) | Py::Sequence(..), "*", Py::Int(_) | Py::Bool(_)) => repeat(vm, left, right),
        (Py::Int(_) | Py::Bool(_), "*", Py::Str(_) | Py::Sequence(..)) => repeat(vm, right, left),
        _ if library::is_instance(left) || library::is_instance(right) => {
            Ok(stand_in(format!("… {operator} …")))
        }
        _ => fail(format!(
            "`{operator}` does not work on {} and {}",
            describe(left),
            describe(right)
        )),
    }
}

pub(crate) fn signed(value: &Value, sign: i8) -> Outcome {
    match defined(value)? {
        Py::Float(it) => Ok((it * f64::from(sign)).into()),
        other => {
            integers(other.int().ok_or_else(|| expected("a number", value))?, "*", sign.into())
        }
    }
}

fn is_plain(shape: Shape) -> bool {
    matches!(shape, Shape::List | Shape::Tuple | Shape::Group)
}

fn plain(shape: Shape) -> Shape {
    if shape == Shape::Group { Shape::Tuple } else { shape }
}

fn repeat(vm: &State, value: &Value, times: &Value) -> Outcome {
    let times = count(times)?;
    match py(value) {
        Py::Str(text) => Ok(text_like(value, repeated(vm, text, times)?)),
        Py::Sequence(shape, _) if is_plain(shape) => {
            let items = items(vm, value)?;
            let total = items.len().saturating_mul(times);
            spend(vm, total)?;
            Ok(sequence(plain(shape), items.iter().cycle().take(total).cloned().collect()))
        }
        _ => Err(expected("text or a list", value)),
    }
}

pub(crate) fn repeated(vm: &State, text: &str, times: usize) -> Outcome<String> {
    reserve(vm, text.len().saturating_mul(times))?;
    Ok(text.repeat(times))
}

pub(crate) fn too_large() -> Error {
    error("the number is past the preview's limit of 128 bits")
}

/// Drops the fraction.
pub(crate) fn whole(number: f64) -> Outcome<i128> {
    if number.abs() < i128::MAX as f64 { Ok(number as i128) } else { Err(too_large()) }
}

fn integers(a: i128, operator: &str, b: i128) -> Outcome {
    let rounds_down = || a.checked_rem(b).is_some_and(|rest| rest != 0 && (rest < 0) != (b < 0));
    let result = match operator {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "//" if b != 0 => a.checked_div(b).map(|it| it - i128::from(rounds_down())),
        "%" if b != 0 => a.checked_rem(b).map(|it| if rounds_down() { it + b } else { it }),
        "**" if b >= 0 => u32::try_from(b).ok().and_then(|b| a.checked_pow(b)),
        _ => return floats(a as f64, operator, b as f64).map(Value::from),
    };
    result.map(Value::from).ok_or_else(too_large)
}

fn floats(a: f64, operator: &str, b: f64) -> Outcome<f64> {
    let modulo = || match a % b {
        0.0 => 0f64.copysign(b),
        rest if (rest < 0.0) != (b < 0.0) => rest + b,
        rest => rest,
    };
    Ok(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "**" => match a.powf(b) {
            power if power.is_finite() || !a.is_finite() || !b.is_finite() => power,
            _ => return fail("the power is no finite real number"),
        },
        _ if b == 0.0 => return fail("this divides by zero"),
        "/" => a / b,
        "%" => modulo(),
        _ => {
            let rest = a % b;
            let borrow = f64::from(rest != 0.0 && (rest < 0.0) != (b < 0.0));
            ((a - rest) / b - borrow).round().copysign(a / b)
        }
    })
}
