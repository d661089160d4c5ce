//! Evaluates each function that touches an engine or a lead, as if any code might call it.

use std::path::Path;
use std::rc::Rc;

use base::limits::{MAX_STEPS_PER_FUNCTION, MAX_STEPS_PER_ROUND};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::calls::{Argument, Call};
use super::leads::{Lead, address};
use super::thunks::Recipe;
use super::tracer::{Frame, Tracer};
use super::value::{ClassRef, Closure, Definition, Origin, Value};
use crate::code::{Code, Expr, Kind, Language, Member, Name, Place, Role};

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
    /// The current function has rendered or registered something, so what it has consulted matters.
    pub(super) is_fruitful: bool,
    /// The current method has needed a member of an instance that stands for any of its class.
    pub(super) reads_own_class: bool,
    /// A template library is asking for a value, so what is consulted may bear on a render call.
    pub(super) is_resolving: bool,
    /// The functions that ran out of steps.
    pub(super) unfinished: Vec<Definition<'a>>,
    /// The functions and classes that have been defined, but not yet considered.
    defined: Vec<Value<'a>>,
    /// Those at the top of their files that have been.
    considered: Vec<Value<'a>>,
    /// The current function has used something live, and has not just mentioned a namesake of a lead.
    pub(super) has_touched_engine: bool,
    /// The functions at the top of their files that are to be evaluated again.
    evaluated: IndexMap<usize, Closure<'a>>,
    /// The addresses of the functions that have been evaluated.
    have_run: FxHashSet<usize>,
    steps_spent: usize,
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn run_entries(&mut self) {
        let paths = self.leads.latest.as_ref().map_or(&self.leads.files, |(_, files)| files);
        let files = Vec::from_iter(paths.iter().filter_map(|path| self.sources.code(path)));
        for &code in &files {
            self.module_scope(code);
        }
        for &code in &files {
            self.outside_functions(code, |this| this.force_hot_globals(code));
        }
        // Evaluating a function may load a module, which defines more.
        let mut closures = Vec::from_iter(
            files
                .iter()
                .flat_map(|code| self.outside_functions(code, |this| this.detached_methods(code))),
        );
        loop {
            self.entries.considered.extend(self.entries.defined.iter().cloned());
            closures.extend(self.take_defined());
            if closures.is_empty() {
                break;
            }
            for closure in std::mem::take(&mut closures) {
                let place = closure.definition.place();
                let class = closure.definition.class.map(|it| &it.class.name);
                let is_concerned = |name: &Name| {
                    place.mentions(name)
                        || class == Some(name)
                            && self.entries.have_run.contains(&address(closure.definition.function))
                };
                if self
                    .leads
                    .latest
                    .as_ref()
                    .is_some_and(|(names, _)| !names.iter().any(is_concerned))
                {
                    continue;
                }
                let function = address(closure.definition.function);
                if !self.entries.have_run.insert(function) && self.leads.latest.is_some() {
                    self.forget_entry(place);
                }
                self.entries.has_touched_engine =
                    closure.definition.class.is_some_and(|it| self.leads.has_subject(it.class));
                self.run_entry(&closure);
                if self.entries.has_touched_engine {
                    self.entries.evaluated.insert(function, closure);
                }
            }
        }
        self.follow_live_globals();
    }

    /// Goes on with leads that were found only after this round began.
    pub(super) fn run_entries_with_latest_leads(&mut self) {
        self.make_latest_leads_hot();
        let considered = std::mem::take(&mut self.entries.considered);
        self.entries.defined.extend(considered);
        self.run_entries();
    }

    /// Whether a module's body, which has run already, has a call that mentions one of the latest leads.
    pub(super) fn has_passed_call_of_latest_lead(&self) -> bool {
        let Some((names, files)) = &self.leads.latest else { return false };
        let mut modules = self.modules.values().filter(|it| files.contains(it.code.source.path()));
        modules.any(|module| {
            let (mut pending, mut is_found) = (vec![&module.code.body], false);
            while let Some(expr) = pending.pop() {
                let mentions_one = || names.iter().any(|it| module.code.at(expr.span).mentions(it));
                match expr.kind {
                    Kind::Function(_) => {}
                    Kind::Call(..) | Kind::Struct(..) => is_found |= mentions_one(),
                    _ => expr.each_child(&mut |child| pending.push(child)),
                }
            }
            is_found
        })
    }

    /// Drops what an earlier evaluation of the function at `place` has recorded.
    fn forget_entry(&mut self, place: Place<'a>) {
        let is_own = |entry: Origin<'a>| entry.is_some_and(|it| place.covers(it.place()));
        self.events.retain(|it| !is_own(it.entry));
        self.hazards.retain(|it| !is_own(it.entry));
        self.entries.unfinished.retain(|it| !is_own(Some(*it)));
    }

    pub(super) fn run_entries_again(&mut self) {
        self.events.retain(|event| event.entry.is_none());
        self.hazards.retain(|hazard| hazard.entry.is_none());
        (self.entries.steps_spent, self.entries.unfinished) = (0, Vec::new());
        for closure in self.entries.evaluated.clone().into_values() {
            self.run_entry(&closure);
        }
        self.follow_live_globals();
    }

    pub(super) fn outside_functions<T>(
        &mut self,
        code: &'a Code,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let frame = Frame::new(code.at(code.body.span), self.module_scope(code));
        self.apart(MAX_STEPS_PER_FUNCTION, |this| this.in_frame(frame, run).0)
    }

    /// What a module's body renders is recorded once, whichever function first needs the module.
    pub(super) fn as_module_body<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.entries.current.take(), std::mem::take(&mut self.entries.is_resolving));
        let result = run(self);
        (self.entries.current, self.entries.is_resolving) = outer;
        result
    }

    /// Works out the globals that waited although they touch an engine, and imports of leads under other names.
    fn force_hot_globals(&mut self, code: &'a Code) {
        let scope = self.module_scope(code);
        let variables = self.heap[scope].variables.iter();
        let modules =
            variables.filter(|(_, it)| self.is_module_a_lead(code, it)).map(|(name, _)| *name);
        Vec::from_iter(modules).into_iter().for_each(|name| self.make_hot(code, name));
        // One global may make the next one hot.
        for _ in 0..2 {
            let mut waiting =
                Vec::from_iter(self.heap[scope].variables.iter().filter_map(|(name, value)| {
                    match self.peek(value) {
                        Value::Thunk(thunk) => Some((self.heap[thunk].at, *name, thunk)),
                        _ => None,
                    }
                }));
            waiting.sort_by_key(|(at, ..)| at.span);
            for (at, name, thunk) in waiting {
                let is_import = self
                    .as_member(&Value::Thunk(thunk))
                    .is_some_and(|(module, it)| self.is_lead_of(&module, it));
                let is_lazy = matches!(*self.heap[thunk].recipe, Recipe::Expression(_));
                if is_import || is_lazy && self.is_hot(at) {
                    let value = self.force(&Value::Thunk(thunk));
                    if self.is_live(&value) {
                        self.make_hot(code, name);
                    }
                }
            }
        }
    }

    /// Whether the value is a `require` of a module whose `module.exports` is a lead.
    pub(super) fn is_module_a_lead(&self, code: &Code, value: &Value<'a>) -> bool {
        let is_lead = |module: &Path| self.leads.names.contains(name_of_export(module, "default"));
        code.language == Language::TypeScript
            && match self.peek(value) {
                Value::Module(path) => is_lead(&path),
                Value::Thunk(it) => {
                    matches!(*self.heap[it].recipe, Recipe::Import(path) if is_lead(path.as_ref()))
                }
                _ => false,
            }
    }

    fn is_lead_of(&self, module: &Value<'a>, member: &'a str) -> bool {
        let Value::Thunk(module) = module else { return self.leads.names.contains(member) };
        match *self.heap[*module].recipe {
            Recipe::Import(specifier) => {
                self.leads.names.contains(name_of_export(specifier.as_ref(), member))
            }
            _ => self.leads.names.contains(member),
        }
    }

    /// A global that holds something live is a lead, and so is another name for a function that is one.
    fn follow_live_globals(&mut self) {
        let mut leads = Vec::new();
        for module in self.modules.values() {
            for (name, value) in self.heap[module.scope].variables.iter() {
                let is_new_name = match self.peek(value) {
                    Value::External(_) => false,
                    Value::Function(closure) => closure.definition.function.name != *name,
                    _ => true,
                };
                if is_new_name && self.is_live(value) {
                    leads.push((module.code, name_of_export(module.code.source.path(), name)));
                }
            }
        }
        leads.sort_by_key(|(code, name)| (code.source.path(), *name));
        leads.into_iter().for_each(|(code, name)| self.add_lead(Lead::global(code, name)));
    }

    /// Makes a lead of something that the running code relies on, if that code turns out to matter.
    pub(super) fn consult(&mut self, lead: Lead) {
        match self.entries.current {
            _ if !self.entries.is_resolving || self.is_typing => {}
            Some(_) => self.entries.consulted.push(lead),
            None => self.add_lead(lead),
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
    fn take_defined(&mut self) -> Vec<Closure<'a>> {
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
            && self.leads.files.contains(code.source.path())
            && defaults.chain([&function.body]).any(|it| self.is_hot(code.at(it.span)))
    }

    fn detached_methods(&mut self, code: &'a Code) -> Vec<Closure<'a>> {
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

    fn run_entry(&mut self, closure: &Closure<'a>) {
        let definition = closure.definition;
        if self.entries.steps_spent > MAX_STEPS_PER_ROUND {
            return self.entries.unfinished.push(definition);
        }
        let outer = std::mem::take(&mut self.entries.defined);
        self.entries.current = Some(definition);
        (self.entries.consulted, self.entries.is_fruitful, self.entries.reads_own_class) =
            Default::default();
        self.outside_functions(definition.code, |this| {
            let receivers = this.receivers_for(definition);
            let call = Call::unknown(
                definition.place(),
                Some(definition).filter(|it| !it.function.name.is_empty()),
            );
            let result = this.for_receivers(definition, &receivers, |this, receiver| {
                this.invoke(&Closure { receiver: receiver.clone(), ..closure.clone() }, &call)
            });
            if this.is_live(&result) {
                this.follow(Some(definition));
                this.entries.is_fruitful = true;
            }
            this.entries.steps_spent += MAX_STEPS_PER_FUNCTION - this.steps;
            this.entries.unfinished.extend((this.steps == 0).then_some(definition));
        });
        if self.entries.is_fruitful {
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
            self.run_entry(closure);
        }
        (self.entries.current, self.entries.defined) = (None, [outer, of_modules].concat());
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
        Definition { function, class, .. }: Definition<'a>,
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

/// A default export has no name of its own, so it is looked for under that of its module.
fn name_of_export<'n>(module: &'n Path, name: &'n str) -> &'n str {
    let mut stems = module.ancestors().filter_map(|it| it.file_stem()?.to_str());
    stems.find(|it| name == "default" && *it != "index").unwrap_or(name)
}
