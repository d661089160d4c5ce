//! Looks for data that takes each way, one change at a time.

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use base::limits::{
    MAX_BLIND_SEARCH_WORK, MAX_BRANCH_SEARCH_STARTS, MAX_QUICK_TRIES, MAX_SAMPLE_REPAIRS,
};
use indexmap::IndexSet;
use serde_json::Value;

use super::candidates::Candidates;
use super::change::{Change, Place, in_single_items, places_in};
use super::clues::Clues;
use super::trial::{Trial, Trials};
use crate::operand::Step;
use crate::sample::generate::is_blank;
use crate::trail::{ForkKind, Way};

/// The forks before a failure at which a repair tries to go the other way.
const SUSPECTED_FORKS: usize = 4;

/// Each trial that renders and was the first to take some way. The given samples come first.
pub(super) fn explore(trials: &mut Trials<'_>) -> Vec<Rc<Trial>> {
    let starts = 0..trials.subject.given.len().min(MAX_BRANCH_SEARCH_STARTS);
    let starts = Vec::from_iter(starts.filter_map(|start| trials.run(start, Vec::new())));
    let mut search = Search {
        trials,
        found: Vec::new(),
        taken: HashSet::new(),
        goals: Vec::new(),
        hard_goals: Vec::new(),
        is_thorough: false,
        posed: HashSet::new(),
        by_chance: HashMap::new(),
    };
    starts.iter().filter(|it| it.renders()).for_each(|it| search.keep(Rc::clone(it)));
    // Goals are taken from the end, and those of the default sample come first.
    search.goals.sort_by_key(|(_, origin)| std::cmp::Reverse(origin.start));
    if search.found.is_empty() && search.trials.subject.template.errors.is_empty() {
        let repaired = starts.first().and_then(|it| search.repaired(Rc::clone(it), None));
        repaired.into_iter().for_each(|it| search.keep(it));
    }
    search.pursue_all();

    // What is left may well be out of reach, so it must not starve the rest or keep a preview waiting.
    search.trials.budget = search.trials.budget.min(MAX_BLIND_SEARCH_WORK);
    search.is_thorough = true;
    search.goals = search.hard_goals.drain(..).rev().collect();
    search.pursue_all();
    search.sweep_all();
    search.found
}

struct Search<'s, 'a> {
    trials: &'s mut Trials<'a>,
    found: Vec<Rc<Trial>>,
    taken: HashSet<Way>,
    /// The ways that are still to be tried for, each with a trial that gets to its fork.
    goals: Vec<(Way, Rc<Trial>)>,
    /// Those that no natural change has reached.
    hard_goals: Vec<(Way, Rc<Trial>)>,
    /// Far-fetched changes and repairs are tried too.
    is_thorough: bool,
    /// Each goal so far, with the ways that its origin took inside the condition.
    posed: HashSet<(Way, Vec<Way>)>,
    /// Trials that took a way while looking for another. They serve if its own search fails.
    by_chance: HashMap<Way, Rc<Trial>>,
}

impl Search<'_, '_> {
    /// Sets a goal at each fork that the trial leaves one-sided.
    ///
    /// A trial that gets further into `a and b` poses the goal anew, so each operand takes one step.
    fn keep(&mut self, trial: Rc<Trial>) {
        self.taken.extend(&trial.ways);
        let trail = &self.trials.trail;
        for (index, way) in trial.ways.iter().enumerate().rev() {
            if self.taken.contains(&way.opposite()) {
                continue;
            }
            let fork = trail.fork_of(*way);
            let before = trial.ways.as_slice()[..index].iter().rev().copied();
            let parts = before.take_while(|it| trail.fork_of(*it).is_part_of(&fork));
            if self.posed.insert((way.opposite(), parts.collect())) {
                self.goals.push((way.opposite(), Rc::clone(&trial)));
            }
        }
        self.found.push(trial);
    }

    fn pursue_all(&mut self) {
        while let Some((way, origin)) = self.goals.pop().filter(|_| self.trials.budget > 0) {
            if self.taken.contains(&way) {
                continue;
            }
            if let Some(trial) = self.pursue(way, &origin).or_else(|| self.by_chance.remove(&way)) {
                let trial = self.trials.minimised(trial, Some(way));
                self.keep(trial);
            } else if !self.is_thorough {
                self.hard_goals.push((way, origin));
            }
        }
    }

