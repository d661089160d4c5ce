//! Says what is wrong inside one tag, in the author's terms. A tag gets at most one finding.

use base::advice::Advice;
use base::finding::{Finding, Fix};
use base::source::Span;

use super::pipeline::Fault;
use super::tokens::{self, Kind, SPACES, Token, Written};
use super::{Input, habits, quoted};

pub(super) const HOW_TO_ESCAPE: &str = r#"if the braces are meant as text, write `{{"{{"}}`"#;

pub(super) fn in_action(
    input: Input<'_>,
    tag: &Written<'_>,
    fault: Option<Fault>,
) -> Option<Finding> {
    let culprit = match (fault, tag.closer) {
        (None, Some(closer)) => return glued_trim_marker(input, tag, closer),
        (Some(Fault::TooDeep(span)), _) => return Some(input.too_deep(span)),
        (Some(Fault::Unexpected(at) | Fault::Glued(at) | Fault::Surplus(at)), _) => Some(at),
        _ => None,
    };
    let cause = open_string(input, tag, fault).or_else(|| one_brace(input, tag, culprit?));
    cause.or_else(|| match (fault, tag.closer) {
        (Some(fault), Some(_)) => culprit
            .and_then(|at| habits::in_pipeline(input, tag, at))
            .or_else(|| Some(describe(input, tag, fault))),
        _ => Some(unclosed(input, tag, fault.is_none())),
    })
}

pub(super) fn in_comment(input: Input<'_>, span: Span) -> Option<Finding> {
    let text = input.slice(span);
    if text.starts_with("{{!") {
        return Some(habits::comment(input, span));
    }
    let (opener, rest) = text.split_once("/*")?;
    let Some((body, closer)) = rest.split_once("*/") else {
        let opener = Span::new(span.start, span.end - rest.len());
        return Some(input.error(opener, "this comment never ends: `{{/*` needs `*/}}`"));
    };
    if closer.is_empty() {
        let message = "`}}` must follow the first `*/` of a comment";
        return Some(input.error(Span::new(span.end - "*/".len(), span.end), message));
    }
    let is_tight = |delimiter: &str, is_trimmed: bool| {
        delimiter.len() == if is_trimmed { "{{- ".len() } else { "{{".len() }
    };
    if is_tight(opener, tokens::trims_before(opener))
        && is_tight(closer, tokens::trims_after(closer))
    {
        return None;
    }
    let opener = if opener.contains('-') { "{{- /*" } else { "{{/*" };
    let closer = if closer.contains('-') { "*/ -}}" } else { "*/}}" };
    let message = format!("a comment must be spaced exactly as in `{opener} … {closer}`");
    let fix = Fix::new("Correct the spaces", span, [opener, body, closer].concat());
    Some(input.error(span, message).with_fixes([fix.certain_if(true)]))
}

fn glued_trim_marker(input: Input<'_>, tag: &Written<'_>, closer: Span) -> Option<Finding> {
    let is_glued = input.slice(closer) == "-}}" && !tokens::trims_after(input.slice(tag.span));
    is_glued.then(|| {
        let fix = Fix::new("Add a space", Span::empty(closer.start), " ").certain_if(true);
        input.error(closer, "`-}}` needs a space before it").with_fixes([fix])
    })
}

/// A quote that has no partner, or that found one beyond the end of its tag.
fn open_string(input: Input<'_>, tag: &Written<'_>, fault: Option<Fault>) -> Option<Finding> {
    let limit = match fault? {
        Fault::Glued(at) | Fault::Unexpected(at) | Fault::Surplus(at) => tag.tokens[at].span.start,
        Fault::OpenString(span) | Fault::Character(span) => span.end,
        _ => return None,
    };
    let earlier = tag.tokens.iter().take_while(|token| token.span.end <= limit);
    let open = earlier.filter(|token| token.kind == Kind::String).find(|token| {
        let (content, is_closed) = quoted::content(input.slice(token.span));
        !is_closed || content.contains("}}") && !content.trim_start().starts_with("{{")
    })?;
    let quote = Span::new(open.span.start, open.span.start + 1);
    Some(input.error(quote, "this string has no closing quote in its tag"))
}

fn one_brace(input: Input<'_>, tag: &Written<'_>, at: usize) -> Option<Finding> {
    let brace = tag.tokens[at].span;
    (input.slice(brace) == "}").then(|| {
        let error = input.error(tag.span.to(brace), "this tag ends with one `}`, and needs `}}`");
        error.with_fixes([Fix::replace(brace, "}}")])
    })
}

