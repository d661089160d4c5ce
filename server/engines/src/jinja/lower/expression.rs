//! Reads operators and the values between them.

use base::limits::MAX_NESTING;
use base::source::Span;
use template::parse::Name;

use super::lexer::Kind;
use super::parser::{TagParser, Wanted};
use super::{literals, nunjucks};
use crate::jinja::ast::{Comparison, Conditional, Expr, ExprKind, Operator, Unary};

/// How tightly an operator binds, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Any,
    Or,
    And,
    /// Only Nunjucks has this level, and that of `//`.
    Test,
    Comparison,
    Sum,
    Concat,
    Product,
    FloorDivision,
    Power,
}

impl TagParser<'_> {
    /// An item, or several with commas between them and no brackets.
    pub(super) fn tuple(&mut self, item: fn(&mut Self) -> Expr) -> Expr {
        let needs_brackets = self.input.syntax.is_nunjucks() && self.depth == 0;
        if needs_brackets { item(self) } else { self.with_commas(item) }
    }

    pub(super) fn with_commas(&mut self, item: fn(&mut Self) -> Expr) -> Expr {
        let first = item(self);
        if !self.is_at(",") {
            return first;
        }
        let start = first.span;
        let mut items = vec![first];
        while self.eat(",") && !self.is_done() && !self.is_at(")") {
            items.push(item(self));
        }
        self.expr(start, ExprKind::Tuple(items))
    }

    pub(super) fn expression(&mut self) -> Expr {
        self.nested(|parser| {
            let value = parser.unconditional();
            parser.conditional(value)
        })
    }

    /// An expression that leaves a following `if` alone.
    pub(super) fn unconditional(&mut self) -> Expr {
        self.tighter_than(Level::Any)
    }

    fn conditional(&mut self, then: Expr) -> Expr {
        if !self.eat("if") {
            return then;
        }
        let (start, condition) = (then.span, self.unconditional());
        let otherwise = self.eat("else").then(|| self.expression());
        let kind = ExprKind::Conditional(Box::new(Conditional { then, condition, otherwise }));
        let whole = self.expr(start, kind);
        if self.is_at("if") { self.nested(|parser| parser.conditional(whole)) } else { whole }
    }

    fn tighter_than(&mut self, floor: Level) -> Expr {
        let is_nunjucks = self.input.syntax.is_nunjucks();
        let mut left = if floor <= Level::And && self.is_at("not") {
            let negation = self.prefixed(Unary::Not, |parser| parser.tighter_than(Level::And));
            if is_nunjucks { nunjucks::with_tight_not(negation) } else { negation }
        } else {
            self.filtered()
        };
        let mut turns = 0;
        loop {
            let start = left.span;
            let kind = if floor < Level::Comparison && self.comparison().is_some() {
                let mut rest = Vec::new();
                while let Some(comparison) = self.comparison() {
                    self.at += if comparison == Comparison::NotIn { 2 } else { 1 };
                    rest.push((comparison, self.tighter_than(Level::Comparison)));
                }
                ExprKind::Compare(Box::new(left), rest)
            } else if floor < Level::Comparison && matches!(self.peek().text, "===" | "!==") {
                self.identity(left, |parser| parser.tighter_than(Level::Comparison))
            } else if floor < Level::Test && is_nunjucks && self.is_at("is") {
                self.loose_test(left)
            } else if let Some((_, level)) = self.operator().filter(|(_, level)| *level > floor) {
                let mut rest = Vec::new();
                while let Some((operator, _)) = self.operator().filter(|(_, it)| *it == level) {
                    self.bump();
                    rest.push((operator, self.tighter_than(level)));
                }
                ExprKind::Binary(Box::new(left), rest)
            } else {
                return left;
            };
            left = self.expr(start, kind);
            // Operators of several kinds can take turns in Nunjucks, and each turn makes the tree deeper.
            turns += 1;
            if turns > MAX_NESTING {
                self.refuse(left.span, "this expression is too long");
                return left;
            }
        }
    }

    fn operator(&self) -> Option<(Operator, Level)> {
        let is_nunjucks = self.input.syntax.is_nunjucks();
        Some(match self.peek().text {
            "or" => (Operator::Or, Level::Or),
            "and" => (Operator::And, Level::And),
            "+" => (Operator::Add, Level::Sum),
            "-" => (Operator::Subtract, Level::Sum),
            "~" if is_nunjucks => (Operator::Concat, Level::Sum),
            "//" if is_nunjucks => (Operator::FloorDivide, Level::FloorDivision),
            "~" => (Operator::Concat, Level::Concat),
            "*" => (Operator::Multiply, Level::Product),
            "/" => (Operator::Divide, Level::Product),
            "//" => (Operator::FloorDivide, Level::Product),
            "%" => (Operator::Remainder, Level::Product),
            "**" => (Operator::Power, Level::Power),
            _ => return None,
        })
    }

    fn comparison(&self) -> Option<Comparison> {
        Some(match self.peek().text {
            "==" => Comparison::Equal,
            "!=" => Comparison::NotEqual,
            "<" => Comparison::Less,
            "<=" => Comparison::LessOrEqual,
            ">" => Comparison::Greater,
            ">=" => Comparison::GreaterOrEqual,
            "in" => Comparison::In,
            "not" if self.second() == "in" => Comparison::NotIn,
            _ => return None,
        })
    }

    /// Reads the operator at the cursor, and its operand.
    pub(super) fn prefixed(&mut self, operator: Unary, operand: fn(&mut Self) -> Expr) -> Expr {
        let start = self.bump().span;
        let operand = self.nested(operand);
        self.expr(start, ExprKind::Unary(operator, Box::new(operand)))
    }

    /// A name, a constant, or something in brackets.
    pub(super) fn atom(&mut self) -> Expr {
        let token = self.peek();
        let kind = match (token.kind, token.text) {
            (Kind::Name, word) => {
                self.bump();
                self.caller = self.caller.or((word == "caller").then_some(token.span));
                literals::named_constant(self.input.syntax, word)
                    .unwrap_or_else(|| ExprKind::Name(self.input.name(token.span)))
            }
            (Kind::Pattern, _) => {
                self.bump();
                ExprKind::Pattern
            }
            (Kind::Int, _) => literals::int(self.bump().text),
            (Kind::Float, _) => literals::float(self.bump().text),
            (Kind::String, _) => ExprKind::String(self.strings()),
            (Kind::OpenString, _) => {
                self.want(Wanted::Value);
                self.bump();
                ExprKind::String(self.input.name(Span::new(token.span.start + 1, token.span.end)))
            }
            (_, "(") => {
                self.bump();
                let kind = match self.is_at(")") {
                    true => ExprKind::Tuple(Vec::new()),
                    false => self.tuple(Self::expression).kind,
                };
                self.close(token.span, ")");
                kind
            }
            (_, "[") => ExprKind::List(self.bracketed("]", Self::expression)),
            (_, "{") => ExprKind::Dict(self.bracketed("}", Self::pair)),
            _ => {
                self.want(Wanted::Value);
                return self.missing();
            }
        };
        self.expr(token.span, kind)
    }

    fn pair(&mut self) -> (Expr, Expr) {
        let mut key = self.expression();
        if let (ExprKind::Name(name), true) = (&key.kind, self.input.syntax.is_nunjucks()) {
            key.kind = ExprKind::String(name.clone());
        }
        (key, if self.expect(":") { self.expression() } else { self.missing() })
    }

    fn strings(&mut self) -> Name {
        let start = self.peek().span.start + 1;
        let mut value = String::new();
        while self.peek().kind == Kind::String {
            let quoted = self.bump().span;
            let content = Span::new(quoted.start + 1, quoted.end - 1);
            if self.input.syntax.is_nunjucks() {
                nunjucks::unescape(self.input.slice(content), &mut value);
                break;
            }
            if let Err(offset) = literals::unescape(self.input.slice(content), &mut value) {
                let escape = Span::new(content.start + offset, content.start + offset + 2);
                self.refuse(escape, r"this escape is not complete; a backslash is written `\\`");
            }
        }
        Name { text: value.into(), span: Span::new(start, self.here().end - 1) }
    }

    pub(super) fn expr(&self, first: Span, kind: ExprKind) -> Expr {
        Expr { span: self.since(first), kind }
    }
}
