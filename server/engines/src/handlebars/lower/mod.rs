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

use std::sync::Arc;

use base::source::{Source, Span};
use template::parse::{Block, Outline, Parsed, Tags};

use self::blocks::Pairing;
use self::tag::{Role, Tag};
pub use self::whitespace::is_space;
use super::Dialect;

pub(super) fn lower(source: &Arc<Source>, tree: Option<&Tags>, dialect: Dialect) -> Parsed {
    let tree = tree.expect("Handlebars has a grammar");
    let body = tree.body;
    let text = &source.text()[..body.end];
    let syntax = Lexing { escapes: &text::escapes(text), dialect };
    let input = Input { source, text, syntax };
    let mut errors = Vec::new();
    let mut tags = tag::read_all(input, tree, &mut errors);
    let Pairing { blocks, outlined, too_deep } = blocks::pair(input, &tags, &mut errors);
    let end = too_deep.map_or(input.text.len(), |first| tags[first].span.start);
    tags.truncate(too_deep.unwrap_or(tags.len()));

    let gaps = text::gaps(&tags, Span::new(body.start, end));
    errors.extend(text::find_nul(input, &gaps));
    errors.sort_by_key(|error| error.location.span.start);
    let outline = outline(input, &tags, &gaps, outlined);
    let spacing = whitespace::control(input.text, &tags, &gaps, &blocks);
    let program = program::build(input, tags, &blocks, &spacing, Span::new(body.start, end));
    Parsed { typed_tree: Box::new(program), outline, errors }
}

fn outline(input: Input<'_>, tags: &[Tag], gaps: &[Span], blocks: Vec<Block>) -> Outline {
    let spans = |are_comments: bool| {
        let chosen = tags.iter().filter(|tag| (tag.role == Role::Comment) == are_comments);
        chosen.map(|tag| tag.span).collect()
    };
    Outline {
        prose: text::prose(input, tags, gaps),
        comments: spans(true),
        tags: spans(false),
        blocks,
    }
}

type Input<'a> = template::lowering::Input<'a, Lexing<'a>>;

/// What decides how a text is read, besides the text itself.
#[derive(Clone, Copy)]
struct Lexing<'a> {
    escapes: &'a [usize],
    dialect: Dialect,
}

impl Lexing<'_> {
    fn is_rust(self) -> bool {
        self.dialect == Dialect::Rust
    }
}
