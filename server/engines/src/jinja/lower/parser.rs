//! A cursor over the tokens of one tag. It notes the first fault, and reading goes on as far as it can.

use base::limits::MAX_NESTING;
use base::source::Span;
use template::parse::Name;

use super::Input;
use super::lexer::{Kind, Token};
use super::tags::Tag;
use crate::jinja::ast::{Expr, ExprKind};

pub(super) struct TagParser<'a> {
    pub(super) input: Input<'a>,
    pub(super) tag: &'a Tag,
    /// The last one is the end, which the cursor never passes.
    pub(super) tokens: &'a [Token<'a>],
    pub(super) at: usize,
    pub(super) depth: usize,
    pub(super) fault: Option<Fault>,
    /// Where the tag reads the name `caller`.
    pub(super) caller: Option<Span>,
}

#[derive(Clone, Copy)]
pub(super) enum Fault {
    /// The token at this index is not what has to stand there.
    Wanted(usize, Wanted),
    /// The tokens are in order, but break this rule.
    Rule(Span, &'static str),
    /// Jinja has another word for this.
    Spelling(Span, &'static str),
    TooDeep(Span),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Value,
    Name,
    Exactly(&'static str),
    /// The partner of the bracket at this place.
    Closing(Span, &'static str),
    End,
}

impl<'a> TagParser<'a> {
    pub(super) fn new(input: Input<'a>, tag: &'a Tag, tokens: &'a [Token<'a>]) -> TagParser<'a> {
        TagParser { input, tag, tokens, at: 0, depth: 0, fault: None, caller: None }
    }

    pub(super) fn peek(&self) -> Token<'a> {
        self.tokens[self.at]
    }

    /// The text of the token after the next.
    pub(super) fn second(&self) -> &'a str {
        self.tokens.get(self.at + 1).map_or("", |token| token.text)
    }

    pub(super) fn is_done(&self) -> bool {
        self.peek().kind == Kind::End
    }

    pub(super) fn is_at(&self, text: &str) -> bool {
        self.tokens[self.at].text == text
    }

    pub(super) fn bump(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let is_there = self.is_at(text);
        self.at += usize::from(is_there);
        is_there
    }

    pub(super) fn eat_pair(&mut self, first: &str, second: &str) -> bool {
        let is_there = self.is_at(first) && self.second() == second;
        self.at += 2 * usize::from(is_there);
        is_there
    }

    pub(super) fn expect(&mut self, text: &'static str) -> bool {
        let is_there = self.eat(text);
        if !is_there {
            self.want(Wanted::Exactly(text));
        }
        is_there
    }

    pub(super) fn close(&mut self, opener: Span, closer: &'static str) {
        if !self.eat(closer) {
            self.want(Wanted::Closing(opener, closer));
        }
    }

    pub(super) fn expect_end(&mut self) {
        if !self.is_done() {
            self.want(Wanted::End);
        }
    }

    pub(super) fn name(&mut self) -> Option<Name> {
        if self.peek().kind != Kind::Name {
            self.want(Wanted::Name);
            return None;
        }
        let span = self.bump().span;
        Some(self.input.name(span))
    }

    pub(super) fn name_or_empty(&mut self) -> Name {
        self.name().unwrap_or_else(|| self.input.name(self.here()))
    }

    pub(super) fn want(&mut self, wanted: Wanted) {
        self.fault.get_or_insert(Fault::Wanted(self.at, wanted));
    }

    pub(super) fn refuse(&mut self, span: Span, rule: &'static str) {
        self.fault.get_or_insert(Fault::Rule(span, rule));
    }

    pub(super) fn misspelled(&mut self, span: Span, word: &'static str) {
        self.fault.get_or_insert(Fault::Spelling(span, word));
    }

    /// The end of what has been read.
    pub(super) fn here(&self) -> Span {
        Span::empty(self.tokens[..self.at].last().map_or(self.tag.content.start, |it| it.span.end))
    }

    /// From `first` to the end of what has been read.
    pub(super) fn since(&self, first: Span) -> Span {
        Span::new(first.start, self.here().end.max(first.start))
    }

    pub(super) fn missing(&self) -> Expr {
        Expr { span: self.here(), kind: ExprKind::Missing }
    }

    /// Reads one level deeper. Past the limit, it gives up the rest of the tag.
    pub(super) fn nested(&mut self, read: impl FnOnce(&mut Self) -> Expr) -> Expr {
        if self.depth >= MAX_NESTING {
            self.fault.get_or_insert(Fault::TooDeep(self.peek().span));
            self.at = self.tokens.len() - 1;
            return self.missing();
        }
        self.depth += 1;
        let expr = read(self);
        self.depth -= 1;
        expr
    }

    /// Reads the bracket at the cursor, items with commas between them, and `closer`.
    pub(super) fn bracketed<T>(
        &mut self,
        closer: &'static str,
        mut item: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        let opener = self.bump().span;
        let mut items = Vec::new();
        while !self.is_at(closer) && !self.is_done() {
            items.push(item(self));
            if !self.eat(",") {
                break;
            }
        }
        self.close(opener, closer);
        items
    }

    /// Reports a comma at the end of a list that may not have one. Call it after the closing bracket.
    pub(super) fn refuse_last_comma(&mut self) {
        if let [.., comma, _] = self.tokens[..self.at]
            && comma.text == ","
        {
            self.refuse(comma.span, "this list cannot end with a comma");
        }
    }
}
