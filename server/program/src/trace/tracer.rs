//! The state of an evaluation.

use std::rc::Rc;

use base::finding::Finding;
use base::limits::{MAX_STEPS_PER_VALUE, MAX_TRACE_DEPTH, MIN_STEPS_PER_VALUE, with_stack};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::classes::Classes;
use super::data::DataFiles;
use super::entries::Entries;
use super::events::Event;
use super::heap::{Heap, MapId, ScopeId, ThunkId, Variables};
use super::hot::HotPlaces;
use super::journal::{Journal, Part};
use super::leads::{Lead, Leads};
use super::libraries::Hazard;
use super::modules::Module;
use super::passes::Passes;
use super::results::Exposure;
use super::sources::Sources;
use super::unrendered::{Sightings, Suspects};
use super::value::{ClassRef, Definition, Handle, Origin, Value};
use crate::code::{Code, Place};

pub(super) struct Tracer<'t, 'a> {
    pub(super) sources: &'t mut Sources<'a>,
    pub(super) leads: Rc<Leads>,
    pub(super) new_leads: IndexSet<Lead>,
    pub(super) heap: Heap<'a>,
    pub(super) modules: FxHashMap<usize, Module<'a>>,
    pub(super) imports: FxHashMap<(usize, &'a str), Value<'a>>,
    pub(super) classes: Classes<'a>,
    pub(super) entries: Entries<'a>,
    pub(super) passes: Passes<'a>,
    pub(super) journal: Journal,
    /// The operations in the bodies of modules, which no entry repeats.
    pub(super) put_off: Vec<ThunkId>,
    pub(super) events: Vec<Event<'a>>,
    /// The engines of which a program has just one, by their library's name.
    pub(super) singletons: FxHashMap<&'static str, Handle<'a>>,
    /// The tables of helpers, partials and globals, each with its engine.
    pub(super) tables: Vec<(Handle<'a>, MapId)>,
    pub(super) frames: Vec<Frame<'a>>,
    pub(super) now: Circumstances<'a>,
    /// The work that the current entry may still do.
    pub(super) steps: usize,
    /// The part of that which the next waiting value gets. Inside such a value there is none.
    share: Option<usize>,
    /// The work that has been done since leads were last followed.
    pub(super) work: usize,
    /// Only types are wanted now, so nothing is a lead.
    pub(super) is_typing: bool,
    /// The calls that lead to the render whose values are being typed.
    pub(super) typed_calls: Vec<Place<'a>>,
    /// The greatest exposure of a map inside those values.
    pub(super) inner_exposure: Exposure,
    /// The missing files for which the program looks, and without which it goes on.
    pub(super) optional_files: Vec<String>,
    pub(super) data_files: DataFiles,
    /// The values that `replace` may read as templates.
    pub(super) hazards: Vec<Hazard<'a>>,
    /// What the models of libraries have found wrong by themselves.
    pub(super) faults: Vec<Finding>,
    /// In a search for the prompts that are never rendered, the strings that may be such.
    pub(super) suspects: Option<&'t Suspects<'a>>,
    pub(super) sightings: Sightings,
    /// By the address of each file's code.
    pub(super) hot_places: FxHashMap<usize, HotPlaces>,
    depth: usize,
    regions: u32,
}

/// A function or a module that is running.
pub(super) struct Frame<'a> {
    pub(super) body: Place<'a>,
    pub(super) scope: ScopeId,
    pub(super) class: Option<ClassRef<'a>>,
    pub(super) receiver: Option<Value<'a>>,
    pub(super) returned: Vec<Value<'a>>,
    /// The variables as each `break` or `continue` of the innermost loop left them.
    pub(super) skipped: Vec<Variables<'a>>,
    /// The variables that the open blocks hide.
    pub(super) hidden: Vec<(&'a str, Value<'a>)>,
}

/// How the running code was reached. A thunk keeps these for the time when it runs.
#[derive(Clone, Default)]
pub(super) struct Circumstances<'a> {
    /// A stretch of code that runs as a whole or not at all.
    pub(super) region: u32,
    /// An error here would be caught, and the program would go on.
    pub(super) is_forgiving: bool,
    /// What is rendered now is recorded when its own function is evaluated.
    pub(super) is_muted: bool,
    pub(super) loops: u8,
    /// A condition that was not decided stands between the innermost loop and this code.
    pub(super) is_in_branch: bool,
    pub(super) caller: Option<Rc<Caller<'a>>>,
}

/// One of the calls that lead to the running code.
pub(super) struct Caller<'a> {
    pub(super) callee: Definition<'a>,
    /// A callback has none.
    pub(super) site: Option<Site<'a>>,
    pub(super) outer: Option<Rc<Caller<'a>>>,
}

/// A call, and the body of the function around it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Site<'a> {
    pub(super) call: Place<'a>,
    pub(super) body: Place<'a>,
}

/// Why code does not go on to what follows it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exit {
    Raise,
    Return,
    Skip,
    Exhausted,
}

pub(super) type Flow<'a> = Result<Value<'a>, Exit>;

impl<'t, 'a> Tracer<'t, 'a> {
    pub(super) fn new(sources: &'t mut Sources<'a>, leads: Rc<Leads>) -> Tracer<'t, 'a> {
        let (new_leads, heap, modules, imports, classes, entries, events, singletons, frames, now) =
            Default::default();
        Tracer {
            sources,
            leads,
            new_leads,
            heap,
            modules,
            imports,
            classes,
            entries,
            passes: Passes::default(),
            journal: Journal::default(),
            put_off: Vec::new(),
            events,
            singletons,
            tables: Vec::new(),
            frames,
            now,
            steps: 0,
            share: None,
            work: 0,
            is_typing: false,
            typed_calls: Vec::new(),
            inner_exposure: Exposure::Local,
            optional_files: Vec::new(),
            data_files: DataFiles::default(),
            hazards: Vec::new(),
            faults: Vec::new(),
            suspects: None,
            sightings: Sightings::default(),
            depth: 0,
            regions: 0,
            hot_places: FxHashMap::default(),
        }
    }

