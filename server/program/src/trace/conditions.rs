//! Decides a condition where that is both cheap and safe. Any other may go either way.

use std::rc::Rc;

use base::types::Type;

use super::thunks::Recipe;
use super::tracer::{Flow, Tracer};
use super::value::Value;
use crate::code::{Expr, Language, Operator, Place};

impl<'a> Value<'a> {
    pub(super) fn truth(truth: Option<bool>) -> Value<'a> {
        thread_local!(static EITHER: Rc<Type> = Rc::new(Type::BOOLEAN));
        truth.map_or_else(|| Value::OfType(EITHER.with(Rc::clone)), Value::Boolean)
    }
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn truth(&mut self, value: &Value<'a>) -> Option<bool> {
        let is_python = self.code().language == Language::Python;
        let value = self.peek(value);
        let truths = value.alternatives().iter().map(|it| match self.peek(it) {
            Value::Null => Some(false),
            Value::Boolean(it) => Some(it),
            Value::Integer(it) => Some(it != 0),
            Value::Text(text) => text.exact().map(|it| !it.is_empty()),
            // An empty map may be one that code we do not see has filled.
            Value::Map(map) if is_python => {
                self.heap[map].keys.known.values().any(|it| it.is_sure).then_some(true)
            }
            Value::Map(_) | Value::Path(_) | Value::Handle(_) | Value::Function(_) => Some(true),
            Value::Content(content) if content.keys.is_none() => Some(true),
            _ => None,
        });
        agreed(truths)
    }

    pub(super) fn short_circuit(
        &mut self,
        operator: Operator,
        parts: &'a [Expr; 2],
        at: Place<'a>,
    ) -> Flow<'a> {
        let left = self.evaluate(&parts[0])?;
        let stops_at = operator == Operator::Or;
        match self.truth(&left) {
            Some(truth) if truth == stops_at => Ok(left),
            Some(_) => self.evaluate(&parts[1]),
            None => {
                let right =
                    self.branch(vec![&|_| Ok(Value::never()), &|this| this.evaluate(&parts[1])])?;
                let is_needed = self.is_live(&left) || self.is_live(&right);
                Ok(self.compute(at, Recipe::Binary(operator, left, right), is_needed))
            }
        }
    }

    pub(super) fn compare(
        &mut self,
        operator: Operator,
        left: &Value<'a>,
        right: &Value<'a>,
    ) -> Value<'a> {
        let candidates = match (operator, self.peek(right)) {
            (Operator::Equal, _) => vec![right.clone()],
            (_, Value::List(list))
                if !self.heap[list].is_vague
                    && self.heap[list].effects.is_empty()
                    && !self.heap[list].items.is_empty() =>
            {
                self.heap[list].items.clone()
            }
            _ => return Value::truth(None),
        };
        // In a function that is evaluated for any caller, a name is not worth an import.
        let left =
            if self.now.is_asked_for() { self.constant(left) } else { Some(self.peek(left)) };
        let Some(left) = left.filter(|it| {
            !it.alternatives().iter().any(|it| it.is_unknown() || matches!(it, Value::Thunk(_)))
        }) else {
            return Value::truth(None);
        };
        let candidates = Vec::from_iter(candidates.iter().map(|it| self.constant(it)));
        let truths = left.alternatives().iter().map(|left| {
            let each = Vec::from_iter(candidates.iter().map(|it| {
                agreed(it.as_ref()?.alternatives().iter().map(|it| are_equal(left, it)))
            }));
            if each.contains(&Some(true)) { Some(true) } else { agreed(each) }
        });
        Value::truth(agreed(truths))
    }

    /// The value, if it takes only names to reach it. A field of an object may have changed unseen.
    fn constant(&mut self, value: &Value<'a>) -> Option<Value<'a>> {
        let thunk = match self.peek(value) {
            Value::Thunk(thunk) => thunk,
            known => return Some(known),
        };
        self.deeper(|this| {
            let is_constant = match &this.heap[thunk].recipe.clone() {
                Recipe::Global(_) | Recipe::Import(_) => true,
                Recipe::Expression(expr) => !matches!(expr.kind, crate::code::Kind::Call(..)),
                Recipe::Member(owner, _) => match this.constant(owner)? {
                    Value::Module(_) | Value::Class(_) => true,
                    Value::Instance(instance) => this.is_enum(instance.class),
                    _ => false,
                },
                _ => false,
            };
            let next = is_constant.then(|| this.step(thunk))?;
            this.constant(&next)
        })?
    }
}

fn are_equal<'a>(left: &Value<'a>, right: &Value<'a>) -> Option<bool> {
    let is_object = |it: &Value<'_>| {
        it.is_scalar()
            || matches!(it, Value::Content(content) if content.keys.is_none())
            || matches!(
                it,
                Value::Map(_)
                    | Value::List(_)
                    | Value::Path(_)
                    | Value::Handle(_)
                    | Value::Instance(_)
                    | Value::Function(_)
            )
    };
    match (left, right) {
        (Value::Null, Value::Null) => Some(true),
        (Value::Null, other) | (other, Value::Null) => is_object(other).then_some(false),
        (Value::Boolean(a), Value::Boolean(b)) => Some(a == b),
        (Value::Integer(a), Value::Integer(b)) => Some(a == b),
        (Value::Text(a), Value::Text(b)) => Some(a.exact()? == b.exact()?),
        (Value::Instance(a), Value::Instance(b)) => (a.fields == b.fields).then_some(true),
        _ => None,
    }
}

/// The answer on which all agree.
fn agreed(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    truths.into_iter().reduce(|a, b| a.filter(|_| a == b)).flatten()
}
