//! Runs tree-sitter, incrementally where there is an earlier version.

use std::cell::RefCell;
use std::ops::ControlFlow;

use base::limits::{MAX_PARSE_STEPS, MAX_TAG_BYTES};
use base::source::Span;
use tree_sitter::{
    InputEdit, Language, Node, ParseOptions, ParseState, Parser, Point, Range, Tree,
};

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// tree-sitter reports its progress once in this many steps.
const STEPS_PER_REPORT: usize = 100;

/// Gives a tree and the span that was edited or read again. Before that, the tree is the earlier one.
///
/// Gives nothing for a text that is past the limit on steps.
pub(super) fn parse(
    grammar: &Language,
    text: &str,
    body: Option<Span>,
    earlier: Option<(&str, &Tree)>,
) -> Option<(Tree, Span)> {
    // Reuse saves steps, so near the limit only a fresh parse can tell on which side a text is.
    let is_light = |tree: &Tree| tree.root_node().descendant_count() < MAX_PARSE_STEPS / 8;
    let margins = |body: Span, text: &str| (body.start, text.len() - body.end);
    let earlier = earlier.filter(|&(old_text, tree)| {
        let old_margins = margins(self::body(tree, old_text), old_text);
        *tree.language() == *grammar
            && is_light(tree)
            && body.is_none_or(|body| margins(body, text) == old_margins)
    });
    let parsed = PARSER.with_borrow_mut(|parser| {
        if parser.language().is_none_or(|current| *current != *grammar) {
            parser.set_language(grammar).expect("the bundled grammars have a supported ABI");
        }
        let range = body.map(|Span { start, end }| Range {
            start_byte: start,
            end_byte: end,
            start_point: end_of(&text.as_bytes()[..start]),
            end_point: end_of(&text.as_bytes()[..end]),
        });
        parser.set_included_ranges(range.as_slice()).expect("one range is in order");
        if let Some((old_text, old)) = earlier {
            let (edit, mut old) = (edit_between(old_text.as_bytes(), text.as_bytes()), old.clone());
            old.edit(&edit);
            let (tree, first_read) = run(parser, text, Some(&old))?;
            if is_light(&tree) {
                return Some((tree, Span::new(first_read.min(edit.start_byte), edit.new_end_byte)));
            }
        }
        Some((parse_within_limit(parser, text)?, Span::new(0, text.len())))
    });
    parsed.filter(|(tree, _)| has_short_tags(tree))
}

fn has_short_tags(tree: &Tree) -> bool {
    let (root, mut cursor) = (tree.root_node(), tree.walk());
    root.end_byte() <= MAX_TAG_BYTES || {
        let is_tag = |node: &Node<'_>| !matches!(node.kind(), "text" | "raw_text" | "comment");
        let tags = root.children(&mut cursor).filter(is_tag);
        tags.map(|tag| tag.byte_range().len()).sum::<usize>() <= MAX_TAG_BYTES
    }
}

pub fn parse_within_limit(parser: &mut Parser, text: &str) -> Option<Tree> {
    run(parser, text, None).map(|(tree, _)| tree)
}

/// Also gives the first offset that the parser read.
fn run(parser: &mut Parser, text: &str, earlier: Option<&Tree>) -> Option<(Tree, usize)> {
    let mut steps = 0;
    let mut count = |_: &ParseState| {
        steps += STEPS_PER_REPORT;
        if steps > MAX_PARSE_STEPS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut count);
    let mut first_read = text.len();
    let mut read = |at: usize, _| {
        first_read = first_read.min(at);
        text.as_bytes().get(at..).unwrap_or_default()
    };
    let tree = parser.parse_with_options(&mut read, earlier, Some(options));
    if tree.is_none() {
        // It would otherwise resume with the next text.
        parser.reset();
    }
    Some((tree?, first_read))
}

/// The part of `text` that `tree` was parsed from.
pub(super) fn body(tree: &Tree, text: &str) -> Span {
    let range = tree.included_ranges()[0];
    Span::new(range.start_byte, range.end_byte.min(text.len()))
}

/// One edit that covers all changes, so that callers need not keep a log of them.
fn edit_between(old: &[u8], new: &[u8]) -> InputEdit {
    const CHUNK: usize = 256;
    let equal_chunks =
        old.chunks_exact(CHUNK).zip(new.chunks_exact(CHUNK)).take_while(|(a, b)| a == b).count();
    let mut start = equal_chunks * CHUNK;
    start += old[start..].iter().zip(&new[start..]).take_while(|(a, b)| a == b).count();
    // The parser reads whole characters, so the edit must start at one.
    while new.get(start).is_some_and(|byte| byte & 0xC0 == 0x80) {
        start -= 1;
    }

    let (old_rest, new_rest) = (&old[start..], &new[start..]);
    let equal_chunks = old_rest
        .rchunks_exact(CHUNK)
        .zip(new_rest.rchunks_exact(CHUNK))
        .take_while(|(a, b)| a == b);
    let mut kept = equal_chunks.count() * CHUNK;
    kept += old_rest
        .iter()
        .rev()
        .zip(new_rest.iter().rev())
        .skip(kept)
        .take_while(|(a, b)| a == b)
        .count();

    let (old_end, new_end) = (old.len() - kept, new.len() - kept);
    InputEdit {
        start_byte: start,
        old_end_byte: old_end,
        new_end_byte: new_end,
        start_position: end_of(&old[..start]),
        old_end_position: end_of(&old[..old_end]),
        new_end_position: end_of(&new[..new_end]),
    }
}

fn end_of(text: &[u8]) -> Point {
    let line_start = memchr::memrchr(b'\n', text).map_or(0, |at| at + 1);
    Point::new(memchr::memchr_iter(b'\n', text).count(), text.len() - line_start)
}
