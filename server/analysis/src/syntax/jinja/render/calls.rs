//! Calls of macros, methods and Jinja2's global functions.

use std::sync::atomic::Ordering::Relaxed;

use minijinja::{State, Value};

use super::python::arguments::Arguments;
use super::python::value::{self, Callable, Macro, Py, Shape, first_stand_in, py, stand_in};
use super::python::{Outcome, access, containers, fail, print, spend, strings};

pub(super) fn global(name: &str) -> Option<Value> {
    match name {
        "lipsum" => Some(stand_in(name)),
        "range" | "dict" | "namespace" | "cycler" | "joiner" => {
            Some(Value::from_object(Callable::Function(name.to_owned())))
        }
        _ => None,
    }
}

pub(super) fn call(vm: &mut State, callee: &Value, arguments: Arguments) -> Outcome {
    match value::defined(callee)? {
        Py::StandIn(what) => {
            let has_arguments = arguments.values().next().is_some();
            Ok(stand_in(format!("{what:.200}({})", if has_arguments { "…" } else { "" })))
        }
        Py::Callable(Callable::Macro(it)) => call_macro(vm, it, arguments),
        Py::Callable(Callable::Function(name)) => function(vm, name, arguments),
        Py::Callable(Callable::Method(owner, name)) => method(vm, owner, name, arguments),
        Py::Callable(Callable::Joiner(separator, is_used)) => {
            arguments.finish()?;
            Ok(if is_used.swap(true, Relaxed) { separator.clone() } else { "".into() })
        }
        _ => Err(value::expected("something to call", callee)),
    }
}

fn call_macro(vm: &mut State, callee: &Macro, mut arguments: Arguments) -> Outcome {
    spend(vm, callee.parameters.len() * (1 + arguments.named.len()))?;
    let mut positional = std::mem::take(&mut arguments.positional).into_iter();
    // The body fills in what is left unset.
    let mut values: Vec<Value> = (callee.parameters.iter())
        .map(|name| {
            positional.next().or_else(|| arguments.take_named(name.as_str()?)).unwrap_or_default()
        })
        .collect();
    arguments.positional = positional.collect();
    for special in &callee.specials {
        values.push(match special.as_str() {
            Some("varargs") => {
                value::sequence(Shape::Tuple, std::mem::take(&mut arguments.positional))
            }
            Some("kwargs") => value::dict(vm, std::mem::take(&mut arguments.named), false)?,
            _ => arguments
                .take_named("caller")
                .unwrap_or_else(|| value::undefined(vm, "no `call` block gives a `caller`")),
        });
    }
    arguments.finish()?;
    let text = callee.body.call(vm, &values)?.as_str().unwrap_or_default().to_owned();
    Ok(if print::is_escaping(vm) { Value::from_safe_string(text) } else { text.into() })
}

fn method(vm: &mut State, owner: &Value, name: &str, mut arguments: Arguments) -> Outcome {
    match py(owner) {
        Py::Str(_)
            if name != "format"
                && let Some(it) = first_stand_in(arguments.values()) =>
        {
            Ok(it)
        }
        Py::Str(_) => strings::method(vm, owner, name, arguments),
        Py::Dict(it) => containers::dict_method(vm, it, name, arguments),
        Py::Sequence(_, it) => containers::list_method(vm, it, name, arguments),
        Py::Callable(Callable::Cycler(items, at)) => {
            arguments.finish()?;
            if name == "reset" {
                at.store(0, Relaxed);
                return Ok(value::none());
            }
            Ok(items[at.swap((at.load(Relaxed) + 1) % items.len(), Relaxed)].clone())
        }
        _ => {
            let mut values = std::mem::take(&mut arguments.positional);
            arguments.finish()?;
            if name == "changed" {
                // minijinja would compare our containers by its own rules.
                values = vec![print::sorted_repr(vm, &value::list(values))?.into()];
            } else if values.is_empty() {
                return fail("`loop.cycle` needs values");
            }
            owner.call_method(vm, name, &values)
        }
    }
}

fn function(vm: &State, name: &str, mut arguments: Arguments) -> Outcome {
    match name {
        "dict" | "namespace" => {
            value::dict(vm, containers::entries(vm, arguments)?, name == "namespace")
        }
        "joiner" => {
            let [separator] = arguments.optional(["sep"])?;
            Ok(Value::from_object(Callable::Joiner(separator.unwrap_or(", ".into()), false.into())))
        }
        "cycler" => {
            let mut items = vec![arguments.take_first("an item")?];
            items.append(&mut arguments.positional);
            arguments.finish().map(|()| Value::from_object(Callable::Cycler(items, 0.into())))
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
