//! Colours the tags of a template, for files that an editor takes for Markdown or plain text.

use std::collections::HashMap;

use base::source::Span;
use db::Snapshot;
use template::parse::Template;
use template::symbol::{Meaning, Symbol};

use crate::cursor::Bound;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Comment,
    Delimiter,
    Keyword,
    Field,
    Local,
    Function,
    Partial,
    String,
    Number,
}

pub(crate) fn highlights(snapshot: &Snapshot, bound: &Bound) -> Vec<(Span, Highlight)> {
    let Bound { binding, template } = bound;
    let references = bound.references(snapshot);
    let names = references
        .iter()
        .map(|it| (it.location.span.start, (it.location.span, Highlight::of(&it.symbol))));
    let painter = Painter { template, names: names.collect(), keywords: binding.syntax.keywords() };
    let mut all: Vec<_> =
        template.outline.comments.iter().map(|&it| (it, Highlight::Comment)).collect();
    for &tag in &template.outline.tags {
        painter.tag(tag, &mut all);
    }
    let by_line = |(span, highlight)| {
        lines_of(template.source.text(), span).map(move |line| (line, highlight))
    };
    all.into_iter().flat_map(by_line).collect()
}

impl Highlight {
    fn of(symbol: &Symbol) -> Highlight {
        match &symbol.meaning {
            Meaning::Field(_) => Highlight::Field,
            Meaning::Local(_) => Highlight::Local,
            Meaning::Function(function) if !function.is_block => Highlight::Function,
            Meaning::Function(_) | Meaning::Keyword => Highlight::Keyword,
            Meaning::Partial => Highlight::Partial,
        }
    }
}

struct Painter<'a> {
    template: &'a Template,
    /// The resolved names, by their start.
    names: HashMap<usize, (Span, Highlight)>,
    keywords: &'static [&'static str],
}

impl Painter<'_> {
    /// Strings, numbers and words look alike in every syntax, and references tell what each word is.
    fn tag(&self, tag: Span, out: &mut Vec<(Span, Highlight)>) {
        let text = self.template.source.text();
        let mut position = tag.start;
        while let Some(first) = text[position..tag.end].chars().next() {
            let rest = &text[position..tag.end];
            let run =
                |belongs: fn(char) -> bool| rest.len() - rest.trim_start_matches(belongs).len();
            let resolved =
                self.names.get(&position).filter(|(span, _)| !span.is_empty() && tag.covers(*span));
            let (length, highlight) = match first {
                _ if let Some(&(span, highlight)) = resolved => (span.len(), Some(highlight)),
                '"' | '\'' | '`' => {
                    let length = string_length(rest, first);
                    let inner = self.names.get(&(position + 1)).map(|(_, highlight)| *highlight);
                    (length, inner.or(Some(Highlight::String)))
                }
                '0'..='9' => {
                    (run(|c| c.is_ascii_alphanumeric() || c == '.'), Some(Highlight::Number))
                }
                _ if is_word(first) => {
                    let is_keyword = self.keywords.contains(&&rest[..run(is_word)]);
                    (
                        run(is_word),
                        Some(if is_keyword { Highlight::Keyword } else { Highlight::Field }),
                    )
                }
                _ => (first.len_utf8(), (!first.is_whitespace()).then_some(Highlight::Delimiter)),
            };
            let span = Span::new(position, position + length);
            match (out.last_mut(), highlight) {
                (Some((last, Highlight::Delimiter)), Some(Highlight::Delimiter))
                    if last.end == position =>
                {
                    last.end = span.end
                }
                (_, highlight) => out.extend(highlight.map(|highlight| (span, highlight))),
            }
            position = span.end;
        }
    }
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn string_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    let end = text[1..].find(|character| {
        let is_end = character == quote && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        is_end
    });
    end.map_or(1, |end| end + 2)
}

fn lines_of(text: &str, span: Span) -> impl Iterator<Item = Span> {
    let mut start = span.start;
    let lines = text[span.range()].split(['\r', '\n']).map(move |line| {
        let span = Span::new(start, start + line.len());
        start = span.end + 1;
        span
    });
    lines.filter(|line| !line.is_empty())
}
