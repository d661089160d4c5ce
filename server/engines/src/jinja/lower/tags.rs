//! The tags that the grammar found, and their delimiters.

use std::sync::LazyLock;

use base::source::Span;
use template::parse::{Kinds, Tags, Token};

use super::lexer::is_space;

pub(super) struct Tag {
    pub(super) kind: TagKind,
    pub(super) span: Span,
    /// Without the delimiters and their signs.
    pub(super) content: Span,
    /// The `-` or `+` of the opener.
    pub(super) first_sign: Option<char>,
    pub(super) last_sign: Option<char>,
    pub(super) has_closer: bool,
    /// The grammar saw no proper end. It may still have a closer, such as after a stray quote.
    pub(super) is_cut: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TagKind {
    Output,
    Statement,
    Comment,
    RawOpen,
    RawClose,
}

pub(super) fn of(text: &str, tree: &Tags) -> Vec<Tag> {
    static KINDS: LazyLock<Kinds<(TagKind, bool)>> = LazyLock::new(|| {
        Kinds::new(&prompt_lsp_grammar::JINJA.into(), |name| {
            let kind = match name {
                "output" => TagKind::Output,
                "statement" | "unclosed" => TagKind::Statement,
                "comment" => TagKind::Comment,
                "raw_open" => TagKind::RawOpen,
                "raw_close" => TagKind::RawClose,
                _ => return None,
            };
            Some((kind, name == "unclosed"))
        })
    });
    let tags = tree.at_top(&KINDS).map(|Token { kind: (kind, is_cut), span }| {
        let is_output = is_cut && text[span.start..].starts_with("{{");
        Tag::new(text, if is_output { TagKind::Output } else { kind }, span, is_cut)
    });
    tags.collect()
}

impl Tag {
    fn new(text: &str, kind: TagKind, span: Span, is_cut: bool) -> Tag {
        let rest = &text[span.start + "{{".len()..span.end];
        let first_sign = rest.chars().next().filter(|sign| matches!(sign, '-' | '+'));
        let rest = &rest[usize::from(first_sign.is_some())..];
        let inner = rest.strip_suffix(kind.closer());
        let is_sign = |sign: &char| *sign == '-' || *sign == '+' && kind != TagKind::Output;
        let last_sign = inner.and_then(|inner| inner.chars().next_back()).filter(is_sign);
        let start = span.end - rest.len();
        let length = inner.unwrap_or(rest).len() - usize::from(last_sign.is_some());
        let content = Span::new(start, start + length);
        Tag { kind, span, content, first_sign, last_sign, has_closer: inner.is_some(), is_cut }
    }

    /// The letters that its content starts with.
    pub(super) fn word(&self, text: &str) -> Span {
        let rest = text[self.content.range()].trim_start_matches(is_space);
        let length = rest.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(rest.len());
        let start = self.content.end - rest.len();
        Span::new(start, start + length)
    }
}

impl TagKind {
    pub(super) fn closer(self) -> &'static str {
        match self {
            TagKind::Output => "}}",
            TagKind::Comment => "#}",
            TagKind::Statement | TagKind::RawOpen | TagKind::RawClose => "%}",
        }
    }
}
