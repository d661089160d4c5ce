//! What a template needs of its data. One walk gathers this, so that data can be made up for it.

use base::types::{Kind, Type};
use ecow::EcoString;
use serde_json::Value;

use super::{Checker, Purpose};
use crate::operand::{DataPath, Operand, Use};

/// What one use of a value says about it.
#[derive(Clone)]
pub struct Need {
    pub path: DataPath,
    pub demand: Demand,
    /// The render fails without it. Any other need gives way to such a one.
    pub is_firm: bool,
}

#[derive(Clone)]
pub enum Demand {
    Exists,
    Sort(Sort),
    /// One of the values that it should have.
    Example(Value),
    /// It is unpacked into this many names.
    Length(usize),
    /// If it is a list, it has this many items or more.
    AtLeast(usize),
    /// It has a method that texts, lists or dates have too, but it may be an object with its own.
    Method(EcoString),
    /// It is false, so that a recursion ends.
    Empty,
    /// It becomes this computed value, and so has all of its needs.
    Becomes(DataPath),
    /// It is added to this value or compared with it, so the two are of one sort.
    Matches(DataPath),
    /// It is a key or an index of this value.
    KeyOf(DataPath),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Boolean,
    Integer,
    Fraction,
    Text,
    List,
    Mapping,
    /// A `datetime` of Python.
    Time,
    Set,
}

impl Sort {
    pub fn of(ty: &Type) -> Option<Sort> {
        match &ty.kind {
            Kind::Boolean => Some(Sort::Boolean),
            Kind::Integer => Some(Sort::Integer),
            Kind::Number => Some(Sort::Fraction),
            Kind::Time if matches!(ty.name.as_deref(), Some("datetime" | "date")) => {
                Some(Sort::Time)
            }
            Kind::String | Kind::Time => Some(Sort::Text),
            Kind::Enum(values) => Sort::of_value(values.first()?),
            Kind::List(_) => Some(Sort::List),
            Kind::Record(_) => Some(Sort::Mapping),
            Kind::Unknown | Kind::Null | Kind::Function(_) | Kind::Union(_) => None,
        }
    }

    pub fn of_value(value: &Value) -> Option<Sort> {
        match value {
            Value::Null => None,
            Value::Bool(_) => Some(Sort::Boolean),
            Value::Number(number) if number.is_f64() => Some(Sort::Fraction),
            Value::Number(_) => Some(Sort::Integer),
            Value::String(_) => Some(Sort::Text),
            Value::Array(_) => Some(Sort::List),
            Value::Object(_) => Some(Sort::Mapping),
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Sort::Integer | Sort::Fraction)
    }
}

impl From<Sort> for Demand {
    fn from(sort: Sort) -> Demand {
        Demand::Sort(sort)
    }
}

impl From<Use> for Need {
    fn from(Use { path, .. }: Use) -> Need {
        Need { path, demand: Demand::Exists, is_firm: true }
    }
}

impl Checker<'_> {
    /// Whether this walk gathers needs. It reports nothing, so it may take a likely type for certain.
    pub fn is_guessing(&self) -> bool {
        matches!(self.purpose, Purpose::Needs)
    }

    /// Notes what the render fails without.
    pub fn need(&mut self, value: &Operand, demand: impl Into<Demand>) {
        let is_tested = || value.path.as_ref().is_some_and(|it| self.sorts_tested.contains(it));
        let is_firm = !(self.is_guessing() && self.is_conditional() && is_tested());
        self.note_need(value, demand.into(), is_firm);
    }

    /// Notes what suits `value` best, if nothing else is needed of it.
    pub fn prefer(&mut self, value: &Operand, demand: impl Into<Demand>) {
        self.note_need(value, demand.into(), false);
    }

    /// Notes that the template asks what sort `value` is. Each branch may then treat it as another.
    pub fn note_sort_test(&mut self, value: &Operand) {
        if self.is_guessing() {
            self.sorts_tested.extend(value.path.clone());
        }
    }

    /// Notes that the two are added or compared, for which they must be of one sort.
    pub fn need_alike(&mut self, left: &Operand, right: &Operand) {
        for (value, other) in [(left, right), (right, left)] {
            match (Sort::of(&other.ty), &other.path) {
                (Some(sort), _) => self.need(value, sort),
                (None, Some(other)) => self.need(value, Demand::Matches(other.clone())),
                (None, None) => {}
            }
        }
    }

    /// Notes a recursive call that is not followed. The data must fail the condition around it.
    pub(super) fn end_recursion(&mut self) {
        if let Some(guard) = self.innermost_guards().first() {
            self.need(guard, Demand::Empty);
        }
    }

    /// A value that is nowhere in the context. While guessing it has a path, to gather needs under.
    pub fn computed(&mut self, ty: Type) -> Operand {
        self.computed_values += 1;
        Operand { ty, path: self.is_guessing().then(|| DataPath::computed(self.computed_values)) }
    }

    /// A computed value that is `first` or something else. It has one path however often it is written.
    pub fn either(&mut self, first: &Operand, ty: Type) -> Operand {
        let mut either = self.computed(ty);
        if let (Some(first), Some(path)) = (&first.path, &mut either.path) {
            *path = self.alternatives.entry(first.clone()).or_insert(path.clone()).clone();
        }
        either
    }

    pub(super) fn note_need(&mut self, value: &Operand, demand: Demand, is_firm: bool) {
        if let (Some(path), true) = (&value.path, self.is_guessing()) {
            self.facts.needs.push(Need { path: path.clone(), demand, is_firm });
        }
    }
}
