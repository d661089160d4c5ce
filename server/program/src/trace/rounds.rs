//! Traces one language: evaluates what touches a library, and follows leads outwards from there.

use std::rc::Rc;
use std::sync::Arc;

use base::limits::{MAX_SEARCH_ROUNDS, MAX_STEPS_PER_SEARCH};
use db::{Snapshot, side_by_side};

use super::leads::Leads;
use super::retrace::Route;
use super::sources::{Sources, Store};
use super::tracer::Tracer;
use super::unrendered::find_unrendered;
use super::{Project, Trace};
use crate::code::{Code, Language};

/// How often leads have been followed so far, and the work that finding them took.
#[derive(Default)]
struct Rounds {
    count: usize,
    work: usize,
}

pub(super) fn trace_language(snapshot: &Snapshot, project: &Project, language: Language) -> Trace {
    let (store, mut rounds) = (Store::default(), Rounds::default());
    let mut sources = Sources::new(snapshot, project, &store);
    let mut leads = Rc::new(Leads::start(&mut sources, language));
    let (trace, other_codes) = loop {
        let mut tracer = Tracer::new(&mut sources, leads);
        tracer.run_entries();
        let is_settled = rounds.settle(&mut tracer);
        leads = Rc::new(tracer.leads.for_all_files());
        if is_settled {
            break finish(tracer, language);
        }
    };
    let leads = Rc::unwrap_or_clone(leads);
    let codes = store.codes.into_vec().into_iter().chain(other_codes);
    let codes = codes.map(|it| (it.source.path().to_owned(), it)).collect();
    Trace { routes: vec![Route { leads, codes }], ..trace }
}

impl Rounds {
    fn may_follow(&self, tracer: &Tracer<'_, '_>) -> bool {
        tracer.leads.would_follow(&tracer.new_leads)
            && self.count < MAX_SEARCH_ROUNDS
            && self.work < MAX_STEPS_PER_SEARCH
    }

    /// Follows leads until none is new. Tells whether that worked, or the trace has to start afresh with them.
    fn settle(&mut self, tracer: &mut Tracer<'_, '_>) -> bool {
        loop {
            while self.may_follow(tracer) {
                self.follow(tracer);
                if !tracer.run_what_was_put_off() {
                    return false;
                }
                tracer.run_entries_with_latest_leads();
            }
            tracer.run_outdated_entries();
            if !self.may_follow(tracer) {
                break;
            }
        }
        let late_keys = tracer.more_late_keys().filter(|_| self.count < MAX_SEARCH_ROUNDS);
        let Some(late_keys) = late_keys else { return true };
        self.count += 1;
        Rc::make_mut(&mut tracer.leads).late_keys = late_keys;
        false
    }

    /// Gives the tracer the leads that it has found.
    fn follow(&mut self, tracer: &mut Tracer<'_, '_>) {
        let mut leads = tracer.leads.for_all_files();
        leads.follow(std::mem::take(&mut tracer.new_leads), tracer.sources);
        self.count += 1;
        self.work += std::mem::take(&mut tracer.work);
        tracer.leads = leads.into();
        tracer.make_latest_leads_hot();
    }
}

/// Also gives the files that only the search for unrendered prompts has read.
fn finish(mut tracer: Tracer<'_, '_>, language: Language) -> (Trace, Vec<Arc<Code>>) {
    let (snapshot, project) = (tracer.sources.snapshot, tracer.sources.project);
    let rendered = tracer.rendered_strings();
    let search = || {
        let store = Store::default();
        let faults =
            find_unrendered(&mut Sources::new(snapshot, project, &store), language, &rendered);
        (faults, store.codes.into_vec())
    };
    let (mut trace, (faults, codes)) = side_by_side(|| tracer.report(), search);
    trace.faults.extend(faults);
    (trace, codes)
}
