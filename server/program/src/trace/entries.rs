//! Evaluates each function that touches an engine or a lead, as if any code might call it.

use std::rc::Rc;

use base::limits::{MAX_STEPS_PER_FUNCTION, MAX_STEPS_PER_ROUND};
use rustc_hash::FxHashSet;

use super::calls::{Argument, Call};
use super::heap::MapId;
use super::leads::{Lead, address};
use super::tracer::{Frame, Tracer};
use super::value::{ClassRef, Closure, Definition, Origin, Value};
use crate::code::{Code, Expr, Member, Name, Role};

#[derive(Default)]
pub(super) struct Entries<'a> {
    /// The function that is being evaluated. A module's body is none.
    pub(super) current: Origin<'a>,
    /// The addresses of the functions that a call has been followed into.
    pub(super) called: FxHashSet<usize>,
    /// The names of leads that are used in a way which was not followed.
    pub(super) unfollowed: FxHashSet<Name>,
    /// The classes and globals that the current function has looked into, and that other code may change.
    consulted: Vec<Lead>,
    /// The maps of which a library has asked the current function for all keys.
    copied: Vec<MapId>,
    /// Those of all code that matters.
    pub(super) relied_on: FxHashSet<MapId>,
    /// The current function has rendered or registered something, so what it has consulted matters.
    pub(super) is_fruitful: bool,
    /// The current method has needed a member of an instance that stands for any of its class.
    pub(super) reads_own_class: bool,
    /// A template library is asking for a value, so what is consulted may bear on a render call.
    pub(super) is_resolving: bool,
    /// The functions that ran out of steps.
    pub(super) unfinished: Vec<Definition<'a>>,
    /// The functions and classes that have been defined, but not yet considered.
    pub(super) defined: Vec<Value<'a>>,
    /// A value has run out of steps since the outermost entry began.
    pub(super) has_lost_a_value: bool,
    pub(super) steps_spent: usize,
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn outside_functions<T>(
        &mut self,
        code: &'a Code,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let frame = Frame::new(code.at(code.body.span), self.module_scope(code));
        self.apart(MAX_STEPS_PER_FUNCTION, |this| this.in_frame(frame, run))
    }

    /// What a module's body renders is recorded once, whichever function first needs the module.
    pub(super) fn as_module_body<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.entries.current.take();
        let result = run(self);
        self.entries.current = outer;
        result
    }

    /// Makes a lead of something that the running code relies on, if that code turns out to matter.
    pub(super) fn consult(&mut self, lead: Lead) {
        match self.entries.current {
            _ if !self.entries.is_resolving || self.is_typing => {}
            Some(_) => self.entries.consulted.push(lead),
            None => self.add_lead(lead),
        }
    }

    /// Like [`Tracer::consult`], for a map that may turn out to be shared.
    pub(super) fn rely_on(&mut self, map: MapId) {
        match self.entries.current {
            _ if !self.entries.is_resolving || self.is_typing => {}
            Some(_) => self.entries.copied.push(map),
            None => _ = self.entries.relied_on.insert(map),
        }
    }

    pub(super) fn resolving<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let was_resolving = self.entries.is_resolving;
        self.entries.is_resolving |= !self.now.is_muted;
        let result = run(self);
        self.entries.is_resolving = was_resolving;
        result
    }

    pub(super) fn note_defined(&mut self, value: Value<'a>) -> Value<'a> {
        if !self.now.is_asked_for() {
            self.entries.defined.push(value.clone());
            if let Value::Class(class) = value {
                self.classes.defined.push(class);
            }
        }
        value
    }

    /// The functions among those just defined that are worth evaluating.
    pub(super) fn take_defined(&mut self) -> Vec<Closure<'a>> {
        let mut closures = Vec::new();
        for value in std::mem::take(&mut self.entries.defined) {
            match value {
                Value::Function(closure) => closures.push(Rc::unwrap_or_clone(closure)),
                Value::Class(class) => {
                    closures.extend(
                        class.class.members.iter().filter_map(|it| method(class, class.code, it)),
                    );
                    self.force_hot_fields(class);
                    self.follow_heir(class);
                }
                _ => {}
            }
        }
        closures.retain(|it| self.is_worth_evaluating(it.definition));
        closures
    }

    /// A subclass of a lead is one too, since its instances run the same methods.
    fn follow_heir(&mut self, class: ClassRef<'a>) {
        let is_lead =
            |base: &Expr| base.last_name().is_some_and(|name| self.leads.names.contains(name));
        if class.class.bases.iter().any(is_lead)
            && self
                .outside_functions(class.code, |this| this.lineage(class))
                .iter()
                .any(|it| self.leads.has_subject(it.class))
        {
            self.add_lead(Lead::class(class.code, class.class));
        }
    }

    fn force_hot_fields(&mut self, class: ClassRef<'a>) {
        for member in class.class.members.iter().filter(|it| it.function().is_none()) {
            if member.value.as_ref().is_some_and(|it| self.is_hot(class.code.at(it.span))) {
                self.outside_functions(class.code, |this| this.class_member(class, &member.name));
            }
        }
    }

    fn is_worth_evaluating(&mut self, Definition { code, function, .. }: Definition<'a>) -> bool {
        let has_run = function.name.is_empty() && self.entries.called.contains(&address(function));
        let defaults = function.parameters.iter().filter_map(|it| it.default.as_ref());
        !has_run
            && defaults.chain([&function.body]).any(|it| self.is_hot(code.at(it.span)))
            && self.leads.files.contains(code.source.path())
    }

    pub(super) fn detached_methods(&mut self, code: &'a Code) -> Vec<Closure<'a>> {
        let scope = self.module_scope(code);
        let closure = |(owner, member): &'a (Name, Member)| {
            let definition = Definition { code, function: member.function()?, class: None };
            if !self.is_worth_evaluating(definition) {
                return None;
            }
            let owner = self.global(code, owner);
            let class =
                if let Value::Class(class) = self.force(&owner) { Some(class) } else { None };
            Some(Closure { definition: Definition { class, ..definition }, scope, receiver: None })
        };
        code.detached.iter().filter_map(closure).collect()
    }

    pub(super) fn run_entry(&mut self, closure: &Closure<'a>) {
        let definition = closure.definition;
        if self.entries.steps_spent > MAX_STEPS_PER_ROUND {
            return self.entries.unfinished.push(definition);
        }
        let outer = std::mem::take(&mut self.entries.defined);
        let origin = Some(self.sources.keep(definition));
        self.entries.current = origin;
        (self.entries.consulted, self.entries.copied) = Default::default();
        (self.entries.is_fruitful, self.entries.reads_own_class) = (false, false);
        let result = self.outside_functions(definition.code, |this| {
            let receivers = this.receivers_for(definition);
            let call = this.call_from_anywhere(definition);
            let result = this.for_receivers(origin, &receivers, |this, receiver| {
                this.invoke(&Closure { receiver: receiver.clone(), ..closure.clone() }, &call)
            });
            if this.is_live(&result) {
                this.follow(origin);
                this.entries.is_fruitful = true;
            }
            this.entries.steps_spent += MAX_STEPS_PER_FUNCTION - this.steps;
            this.entries.unfinished.extend((this.steps == 0).then_some(definition));
            result
        });
        // That was no call, which would spare a nameless function its next evaluation.
        if definition.function.name.is_empty() {
            self.entries.called.remove(&address(definition.function));
        }
        if self.entries.is_fruitful {
            self.entries.relied_on.extend(&self.entries.copied);
            std::mem::take(&mut self.entries.consulted)
                .into_iter()
                .for_each(|it| self.add_lead(it));
        }
        let (inner, of_modules): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.entries.defined).into_iter().partition(|it| match it {
                Value::Function(it) => definition.place().covers(it.definition.place()),
                Value::Class(it) => definition.place().covers(it.code.at(it.class.span)),
                _ => false,
            });
        self.entries.defined = inner;
        let mut seen = FxHashSet::default();
        for closure in
            self.take_defined().iter().filter(|it| seen.insert(address(it.definition.function)))
        {
            let known = self.events.len();
            self.run_entry(closure);
            self.follow_if_factory(origin, &result, closure.definition, known);
        }
        (self.entries.current, self.entries.defined) = (None, [outer, of_modules].concat());
    }

    /// A call whose arguments only the callers of the function could tell. Nothing can find those of a nameless one.
    pub(super) fn call_from_anywhere(&self, definition: Definition<'a>) -> Call<'a> {
        let origin = (!definition.function.name.is_empty()).then(|| self.sources.keep(definition));
        Call::unknown(definition.place(), origin)
    }

    fn receivers_for(
        &mut self,
        Definition { function, class, .. }: Definition<'a>,
    ) -> Vec<Option<Value<'a>>> {
        let Some(class) = class.filter(|_| function.receiver.is_some()) else { return vec![None] };
        match function.role {
            Role::Constructor => {
                let fields = self.new_map(Default::default());
                vec![Some(Value::Instance(super::value::Instance {
                    class,
                    fields,
                    is_generic: true,
                }))]
            }
            Role::Static => {
                self.entries.reads_own_class = true;
                let classes = self.family_of(class).into_iter();
                classes.map(|it| Some(Value::Class(it))).collect()
            }
            _ => {
                let mut instances = self.instances_of(class);
                // An heir that has its own version of the method does not run this one, unless through `super`.
                instances.retain(|it| {
                    let mut nearer = Vec::from_iter(
                        self.lineage(it.class).iter().copied().take_while(|it| *it != class),
                    )
                    .into_iter();
                    !nearer.any(|it| it.class.members.iter().any(|it| it.name == function.name))
                });
                instances.into_iter().map(|it| Some(Value::Instance(it))).collect()
            }
        }
    }

    /// Notes a lead that is called on something unknown, or that is passed on as a value.
    pub(super) fn note_unfollowed(
        &mut self,
        written: &'a Expr,
        callee: &Value<'a>,
        arguments: &[Argument<'a>],
    ) {
        let is_unknown =
            self.peek(callee).alternatives().iter().any(|it| matches!(it, Value::Unknown(_)));
        self.entries.unfollowed.extend(written.last_name().filter(|_| is_unknown).cloned());
        for argument in arguments {
            if let Value::Function(closure) = self.peek(argument.value()) {
                self.entries.unfollowed.insert(closure.definition.function.name.clone());
            }
        }
    }

    /// Whether the calls of a function that were followed are all that the program has.
    pub(super) fn are_callers_known(
        &self,
        &Definition { function, class, .. }: &Definition<'a>,
    ) -> bool {
        let name = class
            .filter(|_| function.role == Role::Constructor)
            .map_or(&function.name, |it| &it.class.name);
        self.entries.called.contains(&address(function))
            && !self.entries.unfollowed.contains(name)
            && !self.leads.abandoned.contains(name)
    }
}

fn method<'a>(class: ClassRef<'a>, code: &'a Code, member: &'a Member) -> Option<Closure<'a>> {
    let definition = Definition { code, function: member.function()?, class: Some(class) };
    Some(Closure { definition, scope: class.scope, receiver: None })
}
