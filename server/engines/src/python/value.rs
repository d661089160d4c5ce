//! The kinds of values, and what all operations ask of them.

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

use base::limits::with_stack;
use base::types::{ClassKind, Type};
use ecow::EcoString;
use indexmap::IndexMap;

use super::instance::Instance;
use super::looping::Loop;
pub(crate) use super::representation::Value;
use super::time::Time;
use super::{Error, Outcome, State, descend, error, fail, reserve, spend};

/// A value, in a form to match on. An instance of a subclass of `str`, `int` or `tuple` is that.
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
    Instance(&'a Instance),
    Time(&'a Time),
    Loop(&'a Loop),
    Module(&'a Module),
}

pub(crate) struct Undefined {
    pub reason: String,
    is_strict: bool,
}

pub(crate) struct Sequence {
    pub(super) shape: Shape,
    items: RefCell<Vec<Value>>,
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
    Set,
    FrozenSet,
}

#[derive(Default)]
pub(crate) struct Dict {
    entries: RefCell<IndexMap<Value, Value>>,
    /// The methods that the declared type has. They are no keys.
    pub(super) methods: Vec<(EcoString, Value)>,
    /// The type of the data that it comes from. A dict that a template makes has none.
    pub(super) origin: Option<Type>,
}

/// An imported template, or the blocks of `self`.
pub(crate) struct Module {
    pub(super) text: String,
    pub(super) exports: Dict,
}

pub(crate) enum Callable {
    Function(String),
    Method(Value, String),
    /// A method of the program, with the result that the data gives for it.
    Given(EcoString, Value),
    /// The body of a `call` block has no name. The evaluator keeps the code at the index `closure`.
    Macro {
        name: Option<EcoString>,
        closure: usize,
    },
    Block(BlockVersion),
    /// The separator, and whether it has been called.
    Joiner(Value, Cell<bool>),
    /// The items, and the place of the current one.
    Cycler(Vec<Value>, Cell<usize>),
}

/// One of the `count` blocks of a name, where level 0 is the one that overrides all others.
pub(crate) struct BlockVersion {
    pub name: EcoString,
    /// The index of the evaluator's context in which it runs.
    pub context: usize,
    pub level: usize,
    pub count: usize,
}

impl BlockVersion {
    /// The version that this one overrides.
    pub(crate) fn next(&self) -> Option<BlockVersion> {
        let level = self.level + 1;
        (level < self.count).then(|| BlockVersion { name: self.name.clone(), level, ..*self })
    }
}

impl Shape {
    /// Whether it compares and subtracts as a set does.
    pub(super) fn is_set_like(self) -> bool {
        matches!(self, Shape::Set | Shape::FrozenSet | Shape::View("dict_keys"))
    }

    pub(crate) fn has_indexes(self) -> bool {
        matches!(self, Shape::List | Shape::Tuple | Shape::Group | Shape::Range(..))
    }
}

// A loop can nest a value far more deeply than the stack has room to drop.
impl Drop for Sequence {
    fn drop(&mut self) {
        drop_deep(std::mem::take(self.items.get_mut()));
    }
}

impl Drop for Dict {
    fn drop(&mut self) {
        drop_deep(std::mem::take(self.entries.get_mut()));
    }
}

impl Drop for Callable {
    fn drop(&mut self) {
        match self {
            Callable::Method(value, _) | Callable::Given(_, value) | Callable::Joiner(value, _) => {
                drop_deep(std::mem::take(value))
            }
            Callable::Cycler(items, _) => drop_deep(std::mem::take(items)),
            Callable::Function(_) | Callable::Macro { .. } | Callable::Block(_) => {}
        }
    }
}

fn drop_deep<T>(contents: T) {
    with_stack(|| drop(contents));
}

pub(crate) fn py(value: &Value) -> Py<'_> {
    match value {
        Value::None => Py::None,
        Value::Bool(it) => Py::Bool(*it),
        Value::Int(it) => Py::Int(*it),
        Value::Float(it) => Py::Float(*it),
        Value::Str(text) | Value::Markup(text) => Py::Str(text),
        Value::Undefined(it) => Py::Undefined(it),
        Value::Sequence(it) => Py::Sequence(it.shape, it),
        Value::Dict(it) => Py::Dict(it),
        Value::Namespace(it) => Py::Namespace(it),
        Value::StandIn(what) => Py::StandIn(what),
        Value::Callable(it) => Py::Callable(it),
        Value::Instance(it) => it.base.as_ref().map_or(Py::Instance(it), py),
        Value::Time(it) => Py::Time(it),
        Value::Loop(it) => Py::Loop(it),
        Value::Module(it) => Py::Module(it),
    }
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

pub(crate) fn none() -> Value {
    Value::None
}

pub(crate) fn sequence(shape: Shape, items: Vec<Value>) -> Value {
    Value::Sequence(Rc::new(Sequence::new(shape, items)))
}

pub(crate) fn list(items: Vec<Value>) -> Value {
    sequence(Shape::List, items)
}

pub(crate) fn pair((first, second): (Value, Value)) -> Value {
    sequence(Shape::Tuple, vec![first, second])
}

pub(crate) fn dict(vm: &State, entries: Vec<(Value, Value)>, is_namespace: bool) -> Outcome {
    let dict = Rc::new(Dict::default());
    entries.into_iter().try_for_each(|(key, value)| dict.insert(vm, key, value))?;
    Ok(if is_namespace { Value::Namespace(dict) } else { Value::Dict(dict) })
}

pub(crate) fn module<'a>(text: String, exports: impl Iterator<Item = (&'a str, Value)>) -> Value {
    Value::Module(Rc::new(Module { text, exports: Dict::of(exports) }))
}

pub(crate) fn stand_in(what: impl Into<Rc<str>>) -> Value {
    Value::StandIn(what.into())
}

pub(crate) fn first_stand_in<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<Value> {
    values.into_iter().find(|it| matches!(py(it), Py::StandIn(_))).cloned()
}

pub(crate) fn undefined(vm: &State, reason: impl Into<String>) -> Value {
    Value::Undefined(Rc::new(Undefined { reason: reason.into(), is_strict: vm.is_strict }))
}

/// The result of `a if b` for a false `b`, which the option `strict` leaves alone.
pub(crate) fn no_else() -> Value {
    let reason = "the condition is false, and there is no `else`".to_owned();
    Value::Undefined(Rc::new(Undefined { reason, is_strict: false }))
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
    Value::text(text.into(), model.is_safe())
}

pub(crate) fn expected(what: &str, found: &Value) -> Error {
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
        Py::Sequence(Shape::Set | Shape::FrozenSet, _) => "a set",
        Py::Time(_) => "a date",
        Py::Dict(_) => "a dict",
        Py::Callable(_) => "a function",
        Py::Namespace(_) | Py::StandIn(_) | Py::Instance(_) | Py::Loop(_) | Py::Module(_) => {
            "an object"
        }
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
        Py::Instance(it) if it.class.kind == ClassKind::Model => {
            it.stored_fields().into_iter().map(pair).collect()
        }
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
        Py::Loop(it) => Ok(it.length()),
        _ => Err(expected("something with a length", value)),
    }
}

