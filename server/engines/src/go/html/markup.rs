//! Reads the template's own text as HTML, and notes what Go changes in it.

use std::ops::Range;

use super::embedded;
use super::state::{
    Attribute, Code, Element, Place, Quote, SPACES, State, is_among, starts_with_any_case,
};

/// One run of text between two actions, once it is read. Its offsets count from its start.
#[derive(Default)]
pub(super) struct Scanned {
    /// In order, and none overlaps another.
    pub(super) changes: Vec<(Range<usize>, &'static str)>,
    /// The start of the last tag or comment.
    pub(super) opener: Option<Range<usize>>,
}

/// Why Go refuses the text. `at` is where the character at fault starts.
pub(super) struct Fault {
    pub(super) at: usize,
    pub(super) reason: String,
}

const SCRIPT_TYPES: &str = "application/ecmascript application/javascript application/json \
    application/ld+json application/x-ecmascript application/x-javascript module text/ecmascript \
    text/javascript text/javascript1.0 text/javascript1.1 text/javascript1.2 text/javascript1.3 \
    text/javascript1.4 text/javascript1.5 text/jscript text/livescript text/x-ecmascript text/x-javascript";

/// Moves `state` to the end of `text`.
pub(super) fn scan(text: &str, state: &mut State) -> Result<Scanned, Fault> {
    let closers = [None; Element::COUNT];
    let mut scanner = Scanner { text, at: 0, state, closers, scanned: Scanned::default() };
    while scanner.at < text.len() {
        scanner.at += match scanner.state.quote {
            Some(quote) => scanner.value(quote)?,
            None => scanner.outside_values()?,
        };
    }
    // Go keeps its changes only if one of them lies past the start of the text.
    scanner.scanned.changes.pop_if(|(range, _)| range.end == 0);
    Ok(scanner.scanned)
}

/// Each method that reads gives the number of bytes that it has read.
struct Scanner<'s> {
    text: &'s str,
    at: usize,
    state: &'s mut State,
    /// Where each element was last found to end, so that no text is searched twice.
    closers: [Option<usize>; Element::COUNT],
    scanned: Scanned,
}

