//! Says what is wrong inside one tag, in the author's terms. A tag gets at most one finding.

use base::advice::Advice;
use base::finding::{Finding, Fix};
use base::source::Span;
use template::parse::Name;

use super::lexer::{Kind, Token};
use super::parser::{Fault, TagParser, Wanted};
use super::statement::{OPENERS, OTHERS};
use super::tags::{Tag, TagKind};
use super::{Input, habits, whitespace};

pub(super) fn in_tag(parser: &TagParser<'_>) -> Option<Finding> {
    let (input, tag) = (parser.input, parser.tag);
    Some(match parser.fault {
        Some(Fault::TooDeep(span)) => input.too_deep(span),
        Some(Fault::Wanted(at, wanted)) => misplaced(parser, at, wanted),
        None if !tag.is_cut => return None,
        // The grammar gives up at a backslash, which Nunjucks allows in a regular expression.
        None if tag.has_closer && parser.tokens.iter().any(|it| it.kind == Kind::Pattern) => {
            return None;
        }
        Some(Fault::Rule(span, rule)) if tag.has_closer => input.error(span, rule),
        Some(Fault::Spelling(span, word)) => {
            let error = input.error(span, format!("Jinja has no `{}`", input.excerpt(span)));
            error.advised(Advice::respell("it has one word for that", span, word).certain())
        }
        _ => unclosed(parser),
    })
}

pub(super) fn in_comment(input: Input<'_>, tag: &Tag) -> Option<Finding> {
    // Jinja2 misses the end only if there is text to look for it in.
    if tag.has_closer
        || whitespace::without_final_newline(input, input.slice(tag.content)).is_empty()
    {
        return None;
    }
    let opener = Span::new(tag.span.start, tag.span.start + "{#".len());
    // The brace of `${#items[@]}` or `{#anchor}`.
    let braced = input.excerpt(tag.span).find('}').map(|at| opener.start + at + 1);
    let text = Span::new(opener.start, braced.unwrap_or(opener.end));
    let error = input.error(opener, "`{#` starts a comment, and no `#}` ends it");
    Some(error.advised(keep_as_text(input, text)))
}

/// `innermost` is the open block that the tag may be meant to end.
pub(super) fn unknown_tag(input: Input<'_>, name: &Name, innermost: Option<&str>) -> Finding {
    if &*name.text == "raw" {
        return input.error(name.span, "only `%}` or `-%}` can follow `raw`");
    }
    let advice = match innermost {
        Some(word) => {
            Advice::respell(&format!("`{word}` is open"), name.span, &format!("end{word}"))
        }
        None => {
            let declared = input.syntax.declared.names();
            let known = OPENERS
                .into_iter()
                .chain(OTHERS)
                .filter(|it| !input.syntax.lacks_tag(it))
                .chain(declared);
            let nearest = Advice::nearest(&name.text, name.span, known);
            nearest.map(|advice| advice.doubted_if(true)).unwrap_or_else(|| {
                Advice::new("if an extension adds it, list it under `helpers` in the config")
            })
        }
    };
    input
        .error(
            name.span,
            format!("{} has no tag `{}`", input.syntax.dialect.name(), input.excerpt(name.span)),
        )
        .advised(advice)
}

fn keep_as_text(input: Input<'_>, span: Span) -> Advice {
    let options = input.syntax.options;
    let open = if options.lstrip_blocks && !input.syntax.is_nunjucks() {
        "{%+ raw %}"
    } else {
        "{% raw %}"
    };
    let close = if options.trim_blocks && !input.syntax.is_nunjucks() {
        "{% endraw +%}"
    } else {
        "{% endraw %}"
    };
    let fix = Fix::new("Wrap in `{% raw %}`", span, [open, input.slice(span), close].concat());
    Advice::new("if it is meant as text, put it between `{% raw %}` and `{% endraw %}`")
        .with_fix(fix)
}

fn unclosed(parser: &TagParser<'_>) -> Finding {
    let (input, tag) = (parser.input, parser.tag);
    let closer = tag.kind.closer();
    let span = tag.span.to(parser.tokens[parser.tokens.len() - 1].span);
    let error = input.error(span, format!("this tag has no closing `{closer}`"));
    if parser.fault.is_some() || tag.has_closer {
        return error.advised(keep_as_text(input, span));
    }
    error.with_fixes([Fix::new(
        format!("Add `{closer}`"),
        Span::empty(span.end),
        format!(" {closer}"),
    )])
}

