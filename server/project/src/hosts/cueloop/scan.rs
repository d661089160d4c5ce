//! Finds braces and environment variables in a text, in linear time.

use base::source::Span;

/// `${NAME}` or `${NAME:-default}`.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub(super) span: Span,
    pub(super) name: Span,
    pub(super) default: Option<Span>,
}

/// Opening braces and the name after them, which may be a placeholder, a slip or half typed.
#[derive(Clone, Copy)]
pub(super) struct Tag {
    /// With all its braces.
    pub(super) span: Span,
    /// It may be empty.
    pub(super) name: Span,
    pub(super) opening: usize,
    pub(super) closing: usize,
}

impl Tag {
    /// Whether CueLoop would replace it, if it knew the name.
    pub(super) fn is_well_formed(&self) -> bool {
        self.opening >= 2
            && self.closing >= 2
            && self.span.len() == self.opening + self.name.len() + self.closing
    }
}

pub(super) fn variables(text: &str) -> impl Iterator<Item = Variable> {
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let start = next + text[next..].find("${")?;
            let name = run(text, start + 2, |c| c.is_ascii_alphanumeric() || c == '_');
            next = name.end;
            if !text[name.range()].starts_with(|c: char| !c.is_ascii_digit()) {
                continue;
            }
            let default = match text[next..].strip_prefix(":-") {
                Some(rest) => Some(Span::new(next + 2, next + 2 + rest.find('}')?)),
                None if text[next..].starts_with('}') => None,
                None => continue,
            };
            next = default.unwrap_or(name).end + 1;
            return Some(Variable { span: Span::new(start, next), name, default });
        }
    })
}

pub(super) fn tags(text: &str) -> impl Iterator<Item = Tag> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let opening = run(text, next + text[next..].find('{')?, |c| c == '{');
        let space = run(text, opening.end, |c| c == ' ');
        let name = run(text, space.end, |c| c.is_alphanumeric() || "_.-\\".contains(c));
        let closing = run(text, run(text, name.end, |c| c == ' ').end, |c| c == '}');
        next = if closing.is_empty() { name.end } else { closing.end };
        let span = Span::new(opening.start, next);
        Some(Tag { span, name, opening: opening.len(), closing: closing.len() })
    })
}

/// Each `opener` that is followed by some text with no `}` in it, and then by `}}`.
pub(super) fn enclosed(text: &str, opener: &str) -> impl Iterator<Item = Span> {
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let start = next + text[next..].find(opener)?;
            let inside = start + opener.len();
            next = inside + text[inside..].find('}')?;
            if next > inside && text[next..].starts_with("}}") {
                next += 2;
                return Some(Span::new(start, next));
            }
        }
    })
}

fn run(text: &str, start: usize, belongs: impl Fn(char) -> bool) -> Span {
    Span::new(start, text.len() - text[start..].trim_start_matches(belongs).len())
}
