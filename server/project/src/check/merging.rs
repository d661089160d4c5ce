//! Makes one list of the findings of many walks.

use std::cmp::Reverse;

use base::finding::Finding;
use base::limits::{Limit, MAX_FINDINGS, MAX_LISTED_NAMES};
use base::paths;
use base::rule::Rule;

/// Sorts by file and place, and keeps one finding of a mistake that several callers report.
pub(super) fn sort_and_merge(findings: &mut Vec<Finding>) {
    let order = |it: &Finding| (it.location.span, it.rule, Reverse(it.severity));
    findings.sort_by(|a, b| {
        paths::order(a.location.path(), b.location.path()).then(order(a).cmp(&order(b)))
    });
    findings.dedup_by(|later, first| {
        let repeats = repeats(later, first);
        if repeats {
            absorb(first, later);
        }
        repeats
    });
}

/// Ends each file's list at the limit. The checker stops there by itself, but data files do not.
pub(super) fn cut_at_limit(sorted: &mut Vec<Finding>) {
    for file in sorted.chunk_by_mut(|a, b| a.location.path() == b.location.path()) {
        if let Some(first_over) = file.get_mut(MAX_FINDINGS) {
            let location = first_over.location.clone();
            *first_over = Finding::new(Rule::LimitExceeded, location, Limit::Findings);
        }
    }
    let mut count = 0;
    sorted.dedup_by(|later, kept| {
        count = if later.location.path() == kept.location.path() { count + 1 } else { 0 };
        count > MAX_FINDINGS
    });
}

/// Two callers may word one mistake differently, but two required names are two mistakes.
fn repeats(one: &Finding, other: &Finding) -> bool {
    let is_in_partial = !one.callers.is_empty() || !other.callers.is_empty();
    (one.rule, &one.location) == (other.rule, &other.location)
        && (is_in_partial || one.message == other.message)
}

fn absorb(first: &mut Finding, later: &Finding) {
    for note in &later.related {
        let is_new = first.related.iter().all(|it| it.location != note.location);
        if is_new && first.related.len() < MAX_LISTED_NAMES {
            first.related.push(note.clone());
        }
    }
    // A fix is certain only if every caller asks for it.
    for fix in &mut first.fixes {
        fix.is_certain &= later.fixes.iter().any(|it| it.is_certain && it.edits == fix.edits);
    }
}
