//! The verdict of the crate's own parser.

use std::sync::Arc;

use base::finding::Finding;
use base::panics::caught_quietly;
use base::rule::Rule;
use base::source::{Source, Span};
use handlebars::{Template as Compiled, TemplateError, TemplateErrorReason};

use super::abridge::Abridged;
use super::measure::measure;

/// `prose` is only a hint, which makes it quicker.
pub(super) fn compile<'a>(
    source: &'a Arc<Source>,
    prose: &[Span],
) -> Result<(Compiled, Places<'a>), Finding> {
    let text = source.text();
    let abridged = Abridged::new(text, prose);
    if abridged.text != text
        && measure(&abridged.text).is_ok()
        && let Some(Ok(mut compiled)) = caught_quietly(|| Compiled::compile(&abridged.text))
        && abridged.restore(&mut compiled)
    {
        return Ok((compiled, Places::new(abridged)));
    }
    let places = Places::new(Abridged::new(text, &[]));
    let refusal = |rule, span, message: String| Finding::new(rule, source.at(span), message);
    measure(text).map_err(|(span, limit)| refusal(Rule::LimitExceeded, span, limit.to_string()))?;
    let (span, message) = match caught_quietly(|| Compiled::compile(text)) {
        Some(Ok(compiled)) => return Ok((compiled, places)),
        Some(Err(error)) => explain(text, &places, &error),
        None => (Span::empty(0), "the `handlebars` crate panics on this template".to_owned()),
    };
    Err(refusal(Rule::SyntaxError, span, message))
}

fn explain(text: &str, places: &Places<'_>, error: &TemplateError) -> (Span, String) {
    let at = error.pos().map_or(0, |(line, column)| places.offset(line, column));
    let here = Span::new(at, text.ceil_char_boundary(at + 1));
    match error.reason() {
        TemplateErrorReason::MismatchingClosedHelper(opened, closed)
        | TemplateErrorReason::MismatchingClosedDecorator(opened, closed) => {
            (here, format!("this closes `{closed}`, but the open block is `{opened}`"))
        }
        TemplateErrorReason::InvalidParam(literal) => {
            let span = text.find(literal).map_or(here, |at| Span::new(at, at + literal.len()));
            (span, format!("the `handlebars` crate reads `{literal}` as JSON, which it is not"))
        }
        _ if here.is_empty() => (here, "the template ends inside a tag or a block".to_owned()),
        _ => (here, "the `handlebars` crate cannot parse the tag from here on".to_owned()),
    }
}

/// Turns the crate's places into offsets. Its lines end at LF only, and its columns count characters.
pub(super) struct Places<'a> {
    seen: Abridged<'a>,
    line_starts: Vec<usize>,
}

impl<'a> Places<'a> {
    fn new(seen: Abridged<'a>) -> Places<'a> {
        let after_breaks = memchr::memchr_iter(b'\n', seen.text.as_bytes()).map(|at| at + 1);
        Places { line_starts: std::iter::once(0).chain(after_breaks).collect(), seen }
    }

    /// `line` and `column` count from 1.
    pub(super) fn offset(&self, line: usize, column: usize) -> usize {
        let found = self.line_starts.get(line.saturating_sub(1)).and_then(|&start| {
            Some(start + self.seen.text[start..].char_indices().nth(column.saturating_sub(1))?.0)
        });
        self.seen.offset_in_whole(found.unwrap_or(self.seen.text.len()))
    }
}
