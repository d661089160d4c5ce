//! Reads what starts with `$` or `%`.

use base::source::Span;

use super::{MASK, Scanner};
use crate::formats::tree::{Cause, Piece};
use crate::python::format::{Access, Directive, Field, Step};

impl Scanner<'_> {
    pub(super) fn at_dollar(&mut self, start: usize) {
        let after = &self.text[start + 1..];
        let inside = after.strip_prefix('{');
        let name = inside.unwrap_or(after);
        let rest = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        let end = if inside.is_some() { rest.strip_prefix('}') } else { Some(rest) };
        if let Some(end) = end.filter(|_| is_name) {
            let name = Span::new(self.offset(name), self.offset(rest));
            let field = self.keyword(Span::new(start, self.offset(end)), name);
            return self.push(Piece::Field(field));
        }
        let delimited = self.delimited(start);
        match &delimited {
            Some((_, None)) if self.engine.is_plain => self.push_delimited(delimited),
            _ if name.starts_with(MASK) || is_name && rest.starts_with(MASK) => {}
            _ if self.engine.is_strict => self.push_stray(start, Cause::Dollar),
            Some((_, Some(_))) => self.push_delimited(delimited),
            _ => {}
        }
    }

    pub(super) fn at_percent(&mut self, start: usize) {
        let directive = Directive::read(self.text, start).filter(Directive::takes_one_value);
        let is_first = !std::mem::replace(&mut self.is_mapping_taken, true);
        match directive.map(|it| (it, it.key)) {
            Some((it, _)) if self.has_stand_in(it.span) => self.push(Piece::Text(it.span)),
            Some((it, Some(key))) => {
                self.push(Piece::Directive(it, Some(self.keyword(it.span, key))))
            }
            Some((it, None)) if is_first && it.takes_any_value() => {
                self.push(Piece::Directive(it, None))
            }
            None if self.text[start + 1..].starts_with(MASK) => {}
            _ => self.push_stray(start, Cause::Percent),
        }
    }

    pub(super) fn keyword(&self, span: Span, name: Span) -> Field {
        Field::bare(span, vec![Step::new(Access::Keyword, self.text, name)])
    }
}
