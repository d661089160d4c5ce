//! Templates that are a string inside another file, such as a value in YAML.
//!
//! Each has a path below that of its file, where no real file can be. The analysis treats it like any
//! template, and the features translate places on the way in and out.

use std::sync::Arc;

use crate::finding::{Edit, Finding, Target};
use crate::source::{Location, Source, Span};

pub(crate) struct Embedding {
    outer: Arc<Source>,
    /// The place in `outer` of each byte, and then of the end.
    offsets: Vec<usize>,
    /// The character that opens the scalar, unless it is plain.
    style: Option<char>,
}

impl Embedding {
    /// Lines `text` up with the YAML scalar that spells it.
    pub(crate) fn of_scalar(scalar: &Location, text: &str) -> Embedding {
        let written = scalar.text();
        let is_verbatim = text
            .lines()
            .find(|line| !line.is_empty())
            .is_some_and(|line| written.starts_with(line));
        let opening = match written.chars().next() {
            _ if is_verbatim => 0,
            Some('|' | '>') => written.find('\n').unwrap_or(0),
            Some('"' | '\'') => 1,
            _ => 0,
        };
        let has_escapes = opening == 1 && written.starts_with('"');
        let mut rest = &written[opening..];
        let mut offsets = Vec::with_capacity(text.len() + 1);
        for character in text.chars() {
            let (skipped, length) = find_next(rest, character, has_escapes);
            let start = scalar.span.end - rest.len() + skipped;
            offsets.extend((0..character.len_utf8()).map(|byte| start + byte.min(length)));
            rest = rest.get(skipped + length..).unwrap_or_default();
        }
        offsets.push(scalar.span.end - rest.len());
        let style = written.chars().next().filter(|_| opening > 0);
        let before = scalar.source.text()[..scalar.span.start].trim_end();
        // The span of a block may start below its header.
        let header = before.trim_end_matches(['-', '+']).chars().next_back();
        let style = style.or(header.filter(|it| matches!(it, '|' | '>')));
        Embedding { outer: Arc::clone(&scalar.source), offsets, style }
    }

    /// Spells an edit of `inner` as the scalar's style wants it, where that is possible.
    fn outer_edit(&self, inner: &str, edit: &Edit) -> Option<Edit> {
        let Edit { span, text } = edit;
        let before = &inner[..span.start];
        // Such a line has no indent in the file.
        let is_on_empty_line = (before.is_empty() || before.ends_with('\n'))
            && inner[span.start..].chars().next().is_none_or(|next| next == '\n');
        let crosses_lines = inner[span.range()].contains('\n');
        let text = match self.style {
            Some('"') => {
                let quoted = serde_json::Value::from(text.as_str()).to_string();
                quoted[1..quoted.len() - 1].to_owned()
            }
            Some('|') if !crosses_lines => {
                let (newline, indent) = (self.outer.newline(), self.indent(inner)?);
                let lines = text.lines().collect::<Vec<_>>().join(&format!("{newline}{indent}"));
                match (is_on_empty_line, text.ends_with('\n')) {
                    (true, _) if span.start < inner.len() => format!("{indent}{lines}"),
                    (true, _) => format!("{indent}{lines}{newline}"),
                    (false, true) => format!("{lines}{newline}{indent}"),
                    (false, false) => lines,
                }
            }
            _ if text.contains('\n') || is_on_empty_line || crosses_lines => return None,
            Some('\'') => text.replace('\'', "''"),
            Some(_) => text.clone(),
            None if text.contains(['#', ':']) || before.is_empty() => return None,
            None => text.clone(),
        };
        Some(Edit { span: self.outer_span(*span), text })
    }

    /// What a block puts before each line of `inner`.
    fn indent(&self, inner: &str) -> Option<String> {
        let first = inner.find(|c: char| !c.is_whitespace())?;
        let column = |text: &str| text.len() - text.rfind('\n').map_or(0, |at| at + 1);
        let outer = column(self.outer.text().get(..self.offsets[first])?);
        Some(" ".repeat(outer.checked_sub(column(&inner[..first]))?))
    }

    fn outer_span(&self, span: Span) -> Span {
        let text = self.outer.text();
        let start = text.floor_char_boundary(self.offsets[span.start]);
        let end = if span.is_empty() { start } else { self.offsets[span.end - 1] + 1 };
        Span::new(start, text.ceil_char_boundary(end))
    }
}

/// How many bytes of `written` come before the spelling of `character`, and how long that is.
fn find_next(written: &str, character: char, has_escapes: bool) -> (usize, usize) {
    for (at, candidate) in written.char_indices() {
        if has_escapes && candidate == '\\' {
            match written.as_bytes().get(at + 1) {
                Some(b'\r' | b'\n') => continue,
                Some(b'x') => return (at, 4),
                Some(b'u') => return (at, 6),
                Some(b'U') => return (at, 10),
                _ => return (at, 2),
            }
        }
        // Folding turns a line end into a space.
        if candidate == character || character == ' ' && candidate == '\n' {
            return (at, candidate.len_utf8());
        }
    }
    (0, 0)
}

impl Source {
    /// The offset in this text of a place in the file that holds it.
    pub(crate) fn inner_offset(&self, outer: usize) -> Option<usize> {
        let offsets = &self.embedding()?.offsets;
        let inner = offsets.partition_point(|&offset| offset < outer);
        (offsets[0] <= outer && inner < offsets.len())
            .then(|| self.text().ceil_char_boundary(inner))
    }

    /// The place of `span` in the file that the user sees.
    pub(crate) fn span_in_file(&self, span: Span) -> Span {
        self.embedding().map_or(span, |embedding| embedding.outer_span(span))
    }
}

impl Location {
    pub(crate) fn in_file(&self) -> Location {
        match self.source.embedding() {
            Some(embedding) => embedding.outer.at(embedding.outer_span(self.span)),
            None => self.clone(),
        }
    }
}

impl Finding {
    pub(crate) fn in_file(mut self) -> Finding {
        let source = Arc::clone(&self.location.source);
        if let Some(embedding) = source.embedding() {
            self.fixes.retain_mut(|fix| {
                !matches!(fix.target, Target::Own)
                    || fix.edits.iter_mut().all(|edit| {
                        embedding
                            .outer_edit(source.text(), edit)
                            .map(|outer| *edit = outer)
                            .is_some()
                    })
            });
            self.location = self.location.in_file();
            self.callers = self.callers.iter().map(Location::in_file).collect();
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data;

    #[test]
    fn a_name_is_found_in_every_style_of_scalar() {
        for scalar in [
            "a {{ .Name }}",
            r#""\"é\" \u00e9\t{{ .Name }}""#,
            "'''it''s'' {{ .Name }}'",
            "|\n  N a\n\n    m {{ .Name }}\n",
            "|-\r\n  \"N\"\r\n  {{ .Name }}\r\n",
            ">\n  Name\n  and {{ .Name }}\n",
            "\"one\\\n  two\n  {{ .Name }}\"",
        ] {
            let outer = Source::new("a.yaml", format!("key: {scalar}"));
            let document = data::parse(&outer).unwrap();
            let node = document.get("key").unwrap();
            let inner = Source::embedded(&outer.at(node.span), "key", node.as_str().unwrap());
            let (start, outer_start) =
                (inner.text().find(".Name").unwrap(), outer.text().find(".Name").unwrap());
            let span = inner.at(Span::new(start, start + 5)).in_file().span;
            assert_eq!(span, Span::new(outer_start, outer_start + 5), "{scalar}");
            assert_eq!(inner.inner_offset(outer_start), Some(start), "{scalar}");
        }
    }
}
