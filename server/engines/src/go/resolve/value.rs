//! What the walk knows about a value, beyond what the checker does.

use std::ops::BitOr;
use std::sync::Arc;

use base::limits::MAX_GUARDS_OF_VARIABLE;
use base::types::{Kind, Type};
use ecow::EcoString;
use template::operand::{Guards, Operand};

use super::super::ast::{Constant, NumberKind};

/// The default is a value of which nothing is known.
#[derive(Clone, Default)]
pub(super) struct Value {
    pub(super) operand: Operand,
    /// Its Go type is known. A number from a schema or a sample may be an int or a float.
    pub(super) is_exact: bool,
    pub(super) guards: Guards,
    /// It is a constant such as `false` or `""`.
    pub(super) is_never_true: bool,
    /// What it is when it is true, if that says more than `operand`.
    pub(super) when_true: Option<Arc<Value>>,
    /// Its text, if it is a constant string.
    pub(super) text: Option<Arc<[u8]>>,
    /// Why the host leaves it empty.
    pub(super) unfilled: Option<EcoString>,
    /// It has left a pipeline, which turns the null of JSON data into a missing value.
    pub(super) is_piped: bool,
    /// It is the dot of a template that was called without an argument, or a field of that.
    pub(super) is_omitted: bool,
    /// It is a call that lacks its arguments, which the call around it has probably got.
    pub(super) lacks_arguments: bool,
    /// `html/template` leaves it alone, or only the user's program knows whether it does.
    pub(super) is_verbatim: bool,
}

impl From<Operand> for Value {
    fn from(operand: Operand) -> Value {
        let if_true = Vec::from_iter(operand.path.is_some().then(|| operand.untyped()));
        Value { operand, guards: Guards::only(true, if_true), ..Value::default() }
    }
}

impl Value {
    pub(super) fn exact(ty: Type) -> Value {
        Value { is_exact: true, ..Operand::from(ty).into() }
    }

    pub(super) fn constant(constant: &Constant) -> Value {
        match constant {
            Constant::Nil => Value::exact(Type::NULL),
            Constant::Bool(truth) => Value { is_never_true: !truth, ..Value::exact(Type::BOOLEAN) },
            Constant::String(text) => Value {
                text: Some(Arc::clone(text)),
                is_never_true: text.is_empty(),
                ..Value::exact(Type::STRING)
            },
            Constant::Number(number) => Value::exact(match number.kind {
                NumberKind::Int => Type::INTEGER,
                NumberKind::Float => Type::NUMBER,
                NumberKind::Uint | NumberKind::Complex => Type::UNKNOWN,
            }),
        }
    }

    /// A value that is one of these.
    pub(super) fn any_of<'v>(values: impl Iterator<Item = &'v Value> + Clone) -> Value {
        let types = || values.clone().map(|value| &value.operand.ty);
        // The merged type has one name for its integers, which would be wrong for some of them.
        let mut integers = types().filter(|ty| matches!(ty.kind, Kind::Integer)).map(|ty| &ty.name);
        let has_one_name = integers.next().is_none_or(|first| integers.all(|name| name == first));
        let has_floats = types().any(|ty| matches!(ty.kind, Kind::Number));
        let is_exact = has_one_name && !has_floats && values.clone().all(|value| value.is_exact);
        let is_verbatim = !values.clone().any(Value::may_be_escaped);
        Value { is_exact, is_verbatim, ..Operand::from(Type::any_of(types().cloned())).into() }
    }

    /// A variable that held this value, after `=` may have set it to `new` where `guards` hold.
    pub(super) fn reassigned(&self, new: &Value, mut guards: Vec<Operand>) -> Value {
        let if_true = if new.is_never_true {
            self.guards.if_true.clone()
        } else {
            guards.extend_from_slice(&new.guards.if_true);
            guards.retain(|guard| {
                self.is_never_true || self.guards.if_true.iter().any(|it| it.path == guard.path)
            });
            guards.truncate(MAX_GUARDS_OF_VARIABLE);
            guards
        };
        let is_never_true = self.is_never_true && new.is_never_true;
        let guards = Guards::only(true, if_true);
        Value { guards, is_never_true, ..Value::any_of([self, new].into_iter()) }
    }

    /// The same value, where it is known to be true.
    pub(super) fn truthy(&self) -> Value {
        let mut value = self.when_true.as_deref().unwrap_or(self).clone();
        value.operand.ty.nullable = false;
        value
    }

    /// A field or an item of this value.
    pub(super) fn part(&self, part: Operand) -> Value {
        let is_struct = self.operand.ty.as_record().is_some_and(|record| record.is_struct);
        Value { is_exact: self.is_exact || is_struct, ..part.into() }
    }

    pub(super) fn classes(&self) -> Classes {
        Classes::of(&self.operand.ty, self.is_exact)
    }

    pub(super) fn can_be(&self, classes: Classes) -> bool {
        self.classes().meets(classes)
    }

    /// Its kind in a sentence, such as "an `int64`".
    pub(super) fn kind(&self) -> String {
        match (&self.operand.ty.kind, &self.operand.ty.name) {
            (Kind::Integer | Kind::Number, Some(name)) => format!("a number of type `{name}`"),
            (Kind::Number, None) if self.is_exact => "a float".to_owned(),
            (Kind::Null, _) => "nil".to_owned(),
            _ if self.classes() == Classes::STRUCT => "a struct".to_owned(),
            _ => self.operand.ty.with_article().to_owned(),
        }
    }
}

