//! Builds the typed tree from tags, and gives the verdict of Go's parser.
//!
//! It is one pass: each tag is read alone, and then put in the innermost open block.

mod blocks;
mod habits;
mod mistakes;
mod number;
mod pipeline;
mod quoted;
mod scope;
mod tag;
#[cfg(test)]
mod tests;
mod tokens;

use std::fmt::Display;
use std::sync::Arc;

use base::finding::Finding;
use base::limits::{Limit, MAX_EXCERPT_BYTES};
use base::rule::Rule;
use base::source::{Source, Span};
use template::parse::{Name, Outline, Parsed, Tags};

use self::blocks::Builder;
use self::tokens::{SPACES, Written};

/// A word such as `endif` is a mistake unless it is among the `declared` functions.
pub(super) fn lower(source: &Arc<Source>, tree: Option<&Tags>, declared: &[String]) -> Parsed {
    let input = Input { source, text: source.text(), declared };
    let mut builder = Builder::new(input);
    let mut outline = Outline::default();
    let mut errors = Vec::new();
    let (mut start, mut trims_start) = (0, false);
    tokens::walk(tree.expect("Go has a grammar"), |span, written: Option<Written<'_>>| {
        if builder.is_past_limit() {
            return;
        }
        let gap = Span::new(start, span.start);
        outline.prose.extend((!gap.is_empty()).then_some(gap));
        builder.text(input.trim(gap, trims_start, tokens::trims_before(input.slice(span))));
        (start, trims_start) = (span.end, tokens::trims_after(input.slice(span)));
        if let Some(written) = written {
            outline.tags.push(span);
            builder.action(&written);
        } else {
            outline.comments.push(span);
            errors.extend(mistakes::in_comment(input, span));
            builder.may_miss_tags |= !input.slice(span).ends_with("}}")
                || span.end == input.text.len() && !input.slice(span).contains("*/");
        }
    });
    let rest = Span::new(start, input.text.len());
    if !builder.is_past_limit() && !rest.is_empty() {
        outline.prose.push(rest);
        builder.text(input.trim(rest, trims_start, false));
    }
    let tree = builder.finish(&mut outline, &mut errors);
    errors.sort_by_key(|error| error.location.span.start);
    Parsed { typed_tree: Box::new(tree), outline, errors }
}

/// The template that is being lowered.
#[derive(Clone, Copy)]
struct Input<'a> {
    source: &'a Arc<Source>,
    text: &'a str,
    declared: &'a [String],
}

impl<'a> Input<'a> {
    fn slice(self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    fn name(self, span: Span) -> Name {
        Name { text: self.slice(span).into(), span }
    }

    fn trim(self, span: Span, at_start: bool, at_end: bool) -> Span {
        let text = self.slice(span);
        let text = if at_start { text.trim_start_matches(SPACES) } else { text };
        let start = span.end - text.len();
        let text = if at_end { text.trim_end_matches(SPACES) } else { text };
        Span::new(start, start + text.len())
    }

    /// The start of a span's text, short enough for a message.
    fn excerpt(self, span: Span) -> &'a str {
        let text = self.slice(span);
        text[..text.floor_char_boundary(MAX_EXCERPT_BYTES)].lines().next().unwrap_or_default()
    }

    fn line(self, span: Span) -> usize {
        self.source.at(span).line()
    }

    fn error(self, span: Span, message: impl Display) -> Finding {
        Finding::new(Rule::SyntaxError, self.source.at(span), message)
    }

    fn too_deep(self, span: Span) -> Finding {
        Finding::new(Rule::LimitExceeded, self.source.at(span), Limit::Nesting)
    }
}
