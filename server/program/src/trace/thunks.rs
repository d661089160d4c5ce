//! Values that are worked out only when something needs them.

use std::rc::Rc;

use base::limits::MAX_TRACE_DEPTH;

use super::calls::Arguments;
use super::heap::{MapId, PendingId, ScopeId, ThunkId};
use super::leads::CALL;
use super::libraries;
use super::results::Exposure;
use super::tracer::{Circumstances, Frame, Tracer};
use super::value::Value;
use crate::code::{Annotation, Code, Expr, Language, Operator, Place};

pub(super) struct Thunk<'a> {
    pub(super) recipe: Recipe<'a>,
    /// A limit stopped it, so it may not have done all that it does.
    pub(super) is_cut_short: bool,
    pub(super) at: Place<'a>,
    scope: ScopeId,
    circumstances: Circumstances<'a>,
    state: State<'a>,
    /// Something is following it to its value, which may lead back to it, as in `self.a = self.a or b`.
    is_visited: bool,
    /// The last of the effects that pass to its value.
    pub(super) pending: Option<PendingId>,
    /// It passes to its value too.
    pub(super) exposure: Exposure,
}

enum State<'a> {
    Waiting,
    Running,
    /// The value may be a thunk again.
    Done(Value<'a>),
}

/// The operands are values already, so a later change of a variable does not reach them.
#[derive(Clone)]
pub(super) enum Recipe<'a> {
    Global(&'a str),
    Import(&'a str),
    /// An expression that reads only globals.
    Expression(&'a Expr),
    Member(Value<'a>, &'a str),
    Index(Value<'a>, Value<'a>),
    /// Any item of a list.
    Item(Value<'a>),
    Call(Value<'a>, Arguments<'a>),
    Struct(Value<'a>, &'a Annotation, Arguments<'a>),
    Joined(Rc<[Value<'a>]>),
    Binary(Operator, Value<'a>, Value<'a>),
    Declared(Value<'a>, &'a Code, &'a Annotation),
    /// A list with spreads in it.
    List(Arguments<'a>),
    /// An owner, a key and a value.
    Store(Rc<[Value<'a>; 3]>),
    Merge {
        into: MapId,
        from: Value<'a>,
    },
}

impl Thunk<'_> {
    pub(super) fn is_muted(&self) -> bool {
        self.circumstances.is_muted
    }
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn defer(&mut self, at: Place<'a>, recipe: Recipe<'a>) -> ThunkId {
        let circumstances = Circumstances { is_muted: true, ..self.now.clone() };
        let scope = self.frame().scope;
        let thunk = Thunk {
            recipe,
            is_cut_short: false,
            at,
            scope,
            circumstances,
            state: State::Waiting,
            is_visited: false,
            pending: None,
            exposure: Exposure::Local,
        }
        .stored_in(&mut self.heap);
        if self.is_in_module_body() {
            self.note_put_off(thunk);
        }
        thunk
    }

    /// Runs a thunk that was put off as if it had been needed at once, even if it has run muted since.
    pub(super) fn unmute(&mut self, id: ThunkId) -> Value<'a> {
        let thunk = &mut self.heap[id];
        (thunk.circumstances.is_muted, thunk.state) = (false, State::Waiting);
        self.step(id)
    }

    /// Works the value out at once if it is needed, and else when it comes to be.
    pub(super) fn compute(
        &mut self,
        at: Place<'a>,
        recipe: Recipe<'a>,
        is_needed: bool,
    ) -> Value<'a> {
        let is_call = matches!(recipe, Recipe::Call(..));
        let thunk = self.defer(at, recipe);
        if is_needed {
            self.heap[thunk].circumstances.is_muted = self.now.is_muted;
            // What a call gives may wait, since the callee has worked out all that is live in it.
            if is_call {
                self.step(thunk)
            } else {
                self.force(&Value::Thunk(thunk))
            };
        }
        Value::Thunk(thunk)
    }

    /// Works a value out as far as that takes no call of the program's own functions, and tells whether that is all.
    pub(super) fn is_within_reach(&mut self, value: &Value<'a>) -> bool {
        let is_reached = |this: &mut Self, thunk: ThunkId| {
            let may_step = this.result_of(thunk).is_some()
                || match &this.heap[thunk].recipe.clone() {
                    Recipe::Member(owner, _) | Recipe::Index(owner, _) | Recipe::Item(owner) => {
                        this.is_within_reach(owner)
                    }
                    Recipe::Binary(_, left, right) => {
                        this.is_within_reach(left) && this.is_within_reach(right)
                    }
                    Recipe::Call(callee, arguments) => {
                        let is_own =
                            |it: &Value<'a>| matches!(it, Value::Function(_) | Value::Class(_));
                        this.is_within_reach(callee)
                            && !this.force(callee).alternatives().iter().any(is_own)
                            && arguments.iter().all(|it| this.is_within_reach(it.value()))
                    }
                    _ => true,
                };
            let next = may_step.then(|| this.step(thunk));
            next.is_some_and(|next| this.is_within_reach(&next))
        };
        value.alternatives().iter().all(|it| match *it {
            Value::Thunk(thunk) => {
                let reach = |this: &mut Self| this.visit(thunk, |this| is_reached(this, thunk));
                self.deeper(reach).flatten().unwrap_or(false)
            }
            _ => true,
        })
    }

    /// The value with no thunk at its top.
    pub(super) fn force(&mut self, value: &Value<'a>) -> Value<'a> {
        let forced = match value {
            Value::Thunk(thunk) => self.deeper(|this| {
                let next = this.step(*thunk);
                let forced = this.visit(*thunk, |this| this.force(&next));
                match (forced.unwrap_or_else(Value::never), &this.heap[*thunk].recipe) {
                    (forced, &Recipe::Declared(_, code, annotation)) => {
                        Value::any_of(forced.alternatives().iter().map(|it| match it {
                            // The first annotation on its way is the most precise, unless it names no class.
                            Value::Unknown(origin) => Value::Declared(*origin, code, annotation),
                            Value::Declared(origin, _, inner) if inner.class.is_none() => {
                                Value::Declared(*origin, code, annotation)
                            }
                            known => known.clone(),
                        }))
                    }
                    (forced, _) => forced,
                }
            }),
            Value::Any(alternatives)
                if alternatives.iter().any(|it| matches!(it, Value::Thunk(_))) =>
            {
                Some(Value::any_of(Vec::from_iter(alternatives.iter().map(|it| self.force(it)))))
            }
            _ => Some(value.clone()),
        };
        forced.unwrap_or(Value::UNKNOWN)
    }

    /// Gives nothing if the thunk is being visited already.
    pub(super) fn visit<T>(
        &mut self,
        thunk: ThunkId,
        run: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if std::mem::replace(&mut self.heap[thunk].is_visited, true) {
            return None;
        }
        let result = run(self);
        self.heap[thunk].is_visited = false;
        Some(result)
    }

    /// What is known of a value without any work.
    pub(super) fn peek(&self, value: &Value<'a>) -> Value<'a> {
        self.peeked(value).clone()
    }

    pub(super) fn peeked<'v>(&'v self, value: &'v Value<'a>) -> &'v Value<'a> {
        let mut current = value;
        // Only a cycle of globals is longer than this.
        for _ in 0..MAX_TRACE_DEPTH {
            let Value::Thunk(thunk) = current else { break };
            current = match (&self.heap[*thunk].state, &self.heap[*thunk].recipe) {
                (State::Done(next), _) | (_, Recipe::Declared(next, ..)) => next,
                _ => break,
            };
        }
        current
    }

    /// Whether it is, or holds, an engine or a template, or a function that leads to one. All that is
    /// done with such a value is done at once.
    pub(super) fn is_live(&self, value: &Value<'a>) -> bool {
        let is_live = |value: &Value<'a>| match value {
            Value::Handle(_) => true,
            Value::Text(_) => self.is_suspect(value),
            Value::Method(method) => self.is_live(&method.0),
            Value::Partial(partial) => self.is_live(&partial.0),
            Value::Map(map) => self.heap[*map].is_live,
            Value::List(list) => self.heap[*list].is_live,
            Value::External(name) => libraries::owner_of(name).is_some(),
            Value::Function(closure) => self.is_wrapper(closure.definition),
            Value::Instance(instance) => {
                let mut methods = instance.class.class.members.iter().filter(|it| it.name == CALL);
                methods.any(|it| it.function().is_some_and(|it| self.leads.has_subject(it)))
            }
            _ => false,
        };
        self.peeked(value)
            .alternatives()
            .iter()
            .any(|it| self.peeked(it).alternatives().iter().any(is_live))
    }

    /// The next form of a thunk's value.
    pub(super) fn step(&mut self, id: ThunkId) -> Value<'a> {
        let thunk = &mut self.heap[id];
        match &thunk.state {
            State::Done(value) => return value.clone(),
            State::Running => return Value::UNKNOWN,
            State::Waiting => thunk.state = State::Running,
        }
        let (recipe, at, circumstances) =
            (thunk.recipe.clone(), thunk.at, thunk.circumstances.clone());
        let (scope, body) = (thunk.scope, self.frames.last().map(|it| it.body));
        let frame = Frame::new(body.filter(|body| body.covers(at)).unwrap_or(at), scope);
        let is_waiting_value = circumstances.is_muted;
        let work_out = |this: &mut Self| {
            let cook = |this: &mut Self| this.in_frame(frame, |this| this.cook(&recipe, at));
            this.deeper(|this| this.under(circumstances, cook)).filter(|_| this.steps > 0)
        };
        let value = if is_waiting_value { self.with_share(work_out) } else { work_out(self) };
        self.heap[id].is_cut_short = value.is_none();
        // Others may need the same name, and have the steps for it.
        if value.is_none()
            && matches!(
                recipe,
                Recipe::Global(_) | Recipe::Import(_) | Recipe::Member(..) | Recipe::Declared(..)
            )
        {
            self.heap[id].state = State::Waiting;
            return Value::UNKNOWN;
        }
        let value = value.unwrap_or(Value::UNKNOWN);
        self.resolve(id, value.clone());
        value
    }

    pub(super) fn resolve(&mut self, thunk: ThunkId, value: Value<'a>) {
        if let Value::Map(map) = value {
            let at = self.heap[thunk].at;
            self.heap[map].made_at.get_or_insert(at);
        }
        self.expose_result(thunk, &value);
        self.heap[thunk].state = State::Done(value.clone());
        self.pass_on_effects(thunk, &value);
    }

    pub(super) fn was_made_in_a_loop(&self, value: &Value<'a>) -> bool {
        let Value::Thunk(thunk) = value else { return false };
        let Thunk { recipe, circumstances, .. } = &self.heap[*thunk];
        let is_of_an_item = match recipe {
            Recipe::Index(Value::Thunk(it), _) => matches!(self.heap[*it].recipe, Recipe::Item(_)),
            _ => false,
        };
        is_of_an_item || circumstances.loops > 0
    }

    /// What a thunk has come to, if it has run.
    pub(super) fn result_of(&self, thunk: ThunkId) -> Option<Value<'a>> {
        match &self.heap[thunk].state {
            State::Done(value) => Some(value.clone()),
            State::Waiting | State::Running => None,
        }
    }

    fn cook(&mut self, recipe: &Recipe<'a>, at: Place<'a>) -> Value<'a> {
        match recipe {
            Recipe::Global(name) => self.global(at.code, name),
            Recipe::Import(specifier) => self.import(at.code, specifier),
            Recipe::Expression(expr) => self.evaluate_global(expr),
            // In Rust a text has a field only once `into` has wrapped it in a struct, which holds just that text.
            Recipe::Member(owner, _)
                if at.code.language == Language::Rust
                    && matches!(self.force(owner), Value::Text(_)) =>
            {
                owner.clone()
            }
            Recipe::Member(owner, name) => self.member(owner, name),
            Recipe::Index(owner, key) => self.index(owner, key),
            Recipe::Item(list) => Value::any_of(self.turns(list).0),
            Recipe::Call(callee, arguments) => self.call_written(callee, arguments, at),
            Recipe::Struct(class, annotation, fields) => {
                self.structure(class, annotation, fields, at)
            }
            Recipe::Joined(parts) => self.concatenate(parts),
            Recipe::Binary(operator, left, right) => self.operate(*operator, left, right),
            Recipe::Declared(value, ..) => value.clone(),
            Recipe::List(items) => {
                let call = self.gather(items, at);
                let is_vague = call.more.is_some();
                self.new_list(call.positional.into_iter().chain(call.more).collect(), is_vague)
            }
            Recipe::Store(parts) => {
                let [owner, key, value] = &**parts;
                self.store(owner, key, value, at);
                Value::Null
            }
            Recipe::Merge { into, from } => {
                let keys = self.keys_of(from);
                self.put_all(*into, keys);
                Value::Null
            }
        }
    }

    /// What the import spells, if the value was written as one.
    pub(super) fn specifier_of(&self, value: &Value<'a>) -> Option<&'a str> {
        let Value::Thunk(thunk) = value else { return None };
        if let Recipe::Import(specifier) = self.heap[*thunk].recipe {
            Some(specifier)
        } else {
            None
        }
    }

    /// The owner and the name, if the value was written as a member of something.
    pub(super) fn as_member(&self, value: &Value<'a>) -> Option<(Value<'a>, &'a str)> {
        let Value::Thunk(thunk) = value else { return None };
        match &self.heap[*thunk].recipe {
            Recipe::Member(owner, name) => Some((owner.clone(), name)),
            _ => None,
        }
    }
}
