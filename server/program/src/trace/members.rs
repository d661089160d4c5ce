//! Reads and writes the parts of values, and applies operators to them.

use std::rc::Rc;

use base::limits::MAX_ALTERNATIVES;

use super::heap::{Keys, Map, MapId, Slot};
use super::libraries;
use super::text::Text;
use super::tracer::Tracer;
use super::value::{Closure, Definition, Value};
use crate::code::{Language, Operator, Place};

impl<'a> Tracer<'_, 'a> {
    /// Applies `apply` to each thing that `value` can be.
    pub(super) fn each(
        &mut self,
        value: &Value<'a>,
        mut apply: impl FnMut(&mut Self, &Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let value = self.force(value);
        Value::any_of(Vec::from_iter(value.alternatives().iter().map(|it| apply(self, it))))
    }

    pub(super) fn member(&mut self, owner: &Value<'a>, name: &str) -> Value<'a> {
        let has_properties = self.code().language == Language::TypeScript;
        self.each(owner, |this, owner| match owner {
            Value::Null => Value::never(),
            Value::Module(path) => this.in_module(path, name).unwrap_or(Value::UNKNOWN),
            Value::Class(class) => this.class_member(*class, name),
            Value::Instance(instance) => this.instance_member(*instance, name),
            Value::Super(view) => this.base_member(view.0, &view.1, name),
            Value::Declared(origin, code, annotation) => {
                this.declared_member(*origin, code, annotation, name)
            }
            Value::Map(map)
                if has_properties
                    && (!libraries::is_method_of_maps(name) || this.slot(*map, name).is_some()) =>
            {
                // A method of an object sees that object as `this`.
                match this.lookup(*map, &Text::new(name)) {
                    Value::Function(it) if it.receiver.is_none() => {
                        Value::Function(Rc::new(Closure {
                            receiver: Some(owner.clone()),
                            ..Closure::clone(&it)
                        }))
                    }
                    value => value,
                }
            }
            Value::Content(data) if data.keys.is_some() => data.member(name, has_properties),
            Value::Unknown(origin) => Value::Unknown(*origin),
            Value::OfType(_) => Value::UNKNOWN,
            _ => libraries::member(this, owner, name),
        })
    }

    pub(super) fn index(&mut self, owner: &Value<'a>, key: &Value<'a>) -> Value<'a> {
        self.each(owner, |this, owner| match (owner, this.force(key)) {
            (Value::Null, _) => Value::never(),
            // Go writes the arguments of a generic function as an index.
            (Value::Function(_), _) if this.code().language == Language::Go => owner.clone(),
            (Value::Map(map), _) => Value::any_of(Vec::from_iter(
                this.texts(key).iter().map(|it| this.lookup(*map, it)),
            )),
            (Value::Content(data), _) if data.keys.is_some() => {
                Value::any_of(this.texts(key).into_iter().map(|key| data.child(key)))
            }
            (Value::List(list), key) => match (this.items(*list), key) {
                ((items, false), Value::Integer(index)) => {
                    items.get(index as usize).cloned().unwrap_or(Value::Null)
                }
                ((items, _), key) => Value::any_of(items).or(Value::Unknown(key.origin())),
            },
            // This is Python's `text[start:]`.
            (Value::Text(text), Value::List(bounds)) => {
                let start = this.items(bounds).0.first().map(|it| this.force(it));
                libraries::suffix(text, start)
            }
            (Value::Module(_) | Value::Instance(_) | Value::Class(_), Value::Text(name))
                if this.code().language == Language::TypeScript =>
            {
                name.exact().map_or(Value::Unknown(name.origin()), |name| this.member(owner, &name))
            }
            (_, key) => Value::Unknown(owner.origin().or(key.origin())),
        })
    }

    pub(super) fn lookup(&mut self, map: MapId, key: &Text<'a>) -> Value<'a> {
        let Some(name) = key.exact() else {
            let known = self.read_all(map).keys.known.values().map(|slot| slot.value.clone());
            return Value::any_of(known).or(Value::Unknown(key.origin()));
        };
        let slot = self.slot(map, &name);
        self.heap.read_keys.extend(slot.as_ref().and_then(|it| it.at).map(Place::identity));
        let map = &self.heap[map];
        // A cache of templates holds for any name just what its loader gives for that name.
        let is_cache = !map.strays.is_empty()
            && map.strays.iter().all(|it| self.is_live(it) || self.is_loaded(it));
        let hidden =
            map.keys.gaps.iter().filter(|_| !is_cache).map(|origin| Value::Unknown(*origin));
        match slot {
            Some(slot) if slot.is_sure => slot.value,
            slot => Value::any_of(slot.map(|it| it.value).into_iter().chain(hidden)),
        }
    }

    fn is_loaded(&self, value: &Value<'a>) -> bool {
        self.peek(value).alternatives().iter().any(|it| matches!(self.peek(it), Value::Content(_)))
    }

    pub(super) fn store(
        &mut self,
        owner: &Value<'a>,
        key: &Value<'a>,
        value: &Value<'a>,
        at: Place<'a>,
    ) {
        let owner = self.force(owner);
        let store = |this: &mut Self, owner: &Value<'a>| match owner {
            Value::Map(map) => this.put_under(*map, key, value.clone(), Some(at)),
            Value::Instance(it) => this.put_under(it.fields, key, value.clone(), None),
            Value::Handle(it) => this.put_under(it.fields, key, value.clone(), None),
            Value::Class(class) => {
                let fields = this.class_fields(*class);
                this.put_under(fields, key, value.clone(), None);
            }
            Value::List(list) => this.append(*list, value.clone()),
            Value::Module(path) => this.store_in_module(path, key, value),
            _ => {}
        };
        match &owner {
            Value::Any(owners) => {
                owners.iter().for_each(|owner| self.perhaps(|this| store(this, owner)))
            }
            _ => store(self, &owner),
        }
    }

    /// What a loop over the value gives, and whether those are only samples.
    pub(super) fn turns(&mut self, items: &Value<'a>) -> (Vec<Value<'a>>, bool) {
        let forced = self.force(items);
        let (mut turns, mut is_vague) = (Vec::new(), forced.alternatives().len() != 1);
        for alternative in forced.alternatives() {
            let (more, is_more_vague) = match alternative {
                Value::Null => continue,
                Value::List(list) => self.items(*list),
                Value::Map(map) if self.code().language == Language::Python => {
                    self.entries_of(*map, |_, key, _| key)
                }
                Value::Map(map) => {
                    self.entries_of(*map, |this, key, value| this.new_list(vec![key, value], false))
                }
                Value::Content(data) if data.keys.is_some() => {
                    (vec![data.child(Text::gap(None))], true)
                }
                other => (vec![self.unknown_item(items, other.origin())], true),
            };
            turns.extend(more);
            is_vague |= is_more_vague;
        }
        (turns, is_vague)
    }

    /// What `make` makes of each key and value, and whether those are only samples.
    pub(super) fn entries_of(
        &mut self,
        map: MapId,
        make: fn(&mut Self, Value<'a>, Value<'a>) -> Value<'a>,
    ) -> (Vec<Value<'a>>, bool) {
        let Map { keys, is_filled_elsewhere, .. } = self.read_all(map);
        let Keys { known, gaps, .. } = match *is_filled_elsewhere && keys.known.is_empty() {
            true => Keys { gaps: [&keys.gaps[..], &[None]].concat(), ..Keys::default() },
            false => self.copy_keys(map),
        };
        let is_vague = !gaps.is_empty() || known.values().any(|it| !it.is_sure);
        let known = known
            .into_iter()
            .map(|(key, slot)| (Value::Text(Text::key(&key, slot.at)), slot.value));
        let all = known.chain(gaps.into_iter().map(|it| (Value::Unknown(it), Value::Unknown(it))));
        (all.map(|(key, value)| make(self, key, value)).collect(), is_vague)
    }

    /// The keys that spreading the value gives.
    pub(super) fn keys_of(&mut self, value: &Value<'a>) -> Keys<'a> {
        let forced = self.force(value);
        let alternatives = forced.alternatives();
        let mut all = if alternatives.is_empty() { Keys::open(None) } else { Keys::default() };
        for alternative in alternatives {
            let keys = match alternative {
                // JavaScript spreads `flag && { … }`.
                Value::Null | Value::Boolean(_) => continue,
                Value::Map(map) => self.keys(*map),
                Value::List(_) => self.keys_of_pairs(alternative),
                other => self.keys_of_type(
                    if alternatives.len() == 1 { value } else { other },
                    other.origin(),
                ),
            };
            all.note_carrier(keys.carrier);
            keys.gaps.iter().for_each(|origin| all.add_gap(*origin));
            for (key, slot) in keys.known {
                all.set(key, Slot { is_sure: slot.is_sure && alternatives.len() == 1, ..slot });
            }
        }
        all
    }

    fn keys_of_pairs(&mut self, pairs: &Value<'a>) -> Keys<'a> {
        let map = self.new_map(Keys::default());
        for pair in self.turns(pairs).0 {
            let [key, value] = [0, 1].map(|index| self.index(&pair, &Value::Integer(index)));
            self.perhaps(|this| this.put_under(map, &key, value, None));
        }
        self.keys(map)
    }

    /// Each text that the value can be.
    pub(super) fn texts(&mut self, value: &Value<'a>) -> Vec<Text<'a>> {
        let forced = self.force(value);
        let mut texts = Vec::new();
        for alternative in forced.alternatives() {
            match alternative {
                Value::Null => {}
                Value::Text(text) | Value::Path(text) => texts.push(text.clone()),
                Value::Filled(filling) => texts
                    .extend(self.deeper(|this| this.texts_of_filled(filling)).unwrap_or_default()),
                Value::Integer(number) => texts.push(Text::new(&number.to_string())),
                Value::Instance(member) if self.is_enum(member.class) && !member.is_generic => {
                    let value = self.instance_member(*member, "value");
                    texts.extend(self.deeper(|this| this.texts(&value)).unwrap_or_default());
                }
                other => texts.push(Text::gap(other.origin())),
            }
        }
        if texts.is_empty() { vec![Text::gap(None)] } else { texts }
    }

    /// The one function that the value is. Each evaluation of its definition makes a closure of its own.
    pub(super) fn definition_of(&mut self, value: &Value<'a>) -> Option<Definition<'a>> {
        let forced = self.force(value);
        let mut definitions = forced.alternatives().iter().map(|it| match it {
            Value::Function(closure) => Some(closure.definition),
            _ => None,
        });
        let first = definitions.next()?;
        first.filter(|_| definitions.all(|it| it == first))
    }

    /// The one text that the value is.
    pub(super) fn exact(&mut self, value: &Value<'a>) -> Option<String> {
        match &self.texts(value)[..] {
            [only] => only.exact(),
            _ => None,
        }
    }

    /// Each way to combine the texts of `parts` from the left.
    pub(super) fn combine(
        &mut self,
        parts: &[Value<'a>],
        join: impl Fn(&Text<'a>, &Text<'a>) -> Text<'a>,
    ) -> Vec<Text<'a>> {
        let mut all: Option<Vec<Text<'a>>> = None;
        for part in parts {
            let mut texts = self.texts(part);
            let Some(starts) = &all else {
                all = Some(texts);
                continue;
            };
            if starts.len() * texts.len() > MAX_ALTERNATIVES {
                texts = vec![Text::gap(texts.iter().find_map(Text::origin))];
            }
            _ = self.spend(starts.len() * texts.len());
            all = Some(
                starts.iter().flat_map(|start| texts.iter().map(|it| join(start, it))).collect(),
            );
        }
        all.unwrap_or_else(|| vec![Text::new("")])
    }

    pub(super) fn concatenate(&mut self, parts: &[Value<'a>]) -> Value<'a> {
        let is_empty = |it: &&Value<'a>| matches!(it, Value::Text(text) if text.len() == 0);
        if let [only] = Vec::from_iter(parts.iter().filter(|it| !is_empty(it)))[..]
            && self
                .force(only)
                .alternatives()
                .iter()
                .any(|it| matches!(it, Value::Content(_) | Value::Filled(_)))
        {
            return only.clone();
        }
        Value::any_of(self.combine(parts, Text::then).into_iter().map(Value::Text))
    }

    pub(super) fn operate(
        &mut self,
        operator: Operator,
        left: &Value<'a>,
        right: &Value<'a>,
    ) -> Value<'a> {
        let both = [left.clone(), right.clone()];
        if let Some(joined) = libraries::operate(self, operator, &both) {
            return joined;
        }
        let forced = self.force(left);
        let is = |test: fn(&Value<'a>) -> bool| forced.alternatives().iter().any(test);
        match operator {
            Operator::Or => {
                let kept = Vec::from_iter(
                    forced
                        .alternatives()
                        .iter()
                        .filter(|it| self.truth(it) != Some(false))
                        .cloned(),
                );
                match self.truth(&forced) {
                    Some(true) => left.clone(),
                    // The unforced value still knows its declared type.
                    _ if kept.len() == forced.alternatives().len() => {
                        left.clone().or(right.clone())
                    }
                    _ => Value::any_of(kept).or(right.clone()),
                }
            }
            Operator::And => right.clone().or(Value::Boolean(false)),
            Operator::Add if is(|it| matches!(it, Value::List(_))) => {
                let [(first, a), (second, b)] = both.map(|it| self.turns(&it));
                self.new_list([first, second].concat(), a || b)
            }
            Operator::Add | Operator::Divide
                if !is(|it| matches!(it, Value::Text(_) | Value::Path(_) | Value::Filled(_)))
                    && !matches!(self.force(right), Value::Text(_) | Value::Path(_)) =>
            {
                Value::Unknown(forced.origin())
            }
            Operator::Add => self.concatenate(&both),
            Operator::Divide => {
                Value::any_of(self.combine(&both, Text::slash).into_iter().map(Value::Path))
            }
            Operator::Remainder if is(|it| matches!(it, Value::Text(_))) => {
                let values = if matches!(self.force(right), Value::List(_)) {
                    self.turns(right).0
                } else {
                    vec![right.clone()]
                };
                libraries::print_format(self, left, &values)
            }
            Operator::Union
                if is(|it| matches!(it, Value::Map(_)))
                    || matches!(self.force(right), Value::Map(_)) =>
            {
                let (mut keys, more) = (self.keys_of(left), self.keys_of(right));
                keys.update(more, true);
                Value::Map(self.new_map(keys))
            }
            _ => Value::Unknown(forced.origin()),
        }
    }
}
