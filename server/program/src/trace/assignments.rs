//! Assigns to variables, members and patterns.

use super::effects::Effect;
use super::leads::Lead;
use super::results::Exposure;
use super::thunks::Recipe;
use super::tracer::{Exit, Flow, Tracer};
use super::value::Value;
use crate::code::{Assignment, Code, Expr, Item, Kind, Operator};

impl<'a> Tracer<'_, 'a> {
    pub(super) fn assignment(
        &mut self,
        Assignment { target, value, declares }: &'a Assignment,
    ) -> Flow<'a> {
        let extends_target = extends(self.code(), value, target);
        let value = self.evaluate(value)?;
        // Later, it would read itself in place of what it replaces.
        if extends_target && let Value::Map(map) = self.force(&value) {
            self.settle(map, None);
        }
        let scope = self.frame().scope;
        let is_local = matches!(target.kind, Kind::Name(_)) && self.heap[scope].outer.is_some();
        if !is_local {
            self.expose(&value, Exposure::Shared);
        }
        self.assign(target, value.clone(), *declares)?;
        Ok(value)
    }

    pub(super) fn assign(
        &mut self,
        target: &'a Expr,
        value: Value<'a>,
        declares: bool,
    ) -> Result<(), Exit> {
        let at = self.code().at(target.span);
        match &target.kind {
            Kind::Name(name) => self.set_variable(name, value, declares),
            Kind::Member(owner, name) => {
                let owner = self.evaluate(owner)?;
                self.write(target, owner, Value::text(name), value, Some(name));
            }
            Kind::Index(parts) => {
                let (owner, key) = (self.evaluate(&parts[0])?, self.evaluate(&parts[1])?);
                self.write(target, owner, key, value, None);
            }
            Kind::Binary(Operator::Or, parts) => {
                let default = self.evaluate(&parts[1])?;
                let value = self.compute(at, Recipe::Binary(Operator::Or, value, default), false);
                self.assign(&parts[0], value, declares)?;
            }
            Kind::List(items) | Kind::Map(items) => {
                let rest = items.iter().position(|it| matches!(it, Item::Spread(_)));
                for (index, item) in items.iter().enumerate() {
                    let is_needed = self.is_live(&value);
                    let (target, part) = match item {
                        Item::Plain(target) if rest.is_some_and(|it| it < index) => {
                            (target, Value::UNKNOWN)
                        }
                        Item::Plain(target)
                            if let Some(item) = self.item_at_hand(&value, index) =>
                        {
                            (target, item)
                        }
                        Item::Plain(target) => (
                            target,
                            self.compute(
                                at,
                                Recipe::Index(value.clone(), Value::Integer(index as i64)),
                                is_needed,
                            ),
                        ),
                        Item::Keyed(Expr { kind: Kind::Constant(name), .. }, target) => {
                            (target, self.read_member(value.clone(), name, at))
                        }
                        Item::Keyed(_, target) | Item::Spread(target) => (target, Value::UNKNOWN),
                        // The rest is taken to have every key, which can only hide a finding.
                        Item::SpreadKeys(target) => (target, value.clone()),
                    };
                    self.assign(target, part, declares)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// An item of a list that was just written out, as in `a, b = x, y`.
    fn item_at_hand(&self, list: &Value<'a>, index: usize) -> Option<Value<'a>> {
        let list = if let Value::List(list) = list { &self.heap[*list] } else { return None };
        list.items.get(index).filter(|_| !list.is_vague && list.effects.is_empty()).cloned()
    }

    fn write(
        &mut self,
        target: &'a Expr,
        owner: Value<'a>,
        key: Value<'a>,
        value: Value<'a>,
        member: Option<&'a str>,
    ) {
        let at = self.code().at(target.span);
        let is_live = self.is_live(&value);
        if is_live {
            self.note_holder(target);
        }
        let is_at_hand = match self.peek(&owner) {
            Value::Map(map) => self.heap[map].effects.is_empty() && matches!(key, Value::Text(_)),
            other => matches!(other, Value::Instance(_) | Value::Class(_)),
        };
        let is_lead = member.is_some_and(|it| self.leads.names.contains(it));
        let is_global =
            is_lead && self.is_global(&owner) && matches!(self.force(&owner), Value::Module(_));
        let is_needed = is_live || is_at_hand || is_global || self.is_live(&owner);
        let store = self.compute(at, Recipe::Store([owner.clone(), key, value].into()), is_needed);
        if let (Value::Thunk(thunk), false) = (store, is_needed) {
            self.attach(Effect { thunk, member }, &owner);
        }
    }

    /// Makes a lead of the member in which `target` keeps something live.
    pub(super) fn note_holder(&mut self, target: &'a Expr) {
        match &target.kind {
            Kind::Index(parts) => self.note_holder(&parts[0]),
            Kind::Member(owner, name) => {
                let owner = self.evaluate(owner).map(|it| self.force(&it));
                match owner {
                    Ok(Value::Instance(instance)) => self.note_live_field(instance.class, name),
                    Ok(Value::Class(class)) => self.note_live_field(class, name),
                    Ok(Value::Handle(_)) => {}
                    _ => {
                        let lead = Lead::field(self.code(), None, name);
                        self.add_lead(lead);
                    }
                }
            }
            _ => {}
        }
    }
}

/// Whether `value` is a new map that is made from the member or item `target`, as in `a.b = {**a.b, …}`.
fn extends(code: &Code, value: &Expr, target: &Expr) -> bool {
    let is_new_map = match &value.kind {
        Kind::Call(callee, _) => callee.last_name().is_some_and(|it| it == "dict"),
        kind => matches!(kind, Kind::Map(_) | Kind::Binary(Operator::Union, _)),
    };
    is_new_map
        && matches!(target.kind, Kind::Member(..) | Kind::Index(_))
        && code.at(value.span).text().contains(code.at(target.span).text())
}
