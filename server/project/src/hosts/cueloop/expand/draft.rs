//! One file on its way to a prompt, which can tell where any of its text was written.

use std::sync::Arc;

use base::limits::{Limit, MAX_QUOTE_BYTES};
use base::source::{Source, Span};
use template::output::RenderError;

use super::text::{Edit, Shift, Text};

#[derive(Clone)]
pub(super) struct Draft {
    source: Arc<Source>,
    text: Text,
    /// The edits of each pass so far.
    passes: Vec<Vec<Shift>>,
}

/// The part of the file that some text comes from.
struct Trace {
    span: Span,
    /// The text is not written there: it came with the value of that tag.
    is_in_value: bool,
}

impl Draft {
    pub(super) fn new(source: &Arc<Source>) -> Draft {
        Draft { source: Arc::clone(source), text: Text::plain(source.text()), passes: Vec::new() }
    }

    pub(super) fn text(&self) -> &str {
        self.text.as_str()
    }

    pub(super) fn into_text(self) -> Text {
        self.text
    }

    pub(super) fn apply<'a>(
        &mut self,
        edits: impl IntoIterator<Item = Edit<'a>>,
    ) -> Result<(), Limit> {
        let shifts = self.text.splice(edits, |span| {
            let Trace { span, is_in_value } = trace(span, &self.passes);
            (!is_in_value).then(|| self.source.at(span))
        })?;
        self.passes.push(shifts);
        Ok(())
    }

    /// It quotes only the file, since the text at `span` may come from the environment.
    pub(super) fn leftover_error(&self, span: Span) -> RenderError {
        let Trace { span, is_in_value } = trace(span, &self.passes);
        let location = self.source.at(span);
        let written = location.text();
        let line = written.lines().next().unwrap_or_default();
        let quote = &line[..line.floor_char_boundary(MAX_QUOTE_BYTES)];
        let more = if quote.len() < written.len() { "…" } else { "" };
        let cause = if is_in_value { "the value of " } else { "" };
        let message = format!(
            "{cause}`{quote}{more}` leaves double braces in the prompt, and CueLoop refuses that"
        );
        RenderError::new(location, message)
    }
}

/// Undoes the passes for a span that is not empty.
fn trace(mut span: Span, passes: &[Vec<Shift>]) -> Trace {
    let mut is_in_value = false;
    for shifts in passes.iter().rev() {
        let last_before =
            |offset| shifts[..shifts.partition_point(|it| it.new.start < offset)].last();
        let first = last_before(span.start + 1);
        is_in_value |= first.is_some_and(|shift| shift.new.covers(span));
        let start = first.map_or(span.start, |shift| match span.start.checked_sub(shift.new.end) {
            Some(beyond) => shift.old.end + beyond,
            None => shift.old.start,
        });
        let end = last_before(span.end)
            .map_or(span.end, |shift| shift.old.end + span.end.saturating_sub(shift.new.end));
        span = Span::new(start, end.max(start));
    }
    Trace { span, is_in_value }
}
