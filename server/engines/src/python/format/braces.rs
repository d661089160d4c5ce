//! The fields of `str.format`.

use std::fmt;

use base::source::Span;
use template::parse::Name;

use super::formatted;
use crate::python::arguments::Arguments;
use crate::python::value::{string, text_like};
use crate::python::{Outcome, State, Value, access, error, fits, print, spend};

/// A placeholder, such as `{user.tags[0]!r:>{width}}`.
#[derive(Clone)]
pub(crate) struct Field {
    pub span: Span,
    /// Never empty. The first step names the argument.
    pub path: Vec<Step>,
    pub conversion: Option<char>,
    pub spec: Vec<Part>,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub access: Access,
    /// That of a positional argument is its number, also where none is written.
    pub name: Name,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Keyword,
    Position,
    Attribute,
    Index,
}

#[derive(Clone)]
pub(crate) enum Part {
    Text(Span),
    Field(Field),
}

/// Why `format` fails at a brace, whatever its arguments are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fault {
    Unpaired,
    Malformed,
    UnknownConversion,
    MixedNumbering,
}

/// Reads the fields of one text in turn, and numbers those that have no name.
#[derive(Clone, Copy, Default)]
pub(crate) struct FieldReader {
    unnamed: usize,
    has_written_number: bool,
}

pub(crate) fn braces(vm: &State, format: &Value, arguments: &Arguments) -> Outcome {
    let (text, mut out) = (string(format)?, String::new());
    let find = |field: &Field| {
        spend(vm, 4 + arguments.named.len())?;
        let first = &field.path[0];
        let argument = match first.number() {
            Some(index) => arguments.positional.get(index),
            None => (arguments.named.iter())
                .find_map(|(name, it)| (name.as_str() == Some(&first.name.text)).then_some(it)),
        };
        let mut value = argument.cloned();
        for step in &field.path[1..] {
            value = value.map(|it| step.take(vm, &it)).transpose()?.flatten();
        }
        let written = &text[field.span.range()];
        value.ok_or_else(|| error(format!("the format gets no value for `{written:.200}`")))
    };
    for part in FieldReader::default().parts(text, 0, false).map_err(error)? {
        match part {
            Part::Text(span) => out.push_str(&text[span.range()]),
            Part::Field(field) => {
                let value = find(&field)?;
                let filled = field.fill(vm, text, &value, &find)?;
                let escapes = format.is_safe() && !(value.is_safe() && field.conversion.is_none());
                out.push_str(&if escapes { print::escape(&filled)? } else { filled });
            }
        }
        fits(out.len())?;
    }
    Ok(text_like(format, out))
}

impl Field {
    /// A field with no conversion and no spec, in whatever spelling.
    pub(crate) fn bare(span: Span, path: Vec<Step>) -> Field {
        Field { span, path, conversion: None, spec: Vec::new() }
    }

    pub(crate) fn name(&self) -> &Name {
        &self.path[0].name
    }

    pub(crate) fn is_bare(&self) -> bool {
        self.conversion.is_none() && self.spec.is_empty()
    }

    /// The fields inside its spec.
    pub(crate) fn nested(&self) -> impl Iterator<Item = &Field> {
        self.spec.iter().filter_map(|part| match part {
            Part::Field(field) => Some(field),
            Part::Text(_) => None,
        })
    }

    /// Its spec, with `1` for each value that is part of it.
    pub(crate) fn example_spec(&self, text: &str) -> String {
        let parts = self.spec.iter().map(|part| match part {
            Part::Text(span) => &text[span.range()],
            Part::Field(_) => "1",
        });
        parts.collect()
    }

    /// What the field prints for `value`. `find` gives the value of a field in its spec.
    pub(crate) fn fill(
        &self,
        vm: &State,
        text: &str,
        value: &Value,
        find: &dyn Fn(&Field) -> Outcome,
    ) -> Outcome<String> {
        let mut spec = String::new();
        for part in &self.spec {
            match part {
                Part::Text(span) => spec.push_str(&text[span.range()]),
                Part::Field(it) => spec.push_str(&it.fill(vm, text, &find(it)?, find)?),
            }
            fits(spec.len())?;
        }
        let converted = match self.conversion {
            _ if matches!(value, Value::StandIn(_)) => value.clone(),
            Some('s') => print::text(vm, value)?.into(),
            Some('r') => print::repr(vm, value)?.into(),
            Some(_) => print::ascii(vm, value)?.into(),
            None => value.clone(),
        };
        formatted(vm, &converted, &spec)
    }
}

impl Step {
    pub(crate) fn new(access: Access, text: &str, span: Span) -> Step {
        Step { access, name: Name { text: text[span.range()].into(), span } }
    }

    /// Only digits make a number, so `-1` is a text.
    pub(crate) fn number(&self) -> Option<usize> {
        self.name.text.parse().ok().filter(|_| !self.name.text.starts_with('+'))
    }

