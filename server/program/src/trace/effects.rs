//! Ties code that waits to the values that it may change, so that it runs before one of those is read.

use base::limits::MAX_TRACE_DEPTH;

use super::calls::{Argument, Arguments, Call};
use super::heap::{PendingId, ThunkId};
use super::journal::Part;
use super::libraries;
use super::thunks::Recipe;
use super::tracer::Tracer;
use super::value::{Closure, Value};
use crate::code::{Kind, Operator, Place};

/// Code that may have changed a map or a list, and that runs before anything is read from it.
#[derive(Clone, Copy)]
pub(super) struct Effect<'a> {
    pub(super) thunk: ThunkId,
    /// The only member that it can change.
    pub(super) member: Option<&'a str>,
}

/// An effect that waits for the value of a thunk. Most thunks get one or two, which a linked list holds best.
#[derive(Clone, Copy)]
pub(super) struct Pending<'a> {
    effect: Effect<'a>,
    earlier: Option<PendingId>,
}

impl<'a> Tracer<'_, 'a> {
    /// The call runs when its result is needed, or anything that it may change.
    pub(super) fn defer_call(
        &mut self,
        callee: Value<'a>,
        arguments: Arguments<'a>,
        receiver: Option<Value<'a>>,
        at: Place<'a>,
    ) -> Value<'a> {
        let thunk = self.defer(at, Recipe::Call(callee.clone(), arguments.clone()));
        // A spread is a copy, so the callee cannot change what it was made from.
        let passed =
            arguments.iter().filter(|it| matches!(it, Argument::Plain(_) | Argument::Keyed(..)));
        let (effect, function) =
            (Effect { thunk, member: None }, receiver.is_none().then_some(&callee));
        for value in passed.map(Argument::value).chain(&receiver).chain(function) {
            match value {
                Value::Function(closure) => self.attach_to_captured(effect, closure),
                _ => self.attach(effect, value),
            }
        }
        Value::Thunk(thunk)
    }

    /// A function inside another can change the variables that it captures.
    fn attach_to_captured(&mut self, effect: Effect<'a>, closure: &Closure<'a>) {
        let (function, place) = (closure.definition.function, closure.definition.place());
        if !function.name.is_empty() && self.heap[closure.scope].outer.is_none() {
            return;
        }
        let mut may_change = false;
        function.body.walk(&mut |it| {
            may_change |= match &it.kind {
                Kind::Call(callee, _) => !libraries::changes_nothing(place.code, callee),
                other => matches!(other, Kind::Assign(_) | Kind::Damaged),
            }
        });
        if !may_change {
            return;
        }
        for (name, captured) in self.variables_mentioned(place) {
            if place.assigns_variable(name) && place.code.reassigns(name) {
                self.set_variable(name, captured.clone().or(Value::UNKNOWN), false);
            }
            self.attach(effect, &captured);
        }
    }

    /// Notes that the effect may change `value`.
    pub(super) fn attach(&mut self, effect: Effect<'a>, value: &Value<'a>) {
        self.deeper(|this| match value {
            Value::Map(map) => {
                this.heap[*map].effects.push(effect);
                this.expose_to_effect(*map, effect.thunk);
                this.note_change(Part::key(*map, effect.member));
            }
            Value::List(list) => {
                this.heap[*list].effects.push(effect);
                this.note_change(Part::List(*list));
            }
            Value::Handle(handle) => this.heap[handle.fields].effects.push(effect),
            // The methods of its class are consulted whenever one of its members is read.
            Value::Instance(instance) => {
                this.heap[instance.fields].effects.extend(effect.member.map(|_| effect))
            }
            Value::Any(alternatives) => alternatives.iter().for_each(|it| this.attach(effect, it)),
            Value::Thunk(thunk) => this.attach_to_thunk(effect, *thunk),
            _ => {}
        });
    }

    fn attach_to_thunk(&mut self, effect: Effect<'a>, thunk: ThunkId) {
        if let Some(value) = self.result_of(thunk) {
            self.visit(thunk, |this| this.attach(effect, &value));
            return;
        }
        match &self.heap[thunk].recipe.clone() {
            Recipe::Declared(value, ..) => return self.attach(effect, value),
            Recipe::Member(owner, name) => self.attach_to_owner(effect, thunk, owner, Some(name)),
            Recipe::Index(owner, _) | Recipe::Item(owner) => {
                self.attach_to_owner(effect, thunk, owner, None)
            }
            Recipe::Binary(Operator::Or | Operator::And, left, right) => {
                [left, right].into_iter().for_each(|it| self.attach(effect, it))
            }
            Recipe::Global(name) => {
                let scope = self.module_scope(self.heap[thunk].at.code);
                let value = self.heap[scope].variables.get(name).cloned();
                value.inspect(|value| self.attach(effect, value));
            }
            Recipe::Call(callee, arguments) if self.gives_parts(callee) => {
                let receiver = self.as_member(callee).map(|(owner, _)| owner);
                for operand in arguments.iter().map(Argument::value).chain(&receiver) {
                    self.attach(Effect { member: None, ..effect }, operand);
                }
            }
            _ => {}
        }
        let pending = Pending { effect, earlier: self.heap[thunk].pending };
        self.heap[thunk].pending = Some(pending.stored_in(&mut self.heap));
    }

    /// Other code may come to the value of `part` by reading its owner again.
    ///
    /// It is enough that `part` is worked out first, since it then hands the effect to its value.
    /// But nobody reads a copy again, such as the list that `enumerate` makes.
    fn attach_to_owner(
        &mut self,
        effect: Effect<'a>,
        part: ThunkId,
        owner: &Value<'a>,
        member: Option<&'a str>,
    ) {
        if self.is_in_copy(owner) {
            self.attach(Effect { member, ..effect }, owner);
        } else if self.heap[part].pending.is_none() {
            self.attach(Effect { thunk: part, member }, owner);
        }
    }

    fn is_in_copy<'v>(&'v self, mut value: &'v Value<'a>) -> bool {
        for _ in 0..MAX_TRACE_DEPTH {
            let Value::Thunk(thunk) = value else { return matches!(value, Value::Any(_)) };
            value = match &self.heap[*thunk].recipe {
                Recipe::Member(owner, _)
                | Recipe::Index(owner, _)
                | Recipe::Item(owner)
                | Recipe::Declared(owner, ..) => owner,
                Recipe::Call(callee, _) => return self.gives_parts(callee),
                other => return matches!(other, Recipe::Binary(..)),
            };
        }
        true
    }

    /// Whether the function gives the very items of its operands, going by the last name by which it was written.
    fn gives_parts(&self, callee: &Value<'a>) -> bool {
        let name = match callee {
            Value::External(name) => name.rsplit('.').next(),
            Value::Thunk(thunk) => match self.heap[*thunk].recipe {
                Recipe::Global(name) | Recipe::Member(_, name) => Some(name),
                _ => None,
            },
            _ => None,
        };
        name.is_some_and(libraries::gives_parts_of_its_operands)
    }

    /// Hands the effects of a thunk to the value that it has come to.
    pub(super) fn pass_on_effects(&mut self, thunk: ThunkId, value: &Value<'a>) {
        let last = self.heap[thunk].pending.take();
        let pending = std::iter::successors(last, |it| self.heap[*it].earlier);
        for it in Vec::from_iter(pending).into_iter().rev() {
            self.attach(self.heap[it].effect, value);
        }
    }

    /// Code that we cannot see gets the value, and may change it or call it.
    pub(super) fn escape(&mut self, value: &Value<'a>) {
        for alternative in self.peek(value).alternatives() {
            match self.peek(alternative) {
                Value::Map(map) => {
                    self.heap[map].keys.add_gap(None);
                    self.note_change(Part::Gaps(map));
                }
                Value::List(list) => self.append(list, Value::UNKNOWN),
                Value::Handle(handle) => self.heap[handle.fields].keys.add_gap(None),
                Value::Function(closure)
                    if self.heap[closure.scope].outer.is_some()
                        || closure.definition.function.name.is_empty() =>
                {
                    let call = Call::unknown(closure.definition.place(), None);
                    self.perhaps(|this| this.invoke(&closure, &call));
                }
                // It matters only if the value is ever worked out.
                thunk @ Value::Thunk(_) => {
                    let at = self.frame().body;
                    let store =
                        Recipe::Store([thunk.clone(), Value::UNKNOWN, Value::UNKNOWN].into());
                    let effect = Effect { thunk: self.defer(at, store), member: None };
                    self.attach(effect, &thunk);
                }
                _ => {}
            }
        }
    }
}
