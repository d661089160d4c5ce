//! A syntax tree in one array.
//!
//! tree-sitter's own tree takes some forty times the memory of its text, so none is kept. This
//! copy leaves out the code that its reader has no use for.

use std::iter;
use std::num::NonZeroU16;
use std::ops::Range;
use std::sync::LazyLock;

use base::source::Span;
use template::parse::parse_within_limit;
use tree_sitter::{Language, Parser};

pub(crate) static GO: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_go::LANGUAGE));
pub(crate) static RUST: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(tree_sitter_rust::LANGUAGE));
pub(crate) static TYPESCRIPT: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT));
pub(crate) static TSX: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX));

/// A tree-sitter grammar, with its names at hand.
pub(crate) struct Grammar {
    language: Language,
    kinds: Vec<String>,
    fields: Vec<String>,
}

pub(crate) struct Tree {
    grammar: &'static Grammar,
    /// Each node comes before its children. The first is the root.
    nodes: Vec<Stored>,
}

#[derive(Clone, Copy, Default)]
struct Stored {
    kind: u16,
    /// The field of its parent that holds it.
    field: Option<NonZeroU16>,
    is_named: bool,
    is_extra: bool,
    has_error: bool,
    start: u32,
    end: u32,
    parent: u32,
    /// The index of the first node that is not below it.
    after: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree,
    index: u32,
}

impl Grammar {
    fn new(language: impl Into<Language>) -> Grammar {
        let language: Language = language.into();
        let kind = |id| language.node_kind_for_id(id as u16).unwrap_or_default().to_owned();
        let field = |id| language.field_name_for_id(id as u16).unwrap_or_default().to_owned();
        let kinds = (0..language.node_kind_count()).map(kind).collect();
        let fields = (0..=language.field_count()).map(field).collect();
        Grammar { language, kinds, fields }
    }
}

impl Tree {
    /// Leaves out what is below each node that `is_skipped`. Gives nothing past the parser's limit.
    pub(crate) fn parse(
        grammar: &'static Grammar,
        text: &str,
        is_skipped: impl Fn(Node<'_>) -> bool,
    ) -> Option<Tree> {
        Tree::parse_around(grammar, text, &[], is_skipped)
    }

    /// The same, as if the text lacked the `gaps`, which are in order.
    pub(crate) fn parse_around(
        grammar: &'static Grammar,
        text: &str,
        gaps: &[Span],
        is_skipped: impl Fn(Node<'_>) -> bool,
    ) -> Option<Tree> {
        let mut parser = Parser::new();
        parser.set_language(&grammar.language).expect("the grammars have a supported ABI");
        // tree-sitter's own ranges would take quadratic time, since it searches them for each token.
        let (mut kept, mut shifts, mut done) = (String::new(), vec![(0, 0)], 0);
        for gap in gaps {
            kept += &text[done..gap.start];
            shifts.push((kept.len(), gap.end - kept.len()));
            done = gap.end;
        }
        kept += &text[done..];
        // Go's grammar needs a line end after some last declarations, although Go does not.
        kept.extend((!kept.ends_with('\n')).then_some('\n'));
        let parsed = parse_within_limit(&mut parser, &kept)?;
        // An end belongs to the byte before it.
        let in_text = |offset: usize, byte: usize| {
            let (_, shift) = shifts[shifts.partition_point(|(start, _)| *start <= byte) - 1];
            (offset + shift).min(text.len()) as u32
        };
        let (mut tree, mut cursor) = (Tree { grammar, nodes: Vec::new() }, parsed.walk());
        let mut parent = 0;
        loop {
            let (node, mut index) = (cursor.node(), tree.nodes.len() as u32);
            let Range { start, end } = node.byte_range();
            tree.nodes.push(Stored {
                kind: node.kind_id(),
                field: cursor.field_id(),
                is_named: node.is_named(),
                is_extra: node.is_extra(),
                has_error: node.has_error(),
                start: in_text(start, start),
                end: in_text(end, start.max(end.saturating_sub(1))),
                parent,
                after: u32::MAX,
            });
            if node.child_count() > 0
                && !is_skipped(Node { tree: &tree, index })
                && cursor.goto_first_child()
            {
                parent = index;
                continue;
            }
            loop {
                tree.nodes[index as usize].after = tree.nodes.len() as u32;
                if cursor.goto_next_sibling() {
                    break;
                }
                if !cursor.goto_parent() {
                    tree.nodes.shrink_to_fit();
                    return Some(tree);
                }
                (index, parent) = (parent, tree.nodes[parent as usize].parent);
            }
        }
    }

    /// The tree with the byte at `from` moved to `to`. What stood before that has no length any more.
    pub(crate) fn moved(mut self, from: usize, to: usize) -> Tree {
        for offset in self.nodes.iter_mut().flat_map(|it| [&mut it.start, &mut it.end]) {
            *offset = offset.saturating_sub(from as u32) + to as u32;
        }
        self
    }

    /// A root with nothing below it.
    pub(crate) fn empty(grammar: &'static Grammar) -> Tree {
        Tree { grammar, nodes: vec![Stored { after: 1, ..Stored::default() }] }
    }

    /// Every node, each before its children.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.nodes.len() as u32).map(|index| Node { tree: self, index })
    }

    /// The leaves that are names, of any kind.
    pub(crate) fn identifiers(&self) -> impl Iterator<Item = Node<'_>> {
        let is_leaf = |node: &Node<'_>| node.stored().after == node.index + 1;
        self.nodes().filter(is_leaf).filter(|it| it.is_named() && it.kind().contains("identifier"))
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }
}

