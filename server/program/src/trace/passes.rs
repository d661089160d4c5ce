//! Decides which entries a pass over the program evaluates, the first time and again.

use indexmap::IndexMap;

use super::journal::Basis;
use super::leads::address;
use super::tracer::Tracer;
use super::value::{ClassRef, Closure, Origin, Value};
use crate::code::{Kind, Name, Place};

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
                let place = closure.definition.place();
                let class = closure.definition.class.map(|it| &it.class.name);
                let is_concerned = |name: &Name| {
                    place.mentions(name)
                        || class == Some(name)
                            && self
                                .passes
                                .evaluated
                                .contains_key(&address(closure.definition.function))
                };
                if self
                    .leads
                    .latest
                    .as_ref()
                    .is_some_and(|(names, _)| !names.iter().any(is_concerned))
                {
                    continue;
                }
                self.run_outermost_entry(closure);
            }
        }
        self.follow_live_globals();
    }

    /// Goes on with leads that were found only after this round began.
    pub(super) fn run_entries_with_latest_leads(&mut self) {
        self.make_latest_leads_hot();
        let is_latest = |it: &ClassRef<'a>| {
            self.leads.latest.as_ref().is_some_and(|(names, _)| names.contains(&it.class.name))
        };
        let classes = Vec::from_iter(self.classes.defined.iter().copied().filter(is_latest));
        classes.into_iter().for_each(|class| self.note_changed(class));
        let considered = std::mem::take(&mut self.passes.considered);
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
