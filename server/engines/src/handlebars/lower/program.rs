//! Nests the paired tags. Pairing has bounded the depth of the recursion.

use std::{mem, slice};

use base::source::Span;

use super::tag::{BlockKind, Escaping, Role, Tag, bare_call};
use super::text::unescape;
use super::whitespace::Spacing;
use super::{Input, blocks};
use crate::handlebars::ast::{
    Block, Call, Decorator, Expression, Literal, Mustache, Partial, Program, Statement,
};

pub(super) fn build(
    input: Input<'_>,
    tags: Vec<Tag>,
    blocks: &[blocks::Block],
    spacing: &[Spacing],
    body: Span,
) -> Program {
    let count = tags.len();
    let mut builder =
        Builder { escapes: input.syntax.escapes, body, tags, blocks: blocks.iter(), spacing };
    Program { statements: builder.statements(0, count), block_params: Vec::new() }
}

struct Builder<'a> {
    escapes: &'a [usize],
    body: Span,
    tags: Vec<Tag>,
    /// The blocks whose opening tags are still to come.
    blocks: slice::Iter<'a, blocks::Block>,
    spacing: &'a [Spacing],
}

impl Builder<'_> {
    /// The tags from `at` up to `end`, with the text around them.
    fn statements(&mut self, mut at: usize, end: usize) -> Vec<Statement> {
        // Exact for a short block, which most are.
        let mut statements = Vec::with_capacity((2 * end.saturating_sub(at) + 1).min(16));
        while at <= end {
            if self.has_text_before(at) {
                statements
                    .extend(unescape(self.escapes, self.spacing[at].kept).map(Statement::Text));
            }
            if at < end && matches!(self.tags[at].role, Role::Open(_)) {
                let block = self.blocks.next().expect("each opening tag has a block");
                statements.push(self.block(block));
                if block.close().is_none() && block.end == end {
                    break;
                }
                at = block.end;
            } else if at < end {
                statements.extend(self.single(at));
            }
            at += 1;
        }
        statements
    }

    /// Text that is trimmed to nothing still counts, because it keeps numbers from being added.
    fn has_text_before(&self, at: usize) -> bool {
        self.tags[..at].last().map_or(self.body.start, |tag| tag.span.end) < self.start_of(at)
    }

    fn start_of(&self, at: usize) -> usize {
        self.tags.get(at).map_or(self.body.end, |tag| tag.span.start)
    }

    fn single(&mut self, at: usize) -> Option<Statement> {
        let Tag { role, span, ref mut call, .. } = self.tags[at];
        Some(match role {
            Role::Comment => Statement::Comment(span),
            Role::Output(escaping) => {
                let escaped = escaping == Escaping::Escaped;
                Statement::Mustache(Mustache { span, call: call.take()?, escaped })
            }
            Role::Partial => {
                let standalone = self.spacing[at].standalone;
                Statement::Partial(Box::new(Partial {
                    span,
                    call: call.take()?,
                    body: None,
                    standalone,
                }))
            }
            Role::Decorator => {
                Statement::Decorator(Box::new(Decorator { span, call: call.take()?, body: None }))
            }
            Role::Open(_) | Role::Else | Role::Close | Role::RawClose => return None,
        })
    }

    fn block(&mut self, block: &blocks::Block) -> Statement {
        let end = block.close().map_or(self.start_of(block.end), |close| self.tags[close].span.end);
        let Block { span, open, call, body, inverse } = self.link(block, 0, end);
        match block.kind {
            BlockKind::Partial => {
                Statement::Partial(Box::new(Partial { span, call, body, standalone: None }))
            }
            BlockKind::Decorator => Statement::Decorator(Box::new(Decorator { span, call, body })),
            BlockKind::Inverted => {
                Statement::Block(Box::new(Block { span, open, call, body: inverse, inverse: body }))
            }
            BlockKind::Plain | BlockKind::Raw => {
                Statement::Block(Box::new(Block { span, open, call, body, inverse }))
            }
        }
    }

    /// The block that starts at branch `n`: the whole of it, or the rest after an `else if`.
    fn link(&mut self, block: &blocks::Block, n: usize, end: usize) -> Block {
        let at = n.checked_sub(1).map_or(block.open, |n| block.middles[n]);
        let open = self.tags[at].span;
        let call = self.tags[at].call.take().unwrap_or_else(|| missing_call(open));
        let middle = block.middles.get(n).copied();
        let statements = match block.kind {
            BlockKind::Raw => vec![Statement::Text(self.spacing[at + 1].kept)],
            _ => self.statements(at + 1, middle.unwrap_or(block.end)),
        };
        let body = Program { statements, block_params: mem::take(&mut self.tags[at].block_params) };
        let inverse = middle.map(|middle| {
            let statements = match self.tags[middle].call {
                Some(_) => vec![Statement::Block(Box::new(self.link(block, n + 1, end)))],
                None => self.statements(middle + 1, block.end),
            };
            Program { statements, block_params: Vec::new() }
        });
        Block { span: Span::new(open.start, end), open, call, body: Some(body), inverse }
    }
}

fn missing_call(tag: Span) -> Box<Call> {
    let head = Expression::Literal(Literal::Undefined, Span::empty(tag.end));
    Box::new(Call { is_damaged: true, ..bare_call(head) })
}