impl<'t> Node<'t> {
    pub(crate) fn kind(self) -> &'static str {
        self.tree.grammar.kinds.get(usize::from(self.stored().kind)).map_or("ERROR", String::as_str)
    }

    /// The name of the field of its parent that holds it, or nothing.
    pub(crate) fn field_name(self) -> &'static str {
        &self.tree.grammar.fields[self.stored().field.map_or(0, |id| usize::from(id.get()))]
    }

    pub(crate) fn is_named(&self) -> bool {
        self.stored().is_named
    }

    /// Whether it may stand anywhere, as a comment may.
    pub(crate) fn is_extra(&self) -> bool {
        self.stored().is_extra
    }

    pub(crate) fn is_error(&self) -> bool {
        self.kind() == "ERROR"
    }

    pub(crate) fn has_error(&self) -> bool {
        self.stored().has_error
    }

    pub(crate) fn start_byte(self) -> usize {
        self.stored().start as usize
    }

    pub(crate) fn end_byte(self) -> usize {
        self.stored().end as usize
    }

    pub(crate) fn byte_range(self) -> Range<usize> {
        self.start_byte()..self.end_byte()
    }

    pub(crate) fn parent(self) -> Option<Node<'t>> {
        (self.index > 0).then(|| self.at(self.stored().parent))
    }

    /// The node itself, and then each one around it.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Node<'t>> + Clone {
        iter::successors(Some(self), |node| node.parent())
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let end = self.stored().after.min(self.tree.nodes.len() as u32);
        let child = move |index| (index < end).then(|| self.at(index));
        iter::successors(child(self.index + 1), move |earlier| child(earlier.stored().after))
    }

    pub(crate) fn named_children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.children().filter(Node::is_named)
    }

    pub(crate) fn named_child(self, index: usize) -> Option<Node<'t>> {
        self.named_children().nth(index)
    }

    pub(crate) fn children_by_field_name(self, name: &str) -> impl Iterator<Item = Node<'t>> {
        self.children().filter(move |child| child.field_name() == name)
    }

    pub(crate) fn child_by_field_name(self, name: &str) -> Option<Node<'t>> {
        self.children_by_field_name(name).next()
    }

    /// The innermost named node, this one or below it, that covers the bytes.
    pub(crate) fn named_descendant_for_byte_range(
        self,
        start: usize,
        end: usize,
    ) -> Option<Node<'t>> {
        // The nodes are sorted by their starts, so the answer is at or above the last that starts in time.
        let last = self.tree.nodes.partition_point(|node| node.start as usize <= start);
        let mut upwards =
            iter::successors(Some(self.at(last.checked_sub(1)? as u32)), |it| it.parent());
        upwards.find(|node| node.is_named() && node.end_byte() >= end)
    }

    fn at(self, index: u32) -> Node<'t> {
        Node { index, ..self }
    }

    fn stored(self) -> &'t Stored {
        &self.tree.nodes[self.index as usize]
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_needs_no_final_line_end() {
        for (grammar, text) in [
            (&GO, "package m\ntype C map[string]any"),
            (&GO, "package m\nvar c []string // The end."),
            (&RUST, "struct C; /// The end.\nstruct D; // The end."),
            (&TYPESCRIPT, "type C = string"),
        ] {
            let tree = Tree::parse(grammar, text, |_| false).unwrap();
            assert!(!tree.root().has_error(), "{text}");
            assert!(tree.nodes().all(|node| text.get(node.byte_range()).is_some()), "{text}");
        }
    }
}
