//! Decides whether a call runs now or later, finds what it calls, and gives up on what cannot be followed.

use std::rc::Rc;

use ecow::EcoVec;

use super::heap::{Keys, Slot};
use super::leads::CALL;
use super::libraries;
use super::thunks::Recipe;
use super::tracer::{Flow, Tracer};
use super::value::{Content, Origin, Value};
use crate::code::{Expr, Item, Kind, Name, Place, Role};

/// An argument, or a part of a list or map, as it is written.
#[derive(Clone)]
pub(super) enum Argument<'a> {
    Plain(Value<'a>),
    /// A key and a value, the key's bare name if it has one, and its place.
    Keyed(Value<'a>, Value<'a>, Option<&'a Name>, Place<'a>),
    Spread(Value<'a>),
    SpreadKeys(Value<'a>),
}

pub(super) type Arguments<'a> = EcoVec<Argument<'a>>;

/// The arguments of a call, with their spreads undone.
#[derive(Clone)]
pub(super) struct Call<'a> {
    pub(super) at: Place<'a>,
    pub(super) positional: Vec<Value<'a>>,
    /// What each further argument may be, if their number is not known.
    pub(super) more: Option<Value<'a>>,
    pub(super) named: Keys<'a>,
    /// The data of a file that is spread into the call.
    pub(super) data: Option<Rc<Content<'a>>>,
}

impl<'a> Argument<'a> {
    pub(super) fn value(&self) -> &Value<'a> {
        let (Argument::Plain(it)
        | Argument::Keyed(_, it, ..)
        | Argument::Spread(it)
        | Argument::SpreadKeys(it)) = self;
        it
    }
}