/// A set of the kinds of value that Go tells apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Classes(u16);

impl Classes {
    pub(super) const NONE: Classes = Classes(0);
    pub(super) const NIL: Classes = Classes(1);
    pub(super) const BOOL: Classes = Classes(1 << 1);
    pub(super) const INT: Classes = Classes(1 << 2);
    pub(super) const FLOAT: Classes = Classes(1 << 3);
    pub(super) const STRING: Classes = Classes(1 << 4);
    pub(super) const LIST: Classes = Classes(1 << 5);
    pub(super) const MAP: Classes = Classes(1 << 6);
    pub(super) const STRUCT: Classes = Classes(1 << 7);
    pub(super) const TIME: Classes = Classes(1 << 8);
    pub(super) const FUNCTION: Classes = Classes(1 << 9);
    pub(super) const ANY: Classes = Classes(u16::MAX);

    /// What a value of this type can be when it is there.
    pub(super) fn of(ty: &Type, is_exact: bool) -> Classes {
        let number = |exact| if is_exact { exact } else { Classes::INT | Classes::FLOAT };
        let of_constant = |value: &serde_json::Value| match value {
            serde_json::Value::Bool(_) => Classes::BOOL,
            serde_json::Value::Number(_) => Classes::INT | Classes::FLOAT,
            serde_json::Value::String(_) => Classes::STRING,
            _ => Classes::ANY,
        };
        let of_one = |ty: &Type| match &ty.kind {
            Kind::Unknown | Kind::Union(_) => Classes::ANY,
            Kind::Null => Classes::NIL,
            Kind::Boolean => Classes::BOOL,
            Kind::Integer => number(Classes::INT),
            Kind::Number => number(Classes::FLOAT),
            Kind::String => Classes::STRING,
            Kind::Time => Classes::TIME,
            Kind::Enum(values) => values.iter().map(of_constant).fold(Classes::NONE, BitOr::bitor),
            Kind::List(_) => Classes::LIST,
            // An interface is read as an open struct, and may hold any kind of value.
            Kind::Record(record) if record.is_struct && record.rest.is_some() => Classes::ANY,
            Kind::Record(record) if record.is_struct => Classes::STRUCT,
            Kind::Record(_) => Classes::MAP,
            Kind::Function(_) => Classes::FUNCTION,
        };
        ty.alternatives().iter().map(of_one).fold(Classes::NONE, BitOr::bitor)
    }

    pub(super) fn common(self, other: Classes) -> Classes {
        Classes(self.0 & other.0)
    }

    pub(super) fn meets(self, other: Classes) -> bool {
        self.common(other) != Classes::NONE
    }
}

impl BitOr for Classes {
    type Output = Classes;

    fn bitor(self, other: Classes) -> Classes {
        Classes(self.0 | other.0)
    }
}
