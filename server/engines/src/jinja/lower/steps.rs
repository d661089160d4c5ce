//! Reads what follows a value: fields, indexes, calls, filters and tests.

use std::collections::HashSet;

use template::parse::Name;

use super::lexer::Kind;
use super::parser::TagParser;
use crate::jinja::ast::{Applied, Argument, ArgumentKind, Expr, ExprKind, Step, StepKind, Unary};

impl TagParser<'_> {
    /// An operand with all its steps. A sign binds more tightly than a filter.
    pub(super) fn filtered(&mut self) -> Expr {
        let value = self.signed_or_atom();
        let mut steps = self.accesses();
        loop {
            let start = self.peek().span;
            let kind = match self.peek().text {
                "|" => {
                    self.bump();
                    let Some(filter) = self.filter() else { break };
                    StepKind::Filter(filter)
                }
                "is" if !self.input.syntax.is_nunjucks() => {
                    self.bump();
                    let is_negated = self.eat("not");
                    let Some(test) = self.test() else { break };
                    StepKind::Test { test, is_negated }
                }
                "(" => StepKind::Call(self.arguments()),
                _ => break,
            };
            steps.push(Step { span: self.since(start), kind });
        }
        chain(value, steps)
    }

    fn signed_or_atom(&mut self) -> Expr {
        match self.peek().text {
            "-" => self.prefixed(Unary::Minus, Self::unfiltered),
            "+" => self.prefixed(Unary::Plus, Self::unfiltered),
            _ => self.atom(),
        }
    }

    fn unfiltered(&mut self) -> Expr {
        let value = self.signed_or_atom();
        chain(value, self.accesses())
    }

    fn accesses(&mut self) -> Vec<Step> {
        let mut steps = Vec::new();
        loop {
            let start = self.peek().span;
            let kind = match self.peek().text {
                "." if self.is_full_stop() => break,
                "." => {
                    self.bump();
                    if self.peek().kind == Kind::Int && !self.input.syntax.is_nunjucks() {
                        StepKind::Index(self.atom())
                    } else {
                        let Some(name) = self.name() else { break };
                        StepKind::Field(name)
                    }
                }
                "[" => StepKind::Index(self.index()),
                "(" => StepKind::Call(self.arguments()),
                _ => break,
            };
            steps.push(Step { span: self.since(start), kind });
        }
        steps
    }

    /// A half-typed tag takes in the rest of its line, where a dot may end a sentence.
    fn is_full_stop(&self) -> bool {
        let next = self.tokens[self.at + 1];
        !self.tag.has_closer && (next.kind == Kind::End || next.span.start > self.peek().span.end)
    }

    fn index(&mut self) -> Expr {
        let start = self.peek().span;
        let mut items = self.bracketed("]", Self::slice_or_expression);
        self.refuse_last_comma();
        if items.len() == 1 {
            return items.remove(0);
        }
        if let Some(slice) = items.iter().find(|it| matches!(it.kind, ExprKind::Slice(_))) {
            self.refuse(slice.span, "a slice must stand alone in its brackets");
        }
        self.expr(start, ExprKind::Tuple(items))
    }

    fn slice_or_expression(&mut self) -> Expr {
        let first = self.peek().span;
        let start = (!self.is_at(":")).then(|| self.expression());
        let start = match (start, self.eat(":")) {
            (Some(index), false) => return index,
            (start, _) => start,
        };
        if self.input.syntax.is_nunjucks() {
            self.refuse(self.since(first), "Nunjucks has no slices; write `.slice(start, end)`");
        }
        let bound = |parser: &mut Self| {
            (!matches!(parser.peek().text, ":" | "," | "]")).then(|| parser.expression())
        };
        let stop = bound(self);
        let step = if self.eat(":") { bound(self) } else { None };
        self.expr(first, ExprKind::Slice(Box::new([start, stop, step])))
    }

    pub(super) fn filter(&mut self) -> Option<Applied> {
        let name = self.dotted_name()?;
        let arguments = if self.is_at("(") { self.arguments() } else { Vec::new() };
        Some(Applied { span: self.since(name.span), name, arguments })
    }

    /// One argument needs no parentheses, as in `is divisibleby 3`.
    fn test(&mut self) -> Option<Applied> {
        let mut test = self.filter()?;
        let next = self.peek();
        let takes_next = match next.kind {
            Kind::Name => !matches!(next.text, "else" | "or" | "and"),
            Kind::Mark => matches!(next.text, "[" | "{"),
            kind => kind != Kind::End,
        };
        if takes_next && test.span == test.name.span {
            if next.text == "is" {
                self.refuse(next.span, "a test cannot follow another; join them with `and`");
            }
            test.arguments
                .push(Argument { kind: ArgumentKind::Positional, value: self.unfiltered() });
            test.span = self.since(test.span);
        }
        Some(test)
    }

    fn dotted_name(&mut self) -> Option<Name> {
        let first = self.name()?;
        if !self.is_at(".") {
            return Some(first);
        }
        let (mut text, mut span) = (first.text.to_string(), first.span);
        while self.is_at(".") && !self.is_full_stop() {
            self.bump();
            let Some(part) = self.name() else { break };
            text.extend([".", &part.text]);
            span = span.to(part.span);
        }
        Some(Name { text: text.into(), span })
    }

    fn arguments(&mut self) -> Vec<Argument> {
        let arguments = self.bracketed(")", Self::argument);
        if self.input.syntax.is_nunjucks() {
            return arguments;
        }
        let (mut keywords, mut has_items, mut has_pairs) = (HashSet::new(), false, false);
        for Argument { kind, value } in &arguments {
            if has_pairs {
                self.refuse(value.span, "no argument can follow the one with `**`");
            }
            match kind {
                ArgumentKind::Positional if !keywords.is_empty() => {
                    self.refuse(
                        value.span,
                        "this argument needs a name, since it follows a named one",
                    );
                }
                ArgumentKind::Positional | ArgumentKind::Items if has_items => {
                    self.refuse(value.span, "only named arguments can follow the one with `*`");
                }
                ArgumentKind::Keyword(name) if !keywords.insert(&*name.text) => {
                    self.refuse(name.span, "this argument is given twice");
                }
                ArgumentKind::Items => has_items = true,
                ArgumentKind::Pairs => has_pairs = true,
                ArgumentKind::Positional | ArgumentKind::Keyword(_) => {}
            }
        }
        arguments
    }

    fn argument(&mut self) -> Argument {
        let kind = if self.eat("*") {
            ArgumentKind::Items
        } else if self.eat("**") {
            ArgumentKind::Pairs
        } else if self.peek().kind == Kind::Name && self.second() == "=" {
            let name = self.name_or_empty();
            self.bump();
            ArgumentKind::Keyword(name)
        } else {
            ArgumentKind::Positional
        };
        Argument { kind, value: self.expression() }
    }
}

fn chain(value: Expr, steps: Vec<Step>) -> Expr {
    match steps.last() {
        Some(last) => {
            Expr { span: value.span.to(last.span), kind: ExprKind::Chain(Box::new(value), steps) }
        }
        None => value,
    }
}
