//! The verdict of the crate's own parser.

use std::panic;
use std::sync::Arc;

use handlebars::{Template as Compiled, TemplateError, TemplateErrorReason};

use super::measure::measure;
use crate::finding::Finding;
use crate::rules::Rule;
use crate::source::{Source, Span};

pub(super) fn compile(source: &Arc<Source>) -> Result<Compiled, Finding> {
    let text = source.text();
    let refusal = |rule, span, message: String| Finding::new(rule, source.at(span), message);
    measure(text).map_err(|(span, limit)| refusal(Rule::LimitExceeded, span, limit.to_string()))?;
    let (span, message) = match panic::catch_unwind(|| Compiled::compile(text)) {
        Ok(Ok(compiled)) => return Ok(compiled),
        Ok(Err(error)) => explain(text, &error),
        Err(_) => (Span::empty(0), "the `handlebars` crate panics on this template".to_owned()),
    };
    Err(refusal(Rule::SyntaxError, span, message))
}

fn explain(text: &str, error: &TemplateError) -> (Span, String) {
    let at = error.pos().map_or(0, |(line, column)| Places::new(text).offset(line, column));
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
    text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> Places<'a> {
    pub(super) fn new(text: &'a str) -> Places<'a> {
        let after_breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        Places { text, line_starts: std::iter::once(0).chain(after_breaks).collect() }
    }

    /// `line` and `column` count from 1.
    pub(super) fn offset(&self, line: usize, column: usize) -> usize {
        let found = self.line_starts.get(line.saturating_sub(1)).and_then(|&start| {
            Some(start + self.text[start..].char_indices().nth(column.saturating_sub(1))?.0)
        });
        found.unwrap_or(self.text.len())
    }
}
