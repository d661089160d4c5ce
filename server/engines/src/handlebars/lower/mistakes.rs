//! Says what is wrong inside one tag, in the author's terms. A tag gets at most one finding.

use base::finding::{Finding, Fix};
use base::source::Span;

use super::Input;
use super::call::Fault;
use super::lexer::{Kind, Lexeme};
use super::tag::{Escaping, Role, Written};

const HOW_TO_ESCAPE: &str = r"if the braces are meant as text, write `\{{`";

pub(super) fn in_tag(input: Input<'_>, tag: &Written<'_>, fault: Option<Fault>) -> Option<Finding> {
    if fault.is_none() && tag.closer.is_some() {
        return spaced_opener(input, tag).or_else(|| wrong_closer(input, tag));
    }
    if let Some(Fault::TooDeep(span)) = fault {
        return Some(input.too_deep(span));
    }
    let culprit = match fault {
        Some(Fault::Unexpected(at)) => tag.lexemes.get(at),
        _ => None,
    };
    let cause = open_literal(input, tag, culprit).or_else(|| one_brace(input, tag, culprit?));
    cause.or_else(|| match (fault, tag.closer) {
        (Some(fault), Some(_)) => Some(describe(input, tag, fault)),
        _ => Some(unclosed(input, tag, fault.is_none())),
    })
}

pub(super) fn in_comment(input: Input<'_>, span: Span) -> Option<Finding> {
    let text = input.slice(span);
    let dashes = text.find('!')? + 1;
    let is_long = text[dashes..].starts_with("--") && !input.syntax.is_rust();
    let body = text.strip_suffix("}}").map(|body| body.strip_suffix('~').unwrap_or(body));
    if body.is_some_and(|body| !is_long || body.ends_with("--")) {
        return None;
    }
    let (opener, closer) = if is_long { ("{{!--", "--}}") } else { ("{{!", "}}") };
    let message = format!("this comment never ends: `{opener}` needs `{closer}`");
    let fix = body.filter(|body| !body[dashes..].contains("{{")).map(|body| {
        Fix::new("End the comment with `--}}`", Span::empty(span.start + body.len()), "--")
    });
    Some(input.error(Span::new(span.start, span.start + dashes), message).with_fixes(fix))
}

/// Go's `{{/* note */}}` would pass for a closing tag, and `{{ ! note }}` for an operator.
pub(super) fn foreign_comment(input: Input<'_>, tag: &Written<'_>) -> Option<Finding> {
    let first = tag.lexemes.first().filter(|first| first.kind == Kind::Stray)?;
    let message = match (tag.role, input.slice(first.span)) {
        (Role::Close, "*") => "a comment is written `{{! like this }}` in Handlebars",
        (Role::Output(Escaping::Escaped), "!") => {
            "a comment starts with `{{!`, with no space in it"
        }
        _ => return None,
    };
    Some(input.error(tag.span, message))
}

fn spaced_opener(input: Input<'_>, tag: &Written<'_>) -> Option<Finding> {
    let opener = input.slice(tag.opener);
    if input.syntax.is_rust() || !opener.bytes().any(|byte| matches!(byte, b' ' | b'\t')) {
        return None;
    }
    let joined = opener.replace([' ', '\t'], "");
    let error = input.error(tag.opener, format!("`{joined}` must be written with no space in it"));
    // With its space, `{{ {` is more likely to start JSON than a tag.
    let fix = Fix::replace(tag.opener, &joined).certain_if(!joined[2..].contains('{'));
    Some(error.with_fixes([fix]))
}

fn wrong_closer(input: Input<'_>, tag: &Written<'_>) -> Option<Finding> {
    let closer = tag.closer?;
    let (written, needed) = (input.slice(closer), tag.role.braces());
    let braces = written.bytes().filter(|&byte| byte == b'}').count();
    if braces == needed.len() {
        return None;
    }
    if needed == "}}" && written.starts_with("}}}") {
        let message = format!(
            "`{written}` cannot close a tag that opens with two braces; \
             to put `}}` right after the tag, end it with `~}}}}`"
        );
        let keep = Fix::new("Keep the other braces as text", Span::empty(closer.start), "~");
        return Some(input.error(closer, message).with_fixes([keep, Fix::replace(closer, needed)]));
    }
    let opener = input.excerpt(tag.opener);
    let message = format!("a tag that opens with `{opener}` must close with `{needed}`");
    Some(input.error(closer, message).with_fixes([Fix::replace(closer, needed)]))
}

