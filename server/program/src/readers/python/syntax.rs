//! Parses Python, and tells where its syntax is broken.

use base::limits::{MAX_PYTHON_BYTES, MAX_PYTHON_DEPTH};
use base::source::Span;
use ruff_python_ast::token::{TokenKind, parentheses_iterator};
use ruff_python_ast::{AnyNodeRef, Expr, ModModule, PySourceType, Stmt};
use ruff_python_parser::{
    Mode, ParseErrorType, Parsed, lexer, parse_parenthesized_expression_range,
    parse_unchecked_source,
};
use ruff_text_size::{Ranged, TextRange};

use crate::readers::lowering::Spanned;

pub(crate) struct Syntax {
    parsed: Parsed<ModModule>,
    pub(crate) errors: Errors,
}

/// For each mistake, the end of the last token that made sense. They are sorted.
pub(crate) struct Errors(Vec<usize>);

impl Errors {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn has_any_in(&self, span: Span) -> bool {
        let next = self.0.get(self.0.partition_point(|it| *it <= span.start));
        next.is_some_and(|it| *it <= span.end)
    }
}

/// The expression that stands at `span` of a file's text, which may be inside a string.
pub(crate) fn expression_at(text: &str, span: Span) -> Option<Expr> {
    text.get(span.range()).filter(|it| !is_too_deep_to_parse(it))?;
    let range = TextRange::new(span.start.try_into().ok()?, span.end.try_into().ok()?);
    let parsed = parse_parenthesized_expression_range(text, range).ok()?;
    (!is_too_deep(parsed.tokens().iter().map(|it| it.kind()))).then(|| parsed.into_expr())
}

impl<T: Ranged> Spanned for &T {
    fn span(self) -> Span {
        Span::new(self.start().to_usize(), self.end().to_usize())
    }
}

impl Syntax {
    /// Gives nothing for a text that is too long or too deep.
    pub(crate) fn parse(text: &str) -> Option<Syntax> {
        if text.len() > MAX_PYTHON_BYTES || is_too_deep_to_parse(text) {
            return None;
        }
        let parsed = parse_unchecked_source(text, PySourceType::Python);
        if is_too_deep(parsed.tokens().iter().map(|it| it.kind())) {
            return None;
        }
        // A keyword that is being typed is still a positional argument, and its call is whole.
        let errors = parsed.errors().iter().filter(|it| {
            !matches!(
                it.error,
                ParseErrorType::PositionalAfterKeywordArgument
                    | ParseErrorType::PositionalAfterKeywordUnpacking
            )
        });
        let tokens = parsed.tokens();
        let errors = errors.map(|error| {
            let before = &tokens[..tokens.partition_point(|it| it.end() <= error.location.start())];
            let is_code = |kind: TokenKind| {
                !kind.is_trivia()
                    && !matches!(kind, TokenKind::Newline | TokenKind::Indent | TokenKind::Dedent)
            };
            before.iter().rfind(|it| is_code(it.kind())).map_or(0, |it| it.end().to_usize())
        });
        let mut errors = Vec::from_iter(errors);
        errors.sort_unstable();
        Some(Syntax { parsed, errors: Errors(errors) })
    }

    pub(super) fn statements(&self) -> &[Stmt] {
        self.parsed.suite()
    }

    pub(crate) fn into_parts(self) -> (Vec<Stmt>, Errors) {
        (self.parsed.into_suite().into(), self.errors)
    }

    pub(crate) fn tokens_of(&self, kind: TokenKind) -> impl Iterator<Item = Span> {
        self.parsed.tokens().iter().filter(move |it| it.kind() == kind).map(Spanned::span)
    }

    /// The parser may have dropped what stands there.
    pub(super) fn broken_lines(&self, text: &str) -> impl Iterator<Item = Span> {
        let mut end = 0;
        self.errors.0.iter().filter_map(move |&at| {
            let start = text[..(at > end).then_some(at)?].rfind('\n').map_or(0, |it| it + 1);
            end = text[at..].find('\n').map_or(text.len(), |it| at + it);
            Some(Span::new(start, end))
        })
    }

    /// Where an item of `list` stands, with the parentheses around it.
    pub(super) fn enclosed(&self, item: &Expr, list: AnyNodeRef<'_>) -> Span {
        let outermost = parentheses_iterator(item.into(), Some(list), self.parsed.tokens()).last();
        outermost.map_or(item.span(), |it| it.span())
    }
}

/// Whether an expression may nest so deep that the parser itself would need too much stack.
fn is_too_deep_to_parse(text: &str) -> bool {
    // Each level takes a sign or a keyword, and to count those costs far less than to lex.
    let may_nest = |(before, byte): &(u8, u8)| {
        byte.is_ascii_punctuation() || byte.is_ascii_lowercase() && !before.is_ascii_alphabetic()
    };
    let most = 4 * MAX_PYTHON_DEPTH;
    text.len() > most && text.bytes().zip(text.bytes().skip(1)).filter(may_nest).count() > most && {
        let mut lexer = lexer::lex(text, Mode::Module);
        is_too_deep(std::iter::repeat_with(|| lexer.next_token()))
    }
}

/// Whether an expression may nest so deep that a walk of its tree would overflow the stack. Python refuses such code too.
fn is_too_deep(mut tokens: impl Iterator<Item = TokenKind>) -> bool {
    let (mut depth, mut outer) = (0, Vec::new());
    while depth <= MAX_PYTHON_DEPTH {
        match tokens.next().unwrap_or(TokenKind::EndOfFile) {
            TokenKind::EndOfFile => return false,
            TokenKind::Newline => {
                depth = 0;
                outer.clear();
            }
            TokenKind::Comma => depth = outer.last().copied().unwrap_or_default(),
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace | TokenKind::Lambda => {
                depth += 1;
                outer.push(depth);
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                depth = outer.pop().unwrap_or(depth);
            }
            kind => depth += usize::from(kind.is_operator() || kind.is_keyword()),
        }
    }
    true
}
