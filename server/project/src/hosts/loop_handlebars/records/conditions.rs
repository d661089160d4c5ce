//! A record's conditions, and the facts of an issue that they test.

use std::collections::BTreeSet;

use serde_json::Value;

use super::fields::ISSUE_TYPES;

#[derive(Clone, Debug, Default)]
pub(super) struct Conditions {
    pub(super) issue_type: Option<String>,
    pub(super) signal_source: Option<String>,
    pub(super) labels: BTreeSet<String>,
    pub(super) project: Option<String>,
    pub(super) has_failed_sessions: Option<bool>,
    pub(super) confidence: Option<f64>,
}

/// All that selection knows of an issue.
#[derive(Clone, Debug)]
pub(super) struct Issue<'a> {
    pub(super) issue_type: &'a str,
    pub(super) signal_source: Option<&'a str>,
    pub(super) labels: BTreeSet<&'a str>,
    pub(super) project: Option<&'a str>,
    pub(super) has_failed_sessions: bool,
    pub(super) confidence: Option<f64>,
}

/// A condition that does not hold, with what it asks for.
pub(super) enum Miss<'a> {
    Type(&'a str),
    SignalSource(&'a str),
    Label(&'a str),
    Project(&'a str),
    FailedSessions(bool),
    Confidence(f64),
}

impl Conditions {
    pub(super) fn hold_for(&self, issue: &Issue<'_>) -> bool {
        self.misses(issue).next().is_none()
    }

    pub(super) fn count(&self) -> usize {
        let given = [
            self.issue_type.is_some(),
            self.signal_source.is_some(),
            !self.labels.is_empty(),
            self.project.is_some(),
            self.has_failed_sessions.is_some(),
            self.confidence.is_some(),
        ];
        given.into_iter().filter(|is_given| *is_given).count()
    }

    pub(super) fn misses<'a>(&'a self, issue: &'a Issue<'_>) -> impl Iterator<Item = Miss<'a>> {
        let unmet = |wanted: &'a Option<String>, actual: Option<&str>| {
            wanted.as_deref().filter(|wanted| Some(*wanted) != actual)
        };
        let is_above = |least: &f64| issue.confidence.is_none_or(|actual| actual < *least);
        let failed = self.has_failed_sessions.filter(|it| *it != issue.has_failed_sessions);
        let single = [
            unmet(&self.issue_type, Some(issue.issue_type)).map(Miss::Type),
            unmet(&self.signal_source, issue.signal_source).map(Miss::SignalSource),
            unmet(&self.project, issue.project).map(Miss::Project),
            failed.map(Miss::FailedSessions),
            self.confidence.filter(is_above).map(Miss::Confidence),
        ];
        let labels = self.labels.iter().map(String::as_str);
        let lacking = labels.filter(|label| !issue.labels.contains(label));
        single.into_iter().flatten().chain(lacking.map(Miss::Label))
    }

    /// The issues that meet both sets of conditions with as little as they can, in no project or in `project`.
    ///
    /// Any other issue that meets both has more labels, say, than one of these. So it matches all that this one does.
    pub(super) fn plainest_issues<'a>(
        &'a self,
        other: &'a Conditions,
        project: Option<&'a str>,
    ) -> Vec<Issue<'a>> {
        let both = [self, other];
        let first = |field: fn(&Conditions) -> &Option<String>| {
            both.into_iter().find_map(|it| field(it).as_deref())
        };
        let types = first(|it| &it.issue_type).map_or(ISSUE_TYPES.to_vec(), |it| vec![it]);
        let mut projects = first(|it| &it.project).map_or(vec![None, project], |it| vec![Some(it)]);
        projects.dedup();
        let mut issues = Vec::new();
        for issue_type in types {
            for &project in &projects {
                issues.extend([false, true].map(|has_failed_sessions| Issue {
                    issue_type,
                    signal_source: first(|it| &it.signal_source),
                    labels: self.labels.union(&other.labels).map(String::as_str).collect(),
                    project,
                    has_failed_sessions,
                    confidence: both.iter().filter_map(|it| it.confidence).reduce(f64::max),
                }));
            }
        }
        issues.retain(|issue| self.hold_for(issue) && other.hold_for(issue));
        issues
    }
}

impl Issue<'_> {
    /// The issue of a template's context. What is missing counts as null.
    pub(super) fn of(context: &Value) -> Issue<'_> {
        let issue = &context["issue"];
        let items = |key: &str| context[key].as_array().into_iter().flatten();
        let has_parent = !issue["parentId"].is_null() || !context["parent"].is_null();
        Issue {
            issue_type: issue["type"].as_str().unwrap_or_default(),
            signal_source: issue["signalSource"].as_str(),
            labels: items("labels").filter_map(|label| label["name"].as_str()).collect(),
            project: issue["projectId"].as_str(),
            has_failed_sessions: has_parent && items("siblings").chain([issue]).any(has_failed),
            confidence: issue["hypothesis"]["confidence"].as_f64(),
        }
    }
}

pub(super) fn has_failed(issue: &Value) -> bool {
    issue["status"] == "canceled"
        && !issue["agentSummary"].is_null()
        && issue["deletedAt"].is_null()
}
