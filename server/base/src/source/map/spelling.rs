//! Turns the edits of a decoded text into edits of the strings that spell it.
//!
//! What an edit writes may change the meaning of its neighbours, as a digit does after `\1`. So each
//! edited string is read again, and the edit stands only if the string then says what it should.

use std::sync::Arc;

use super::{Piece, SourceMap, Taken};
use crate::source::{Edit, Source, Span, edited};

/// How one kind of string writes text.
pub trait Spelling: Send + Sync {
    /// What to write in the file for an `edit` of the decoded `text`, if this kind of string can say it.
    fn spell(&self, text: &str, edit: &Edit) -> Option<String>;

    /// Whether `content` may stand between the quotes of the string, and means `text` there.
    fn says(&self, _content: &str, _text: &str) -> bool {
        true
    }
}

pub(super) struct AsWritten;

impl Spelling for AsWritten {
    fn spell(&self, _: &str, edit: &Edit) -> Option<String> {
        Some(edit.text.clone())
    }
}

type FileEdits = Vec<(Arc<Source>, Edit)>;

impl SourceMap {
    /// The edits of files that make `edits` of `text`, where the kinds of its strings allow that.
    pub fn spell(&self, text: &str, edits: &[Edit]) -> Option<FileEdits> {
        if self.wholes.is_empty() {
            return self.spell_in_string(text, edits);
        }
        if let Some(empty) = self.wholes.first().filter(|it| text.is_empty() && it.text.is_empty())
        {
            return empty.map.spell(text, edits);
        }
        let mut by_whole = vec![Vec::new(); self.wholes.len()];
        for edit in edits {
            // The first string that the edit touches gets its text, and the others only lose theirs.
            for (index, (whole, span)) in self.origins(edit.span)?.into_iter().enumerate() {
                let text = if index == 0 { &*edit.text } else { "" };
                by_whole[whole].push(self.indented(whole, span, text));
            }
        }
        let mut spelled = Vec::new();
        for (whole, edits) in self.wholes.iter().zip(by_whole).filter(|(_, it)| !it.is_empty()) {
            spelled.extend(whole.map.spell(&whole.text, &edits)?);
        }
        Some(spelled)
    }

    /// The stretches of the wholes that make up `span`. `None` if no string spells some of it.
    fn origins(&self, span: Span) -> Option<Vec<(usize, Span)>> {
        if span.is_empty() {
            let beside = [span.start, span.start.saturating_sub(1)];
            let taken =
                beside.into_iter().find_map(|it| self.segment_at(it)?.taken_at(span.start))?;
            return Some(vec![(taken.whole, Span::empty(taken.start))]);
        }
        let mut origins: Vec<(usize, Span)> = Vec::new();
        let touched =
            self.segments.iter().filter(|it| it.text.start < span.end && span.start < it.text.end);
        for segment in touched {
            let Taken { whole, start } = segment.taken_at(segment.text.start.max(span.start))?;
            let end = segment.taken_at(segment.text.end.min(span.end))?.start;
            match origins.last_mut() {
                Some((last, stretch))
                    if *last == whole
                        && self.wholes[whole]
                            .text
                            .get(stretch.end..start)
                            .is_some_and(is_indent) =>
                {
                    stretch.end = end;
                }
                _ => origins.push((whole, Span::new(start, end))),
            }
        }
        Some(origins)
    }

    /// Gives new lines the indent that `dedent` or the like has taken from the others.
    fn indented(&self, whole: usize, span: Span, text: &str) -> Edit {
        let own = &self.wholes[whole].text;
        let dropped = self.segments.array_windows().filter_map(|[before, after]| {
            let (end, next) = (before.taken_at(before.text.end)?, after.taken?);
            let is_at_line_start = end.whole == whole && own[..end.start].ends_with('\n');
            let gap = own.get(end.start..next.start).filter(|_| next.whole == whole)?;
            (is_at_line_start && !own[next.start..].starts_with('\n')).then_some(gap)
        });
        let margin =
            dropped.filter(|it| is_indent(it)).min_by_key(|it| it.len()).unwrap_or_default();
        let first = if own[..span.start].ends_with('\n') { margin } else { "" };
        Edit { span, text: format!("{first}{}", text.replace('\n', &format!("\n{margin}"))) }
    }

    fn spell_in_string(&self, text: &str, edits: &[Edit]) -> Option<FileEdits> {
        let Piece { content, spelling } = self.pieces.first()?;
        let expected = edited(text, &in_order(edits.to_vec())?);
        let attempt = |with_neighbours| {
            let spell = |edit: &Edit| {
                Some(Edit { span: self.locate(edit.span).span, text: spelling.spell(text, edit)? })
            };
            let widened = self.widened(text, edits, with_neighbours)?;
            let spelled = in_order(widened.iter().map(spell).collect::<Option<_>>()?)?;
            let inside = spelled.iter().map(|Edit { span, text }| {
                let start = content.span.start;
                Edit { span: Span::new(span.start - start, span.end - start), text: text.clone() }
            });
            let written = edited(content.text(), &inside.collect::<Vec<_>>());
            spelling.says(&written, &expected).then_some(spelled)
        };
        let spelled = attempt(false).or_else(|| attempt(true))?;
        match content.source.map() {
            Some(outer) => outer.spell(content.source.text(), &spelled),
            None => Some(spelled.into_iter().map(|it| (Arc::clone(&content.source), it)).collect()),
        }
    }

    /// The same change in edits that cut no escape and do not touch each other. `with_neighbours`
    /// takes in a character on each side, which is then spelled anew.
    fn widened(&self, text: &str, edits: &[Edit], with_neighbours: bool) -> Option<Vec<Edit>> {
        let escape_around = |offset: usize| {
            let escape = self.segment_at(offset).filter(|it| !it.is_verbatim).map(|it| it.text);
            escape.filter(|it| it.start < offset && offset < it.end).unwrap_or(Span::empty(offset))
        };
        let mut widened: Vec<Edit> = Vec::new();
        for edit in in_order(edits.to_vec())? {
            let Span { mut start, mut end } = edit.span;
            if with_neighbours {
                start = text.floor_char_boundary(start.saturating_sub(1));
                end = text.ceil_char_boundary(end + 1);
            }
            let span = escape_around(start).to(escape_around(end));
            let mut wide = widened
                .pop_if(|last| last.span.end >= span.start)
                .unwrap_or(Edit { span: Span::empty(span.start), text: String::new() });
            // Its text ends with the unchanged characters before `wide.span.end`.
            wide.text.truncate(wide.text.len() - wide.span.end.saturating_sub(edit.span.start));
            wide.text.push_str(text.get(wide.span.end..edit.span.start).unwrap_or_default());
            wide.text.extend([&edit.text, &text[edit.span.end..span.end]]);
            wide.span.end = span.end;
            widened.push(wide);
        }
        Some(widened)
    }
}

/// Sorts the edits, and drops repeated ones. `None` if two overlap.
fn in_order(mut edits: Vec<Edit>) -> Option<Vec<Edit>> {
    edits.sort_by_key(|edit| edit.span);
    edits.dedup_by(|a, b| a == b && !a.span.is_empty());
    edits.array_windows().all(|[a, b]| a.span.end <= b.span.start).then_some(edits)
}

fn is_indent(text: &str) -> bool {
    text.bytes().all(|it| matches!(it, b' ' | b'\t'))
}