/// A quote or `[` that has no partner, or that found one far beyond the end of its tag.
fn open_literal(input: Input<'_>, tag: &Written<'_>, culprit: Option<&Lexeme>) -> Option<Finding> {
    let is_open = |lexeme: &&Lexeme| {
        let text = input.slice(lexeme.span);
        let touches_name = input.text[..lexeme.span.start].ends_with(char::is_alphanumeric);
        let is_alone = lexeme.kind == Kind::Stray && !touches_name;
        text.starts_with(['"', '\'', '[']) && (is_alone || text.contains("}}"))
    };
    let limit = culprit.map_or(tag.span.end, |culprit| culprit.span.start);
    let open = tag.lexemes.iter().take_while(|lexeme| lexeme.span.start <= limit).find(is_open)?;
    let span = Span::new(open.span.start, open.span.start + 1);
    Some(match input.slice(span) {
        "[" => input.error(span, "this `[` has no `]` in its tag"),
        quote => input.error(span, format!("this string has no closing `{quote}` in its tag")),
    })
}

fn one_brace(input: Input<'_>, tag: &Written<'_>, culprit: &Lexeme) -> Option<Finding> {
    (input.slice(culprit.span) == "}").then(|| {
        let needed = tag.role.braces();
        let message = format!("this tag ends with one `}}`, and needs `{needed}`");
        let error = input.error(tag.span.to(culprit.span), message);
        error.with_fixes([Fix::replace(culprit.span, needed)])
    })
}

fn unclosed(input: Input<'_>, tag: &Written<'_>, is_complete: bool) -> Finding {
    let needed = tag.role.braces();
    let message = format!("this tag has no closing `{needed}`");
    if !is_complete {
        return input.error(tag.span, format!("{message}; {HOW_TO_ESCAPE}"));
    }
    let fix = Fix::new(format!("Add `{needed}`"), Span::empty(tag.span.end), needed);
    input.error(tag.span, message).with_fixes([fix])
}

fn describe(input: Input<'_>, tag: &Written<'_>, fault: Fault) -> Finding {
    match fault {
        Fault::Unexpected(at) if at == tag.lexemes.len() => missing(input, tag),
        Fault::Unexpected(at) => {
            habit(input, tag, at).unwrap_or_else(|| unexpected(input, tag, tag.lexemes[at]))
        }
        Fault::OpenParenthesis(span) => input.error(span, "this `(` has no `)`"),
        Fault::ArgumentAfterHash(span) => {
            let argument = input.excerpt(span);
            input.error(span, format!("`{argument}` must come before the `name=value` arguments"))
        }
        Fault::SecondContext(span) => {
            input.error(span, "a partial takes one context; pass other values as `name=value`")
        }
        Fault::LateScope(span) => {
            let word = input.slice(span);
            let message =
                format!("`{word}` can only start a path; a field of that name is `[{word}]`");
            input.error(span, message)
        }
        Fault::BlockParams(span) => {
            input.error(span, "block parameters are written `as |item|` or `as |item index|`")
        }
        Fault::TooDeep(span) => input.too_deep(span),
    }
}

fn missing(input: Input<'_>, tag: &Written<'_>) -> Finding {
    if let Some(last) = tag.lexemes.last() {
        let what = if last.kind == Kind::Equals { "a value" } else { "a name" };
        return input
            .error(last.span, format!("{what} must follow `{}`", input.excerpt(last.span)));
    }
    match tag.role {
        Role::Open(_) => input.error(tag.span, "this block needs a name, as in `{{#if ready}}`"),
        Role::Close => input.error(tag.span, "a closing tag needs the name of its block"),
        Role::Partial => input.error(tag.span, "this tag needs the name of a partial"),
        _ => input.error(tag.span, format!("this tag is empty; {HOW_TO_ESCAPE}")),
    }
}

