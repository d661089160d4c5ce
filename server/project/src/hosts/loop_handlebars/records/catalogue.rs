//! The records of one config, which stands for one Loop, and the mistakes that they make together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::Arc;

use base::finding::{Finding, Severity};
use base::limits::MAX_RANKED_RECORDS;
use base::rule::Rule;
use base::source::{Location, Span};
use db::{Ignored, Snapshot};

use super::conditions::Issue;
use super::files::{is_loop_entry, is_loop_record, loop_record_path};
use super::ranking::Record;
use super::reader::Reading;
use crate::binding::Companion;
use crate::config::config_for;
use crate::hosts::loop_handlebars::records::files::is_loop_template;

pub(in super::super) fn companion(snapshot: &Snapshot, path: &Path) -> Option<Companion> {
    let config = config_for(snapshot, is_loop_record(path).then_some(path)?)?;
    if !config.entries.iter().any(is_loop_entry) || !snapshot.has_file(path) {
        return None;
    }
    let catalogue = Catalogue::of(snapshot, &config.root);
    let templates = catalogue.templates.get(path).cloned().unwrap_or_else(|| {
        // The catalogue leaves out what Git ignores.
        let files = snapshot.files_below(path.parent().unwrap_or(path), Ignored::Keep);
        let is_own = |it: &&PathBuf| loop_record_path(it) == path && is_loop_template(snapshot, it);
        files.iter().filter(is_own).cloned().collect()
    });
    let mut findings = Reading::of(snapshot, path).findings.clone();
    findings.extend(catalogue.findings.get(path).into_iter().flatten().cloned());
    if templates.is_empty()
        && let Ok(source) = snapshot.source(path)
    {
        let message =
            "this record has no template: no `loop-handlebars` template beside it has its name";
        findings.push(Finding::new(Rule::IgnoredFile, source.at(Span::default()), message));
    }
    Some(Companion { findings, templates: templates.into_iter().map(Into::into).collect() })
}

#[derive(Default)]
struct Catalogue {
    /// By the path of their record.
    templates: BTreeMap<PathBuf, Vec<PathBuf>>,
    findings: HashMap<PathBuf, Vec<Finding>>,
}

/// A record, and where its slug is.
type Placed<'a> = (&'a Record, &'a Location);

impl Catalogue {
    fn of(snapshot: &Snapshot, root: &Path) -> Arc<Catalogue> {
        snapshot.remember(root, |snapshot, root| {
            let mut catalogue = Catalogue::default();
            let is_here =
                |path: &Path| config_for(snapshot, path).is_some_and(|it| *it.root == *root);
            for path in snapshot.files_below(root, Ignored::Skip).iter() {
                if is_loop_template(snapshot, path) && is_here(path) {
                    catalogue
                        .templates
                        .entry(loop_record_path(path))
                        .or_default()
                        .push(path.clone());
                }
            }
            catalogue.templates.retain(|record, _| snapshot.has_file(record));
            let readings =
                Vec::from_iter(catalogue.templates.keys().map(|it| Reading::of(snapshot, it)));
            for finding in catalogue.mistakes(&readings, root) {
                let path = finding.location.path().to_owned();
                catalogue.findings.entry(path).or_default().push(finding);
            }
            catalogue
        })
    }

