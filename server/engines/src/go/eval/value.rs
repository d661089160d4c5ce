//! The values of a Go program, as far as a template can tell them apart.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use base::types::{Kind, Record, Type};
use ecow::EcoString;

use super::time::{Time, Zone};

/// Go's name for the type that holds any value.
pub(super) const ANY: &str = "interface {}";

/// Cheap to clone.
#[derive(Clone)]
pub enum Value {
    /// A missing key, a null or the constant `nil`.
    Nil,
    Bool(bool),
    Integer(i128, IntegerType),
    Float(f64),
    Float32(f32),
    Complex(f64, f64),
    String(Rc<[u8]>),
    List(List),
    Map(Rc<Map>),
    Struct(Rc<Struct>),
    Pointer(Rc<Pointer>),
    Named(Rc<Named>),
    Time(Time),
    Zone(Zone),
    /// The result of this code, which only the user's program can run.
    StandIn(Rc<str>),
}

/// A value where it is stored.
#[derive(Clone)]
pub(super) struct Slot {
    pub(super) value: Value,
    /// The place has the type `any`. That tells a null from a missing key, until a pipeline ends.
    pub(super) is_any: bool,
}

/// The name of an integer type.
#[derive(Clone, Copy, PartialEq)]
pub struct IntegerType(pub(super) &'static str);

/// A slice: a window on items that others may share.
#[derive(Clone)]
pub struct List {
    pub(super) item_type: Rc<str>,
    pub(super) storage: Rc<[Value]>,
    pub(super) window: Range<usize>,
    /// How far `slice` may extend the window.
    pub(super) capacity_end: usize,
    pub(super) is_nil: bool,
}

pub struct Map {
    pub(super) item_type: Rc<str>,
    pub(super) entries: BTreeMap<Rc<[u8]>, Value>,
    /// What `index` gives for a missing key.
    pub(super) zero: Value,
    pub(super) is_nil: bool,
}

pub struct Struct {
    pub(super) name: EcoString,
    pub(super) record: Arc<Record>,
    /// One for each field of `record`. A method has none.
    pub(super) values: Vec<Option<Value>>,
}

pub struct Pointer {
    pub(super) target_type: Rc<str>,
    pub(super) target: Option<Value>,
}

/// A value of a type that has methods, but is no struct.
pub struct Named {
    pub(super) ty: Type,
    pub(super) value: Value,
}

impl Value {
    pub fn string(bytes: impl AsRef<[u8]>) -> Value {
        Value::String(bytes.as_ref().into())
    }

    pub(super) fn int(number: impl Into<i128>) -> Value {
        Value::Integer(number.into(), IntegerType::INT)
    }

    /// The bytes of a string. Other values have none.
    pub fn bytes(&self) -> &[u8] {
        if let Value::String(bytes) = self { bytes } else { &[] }
    }

    /// The number of an integer. It is 0 for other values.
    pub fn integer(&self) -> i128 {
        if let Value::Integer(number, _) = self { *number } else { 0 }
    }

    /// The items of a list. Other values have none.
    pub fn items(&self) -> &[Value] {
        if let Value::List(list) = self { &list.storage[list.window.clone()] } else { &[] }
    }

    /// A field of a struct, or else nil.
    pub fn field(&self, name: &str) -> &Value {
        let Value::Struct(object) = self else { return &Value::Nil };
        let index = object.record.fields.get_index_of(name);
        index.and_then(|index| object.values[index].as_ref()).unwrap_or(&Value::Nil)
    }

    /// The value behind any pointer, without its methods.
    pub(super) fn target(&self) -> &Value {
        self.pointee().underlying()
    }

    /// The value without the methods of its type.
    pub(super) fn underlying(&self) -> &Value {
        if let Value::Named(named) = self { &named.value } else { self }
    }

    /// `other`, with the methods that this value has.
    pub(super) fn lend_methods(&self, other: Value) -> Value {
        let Value::Named(named) = self else { return other };
        Value::Named(Rc::new(Named { ty: named.ty.clone(), value: other }))
    }

    /// What a pointer points to. A nil pointer and any other value give themselves.
    pub(super) fn pointee(&self) -> &Value {
        match self {
            Value::Pointer(pointer) => pointer.target.as_ref().unwrap_or(self),
            _ => self,
        }
    }

    pub(super) fn is_true(&self) -> bool {
        match self {
            Value::Nil => false,
            Value::Bool(truth) => *truth,
            Value::Integer(number, _) => *number != 0,
            Value::Float(number) => *number != 0.0,
            Value::Float32(number) => *number != 0.0,
            Value::Complex(real, imaginary) => *real != 0.0 || *imaginary != 0.0,
            Value::String(bytes) => !bytes.is_empty(),
            Value::List(list) => !list.window.is_empty(),
            Value::Map(map) => !map.entries.is_empty(),
            Value::Pointer(pointer) => pointer.target.is_some(),
            Value::Named(named) => named.value.is_true(),
            Value::Struct(_) | Value::Time(_) | Value::Zone(_) | Value::StandIn(_) => true,
        }
    }

    pub(super) fn is_nil(&self) -> bool {
        match self {
            Value::Nil => true,
            Value::List(list) => list.is_nil,
            Value::Map(map) => map.is_nil,
            Value::Pointer(pointer) => pointer.target.is_none(),
            Value::Named(named) => named.value.is_nil(),
            _ => false,
        }
    }

    /// What `%T` prints.
    pub(super) fn type_name(&self) -> Cow<'_, str> {
        Cow::Borrowed(match self {
            Value::Nil => "<nil>",
            Value::Bool(_) => "bool",
            Value::Integer(_, ty) => ty.0,
            Value::Float(_) => "float64",
            Value::Float32(_) => "float32",
            Value::Complex(..) => "complex128",
            Value::String(_) => "string",
            Value::List(list) => return format!("[]{}", list.item_type).into(),
            Value::Map(map) => return format!("map[string]{}", map.item_type).into(),
            Value::Struct(object) => &object.name,
            Value::Pointer(pointer) => return format!("*{}", pointer.target_type).into(),
            Value::Named(named) => named.type_name(),
            Value::Time(_) => "time.Time",
            Value::Zone(_) => "*time.Location",
            Value::StandIn(_) => ANY,
        })
    }

    /// The value in a sentence.
    pub(super) fn describe(&self) -> String {
        match self {
            Value::Nil => "a missing or null value".to_owned(),
            Value::Pointer(_) if self.is_nil() => format!("a nil `{}`", self.type_name()),
            _ => format!("a value of type `{}`", self.type_name()),
        }
    }
}

