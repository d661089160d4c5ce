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
mod nunjucks;
mod pairing;
mod parser;
mod statement;
mod steps;
mod tags;
#[cfg(test)]
mod tests;
mod whitespace;

use std::sync::Arc;

use base::source::{Source, Span};
use template::parse::{Parsed, Tags};

use self::blocks::Builder;
pub(super) use self::lexer::is_space;
use self::tags::TagKind;
use super::Jinja;

pub(super) fn lower(jinja: &Jinja, source: &Arc<Source>, tree: Option<&Tags>) -> Parsed {
    let input = Input { source, text: source.text(), syntax: jinja };
    let tags = tags::of(input.text, tree.expect("Jinja has a grammar"));
    let tags = if jinja.is_nunjucks() { nunjucks::with_verbatim(input.text, tags) } else { tags };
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

type Input<'a> = template::lowering::Input<'a, &'a Jinja>;
