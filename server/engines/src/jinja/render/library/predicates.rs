//! The tests.

use super::{is_filter, is_test};
use crate::python::arguments::Arguments;
use crate::python::value::{Py, hashable, items, py, usable};
use crate::python::{Outcome, State, Value, compare, operators, print, strings};

pub(super) const NAMES: &str = "!= < <= == > >= boolean callable defined divisibleby eq equalto escaped \
    even false filter float ge greaterthan gt in integer iterable le lessthan lower lt mapping ne none \
    number odd sameas sequence string test true undefined upper";

pub(super) fn test(vm: &State, name: &str, input: &Value, arguments: Arguments) -> Outcome<bool> {
    let leaves = |divisor: &Value, rest: i32| {
        compare::equal(vm, &operators::binary(vm, input, "%", divisor)?, &rest.into())
    };
    let operator = match name {
        "eq" | "equalto" | "==" => "==",
        "ne" | "!=" => "!=",
        "lt" | "lessthan" | "<" => "<",
        "le" | "<=" => "<=",
        "gt" | "greaterthan" | ">" => ">",
        "ge" | ">=" => ">=",
        "in" => "in",
        "divisibleby" => return leaves(&arguments.required(["num"])?[0], 0),
        "odd" | "even" => {
            return arguments.finish().and_then(|()| leaves(&2.into(), (name == "odd").into()));
        }
        "sameas" => return Ok(is_same(input, &arguments.required(["other"])?[0])),
        _ => return arguments.finish().and_then(|()| is(vm, name, input)),
    };
    compare::holds(vm, input, operator, &arguments.required(["seq"])?[0])
}

fn is_same(left: &Value, right: &Value) -> bool {
    match (py(left), py(right)) {
        (Py::None, Py::None)
        | (Py::Bool(_), Py::Bool(_))
        | (Py::Int(_), Py::Int(_))
        | (Py::Str(_), Py::Str(_)) => left == right,
        _ => compare::is_same_object(left, right),
    }
}

fn is(vm: &State, name: &str, input: &Value) -> Outcome<bool> {
    Ok(match (name, py(input)) {
        ("lower" | "upper", _) => strings::is(&print::text(vm, input)?, &format!("is{name}")),
        ("filter" | "test", _) => {
            hashable(vm, input, 0)?;
            let exists = if name == "test" { is_test } else { is_filter };
            input.as_str().is_some_and(|it| exists(it) || vm.declares(it))
        }
        ("escaped", _) => input.is_safe(),
        ("iterable", Py::Undefined(_)) => usable(input).map(|_| true)?,
        ("sequence", Py::Undefined(_)) => usable(input).is_ok(),
        ("sequence", Py::Sequence(shape, _)) => shape.has_indexes(),
        ("iterable", Py::Instance(_)) => items(vm, input).is_ok(),
        ("boolean" | "number", Py::Bool(_))
        | ("true", Py::Bool(true))
        | ("false", Py::Bool(false))
        | ("none", Py::None)
        | ("integer" | "number", Py::Int(_))
        | ("float" | "number", Py::Float(_))
        | ("string" | "sequence" | "iterable", Py::Str(_))
        | ("mapping" | "sequence" | "iterable", Py::Dict(_))
        | ("iterable", Py::Sequence(..) | Py::Loop(_))
        | ("callable", Py::Callable(_) | Py::Undefined(_) | Py::Loop(_)) => true,
        _ => false,
    })
}
