//! Sorts the needs of a template by the place in the data that they are about.

use std::collections::HashMap;

use base::limits::{Budget, MAX_GUESSING_ROUNDS};
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::super::generate::MAP_KEYS;
use crate::checker::{Demand, Need, Sort};
use crate::operand::{DataPath, Step};

/// A tree of all paths. Computed values hang from the root, beside the names of the context.
pub(super) struct Places {
    nodes: Vec<Node>,
    budget: Budget,
    /// A value that a long template uses a hundred times passes its sort on as often, and its place
    /// has as many nodes. So what it passes is kept until a new demand may change that.
    passed: HashMap<DataPath, Passed>,
}

/// What a place passes on to those that it becomes or matches.
#[derive(Clone, Copy)]
struct Passed {
    sort: Option<Sort>,
    /// Some demand names that sort, so a further wish for it changes nothing.
    is_asked: bool,
    asks_for_list: bool,
}

#[derive(Default)]
struct Node {
    children: IndexMap<Step, usize>,
    /// The computed values that this one becomes.
    becomes: Vec<usize>,
    demands: Vec<(Demand, bool)>,
}

/// One place in the data: the nodes of all the paths that can stand for it.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Place(IndexSet<usize>);

impl Places {
    pub(super) fn new(needs: Vec<Need>) -> Places {
        let (nodes, budget) = (vec![Node::default()], Budget::default());
        let mut places = Places { nodes, budget, passed: HashMap::new() };
        let mut relations = Vec::new();
        for need in needs {
            let node = places.node(&need.path);
            match &need.demand {
                Demand::Exists => {}
                Demand::Becomes(other) => {
                    let other = places.node(other);
                    places.nodes[node].becomes.push(other);
                    relations.push(need);
                }
                Demand::Matches(_) | Demand::KeyOf(_) => relations.push(need),
                _ => places.nodes[node].demands.push((need.demand, need.is_firm)),
            }
        }
        for round in 0..MAX_GUESSING_ROUNDS {
            for Need { path, demand, .. } in &relations {
                match demand {
                    Demand::Matches(other) => places.pass_sort(other, path),
                    Demand::Becomes(other) => places.pass_sort(path, other),
                    Demand::KeyOf(owner) if round == 1 => places.choose_key(path, owner),
                    _ => {}
                }
            }
        }
        places
    }

    pub(super) fn root(&self) -> Place {
        Place([0].into())
    }

    /// The place that any of `steps` leads to. Once the budget is spent, nothing is known of any.
    pub(super) fn inside(&mut self, place: &Place, steps: &[Step]) -> Place {
        let children = place.0.iter().map(|&node| &self.nodes[node].children);
        let found = children.flat_map(|all| steps.iter().filter_map(|step| all.get(step)));
        let mut nodes: IndexSet<usize> = found.copied().collect();
        let (mut next, mut work) = (0, place.0.len());
        while let Some(node) = nodes.get_index(next).map(|&node| &self.nodes[node]) {
            nodes.extend(&node.becomes);
            work += 1 + node.becomes.len() + node.demands.len() + node.children.len();
            next += 1;
        }
        self.budget.spend(work).map(|()| Place(nodes)).unwrap_or_default()
    }

    /// The steps that templates take from `place`, each once.
    pub(super) fn steps(&self, place: &Place) -> IndexSet<Step> {
        let steps = place.0.iter().flat_map(|&node| self.nodes[node].children.keys());
        steps.filter(|step| !matches!(step, Step::Computed(_))).cloned().collect()
    }

    /// Each demand, and whether it is firm.
    pub(super) fn demands(&self, place: &Place) -> impl Iterator<Item = &(Demand, bool)> {
        place.0.iter().flat_map(|&node| &self.nodes[node].demands)
    }

    pub(super) fn asks_for(&self, place: &Place, sort: Sort) -> bool {
        self.demands(place).any(|(demand, _)| matches!(demand, Demand::Sort(it) if *it == sort))
    }

