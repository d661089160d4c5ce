//! Reads single braces, and tells a placeholder from JSON or code that was not escaped.

use base::limits::{MAX_BRACE_GROUP_BYTES, MAX_FORMAT_SPEC_BYTES};
use base::source::Span;

use super::{MASK, Scanner, is_name_letter};
use crate::formats::tree::{Cause, Flaw, Lookalike, Piece, Stray, is_time_layout};
use crate::formats::{Dialect, Spelling};
use crate::python::format::{Access, Fault, Field, FieldReader, is_standard_spec};

/// The column of a table may be called `First name`. More words than that are prose.
const MAX_WORDS_IN_NAME: usize = 2;

impl Scanner<'_> {
    pub(super) fn at_brace(&mut self, start: usize) {
        let delimited = self.delimited(start);
        if let Some(field) = self.evident_field(start).filter(|it| !self.has_stand_in(it.span)) {
            return self.push_field(field);
        }
        if !self.engine.is_strict || matches!(delimited, Some((_, None))) {
            return self.push_delimited(delimited);
        }
        let cause = match self.fields.read(self.text, start) {
            Ok(_) if self.engine.is_plain && self.after_name(start).is_none() => {
                Cause::Braces(Fault::Malformed)
            }
            Ok(field)
                if self.engine.dialect == Dialect::NamesOnly && field.nested().next().is_some() =>
            {
                Cause::NoName
            }
            Ok(field) if !has_likely_path(&field) => Cause::OddName(field),
            Ok(field) if !self.has_likely_spec(&field) => Cause::OddSpec(field),
            Ok(field) if self.has_stand_in(field.span) => {
                return self.push_delimited(Some((field, Some(Flaw::Incomplete))));
            }
            Ok(field) => return self.push_field(field),
            Err(fault) => Cause::Braces(fault),
        };
        let mut stray =
            Stray { meant: delimited.map(|(field, _)| field), ..self.group(start, cause) };
        // Completion looks only inside tags, so a half-typed name belongs to its brace.
        if let Some(meant) = &stray.meant {
            stray.span.end = stray.span.end.max(meant.span.end);
        }
        self.push(Piece::Stray(Box::new(stray)));
    }

    /// Pushes a field of Python's as the engine's dialect reads it.
    fn push_field(&mut self, field: Field) {
        let (span, is_name) =
            (field.span, field.path.len() == 1 && field.path[0].access == Access::Keyword);
        self.push(match self.engine.dialect {
            Dialect::JavaScript => {
                Piece::Field(self.keyword(span, Span::new(span.start + 1, span.end - 1)))
            }
            Dialect::NamesOnly if !is_name || field.nested().next().is_some() => {
                let marks = self.text[span.range()]
                    .match_indices(['{', '}'])
                    .map(|(at, _)| span.start + at);
                let stray = Stray {
                    span,
                    cause: Cause::NoName,
                    marks: marks.collect(),
                    inner: Vec::new(),
                    meant: None,
                };
                Piece::Stray(Box::new(stray))
            }
            Dialect::NamesOnly | Dialect::Python => Piece::Field(field),
        });
    }

    /// Notes `{{name}}` at `start`, unless it is part of a longer run of braces.
    pub(super) fn note_doubled(&mut self, start: usize) {
        let doubled = || {
            let inside = self.text[start..].strip_prefix("{{")?;
            let field = self.evident_field(start + 1).or_else(|| {
                let (path, rest) = self.dotted_path(inside.trim_start_matches(' '))?;
                let end = self.offset(rest.trim_start_matches(' ').strip_prefix('}')?);
                Some(Field::bare(Span::new(start + 1, end), path))
            })?;
            let span =
                Span::new(start, self.offset(self.text[field.span.end..].strip_prefix('}')?));
            (!self.text[..start].ends_with('{')).then_some(Field { span, ..field })
        };
        if self.engine.spelling == Spelling::Braces && self.engine.is_strict {
            let lookalike = doubled().map(|field| Lookalike { field, flaw: Flaw::Doubled });
            self.tree.lookalikes.extend(lookalike);
        }
    }

    /// Where the name after the brace at `start` ends, if a field can go on from there.
    fn after_name(&self, start: usize) -> Option<usize> {
        let (_, rest) = self.dotted_path(self.text[start..].strip_prefix('{')?)?;
        rest.starts_with(['}', '[', '!', ':']).then(|| self.offset(rest))
    }

    /// A short field with a name, which no one would take for code, unlike `{key: value}`.
    fn evident_field(&self, start: usize) -> Option<Field> {
        let name_end = self.after_name(start)?;
        let near = &self.text[..self.text.floor_char_boundary(name_end + MAX_FORMAT_SPEC_BYTES)];
        let field = FieldReader::default().read(near, start).ok()?;
        let is_evident = !near[name_end..].starts_with(": ")
            && has_likely_path(&field)
            && self.has_likely_spec(&field)
            && field.nested().all(|it| it.path[0].access == Access::Keyword);
        is_evident.then_some(field)
    }

    /// Any class may have specs of its own, but none looks like the rest of an object in code.
    fn has_likely_spec(&self, field: &Field) -> bool {
        let spec = field.example_spec(self.text);
        let is_code = spec.starts_with(' ')
            || spec.contains(['"', '\'', '\n', '{'])
            || spec.split_once(',').is_some_and(|(_, rest)| rest.contains(':'));
        // `{key: {value}}` would be a sign and a width.
        let is_nested_object = spec == " 1" && field.nested().next().is_some();
        let is_known = is_standard_spec(&spec) && !is_nested_object || is_time_layout(&spec);
        field.nested().all(has_likely_path) && (is_known || !is_code)
    }

    /// The brace at `start` and all up to its partner, which together are one mistake.
    fn group(&self, start: usize, cause: Cause) -> Stray {
        let field_end = match &cause {
            Cause::OddName(field) | Cause::OddSpec(field) => Some(field.span.end),
            _ => None,
        };
        let limit = self.text.floor_char_boundary(start + MAX_BRACE_GROUP_BYTES);
        // Python ends a field at a brace inside a string, where an object goes on.
        let quote = quote_of_first_key(&self.text[start..limit]);
        let (known_end, mut string_end) = (field_end.filter(|_| quote.is_none()), 0);
        let text = &self.text[..known_end.unwrap_or(limit)];
        let (mut marks, mut inner, mut done) = (vec![start], Vec::new(), start + 1);
        // For each brace that is open, whether it is escaped already.
        let mut open = Vec::from_iter(text[start..].starts_with('{').then_some(false));
        while let Some(&is_escaped) = open.last()
            && let Some(at) =
                text[done..].find(['{', '}', quote.unwrap_or('{')]).map(|it| done + it)
        {
            if !text[at..].starts_with(['{', '}']) {
                if at >= string_end {
                    string_end = at + string_length(&text[at..]).unwrap_or(0);
                }
                done = at + 1;
                continue;
            }
            if let Some(field) = self.evident_field(at).filter(|it| it.span.end < text.len()) {
                done = field.span.end;
                inner.push(field);
                continue;
            }
            let (rest, is_quoted) = (&text[at..], at < string_end);
            let is_pair =
                rest.starts_with("{{") || (is_escaped || is_quoted) && rest.starts_with("}}");
            match rest.starts_with('{') {
                _ if is_quoted => {}
                true => open.push(is_pair),
                false => _ = open.pop(),
            }
            marks.extend((!is_pair).then_some(at));
            done = at + 1 + usize::from(is_pair);
        }
        if known_end.is_none() && !open.is_empty() {
            let (span, cause) = (Span::new(start, start + 1), Cause::Braces(Fault::Unpaired));
            return Stray { span, cause, marks: vec![start], inner: Vec::new(), meant: None };
        }
        let span = Span::new(start, known_end.unwrap_or(done));
        let is_other_than_field = field_end.is_some_and(|it| it != span.end);
        let cause = if is_other_than_field { Cause::Braces(Fault::Malformed) } else { cause };
        Stray { span, cause, marks, inner, meant: None }
    }
}

