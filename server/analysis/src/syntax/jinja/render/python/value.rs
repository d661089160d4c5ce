//! The kinds of values. Scalars are minijinja's own; its containers cannot change, so those are ours.

use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ecow::EcoString;
use indexmap::IndexMap;
use minijinja::value::{Enumerator, Object, ValueKind};
use minijinja::{State, Value};
use serde_json::Value as Json;

use super::{Outcome, descend, error, fail, reserve, spend};
use crate::limits::with_stack;
use crate::types::{Kind, Type};

/// A value, in a form to match on.
#[derive(Clone, Copy)]
pub(crate) enum Py<'a> {
    Undefined(&'a Undefined),
    None,
    Bool(bool),
    Int(i128),
    Float(f64),
    Str(&'a str),
    Sequence(Shape, &'a Sequence),
    Dict(&'a Dict),
    Namespace(&'a Dict),
    /// What only the user's program can make. Whatever is made from it is a stand-in too.
    StandIn(&'a str),
    Callable(&'a Callable),
    /// An object of minijinja: a loop or an imported template.
    Other,
}

#[derive(Debug)]
pub(crate) struct Undefined {
    pub(crate) reason: String,
    is_strict: bool,
}

#[derive(Debug)]
pub(crate) struct Sequence {
    shape: Shape,
    items: Mutex<Vec<Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    List,
    Tuple,
    /// The pair that `groupby` makes.
    Group,
    Range(i64, i64, i64),
    /// The keys, values or items of a dict, with the name of Python's type.
    View(&'static str),
    /// It has no length, and gives each item once.
    Generator,
}

#[derive(Debug, Default)]
pub(crate) struct Dict {
    entries: Mutex<IndexMap<Value, Value>>,
    is_namespace: bool,
    /// The methods that the program's object has, and its data lacks.
    pub(crate) methods: Vec<EcoString>,
}

#[derive(Debug)]
struct StandIn(String);

#[derive(Debug)]
pub(crate) enum Callable {
    Function(String),
    Method(Value, String),
    Macro(Macro),
    /// The separator, and whether it has been called.
    Joiner(Value, AtomicBool),
    /// The items, and the place of the current one.
    Cycler(Vec<Value>, AtomicUsize),
}

#[derive(Debug)]
pub(crate) struct Macro {
    pub(crate) name: Value,
    pub(crate) parameters: Vec<Value>,
    /// Which of `caller`, `varargs` and `kwargs` the body reads. They follow the parameters.
    pub(crate) specials: Vec<Value>,
    pub(crate) body: Value,
}

// A loop can nest a value far more deeply than the stack has room to drop.
impl Drop for Sequence {
    fn drop(&mut self) {
        drop_deep(std::mem::take(&mut *lock(&self.items)));
    }
}

impl Drop for Dict {
    fn drop(&mut self) {
        drop_deep(std::mem::take(&mut *lock(&self.entries)));
    }
}

impl Drop for Callable {
    fn drop(&mut self) {
        match self {
            Callable::Method(value, _) | Callable::Joiner(value, _) => {
                drop_deep(std::mem::take(value))
            }
            Callable::Cycler(items, _) => drop_deep(std::mem::take(items)),
            Callable::Function(_) | Callable::Macro(_) => {}
        }
    }
}

fn drop_deep<T>(contents: T) {
    with_stack(|| drop(contents));
}

pub(crate) fn py(value: &Value) -> Py<'_> {
    match value.kind() {
        ValueKind::None => return Py::None,
        ValueKind::Bool => return Py::Bool(value.is_true()),
        ValueKind::String => return Py::Str(value.as_str().unwrap_or_default()),
        ValueKind::Number if value.is_integer() => {
            return Py::Int(i128::try_from(value.clone()).unwrap_or(i128::MAX));
        }
        ValueKind::Number => return Py::Float(f64::try_from(value.clone()).unwrap_or(f64::NAN)),
        _ => {}
    }
    let dict = |it| {
        if let &Dict { is_namespace: true, .. } = it { Py::Namespace(it) } else { Py::Dict(it) }
    };
    (value.downcast_object_ref().map(|it: &Sequence| Py::Sequence(it.shape, it)))
        .or_else(|| value.downcast_object_ref::<Dict>().map(dict))
        .or_else(|| value.downcast_object_ref().map(Py::Undefined))
        .or_else(|| value.downcast_object_ref().map(Py::Callable))
        .or_else(|| value.downcast_object_ref().map(|it: &StandIn| Py::StandIn(&it.0)))
        .unwrap_or(Py::Other)
}

impl Py<'_> {
    pub(crate) fn int(self) -> Option<i128> {
        match self {
            Py::Bool(it) => Some(it.into()),
            Py::Int(it) => Some(it),
            _ => None,
        }
    }

    pub(crate) fn float(self) -> Option<f64> {
        if let Py::Float(it) = self { Some(it) } else { self.int().map(|it| it as f64) }
    }
}

pub(crate) fn from_json(json: &Json, ty: Option<&Type>) -> Value {
    match json {
        Json::Null => none(),
        Json::Bool(it) => (*it).into(),
        Json::Number(it) => it.as_i128().map_or_else(|| it.as_f64().into(), Value::from),
        Json::String(it) => it.as_str().into(),
        Json::Array(items) => {
            list(items.iter().map(|it| from_json(it, ty.and_then(Type::list_item))).collect())
        }
        Json::Object(fields) => {
            let record = ty.and_then(Type::as_record);
            let entries = fields.iter().map(|(key, it)| {
                (key.as_str().into(), from_json(it, record.and_then(|it| it.type_of(key))))
            });
            let methods = (record.iter().flat_map(|it| it.fields.values()))
                .filter(|it| matches!(it.ty.get().kind, Kind::Function(_)))
                .map(|it| it.name.clone());
            let entries = Mutex::new(entries.collect());
            Value::from_object(Dict { entries, is_namespace: false, methods: methods.collect() })
        }
    }
}

pub(crate) fn none() -> Value {
    Value::from(())
}

pub(crate) fn sequence(shape: Shape, items: Vec<Value>) -> Value {
    Value::from_object(Sequence { shape, items: Mutex::new(items) })
}

pub(crate) fn list(items: Vec<Value>) -> Value {
    sequence(Shape::List, items)
}

pub(crate) fn pair((first, second): (Value, Value)) -> Value {
    sequence(Shape::Tuple, vec![first, second])
}

pub(crate) fn dict(vm: &State, entries: Vec<(Value, Value)>, is_namespace: bool) -> Outcome {
    let dict = Dict { is_namespace, entries: Mutex::default(), methods: Vec::new() };
    entries.into_iter().try_for_each(|(key, value)| dict.insert(vm, key, value))?;
    Ok(Value::from_object(dict))
}

pub(crate) fn stand_in(what: impl Into<String>) -> Value {
    Value::from_object(StandIn(what.into()))
}

pub(crate) fn first_stand_in<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<Value> {
    values.into_iter().find(|it| it.downcast_object_ref::<StandIn>().is_some()).cloned()
}

pub(crate) fn undefined(vm: &State, reason: impl Into<String>) -> Value {
    let is_strict = vm.lookup("_strict").is_some_and(|it| it.is_true());
    Value::from_object(Undefined { reason: reason.into(), is_strict })
}

/// The result of `a if b` for a false `b`, which the option `strict` leaves alone.
pub(crate) fn no_else() -> Value {
    let reason = "the condition is false, and there is no `else`".to_owned();
    Value::from_object(Undefined { reason, is_strict: false })
}

pub(crate) fn is_undefined(value: &Value) -> bool {
    matches!(py(value), Py::Undefined(_))
}

/// Fails for any undefined value.
pub(crate) fn defined(value: &Value) -> Outcome<Py<'_>> {
    match py(value) {
        Py::Undefined(it) => fail(&it.reason),
        other => Ok(other),
    }
}

/// Fails for an undefined value under the option `strict`.
pub(crate) fn usable(value: &Value) -> Outcome<Py<'_>> {
    match py(value) {
        Py::Undefined(it) if it.is_strict => fail(&it.reason),
        other => Ok(other),
    }
}

pub(crate) fn truth(value: &Value) -> Outcome<bool> {
    usable(value).map(|_| value.is_true())
}

pub(crate) fn int(value: &Value) -> Outcome<i64> {
    let int = defined(value)?.int().ok_or_else(|| expected("an integer", value))?;
    Ok(int.clamp((-i64::MAX).into(), i64::MAX.into()) as i64)
}

/// An integer, where a negative one counts as zero.
pub(crate) fn count(value: &Value) -> Outcome<usize> {
    Ok(usize::try_from(int(value)?).unwrap_or(0))
}

pub(crate) fn string(value: &Value) -> Outcome<&str> {
    defined(value)?;
    value.as_str().ok_or_else(|| expected("text", value))
}

/// `text`, which is safe from escaping if `model` is.
pub(crate) fn text_like(model: &Value, text: impl Into<String>) -> Value {
    if model.is_safe() { Value::from_safe_string(text.into()) } else { text.into().into() }
}

pub(crate) fn expected(what: &str, found: &Value) -> minijinja::Error {
    error(format!("this needs {what}, and gets {}", describe(found)))
}

pub(crate) fn describe(value: &Value) -> &'static str {
    match py(value) {
        Py::Undefined(_) => "an undefined value",
        Py::None => "None",
        Py::Bool(_) => "a boolean",
        Py::Int(_) | Py::Float(_) => "a number",
        Py::Str(_) => "text",
        Py::Sequence(Shape::List, _) => "a list",
        Py::Sequence(Shape::Tuple | Shape::Group, _) => "a tuple",
        Py::Sequence(Shape::Range(..), _) => "a range",
        Py::Sequence(Shape::View(_), _) => "a view of a dict",
        Py::Sequence(Shape::Generator, _) => "a generator, which `| list` makes a list of",
        Py::Dict(_) => "a dict",
        Py::Callable(_) => "a function",
        Py::Namespace(_) | Py::StandIn(_) | Py::Other => "an object",
    }
}

/// What a loop over `value` visits.
pub(crate) fn items(vm: &State, value: &Value) -> Outcome<Vec<Value>> {
    let items = match usable(value)? {
        Py::Undefined(_) => Vec::new(),
        Py::Str(text) => {
            spend(vm, text.chars().count())?;
            return Ok(text.chars().map(Value::from).collect());
        }
        Py::Sequence(Shape::Generator, it) => std::mem::take(&mut *it.items()),
        Py::Sequence(_, it) => it.items().clone(),
        Py::Dict(it) => it.entries().keys().cloned().collect(),
        Py::StandIn(_) => vec![value.clone()],
        _ => return Err(expected("something to loop over", value)),
    };
    spend(vm, items.len())?;
    Ok(items)
}

pub(crate) fn length(value: &Value) -> Outcome<usize> {
    match usable(value)? {
        Py::Undefined(_) => Ok(0),
        Py::Str(text) => Ok(text.chars().count()),
        Py::Sequence(shape, it) if shape != Shape::Generator => Ok(it.items().len()),
        Py::Dict(it) => Ok(it.entries().len()),
        _ => Err(expected("something with a length", value)),
    }
}

/// Fails unless `key` can be a key of a dict.
pub(crate) fn hashable(vm: &State, key: &Value, depth: usize) -> Outcome<()> {
    let depth = descend(vm, depth)?;
    match usable(key)? {
        Py::Str(text) => reserve(vm, text.len()),
        Py::Sequence(Shape::Tuple | Shape::Group, _) => {
            items(vm, key)?.iter().try_for_each(|it| hashable(vm, it, depth))
        }
        Py::Sequence(Shape::List | Shape::View(_), _) | Py::Dict(_) => Err(expected("a key", key)),
        _ => Ok(()),
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sequence {
    pub(crate) fn items(&self) -> MutexGuard<'_, Vec<Value>> {
        lock(&self.items)
    }
}

impl Dict {
    pub(crate) fn entries(&self) -> MutexGuard<'_, IndexMap<Value, Value>> {
        lock(&self.entries)
    }

    pub(crate) fn pairs(&self, vm: &State) -> Outcome<Vec<(Value, Value)>> {
        let entries = self.entries();
        spend(vm, entries.len())?;
        Ok(entries.iter().map(|(key, value)| (key.clone(), value.clone())).collect())
    }

    pub(crate) fn field(&self, name: &str) -> Option<Value> {
        let method = || self.methods.iter().any(|it| **it == *name).then(|| stand_in(name));
        self.entries().get(&Value::from(name)).cloned().or_else(method)
    }

    pub(crate) fn get(&self, vm: &State, key: &Value) -> Outcome<Option<Value>> {
        hashable(vm, key, 0)?;
        Ok(self.entries().get(key).cloned())
    }

    pub(crate) fn insert(&self, vm: &State, key: Value, value: Value) -> Outcome<()> {
        hashable(vm, &key, 0)?;
        self.entries().insert(key, value);
        Ok(())
    }
}

// minijinja sees only whether these are true, and what it takes to use them as keys.
impl Object for Sequence {
    fn repr(self: &Arc<Self>) -> minijinja::value::ObjectRepr {
        minijinja::value::ObjectRepr::Iterable
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let is_key = matches!(self.shape, Shape::Tuple | Shape::Group);
        if is_key { Enumerator::Values(self.items().clone()) } else { Enumerator::NonEnumerable }
    }

    fn is_true(self: &Arc<Self>) -> bool {
        self.shape == Shape::Generator || !self.items().is_empty()
    }
}

impl Object for Dict {
    fn is_true(self: &Arc<Self>) -> bool {
        self.is_namespace || !self.entries().is_empty()
    }
}

impl Object for Undefined {
    fn is_true(self: &Arc<Self>) -> bool {
        false
    }

    fn custom_cmp(self: &Arc<Self>, _: &minijinja::value::DynObject) -> Option<std::cmp::Ordering> {
        Some(std::cmp::Ordering::Equal)
    }
}

impl Object for StandIn {
    fn is_true(self: &Arc<Self>) -> bool {
        true
    }
}

impl Object for Callable {
    fn is_true(self: &Arc<Self>) -> bool {
        true
    }
}
