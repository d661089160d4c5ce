//! Colours the tags of a template, for files that an editor takes for Markdown or plain text.

use std::collections::HashMap;
use std::path::Path;

use crate::checker::{Meaning, Symbol};
use crate::source::Span;
use crate::syntax::Template;
use crate::workspace::Snapshot;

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

impl Snapshot {
    /// In source order. No span overlaps another or a line end. `None` if the file is not ours.
    pub fn highlights(&self, path: &Path) -> Option<Vec<(Span, Highlight)>> {
        let mut all = Vec::new();
        for (setup, template) in self.templates_in(path) {
            let references = self.references_in(template.source.path());
            let names = references
                .iter()
                .map(|it| (it.location.span.start, (it.location.span, Highlight::of(&it.symbol))));
            let painter = Painter {
                template: &template,
                names: names.collect(),
                keywords: setup.syntax.keywords(),
            };
            let mut own: Vec<_> =
                template.outline.comments.iter().map(|&it| (it, Highlight::Comment)).collect();
            for &tag in &template.outline.tags {
                painter.tag(tag, &mut own);
            }
            let source = &template.source;
            for (span, highlight) in own {
                all.extend(
                    lines_of(source.text(), span)
                        .map(|line| (source.span_in_file(line), highlight)),
                );
            }
        }
        all.sort_by_key(|(span, _)| *span);
        self.is_claimed(path).then_some(all)
    }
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
