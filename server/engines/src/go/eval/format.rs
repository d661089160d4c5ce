//! Reads the format of a `printf`. The checker and the evaluator share this.

use std::ops::Range;

use base::types::{Kind, Type};

use super::super::text_method;
use super::text::characters;
use super::value::IntegerType;

/// Go takes a larger width, precision or index for a mistake.
pub(super) const MAX_SIZE: usize = 1_000_000;

pub(super) const BOOLEAN_VERBS: &str = "vt";
pub(super) const INTEGER_VERBS: &str = "vdboOxXcqU";
pub(super) const FLOAT_VERBS: &str = "vbgGxXfFeE";
pub(super) const STRING_VERBS: &str = "vsxXq";

/// The directives of a format, in order. The text between them prints as it stands.
pub(in crate::go) struct Directives<'f> {
    format: &'f [u8],
    at: usize,
    last_bracket: usize,
    argument_count: usize,
    next_argument: usize,
    has_indexes: bool,
    has_bad_index: bool,
}

/// A `%` and all that belongs to it. Arguments count from 0, which is the one after the format.
pub(in crate::go) struct Directive {
    /// Its bytes in the format.
    pub(in crate::go) range: Range<usize>,
    pub(super) flags: Flags,
    pub(in crate::go) width: Size,
    pub(in crate::go) precision: Size,
    pub(in crate::go) action: Action,
}

#[derive(Clone, Copy)]
pub(in crate::go) enum Size {
    Unset,
    Fixed(usize),
    /// A `*`, and the argument that it reads if one is left.
    Star(Option<usize>),
}

#[derive(Clone, Copy)]
pub(in crate::go) enum Action {
    Print {
        verb: char,
        argument: usize,
    },
    Percent,
    /// No argument is left for this verb.
    Missing(char),
    /// An index such as `[3]` is malformed, misplaced or too large.
    BadIndex(char),
    /// The format ends in the middle of the directive.
    NoVerb,
}

impl<'f> Directives<'f> {
    pub(in crate::go) fn new(format: &'f [u8], argument_count: usize) -> Directives<'f> {
        Directives {
            format,
            at: 0,
            last_bracket: memchr::memrchr(b']', format).unwrap_or(0),
            argument_count,
            next_argument: 0,
            has_indexes: false,
            has_bad_index: false,
        }
    }

    /// The arguments that Go lists after `%!(EXTRA`. Ask after the last directive.
    pub(in crate::go) fn extra(&self) -> Range<usize> {
        let first = if self.has_indexes { self.argument_count } else { self.next_argument };
        first..self.argument_count
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.format.get(self.at) == Some(&byte);
        self.at += usize::from(is_next);
        is_next
    }

    fn take_argument(&mut self) -> Option<usize> {
        let argument = Some(self.next_argument).filter(|&next| next < self.argument_count)?;
        self.next_argument += 1;
        Some(argument)
    }

    /// Reads an index such as `[2]`, and tells whether it held a number.
    fn index(&mut self) -> bool {
        if !self.eat(b'[') {
            return false;
        }
        self.has_indexes = true;
        let mut index = None;
        if self.at <= self.last_bracket && self.at + 2 <= self.format.len() {
            let inside = self.format[self.at..].split(|&byte| byte == b']').next().unwrap_or(&[]);
            self.at += inside.len() + 1;
            index = number(inside);
        }
        match index {
            Some(index) if (1..=self.argument_count).contains(&index) => {
                self.next_argument = index - 1;
            }
            _ => self.has_bad_index = true,
        }
        index.is_some()
    }

    fn size(&mut self) -> Size {
        if self.eat(b'*') {
            return Size::Star(self.take_argument());
        }
        let rest = &self.format[self.at..];
        let digits = &rest[..rest.iter().take_while(|byte| byte.is_ascii_digit()).count()];
        let size = number(digits);
        // A number that is too large swallows the rest of the format.
        self.at += if size.is_none() && !digits.is_empty() { rest.len() } else { digits.len() };
        size.map_or(Size::Unset, Size::Fixed)
    }

    fn action(&mut self) -> Action {
        let rest = &self.format[self.at..];
        let Some(verb) = characters(&rest[..rest.len().min(4)]).next() else {
            return Action::NoVerb;
        };
        self.at += verb.map_or(1, char::len_utf8);
        match verb.unwrap_or(char::REPLACEMENT_CHARACTER) {
            '%' => Action::Percent,
            verb if self.has_bad_index => Action::BadIndex(verb),
            verb => (self.take_argument())
                .map_or(Action::Missing(verb), |argument| Action::Print { verb, argument }),
        }
    }
}

impl Iterator for Directives<'_> {
    type Item = Directive;

