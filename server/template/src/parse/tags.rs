//! Reads the flat trees of our grammars: a list of tags, each a list of tokens.

use std::ops::Range;

use base::limits::{MAX_PARSE_STEPS, MAX_TAG_BYTES};
use base::source::Span;
use tree_sitter::{Language, Node, Tree, TreeCursor};

/// A tree, and its nodes in arrays. Walking a tree is slow, so after an edit most are copied.
pub struct Tags {
    /// None if they were [skimmed](super::Grammar::skim).
    pub(super) tree: Option<Tree>,
    /// The part of the text that they are from.
    pub body: Span,
    /// The nodes at the top, each with its number of tokens.
    tags: Vec<(PackedNode, u32)>,
    /// Their offsets count from the start of their tag.
    tokens: Vec<PackedNode>,
}

#[derive(Clone, Copy, PartialEq)]
struct PackedNode {
    kind_id: u16,
    start: u32,
    end: u32,
}

/// A tag, a text between tags, or a token in a tag.
#[derive(Clone, Copy, Debug)]
pub struct Token<K> {
    pub kind: K,
    pub span: Span,
}

/// A lowering's own names for the nodes of its grammar. Build it once, in a `LazyLock`.
pub struct Kinds<K> {
    by_id: Vec<Option<K>>,
}

/// How far down a lowering reads the tree.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Tags,
    Tokens,
}

impl Tags {
    /// `tree` is what the parser made of `text`, with the span that it `changed`.
    pub(super) fn new(
        (tree, changed): (Tree, Span),
        text: &str,
        depth: Depth,
        earlier: Option<(&str, &Tags)>,
    ) -> Tags {
        let mut new =
            Tags { tree: Some(tree.clone()), ..Tags::without_tree(super::tree::body(&tree, text)) };
        let mut cursor = tree.walk();
        let Some((old_text, old)) = earlier else {
            new.read(&mut cursor, depth, |_| false);
            return new;
        };
        let growth = text.len() as i32 - old_text.len() as i32;

        // The node before a change may end differently, with a token of no width.
        let before = old.tags.partition_point(|(tag, _)| (tag.end as usize) < changed.start);
        new.copy(old, 0..before.saturating_sub(1), 0);
        // The scanners only look ahead. So from a node that both trees have, they agree to the end.
        let mut rest = old.tags.len();
        new.read(&mut cursor, depth, |tag| {
            if tag.start as usize > changed.end {
                let start = tag.start.wrapping_add_signed(-growth);
                let index = old.tags.partition_point(|(it, _)| it.start < start);
                if old.tags.get(index).is_some_and(|(it, _)| it.moved(growth) == tag) {
                    rest = index;
                }
            }
            rest < old.tags.len()
        });
        new.copy(old, rest..old.tags.len(), growth);
        new
    }

    pub fn without_tree(body: Span) -> Tags {
        Tags { tree: None, body, tags: Vec::new(), tokens: Vec::new() }
    }

    /// Adds a tag by the grammar's numbers. Fails where the parser's limits may be near.
    pub fn push(&mut self, tag: Token<u16>, tokens: &[Token<u16>]) -> Option<()> {
        let packed = |Token { kind, span }| PackedNode {
            kind_id: kind,
            start: span.start as u32,
            end: span.end as u32,
        };
        self.tags.push((packed(tag), tokens.len() as u32));
        self.tokens.extend(tokens.iter().map(|&it| packed(it).moved(-(tag.span.start as i32))));
        let nodes = self.tags.len() + self.tokens.len();
        (nodes < MAX_PARSE_STEPS / 16 && tag.span.end <= MAX_TAG_BYTES).then_some(())
    }

    /// Calls `visit` with each node at the top and the tokens in it, in source order.
    ///
    /// tree-sitter puts a leading byte order mark in no node, so take texts from between the tags.
    pub fn walk<T: Copy, K: Copy>(
        &self,
        tag_kinds: &Kinds<T>,
        token_kinds: &Kinds<K>,
        mut visit: impl FnMut(Token<T>, &[Token<K>]),
    ) {
        let (mut rest, mut tokens) = (&*self.tokens, Vec::new());
        for &(packed, count) in &self.tags {
            let own = rest.split_off(..count as usize).unwrap_or_default();
            if let Some(tag) = tag_kinds.token(packed) {
                tokens.clear();
                let placed = own.iter().map(|token| token.moved(packed.start as i32));
                tokens.extend(placed.filter_map(|token| token_kinds.token(token)));
                visit(tag, &tokens);
            }
        }
    }

    pub fn at_top<T: Copy>(&self, kinds: &Kinds<T>) -> impl Iterator<Item = Token<T>> {
        self.tags.iter().filter_map(|&(packed, _)| kinds.token(packed))
    }

    /// Adds the nodes that follow those which are there, up to the first that `is_known`.
    fn read(
        &mut self,
        cursor: &mut TreeCursor<'_>,
        depth: Depth,
        mut is_known: impl FnMut(PackedNode) -> bool,
    ) {
        let mut has_node = match self.tags.last() {
            Some((last, _)) => cursor.goto_first_child_for_byte(last.end as usize).is_some(),
            None => cursor.goto_first_child(),
        };
        while has_node {
            let (tag, first) = (PackedNode::of(cursor.node()), self.tokens.len());
            if is_known(tag) {
                return;
            }
            if depth == Depth::Tokens && cursor.goto_first_child() {
                let inside = |node| PackedNode::of(node).moved(-(tag.start as i32));
                self.tokens.push(inside(cursor.node()));
                while cursor.goto_next_sibling() {
                    self.tokens.push(inside(cursor.node()));
                }
                cursor.goto_parent();
            }
            self.tags.push((tag, (self.tokens.len() - first) as u32));
            has_node = cursor.goto_next_sibling();
        }
    }

    fn copy(&mut self, old: &Tags, tags: Range<usize>, distance: i32) {
        let tokens_before = |tag| old.tags[..tag].iter().map(|(_, count)| *count as usize).sum();
        self.tokens
            .extend_from_slice(&old.tokens[tokens_before(tags.start)..tokens_before(tags.end)]);
        self.tags.extend(old.tags[tags].iter().map(|&(tag, count)| (tag.moved(distance), count)));
    }
}

impl PackedNode {
    fn of(node: Node<'_>) -> PackedNode {
        PackedNode {
            kind_id: node.kind_id(),
            start: node.start_byte() as u32,
            end: node.end_byte() as u32,
        }
    }

    fn moved(self, distance: i32) -> PackedNode {
        let [start, end] = [self.start, self.end].map(|it| it.wrapping_add_signed(distance));
        PackedNode { start, end, ..self }
    }
}

impl<K: Copy> Kinds<K> {
    /// The nodes that `kind_of` gives no kind are left out of a walk.
    pub fn new(grammar: &Language, kind_of: impl Fn(&str) -> Option<K>) -> Kinds<K> {
        let ids = (0..=u16::MAX).take(grammar.node_kind_count());
        Kinds { by_id: ids.map(|id| grammar.node_kind_for_id(id).and_then(&kind_of)).collect() }
    }

    fn token(&self, packed: PackedNode) -> Option<Token<K>> {
        let kind = (*self.by_id.get(usize::from(packed.kind_id))?)?;
        Some(Token { kind, span: Span::new(packed.start as usize, packed.end as usize) })
    }
}