    fn pursue(&mut self, way: Way, origin: &Trial) -> Option<Rc<Trial>> {
        let mut failed = Vec::new();
        let condition = self.trials.trail.fork_of(way).location;
        let mut changes = Candidates::of(self.trials, &condition, &[], &origin.data).all();
        changes.truncate(if self.is_thorough { usize::MAX } else { MAX_QUICK_TRIES });
        let mut changes = VecDeque::from(changes);
        while let Some(change) = changes.pop_front() {
            let trial = self.trials.vary(origin, std::slice::from_ref(&change))?;
            // In all items at once, it has sent the render down an earlier branch. In one it may not.
            let is_diverted = !trial.ways.contains(&way) && !trial.ways.contains(&way.opposite());
            if is_diverted && !is_blank(change.value.as_ref().unwrap_or(&Value::Null)) {
                for place in in_single_items(&change.place, &origin.data).into_iter().rev() {
                    changes.push_front(Change { place, ..change.clone() });
                }
            }
            match (trial.renders(), trial.takes(Some(way))) {
                (true, true) => return Some(trial),
                (true, false) => self.note_chance(&trial),
                (false, true) if self.is_thorough => failed.push(trial),
                (false, _) => {}
            }
        }
        failed.into_iter().take(2).find_map(|it| self.repaired(it, Some(way)))
    }

    fn note_chance(&mut self, trial: &Rc<Trial>) {
        for way in trial.ways.iter().filter(|it| !self.taken.contains(it)) {
            self.by_chance.entry(*way).or_insert_with(|| Rc::clone(trial));
        }
    }

    /// Changes what the failing tag reads, or what led to it, until the render gets to its end.
    fn repaired(&mut self, mut trial: Rc<Trial>, way: Option<Way>) -> Option<Rc<Trial>> {
        let (mut failures, partial_names) = (Vec::new(), (self.trials.subject.partial_names)());
        for _ in 0..MAX_SAMPLE_REPAIRS {
            let failure = trial.failed_at.clone()?;
            let trail = &self.trials.trail;
            let forks =
                trial.ways.iter().rev().take(SUSPECTED_FORKS).map(|it| trail.fork_of(*it).location);
            let suspects = Vec::from_iter(trail.tag_around(&failure).into_iter().chain(forks));
            failures.push(failure);
            let mut furthest: Option<Rc<Trial>> = None;
            let progress =
                |it: &Trial| (it.ways.len(), it.failed_at.as_ref().map(|it| it.span.end));
            for code in &suspects {
                for change in Candidates::of(self.trials, code, &partial_names, &trial.data).all() {
                    let next = self.trials.vary(&trial, &[change])?;
                    match &next.failed_at {
                        _ if !next.takes(way) => {}
                        None => return Some(self.trials.minimised(next, way)),
                        Some(failure) if failures.contains(failure) => {}
                        _ if furthest.as_deref().map(progress) < Some(progress(&next)) => {
                            furthest = Some(next);
                        }
                        _ => {}
                    }
                }
            }
            trial = furthest?;
        }
        None
    }

    /// For the branches that are still missing, tries every value that any tag mentions.
    fn sweep_all(&mut self) {
        let (mut swept, mut next) = (HashSet::new(), 0);
        while let Some(origin) = self.found.get(next).filter(|_| self.trials.budget > 0).cloned() {
            let is_branch = |it: &Way| self.trials.trail.fork_of(*it).kind == ForkKind::Branch;
            let opposites = origin.ways.iter().map(|it| it.opposite());
            let missing =
                Vec::from_iter(opposites.filter(|it| !self.taken.contains(it) && is_branch(it)));
            if missing.iter().any(|it| !swept.contains(it)) {
                self.sweep(&origin, &missing);
                self.pursue_all();
            }
            swept.extend(missing);
            next += 1;
        }
    }

    fn sweep(&mut self, origin: &Trial, missing: &[Way]) -> Option<()> {
        let (shape, trail) = (&self.trials.subject.shape, &self.trials.trail);
        let mut clues = Clues::default();
        missing.iter().for_each(|it| clues.read(trail.fork_of(*it).location.text()));
        let names = clues.names.clone();
        let code =
            Vec::from_iter(trail.all_tags().iter().map(|it| it.text().to_owned())).join("\n");
        clues.read(&code);
        let mut known = places_in(&[&origin.data, shape.made_up]);
        known.retain(|place| {
            place.iter().all(|it| !matches!(it, Step::Key(key) if !code.contains(&**key)))
        });
        // Inside a section, a name may be looked up in a value of which the checker knows nothing.
        let below =
            |owner: &Place| Vec::from_iter(names.iter().map(|it| [&owner[..], it].concat()));
        let guessed = [Place::new()].iter().chain(&known).flat_map(below).collect::<Vec<_>>();
        let none = IndexSet::new();
        let places = known
            .iter()
            .map(|it| (it, &clues.literals))
            .chain(guessed.iter().map(|it| (it, &none)));
        for (place, literals) in places {
            let Some(slot) = shape.slot(place, &origin.data) else { continue };
            for change in [slot.changes(literals), slot.changes_of_sort(literals)].concat() {
                let trial = self.trials.vary(origin, &[change])?;
                let mut new = trial.ways.iter().copied().filter(|it| !self.taken.contains(it));
                if let Some(way) = new.next().filter(|_| trial.renders()) {
                    let trial = self.trials.minimised(trial, Some(way));
                    self.keep(trial);
                }
                if missing.iter().all(|it| self.taken.contains(it)) {
                    return Some(());
                }
            }
        }
        Some(())
    }
}
