//! Tells the findings that a change has brought from those that were there before it.
//!
//! Each old finding excuses one finding now, so a second copy of a mistake is new.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use base::finding::Finding;
use base::limits::{LEAST_MOVED_CONTEXT_BYTES, MAX_CONTEXT_BYTES};
use base::rule::Rule;
use base::source::{Location, Span};
use db::{FileKind, Snapshot, in_parallel};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Sides;
use super::words::Bag;
use crate::check::check;
use crate::claims::discover;
use crate::inventory::templates_for;

/// A removed file and a new one are the same if their texts are this alike, in percent, as for Git.
const LEAST_LIKENESS: usize = 50;

/// Says of each of `findings`, which a check of `files` has given, whether it is new.
///
/// All of `root` is checked on both sides, since an old mistake may have come from any file there.
pub fn are_new(
    snapshots: Sides<&Snapshot>,
    root: &Path,
    files: &[PathBuf],
    findings: &[Finding],
) -> Vec<bool> {
    let files = snapshots.map(|snapshot| {
        let named = files.iter().filter(|it| snapshot.kind(it) != FileKind::Missing).cloned();
        Vec::from_iter(BTreeSet::from_iter(named.chain(discover(snapshot, root))))
    });
    let mut all = snapshots.zip(files.as_ref()).map(|(snapshot, files)| check(snapshot, files));
    let asked = FxHashSet::from_iter(findings.iter().map(place));
    all.after.retain(|it| !asked.contains(&place(it)));
    all.after.splice(..0, findings.iter().cloned());

    let names = snapshots.zip(files.as_ref()).map(|(snapshot, it)| template_names(snapshot, it));
    let renamed = names.before.symmetric_difference(&names.after).map(String::as_str).collect();
    let mistakes = all.as_ref().map(|findings| {
        Vec::from_iter(findings.iter().enumerate().map(|(at, it)| Mistake::of(at, it, &renamed)))
    });
    let mut verdicts = vec![true; all.after.len()];
    for Sides { before, after } in pairs(snapshots, mistakes) {
        // A hint that has become a warning fails the check for the first time.
        verdicts[after.index] = after.finding.severity > before.finding.severity;
    }
    verdicts.truncate(findings.len());
    verdicts
}

fn place(finding: &Finding) -> (Rule, &Path, Span) {
    (finding.rule, finding.location.path(), finding.location.span)
}

/// The words by which a message may name the templates of these files.
fn template_names(snapshot: &Snapshot, files: &[PathBuf]) -> FxHashSet<String> {
    let templates = in_parallel(files, |it| templates_for(snapshot, it)).concat();
    let keys = templates.iter().filter_map(|it| it.key.as_deref());
    let file_names = files.iter().filter_map(|it| it.file_name()?.to_str());
    keys.chain(file_names).map(str::to_owned).collect()
}

/// What is left of a finding without its line numbers and the names of its files.
struct Mistake<'a> {
    index: usize,
    finding: &'a Finding,
    location: &'a Location,
    /// The names that the message is about.
    names: Vec<&'a str>,
    /// Its other words.
    wording: Vec<&'a str>,
    /// The text just before the marked one, and just after it.
    context: [&'a [u8]; 2],
}

