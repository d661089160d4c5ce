//! Pairs the tags that divide and end a block with the one that opened it.

use std::mem;

use base::advice::Advice;
use base::finding::Finding;
use base::source::Span;
use template::parse::Name;

use super::blocks::{Builder, Open};
use super::tags::Tag;
use crate::jinja::ast::{Branch, Expr, NodeKind};

impl Builder<'_> {
    /// `elif` with its condition, or `else`.
    pub(super) fn middle(&mut self, tag: &Tag, condition: Option<Expr>, is_damaged: bool) {
        let is_elif = condition.is_some();
        let takes_it = |open: &Open<'_>| match open.node.kind {
            NodeKind::If(_) => !open.has_else,
            NodeKind::For(_) => !open.has_else && !is_elif,
            NodeKind::Extension(_) => true,
            _ => false,
        };
        if let Some(owner) = self.open.iter().rposition(takes_it)
            && self.lacks_end()
            && !self.open.last().is_some_and(|open| open.has_else)
        {
            self.abandon_down_to(owner + 1, tag.span.start);
        }
        if !self.open.last().is_some_and(takes_it) {
            let message = match self.open.last() {
                Some(open) if open.has_else => format!("this `{}` has had its `else`", open.word),
                _ if is_elif => "`elif` must stand directly in an `if`".to_owned(),
                _ => "`else` must stand directly in an `if` or a `for`".to_owned(),
            };
            return self.report_unpaired(self.input.error(tag.span, message), is_damaged);
        }
        self.open.note_middle(tag.span);
        let has_branches = |open: &&mut Open<'_>| !matches!(open.node.kind, NodeKind::Extension(_));
        let Some(open) = self.open.last_mut().filter(has_branches) else { return };
        open.store_body();
        match (condition, &mut open.node.kind) {
            (Some(condition), NodeKind::If(chain)) => {
                let body = Vec::new();
                chain.branches.push(Branch { open: tag.span, is_damaged, condition, body });
            }
            _ => open.has_else = true,
        }
    }

    pub(super) fn end(&mut self, tag: &Tag, name: Option<Name>, is_damaged: bool) {
        let written = tag.word(self.input.text);
        let word = &self.input.slice(written)["end".len()..];
        let owner = self.open.iter().rposition(|open| open.word == word);
        if let Some(innermost) = self.open.last().map(|open| open.word)
            && innermost != word
            && self.lacks_end()
            && (owner.is_none() || self.count(self.input.slice(written)) > self.count(word))
        {
            let advice =
                Advice::respell("it cannot end with this", written, &format!("end{innermost}"));
            let error = self.input.error(written, format!("the open block is `{innermost}`"));
            self.report_unpaired(error.advised(advice), is_damaged);
            return self.close(tag.span);
        }
        let Some(owner) = owner else {
            let error = self.input.error(tag.span, format!("there is no open `{word}` to end"));
            return self.report_unpaired(error, is_damaged);
        };
        self.abandon_down_to(owner + 1, tag.span.start);
        if let (Some(name), NodeKind::Block(block)) = (name, &mut self.open[owner].node.kind) {
            if name.text == block.name.text {
                block.end_name = Some(name.span);
            } else if !is_damaged && !block.name.text.is_empty() {
                let advice = Advice::respell("repeat its name", name.span, &block.name.text);
                self.errors
                    .push(self.input.error(name.span, "this ends another block").advised(advice));
            }
        }
        self.close(tag.span);
    }

    /// Whether the file has too few ends for blocks like the innermost.
    pub(super) fn lacks_end(&self) -> bool {
        let lacks = |word: &str| self.count(word) > self.count(&format!("end{word}"));
        self.open.last().is_some_and(|open| lacks(open.word))
    }

    pub(super) fn close(&mut self, closer: Span) {
        self.open.note_close(closer);
        self.pop(closer.end);
    }

    /// Ends the blocks above `depth`, which lack their closing tags, at `end`.
    pub(super) fn abandon_down_to(&mut self, depth: usize, end: usize) {
        let was_in_doubt = self.is_pairing_in_doubt;
        while let Some(open) = self.open[depth..].last() {
            let may_stand_alone = matches!(open.node.kind, NodeKind::Extension(_));
            if !was_in_doubt && !open.node.is_damaged && !may_stand_alone {
                self.report_unclosed(open.node.open, open.word, end);
            }
            self.is_pairing_in_doubt |= !may_stand_alone;
            self.pop(end);
        }
    }

    fn pop(&mut self, end: usize) {
        let Some(mut open) = self.open.pop() else { return };
        open.store_body();
        open.node.span.end = end;
        self.check_required_block(&open.node);
        self.add(open.node);
    }

    fn report_unpaired(&mut self, error: Finding, is_damaged: bool) {
        if !mem::replace(&mut self.is_pairing_in_doubt, true) && !is_damaged {
            self.errors.push(error);
        }
    }
}

impl Open<'_> {
    fn store_body(&mut self) {
        let place = match &mut self.node.kind {
            NodeKind::If(chain) => match chain.branches.last_mut() {
                Some(branch) if !self.has_else => &mut branch.body,
                _ => chain.otherwise.insert(Vec::new()),
            },
            NodeKind::For(each) if self.has_else => each.otherwise.insert(Vec::new()),
            NodeKind::For(each) => &mut each.body,
            NodeKind::SetBlock(block) => &mut block.body,
            NodeKind::With(block) => &mut block.body,
            NodeKind::Filter(block) => &mut block.body,
            NodeKind::Autoescape(block) => &mut block.body,
            NodeKind::Macro(block) => &mut block.body,
            NodeKind::Call(block) => &mut block.body,
            NodeKind::Block(block) => &mut block.body,
            NodeKind::Extension(block) => block.body.insert(Vec::new()),
            _ => unreachable!("only a node with a body is opened"),
        };
        *place = mem::take(&mut self.body);
    }
}
