//! Pairs the tags of blocks. Tags are named by their index.

use base::finding::{Finding, Fix};
use base::limits::MAX_NESTING;
use base::source::Span;
use template::lowering::BlockStack;
use template::parse;

use super::Input;
use super::tag::{BlockKind, Escaping, Role, Tag};
use crate::handlebars::ast::{Expression, Literal};

pub(super) struct Pairing {
    /// In the order of their opening tags.
    pub(super) blocks: Vec<Block>,
    /// The same blocks, as the outline has them.
    pub(super) outlined: Vec<parse::Block>,
    /// The first tag past the nesting limit. Nothing from there on is paired.
    pub(super) too_deep: Option<usize>,
}

pub(super) struct Block {
    pub(super) kind: BlockKind,
    pub(super) open: usize,
    pub(super) middles: Vec<usize>,
    /// The closing tag. Without one, the first tag after the block, or the number of tags.
    pub(super) end: usize,
    is_closed: bool,
    /// Its level of nesting. Each `else if` adds one, as it does in the tree.
    depth: usize,
}

impl Block {
    pub(super) fn close(&self) -> Option<usize> {
        self.is_closed.then_some(self.end)
    }
}

pub(super) fn pair(input: Input<'_>, tags: &[Tag], errors: &mut Vec<Finding>) -> Pairing {
    let mut pairer = Pairer {
        input,
        tags,
        blocks: Vec::new(),
        open: BlockStack::default(),
        suspects: Vec::new(),
        errors: Vec::new(),
    };
    let too_deep = (0..tags.len()).find(|&at| !pairer.accept(at));
    let end = too_deep.unwrap_or(tags.len());
    // A raw block that is never closed has swallowed the closing tags of those around it.
    let is_swallowed = pairer.innermost().is_some_and(|block| block.kind == BlockKind::Raw);
    let mut is_reported = too_deep.is_none();
    while let Some(block) = pairer.open.pop() {
        pairer.blocks[block].end = end;
        if is_reported {
            pairer.report_unclosed(block);
        }
        is_reported &= !is_swallowed;
    }
    if !tags.iter().any(|tag| tag.hides_structure) {
        errors.append(&mut pairer.errors);
    }
    errors.extend(too_deep.map(|at| input.too_deep(tags[at].span)));
    Pairing { blocks: pairer.blocks, outlined: pairer.open.into_outline(), too_deep }
}

struct Pairer<'a> {
    input: Input<'a>,
    tags: &'a [Tag],
    blocks: Vec<Block>,
    /// Indices of `blocks`.
    open: BlockStack<usize>,
    /// Tags that already have a finding, which may explain a later closing tag that fits nothing.
    suspects: Vec<usize>,
    errors: Vec<Finding>,
}