/// Recognises the spellings of other languages, and gives the one of Handlebars.
fn habit(input: Input<'_>, tag: &Written<'_>, at: usize) -> Option<Finding> {
    let Lexeme { kind, span } = tag.lexemes[at];
    let text = input.excerpt(span);
    let previous = at.checked_sub(1).map(|before| tag.lexemes[before]);
    let follows = |kind| previous.is_some_and(|previous| previous.kind == kind);
    let respell = |span: Span, rule: &str, right: String| {
        let fix = (input.excerpt(span).len() == span.len()).then(|| Fix::replace(span, &right));
        input.error(span, format!("{rule}: write `{right}`")).with_fixes(fix)
    };
    let next = tag.lexemes.get(at + 1).filter(|next| next.kind == Kind::Name);
    Some(match (kind, text) {
        (Kind::Pipe, _)
            if matches!(tag.role, Role::Open(_)) && input.slice(previous?.span) == "as" =>
        {
            respell(previous?.span.to(span), "`as` needs a space after it", "as |".to_owned())
        }
        (Kind::Pipe, _) if !input.text[span.end..].starts_with('|') => {
            let value = input.excerpt(tag.lexemes[0].span.to(previous?.span));
            let helper = input.excerpt(next?.span);
            let message = "Handlebars has no filters or pipes; a helper comes before its argument";
            input.error(span, format!("{message}, as in `{{{{{helper} {value}}}}}`"))
        }
        (Kind::Separator, ".") if !follows(Kind::Separator) => {
            let name = next?.span;
            respell(span.to(name), "a path does not start with a dot", input.excerpt(name).into())
        }
        (Kind::Number | Kind::Keyword, _) if follows(Kind::Separator) => respell(
            span,
            "this part of a path needs brackets",
            format!("[{}]", text.replace('.', "].[")),
        ),
        (Kind::Stray, "[") => {
            let key = input.excerpt(next?.span).replace(['"', '\''], "");
            respell(next?.span, "a dot must come before the brackets", format!(".{key}"))
        }
        (Kind::At, _) if at >= 2 && input.slice(tag.lexemes[at - 2].span) == ".." => {
            let is_up = |part: &&Lexeme| matches!(input.slice(part.span), ".." | "/");
            let up = tag.lexemes[..at].iter().rev().take_while(is_up).last()?.span;
            let levels = input.excerpt(Span::new(up.start, span.start));
            let right = format!("@{levels}{}", input.excerpt(next?.span));
            respell(up.to(next?.span), "`@` comes first in a path", right)
        }
        (Kind::Stray, "(") => {
            let message = "a helper is called as `{{name a b}}`, or as `(name a b)` in an argument";
            input.error(span, message)
        }
        (Kind::Stray | Kind::Json, _) if looks_like_json(input, tag) => {
            input.error(tag.opener, format!("this looks like JSON, not a tag; {HOW_TO_ESCAPE}"))
        }
        (Kind::Stray, ",") => input.error(span, "arguments are separated by spaces, not commas"),
        (Kind::Equals | Kind::Pipe, _) | (Kind::Stray, "!" | "<" | ">" | "&" | "+" | "*" | "%")
            if at > 0 || text == "!" =>
        {
            let message = "Handlebars has no operators; use a helper, or `{{#unless}}` for \"not\"";
            input.error(span, message)
        }
        _ => return None,
    })
}

/// Python's format strings double the braces of JSON, as in `{{"key": 1}}`.
fn looks_like_json(input: Input<'_>, tag: &Written<'_>) -> bool {
    let key = tag.lexemes[0];
    key.kind == Kind::String && input.text[key.span.end..].starts_with(':')
}

fn unexpected(input: Input<'_>, tag: &Written<'_>, Lexeme { kind, span }: Lexeme) -> Finding {
    let text = input.excerpt(span);
    let message = match kind {
        _ if tag.role == Role::Close => "a closing tag holds only the name of its block".to_owned(),
        Kind::As => "only the opening tag of a block can have `as |…|`".to_owned(),
        Kind::OpenParenthesis => "a name must come first here; `(…)` is for arguments".to_owned(),
        Kind::Stray if text.starts_with('{') && text.len() > 1 => {
            "Handlebars.js has no object literals; pass `name=value` arguments".to_owned()
        }
        Kind::Stray if matches!(tag.role, Role::Output(_)) => {
            format!("`{text}` is not allowed here; {HOW_TO_ESCAPE}")
        }
        _ => format!("`{text}` is not allowed here"),
    };
    input.error(span, message)
}
