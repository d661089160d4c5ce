//! Traces one language: follows leads outwards from the libraries, and then evaluates all that they reach.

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
        // A new lead changes what runs at once, so a round starts afresh.
        let mut tracer = Tracer::new(&mut sources, Rc::clone(&leads));
        tracer.run_entries();
        // The first round sees every file that is known, but nearly always finds leads to more.
        let is_first_of_several = rounds.count == 0 && rounds.may_follow(&tracer);
        if leads.latest.is_some() || is_first_of_several {
            rounds.follow(&mut tracer);
        } else if rounds.settle(&mut tracer) {
            leads = Rc::clone(&tracer.leads);
            break finish(tracer, language);
        }
        leads = tracer.leads;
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

    /// Gives the tracer the leads that it has found. With none, the next round is one of all files.
    fn follow(&mut self, tracer: &mut Tracer<'_, '_>) {
        let mut leads = tracer.leads.for_all_files();
        if self.may_follow(tracer) {
            leads.follow(std::mem::take(&mut tracer.new_leads), tracer.sources);
        }
        self.count += 1;
        self.work += std::mem::take(&mut tracer.work);
        tracer.leads = leads.into();
    }

    /// Completes a round of all files, unless a lead that shows only now calls for a fresh one.
    fn settle(&mut self, tracer: &mut Tracer<'_, '_>) -> bool {
        while self.catch_up(tracer) {
            // A further pass sees what the earlier ones have stored in variables and have constructed.
            tracer.run_outdated_entries();
            if !self.may_follow(tracer) {
                return true;
            }
        }
        false
    }

    /// Evaluates again just the functions that mention a late lead. A module's body cannot run twice.
    fn catch_up(&mut self, tracer: &mut Tracer<'_, '_>) -> bool {
        while self.may_follow(tracer) {
            self.follow(tracer);
            if tracer.has_passed_call_of_latest_lead() {
                tracer.leads = tracer.leads.for_all_files().into();
                return false;
            }
            tracer.run_entries_with_latest_leads();
        }
        true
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
