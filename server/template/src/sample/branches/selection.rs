//! Keeps the few trials that show something, and names them.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use base::limits::{MAX_BRANCH_SEARCH_WORK, MAX_SEPARATE_BRANCH_SAMPLES};
use indexmap::IndexSet;
use serde_json::Value;

use super::change::Change;
use super::trial::{Trial, Trials};
use crate::operand::Use;
use crate::trail::{ForkKind, Trail, Way};

/// A name spells out this many changes, and counts the rest.
const CHANGES_IN_NAME: usize = 3;

/// A trial, and the branches that it is kept for.
struct Pick {
    trial: Rc<Trial>,
    shows: Vec<Way>,
}

pub(super) fn select(trials: &mut Trials<'_>, found: &[Rc<Trial>]) -> Vec<(String, Value)> {
    let mut picks = needed(&trials.trail, found);
    let surplus = picks.split_off(picks.len().min(MAX_SEPARATE_BRANCH_SAMPLES));
    trials.budget = MAX_BRANCH_SEARCH_WORK / 2;
    picks.extend(combined(trials, surplus));

    let given = &trials.subject.given;
    let mut names: HashSet<String> = given.iter().map(|(name, _)| (*name).to_owned()).collect();
    let named = |Pick { trial, .. }: Pick| {
        let start = (trial.start > 0).then(|| given[trial.start].0);
        let [short, exact] = [false, true].map(|is_exact| name_of(&trial, start, is_exact));
        let numbered = (2..).map(|number| format!("{exact} ({number})"));
        let mut choices = [short, exact.clone()].into_iter().chain(numbered);
        (choices.find(|it| names.insert(it.clone())).unwrap_or_default(), trial.data.clone())
    };
    picks.into_iter().map(named).collect()
}

/// The changed trials without which a branch would be missing, or be shown by a less simple one.
fn needed(trail: &Trail, found: &[Rc<Trial>]) -> Vec<Pick> {
    let all: IndexSet<Way> = found.iter().flat_map(|it| &it.ways).copied().collect();
    let forks = Vec::from_iter(all.iter().map(|it| trail.fork_of(*it)));
    // The operands of a condition were only steps on the way to its branches.
    let is_branch = |index: usize| {
        forks[index].kind == ForkKind::Branch || !forks.iter().any(|it| forks[index].is_part_of(it))
    };
    let mut branches: HashSet<Way> =
        (0..all.len()).filter(|it| is_branch(*it)).map(|it| all[it]).collect();

    let mut picks = Vec::new();
    for trial in found {
        let shows = Vec::from_iter(trial.ways.iter().copied().filter(|it| branches.remove(it)));
        if !shows.is_empty() && !trial.changes.is_empty() {
            picks.push(Pick { trial: Rc::clone(trial), shows });
        }
    }
    let mut order = Vec::from_iter(0..picks.len());
    order.sort_by_key(|it| Reverse(picks[*it].trial.changes.len()));
    for index in order {
        let heir_of = |way: &Way| {
            (0..picks.len()).find(|other| {
                let Pick { trial, shows } = &picks[*other];
                *other != index
                    && !shows.is_empty()
                    && trial.changes.len() <= picks[index].trial.changes.len()
                    && trial.ways.contains(way)
            })
        };
        let heirs: Option<Vec<usize>> = picks[index].shows.iter().map(heir_of).collect();
        if let Some(heirs) = heirs {
            for (way, heir) in std::mem::take(&mut picks[index].shows).into_iter().zip(heirs) {
                picks[heir].shows.push(way);
            }
        }
    }
    picks.retain(|it| !it.shows.is_empty());
    picks
}

/// Joins each pick with the first earlier one where neither hides what the other shows.
fn combined(trials: &mut Trials<'_>, picks: Vec<Pick>) -> Vec<Pick> {
    let mut groups: Vec<Pick> = Vec::new();
    'picks: for pick in picks {
        for group in groups.iter_mut().filter(|it| it.trial.start == pick.trial.start) {
            let is_new = |it: &&Change| !group.trial.changes.contains(it);
            let more = Vec::from_iter(pick.trial.changes.iter().filter(is_new).cloned());
            let shows = [&group.shows[..], &pick.shows].concat();
            let shows_all =
                |it: &Rc<Trial>| it.renders() && shows.iter().all(|way| it.ways.contains(way));
            if let Some(trial) = trials.vary(&group.trial, &more).filter(shows_all) {
                *group = Pick { trial, shows };
                continue 'picks;
            }
        }
        groups.push(pick);
    }
    groups
}

/// Whether a search could give a sample this name, in a template with these `uses`. Such a name tells
/// of a change, so it has several words or an `=`, and mentions a value that the template reads.
pub fn may_be_name(name: &str, uses: impl FnOnce() -> Arc<Vec<Use>>) -> bool {
    let is_mentioned = |it: &Use| it.path.keys().next().is_none_or(|key| name.contains(key));
    name.contains([' ', '=']) && uses().iter().any(is_mentioned)
}

/// `start` names the sample that was changed, unless that is the default.
fn name_of(trial: &Trial, start: Option<&str>, is_exact: bool) -> String {
    let count = trial.changes.len();
    let spelled = if count > CHANGES_IN_NAME { CHANGES_IN_NAME - 1 } else { count };
    let changes = trial.changes[..spelled].iter().map(|it| it.describe(is_exact));
    let name = Vec::from_iter(start.map(str::to_owned).into_iter().chain(changes)).join(", ");
    if spelled == count { name } else { format!("{name} and {} more", count - spelled) }
}