    pub(super) fn frame(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("code runs in a frame")
    }

    pub(super) fn code(&mut self) -> &'a Code {
        self.frame().body.code
    }

    pub(super) fn in_frame<T>(&mut self, frame: Frame<'a>, run: impl FnOnce(&mut Self) -> T) -> T {
        self.frames.push(frame);
        let result = run(self);
        self.frames.pop();
        result
    }

    pub(super) fn under<T>(
        &mut self,
        circumstances: Circumstances<'a>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.now, circumstances);
        let result = run(self);
        self.now = outer;
        result
    }

    /// Runs code that the program may or may not run.
    pub(super) fn perhaps<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.regions += 1;
        self.under(Circumstances { region: self.regions, ..self.now.clone() }, run)
    }

    /// Runs code that nothing is known to lead to, with steps of its own.
    pub(super) fn apart<T>(&mut self, steps: usize, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.steps, self.share);
        (self.steps, self.share) = (steps, Some(MAX_STEPS_PER_VALUE));
        let result = self.under(Circumstances::default(), |this| this.perhaps(run));
        (self.steps, self.share) = outer;
        result
    }

    /// Lets `run` take at most `steps` of those that are left.
    pub(super) fn within<T>(&mut self, steps: usize, run: impl FnOnce(&mut Self) -> T) -> T {
        let reserve = self.steps.saturating_sub(steps);
        self.steps -= reserve;
        let result = run(self);
        self.steps += reserve;
        result
    }

    /// Works out a value, which may lead deep into the program, without using up the steps of the
    /// function that asks for it. A function with one such value has many, so each failure halves the share.
    pub(super) fn with_share<T>(&mut self, run: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let Some(share) = self.share.take() else { return run(self) };
        // What a library asks for decides what can be checked.
        let steps = if self.entries.is_resolving { MAX_STEPS_PER_VALUE } else { share };
        let gets_all = self.steps >= steps;
        let result = self.within(steps, run);
        let has_failed = gets_all && result.is_none();
        self.entries.has_lost_a_value |= has_failed;
        self.share = Some(if has_failed { (share / 2).max(MIN_STEPS_PER_VALUE) } else { share });
        result
    }

    /// Each call and each forced thunk goes through here. It gives nothing past the limits on depth and work.
    pub(super) fn deeper<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_TRACE_DEPTH {
            self.steps = 0;
        }
        self.spend(1).ok()?;
        self.depth += 1;
        let result = with_stack(|| run(self));
        self.depth -= 1;
        Some(result)
    }

    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Exit> {
        (self.steps, self.work) = (self.steps.saturating_sub(steps), self.work + steps);
        if self.steps == 0 { Err(Exit::Exhausted) } else { Ok(()) }
    }

    /// A change in muted code is noted when that code is evaluated for its own sake.
    pub(super) fn note_change(&mut self, part: Part) {
        if !self.now.is_muted {
            self.journal.change(part);
        }
    }

    /// A map or a list that a lead holds may become live later, or have been built before its items were leads.
    pub(super) fn note_read_of_lead(&mut self, value: &Value<'a>) {
        for alternative in self.peek(value).alternatives() {
            match *self.peeked(alternative) {
                Value::Map(map) => {
                    self.journal.read(Part::Map(map));
                    let items = self.heap[map].keys.known.values().map(|it| &it.value);
                    let items = Vec::from_iter(items.filter(|it| it.may_be_function()).cloned());
                    self.heap[map].is_live |= self.has_live(&items);
                }
                Value::List(list) => {
                    self.journal.read(Part::List(list));
                    let items = self.heap[list].items.iter().filter(|it| it.may_be_function());
                    let items = Vec::from_iter(items.cloned());
                    self.heap[list].is_live |= self.has_live(&items);
                }
                _ => {}
            }
        }
    }

    fn has_live(&mut self, items: &[Value<'a>]) -> bool {
        items.iter().any(|item| {
            self.force_name_of_lead(item);
            self.is_live(item)
        })
    }

    pub(super) fn add_lead(&mut self, lead: Lead) {
        if !self.is_typing && !self.leads.has(&lead) {
            self.new_leads.insert(lead);
        }
    }

    /// Asks for the callers of the function on whose arguments something depends.
    pub(super) fn follow(&mut self, origin: Origin<'a>) {
        if let Some(lead) = origin.and_then(Lead::function) {
            self.add_lead(lead);
        }
    }
}

impl<'a> Frame<'a> {
    pub(super) fn new(body: Place<'a>, scope: ScopeId) -> Frame<'a> {
        let (returned, skipped, hidden) = Default::default();
        Frame { body, scope, class: None, receiver: None, returned, skipped, hidden }
    }
}

impl<'a> Circumstances<'a> {
    /// Whether this code runs for a particular caller, and not as if any might call it.
    pub(super) fn is_asked_for(&self) -> bool {
        self.is_muted || self.callers().any(|it| it.site.is_some())
    }

    /// The innermost first.
    pub(super) fn callers(&self) -> impl Iterator<Item = &Caller<'a>> {
        std::iter::successors(self.caller.as_deref(), |it| it.outer.as_deref())
    }
}
