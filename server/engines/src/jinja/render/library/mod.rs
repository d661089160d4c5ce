//! Jinja2's built-in filters and tests, and no others.

mod layout;
mod numbers;
mod predicates;
mod sequences;
mod text;

pub(super) use self::layout::indentation;
use crate::python::arguments::{Arguments, flag};
use crate::python::value::{self, first_stand_in, stand_in};
use crate::python::{Outcome, State, Value, access, fail, spend};

const OTHERS: &str = "attr d default random urlize";

pub(super) fn is_filter(name: &str) -> bool {
    [OTHERS, numbers::NAMES, sequences::NAMES, text::NAMES].iter().any(|it| holds(it, name))
}

pub(super) fn is_test(name: &str) -> bool {
    holds(predicates::NAMES, name)
}

pub(super) fn unknown(what: &str, name: &str) -> String {
    format!("no {what} is named `{name}`")
}

fn holds(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

pub(super) fn filter(vm: &State, name: &str, input: &Value, arguments: Arguments) -> Outcome {
    spend(vm, 4)?;
    match name {
        "default" | "d" => {
            let [fallback, if_false] = arguments.optional(["default_value", "boolean"])?;
            let is_lacking =
                value::is_undefined(input) || (flag(if_false, false)? && !input.is_true());
            Ok(if is_lacking { fallback.unwrap_or("".into()) } else { input.clone() })
        }
        _ if let Some(it) = first_stand_in(arguments.values().chain([input])) => Ok(it),
        _ if vm.declares(name) || matches!(name, "random" | "urlize") => Ok(stand_in(name)),
        "attr" => {
            let [name] = arguments.required(["name"])?;
            value::defined(input)?;
            access::attribute(input, value::string(&name)?)
                .map_or_else(|| access::missing(vm, input, &name), Ok)
        }
        _ if holds(text::NAMES, name) => text::filter(vm, name, input, arguments),
        _ if holds(sequences::NAMES, name) => sequences::filter(vm, name, input, arguments),
        _ if holds(numbers::NAMES, name) => numbers::filter(vm, name, input, arguments),
        _ if vm.has_unknown_helpers() => Ok(stand_in(name)),
        _ => fail(unknown("filter", name)),
    }
}

pub(super) fn test(vm: &State, name: &str, input: &Value, arguments: Arguments) -> Outcome {
    spend(vm, 4)?;
    match name {
        _ if vm.declares(name) || vm.has_unknown_helpers() && !is_test(name) => Ok(stand_in(name)),
        _ if !is_test(name) => fail(unknown("test", name)),
        "defined" | "undefined" => arguments
            .finish()
            .map(|()| (value::is_undefined(input) == (name == "undefined")).into()),
        _ if let Some(it) = first_stand_in(arguments.values().chain([input])) => Ok(it),
        _ => predicates::test(vm, name, input, arguments).map(Value::from),
    }
}
