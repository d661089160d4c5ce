//! Parses what a tag holds. It stops at the first fault, and keeps what it has read.

use std::borrow::Cow;

use base::limits::MAX_NESTING;
use base::source::Span;
use ecow::EcoString;
use smallvec::SmallVec;
use template::parse::Name;

use super::Input;
use super::lexer::{Kind, Lexeme};
use crate::handlebars::ast::{Call, Expression, Literal, Path};

/// What a kind of tag may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Call,
    /// A call, and then perhaps `as |a b|`.
    Block,
    /// The name may be computed, and there is at most one argument.
    Partial,
    /// One name and nothing else.
    Close,
}

#[derive(Default)]
pub(super) struct Contents {
    pub(super) call: Option<Box<Call>>,
    pub(super) block_params: Vec<Name>,
    pub(super) fault: Option<Fault>,
}

#[derive(Clone, Copy)]
pub(super) enum Fault {
    /// The index of a lexeme that cannot stand there, or their number if one more is needed.
    Unexpected(usize),
    OpenParenthesis(Span),
    ArgumentAfterHash(Span),
    SecondContext(Span),
    /// `this`, `.` or `..` after a field.
    LateScope(Span),
    BlockParams(Span),
    TooDeep(Span),
}

pub(super) fn parse(input: Input<'_>, lexemes: &[Lexeme], form: Form) -> Contents {
    let mut parser = Parser { input, lexemes, at: 0, depth: 0, fault: None };
    let call = parser.call(form);
    let block_params = if form == Form::Block { parser.block_params() } else { Vec::new() };
    if parser.at < lexemes.len() {
        parser.fail_here();
    }
    if form == Form::Partial
        && !input.syntax.is_rust()
        && let Some(second) = call.as_ref().and_then(|call| call.arguments.get(1))
    {
        parser.fail(Fault::SecondContext(second.span()));
    }
    Contents { call, block_params, fault: parser.fault }
}

struct Parser<'a> {
    input: Input<'a>,
    lexemes: &'a [Lexeme],
    at: usize,
    depth: usize,
    fault: Option<Fault>,
}

