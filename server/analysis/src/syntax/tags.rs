//! Reads the flat trees of our grammars: a list of tags, each a list of tokens.

use tree_sitter::{Language, Node, Tree};

use crate::source::Span;

/// A tag, a text between tags, or a token in a tag.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<K> {
    pub(crate) kind: K,
    pub(crate) span: Span,
}

/// A lowering's own names for the nodes of its grammar. Build it once, in a `LazyLock`.
pub(crate) struct Kinds<K> {
    by_id: Vec<Option<K>>,
}

impl<K: Copy> Kinds<K> {
    /// The nodes that `kind_of` gives no kind are left out of a walk.
    pub(crate) fn new(grammar: &Language, kind_of: impl Fn(&str) -> Option<K>) -> Kinds<K> {
        let ids = (0..=u16::MAX).take(grammar.node_kind_count());
        Kinds { by_id: ids.map(|id| grammar.node_kind_for_id(id).and_then(&kind_of)).collect() }
    }

    fn token(&self, node: Node<'_>) -> Option<Token<K>> {
        let kind = (*self.by_id.get(usize::from(node.kind_id()))?)?;
        Some(Token { kind, span: node.byte_range().into() })
    }
}

/// Calls `visit` with each node at the top of `tree` and the tokens in it, in source order.
///
/// tree-sitter puts a leading byte order mark in no node, so take texts from between the tags.
pub(crate) fn walk<T: Copy, K: Copy>(
    tree: &Tree,
    tag_kinds: &Kinds<T>,
    token_kinds: &Kinds<K>,
    mut visit: impl FnMut(Token<T>, &[Token<K>]),
) {
    let mut cursor = tree.walk();
    let mut tokens = Vec::new();
    let mut has_node = cursor.goto_first_child();
    while has_node {
        if let Some(tag) = tag_kinds.token(cursor.node()) {
            tokens.clear();
            if cursor.goto_first_child() {
                tokens.extend(token_kinds.token(cursor.node()));
                while cursor.goto_next_sibling() {
                    tokens.extend(token_kinds.token(cursor.node()));
                }
                cursor.goto_parent();
            }
            visit(tag, &tokens);
        }
        has_node = cursor.goto_next_sibling();
    }
}