impl Scanner<'_> {
    fn outside_values(&mut self) -> Result<usize, Fault> {
        let rest = &self.text[self.at..self.end_of_element()];
        if rest.is_empty() {
            if self.state.place == Place::Style(Code::BlockComment) {
                self.change(0..0, " ");
            }
            *self.state = State::default();
            return Ok(0);
        }
        Ok(match self.state.place {
            Place::Text => self.prose(rest),
            Place::Comment => {
                let end = rest.find("-->").map(|at| at + "-->".len());
                if end.is_some() {
                    *self.state = State::default();
                }
                let length = end.unwrap_or(rest.len());
                self.change(0..length, "");
                length
            }
            Place::RawText => {
                rest.match_indices('<').for_each(|(at, _)| self.stray_bracket(at));
                rest.len()
            }
            Place::Script(_) | Place::Style(_) => self.code(rest)?,
            _ => self.tag(rest)?,
        })
    }

    /// Where the closing tag of a `script`, `style` or the like starts, or else the end of the text.
    fn end_of_element(&mut self) -> usize {
        let (text, at, State { element, place, .. }) = (self.text, self.at, &*self.state);
        let is_shielded = matches!(place, Place::Script(code) if *code != Code::Plain);
        let Some(name) = element.closing_name().filter(|_| !is_shielded) else { return text.len() };
        let closes = |start: &usize| {
            let after = &text[start + "</".len()..];
            starts_with_any_case(after, name)
                && after[name.len()..].starts_with(['>', '/', ' ', '\t', '\n', '\x0c'])
        };
        let known = &mut self.closers[*element as usize];
        *known.insert(known.filter(|end| *end >= at).unwrap_or_else(|| {
            text[at..]
                .match_indices("</")
                .map(|(start, _)| at + start)
                .find(closes)
                .unwrap_or(text.len())
        }))
    }

    fn prose(&mut self, rest: &str) -> usize {
        let Some(after) = rest.strip_prefix('<') else {
            return rest.find('<').unwrap_or(rest.len());
        };
        let name = tag_name(after.strip_prefix('/').unwrap_or(after));
        let length = if after.starts_with("!--") {
            self.state.place = Place::Comment;
            self.change(0.."<!--".len(), "");
            "<!--".len()
        } else if name.is_empty() {
            self.stray_bracket(0);
            return 1;
        } else if after.starts_with('/') {
            *self.state = State::at(Place::Tag, Element::Other);
            "</".len() + name.len()
        } else {
            *self.state = State::at(Place::Tag, Element::named(name));
            "<".len() + name.len()
        };
        self.scanned.opener = Some(self.at..self.at + length);
        length
    }

    fn stray_bracket(&mut self, offset: usize) {
        if !starts_with_any_case(&self.text[self.at + offset..], "<!doctype") {
            self.change(offset..offset + 1, "&lt;");
        }
    }

    fn tag(&mut self, rest: &str) -> Result<usize, Fault> {
        let spaces = rest.len() - rest.trim_start_matches(SPACES).len();
        if spaces > 0 && self.state.place != Place::Name {
            return Ok(spaces);
        }
        let state = &mut *self.state;
        match (state.place, rest.as_bytes()[0]) {
            (Place::Tag, b'>') => *state = state.element.content(),
            (Place::Tag, b'=') => return Err(self.fault(0, "a `=` that follows no attribute")),
            (Place::Tag | Place::Name, _) => return self.name(rest),
            (Place::AfterName, b'=') => state.place = Place::BeforeValue,
            (Place::AfterName, _) => {
                state.place = Place::Tag;
                return Ok(0);
            }
            (_, mark @ (b'"' | b'\'')) => {
                (state.place, state.quote) = (state.attribute.start(), Some(Quote::Mark(mark)))
            }
            _ => {
                (state.place, state.quote) = (state.attribute.start(), Some(Quote::Bare));
                return Ok(0);
            }
        }
        Ok(1)
    }

    fn name(&mut self, rest: &str) -> Result<usize, Fault> {
        let end = rest.find(|it| SPACES.contains(&it) || matches!(it, '=' | '>'));
        let name = &rest[..end.unwrap_or(rest.len())];
        if let Some(at) = name.find(['"', '\'', '<']) {
            return Err(
                self.fault(at, &format!("`{}` in the name of an attribute", &name[at..=at]))
            );
        }
        if self.state.place == Place::Tag {
            self.state.attribute = Attribute::named(name, self.state.element);
        }
        self.state.place = if end.is_some() { Place::AfterName } else { Place::Name };
        Ok(name.len())
    }

    fn value(&mut self, quote: Quote) -> Result<usize, Fault> {
        let rest = &self.text[self.at..];
        let end = match quote {
            Quote::Mark(mark) => rest.find(char::from(mark)),
            Quote::Bare => rest.find(|it| SPACES.contains(&it) || it == '>'),
        };
        let value = &rest[..end.unwrap_or(rest.len())];
        if quote == Quote::Bare
            && let Some(at) = value.find(['"', '\'', '<', '=', '`'])
        {
            return Err(
                self.fault(at, &format!("`{}` in a value that has no quotes", &value[at..=at]))
            );
        }
        self.shield_tags_in_literal(self.state.place, value);
        if end.is_none() {
            // Go reads the inside of a value only if an action may follow in it.
            embedded::read_value(value, self.state).map_err(|reason| self.fault(0, reason))?;
            return Ok(value.len());
        }
        let holds_no_script =
            self.state.attribute == Attribute::ScriptType && !is_script_type(value);
        let element = if holds_no_script { Element::Other } else { self.state.element };
        *self.state = State::at(Place::Tag, element);
        Ok(value.len() + usize::from(quote != Quote::Bare))
    }

    /// Go drops the comments of scripts and styles.
    fn code(&mut self, rest: &str) -> Result<usize, Fault> {
        let (before, was_comment) = (self.state.place, self.state.is_comment());
        let length = embedded::read(rest, self.state).map_err(|reason| self.fault(0, reason))?;
        let read = &rest[..length];
        match (before, self.state.place) {
            (Place::Script(Code::BlockComment), _) if read.contains(embedded::SCRIPT_LINE_ENDS) => {
                self.change(0..length, "\n")
            }
            (Place::Script(Code::BlockComment) | Place::Style(Code::BlockComment), _) => {
                self.change(0..length, " ")
            }
            _ if was_comment => self.change(0..length, ""),
            (_, Place::Script(Code::LineComment(mark))) => {
                self.change(length - mark.len()..length, "")
            }
            _ if self.state.is_comment() => self.change(length - "/*".len()..length, ""),
            _ => self.shield_tags_in_literal(before, read),
        }
        Ok(length)
    }

    /// In a string of a script, Go spells out a `<` that a browser could take for markup.
    fn shield_tags_in_literal(&mut self, place: Place, read: &str) {
        if !matches!(place, Place::Script(Code::Literal(_))) {
            return;
        }
        for (at, _) in read.match_indices('<') {
            if ["<script", "</script", "<!--"]
                .iter()
                .any(|it| starts_with_any_case(&read[at..], it))
            {
                self.change(at..at + 1, r"\x3C");
            }
        }
    }

    /// `range` counts from where the scanner is. A comment is one change, however it is read.
    fn change(&mut self, range: Range<usize>, text: &'static str) {
        let range = self.at + range.start..self.at + range.end;
        match self.scanned.changes.last_mut() {
            Some(last) if last.0.end == range.start && last.1.is_empty() => {
                *last = (last.0.start..range.end, text)
            }
            _ if range.is_empty() && text.is_empty() => {}
            _ => self.scanned.changes.push((range, text)),
        }
    }

    fn fault(&self, offset: usize, reason: &str) -> Fault {
        Fault { at: self.at + offset, reason: reason.to_owned() }
    }
}

/// The name that `text` starts with. A `-` or `:` belongs to it only between letters or digits.
fn tag_name(text: &str) -> &str {
    let bytes = text.as_bytes();
    let belongs = |at: usize| match bytes[at] {
        byte if at == 0 => byte.is_ascii_alphabetic(),
        b'-' | b':' => bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric),
        byte => byte.is_ascii_alphanumeric(),
    };
    &text[..(0..bytes.len()).find(|at| !belongs(*at)).unwrap_or(bytes.len())]
}

fn is_script_type(value: &str) -> bool {
    let name = value.split(';').next().unwrap_or_default().trim().to_lowercase();
    name.is_empty() || is_among(SCRIPT_TYPES, &name)
}