fn unclosed(input: Input<'_>, tag: &Written<'_>, is_complete: bool) -> Finding {
    let error = input.error(tag.span, "this tag has no closing `}}`");
    if !is_complete {
        return error.advised(Advice::new(HOW_TO_ESCAPE));
    }
    let has_space = input.slice(tag.span)["{{".len()..].starts_with(SPACES);
    let closer = if has_space { " }}" } else { "}}" };
    error.with_fixes([Fix::new("Add `}}`", Span::empty(tag.span.end), closer)])
}

fn describe(input: Input<'_>, tag: &Written<'_>, fault: Fault) -> Finding {
    let about =
        |span: Span, what: &str| input.error(span, format!("`{}` {what}", input.excerpt(span)));
    match fault {
        Fault::Unexpected(at) => unexpected(input, tag.tokens[at]),
        Fault::Glued(at) => glued(input, tag.tokens[at - 1], tag.tokens[at]),
        Fault::Surplus(at) => {
            let rest = tag.tokens[at].span.to(tag.tokens[tag.tokens.len() - 1].span);
            let complete = input.excerpt(tag.tokens[0].span.to(tag.tokens[at - 1].span));
            let message = match complete {
                "else" => "only `if` or `with` can follow `else` in its tag".to_owned(),
                _ => format!("nothing can follow `{complete}` in its tag"),
            };
            let removed = Span::new(tag.tokens[at - 1].span.end, rest.end);
            let fix = (complete == "end").then(|| Fix::new("Keep only `end`", removed, ""));
            input.error(rest, message).with_fixes(fix)
        }
        Fault::NoValue(span) if tag.tokens.is_empty() => {
            input.error(span, format!("this tag is empty; {HOW_TO_ESCAPE}"))
        }
        Fault::NoValue(span) => about(span, "needs a value after it"),
        Fault::NoName(span) => {
            let keyword = input.slice(tag.tokens[0].span);
            let example = format!("as in `{keyword} \"name\"`");
            input.error(span, format!("`{keyword}` needs a name in double quotes, {example}"))
        }
        Fault::OpenParenthesis(span) => input.error(span, "this `(` has no `)`"),
        Fault::OpenString(span) => input.error(span, "this string has no closing quote"),
        Fault::Escape(span) => input.error(
            span,
            r"this string has an escape that Go does not know; a backslash is written `\\`",
        ),
        Fault::Character(span) => {
            let content = quoted::content(input.slice(span)).0;
            let fix = (!content.contains(['"', '\\']))
                .then(|| Fix::new("Use double quotes", span, format!("\"{content}\"")));
            let message = "single quotes hold one character; a string needs double quotes";
            input.error(span, message).with_fixes(fix)
        }
        Fault::Number(span) => about(span, "is not a number that Go can read"),
        Fault::PipedIntoValue(span) => about(span, "is not a function, so it cannot follow `|`"),
        Fault::TooManyVariables(span) => {
            input.error(span, "only `range` can set two variables, and nothing can set more")
        }
        Fault::TooDeep(span) => input.too_deep(span),
    }
}

fn glued(input: Input<'_>, before: Token, token: Token) -> Finding {
    let (left, right) = (input.excerpt(before.span), input.excerpt(token.span));
    match token.kind {
        Kind::Stray | Kind::Comma | Kind::Declare | Kind::CloseParenthesis | Kind::Pipe => {
            unexpected(input, token)
        }
        Kind::Assign if before.kind != Kind::Variable => unexpected(input, token),
        Kind::Dot => input.error(token.span, "the name of a field must follow this dot"),
        Kind::Fields if before.kind == Kind::Dot => {
            input.error(before.span.to(token.span), "a field starts with one dot")
        }
        Kind::Fields => input.error(token.span, format!("`{left}` has no fields")),
        _ => input
            .error(token.span, format!("`{left}` and `{right}` need a space between them"))
            .with_fixes([Fix::new("Add a space", Span::empty(token.span.start), " ")]),
    }
}

fn unexpected(input: Input<'_>, Token { kind, span }: Token) -> Finding {
    let text = input.excerpt(span);
    let message = match (kind, input.slice(span).chars().next()) {
        (Kind::CloseParenthesis, _) => "this `)` has no `(`".to_owned(),
        (Kind::Pipe, _) => "a value must come before this `|`".to_owned(),
        (Kind::Identifier, _) => format!("`{text}` can only be the first word of a tag"),
        (Kind::Declare | Kind::Assign, _) => {
            format!("`{text}` sets a variable, as in `$name {text} …`; to compare, write `eq a b`")
        }
        (_, Some(c)) if !c.is_ascii_graphic() => {
            format!("the character U+{:04X} is not allowed in a tag", u32::from(c))
        }
        _ => format!("`{text}` is not allowed here; {HOW_TO_ESCAPE}"),
    };
    input.error(span, message)
}
