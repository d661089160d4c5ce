//! What Hugging Face's transformers adds to Jinja2 for the chat templates of models.

use crate::python::arguments::{Arguments, flag, given};
use crate::python::print::{self, Dumps};
use crate::python::value::{self, Callable, Py, first_stand_in, py, stand_in};
use crate::python::{Outcome, State, Value, fail};

use super::super::dialect::changes_its_owner;
use super::{calls, library};

pub(super) fn global(name: &str) -> Option<Value> {
    match name {
        "strftime_now" => Some(stand_in(name)),
        "raise_exception" => Some(Callable::Function(name.to_owned()).into()),
        _ => calls::global(name),
    }
}

pub(super) fn call(vm: &State, callee: &Value, arguments: Arguments) -> Outcome {
    match py(callee) {
        Py::Callable(Callable::Function(name)) if name == "raise_exception" => {
            let [message] = arguments.required(["message"])?;
            fail(format!("the template refuses this data: {:.500}", print::text(vm, &message)?))
        }
        Py::Callable(Callable::Method(Value::Sequence(_) | Value::Dict(_), name))
            if changes_its_owner(name) =>
        {
            fail(format!("the sandbox refuses `{name}`, which changes its owner"))
        }
        _ => calls::call(vm, callee, arguments),
    }
}

/// Its `tojson` is Python's `json.dumps`, which neither sorts nor escapes unless told.
pub(super) fn filter(vm: &State, name: &str, input: &Value, arguments: Arguments) -> Outcome {
    if name != "tojson" || first_stand_in([input]).is_some() {
        return library::filter(vm, name, input, arguments);
    }
    let [is_ascii, indent, separators, sorts_keys] =
        arguments.optional(["ensure_ascii", "indent", "separators", "sort_keys"])?;
    let indent = given(indent).map(|it| library::indentation(vm, &it)).transpose()?;
    let separators = given(separators).map(|it| value::items(vm, &it)).transpose()?;
    let separators = match separators.as_deref() {
        None => [if indent.is_some() { "," } else { ", " }, ": "],
        Some([of_items, of_keys]) => [value::string(of_items)?, value::string(of_keys)?],
        Some(_) => return fail("`separators` needs two texts"),
    };
    let style = Dumps { is_ascii: flag(is_ascii, false)?, sorts_keys: flag(sorts_keys, false)? };
    print::dumps(vm, input, style, indent.as_deref(), separators).map(Value::from)
}
