//! The constants that a render call passes, as far as they are no secrets.

use std::sync::Arc;

use base::limits::{MAX_CONSTANT_DEPTH, MAX_STEPS_PER_VALUE, MAX_TRACE_DEPTH};
use base::secrets::looks_secret;
use base::source::Location;
use base::types::Constant;
use serde_json::Value as Json;
use template::output::stand_in;

use super::events::Values;
use super::results::Alternatives;
use super::thunks::Recipe;
use super::tracer::Tracer;
use super::value::Value;

impl<'a> Tracer<'_, 'a> {
    /// The value as a sample would have it, if it is a text or a number.
    pub(super) fn example_of(&self, value: &Value<'a>) -> Option<Json> {
        let example = match self.peeked(value) {
            Value::Text(text) => text.exact().filter(|it| !it.is_empty())?.into(),
            Value::Integer(number) => (*number).into(),
            _ => return None,
        };
        (!self.is_secret(value)).then_some(example)
    }

    /// The whole value, if the source spells all of it.
    pub(super) fn constant_in(&mut self, value: &Value<'a>) -> Option<Arc<Constant>> {
        let is_at_hand = match self.peeked(value) {
            Value::Thunk(_) => self.is_global(self.peeked(value)),
            Value::Unknown(_) | Value::Any(_) => false,
            _ => true,
        };
        let mut strings = Vec::new();
        let spell = |this: &mut Self| this.spell(value, 0, &mut strings);
        let spelled = is_at_hand.then(|| self.apart(MAX_STEPS_PER_VALUE / 10, spell))??;
        (!self.is_secret(value)).then(|| Arc::new(Constant { value: spelled, strings }))
    }

    /// The constants that each value is on some runs only, as a parameter is its default.
    pub(super) fn alternatives_in(&mut self, values: &Values<'a>) -> Arc<Alternatives> {
        let Values::Named(keys) = values else { return Arc::default() };
        let mut found = Alternatives::new();
        for (name, slot) in keys.known.iter().filter(|(name, _)| !looks_secret(name)) {
            if let Value::Any(all) = self.peek(&slot.value)
                && !self.is_secret(&slot.value)
            {
                found.insert(
                    name.clone(),
                    all.iter().filter_map(|it| self.constant_in(it)).collect(),
                );
            }
        }
        Arc::new(found)
    }

    /// Whether it is read from a name that looks secret, or has a string that is stored under one.
    pub(super) fn is_secret(&self, value: &Value<'a>) -> bool {
        let next = |value: &Value<'a>| match value {
            Value::Thunk(thunk) => match &self.heap[*thunk].recipe {
                Recipe::Declared(inner, ..) => Some(inner.clone()),
                _ => self.result_of(*thunk),
            },
            _ => None,
        };
        let mut forms = std::iter::successors(Some(value.clone()), next).take(MAX_TRACE_DEPTH);
        forms.any(|form| match form {
            Value::Thunk(thunk) => matches!(
                self.heap[thunk].recipe,
                Recipe::Global(name) | Recipe::Member(_, name) if looks_secret(name)
            ),
            Value::Text(text) => text.places().any(|(at, _)| {
                at.code.holders_of(at.span, &self.typed_calls).iter().any(|it| looks_secret(it))
            }),
            _ => false,
        })
    }

    /// Other values that have yet to be worked out are seldom constants, and may be costly.
    pub(super) fn is_global(&self, value: &Value<'a>) -> bool {
        let Value::Thunk(thunk) = value else { return matches!(value, Value::Module(_)) };
        match &self.heap[*thunk].recipe {
            Recipe::Global(_) | Recipe::Import(_) | Recipe::Expression(_) => true,
            Recipe::Member(owner, _) => self.is_global(owner),
            _ => false,
        }
    }

    fn spell(
        &mut self,
        value: &Value<'a>,
        depth: usize,
        strings: &mut Vec<Location>,
    ) -> Option<Json> {
        let hidden = || Json::from(stand_in("a secret"));
        let forced = self.force(value);
        Some(match forced {
            _ if depth > MAX_CONSTANT_DEPTH => return None,
            _ if depth > 0 && self.is_secret(value) => hidden(),
            Value::Null => Json::Null,
            Value::Boolean(flag) => flag.into(),
            Value::Integer(number) => number.into(),
            Value::Text(text) => {
                strings.extend(text.places().map(|(place, _)| place.location()));
                text.exact()?.into()
            }
            Value::List(list) => {
                let (items, false) = self.items(list) else { return None };
                items.iter().map(|it| self.spell(it, depth + 1, strings)).collect::<Option<_>>()?
            }
            Value::Map(map) => {
                let keys = Some(self.keys(map)).filter(|it| it.gaps.is_empty())?;
                let entries = keys.known.iter().map(|(name, slot)| {
                    let value = match looks_secret(name) {
                        true => hidden(),
                        false => self.spell(&slot.value, depth + 1, strings)?,
                    };
                    slot.is_sure.then(|| (name.to_string(), value))
                });
                Json::Object(entries.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}