    /// The attribute or the item of `owner`.
    pub(crate) fn take(&self, vm: &State, owner: &Value) -> Outcome<Option<Value>> {
        match (self.access, self.number()) {
            (Access::Attribute, _) => Ok(access::attribute(owner, &self.name.text)),
            (_, Some(index)) => access::own_item(vm, owner, &index.into()),
            (_, None) => access::own_item(vm, owner, &self.name.text.as_str().into()),
        }
    }
}

impl FieldReader {
    /// Reads the field that the brace at `start` opens. One that fails takes no number.
    pub(crate) fn read(&mut self, text: &str, start: usize) -> Result<Field, Fault> {
        let mut trial = *self;
        trial.field(text, start, false).inspect(|_| *self = trial)
    }

    /// Reads from `done` to the end of `text`.
    fn parts(&mut self, text: &str, mut done: usize, is_spec: bool) -> Result<Vec<Part>, Fault> {
        let mut parts = Vec::new();
        while let Some(start) = text[done..].find(['{', '}']).map(|it| done + it) {
            let (brace, after) = text[start..].split_at(1);
            if after.starts_with(brace) {
                parts.push(Part::Text(Span::new(done, start + 1)));
                done = start + 2;
            } else {
                let field = self.field(text, start, is_spec)?;
                parts.push(Part::Text(Span::new(done, start)));
                done = field.span.end;
                parts.push(Part::Field(field));
            }
        }
        parts.extend((done < text.len()).then(|| Part::Text(Span::new(done, text.len()))));
        Ok(parts)
    }

    fn field(&mut self, text: &str, start: usize, is_nested: bool) -> Result<Field, Fault> {
        let offset = |rest: &str| text.len() - rest.len();
        let mut is_in_index = false;
        let inside = text[start..].strip_prefix('{').ok_or(Fault::Unpaired)?;
        let path_length = inside.find(|it| {
            is_in_index = if is_in_index { it != ']' } else { it == '[' };
            !is_in_index && matches!(it, '{' | '}' | ':' | '!')
        });
        let mut rest = &inside[path_length.ok_or(Fault::Unpaired)?..];
        let path = self.path(&text[..offset(rest)], start + 1)?;

        let mut conversion = None;
        if let Some(mut letters) = rest.strip_prefix('!').map(str::chars) {
            (conversion, rest) = (letters.next(), letters.as_str());
        }
        let mut spec = Vec::new();
        if let Some(after) = rest.strip_prefix(':') {
            let mut depth = 1;
            let length = after.find(|it| {
                depth += i32::from(it == '{') - i32::from(it == '}');
                depth == 0
            });
            let (written, closer) = after.split_at(length.ok_or(Fault::Unpaired)?);
            if is_nested && written.contains('{') {
                return Err(Fault::Malformed);
            }
            let parts = self.parts(&text[..offset(closer)], offset(after), true);
            (spec, rest) = (parts.map_err(|_| Fault::Malformed)?, closer);
        }
        let end = offset(rest.strip_prefix('}').ok_or(Fault::Malformed)?);
        match conversion {
            None | Some('s' | 'r' | 'a') => {
                Ok(Field { span: Span::new(start, end), path, conversion, spec })
            }
            Some(letter) if letter.is_alphabetic() => Err(Fault::UnknownConversion),
            Some(_) => Err(Fault::Malformed),
        }
    }

    /// Reads from `start` to the end of `text`.
    fn path(&mut self, text: &str, start: usize) -> Result<Vec<Step>, Fault> {
        let until = |start: usize, ends: &[char]| {
            Span::new(start, text[start..].find(ends).map_or(text.len(), |it| start + it))
        };
        let mut path = vec![Step::new(Access::Keyword, text, until(start, &['.', '[']))];
        let mut done = path[0].name.span.end;
        while let Some(mark) = text[done..].chars().next() {
            let step = match mark {
                '.' => Step::new(Access::Attribute, text, until(done + 1, &['.', '['])),
                '[' => Step::new(Access::Index, text, until(done + 1, &[']'])),
                _ => return Err(Fault::Malformed),
            };
            done = step.name.span.end + usize::from(mark == '[');
            if step.name.text.is_empty() || done > text.len() {
                return Err(Fault::Malformed);
            }
            path.push(step);
        }
        self.number(&mut path[0])?;
        Ok(path)
    }

    fn number(&mut self, argument: &mut Step) -> Result<(), Fault> {
        let number = match argument.number() {
            Some(number) => {
                self.has_written_number = true;
                number
            }
            None if argument.name.text.is_empty() => {
                self.unnamed += 1;
                self.unnamed - 1
            }
            None => return Ok(()),
        };
        (argument.access, argument.name.text) = (Access::Position, number.to_string().into());
        if self.has_written_number && self.unnamed > 0 {
            Err(Fault::MixedNumbering)
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Fault::Unpaired => "Python's `format` fails on a brace that has no partner",
            Fault::Malformed => "Python's `format` takes these braces for a placeholder, and fails",
            Fault::UnknownConversion => {
                "Python's `format` has only the conversions `!s`, `!r` and `!a`"
            }
            Fault::MixedNumbering => "Python's `format` fails on `{}` and `{0}` in one text",
        })
    }
}
