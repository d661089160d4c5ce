//! Text that keeps its source map through edits.

use std::borrow::Cow;
use std::fmt;

use base::limits::{Budget, Limit, MAX_OUTPUT_BYTES};
use base::source::{Location, Span};
use template::output::{self, Region, RegionKind, Rendered};

use super::scan;

#[derive(Clone, Default)]
pub(super) struct Text {
    string: String,
    /// In the order in which they start, the outer before the inner.
    marks: Vec<Mark>,
}

/// A region. One with no origin gets that of the tag at which its text is put in.
#[derive(Clone)]
struct Mark {
    kind: RegionKind,
    origin: Option<Location>,
    output: Span,
}

pub(super) struct Edit<'a> {
    pub(super) span: Span,
    pub(super) text: Cow<'a, Text>,
    /// The region that it makes, if it replaces a tag.
    pub(super) kind: Option<RegionKind>,
}

/// Where an edit was, before and after it was made.
#[derive(Clone, Copy)]
pub(super) struct Shift {
    pub(super) old: Span,
    pub(super) new: Span,
}

impl Text {
    pub(super) fn plain(string: impl Into<String>) -> Text {
        Text { string: string.into(), marks: Vec::new() }
    }

    pub(super) fn stand_in(what: impl fmt::Display) -> Text {
        Text::plain(output::stand_in(what)).marked(RegionKind::StandIn, None)
    }

    /// Makes all of it one region.
    pub(super) fn marked(mut self, kind: RegionKind, origin: Option<Location>) -> Text {
        self.marks.insert(0, Mark { kind, origin, output: Span::new(0, self.string.len()) });
        self
    }

    pub(super) fn as_str(&self) -> &str {
        &self.string
    }

    pub(super) fn push_str(&mut self, string: &str) -> Result<(), Limit> {
        if self.string.len() + string.len() > MAX_OUTPUT_BYTES {
            return Err(Limit::Output);
        }
        self.string.push_str(string);
        Ok(())
    }

    pub(super) fn push(&mut self, other: &Text) -> Result<(), Limit> {
        self.marks.extend(other.marks_at(self.string.len(), None));
        self.push_str(&other.string)
    }

    pub(super) fn trim(&mut self) -> Result<(), Limit> {
        let (length, end) = (self.string.len(), self.string.trim_end().len());
        let start = end - self.string.trim().len();
        self.edit([Edit::plain(Span::new(0, start), ""), Edit::plain(Span::new(end, length), "")])
    }

    pub(super) fn shrink_blank_runs(&mut self) -> Result<(), Limit> {
        let extra: Vec<Span> = scan::extra_newlines(&self.string).collect();
        self.edit(extra.into_iter().map(|span| Edit::plain(span, "")))
    }

    /// Makes edits that replace no tag.
    pub(super) fn edit<'a>(
        &mut self,
        edits: impl IntoIterator<Item = Edit<'a>>,
    ) -> Result<(), Limit> {
        self.splice(edits, |_| None).map(drop)
    }

    /// Makes edits, which are in order and apart. `locate` tells which tag a span is, if any.
    pub(super) fn splice<'a>(
        &mut self,
        edits: impl IntoIterator<Item = Edit<'a>>,
        locate: impl Fn(Span) -> Option<Location>,
    ) -> Result<Vec<Shift>, Limit> {
        let mut edits = edits.into_iter().peekable();
        if edits.peek().is_none() {
            return Ok(Vec::new());
        }
        let mut budget = Budget::default();
        budget.spend(self.marks.len())?;
        let mut result = Text::default();
        let mut shifts = Vec::new();
        let mut copied = 0;
        for Edit { span, text, kind } in edits {
            budget.spend(1 + text.marks.len())?;
            result.push_str(&self.string[copied..span.start])?;
            let start = result.string.len();
            result.push_str(&text.string)?;
            let new = Span::new(start, result.string.len());
            let tag = kind.and_then(|kind| Some((kind, locate(span)?)));
            if let Some((kind, origin)) = &tag {
                result.marks.push(Mark { kind: *kind, origin: Some(origin.clone()), output: new });
            }
            result.marks.extend(text.marks_at(start, tag.as_ref().map(|(_, origin)| origin)));
            shifts.push(Shift { old: span, new });
            copied = span.end;
        }
        result.push_str(&self.string[copied..])?;

        self.string = result.string;
        for mark in &mut self.marks {
            mark.output = moved(mark.output, &shifts);
        }
        // The sort is stable, so a region stays in front of those that were put inside it.
        self.marks.append(&mut result.marks);
        self.marks.sort_by_key(|mark| mark.output.start);
        Ok(shifts)
    }

    /// What the host adds at no tag is said to come from `elsewhere`.
    pub(super) fn finish(self, elsewhere: &Location) -> Rendered {
        let region = |Mark { kind, origin, output }| Region {
            kind,
            origin: origin.unwrap_or_else(|| elsewhere.clone()),
            output,
        };
        let regions = self.marks.into_iter().map(region).collect();
        Rendered { bytes: self.string.into_bytes(), regions, ..Rendered::default() }
    }

    fn marks_at(&self, start: usize, tag: Option<&Location>) -> impl Iterator<Item = Mark> {
        self.marks.iter().map(move |mark| Mark {
            kind: mark.kind,
            origin: mark.origin.as_ref().or(tag).cloned(),
            output: Span::new(start + mark.output.start, start + mark.output.end),
        })
    }
}

impl Edit<'_> {
    pub(super) fn plain(span: Span, string: &str) -> Edit<'static> {
        Edit { span, text: Cow::Owned(Text::plain(string)), kind: None }
    }

    pub(super) fn value(span: Span, text: Text) -> Edit<'static> {
        Edit { span, text: Cow::Owned(text), kind: Some(RegionKind::Value) }
    }
}

/// A region keeps the edits that it covers, and loses those that it only reaches into.
fn moved(span: Span, shifts: &[Shift]) -> Span {
    let move_one = |offset: usize, if_inside: fn(Span) -> usize| match shifts
        [..shifts.partition_point(|shift| shift.old.start < offset)]
        .last()
    {
        None => offset,
        Some(shift) if offset < shift.old.end => if_inside(shift.new),
        Some(shift) => shift.new.end + (offset - shift.old.end),
    };
    let start = move_one(span.start, |new| new.end);
    Span::new(start, move_one(span.end, |new| new.start).max(start))
}
