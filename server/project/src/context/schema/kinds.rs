//! What the keyword `type` can say.

use serde_json::Value;

/// A set of JSON's kinds of value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Kinds(u8);

impl Kinds {
    pub(super) const NONE: Kinds = Kinds(0);
    pub(super) const NULL: Kinds = Kinds(1);
    pub(super) const BOOLEAN: Kinds = Kinds(1 << 1);
    pub(super) const INTEGER: Kinds = Kinds(1 << 2);
    const FRACTION: Kinds = Kinds(1 << 3);
    pub(super) const STRING: Kinds = Kinds(1 << 4);
    pub(super) const ARRAY: Kinds = Kinds(1 << 5);
    pub(super) const OBJECT: Kinds = Kinds(1 << 6);
    pub(super) const NUMBER: Kinds = Kinds::INTEGER.or(Kinds::FRACTION);
    pub(super) const SCALAR: Kinds = Kinds::BOOLEAN.or(Kinds::NUMBER).or(Kinds::STRING);
    pub(super) const NOT_NULL: Kinds = Kinds::SCALAR.or(Kinds::ARRAY).or(Kinds::OBJECT);

    pub(super) const NAMED: [(&str, Kinds); 7] = [
        ("string", Kinds::STRING),
        ("number", Kinds::NUMBER),
        ("integer", Kinds::INTEGER),
        ("boolean", Kinds::BOOLEAN),
        ("object", Kinds::OBJECT),
        ("array", Kinds::ARRAY),
        ("null", Kinds::NULL),
    ];

    pub(super) fn of(value: &Value) -> Kinds {
        match value {
            Value::Null => Kinds::NULL,
            Value::Bool(_) => Kinds::BOOLEAN,
            Value::Number(number) if number.is_f64() => Kinds::FRACTION,
            Value::Number(_) => Kinds::INTEGER,
            Value::String(_) => Kinds::STRING,
            Value::Array(_) => Kinds::ARRAY,
            Value::Object(_) => Kinds::OBJECT,
        }
    }

    pub(super) const fn or(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    pub(super) fn and(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }

    pub(super) fn has(self, other: Kinds) -> bool {
        self.and(other) == other
    }

    pub(super) fn meets(self, other: Kinds) -> bool {
        self.and(other) != Kinds::NONE
    }
}