impl Pairer<'_> {
    /// Returns false if the tag is past the nesting limit.
    fn accept(&mut self, at: usize) -> bool {
        let depth = self.innermost().map_or(0, |block| block.depth) + 1;
        match self.tags[at].role {
            Role::Open(_) if depth > MAX_NESTING => return false,
            Role::Else if depth > MAX_NESTING && self.tags[at].call.is_some() => return false,
            Role::Open(kind) => {
                self.open.open(self.tags[at].name_span(), self.tags[at].span, self.blocks.len());
                let middles = Vec::new();
                self.blocks.push(Block {
                    kind,
                    open: at,
                    middles,
                    end: at,
                    is_closed: false,
                    depth,
                });
            }
            Role::Else => self.branch(at),
            Role::Close | Role::RawClose => self.close(at),
            Role::Comment | Role::Output(_) | Role::Partial | Role::Decorator => {}
        }
        true
    }

    fn innermost(&self) -> Option<&Block> {
        self.open.last().map(|&block| &self.blocks[block])
    }

    fn branch(&mut self, at: usize) {
        let Some(&innermost) = self.open.last() else {
            self.report_stray(at, "this `else` is not inside a block");
            return self.suspects.push(at);
        };
        let block = &mut self.blocks[innermost];
        let is_chained = self.tags[at].call.is_some();
        let has_last_branch =
            block.middles.last().is_some_and(|&last| self.tags[last].call.is_none());
        let message = match block.kind {
            _ if has_last_branch => "this block already has its `{{else}}`, which must come last",
            BlockKind::Partial => "a partial block cannot have an `else`",
            BlockKind::Decorator => "an inline partial cannot have an `else`",
            BlockKind::Inverted if is_chained => {
                "a `{{^…}}` block can only have a plain `{{else}}`"
            }
            BlockKind::Plain | BlockKind::Inverted | BlockKind::Raw => {
                block.depth += usize::from(is_chained);
                block.middles.push(at);
                return self.open.note_middle(self.tags[at].span);
            }
        };
        self.errors.push(self.input.error(self.tags[at].span, message));
    }

    fn close(&mut self, at: usize) {
        let closes = |open: usize| same_name(&self.tags[open], &self.tags[at]);
        let matching = self.open.iter().rposition(|&block| closes(self.blocks[block].open));
        let is_raw = self.tags[at].role == Role::RawClose;
        match matching.filter(|&level| !is_raw || level + 1 == self.open.len()) {
            Some(level) => {
                for inner in self.open.split_off(level + 1) {
                    self.blocks[inner].end = at;
                    self.suspects.push(self.blocks[inner].open);
                    self.report_unclosed(inner);
                }
            }
            None if self.open.is_empty() => {
                if self.suspects.pop().is_none() {
                    self.report_stray(at, "this closing tag has no open block");
                }
            }
            None if !is_raw && self.suspects.last().is_some_and(|&suspect| closes(suspect)) => {
                self.suspects.pop();
                return;
            }
            None => self.report_mismatch(at),
        }
        self.open.note_close(self.tags[at].span);
        if let Some(block) = self.open.pop() {
            self.blocks[block].end = at;
            self.blocks[block].is_closed = true;
        }
    }

    fn report_mismatch(&mut self, at: usize) {
        let Some(block) = self.innermost() else { return };
        let (open, close) = (&self.tags[block.open], &self.tags[at]);
        let message = format!(
            "`{}` does not close the block that opens on line {}, which needs `{}`",
            self.input.excerpt(close.span),
            self.input.line(open.span),
            self.closing_tag(block),
        );
        let name = open.name_span();
        let is_short = self.input.excerpt(name).len() == name.len();
        let fix = is_short.then(|| Fix::replace(close.name_span(), self.input.slice(name)));
        self.suspects.push(block.open);
        self.errors.push(self.input.error(close.span, message).with_fixes(fix));
    }

    fn report_unclosed(&mut self, block: usize) {
        let block = &self.blocks[block];
        let closing = self.closing_tag(block);
        let mut message = format!("this block is never closed with `{closing}`");
        let end = self.tags.get(block.end).map_or(self.input.text.len(), |tag| tag.span.start);
        let mut fix = Fix::new(format!("Add `{closing}`"), Span::empty(end), &closing);
        let is_foreign_end = |tag: &&Tag| {
            let word = self.variable(tag).and_then(|word| word.strip_prefix("end"));
            matches!(word, Some("" | "if" | "for" | "each" | "unless" | "with"))
        };
        if let Some(foreign) = self.tags[block.open..block.end].iter().rfind(is_foreign_end) {
            let (text, line) = (self.input.excerpt(foreign.span), self.input.line(foreign.span));
            message += &format!("; `{text}` on line {line} is only a variable in Handlebars");
            fix = Fix::replace(foreign.span, &closing);
        }
        self.errors.push(self.input.error(self.tags[block.open].span, message).with_fixes([fix]));
    }

    fn report_stray(&mut self, at: usize, message: &str) {
        let mut error = self.input.error(self.tags[at].span, message);
        let lacks_sign =
            |tag: &&Tag| matches!(self.variable(tag), Some("if" | "unless" | "each" | "with"));
        // Only the first finding searches, which keeps the work linear.
        if self.errors.is_empty()
            && let Some(meant) = self.tags[..at].iter().rfind(lacks_sign)
        {
            let name = meant.name_span();
            let opener = format!("{{{{#{}", self.input.slice(name));
            error.message +=
                &format!("; the tag on line {} needs `{opener}`", self.input.line(name));
            let start = meant.span.start + "{{".len() + usize::from(meant.has_left_tilde);
            error.fixes.push(Fix::new("Add `#`", Span::new(start, name.start), "#"));
        }
        self.errors.push(error);
    }

    /// The first word of a plain `{{…}}`.
    fn variable(&self, tag: &Tag) -> Option<&str> {
        (tag.role == Role::Output(Escaping::Escaped)).then(|| self.input.slice(tag.name_span()))
    }

    fn closing_tag(&self, block: &Block) -> String {
        let name = self.input.excerpt(self.tags[block.open].name_span());
        let (open, close) =
            if block.kind == BlockKind::Raw { ("{{{{", "}}}}") } else { ("{{", "}}") };
        format!("{open}/{name}{close}")
    }
}

/// Names are compared as values: `{{/"a"}}` closes `{{#a}}`, but `{{/"1"}}` does not close `{{#1}}`.
fn same_name(open: &Tag, close: &Tag) -> bool {
    fn value(head: &Expression) -> Result<&str, &Literal> {
        match head {
            Expression::Path(path) => Ok(&path.original),
            Expression::Literal(Literal::String(text), _) => Ok(text),
            Expression::Literal(literal, _) => Err(literal),
            Expression::Call(_) => Err(&Literal::Undefined),
        }
    }
    match (&open.call, &close.call) {
        (Some(open), Some(close)) => value(&open.head) == value(&close.head),
        (_, close) => close.is_none(),
    }
}
