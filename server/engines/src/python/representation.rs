//! How a value is held, what it is made from, and when two values are the same key of a dict.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::instance::Instance;
use super::looping::Loop;
use super::time::Time;
use super::value::{Callable, Dict, Module, Py, Sequence, Shape, Undefined, py};

/// Cheap to clone. Clones of a container share it, as in Python.
#[derive(Clone, Default)]
pub(crate) enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i128),
    Float(f64),
    Str(Rc<str>),
    /// Text that is safe from escaping.
    Markup(Rc<str>),
    Undefined(Rc<Undefined>),
    Sequence(Rc<Sequence>),
    Dict(Rc<Dict>),
    Namespace(Rc<Dict>),
    StandIn(Rc<str>),
    Callable(Rc<Callable>),
    Instance(Rc<Instance>),
    Time(Rc<Time>),
    Loop(Rc<Loop>),
    Module(Rc<Module>),
}

impl Value {
    pub(crate) fn text(text: String, is_safe: bool) -> Value {
        if is_safe { Value::Markup(text.into()) } else { text.into() }
    }

    pub(crate) fn from_safe_string(text: String) -> Value {
        Value::text(text, true)
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Py::Str(text) = py(self) { Some(text) } else { None }
    }

    pub(crate) fn as_instance(&self) -> Option<&Instance> {
        if let Value::Instance(it) = self { Some(it) } else { None }
    }

    pub(crate) fn is_none(&self) -> bool {
        matches!(self, Value::None)
    }

    pub(crate) fn is_safe(&self) -> bool {
        matches!(self, Value::Markup(_))
    }

    pub(crate) fn is_true(&self) -> bool {
        match py(self) {
            Py::None | Py::Undefined(_) => false,
            Py::Bool(it) => it,
            Py::Int(it) => it != 0,
            Py::Float(it) => it != 0.0,
            Py::Str(text) => !text.is_empty(),
            Py::Sequence(shape, it) => shape == Shape::Generator || !it.items().is_empty(),
            Py::Dict(it) => self.as_instance().is_some() || !it.entries().is_empty(),
            _ => true,
        }
    }

    /// What tells the object from all others. Scalars have no such address.
    pub(crate) fn address(&self) -> Option<*const ()> {
        Some(match self {
            Value::Sequence(it) => Rc::as_ptr(it).cast(),
            Value::Dict(it) | Value::Namespace(it) => Rc::as_ptr(it).cast(),
            Value::Callable(it) => Rc::as_ptr(it).cast(),
            Value::Instance(it) => Rc::as_ptr(it).cast(),
            Value::Time(it) => Rc::as_ptr(it).cast(),
            Value::Loop(it) => Rc::as_ptr(it).cast(),
            Value::Module(it) => Rc::as_ptr(it).cast(),
            _ => return None,
        })
    }

    fn key(&self) -> Key<'_> {
        match py(self) {
            Py::None => Key::None,
            Py::Undefined(_) => Key::Undefined,
            Py::Bool(it) => Key::Whole(it.into()),
            Py::Int(it) => Key::Whole(it),
            Py::Float(it) if (it as i128) as f64 == it => Key::Whole(it as i128),
            Py::Float(it) => Key::Fraction(it.to_bits()),
            Py::Str(text) | Py::StandIn(text) => Key::Text(text),
            Py::Sequence(Shape::Tuple | Shape::Group | Shape::Range(..), it) => {
                Key::Tuple(it.items().clone())
            }
            Py::Time(it) => Key::Moment(it.nanoseconds()),
            // Data spells a key that is a member of an enum as that member's value.
            Py::Instance(it) if let Some(member) = &it.member => member.value.key(),
            Py::Instance(it) if let Some(text) = &it.json_text => Key::Text(text),
            _ => Key::Object(self.address()),
        }
    }
}

#[derive(Hash, PartialEq, Eq)]
enum Key<'a> {
    None,
    Undefined,
    Whole(i128),
    Fraction(u64),
    Text(&'a str),
    Tuple(Vec<Value>),
    Moment(i128),
    Object(Option<*const ()>),
}

/// This is equality as keys, which `hashable` must have paid for. `compare` has Python's `==`.
impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

macro_rules! conversions {
    ($($source:ty => $make:expr,)*) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Value {
                let make: fn($source) -> Value = $make;
                make(source)
            }
        }
    )*};
}

conversions! {
    bool => Value::Bool,
    i32 => |it| Value::Int(it.into()),
    i64 => |it| Value::Int(it.into()),
    u64 => |it| Value::Int(it.into()),
    i128 => Value::Int,
    usize => |it| Value::Int(it as i128),
    f64 => Value::Float,
    char => |it| it.to_string().into(),
    &str => |it| Value::Str(it.into()),
    String => |it| Value::Str(it.into()),
    Callable => |it| Value::Callable(Rc::new(it)),
    Dict => |it| Value::Dict(Rc::new(it)),
    Instance => |it| Value::Instance(Rc::new(it)),
    Time => |it| Value::Time(Rc::new(it)),
}
