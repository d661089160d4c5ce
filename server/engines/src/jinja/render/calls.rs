//! Calls of methods and of Jinja2's global functions.

use crate::python::arguments::Arguments;
use crate::python::value::{self, Callable, Py, Shape, first_stand_in, py, stand_in};
use crate::python::{
    Outcome, State, Value, access, containers, fail, models, sets, spend, strings,
};

pub(super) fn global(name: &str) -> Option<Value> {
    match name {
        "lipsum" => Some(stand_in(name)),
        "range" | "dict" | "namespace" | "cycler" | "joiner" => {
            Some(Value::from(Callable::Function(name.to_owned())))
        }
        _ => None,
    }
}

pub(super) fn call(vm: &State, callee: &Value, arguments: Arguments) -> Outcome {
    match value::defined(callee)? {
        Py::StandIn(what) => {
            let has_arguments = arguments.values().next().is_some();
            Ok(stand_in(format!("{what:.200}({})", if has_arguments { "…" } else { "" })))
        }
        Py::Callable(Callable::Given(_, result)) => Ok(result.clone()),
        Py::Callable(Callable::Function(name)) => function(vm, name, arguments),
        Py::Callable(Callable::Method(owner, name)) => method(vm, owner, name, arguments),
        Py::Callable(Callable::Joiner(separator, is_used)) => {
            arguments.finish()?;
            Ok(if is_used.replace(true) { separator.clone() } else { "".into() })
        }
        _ => Err(value::expected("something to call", callee)),
    }
}

fn method(vm: &State, owner: &Value, name: &str, arguments: Arguments) -> Outcome {
    if let Some(instance) = models::heir_of(owner, name) {
        return models::method(vm, owner, instance, name, arguments);
    }
    match py(owner) {
        Py::Str(_)
            if name != "format"
                && let Some(it) = first_stand_in(arguments.values()) =>
        {
            Ok(it)
        }
        Py::Str(_) => strings::method(vm, owner, name, arguments),
        Py::Dict(it) => containers::dict_method(vm, it, name, arguments),
        Py::Sequence(Shape::Set | Shape::FrozenSet, it) => {
            sets::method(vm, owner, it, name, arguments)
        }
        Py::Sequence(_, it) => containers::list_method(vm, it, name, arguments),
        Py::Callable(Callable::Cycler(items, at)) => {
            arguments.finish()?;
            if name == "reset" {
                at.set(0);
                return Ok(value::none());
            }
            Ok(items[at.replace((at.get() + 1) % items.len())].clone())
        }
        Py::Loop(it) => it.method(vm, name, arguments),
        Py::Time(it) => it.method(vm, name, arguments),
        _ => Err(value::expected("something with methods", owner)),
    }
}

fn function(vm: &State, name: &str, mut arguments: Arguments) -> Outcome {
    match name {
        "dict" | "namespace" => {
            value::dict(vm, containers::entries(vm, arguments)?, name == "namespace")
        }
        "joiner" => {
            let [separator] = arguments.optional(["sep"])?;
            Ok(Value::from(Callable::Joiner(separator.unwrap_or(", ".into()), false.into())))
        }
        "cycler" => {
            let mut items = vec![arguments.take_first("an item")?];
            items.append(&mut arguments.positional);
            arguments.finish().map(|()| Value::from(Callable::Cycler(items, 0.into())))
        }
        _ if let Some(it) = first_stand_in(arguments.values()) => Ok(it),
        _ => {
            let numbers = std::mem::take(&mut arguments.positional);
            arguments.finish()?;
            let (start, stop, step) =
                match numbers.iter().map(value::int).collect::<Outcome<Vec<_>>>()?[..] {
                    [stop] => (0, stop, 1),
                    [start, stop] => (start, stop, 1),
                    [start, stop, step] if step != 0 => (start, stop, step),
                    _ => {
                        return fail(
                            "`range` takes one to three numbers, and its step is not zero",
                        );
                    }
                };
            let length = (i128::from(stop) - i128::from(start)) / i128::from(step);
            spend(vm, length.clamp(0, u32::MAX.into()) as usize)?;
            let items = access::steps(start, stop, step).map(Value::from).collect();
            Ok(value::sequence(Shape::Range(start, stop, step), items))
        }
    }
}