/// Go's name for the declared type `ty`.
pub(super) fn type_name(ty: &Type) -> Cow<'_, str> {
    spell_type(ty, 8)
}

fn spell_type(ty: &Type, depth: usize) -> Cow<'_, str> {
    let part = |prefix: &str, ty: &Type| {
        let star = if is_pointer_item(ty) { "*" } else { "" };
        format!("{prefix}{star}{}", spell_type(ty, depth - 1)).into()
    };
    Cow::Borrowed(match &ty.kind {
        Kind::Boolean => "bool",
        Kind::Integer => IntegerType::of(ty).0,
        Kind::Number if ty.name.as_deref() == Some("float32") => "float32",
        Kind::Number => "float64",
        Kind::String => "string",
        Kind::Enum(values) if values.iter().all(|value| value.is_string()) => "string",
        Kind::Time => "time.Time",
        Kind::List(item) if depth > 0 => return part("[]", item.get()),
        Kind::Record(record) if record.is_struct => ty.name.as_deref().unwrap_or("struct"),
        Kind::Record(record) if depth > 0 => match &record.rest {
            Some(item) if record.fields.is_empty() => return part("map[string]", item.get()),
            _ => ANY,
        },
        _ => ANY,
    })
}

/// Whether a list or map holds pointers. Nothing else lets a struct in it be nil.
pub(super) fn is_pointer_item(item: &Type) -> bool {
    item.nullable && matches!(&item.kind, Kind::Record(record) if record.is_struct)
}

impl Named {
    pub(super) fn type_name(&self) -> &str {
        self.ty.methods.as_ref().and_then(|it| it.name.as_deref()).unwrap_or_default()
    }
}

impl From<Value> for Slot {
    fn from(value: Value) -> Slot {
        Slot { value, is_any: false }
    }
}

impl IntegerType {
    pub(super) const INT: IntegerType = IntegerType("int");
    pub(super) const INT64: IntegerType = IntegerType("int64");
    pub(super) const BYTE: IntegerType = IntegerType("uint8");
    pub(super) const DURATION: IntegerType = IntegerType("time.Duration");
    pub(super) const MONTH: IntegerType = IntegerType("time.Month");
    pub(super) const WEEKDAY: IntegerType = IntegerType("time.Weekday");

    pub(super) fn of(ty: &Type) -> IntegerType {
        let sized = ["int8", "int16", "int32", "uint", "uint16", "uint32", "uint64"].map(Self);
        let mut known = [Self::INT64, Self::BYTE, Self::DURATION, Self::MONTH, Self::WEEKDAY]
            .into_iter()
            .chain(sized);
        known.find(|known| Some(known.0) == ty.name.as_deref()).unwrap_or(Self::INT)
    }

    pub(super) fn declared(self) -> Type {
        if self == Self::INT { Type::INTEGER } else { Type::INTEGER.named(self.0) }
    }

    pub(super) fn is_unsigned(self) -> bool {
        self.0.starts_with('u')
    }

    /// Whether it prints as words, such as `March`.
    pub(super) fn has_text(self) -> bool {
        self.0.starts_with("time.")
    }
}

impl List {
    pub(super) fn new(item_type: Rc<str>, storage: Rc<[Value]>) -> List {
        let length = storage.len();
        List { item_type, storage, window: 0..length, capacity_end: length, is_nil: false }
    }
}