/// The token at `at` is not what was wanted.
fn misplaced(parser: &TagParser<'_>, at: usize, wanted: Wanted) -> Finding {
    let (input, tag) = (parser.input, parser.tag);
    let (before, token) = (parser.tokens[..at].last(), parser.tokens[at]);
    if let Some(error) = stray_quote(parser, at).or_else(|| wrong_closer(parser, at, wanted)) {
        return error;
    }
    if !tag.has_closer {
        return unclosed(parser);
    }
    if tag.kind == TagKind::Output && is_text(parser, at, wanted) {
        let error = input.error(tag.span, "`{{` starts an expression, and this is not one");
        return error.advised(keep_as_text(input, tag.span));
    }
    if let Some(error) = habits::in_expression(parser, at, wanted) {
        return error;
    }
    let what = match wanted {
        Wanted::Closing(opener, closer) if token.kind == Kind::End => {
            return input
                .error(opener, format!("this `{}` has no `{closer}`", input.slice(opener)));
        }
        Wanted::End => return surplus(input, token, before),
        Wanted::Closing(_, closer) => format!("`,` or `{closer}`"),
        Wanted::Exactly(text) => format!("`{text}`"),
        Wanted::Value => "a value".to_owned(),
        Wanted::Name => "a name".to_owned(),
    };
    match (before, token.kind) {
        (None, Kind::End) => input.error(tag.span, "this tag is empty"),
        (Some(before), Kind::End) => {
            input.error(before.span, format!("{what} must follow `{}`", input.excerpt(before.span)))
        }
        _ => {
            let found = input.excerpt(token.span);
            input.error(token.span, format!("{what} must stand here, not `{found}`"))
        }
    }
}

fn surplus(input: Input<'_>, token: Token<'_>, before: Option<&Token<'_>>) -> Finding {
    let found = input.excerpt(token.span);
    let before = before.map_or("", |before| input.excerpt(before.span));
    let message = match found {
        ")" | "]" | "}" => format!("this `{found}` closes nothing"),
        "." | "[" => {
            format!("`{found}` cannot follow `{before}`; put what it applies to in parentheses")
        }
        _ => format!("`{found}` cannot follow `{before}`"),
    };
    input.error(token.span, message)
}

/// Doubled braces around JSON, or around nothing that Jinja could read.
fn is_text(parser: &TagParser<'_>, at: usize, wanted: Wanted) -> bool {
    let is_key = at == 1 && parser.tokens[0].kind != Kind::Mark && parser.tokens[1].text == ":";
    let is_empty = parser.tokens.len() == 1;
    is_key && wanted == Wanted::End
        || is_empty
        || parser.input.excerpt(parser.tag.content).trim() == "..."
}

/// A quote that has no partner in its tag.
fn stray_quote(parser: &TagParser<'_>, at: usize) -> Option<Finding> {
    let open = parser.tokens.iter().position(|token| token.kind == Kind::OpenString)?;
    let start = parser.tokens[open].span.start;
    // Without a closer, a later quote is likely an apostrophe in the prose.
    (parser.tag.has_closer || open == at).then(|| {
        parser
            .input
            .error(Span::new(start, start + 1), "this string has no closing quote in its tag")
    })
}

fn wrong_closer(parser: &TagParser<'_>, at: usize, wanted: Wanted) -> Option<Finding> {
    let (input, tag) = (parser.input, parser.tag);
    let brace = parser.tokens[at];
    if tag.has_closer || brace.text != "}" || matches!(wanted, Wanted::Closing(..)) {
        return None;
    }
    let percent = parser.tokens[..at].last().filter(|it| it.text == "%").unwrap_or(&brace);
    let second = Some(&parser.tokens[at + 1]).filter(|it| it.text == "}").unwrap_or(&brace);
    let (span, closer) = (percent.span.to(second.span), tag.kind.closer());
    let message = format!("this tag ends with `{}`, and needs `{closer}`", input.excerpt(span));
    Some(input.error(span, message).with_fixes([Fix::replace(span, closer)]))
}
