//! Finds the comments of a source file, and the strings and statements that they may be about.

use std::sync::Arc;

use base::limits::with_stack;
use base::source::{FileOutline, Source, Span};

use super::language_of;
use crate::code::Language;
use crate::tree::{GO, Node, RUST, Tree};

const COMMENTS: &[&str] = &["comment", "line_comment", "block_comment"];
const STRINGS: &[&str] = &[
    "string",
    "template_string",
    "string_literal",
    "raw_string_literal",
    "interpreted_string_literal",
    "jsx_element",
];
const BLOCKS: &[&str] = &[
    "block",
    "class_body",
    "declaration_list",
    "match_block",
    "statement_block",
    "statement_list",
    "switch_body",
];
/// A comment above the first piece of this is about that piece alone.
const CHAIN: &str = "binary_expression";

/// `None` for a file in a language that has no reader, or past the parser's limit.
pub fn outline(source: &Arc<Source>) -> Option<FileOutline> {
    let grammar = match language_of(source.path())? {
        Language::Python => return with_stack(|| super::python::outline(source)),
        Language::TypeScript => super::typescript::grammar_of(source.path()),
        Language::Go => &*GO,
        Language::Rust => &*RUST,
    };
    let (text, tree) = (source.text(), Tree::parse(grammar, source.text(), |_| false)?);
    let span = |node: Node<'_>| {
        let start = node.start_byte();
        Span::new(start, start + text[node.byte_range()].trim_end().len())
    };
    let named = || tree.nodes().skip(1).filter(Node::is_named);
    let spans =
        |kinds: &[&str]| Vec::from_iter(named().filter(|it| kinds.contains(&it.kind())).map(span));
    let blocks = spans(BLOCKS);
    // A block with no braces starts where its first statement does, and is not inside that.
    let has_block = |node: &Span| {
        let next = blocks.get(blocks.partition_point(|it| it.start <= node.start));
        next.is_some_and(|it| it.start < node.end)
    };
    let statements = named().filter(|it| !BLOCKS.contains(&it.kind()) && it.kind() != CHAIN);
    let statements = statements.map(span).filter(|it| !has_block(it));
    Some(FileOutline {
        source: Arc::clone(source),
        marker: "//",
        comments: spans(COMMENTS),
        strings: spans(STRINGS),
        statements: statements.collect(),
    })
}
