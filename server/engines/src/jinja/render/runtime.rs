//! What a dialect does with values. The evaluator has the tags and scopes that all dialects share.

use super::{calls, library, nunjucks, transformers};
use crate::javascript as js;
use crate::jinja::dialect::Dialect;
use crate::python::arguments::Arguments;
use crate::python::value::{self, Py, py};
use crate::python::{Outcome, State, Value, access, compare, operators, print};

pub(super) type Apply = fn(&State, &str, &Value, Arguments) -> Outcome;

pub(super) struct Runtime {
    pub(super) truth: fn(&Value) -> Outcome<bool>,
    /// What a tag prints of a value.
    pub(super) text: fn(&State, &Value) -> Outcome<String>,
    /// The same, escaped unless it is marked as safe.
    pub(super) html: fn(&State, &Value) -> Outcome<String>,
    pub(super) field: fn(&State, &Value, &str) -> Outcome,
    pub(super) item: fn(&State, &Value, &Value) -> Outcome,
    pub(super) signed: fn(&State, &Value, i8) -> Outcome,
    pub(super) binary: fn(&State, &Value, &str, &Value) -> Outcome,
    pub(super) holds: fn(&State, &Value, &str, &Value) -> Outcome<bool>,
    /// What a loop runs over, given whether it unpacks each item.
    pub(super) looped: fn(&State, Value, bool) -> Outcome,
    /// The given number of parts of a value.
    pub(super) unpack: fn(&State, &Value, usize) -> Outcome<Vec<Value>>,
    pub(super) global: fn(&str) -> Option<Value>,
    pub(super) call: fn(&State, &Value, Arguments) -> Outcome,
    pub(super) filter: Apply,
    pub(super) test: Apply,
}

impl Runtime {
    pub(super) fn of(dialect: Dialect) -> &'static Runtime {
        match dialect {
            Dialect::Jinja2 | Dialect::MiniJinja => &JINJA2,
            Dialect::Transformers => &TRANSFORMERS,
            Dialect::Nunjucks => &NUNJUCKS,
        }
    }
}

const JINJA2: Runtime = Runtime {
    truth: value::truth,
    text: print::text,
    html: print::html,
    field: access::field,
    item: access::item,
    signed: |_, number, sign| operators::signed(number, sign),
    binary: operators::binary,
    holds: compare::holds,
    looped: |_, items, _| Ok(items),
    unpack: |vm, value, _| value::items(vm, value),
    global: calls::global,
    call: calls::call,
    filter: library::filter,
    test: library::test,
};

const TRANSFORMERS: Runtime = Runtime {
    global: transformers::global,
    call: transformers::call,
    filter: transformers::filter,
    ..JINJA2
};

const NUNJUCKS: Runtime = Runtime {
    truth: |value| Ok(js::truth(value)),
    text: text_of_nunjucks,
    html: |vm, value| match value {
        Value::Markup(_) | Value::StandIn(_) => text_of_nunjucks(vm, value),
        _ => nunjucks::escape(&text_of_nunjucks(vm, value)?),
    },
    field: field_of_nunjucks,
    item: |vm, owner, key| field_of_nunjucks(vm, owner, &js::text(vm, key)?),
    signed: |vm, number, sign| Ok((js::number(vm, number)? * f64::from(sign)).into()),
    binary: js::operators::binary,
    holds: js::operators::holds,
    looped: |vm, items, unpacks| match py(&items) {
        Py::Sequence(..) | Py::Str(_) | Py::StandIn(_) => Ok(items),
        Py::Dict(_) if unpacks => {
            Ok(value::list(js::entries(vm, &items)?.into_iter().map(value::pair).collect()))
        }
        _ => Ok(value::list(Vec::new())),
    },
    unpack: |vm, item, count| match js::is_nullish(item) {
        true => Err(value::expected("an array", item)),
        false => (0..count).map(|at| field_of_nunjucks(vm, item, &at.to_string())).collect(),
    },
    global: |name| calls::global(name).filter(|_| matches!(name, "cycler" | "joiner" | "range")),
    call: nunjucks::call,
    filter: nunjucks::filter,
    test: nunjucks::test,
};

fn text_of_nunjucks(vm: &State, value: &Value) -> Outcome<String> {
    if js::is_nullish(value) { Ok(String::new()) } else { js::text(vm, value) }
}

fn field_of_nunjucks(vm: &State, owner: &Value, name: &str) -> Outcome {
    let is_of_jinja2 = matches!(owner, Value::Loop(_))
        && matches!(name, "changed" | "cycle" | "depth" | "depth0" | "nextitem" | "previtem");
    let found = js::member(vm, owner, name)?.filter(|_| !is_of_jinja2);
    Ok(found.unwrap_or_else(|| value::undefined(vm, format!("`{name:.100}` is undefined"))))
}