impl Parser<'_> {
    fn call(&mut self, form: Form) -> Option<Box<Call>> {
        let may_be_computed = form == Form::Partial || self.input.syntax.is_rust();
        if self.peek(0) == Some(Kind::OpenParenthesis) && !may_be_computed {
            self.fail_here();
        }
        let head = self.expression()?;
        let start = head.span();
        let (mut arguments, mut hash) = (Vec::new(), Vec::new());
        while form != Form::Close
            && self.peek(0).is_some_and(|kind| !matches!(kind, Kind::CloseParenthesis | Kind::As))
        {
            if self.peek(0) == Some(Kind::Name) && self.peek(1) == Some(Kind::Equals) {
                let key = self.name(self.lexemes[self.at].span);
                self.at += 2;
                hash.extend(self.expression().map(|value| (key, value)));
            } else if let Some(argument) = self.expression() {
                if !hash.is_empty() && !self.input.syntax.is_rust() {
                    self.fail(Fault::ArgumentAfterHash(argument.span()));
                }
                // Most calls have one, and a `Vec` would make room for four.
                arguments.reserve_exact(usize::from(arguments.is_empty()));
                arguments.push(argument);
            }
        }
        Some(Box::new(Call { span: self.since(start), head, arguments, hash, is_damaged: false }))
    }

    fn expression(&mut self) -> Option<Expression> {
        let Some(kind) = self.peek(0) else {
            self.fail_here();
            return None;
        };
        let span = self.lexemes[self.at].span;
        let literal = match (kind, self.input.slice(span)) {
            (Kind::Name | Kind::At, _) => return self.path().map(Expression::Path),
            (Kind::OpenParenthesis, _) => return self.parentheses(span),
            (Kind::String, text) => Literal::String(self.string(text)),
            (Kind::Number, text) => Literal::Number(text.parse().unwrap_or(f64::NAN)),
            (Kind::Keyword, "null") => Literal::Null,
            (Kind::Keyword, "undefined") => Literal::Undefined,
            (Kind::Keyword, text) => Literal::Boolean(text == "true"),
            (Kind::Json, _) => Literal::Json,
            _ => {
                self.fail_here();
                return None;
            }
        };
        self.at += 1;
        Some(Expression::Literal(literal, span))
    }

    fn parentheses(&mut self, open: Span) -> Option<Expression> {
        if self.depth == MAX_NESTING {
            self.fail(Fault::TooDeep(open));
            return None;
        }
        self.at += 1;
        self.depth += 1;
        let call = self.call(Form::Call);
        self.depth -= 1;
        let is_damaged = self.eat(Kind::CloseParenthesis).is_none();
        if is_damaged {
            self.fail(Fault::OpenParenthesis(open));
        }
        Some(Expression::Call(Box::new(Call { span: self.since(open), is_damaged, ..*call? })))
    }

    fn path(&mut self) -> Option<Path> {
        let (first, start) = (self.at, self.lexemes[self.at].span);
        let is_data = self.eat(Kind::At).is_some();
        let (mut segments, mut depth, mut parts) = (SmallVec::<[Name; 2]>::new(), 0, 0);
        loop {
            let Some(part) = self.eat(Kind::Name) else {
                self.fail_here();
                break;
            };
            parts += 1;
            let written = self.input.slice(part);
            let is_scope = matches!(written, "this" | "." | "..");
            if is_scope && segments.is_empty() {
                depth += usize::from(written == "..");
            } else if is_scope && !self.input.syntax.is_rust() {
                self.fail(Fault::LateScope(part));
            } else {
                segments.push(self.name(part));
            }
            if self.eat(Kind::Separator).is_none() {
                break;
            }
        }
        let span = self.since(start);
        let original = match (&segments[..], self.input.slice(span)) {
            ([only], _) if only.span == span => only.text.clone(),
            (_, written) if written.bytes().all(|it| it.is_ascii_graphic() && it != b'[') => {
                EcoString::from(written)
            }
            _ => self.lexemes[first..self.at]
                .iter()
                .map(|it| self.text(it.span))
                .collect::<String>()
                .into(),
        };
        let is_scoped = if self.input.syntax.is_rust() {
            parts > segments.len()
        } else {
            looks_scoped(&original)
        };
        (parts > 0).then_some(Path { span, is_data, depth, is_scoped, segments, original })
    }

    fn block_params(&mut self) -> Vec<Name> {
        let mut names = Vec::new();
        let Some(start) = self.eat(Kind::As) else { return names };
        while let Some(span) = self.eat(Kind::Name) {
            names.push(self.name(span));
        }
        if self.eat(Kind::Pipe).is_none() || names.is_empty() {
            self.fail(Fault::BlockParams(self.since(start)));
        }
        names
    }

    fn name(&self, span: Span) -> Name {
        Name { text: self.text(span).into(), span }
    }

    /// The text of a name, without the brackets and escapes of `[a b]`.
    fn text(&self, span: Span) -> Cow<'_, str> {
        let mut text = Cow::Borrowed(self.input.slice(span));
        if !text.starts_with('[') {
            return text;
        }
        if text.contains('\\') && !self.input.syntax.is_rust() {
            let pieces: Vec<_> = text.split(r"\\").map(|piece| piece.replace(r"\]", "]")).collect();
            text = pieces.join(r"\").into();
        }
        // Handlebars.js leaves the brackets on a name that has several lines.
        let keeps_brackets = text.contains(['\n', '\r', '\u{2028}', '\u{2029}']);
        if keeps_brackets { text } else { text[1..text.len() - 1].to_owned().into() }
    }

    fn string(&self, quoted: &str) -> EcoString {
        let (quote, inside) = (&quoted[..1], &quoted[1..quoted.len() - 1]);
        if !inside.contains('\\') {
            return inside.into();
        }
        let json = self.input.syntax.is_rust().then(|| serde_json::from_str::<String>(quoted).ok());
        json.flatten().unwrap_or_else(|| inside.replace(&format!("\\{quote}"), quote)).into()
    }

    fn peek(&self, ahead: usize) -> Option<Kind> {
        self.lexemes.get(self.at + ahead).filter(|_| self.fault.is_none()).map(|next| next.kind)
    }

    fn eat(&mut self, kind: Kind) -> Option<Span> {
        (self.peek(0) == Some(kind)).then(|| {
            self.at += 1;
            self.lexemes[self.at - 1].span
        })
    }

    /// From `start` to the last lexeme that was read.
    fn since(&self, start: Span) -> Span {
        start.to(self.lexemes[self.at - 1].span)
    }

    fn fail(&mut self, fault: Fault) {
        self.fault.get_or_insert(fault);
    }

    fn fail_here(&mut self) {
        self.fail(Fault::Unexpected(self.at));
    }
}

/// Handlebars.js finds `this` at the end of any word, so `do_this` never names a helper.
fn looks_scoped(original: &str) -> bool {
    let mut words = original.as_bytes().split(|&it| !it.is_ascii_alphanumeric() && it != b'_');
    original.starts_with('.') || words.any(|word| word.ends_with(b"this"))
}
