//! Puts each text and tag in the innermost open block.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use base::finding::{Finding, Fix};
use base::limits::MAX_NESTING;
use base::source::Span;
use ecow::EcoString;
use template::lowering::BlockStack;
use template::parse::{Outline, Parsed};

use super::habits::Habits;
use super::lexer::{self, Token};
use super::parser::TagParser;
use super::statement::Statement;
use super::tags::{Tag, TagKind};
use super::{Input, mistakes, nunjucks};
use crate::jinja::ast::{Extension, Node, NodeKind, Tree};
use crate::jinja::dialect::Dialect;
use crate::jinja::minijinja;

pub(super) struct Builder<'a> {
    pub(super) input: Input<'a>,
    tags: &'a [Tag],
    tokens: Vec<Token<'a>>,
    /// How many statements of the file start with each word.
    counts: OnceCell<HashMap<&'a str, usize>>,
    pub(super) tree: Tree,
    pub(super) outline: Outline,
    pub(super) errors: Vec<Finding>,
    pub(super) open: BlockStack<Open<'a>>,
    pub(super) block_names: HashSet<EcoString>,
    habits: Habits,
    /// After a mistake that may have hidden or ended a block, a tag without a partner is no news.
    pub(super) is_pairing_in_doubt: bool,
}

/// A block whose end has not been seen.
pub(super) struct Open<'a> {
    pub(super) word: &'a str,
    pub(super) node: Node,
    /// The nodes since its last tag.
    pub(super) body: Vec<Node>,
    pub(super) has_else: bool,
    /// Its body has read or set `caller`.
    pub(super) has_seen_caller: bool,
}

