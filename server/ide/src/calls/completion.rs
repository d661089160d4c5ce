//! Completion among the values of a render call: the names that it still lacks.

use std::collections::HashSet;
use std::path::Path;

use base::source::{Edit, Source, Span};
use db::Snapshot;
use program::editing::ValueList;
use template::assist::{Completion, CompletionKind};

use super::Call;

/// `None` unless a new value of a render call may start at `offset`.
pub fn complete_at_call(
    snapshot: &Snapshot,
    file: &Path,
    offset: usize,
) -> Option<Vec<Completion>> {
    let source = snapshot.source(file).ok()?;
    let word = word_at(source.text(), offset)?;
    offers(snapshot, file, word).or_else(|| {
        // A key without a value may keep the whole map from being read, and leave the context unknown.
        let is_unread =
            Call::at(snapshot, file, offset).iter().any(|it| it.traced.context.is_unknown());
        if word.is_empty() || !is_unread {
            return None;
        }
        let blank = Edit { span: word, text: " ".repeat(word.len()) };
        offers(&snapshot.with_buffers([Source::new(file, source.edited(&[blank]))]), file, word)
    })
}

fn offers(snapshot: &Snapshot, file: &Path, word: Span) -> Option<Vec<Completion>> {
    let (mut offers, mut seen) = (None::<Vec<_>>, HashSet::new());
    // The map may be built some lines before the call.
    let calls = Call::all_in(snapshot, file, |call| {
        call.site().span.covers(word)
            || word.end < call.site().span.start
                && call.own_values.iter().any(|it| it.at.span.end < call.site().span.start)
    });
    for call in calls {
        let list = ValueList::of(snapshot, &call.traced).filter(|it| it.has_room_at(word));
        let Some(list) = list else { continue };
        let mut lacks = call.lacks(snapshot);
        lacks.sort_by_key(|it| it.is_guarded);
        lacks.retain(|it| seen.insert(it.name.clone()));
        offers.get_or_insert_default().extend(lacks.iter().filter_map(|absent| {
            let demand = if absent.is_guarded { "optional in" } else { "read by" };
            Some(Completion {
                detail: format!("{demand} {}", call.traced.template.short_name()),
                text: list.opening(&absent.name)?,
                ..Completion::new(&*absent.name, CompletionKind::Field, word)
            })
        }));
    }
    offers
}

/// The name around `offset`, with its quotes.
fn word_at(text: &str, offset: usize) -> Option<Span> {
    let is_in_word = |it: char| it.is_alphanumeric() || matches!(it, '_' | '"' | '\'');
    let (before, after) = text.split_at_checked(offset)?;
    let end = text.len() - after.trim_start_matches(is_in_word).len();
    Some(Span::new(before.trim_end_matches(is_in_word).len(), end))
}
