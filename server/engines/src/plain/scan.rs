//! Splits a text into prose and placeholders, in one pass.

use std::sync::Arc;

use base::advice::Advice;
use base::finding::{Finding, Fix};
use base::limits::{MAX_BRACE_ERRORS, MAX_BRACE_GROUP_BYTES, MAX_FORMAT_SPEC_BYTES};
use base::rule::Rule;
use base::source::{Edit, Source, Span};
use template::parse::{Name, Outline, Parsed};

use super::{Form, Piece, Placeholder, Plain};

pub(super) fn scan(engine: &Plain, source: &Arc<Source>) -> Parsed {
    let mut scanner = Scanner {
        engine,
        source,
        pieces: Vec::new(),
        outline: Outline::default(),
        errors: Vec::new(),
        prose_start: 0,
    };
    let text = source.text();
    let mut position = 0;
    while let Some(found) = memchr::memchr3(b'{', b'}', b'$', &text.as_bytes()[position..]) {
        position = scanner.at_mark(position + found);
    }
    scanner.end_prose(Span::empty(text.len()));
    Parsed {
        typed_tree: Box::new(scanner.pieces),
        outline: scanner.outline,
        errors: scanner.errors,
    }
}

struct Scanner<'a> {
    engine: &'a Plain,
    source: &'a Arc<Source>,
    pieces: Vec<Piece>,
    outline: Outline,
    errors: Vec<Finding>,
    prose_start: usize,
}

impl Scanner<'_> {
    /// Reads what starts at a brace or dollar sign, and returns where that ends.
    fn at_mark(&mut self, start: usize) -> usize {
        let rest = &self.source.text()[start..];
        if self.engine.is_python() && (rest.starts_with("{{") || rest.starts_with("}}")) {
            self.end_prose(Span::new(start, start + 2));
            self.pieces.push(Piece::Text(Span::new(start, start + 1)));
            return start + 2;
        }
        let placeholder = self.placeholder(start);
        let is_text =
            placeholder.as_ref().is_none_or(|it| matches!(it.form, Form::Spaced | Form::Unclosed));
        let mut end = start + 1;
        let is_refused = self.engine.is_python() && self.engine.strict && !rest.starts_with('$');
        if is_refused && is_text && self.errors.len() < MAX_BRACE_ERRORS {
            end = self.refuse_braces(start, placeholder.as_ref());
        }
        if let Some(placeholder) = placeholder {
            end = end.max(placeholder.span.end);
            self.end_prose(placeholder.span);
            self.outline.tags.push(placeholder.span);
            self.pieces.push(Piece::Placeholder(placeholder));
        }
        end
    }

    fn placeholder(&self, start: usize) -> Option<Placeholder> {
        let text = self.source.text();
        let offset = |rest: &str| text.len() - rest.len();
        let inside = text[start..].strip_prefix(self.engine.open)?;
        let mut rest = inside.trim_start_matches([' ', '\t']);
        let mut is_spaced = rest.len() < inside.len();

        let mut path = Vec::new();
        loop {
            let after =
                rest.trim_start_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '-'));
            let span = Span::new(offset(rest), offset(after));
            let starts_well = rest.starts_with(|c: char| c.is_alphabetic() || c == '_');
            if span.is_empty() || path.is_empty() && !starts_well {
                return None;
            }
            path.push(Name { text: text[span.range()].into(), span });
            rest = after;
            match after.strip_prefix('.') {
                Some(next) if next.starts_with(|c: char| c.is_alphanumeric() || c == '_') => {
                    rest = next
                }
                _ => break,
            }
        }

        let format = if self.engine.is_python() { format_length(rest) } else { 0 };
        let padded = rest[format..].trim_start_matches([' ', '\t']);
        is_spaced |= padded.len() < rest[format..].len();
        let (form, end) = match padded.strip_prefix(self.engine.close) {
            Some(after) if is_spaced && !self.engine.allows_spaces => (Form::Spaced, offset(after)),
            Some(after) if format > 0 => (Form::Formatted, offset(after)),
            Some(after) => (Form::Exact, offset(after)),
            None => (Form::Unclosed, offset(rest.strip_prefix('}').unwrap_or(rest))),
        };
        Some(Placeholder { span: Span::new(start, end), path, form })
    }

    /// Reports braces that Python's `format` fails on, as one mistake up to the one that matches.
    fn refuse_braces(&mut self, start: usize, placeholder: Option<&Placeholder>) -> usize {
        let rest = &self.source.text()[start..];
        let mut depth = 0;
        let mut braces = Vec::new();
        let window = &rest[..rest.floor_char_boundary(MAX_BRACE_GROUP_BYTES)];
        for (at, brace) in window.match_indices(['{', '}']) {
            depth += if brace == "{" { 1 } else { -1 };
            braces.push(Edit { span: Span::empty(start + at), text: brace.to_owned() });
            if depth <= 0 {
                break;
            }
        }
        if depth > 0 {
            braces.truncate(1);
        }
        let span = Span::new(start, braces[braces.len() - 1].span.start + 1);
        let advice = match placeholder.filter(|it| it.form == Form::Spaced) {
            Some(it) => {
                Advice::respell("for a placeholder", span, &format!("{{{}}}", it.flat_name().text))
            }
            None => Advice::new("double each brace that is meant as text")
                .with_fix(Fix { edits: braces, ..Fix::new("Escape the braces", span, "") }),
        };
        let message = "Python's `format` fails on a brace that is no part of a named placeholder";
        self.errors
            .push(Finding::new(Rule::SyntaxError, self.source.at(span), message).advised(advice));
        span.end
    }

    /// Ends the prose where `next` starts, and starts it again where that ends.
    fn end_prose(&mut self, next: Span) {
        let prose = Span::new(self.prose_start, next.start);
        if !prose.is_empty() {
            self.outline.prose.push(prose);
            self.pieces.push(Piece::Text(prose));
        }
        self.prose_start = next.end;
    }
}

/// The length of `[0]`, `!r` or `:>10` before a closing brace. `{key: value}` is likelier to be code.
fn format_length(rest: &str) -> usize {
    let window = &rest[..rest.floor_char_boundary(MAX_FORMAT_SPEC_BYTES)];
    let is_format = window.starts_with(['[', '!', ':']) && !window.starts_with(": ");
    let end =
        window.find(['{', '}', '\n']).filter(|&end| is_format && window[end..].starts_with('}'));
    end.unwrap_or(0)
}