/// The surest kind of pair is taken first.
fn pairs<'a>(
    snapshots: Sides<&Snapshot>,
    mut left: Sides<Vec<Mistake<'a>>>,
) -> Vec<Sides<Mistake<'a>>> {
    let in_file = |it: &Mistake<'a>| (it.location.path(), it.subject());
    let in_context = |it: &Mistake<'a>| (it.subject(), it.location.text(), it.context);

    let mut pairs = left.take_equal(|it| Some((it.location.path(), in_context(it))));
    pairs.extend(left.take_best_among_equal(in_file, Mistake::closeness));
    // This takes what is left in a file that has too many findings to score.
    pairs.extend(left.take_equal(|it| Some((in_file(it), it.wording.clone()))));
    pairs.extend(left.take_equal(|it| Some(in_context(it))));

    let words = snapshots.facing().zip(left.as_ref()).map(|((_, other), mistakes)| {
        let lone = mistakes.iter().map(|it| it.location).filter(|it| !other.has_file(it.path()));
        FxHashMap::from_iter(
            lone.map(|it| (it.path(), LazyCell::new(|| Bag::of(it.source.text())))),
        )
    });
    let is_renamed = |before: &Path, after: &Path| {
        let both = words.before.get(before).zip(words.after.get(after));
        both.is_some_and(|(before, after)| before.likeness(after) >= LEAST_LIKENESS)
    };
    pairs.extend(left.take_best_among_equal(Mistake::subject, |before, after| {
        before.closeness(after).filter(|&(_, shared)| {
            shared >= LEAST_MOVED_CONTEXT_BYTES
                || before.line() == after.line()
                || is_renamed(before.location.path(), after.location.path())
        })
    }));
    pairs
}

impl<'a> Mistake<'a> {
    /// `renamed` has the names of templates that only one side has.
    fn of(index: usize, finding: &'a Finding, renamed: &FxHashSet<&str>) -> Mistake<'a> {
        let (location, message) = match (finding.rule, finding.related.first()) {
            // It is about the engine's set-up, and stands in whichever template comes first.
            (Rule::HtmlEscaped, Some(setup)) => (setup.location.as_ref(), &*finding.message),
            // It names whichever sample is the largest.
            (Rule::MaxTokens, _) => (None, ""),
            _ => (None, &*finding.message),
        };
        let (mut names, mut wording) = (Vec::new(), Vec::new());
        for (at, part) in message.split('`').enumerate() {
            if at % 2 == 1 {
                names.extend(part.rsplit(['/', '#']).next().filter(|it| !renamed.contains(it)));
                continue;
            }
            // The advice that follows a semicolon changes with the names that are known.
            let statement = part.split("; ").next().unwrap_or(part);
            let is_place_or_count =
                |word: &&str| word.contains(|it| matches!(it, '0'..='9' | '/' | '.'));
            wording.extend(statement.split_whitespace().filter(|it| !is_place_or_count(it)));
            if statement.len() < part.len() {
                break;
            }
        }
        let location = location.unwrap_or(&finding.location);
        let (text, Span { start, end }) = (location.source.text().as_bytes(), location.span);
        let context = [
            &text[start.saturating_sub(MAX_CONTEXT_BYTES)..start],
            &text[end..text.len().min(end + MAX_CONTEXT_BYTES)],
        ];
        Mistake { index, finding, location, names, wording, context }
    }

    fn subject(&self) -> (Rule, Vec<&'a str>) {
        (self.finding.rule, self.names.clone())
    }

    /// For two with one subject: whether they mark the same text, and how many bytes around it they share.
    fn closeness(&self, other: &Mistake<'a>) -> Option<(bool, usize)> {
        let ([lead, trail], [other_lead, other_trail]) = (self.context, other.context);
        let backwards = lead.iter().rev().zip(other_lead.iter().rev()).take_while(|(a, b)| a == b);
        let forwards = trail.iter().zip(other_trail).take_while(|(a, b)| a == b);
        let marks_the_same = self.location.text() == other.location.text();
        (marks_the_same || self.wording == other.wording)
            .then(|| (marks_the_same, backwards.count() + forwards.count()))
    }

    /// The marked text with the rest of its lines, less the space around them.
    fn line(&self) -> [&'a [u8]; 3] {
        let [lead, trail] = self.context.map(|it| it.split(|byte: &u8| *byte == b'\n'));
        let (lead, trail) = ({ lead }.next_back(), { trail }.next());
        let marked = self.location.text().as_bytes();
        [
            lead.unwrap_or_default().trim_ascii_start(),
            marked,
            trail.unwrap_or_default().trim_ascii_end(),
        ]
    }
}
