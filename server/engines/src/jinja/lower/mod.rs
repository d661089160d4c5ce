//! Builds the typed tree from tags, and gives Jinja2's verdict.
//!
//! The grammar says where each tag ends. Each is then read alone, and put in the innermost open block.

mod assertions;
mod blocks;
mod expression;
mod habits;
mod lexer;
mod literals;
mod mistakes;
mod pairing;
mod reader;
mod statement;
mod steps;
mod tags;
#[cfg(test)]
mod tests;
mod whitespace;

use std::fmt::Display;
use std::sync::Arc;

use base::finding::Finding;
use base::limits::{Limit, MAX_EXCERPT_BYTES};
use base::rule::Rule;
use base::source::{Source, Span};
use template::parse::{Name, Parsed, Tags};

use self::blocks::Builder;
pub(super) use self::lexer::is_space;
use self::tags::TagKind;
use super::Jinja;

pub(super) fn lower(jinja: &Jinja, source: &Arc<Source>, tree: Option<&Tags>) -> Parsed {
    let input = Input { jinja, source, text: source.text() };
    let tags = tags::of(input.text, tree.expect("Jinja has a grammar"));
    let mut builder = Builder::new(input, &tags);
    let mut before = None;
    for after in tags.iter().map(Some).chain([None]) {
        let start = before.map_or(0, |tag: &tags::Tag| tag.span.end);
        let gap = Span::new(start, after.map_or(input.text.len(), |tag| tag.span.start));
        let kept = whitespace::trim(input, gap, before, after);
        match before {
            Some(open) if open.kind == TagKind::RawOpen => builder.raw(open, kept, after),
            _ => builder.text(gap, kept),
        }
        if after.is_some_and(|tag| builder.tag(tag).is_break()) {
            break;
        }
        before = after;
    }
    builder.finish()
}

/// The template that is being lowered.
#[derive(Clone, Copy)]
struct Input<'a> {
    jinja: &'a Jinja,
    source: &'a Arc<Source>,
    text: &'a str,
}

impl<'a> Input<'a> {
    fn slice(self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    fn name(self, span: Span) -> Name {
        Name { text: self.slice(span).into(), span }
    }

    fn is_declared(self, word: &str) -> bool {
        self.jinja.declared.iter().any(|name| name == word)
    }

    /// The start of a span's text, short enough for a message.
    fn excerpt(self, span: Span) -> &'a str {
        let text = self.slice(span);
        text[..text.floor_char_boundary(MAX_EXCERPT_BYTES)].lines().next().unwrap_or_default()
    }

    fn error(self, span: Span, message: impl Display) -> Finding {
        Finding::new(Rule::SyntaxError, self.source.at(span), message)
    }

    fn too_deep(self, span: Span) -> Finding {
        Finding::new(Rule::LimitExceeded, self.source.at(span), Limit::Nesting)
    }
}