/// Fails unless `key` can be a key of a dict.
pub(crate) fn hashable(vm: &State, key: &Value, depth: usize) -> Outcome<()> {
    let depth = descend(vm, depth)?;
    match usable(key)? {
        Py::Str(text) => reserve(vm, text.len()),
        Py::Sequence(Shape::Tuple | Shape::Group | Shape::Range(..), _) => {
            items(vm, key)?.iter().try_for_each(|it| hashable(vm, it, depth))
        }
        Py::Sequence(Shape::List | Shape::View(_) | Shape::Set, _) | Py::Dict(_)
            if key.as_instance().is_none() =>
        {
            Err(expected("a key", key))
        }
        _ => Ok(()),
    }
}

impl Sequence {
    pub(super) fn new(shape: Shape, items: Vec<Value>) -> Sequence {
        Sequence { shape, items: RefCell::new(items) }
    }

    pub(crate) fn items(&self) -> RefMut<'_, Vec<Value>> {
        self.items.borrow_mut()
    }
}

impl Dict {
    pub(super) fn of<'a>(fields: impl Iterator<Item = (&'a str, Value)>) -> Dict {
        let dict = Dict::default();
        dict.entries().extend(fields.map(|(name, value)| (name.into(), value)));
        dict
    }

    pub(crate) fn entries(&self) -> RefMut<'_, IndexMap<Value, Value>> {
        self.entries.borrow_mut()
    }

    pub(crate) fn pairs(&self, vm: &State) -> Outcome<Vec<(Value, Value)>> {
        let entries = self.entries();
        spend(vm, entries.len())?;
        Ok(entries.iter().map(|(key, value)| (key.clone(), value.clone())).collect())
    }

    pub(crate) fn field(&self, name: &str) -> Option<Value> {
        self.entries().get(&Value::from(name)).cloned().or_else(|| self.method(name))
    }

    pub(super) fn method(&self, name: &str) -> Option<Value> {
        self.methods.iter().find(|(own, _)| own == name).map(|(_, method)| method.clone())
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
