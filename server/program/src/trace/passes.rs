//! Decides which entries a pass over the program evaluates, the first time and again.

use indexmap::IndexMap;

use super::journal::{Basis, Part};
use super::leads::address;
use super::tracer::Tracer;
use super::value::{ClassRef, Closure, Definition, Origin, Value};
use crate::code::Place;

#[derive(Default)]
pub(super) struct Passes<'a> {
    /// The functions and classes at the top of their files that have been considered.
    considered: Vec<Value<'a>>,
    /// Those of the functions that have been evaluated, by their addresses. One with no basis gets a second try.
    evaluated: IndexMap<usize, (Closure<'a>, Option<Basis>)>,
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
            self.passes.considered.extend(self.entries.defined.iter().cloned());
            closures.extend(self.take_defined());
            if closures.is_empty() {
                break;
            }
            for closure in std::mem::take(&mut closures) {
                if self.is_concerned(closure.definition) {
                    self.run_outermost_entry(closure);
                }
            }
        }
        self.follow_live_globals();
        self.follow_maps_relied_on();
    }

    /// Whether the function has yet to run, or the latest leads can change what it does.
    fn is_concerned(&mut self, definition: Definition<'a>) -> bool {
        let function = address(definition.function);
        if self.leads.has_latest_in(definition.place()) {
            // Its callers have run it with fewer leads.
            self.journal.change(Part::Function(function));
            return true;
        }
        !self.passes.evaluated.contains_key(&function)
            || definition.class.is_some_and(|it| self.leads.is_latest(&it.class.name))
    }

    /// Goes on with the leads that were found since the last pass.
    pub(super) fn run_entries_with_latest_leads(&mut self) {
        let is_latest = |it: &ClassRef<'a>| self.leads.is_latest(&it.class.name);
        let classes = Vec::from_iter(self.classes.defined.iter().copied().filter(is_latest));
        classes.into_iter().for_each(|class| self.note_changed(class));
        let considered = std::mem::take(&mut self.passes.considered);
        self.entries.defined.extend(considered);
        self.run_entries();
    }

    /// Drops what an earlier evaluation of the function at `place` has recorded.
    fn forget_entry(&mut self, place: Place<'a>) {
        let is_own = |entry: Origin<'a>| entry.is_some_and(|it| place.covers(it.place()));
        self.events.retain(|it| !is_own(it.entry));
        self.hazards.retain(|it| !is_own(it.entry));
        self.entries.unfinished.retain(|it| !place.covers(it.place()));
    }

    /// Evaluates again the functions that have read something which changed after them.
    pub(super) fn run_outdated_entries(&mut self) {
        self.entries.steps_spent = 0;
        for index in 0..self.passes.evaluated.len() {
            let (closure, basis) = &self.passes.evaluated[index];
            if basis.as_ref().is_none_or(|it| self.journal.is_outdated(it)) {
                self.run_outermost_entry(closure.clone());
            }
        }
        self.follow_live_globals();
        self.follow_maps_relied_on();
    }

    fn run_outermost_entry(&mut self, closure: Closure<'a>) {
        let function = address(closure.definition.function);
        let has_run = self.passes.evaluated.contains_key(&function);
        if has_run {
            self.forget_entry(closure.definition.place());
        }
        self.journal.start_entry();
        self.entries.has_lost_a_value = false;
        let known = self.events.len();
        self.run_entry(&closure);
        // The globals that it has worked out meanwhile cost nothing the next time.
        let may_do_better = !has_run && self.entries.has_lost_a_value && self.events.len() > known;
        let basis = Some(self.journal.end_entry()).filter(|_| !may_do_better);
        self.passes.evaluated.insert(function, (closure, basis));
    }
}
