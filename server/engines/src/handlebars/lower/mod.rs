//! Builds the typed tree from tags, and gives the verdict of the real parser.
//!
//! Each tag is read alone, then the blocks are paired, then white space control trims the texts
//! between the tags. Only the last step nests anything.

mod blocks;
mod call;
mod lexer;
mod mistakes;
mod program;
mod tag;
#[cfg(test)]
mod tests;
mod text;
mod whitespace;

use std::fmt::Display;
use std::sync::Arc;

use base::finding::Finding;
use base::limits::{Limit, MAX_EXCERPT_BYTES};
use base::rule::Rule;
use base::source::{Source, Span};
use template::parse::{self, Outline, Parsed, Tags};

use self::blocks::{Block, Pairing};
use self::tag::{Role, Tag};
pub use self::whitespace::is_space;
use super::Dialect;

pub(super) fn lower(source: &Arc<Source>, tree: Option<&Tags>, dialect: Dialect) -> Parsed {
    let tree = tree.expect("Handlebars has a grammar");
    let body = tree.body;
    let text = &source.text()[..body.end];
    let input = Input { source, text, escapes: &text::escapes(text), dialect };
    let mut errors = Vec::new();
    let mut tags = tag::read_all(input, tree, &mut errors);
    let Pairing { blocks, too_deep } = blocks::pair(input, &tags, &mut errors);
    let end = too_deep.map_or(input.text.len(), |first| tags[first].span.start);
    tags.truncate(too_deep.unwrap_or(tags.len()));

    let gaps = text::gaps(&tags, Span::new(body.start, end));
    errors.extend(text::find_nul(input, &gaps));
    errors.sort_by_key(|error| error.location.span.start);
    let outline = outline(input, &tags, &gaps, &blocks);
    let spacing = whitespace::control(input.text, &tags, &gaps, &blocks);
    let program = program::build(input, tags, &blocks, &spacing, Span::new(body.start, end));
    Parsed { typed_tree: Box::new(program), outline, errors }
}

fn outline(input: Input<'_>, tags: &[Tag], gaps: &[Span], blocks: &[Block]) -> Outline {
    let spans = |are_comments: bool| {
        let chosen = tags.iter().filter(|tag| (tag.role == Role::Comment) == are_comments);
        chosen.map(|tag| tag.span).collect()
    };
    let blocks = blocks.iter().map(|block| parse::Block {
        name: tags[block.open].name_span(),
        open: tags[block.open].span,
        middles: block.middles.iter().map(|&middle| tags[middle].span).collect(),
        close: block.close().map(|close| tags[close].span),
    });
    Outline {
        prose: text::prose(input, tags, gaps),
        comments: spans(true),
        tags: spans(false),
        blocks: blocks.collect(),
    }
}

/// The template that is being lowered.
#[derive(Clone, Copy)]
struct Input<'a> {
    source: &'a Arc<Source>,
    text: &'a str,
    escapes: &'a [usize],
    dialect: Dialect,
}

impl<'a> Input<'a> {
    fn is_rust(self) -> bool {
        self.dialect == Dialect::Rust
    }

    fn slice(self, span: Span) -> &'a str {
        &self.text[span.range()]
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