impl<'a> Builder<'a> {
    pub(super) fn new(input: Input<'a>, tags: &'a [Tag]) -> Builder<'a> {
        Builder {
            input,
            tags,
            tokens: Vec::new(),
            counts: OnceCell::new(),
            tree: Tree::default(),
            outline: Outline::default(),
            errors: Vec::new(),
            open: BlockStack::default(),
            block_names: HashSet::new(),
            habits: Habits::default(),
            is_pairing_in_doubt: false,
        }
    }

    pub(super) fn text(&mut self, written: Span, kept: Span) {
        self.outline.prose.extend((!written.is_empty()).then_some(written));
        if self.input.syntax.is_nunjucks() {
            self.errors.extend(nunjucks::stray_end_of_comment(self.input, written));
        }
        if !kept.is_empty() {
            self.add(Node { span: kept, open: kept, is_damaged: false, kind: NodeKind::Text });
        }
    }

    pub(super) fn raw(&mut self, open: &Tag, text: Span, close: Option<&Tag>) {
        let (name, close) = (open.word(self.input.text), close.map(|tag| tag.span));
        self.open.note_leaf(name, open.span, close);
        // Jinja2 misses the end only if there is text to look for it in.
        if close.is_none() && !text.is_empty() {
            self.report_unclosed(open.span, "raw", self.input.text.len());
        }
        let span = open.span.to(close.unwrap_or(text));
        self.add(Node { span, open: open.span, is_damaged: false, kind: NodeKind::Raw(text) });
    }

    /// Breaks past the nesting limit.
    pub(super) fn tag(&mut self, tag: &Tag) -> ControlFlow<()> {
        match tag.kind {
            TagKind::Comment => {
                self.outline.comments.push(tag.span);
                self.errors.extend(mistakes::in_comment(self.input, tag));
                self.is_pairing_in_doubt |= !tag.has_closer;
                return ControlFlow::Continue(());
            }
            TagKind::Output => self.output(tag),
            TagKind::Statement => self.statement(tag),
            TagKind::RawOpen | TagKind::RawClose => {}
        }
        self.outline.tags.push(tag.span);
        if self.open.len() <= MAX_NESTING {
            return ControlFlow::Continue(());
        }
        self.errors.push(self.input.too_deep(tag.span));
        (self.tree.may_lack_definitions, self.is_pairing_in_doubt) = (true, true);
        ControlFlow::Break(())
    }

    pub(super) fn finish(mut self) -> Parsed {
        self.abandon_down_to(0, self.input.text.len());
        self.errors.sort_by_key(|error| error.location.span.start);
        if self.input.syntax.dialect == Dialect::MiniJinja {
            self.tree.may_lack_definitions |= !self.errors.is_empty();
            minijinja::judge(self.input.source, &mut self.errors);
        }
        let outline = Outline { blocks: self.open.into_outline(), ..self.outline };
        Parsed { typed_tree: Box::new(self.tree), outline, errors: self.errors }
    }

    fn output(&mut self, tag: &Tag) {
        lexer::split(self.input, tag, &mut self.tokens);
        let mut parser = TagParser::new(self.input, tag, &self.tokens);
        let value = parser.tuple(TagParser::expression);
        parser.expect_end();
        let (error, caller) = (mistakes::in_tag(&parser), parser.caller);
        if self.habits.take(self.input, tag, error.is_some(), &mut self.errors) {
            self.tree.may_lack_definitions = true;
            self.is_pairing_in_doubt = true;
            return;
        }
        let is_damaged = error.is_some();
        self.errors.extend(error);
        self.check_caller(caller);
        self.add(Node {
            span: tag.span,
            open: tag.span,
            is_damaged,
            kind: NodeKind::Output(value),
        });
    }

    fn statement(&mut self, tag: &Tag) {
        lexer::split(self.input, tag, &mut self.tokens);
        let mut parser = TagParser::new(self.input, tag, &self.tokens);
        let statement = parser.statement();
        let (error, caller) = (mistakes::in_tag(&parser), parser.caller);
        let is_damaged = error.is_some();
        self.errors.extend(error);
        self.check_caller(caller);
        let node = |kind| Node { span: tag.span, open: tag.span, is_damaged, kind };
        match statement {
            Statement::Single(kind) => {
                let node = node(kind);
                self.check_place(tag, &node);
                self.add(node);
            }
            Statement::Open(kind) => {
                let node = node(kind);
                self.check_place(tag, &node);
                self.begin(tag, node);
            }
            Statement::Elif(condition) => self.middle(tag, Some(condition), is_damaged),
            Statement::Else => self.middle(tag, None, is_damaged),
            Statement::End(name) => self.end(tag, name, is_damaged),
            Statement::Other => self.other(tag, is_damaged),
        }
    }

    /// The tag of an extension, or one that nobody knows.
    fn other(&mut self, tag: &Tag, is_damaged: bool) {
        let name = self.input.name(tag.word(self.input.text));
        let node = |is_damaged, kind| Node { span: tag.span, open: tag.span, is_damaged, kind };
        let ended = name.text.strip_prefix("end");
        if self.open.iter().any(|open| Some(open.word) == ended) {
            return self.end(tag, None, is_damaged);
        }
        // The end of an unknown block is part of the mistake of its start.
        let is_reported = ended.is_some_and(|it| self.is_pairing_in_doubt && self.count(it) > 0);
        let ends_innermost = ended.is_some() && !is_reported && self.lacks_end();
        let is_generation =
            self.input.syntax.dialect == Dialect::Transformers && name.text == "generation";
        self.tree.may_lack_definitions |= ended.is_none() && !is_generation;
        if self.input.syntax.has_opaque_tag(&name.text) || is_generation {
            let has_body = self.count(&format!("end{}", name.text)) > 0;
            let node = node(is_damaged, NodeKind::Extension(Extension { name, body: None }));
            return if has_body { self.begin(tag, node) } else { self.add(node) };
        }
        if !is_damaged && !is_reported {
            let innermost = self.open.last().filter(|_| ends_innermost).map(|open| open.word);
            self.errors.push(mistakes::unknown_tag(self.input, &name, innermost));
        }
        self.is_pairing_in_doubt = true;
        self.add(node(true, NodeKind::Unknown(name)));
        if ends_innermost {
            self.close(tag.span);
        }
    }

    fn begin(&mut self, tag: &Tag, mut node: Node) {
        if let NodeKind::If(chain) = &mut node.kind {
            chain.branches[0].is_damaged = node.is_damaged;
        }
        // A half-typed tag has no end of its own yet, and may take that of the block around it.
        self.is_pairing_in_doubt |= tag.is_cut;
        let name = tag.word(self.input.text);
        let (word, body) = (self.input.slice(name), Vec::new());
        let open = Open { word, node, body, has_else: false, has_seen_caller: false };
        self.open.open(name, tag.span, open);
    }

    pub(super) fn add(&mut self, node: Node) {
        self.open.last_mut().map_or(&mut self.tree.body, |open| &mut open.body).push(node);
    }

    pub(super) fn count(&self, word: &str) -> usize {
        let counts = self.counts.get_or_init(|| {
            let mut counts = HashMap::new();
            for tag in self.tags.iter().filter(|tag| tag.kind == TagKind::Statement) {
                *counts.entry(self.input.slice(tag.word(self.input.text))).or_default() += 1;
            }
            counts
        });
        counts.get(word).copied().unwrap_or(0)
    }

    pub(super) fn report_unclosed(&mut self, open: Span, word: &str, end: usize) {
        let closer = format!("{{% end{word} %}}");
        // Before the last line break, so that the file keeps its final one.
        let end = self.input.text[..end].trim_end_matches(['\r', '\n']).len();
        let fix = Fix::new(format!("Add `{closer}`"), Span::empty(end), &*closer);
        let message = format!("this `{word}` is never closed; it needs `{closer}`");
        self.errors.push(self.input.error(open, message).with_fixes([fix]));
    }
}
