//! Which record Loop chooses, and what follows for all issues at once.

use super::super::guide;
use super::conditions::{Conditions, Issue};

/// A record, with the API's defaults for what is missing or refused.
#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    pub(super) slug: String,
    pub(super) conditions: Conditions,
    pub(super) specificity: u8,
    pub(super) project: Option<String>,
}

/// The greatest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub(super) is_of_project: bool,
    pub(super) specificity: u8,
}

impl Record {
    /// `None` if the conditions do not hold.
    pub(super) fn rank(&self, issue: &Issue<'_>) -> Option<Rank> {
        self.conditions.hold_for(issue).then(|| Rank {
            is_of_project: self.project.is_some() && self.project.as_deref() == issue.project,
            specificity: self.specificity,
        })
    }

    /// The end of a message that `rival` is level or ahead, where Loop's guide promises otherwise.
    pub(super) fn note_on_guide(&self, rival: &Record, issue: &Issue<'_>) -> String {
        let is_out_of_scope = rival.project.as_deref().is_some_and(|it| Some(it) != issue.project);
        let is_lifted = |it: &Record| it.rank(issue).is_some_and(|rank| rank.is_of_project);
        if is_out_of_scope {
            format!("; {}", guide::PROJECT_SCOPE)
        } else if self.conditions.count() > rival.conditions.count()
            && is_lifted(self) == is_lifted(rival)
        {
            format!("; {}", guide::SPECIFICITY)
        } else {
            String::new()
        }
    }

    /// If no issue can get this record, those that take its issues: one, if one takes them all.
    pub(super) fn always_beaten_by<'a>(&self, all: &[&'a Record]) -> Option<Vec<&'a Record>> {
        let issues = self.best_chances(self);
        let mut winners: Vec<&Record> =
            issues.iter().map(|issue| self.beaten_by(all, issue)).collect::<Option<_>>()?;
        let takes_all =
            |it: &&&Record| issues.iter().all(|issue| it.rank(issue) > self.rank(issue));
        if let Some(winner) = all.iter().find(takes_all) {
            return Some(vec![winner]);
        }
        winners.sort_by_key(|it| &it.slug);
        winners.dedup_by_key(|it| it.slug.clone());
        Some(winners)
    }

    /// An issue for which this record and `other` share the first place.
    pub(super) fn tie_with<'a>(&'a self, other: &'a Record, all: &[&Record]) -> Option<Issue<'a>> {
        if self.specificity != other.specificity {
            return None;
        }
        self.best_chances(other).into_iter().find(|issue| {
            self.rank(issue) == other.rank(issue) && self.beaten_by(all, issue).is_none()
        })
    }

    /// The issues that both records match and that the fewest other records do. Other projects are
    /// not tried, since they could only add rivals.
    pub(super) fn best_chances<'a>(&'a self, other: &'a Record) -> Vec<Issue<'a>> {
        self.conditions.plainest_issues(&other.conditions, self.project.as_deref())
    }

    fn beaten_by<'a>(&self, all: &[&'a Record], issue: &Issue<'_>) -> Option<&'a Record> {
        let own = self.rank(issue);
        all.iter().copied().find(|rival| rival.rank(issue) > own)
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::super::fields::ISSUE_TYPES;
    use super::*;

    fn sometimes<T: Copy>(rng: &mut Rng, values: &[T]) -> Option<T> {
        (rng.u8(..3) == 0).then(|| values[rng.usize(..values.len())])
    }

    fn record(rng: &mut Rng, index: usize) -> Record {
        let text = |rng: &mut Rng, values: &[&str]| sometimes(rng, values).map(String::from);
        let conditions = Conditions {
            issue_type: text(rng, &ISSUE_TYPES[..2]),
            signal_source: text(rng, &["s", "t"]),
            labels: (0..2).filter_map(|_| text(rng, &["a", "b"])).collect(),
            project: text(rng, &["p", "q"]),
            has_failed_sessions: sometimes(rng, &[false, true]),
            confidence: sometimes(rng, &[0.0, 0.5]),
        };
        let project = text(rng, &["p", "q"]);
        Record { slug: index.to_string(), conditions, specificity: rng.u8(..3), project }
    }

    /// One of each kind that the records above can tell apart.
    fn every_issue() -> Vec<Issue<'static>> {
        let labels: [&[&str]; 4] = [&[], &["a"], &["b"], &["a", "b"]];
        let issue = |n: usize| Issue {
            issue_type: ISSUE_TYPES[n % 3],
            signal_source: [None, Some("s"), Some("t")][n / 3 % 3],
            project: [None, Some("p"), Some("q")][n / 9 % 3],
            confidence: [None, Some(0.0), Some(0.5)][n / 27 % 3],
            labels: labels[n / 81 % 4].iter().copied().collect(),
            has_failed_sessions: n >= 324,
        };
        (0..648).map(issue).collect()
    }

    #[test]
    fn verdicts_agree_with_selection_for_every_issue() {
        let (mut rng, issues) = (Rng::with_seed(9), every_issue());
        let (mut losers, mut ties) = (0, 0);
        for _ in 0..200 {
            let records: Vec<Record> = (0..6).map(|index| record(&mut rng, index)).collect();
            let all: Vec<&Record> = records.iter().collect();
            let first_places = |issue| -> Vec<bool> {
                let ranks: Vec<_> = all.iter().map(|it| it.rank(issue)).collect();
                ranks.iter().map(|it| it.is_some() && Some(it) == ranks.iter().max()).collect()
            };
            let outcomes: Vec<Vec<bool>> = issues.iter().map(first_places).collect();
            for (a, one) in all.iter().enumerate() {
                let never_wins = outcomes.iter().all(|is_first| !is_first[a]);
                assert_eq!(one.always_beaten_by(&all).is_some(), never_wins, "{a} of {all:#?}");
                losers += usize::from(never_wins);
                for (b, other) in all.iter().enumerate().filter(|(b, _)| *b != a) {
                    let tie = outcomes.iter().any(|is_first| is_first[a] && is_first[b]);
                    assert_eq!(one.tie_with(other, &all).is_some(), tie, "{a}, {b} of {all:#?}");
                    ties += usize::from(tie);
                }
            }
        }
        assert!(losers > 50 && ties > 50, "{losers} losers and {ties} ties prove little");
    }
}
