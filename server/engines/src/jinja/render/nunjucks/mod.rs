//! The filters, tests and functions of Nunjucks, which run on JavaScript's values.

mod collections;
mod texts;

use crate::javascript::operators::{holds, is_identical};
use crate::javascript::{self as js, methods};
use crate::python::arguments::Arguments;
use crate::python::value::{self, Callable, Py, first_stand_in, py, stand_in};
use crate::python::{Outcome, State, Value, fail, spend};

pub(super) use self::texts::escape;
use super::{calls, library};

/// A filter's input and arguments. One that is left out is undefined, as in any call of JavaScript.
struct Call<'c> {
    vm: &'c State,
    input: &'c Value,
    arguments: Arguments,
}

impl Call<'_> {
    fn get(&self, index: usize) -> Value {
        self.arguments.positional.get(index).cloned().unwrap_or_else(|| js::undefined(self.vm))
    }

    /// Only a few filters read keywords.
    fn find(&self, index: usize, name: &str) -> Value {
        let named = self.arguments.named.iter().find(|(key, _)| key.as_str() == Some(name));
        named.map_or_else(|| self.get(index), |(_, value)| value.clone())
    }

    /// A number, where zero is as good as nothing.
    fn number_or(&self, index: usize, default: f64) -> Outcome<f64> {
        let given = self.get(index);
        if js::truth(&given) { js::number(self.vm, &given) } else { Ok(default) }
    }
}

pub(super) fn filter(vm: &State, name: &str, input: &Value, arguments: Arguments) -> Outcome {
    spend(vm, 4)?;
    let call = Call { vm, input, arguments };
    let is_lacking =
        if js::truth(&call.get(1)) { !js::truth(input) } else { value::is_undefined(input) };
    match name {
        "default" | "d" => Ok(if is_lacking { call.get(0) } else { input.clone() }),
        _ if let Some(it) = first_stand_in(call.arguments.values().chain([input])) => Ok(it),
        "random" | "urlize" => Ok(stand_in(name)),
        "abs" => Ok(js::number(vm, input)?.abs().into()),
        "round" => {
            let factor = 10f64.powf(call.number_or(0, 0.0)?);
            let scaled = js::number(vm, input)? * factor;
            let rounded = match call.get(1).as_str() {
                Some("ceil") => scaled.ceil(),
                Some("floor") => scaled.floor(),
                _ => (scaled + 0.5).floor(),
            };
            Ok((rounded / factor).into())
        }
        "dump" => {
            let indent = match py(&call.get(0)) {
                Py::Str(text) => text.chars().take(10).collect(),
                Py::Int(_) | Py::Float(_) => " ".repeat(call.number_or(0, 0.0)?.min(10.0) as usize),
                _ => String::new(),
            };
            Ok(js::json(vm, input, &indent, 0)?.map_or_else(|| js::undefined(vm), Value::from))
        }
        _ => match call.on_text(name)? {
            Some(result) => Ok(result),
            None => call.on_collection(name)?.map_or_else(|| unknown(vm, "filter", name), Ok),
        },
    }
}

pub(super) fn test(vm: &State, name: &str, input: &Value, arguments: Arguments) -> Outcome {
    let call = Call { vm, input, arguments };
    let other = call.get(0);
    let remainder = |by: f64| js::number(vm, input).map(|it| it % by);
    let passes = match name {
        "defined" => !value::is_undefined(input),
        "undefined" => value::is_undefined(input),
        _ if let Some(it) = first_stand_in([input, &other]) => return Ok(it),
        "null" | "none" => input.is_none(),
        "truthy" => js::truth(input),
        "falsy" => !js::truth(input),
        "callable" => matches!(input, Value::Callable(_)),
        "escaped" => input.is_safe(),
        "number" => matches!(input, Value::Int(_) | Value::Float(_)),
        "string" => matches!(input, Value::Str(_)),
        "mapping" => matches!(input, Value::Dict(_) | Value::Markup(_) | Value::Time(_)),
        "iterable" if js::is_nullish(input) => return Err(value::expected("a value", input)),
        "iterable" => matches!(py(input), Py::Str(_) | Py::Sequence(..)),
        "even" => remainder(2.0)? == 0.0,
        "odd" => remainder(2.0)? == 1.0,
        "divisibleby" => remainder(js::number(vm, &other)?)? == 0.0,
        "lower" => is_identical(&value::string(input)?.to_lowercase().into(), input),
        "upper" => is_identical(&value::string(input)?.to_uppercase().into(), input),
        "eq" | "equalto" | "sameas" => is_identical(input, &other),
        "ne" => !is_identical(input, &other),
        "lt" | "lessthan" => holds(vm, input, "<", &other)?,
        "le" => holds(vm, input, "<=", &other)?,
        "gt" | "greaterthan" => holds(vm, input, ">", &other)?,
        "ge" => holds(vm, input, ">=", &other)?,
        _ => return unknown(vm, "test", name),
    };
    Ok(passes.into())
}

fn unknown(vm: &State, what: &str, name: &str) -> Outcome {
    if vm.has_unknown_helpers() { Ok(stand_in(name)) } else { fail(library::unknown(what, name)) }
}

pub(super) fn call(vm: &State, callee: &Value, mut arguments: Arguments) -> Outcome {
    match py(callee) {
        Py::Callable(Callable::Method(owner, name)) if !matches!(owner, Value::Callable(_)) => {
            return methods::call(vm, owner, name, &arguments.positional);
        }
        Py::Callable(Callable::Function(name))
            if name == "joiner" && arguments.positional.is_empty() =>
        {
            arguments.positional.push(",".into());
        }
        Py::Callable(Callable::Function(name))
            if name == "range" && first_stand_in(arguments.values()).is_none() =>
        {
            return range(&Call { vm, input: callee, arguments });
        }
        _ => {}
    }
    calls::call(vm, callee, arguments)
}

fn range(call: &Call<'_>) -> Outcome {
    let [first, second] = [0, 1].map(|index| js::number(call.vm, &call.get(index)));
    let (mut next, stop, step) = match value::is_undefined(&call.get(1)) {
        true => (0.0, first?, 1.0),
        false => (first?, second?, call.number_or(2, 1.0)?),
    };
    let mut numbers = Vec::new();
    while if step > 0.0 { next < stop } else { next > stop } {
        spend(call.vm, 1)?;
        numbers.push(next.into());
        next += step;
    }
    Ok(value::list(numbers))
}
