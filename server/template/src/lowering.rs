//! What every lowering needs: the text with its errors, and a stack of the blocks that are open.

use std::fmt::Display;
use std::sync::Arc;

use base::finding::Finding;
use base::limits::{Limit, MAX_EXCERPT_BYTES};
use base::rule::Rule;
use base::source::{Source, Span};

use crate::parse::{Block, Name};

/// The template that is being lowered.
#[derive(Clone, Copy)]
pub struct Input<'a, S> {
    pub source: &'a Arc<Source>,
    /// The text of `source`, up to where the template ends.
    pub text: &'a str,
    /// What one syntax needs besides the text, such as its options.
    pub syntax: S,
}

impl<'a, S> Input<'a, S> {
    pub fn slice(self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    pub fn name(self, span: Span) -> Name {
        Name { text: self.slice(span).into(), span }
    }

    /// The start of a span's text, short enough for a message.
    pub fn excerpt(self, span: Span) -> &'a str {
        let text = self.slice(span);
        text[..text.floor_char_boundary(MAX_EXCERPT_BYTES)].lines().next().unwrap_or_default()
    }

    /// The line that the user sees, also when the template is a string inside a file.
    pub fn line(self, span: Span) -> usize {
        self.source.at(span).line()
    }

    pub fn error(self, span: Span, message: impl Display) -> Finding {
        Finding::new(Rule::SyntaxError, self.source.at(span), message)
    }

    pub fn too_deep(self, span: Span) -> Finding {
        Finding::new(Rule::LimitExceeded, self.source.at(span), Limit::Nesting)
    }
}

/// The blocks that are open, each with a frame in which its syntax keeps what it likes.
///
/// It also notes the tags of every block for the outline. Which tag belongs to which block is for
/// the syntax to say, since each engine has its own rules and its own likely mistakes.
pub struct BlockStack<F> {
    /// The innermost is last.
    frames: Vec<F>,
    /// For each frame, the index of its block in `outline`.
    owners: Vec<usize>,
    outline: Vec<Block>,
}

impl<F> Default for BlockStack<F> {
    fn default() -> Self {
        BlockStack { frames: Vec::new(), owners: Vec::new(), outline: Vec::new() }
    }
}

impl<F> BlockStack<F> {
    /// Opens a block at `tag`, in which `name` is the keyword or the helper.
    pub fn open(&mut self, name: Span, tag: Span, frame: F) {
        self.frames.push(frame);
        self.owners.push(self.outline.len());
        self.note_leaf(name, tag, None);
    }

    /// Adds a frame to the innermost block, for an `else if` that nests in the tree.
    pub fn chain(&mut self, frame: F) {
        if let Some(&owner) = self.owners.last() {
            self.frames.push(frame);
            self.owners.push(owner);
        }
    }

    /// Notes a block that can hold no tags, and so needs no frame.
    pub fn note_leaf(&mut self, name: Span, open: Span, close: Option<Span>) {
        self.outline.push(Block { name, open, middles: Vec::new(), close });
    }

    /// Notes a tag such as `else` in the innermost block.
    pub fn note_middle(&mut self, tag: Span) {
        if let Some(&owner) = self.owners.last() {
            self.outline[owner].middles.push(tag);
        }
    }

    /// Notes the closing tag of the innermost block, and gives its opening tag.
    pub fn note_close(&mut self, tag: Span) -> Option<Span> {
        let block = &mut self.outline[*self.owners.last()?];
        block.close = Some(tag);
        Some(block.open)
    }

    pub fn pop(&mut self) -> Option<F> {
        self.owners.pop();
        self.frames.pop()
    }

    /// Removes all but the `kept` outermost frames, and gives them with the innermost last.
    pub fn split_off(&mut self, kept: usize) -> Vec<F> {
        self.owners.truncate(kept);
        self.frames.split_off(kept)
    }

    /// Every block that was opened, in source order.
    pub fn into_outline(self) -> Vec<Block> {
        self.outline
    }
}

impl<F> std::ops::Deref for BlockStack<F> {
    type Target = [F];

    fn deref(&self) -> &[F] {
        &self.frames
    }
}

impl<F> std::ops::DerefMut for BlockStack<F> {
    fn deref_mut(&mut self) -> &mut [F] {
        &mut self.frames
    }
}