    fn next(&mut self) -> Option<Directive> {
        let start = self.at + memchr::memchr(b'%', &self.format[self.at..])?;
        self.at = start + 1;
        self.has_bad_index = false;
        let mut flags = Flags::default();
        while self.format.get(self.at).is_some_and(|&byte| flags.set(byte)) {
            self.at += 1;
        }

        // An index may stand only before a `*` or the verb.
        let mut awaits_verb = self.index();
        let width = self.size();
        awaits_verb &= !matches!(width, Size::Star(_));
        self.has_bad_index |= awaits_verb && matches!(width, Size::Fixed(_));
        let mut precision = Size::Unset;
        if self.at + 1 < self.format.len() && self.eat(b'.') {
            self.has_bad_index |= awaits_verb;
            awaits_verb = self.index();
            precision = match self.size() {
                Size::Unset => Size::Fixed(0),
                size => size,
            };
            awaits_verb &= !matches!(precision, Size::Star(_));
        }
        if !awaits_verb {
            self.index();
        }
        let action = self.action();
        Some(Directive { range: start..self.at, flags, width, precision, action })
    }
}

/// The characters between `%` and the width.
#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub(super) alternate: bool,
    pub(super) zeros: bool,
    pub(super) plus: bool,
    pub(super) left: bool,
    pub(super) space: bool,
}

impl Flags {
    /// Tells whether `byte` is a flag.
    fn set(&mut self, byte: u8) -> bool {
        *match byte {
            b'#' => &mut self.alternate,
            b'0' => &mut self.zeros,
            b'+' => &mut self.plus,
            b'-' => &mut self.left,
            b' ' => &mut self.space,
            _ => return false,
        } = true;
        true
    }
}

/// The last digit may take the number past [`MAX_SIZE`].
fn number(digits: &[u8]) -> Option<usize> {
    digits.first()?;
    digits.iter().try_fold(0, |sum, &digit| {
        (sum <= MAX_SIZE && digit.is_ascii_digit()).then(|| sum * 10 + usize::from(digit - b'0'))
    })
}

/// Whether some value of type `ty` prints under `verb` with no `%!`.
pub(in crate::go) fn verb_fits(verb: char, ty: &Type) -> bool {
    let is_container =
        |ty: &Type| matches!(ty.kind, Kind::Unknown | Kind::List(_) | Kind::Record(_));
    match verb {
        'v' | 'T' => true,
        'p' => ty.alternatives().iter().any(is_container),
        _ => fits_parts(verb, ty, 2),
    }
}

/// A verb applies to each part of a list, map or struct.
fn fits_parts(verb: char, ty: &Type, depth: usize) -> bool {
    let among = |sets: &[&str]| sets.iter().any(|verbs| verbs.contains(verb));
    let fits_any = among(&[BOOLEAN_VERBS, INTEGER_VERBS, FLOAT_VERBS, STRING_VERBS]);
    let part_fits =
        |part: &Type| if depth == 0 { fits_any } else { fits_parts(verb, part, depth - 1) };
    match &ty.kind {
        _ if text_method(ty).is_some_and(|it| it.name == "Format" || among(&[STRING_VERBS])) => {
            true
        }
        Kind::Null => false,
        Kind::Boolean => among(&[BOOLEAN_VERBS]),
        Kind::Integer if IntegerType::of(ty).has_text() => among(&[INTEGER_VERBS, STRING_VERBS]),
        Kind::Integer => among(&[INTEGER_VERBS]),
        // JSON gives an int for a whole number.
        Kind::Number => among(&[FLOAT_VERBS, INTEGER_VERBS]),
        Kind::String => among(&[STRING_VERBS]),
        Kind::Time => among(&[STRING_VERBS, "dbo"]),
        Kind::Enum(values) if values.iter().all(|value| value.is_string()) => {
            among(&[STRING_VERBS])
        }
        Kind::List(item) if item.get().name.as_deref() == Some("uint8") => fits_any,
        Kind::List(item) => part_fits(item.get()),
        Kind::Record(record) if record.is_struct => (record.fields.values())
            .all(|field| if field.is_pointer { fits_any } else { part_fits(field.ty.get()) }),
        Kind::Record(_) => among(&[STRING_VERBS]),
        Kind::Union(members) => members.iter().any(|member| fits_parts(verb, member, depth)),
        Kind::Unknown | Kind::Enum(_) | Kind::Function(_) => fits_any,
    }
}
