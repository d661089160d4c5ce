//! Renders changed samples, within a budget.

use std::rc::Rc;

use base::limits::{Limit, MAX_BRANCH_SEARCH_WORK};
use base::source::Location;
use indexmap::IndexSet;
use serde_json::Value;

use super::Subject;
use super::change::Change;
use crate::output::RenderError;
use crate::trail::{Trail, Way};

/// What a render costs besides its bytes, and what each fork that it passes does.
const WORK_PER_RENDER: usize = 1000;
const WORK_PER_FORK: usize = 50;
const WORK_PER_COMPILED_BYTE: usize = 10;

/// A given sample with some changes, and how its render went.
pub(super) struct Trial {
    /// The index of that sample.
    pub(super) start: usize,
    pub(super) changes: Vec<Change>,
    pub(super) data: Value,
    pub(super) ways: IndexSet<Way>,
    pub(super) failed_at: Option<Location>,
}

pub(super) struct Trials<'a> {
    pub(super) subject: &'a Subject<'a>,
    pub(super) trail: Trail,
    /// The work that is left. It is counted and not timed, so the samples are the same everywhere.
    pub(super) budget: usize,
}

impl<'a> Trials<'a> {
    pub(super) fn new(subject: &'a Subject<'a>) -> Trials<'a> {
        let trail = Trail::default();
        trail.enter(subject.template);
        Trials { subject, trail, budget: MAX_BRANCH_SEARCH_WORK }
    }

    /// Gives nothing once the budget is spent.
    pub(super) fn run(&mut self, start: usize, changes: Vec<Change>) -> Option<Rc<Trial>> {
        if self.budget == 0 {
            return None;
        }
        let mut data = self.subject.given[start].1.clone();
        changes.iter().for_each(|it| it.apply(&mut data, self.subject.shape.made_up));
        let outcome = (self.subject.render)(&data, &self.trail);
        let (ways, passes) = self.trail.take();
        let output = match &outcome {
            Ok(rendered) => rendered.bytes.len(),
            Err(error) if is_past_a_limit(error) => MAX_BRANCH_SEARCH_WORK / 2,
            Err(_) => 0,
        };
        let work = WORK_PER_RENDER + WORK_PER_FORK * passes + size_of(&data) + output;
        let compiled = if self.subject.compiles_to_render { self.trail.source_bytes() } else { 0 };
        self.budget = self.budget.saturating_sub(work + WORK_PER_COMPILED_BYTE * compiled);
        let failed_at = outcome.err().map(|it| it.location);
        Some(Rc::new(Trial { start, changes, data, ways, failed_at }))
    }

    /// Runs `origin` with more changes.
    pub(super) fn vary(&mut self, origin: &Trial, more: &[Change]) -> Option<Rc<Trial>> {
        self.run(origin.start, [&origin.changes, more].concat())
    }

    /// Drops each change without which the trial still renders and takes the way.
    pub(super) fn minimised(&mut self, mut trial: Rc<Trial>, way: Option<Way>) -> Rc<Trial> {
        let mut index = 0;
        while index < trial.changes.len() && trial.changes.len() > 1 {
            let mut fewer = trial.changes.clone();
            fewer.remove(index);
            match self.run(trial.start, fewer).filter(|it| it.renders() && it.takes(way)) {
                Some(simpler) => trial = simpler,
                None => index += 1,
            }
        }
        trial
    }
}

impl Trial {
    pub(super) fn renders(&self) -> bool {
        self.failed_at.is_none()
    }

    pub(super) fn takes(&self, way: Option<Way>) -> bool {
        way.is_none_or(|it| self.ways.contains(&it))
    }
}

/// Such a render has taken far longer than its output shows.
fn is_past_a_limit(error: &RenderError) -> bool {
    [Limit::Steps, Limit::Output].iter().any(|it| error.message.ends_with(&it.to_string()))
}

fn size_of(value: &Value) -> usize {
    16 + match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(size_of).sum(),
        Value::Object(fields) => fields.values().map(size_of).sum(),
        _ => 0,
    }
}
