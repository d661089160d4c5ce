//! The tags and tokens of the grammar.

use std::sync::LazyLock;

use base::source::Span;
use template::parse::{self, Kinds, Tags};

/// All that Go's lexer and its trim markers take for white space.
pub(super) const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

pub(super) type Token = parse::Token<Kind>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// One or more, as in `.A.B`.
    Fields,
    Dot,
    Variable,
    /// A function, a keyword or a named constant.
    Identifier,
    Number,
    /// In any kind of quotes.
    String,
    OpenParenthesis,
    CloseParenthesis,
    Pipe,
    Comma,
    Declare,
    Assign,
    Stray,
    Closer,
}

/// An action as the grammar found it.
pub(super) struct Written<'a> {
    pub(super) span: Span,
    /// The tokens between the tag's delimiters.
    pub(super) tokens: &'a [Token],
    pub(super) closer: Option<Span>,
}

/// Calls `visit` with the span of each tag, and with its content unless it is a comment.
pub(super) fn walk(tree: &Tags, mut visit: impl FnMut(Span, Option<Written<'_>>)) {
    static KINDS: LazyLock<(Kinds<bool>, Kinds<Kind>)> = LazyLock::new(|| {
        let grammar = prompt_lsp_grammar::GO.into();
        let is_action =
            |name: &str| matches!(name, "action" | "comment").then_some(name == "action");
        (Kinds::new(&grammar, is_action), Kinds::new(&grammar, kind_of))
    });
    tree.walk(&KINDS.0, &KINDS.1, |parse::Token { kind: is_action, span }, tokens| {
        let (tokens, closer) = match tokens {
            [inner @ .., last] if last.kind == Kind::Closer => (inner, Some(last.span)),
            _ => (tokens, None),
        };
        visit(span, is_action.then_some(Written { span, tokens, closer }));
    });
}

fn kind_of(name: &str) -> Option<Kind> {
    Some(match name {
        "fields" => Kind::Fields,
        "dot" => Kind::Dot,
        "variable" => Kind::Variable,
        "identifier" => Kind::Identifier,
        "number" => Kind::Number,
        "string" => Kind::String,
        "(" => Kind::OpenParenthesis,
        ")" => Kind::CloseParenthesis,
        "|" => Kind::Pipe,
        "," => Kind::Comma,
        ":=" => Kind::Declare,
        "=" => Kind::Assign,
        "stray" => Kind::Stray,
        "close" => Kind::Closer,
        _ => return None,
    })
}

pub(super) fn trims_before(tag: &str) -> bool {
    tag.strip_prefix("{{-").is_some_and(|rest| rest.starts_with(SPACES))
}

pub(super) fn trims_after(tag: &str) -> bool {
    tag.strip_suffix("-}}").is_some_and(|rest| rest.ends_with(SPACES))
}

pub(super) fn is_keyword(word: &str) -> bool {
    matches!(word, "if" | "else" | "end" | "range" | "with" | "break" | "continue")
        || matches!(word, "define" | "block" | "template")
}

impl Written<'_> {
    /// Whether nothing stands between the token at `at` and the one before it.
    pub(super) fn is_glued(&self, at: usize) -> bool {
        at > 0
            && self.tokens.get(at).is_some_and(|it| it.span.start == self.tokens[at - 1].span.end)
    }
}