    /// The sort that meets the most needs.
    pub(super) fn sort(&self, place: &Place) -> Option<Sort> {
        use Sort::{Boolean, Fraction, Integer, List, Mapping, Set, Text, Time};
        let is_firm = |sort: &Sort| {
            self.demands(place).any(|it| matches!(it, (Demand::Sort(it), true) if it == sort))
        };
        let is_asked = |sort: &Sort| self.asks_for(place, *sort);
        let steps = self.steps(place);
        let has_items = steps.iter().any(|step| !matches!(step, Step::Key(_)));
        let has_only_keys = !steps.is_empty() && !has_items;
        let is_method = |step: &Step| {
            self.demands(place).any(|it| matches!((it, step), ((Demand::Method(name), _), Step::Key(key)) if name == key))
        };
        if (is_firm(&Time) || has_only_keys && is_asked(&Time)) && steps.iter().all(is_method) {
            return Some(Time);
        }
        ([Set, Mapping, List].into_iter().find(is_firm))
            .or(has_only_keys.then_some(Mapping))
            .or_else(|| [Integer, Fraction, Text].into_iter().find(is_firm))
            .or_else(|| [Mapping, List].into_iter().find(is_asked))
            .or(has_items.then_some(List))
            .or_else(|| [Integer, Fraction, Text, Boolean].into_iter().find(is_asked))
    }

    /// The values that a place of this sort must have, or else those that suit it.
    pub(super) fn examples(&self, place: &Place, sort: Sort, are_firm: bool) -> IndexSet<Value> {
        let fits = |it: Sort| it == sort || it == Sort::Integer && sort == Sort::Fraction;
        let examples = self.demands(place).filter_map(|demand| match demand {
            (Demand::Example(value), is_firm) if *is_firm == are_firm => Some(value),
            _ => None,
        });
        examples.filter(|value| Sort::of_value(value).is_some_and(fits)).cloned().collect()
    }

    fn node(&mut self, path: &DataPath) -> usize {
        path.steps().iter().fold(0, |node, step| {
            let new = self.nodes.len();
            let child = *self.nodes[node].children.entry(step.clone()).or_insert(new);
            if child == new {
                self.nodes.push(Node::default());
            }
            child
        })
    }

    fn place(&mut self, path: &DataPath) -> Place {
        let root = self.root();
        path.steps().iter().fold(root, |place, step| match step {
            Step::Position(_) => self.inside(&place, &[step.clone(), Step::Item]),
            _ => self.inside(&place, std::slice::from_ref(step)),
        })
    }

    fn sort_at(&mut self, path: &DataPath) -> Option<Sort> {
        let place = self.place(path);
        self.sort(&place)
    }

    fn add(&mut self, path: &DataPath, demand: Demand, is_firm: bool) {
        let (count, node) = (self.nodes.len(), self.node(path));
        let is_wish = !is_firm && count == self.nodes.len();
        self.passed.retain(|_, passed| {
            let is_same_sort = matches!(demand, Demand::Sort(it) if passed.sort == Some(it));
            is_wish && is_same_sort && passed.is_asked
        });
        self.nodes[node].demands.push((demand, is_firm));
    }

    fn passed_by(&mut self, path: &DataPath) -> Passed {
        if let Some(known) = self.passed.get(path) {
            return *known;
        }
        let place = self.place(path);
        let sort = self.sort(&place);
        let is_asked = sort.is_some_and(|it| self.asks_for(&place, it));
        let passed = Passed { sort, is_asked, asks_for_list: self.asks_for(&place, Sort::List) };
        self.passed.insert(path.clone(), passed);
        passed
    }

    fn pass_sort(&mut self, from: &DataPath, to: &DataPath) {
        let source = self.passed_by(from);
        let Some(sort) = source.sort.filter(|sort| *sort != Sort::Mapping) else { return };
        // These two go before the number that a subtraction would otherwise need.
        if matches!(sort, Sort::Time | Sort::Set) {
            return self.add(to, sort.into(), true);
        }
        let target = self.place(to);
        // Having items does not yet tell a list from a mapping.
        let settles_list = self.sort(&target) == Some(Sort::List)
            && !self.asks_for(&target, Sort::List)
            && source.asks_for_list;
        if settles_list || self.sort(&target).is_none() {
            self.add(to, sort.into(), false);
        }
    }

    /// Makes `owner[key]` find something.
    fn choose_key(&mut self, key: &DataPath, owner: &DataPath) {
        let place = self.place(owner);
        let is_number = self.sort_at(key).is_some_and(Sort::is_number);
        let is_list = self.sort(&place) == Some(Sort::List) && self.asks_for(&place, Sort::List);
        if is_number || is_list {
            self.add(key, Sort::Integer.into(), true);
            // Generated integers count from 1, so the first two items are not enough.
            let (owner, third) = (self.node(owner), self.nodes.len());
            self.nodes.push(Node::default());
            self.nodes[owner].children.entry(Step::Position(2)).or_insert(third);
            self.passed.clear();
        } else {
            self.add(owner, Sort::Mapping.into(), false);
            for name in MAP_KEYS {
                self.add(key, Demand::Example(name.into()), true);
            }
        }
    }
}

impl Place {
    pub(super) fn is_unused(&self) -> bool {
        self.0.is_empty()
    }
}
