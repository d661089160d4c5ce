//! The levels that a config gives to rules.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::finding::Finding;
use crate::rule::{Rule, Severity};

/// The last level of a rule counts, and `None` turns it off.
#[derive(Clone, Default)]
pub struct Levels(Arc<Vec<(Rule, Option<Severity>)>>);

impl Levels {
    pub fn set(&mut self, rule: Rule, level: Option<Severity>) {
        Arc::make_mut(&mut self.0).push((rule, level));
    }

    pub fn is_off(&self, rule: Rule) -> bool {
        self.0.iter().rfind(|(it, _)| *it == rule).is_some_and(|(_, level)| level.is_none())
    }

    /// Each rule that has a level, with the word for that level in a config.
    pub fn names(&self) -> Vec<(Rule, &'static str)> {
        let last: BTreeMap<_, _> = self.0.iter().copied().collect();
        last.into_iter().map(|(rule, level)| (rule, level.map_or("off", Severity::name))).collect()
    }

    pub fn apply(&self, finding: Finding) -> Option<Finding> {
        match self.0.iter().rfind(|(rule, _)| *rule == finding.rule) {
            Some(&(_, level)) => Some(finding.with_severity(level?)),
            None => Some(finding),
        }
    }
}
