//! Finds the tags of a text, with the delimiters that hold at each.

use base::finding::{Finding, Fix};
use base::source::Span;

use super::{Input, Runtime};

pub(super) struct Tag {
    pub(super) kind: Kind,
    pub(super) span: Span,
    /// What it holds, less its sign and the white space around that.
    pub(super) name: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Escaped,
    Unescaped,
    Open,
    OpenInverted,
    Close,
    Partial,
    Comment,
    Delimiters,
    /// It has no end, and holds its first word.
    Unclosed,
    /// chevron prints nothing for a third opening brace that has no partner.
    Void,
}

impl Kind {
    /// Whether it keeps its line from being dropped.
    pub(super) fn prints(self) -> bool {
        matches!(self, Kind::Escaped | Kind::Unescaped | Kind::Unclosed)
    }
}

pub(super) fn tags(input: Input<'_>, errors: &mut Vec<Finding>) -> Vec<Tag> {
    let (mut tags, mut at, mut delimiters) = (Vec::new(), 0, ("{{", "}}"));
    let mut has_more_ends = true;
    while let Some(start) = input.text[at..].find(delimiters.0).map(|it| at + it) {
        // After one search in vain, another would only take time.
        let tag = has_more_ends.then(|| closed(input, start, delimiters)).flatten();
        let tag = tag.unwrap_or_else(|| {
            has_more_ends = false;
            unclosed(input, start, delimiters, errors)
        });
        if tag.kind == Kind::Delimiters {
            match Vec::from_iter(input.slice(tag.name).split_whitespace())[..] {
                [open, close, ..] if input.syntax == Runtime::JavaScript => {
                    delimiters = (open, close)
                }
                [open, .., close] => delimiters = (open, close),
                [both] if input.syntax != Runtime::JavaScript => delimiters = (both, both),
                _ => errors
                    .push(input.error(tag.span, "this needs two delimiters, as in `{{=<% %>=}}`")),
            }
        } else if tag.span.len() == delimiters.0.len() + delimiters.1.len()
            && input.syntax != Runtime::JavaScript
        {
            errors.push(input.error(tag.span, "this tag is empty"));
        }
        at = tag.span.end;
        tags.push(tag);
    }
    tags
}

fn closed(input: Input<'_>, start: usize, (open, close): (&str, &str)) -> Option<Tag> {
    let (text, is_js) = (input.text, input.syntax == Runtime::JavaScript);
    let rest = &text[start + open.len()..];
    let rest = if is_js { rest.trim_start() } else { rest };
    let sign = rest
        .chars()
        .next()
        .filter(|it| "#^/>!={&".contains(*it) && (is_js || !rest.starts_with(close)));
    let content = text.len() - rest.len() + usize::from(sign.is_some());
    let find = |from: usize, wanted: &str| text[from..].find(wanted).map(|at| from + at);
    let content_end = match sign {
        Some('{') if is_js => find(content, &format!("}}{close}"))?,
        Some('=') if is_js => find(content, "=")?,
        _ => find(content, close)?,
    };
    let has_own_end = is_js && matches!(sign, Some('{' | '='));
    let mut end = find(content_end + usize::from(has_own_end), close)? + close.len();
    let mut name = &text[content..content_end];
    let kind = match sign {
        Some('#') => Kind::Open,
        Some('^') => Kind::OpenInverted,
        Some('/') => Kind::Close,
        Some('>') => Kind::Partial,
        Some('!') => Kind::Comment,
        Some('=') if is_js => Kind::Delimiters,
        Some('=') => {
            name = name.strip_suffix('=')?;
            Kind::Delimiters
        }
        Some('{') if !is_js && (open, close) == ("{{", "}}") && text[end..].starts_with('}') => {
            end += 1;
            Kind::Unescaped
        }
        Some('{') if !is_js => Kind::Void,
        Some(_) => Kind::Unescaped,
        None => Kind::Escaped,
    };
    let first = content + name.len() - name.trim_start().len();
    Some(Tag {
        kind,
        span: Span::new(start, end),
        name: Span::new(first, first + name.trim().len()),
    })
}

fn unclosed(
    input: Input<'_>,
    start: usize,
    (open, close): (&str, &str),
    errors: &mut Vec<Finding>,
) -> Tag {
    let after = &input.text[start + open.len()..];
    let rest = after.trim_start_matches([' ', '#', '^', '/', '>', '{', '&']);
    let first = input.text.len() - rest.len();
    let length =
        rest.find(|it: char| !it.is_alphanumeric() && !"_-.".contains(it)).unwrap_or(rest.len());
    let (span, closer) = (
        Span::new(start, first + length),
        if after.starts_with('{') { format!("}}{close}") } else { close.to_owned() },
    );
    // chevron drops an opener that ends the text.
    if after.is_empty() && input.syntax != Runtime::JavaScript {
        return Tag { kind: Kind::Void, span, name: Span::empty(first) };
    }
    let written = rest[length..].len() - rest[length..].trim_start_matches('}').len();
    let fix = Fix::new(
        format!("End it with `{closer}`"),
        Span::new(span.end, span.end + written),
        &*closer,
    );
    errors.push(input.error(span, format!("this tag has no closing `{closer}`")).with_fixes([fix]));
    Tag { kind: Kind::Unclosed, span, name: Span::new(first, span.end) }
}