    fn mistakes(&self, readings: &[Arc<Reading>], root: &Path) -> Vec<Finding> {
        // A slug belongs to a template, and `a.hbs` and `a.md` have the same record.
        let mut users: BTreeMap<&str, Vec<(&Path, &Location, &Reading)>> = BTreeMap::new();
        for (reading, templates) in readings.iter().zip(self.templates.values()) {
            if let Some(at) = &reading.slug_at {
                let uses = templates.iter().map(|template| (template.as_path(), at, &**reading));
                users.entry(&reading.record.slug).or_default().extend(uses);
            }
        }
        let (mut findings, mut sound) = (Vec::new(), Vec::new());
        for (slug, users) in users {
            if let [(_, at, reading)] = users[..] {
                if !reading.findings.iter().any(Finding::is_error) {
                    sound.push((&reading.record, at));
                }
                continue;
            }
            for (index, &(_, at, _)) in users.iter().enumerate() {
                let (other, ..) = users[usize::from(index == 0)];
                let other = other.strip_prefix(root).unwrap_or(other).display();
                let message = format!(
                    "`{other}` has the slug `{slug}` too, and Loop refuses a repeated slug"
                );
                findings.push(Finding::new(Rule::InvalidRecord, at.clone(), message));
            }
        }
        findings.extend(rivalries(sound));
        findings
    }
}

fn rivalries(mut records: Vec<Placed<'_>>) -> Vec<Finding> {
    if let Some(&(_, at)) = records.get(MAX_RANKED_RECORDS) {
        let message =
            format!("past the limit of {MAX_RANKED_RECORDS} records, their ranks are not compared");
        return vec![
            Finding::new(Rule::LimitExceeded, at.clone(), message).with_severity(Severity::Hint),
        ];
    }
    records.sort_by_key(|(record, _)| Reverse(record.specificity));
    let all: Vec<&Record> = records.iter().map(|(record, _)| *record).collect();
    let verdict = |&(record, at): &Placed<'_>| {
        if let Some(winners) = record.always_beaten_by(&all) {
            return Some(Finding::new(
                Rule::NeverChosen,
                at.clone(),
                never_chosen(record, &winners),
            ));
        }
        let mut others = all.iter().filter(|other| !ptr::eq(**other, record));
        let (other, issue) = others.find_map(|it| Some((it, record.tie_with(it, &all)?)))?;
        let notes = [record.note_on_guide(other, &issue), other.note_on_guide(record, &issue)];
        let note = notes.into_iter().find(|note| !note.is_empty()).unwrap_or_default();
        let message = format!(
            "`{}` and `{}` tie at specificity {} for {}, so Loop may choose either; give one a higher `specificity`{note}",
            record.slug,
            other.slug,
            record.specificity,
            describe(&issue)
        );
        Some(Finding::new(Rule::SelectionTie, at.clone(), message))
    };
    records.iter().filter_map(verdict).collect()
}

fn never_chosen(loser: &Record, winners: &[&Record]) -> String {
    let cause = match winners {
        [winner] if winner.specificity > loser.specificity => format!(
            "`{}` matches all its issues, and has specificity {} against {}",
            winner.slug, winner.specificity, loser.specificity
        ),
        [winner] => {
            format!("`{}` matches all its issues, and ranks first by its `projectId`", winner.slug)
        }
        _ => {
            let slugs = Vec::from_iter(winners.iter().map(|it| it.slug.as_str()));
            format!("for each of its issues, one of `{}` ranks higher", slugs.join("`, `"))
        }
    };
    let issues = loser.best_chances(loser);
    let mut notes = winners.iter().filter_map(|winner| {
        let taken = issues.iter().find(|issue| winner.rank(issue) > loser.rank(issue))?;
        Some(loser.note_on_guide(winner, taken))
    });
    let note = notes.find(|note| !note.is_empty()).unwrap_or_default();
    format!("Loop never chooses `{}`: {cause}{note}", loser.slug)
}

fn describe(issue: &Issue<'_>) -> String {
    let mut traits = Vec::from_iter(issue.signal_source.map(|it| format!("the source `{it}`")));
    traits.extend(issue.labels.iter().map(|it| format!("the label `{it}`")));
    traits.extend(issue.project.map(|it| format!("the project `{it}`")));
    traits.extend(issue.has_failed_sessions.then(|| "failed sessions".to_owned()));
    traits.extend(issue.confidence.map(|it| format!("confidence {it}")));
    let with = if traits.is_empty() { "" } else { " with " };
    format!("a `{}` issue{with}{}", issue.issue_type, traits.join(" and "))
}
