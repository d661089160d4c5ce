//! Chooses a template for one issue, and says why.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::data::{self, Content, Node};
use base::finding::Finding;
use base::rule::Rule;
use base::source::Source;
use db::Snapshot;

use super::super::guide;
use super::catalogue::companion;
use super::conditions::{Issue, Miss};
use super::fields::ISSUE_TYPES;
use super::ranking::{Rank, Record};
use super::reader::Reading;
use crate::config::{CONFIG_NAME, config_for};
use crate::hosts::loop_handlebars::records::files::loop_templates;

pub struct LoopSelection {
    /// A slug. Of several that tie, the first by path.
    pub winner: Option<String>,
    /// Each other slug with why it lost, the closest first. A reason may quote the user's text.
    pub others: Vec<(String, String)>,
    /// The templates that take no part.
    pub without_record: Vec<PathBuf>,
}

/// What Loop would choose among the `files` found below `folder`, for the issue in a template's
/// `context`.
pub fn loop_select(
    snapshot: &Snapshot,
    folder: &Path,
    files: &[PathBuf],
    context: &Arc<Source>,
) -> Result<LoopSelection, Vec<Finding>> {
    let (templates, without_record): (Vec<_>, Vec<_>) =
        loop_templates(snapshot, files).into_iter().partition(|it| it.record.is_some());
    let config = config_for(snapshot, &folder.join(CONFIG_NAME));
    let mut mistakes = config.map(|config| config.problems.clone()).unwrap_or_default();
    let companions = templates.iter().filter_map(|it| companion(snapshot, &it.record_path));
    mistakes.extend(companions.flat_map(|it| it.findings));
    mistakes.retain(Finding::is_error);
    if !mistakes.is_empty() {
        return Err(mistakes);
    }
    let root = data::parse(context).map_err(|mistake| vec![mistake])?;
    check_context(context, &root).map_err(|mistake| vec![mistake])?;
    let context = root.to_json();
    let issue = Issue::of(&context);

    let readings = templates.iter().map(|it| Reading::of(snapshot, &it.record_path));
    let readings: Vec<Arc<Reading>> = readings.collect();
    let mut ranked = Vec::from_iter(readings.iter().map(|it| (&it.record, it.record.rank(&issue))));
    ranked.sort_by_key(|&(_, rank)| Reverse(rank));
    let winner = ranked.first().and_then(|&(record, rank)| Some((record, rank?)));
    let explain = |&(record, rank): &(&Record, Option<Rank>)| {
        let reason = match rank.zip(winner) {
            Some((rank, (winner, best))) => {
                why_outranked(rank, &winner.slug, best) + &record.note_on_guide(winner, &issue)
            }
            None => why_no_match(record, &issue),
        };
        (record.slug.clone(), reason)
    };
    Ok(LoopSelection {
        winner: winner.map(|(record, _)| record.slug.clone()),
        others: ranked.iter().skip(usize::from(winner.is_some())).map(explain).collect(),
        without_record: without_record.into_iter().map(|it| it.path).collect(),
    })
}

/// A value of the wrong kind would count as null, and give a wrong answer in silence.
fn check_context(source: &Arc<Source>, root: &Node) -> Result<(), Finding> {
    let refuse = |node: &Node, message: String| {
        Err(Finding::new(Rule::InvalidConfig, source.at(node.span), message))
    };
    let find = |path: &str| path.split('.').try_fold(root, |node, key| node.get(key));
    let issue_type = find("issue.type");
    if !issue_type.and_then(Node::as_str).is_some_and(|it| ISSUE_TYPES.contains(&it)) {
        let types = ISSUE_TYPES.join("`, `");
        let message = format!("a context needs an `issue` whose `type` is one of `{types}`");
        return refuse(issue_type.unwrap_or(root), message);
    }
    for (path, kind) in [
        ("issue.signalSource", "a string"),
        ("issue.projectId", "a string"),
        ("issue.hypothesis", "an object"),
        ("issue.hypothesis.confidence", "a number"),
        ("labels", "a list"),
        ("siblings", "a list"),
    ] {
        let given = find(path).filter(|node| !matches!(node.content, Content::Null));
        if let Some(node) = given.filter(|node| node.describe() != kind) {
            return refuse(node, format!("`{path}` must be {kind}, not {}", node.describe()));
        }
    }
    let mut labels = find("labels").and_then(Node::items).into_iter().flatten();
    match labels.find(|label| label.get("name").and_then(Node::as_str).is_none()) {
        Some(label) => refuse(label, "a label must be an object with a `name`".to_owned()),
        None => Ok(()),
    }
}

fn why_outranked(rank: Rank, winner: &str, best: Rank) -> String {
    let specificity = rank.specificity;
    if rank == best {
        format!("ties with `{winner}` at specificity {specificity}, so Loop may choose either")
    } else if rank.is_of_project == best.is_of_project {
        format!("matches, but has specificity {specificity} against {}", best.specificity)
    } else {
        format!("matches, but `{winner}` has the issue's project as its `projectId`")
    }
}

fn why_no_match(record: &Record, issue: &Issue<'_>) -> String {
    let shown = |actual: Option<&str>| actual.map_or("none".to_owned(), |it| format!("`{it}`"));
    let explain = |miss| {
        let (key, wanted, actual) = match miss {
            Miss::Type(it) => ("type", shown(Some(it)), shown(Some(issue.issue_type))),
            Miss::SignalSource(it) => ("signalSource", shown(Some(it)), shown(issue.signal_source)),
            Miss::Project(it) => ("projectId", shown(Some(it)), shown(issue.project)),
            Miss::FailedSessions(true) => {
                let note = guide::FAILED_SESSIONS;
                return format!("`hasFailedSessions` needs true, and the issue has false ({note})");
            }
            Miss::FailedSessions(false) => ("hasFailedSessions", "false".into(), "true".into()),
            Miss::Confidence(it) => {
                let actual = issue.confidence.map_or("none".to_owned(), |it| it.to_string());
                ("hypothesisConfidence", format!("at least {it}"), actual)
            }
            Miss::Label(it) => return format!("`labels` needs `{it}`, and the issue lacks it"),
        };
        format!("`{key}` needs {wanted}, and the issue has {actual}")
    };
    Vec::from_iter(record.conditions.misses(issue).map(explain)).join("; ")
}
