//! Weighs suppressions against the findings of every caller.

use std::collections::{BTreeMap, HashMap, HashSet};

use base::advice::Advice;
use base::finding::{Finding, Fix};
use base::levels::Levels;
use base::rule::Rule;
use base::source::{Location, Span, TemplateId};

use super::Suppression;
use crate::comments::Comments;
use crate::parse::Name;

/// The suppressions that one walk has met.
#[derive(Default)]
pub struct Seen {
    pub all: Vec<Suppression>,
    pub levels: Levels,
    pub style: Option<&'static dyn Comments>,
    /// The walk may have missed findings, so it cannot tell that a suppression has no use.
    pub is_inconclusive: bool,
}

pub struct Suppressions<'a> {
    /// Each comment, with every walk that has met it.
    comments: BTreeMap<(&'a TemplateId, Span), (&'a Suppression, Vec<&'a Seen>)>,
    /// The stretches in which a rule is silenced, sorted and joined.
    silenced: HashMap<(&'a TemplateId, Rule), Vec<Span>>,
}

/// The sorted starts of the findings of each rule in each file.
type Starts<'a> = HashMap<(&'a TemplateId, Rule), Vec<usize>>;

impl<'a> Suppressions<'a> {
    pub fn new(walks: impl Iterator<Item = &'a Seen>) -> Suppressions<'a> {
        let mut comments = BTreeMap::new();
        for seen in walks {
            for it in &seen.all {
                let key = (it.id(), it.comment);
                comments.entry(key).or_insert((it, Vec::new())).1.push(seen);
            }
        }
        let mut silenced: HashMap<_, Vec<Span>> = HashMap::new();
        for (&(path, _), (it, _)) in &comments {
            let rules = it.names.iter().filter_map(|name| Rule::from_name(&name.text));
            for rule in rules.filter(|rule| rule.is_suppressible()) {
                silenced.entry((path, rule)).or_default().push(it.reach);
            }
        }
        for spans in silenced.values_mut() {
            spans.sort();
            spans.dedup_by(|later, first| {
                let is_joined = later.start <= first.end;
                if is_joined {
                    first.end = first.end.max(later.end);
                }
                is_joined
            });
        }
        Suppressions { comments, silenced }
    }

    pub fn silences(&self, finding: &Finding) -> bool {
        let start = finding.location.span.start;
        self.silenced.get(&(finding.location.id(), finding.rule)).is_some_and(|spans| {
            spans
                .get(spans.partition_point(|it| it.end <= start))
                .is_some_and(|it| it.contains(start))
        })
    }

    /// Reports the suppressions in `files` that silence none of `findings`.
    pub fn unused<'f>(
        &self,
        findings: impl Iterator<Item = &'f Finding>,
        files: &HashSet<&TemplateId>,
    ) -> Vec<Finding> {
        if self.comments.is_empty() {
            return Vec::new();
        }
        let mut starts = Starts::new();
        for Finding { rule, location, .. } in findings {
            starts.entry((location.id(), *rule)).or_default().push(location.span.start);
        }
        starts.values_mut().for_each(|starts| starts.sort_unstable());
        let comments = self.comments.iter().filter(|((path, _), _)| files.contains(path));
        let faults = comments.flat_map(|(_, (it, walks))| {
            it.faults(walks, &starts).into_iter().filter_map(|fault| walks[0].levels.apply(fault))
        });
        faults.collect()
    }
}

impl Suppression {
    fn id(&self) -> &TemplateId {
        self.source.id()
    }

    fn faults(&self, walks: &[&Seen], starts: &Starts<'_>) -> Vec<Finding> {
        let fault =
            |span, message: String| Finding::new(Rule::UnusedSuppression, self.at(span), message);
        if self.names.is_empty() {
            let message = "this suppression names no rule, so it silences nothing".to_owned();
            return vec![fault(self.directive, message).with_fixes([self.removal(walks[0])])];
        }
        let is_used = |rule| {
            let starts = starts.get(&(self.id(), rule)).map_or(&[][..], Vec::as_slice);
            let next = starts.get(starts.partition_point(|&start| start < self.reach.start));
            next.is_some_and(|&start| self.reach.contains(start))
        };
        let is_in_doubt = |rule| {
            self.template.as_ref().is_some_and(|it| !it.errors.is_empty())
                || walks.iter().any(|it| it.is_inconclusive || it.levels.is_off(rule))
        };
        let judge = |(index, Name { text, span }): (usize, &Name)| {
            let (finding, is_certain) = match Rule::from_name(text) {
                None => {
                    let advice = Advice::nearest(text, *span, Rule::ALL.iter().map(|it| it.name()));
                    (fault(*span, format!("there is no rule `{text}`")).advised(advice), false)
                }
                Some(rule) if !rule.is_suppressible() => {
                    (fault(*span, format!("`{text}` cannot be suppressed")), false)
                }
                Some(rule) if is_used(rule) || is_in_doubt(rule) => return None,
                Some(_) => (fault(*span, format!("there is no `{text}` to suppress here")), true),
            };
            let fix = self.removal_of_name(index).unwrap_or_else(|| self.removal(walks[0]));
            Some(finding.with_fixes([fix.certain_if(is_certain)]))
        };
        self.names.iter().enumerate().filter_map(judge).collect()
    }

    /// Takes out one of several names, with its separator.
    fn removal_of_name(&self, index: usize) -> Option<Fix> {
        let Name { text, span } = &self.names[index];
        let span = match index.checked_sub(1) {
            // The first name takes the separator after it, which overlaps with that of the second.
            // So the two are never removed at once, and some name is always left.
            Some(before) => Span::new(self.names[before].span.end, span.end),
            None => Span::new(span.start, self.names.get(1)?.span.start),
        };
        Some(Fix::new(format!("Remove `{text}`"), span, ""))
    }

    /// Where the comment's tag has an effect on white space, only its words go.
    fn removal(&self, walk: &Seen) -> Fix {
        let whole = match &self.template {
            Some(template) => walk.style.and_then(|style| style.removal(template, self.comment)),
            None => Some(super::outer::removal(self.source.text(), self.comment)),
        };
        Fix::new("Remove the suppression", whole.unwrap_or(self.directive), "")
    }

    fn at(&self, span: Span) -> Location {
        self.source.at(span)
    }
}
