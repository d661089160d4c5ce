//! `diff --format json`

use std::io::{self, Write};

use project::diff::{Change, Detail, Difference, Hunk, Mark, Status, causes_of};
use serde::Serialize;

use super::Report;
use crate::cli::paths::WorkingFolder;
use crate::cli::write_json;

/// Users' scripts depend on these names.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Prompt<'a> {
    template: String,
    status: &'static str,
    moved_from: Option<String>,
    tokens_before: Option<usize>,
    tokens_after: Option<usize>,
    sample: Option<&'a str>,
    values_added: &'a [String],
    values_dropped: &'a [String],
    causes: Vec<String>,
    error_before: Option<String>,
    error_after: Option<String>,
    changes: Vec<Lines<'a>>,
}

#[derive(Serialize)]
struct Lines<'a> {
    before: Vec<String>,
    after: Vec<String>,
    role: Option<&'a str>,
    sample: Option<&'a str>,
    rendered: bool,
    causes: Vec<String>,
}

pub(super) fn write(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    let prompts = report.comparison.changes.iter().map(|it| prompt(it, &report.folder));
    write_json(out, &Vec::from_iter(prompts))
}

fn prompt<'a>(change: &'a Change, folder: &WorkingFolder) -> Prompt<'a> {
    let former = change.names.before.as_ref().filter(|_| change.status() == Status::Moved);
    let mut prompt = Prompt {
        template: folder.name(change.name()),
        status: match change.status() {
            Status::Changed => "changed",
            Status::Moved => "moved",
            Status::New => "new",
            Status::Removed => "removed",
        },
        moved_from: former.map(|it| folder.name(it)),
        tokens_before: change.tokens.before.map(|it| it.0),
        tokens_after: change.tokens.after.map(|it| it.0),
        sample: change.sample.as_deref(),
        values_added: &change.own_values.after,
        values_dropped: &change.own_values.before,
        causes: causes_of(&change.differences).iter().map(|it| folder.relative(it)).collect(),
        error_before: None,
        error_after: None,
        changes: Vec::new(),
    };
    for difference in &change.differences {
        let (slot, error) = match &difference.detail {
            Detail::Output(hunk) | Detail::Source(hunk) => {
                prompt.changes.push(lines(difference, hunk, folder));
                continue;
            }
            Detail::FailedBefore(error) => (&mut prompt.error_before, error),
            Detail::Fails(error) => (&mut prompt.error_after, error),
        };
        *slot = Some(format!("{}: {}", folder.place(&error.location.in_file()), error.message));
    }
    prompt
}

fn lines<'a>(difference: &'a Difference, hunk: &'a Hunk, folder: &WorkingFolder) -> Lines<'a> {
    let without = |absent: Mark| {
        let changed = hunk.lines.iter().filter(|line| ![Mark::Same, absent].contains(&line.mark));
        let pieces = changed.map(|line| line.pieces.iter().filter(|it| it.mark != absent));
        pieces.map(|pieces| pieces.map(|it| &*it.text).collect()).collect()
    };
    Lines {
        before: without(Mark::Added),
        after: without(Mark::Removed),
        role: hunk.role.as_deref(),
        sample: difference.sample.as_deref(),
        rendered: matches!(difference.detail, Detail::Output(_)),
        causes: difference.causes.iter().map(|it| folder.relative(it)).collect(),
    }
}