impl<'a> Call<'a> {
    pub(super) fn new(at: Place<'a>, positional: Vec<Value<'a>>) -> Call<'a> {
        Call { at, positional, more: None, named: Keys::default(), data: None }
    }

    /// A call from anywhere.
    pub(super) fn unknown(at: Place<'a>, origin: Origin<'a>) -> Call<'a> {
        let (more, named) = (Some(Value::Unknown(origin)), Keys::open(origin));
        Call { more, named, ..Call::new(at, Vec::new()) }
    }

    /// The argument at `index`, or else the one of that name.
    pub(super) fn find(&self, index: usize, name: &str) -> Option<Value<'a>> {
        let named = || self.named.known.get(name).map(|slot| &slot.value);
        self.positional.get(index).or_else(named).or(self.more.as_ref()).cloned()
    }

    pub(super) fn get(&self, index: usize) -> Value<'a> {
        self.find(index, "").unwrap_or(Value::Null)
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &Value<'a>> {
        self.positional
            .iter()
            .chain(&self.more)
            .chain(self.named.known.values().map(|slot| &slot.value))
    }
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn call_expression(
        &mut self,
        written: &'a Expr,
        items: &'a [Item],
        at: Place<'a>,
    ) -> Flow<'a> {
        let (callee, arguments) = (self.evaluate(written)?, self.arguments(items)?);
        if let Some(value) = libraries::call_that_reads_the_frame(self, written, &arguments, at) {
            return Ok(value);
        }
        let receiver = self.as_member(&callee);
        let mut is_filling = false;
        match &receiver {
            _ if self.suspects.is_some() => self.watch_suspects(written, &callee, &arguments),
            Some((owner, name)) if !self.now.is_muted => {
                libraries::record_formatting(self, owner, name, &arguments, at);
                is_filling = libraries::may_substitute(self, owner, name)
                    || libraries::may_replace(self, owner, name, &arguments, at);
            }
            _ => {}
        }
        if let (Some((owner, "get" | "pop")), Some(key)) = (&receiver, arguments.first()) {
            self.note_read(owner, key.value());
        }
        if let Kind::Member(owner, name) = &written.kind
            && libraries::keeps_its_argument(name)
            && arguments.iter().any(|it| self.is_live(it.value()))
        {
            self.note_holder(owner);
        }
        self.note_unfollowed(written, &callee, &arguments);
        let is_needed =
            self.may_lead_to_render(&callee, &arguments, written.last_name().map(Name::as_str))
                || is_filling
                || written
                    .last_name()
                    .is_some_and(|name| libraries::is_test_to_make(name, self.now.is_asked_for()))
                || [&callee]
                    .into_iter()
                    .chain(receiver.iter().map(|(owner, _)| owner))
                    .any(|it| matches!(it, Value::Super(_)))
                || self.is_constructing(receiver.as_ref(), &arguments);
        Ok(match is_needed || libraries::changes_nothing(at.code, written) {
            true => self.compute(at, Recipe::Call(callee, arguments), is_needed),
            false => self.defer_call(callee, arguments, receiver.map(|(owner, _)| owner), at),
        })
    }

    /// `name` is the last one by which the callee is written.
    pub(super) fn may_lead_to_render(
        &mut self,
        callee: &Value<'a>,
        arguments: &[Argument<'a>],
        name: Option<&str>,
    ) -> bool {
        self.is_live(callee)
            || self.passes_anything_hot(arguments)
            || self.is_hot_callback(callee)
            || match *self.peeked(callee) {
                Value::Class(class) => self.is_sought(class),
                Value::Declared(..) | Value::Unknown(_) | Value::Any(_) => {
                    name.is_some_and(|it| self.leads.names.contains(it))
                }
                _ => false,
            }
    }

    fn passes_anything_hot(&mut self, arguments: &[Argument<'a>]) -> bool {
        arguments.iter().map(Argument::value).any(|it| self.is_live(it) || self.is_hot_callback(it))
    }

    /// A constructor may set fields from its arguments by a call of its own object's methods, or by `Object.assign`.
    fn is_constructing(
        &mut self,
        receiver: Option<&(Value<'a>, &'a str)>,
        arguments: &[Argument<'a>],
    ) -> bool {
        let is_constructor = self
            .now
            .callers()
            .next()
            .is_some_and(|it| it.callee.function.role == Role::Constructor);
        let own = self.frame().receiver.clone();
        let changed = match receiver {
            Some((_, "assign")) => arguments.first().map(Argument::value),
            other => other.map(|(owner, _)| owner),
        };
        is_constructor && changed.zip(own).is_some_and(|(changed, own)| changed.is_same(&own))
    }

    /// Whether it is a function inside another that touches an engine.
    fn is_hot_callback(&mut self, value: &Value<'a>) -> bool {
        let Value::Function(it) = value else { return false };
        let is_inner =
            it.definition.function.name.is_empty() || self.heap[it.scope].outer.is_some();
        is_inner && self.is_hot(it.definition.place())
    }

    pub(super) fn call_written(
        &mut self,
        callee: &Value<'a>,
        arguments: &Arguments<'a>,
        at: Place<'a>,
    ) -> Value<'a> {
        let call = self.gather(arguments, at);
        let Some((owner, name)) = self.as_member(callee) else { return self.call(callee, &call) };
        if let Some(filled) = libraries::replace(self, &owner, name, &call) {
            return filled;
        }
        // The receiver is taken apart first, so that each alternative keeps its own members.
        let receivers = match arguments.iter().any(|it| self.is_hot_callback(it.value())) {
            true => self.resolving(|this| this.receivers(&owner)),
            false => self.receivers(&owner),
        };
        if receivers.alternatives().iter().all(|it| it.is_unknown() || matches!(it, Value::Null)) {
            self.guess_method(name, &call);
        }
        let is_single = receivers.alternatives().len() == 1;
        let runs_all = is_single || self.now.is_muted || self.passes_anything_hot(arguments);
        let (first_event, mut may_render_another) = (self.events.len(), false);
        let result = self.for_alternatives(&receivers, |this, receiver| {
            let method = this.member(receiver, name);
            match this.force(&method) {
                // Of a large family, only the methods that are leads have any use for this caller.
                Value::Function(it) if !runs_all && !this.is_wrapper(it.definition) => {
                    may_render_another |= this.is_hot(it.definition.place());
                    this.defer_call(Value::Function(it), arguments.clone(), None, at)
                }
                unknown if unknown.is_unknown() && !matches!(unknown, Value::External(_)) => {
                    libraries::unknown_method(
                        this,
                        if is_single { &owner } else { receiver },
                        name,
                        &call,
                    )
                }
                _ => this.call(&method, &call),
            }
        });
        if may_render_another {
            self.make_unsure_since(first_event, receivers.origin());
        }
        result
    }

    pub(super) fn gather(&mut self, arguments: &[Argument<'a>], at: Place<'a>) -> Call<'a> {
        let mut call = Call::new(at, Vec::new());
        for argument in arguments {
            let (items, is_vague) = match argument {
                Argument::Plain(value) => (vec![value.clone()], false),
                Argument::Spread(list) => self.turns(list),
                Argument::Keyed(key, value, _, at) => {
                    match self.exact(key) {
                        Some(key) => call
                            .named
                            .set(key.into(), Slot { at: Some(*at), ..Slot::new(value.clone()) }),
                        None => call.named.add_gap(None),
                    }
                    continue;
                }
                Argument::SpreadKeys(map) => {
                    // Python refuses a keyword that is given twice, so none is replaced.
                    let Keys { known, gaps, carrier } = self.resolving(|this| this.keys_of(map));
                    call.named.note_carrier(carrier);
                    known.into_iter().for_each(|(key, slot)| call.named.set(key, slot));
                    gaps.into_iter().for_each(|origin| call.named.add_gap(origin));
                    call.data = self.data_in(map);
                    continue;
                }
            };
            match is_vague || call.more.is_some() {
                true => call.more = Some(Value::any_of(call.more.take().into_iter().chain(items))),
                false => call.positional.extend(items),
            }
        }
        call
    }

    pub(super) fn call(&mut self, callee: &Value<'a>, call: &Call<'a>) -> Value<'a> {
        let callee = self.force(callee);
        let result = self.deeper(|this| {
            this.for_alternatives(&callee, |this, callee| match callee {
                Value::Null => Value::never(),
                Value::Function(closure) => this.invoke(closure, call),
                Value::Class(class) => this.construct(*class, call),
                Value::Partial(partial) => {
                    let (function, mut all) = (
                        &partial.0,
                        Call { at: call.at, more: call.more.clone(), ..partial.1.clone() },
                    );
                    all.positional.extend(call.positional.iter().cloned());
                    all.named.update(call.named.clone(), true);
                    this.call(function, &all)
                }
                Value::Module(path) => {
                    let exports = this.in_module(path, "default").filter(|it| !it.is_same(callee));
                    this.call(&exports.unwrap_or(Value::UNKNOWN), call)
                }
                Value::Super(view) => {
                    let constructor = this.base_member(view.0, &view.1, "constructor");
                    this.call(&constructor, call)
                }
                Value::Instance(instance) => {
                    let method = this.instance_member(*instance, CALL);
                    this.call(&method, call)
                }
                _ => libraries::call(this, callee, call).unwrap_or_else(|| {
                    libraries::hand_over(this, "", call);
                    this.give_up(call)
                }),
            })
        });
        result.unwrap_or(Value::UNKNOWN)
    }

    /// The result of a call that we cannot follow.
    pub(super) fn give_up(&mut self, call: &Call<'a>) -> Value<'a> {
        call.values().for_each(|value| self.escape(value));
        Value::UNKNOWN
    }
}