/// The quote, if `text` starts as an object does whose first key is a string.
fn quote_of_first_key(text: &str) -> Option<char> {
    let key = text.strip_prefix('{')?.trim_start();
    let quote = key.chars().next().filter(|it| matches!(it, '"' | '\''))?;
    key[string_length(key)?..].trim_start().starts_with(':').then_some(quote)
}

/// The length of the string whose quote starts `text`, if it ends on the same line.
fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next()?;
    loop {
        match bytes.next()? {
            (_, b'\n') => return None,
            (_, b'\\') => _ = bytes.next(),
            (at, byte) if byte == quote => return Some(at + 1),
            _ => {}
        }
    }
}

/// Whether a program may well have values of these names.
fn has_likely_path(field: &Field) -> bool {
    let is_word = |it: &str| !it.is_empty() && it.chars().all(|c| is_name_letter(c) || c == MASK);
    let is_list = field.name().span.is_empty()
        && field.path.get(1).is_some_and(|it| it.name.text.contains(['"', '\'', ',', '\n']));
    !is_list
        && field.path.iter().all(|step| match step.access {
            Access::Keyword => step.name.text.splitn(MAX_WORDS_IN_NAME, ' ').all(is_word),
            Access::Attribute => is_word(&step.name.text),
            Access::Position | Access::Index => true,
        })
}
