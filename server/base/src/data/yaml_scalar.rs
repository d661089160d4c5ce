//! Decodes a YAML scalar again, this time noting where each character comes from.

use std::sync::Arc;

use super::quoted::escaped;
use super::{Node, yaml};
use crate::source::{Decoded, Edit, Location, Span, Spelling};

#[derive(Clone, Copy, Debug)]
pub(super) struct Style {
    pub(super) kind: Kind,
    /// It stands inside `[…]` or `{…}`, where a comma or a bracket would end a plain scalar.
    pub(super) is_in_flow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// `|`
    Literal,
    /// `>`
    Folded,
}

impl Kind {
    pub(super) fn is_block(self) -> bool {
        matches!(self, Kind::Literal | Kind::Folded)
    }
}

/// `text` is what the YAML parser has made of the scalar at `written`.
pub(super) fn decode(written: &Location, style: Style, text: &str) -> Decoded {
    let decoded = match style.kind {
        Kind::Literal | Kind::Folded => block(written, style, text),
        _ => flow(written, style),
    };
    if decoded.text == text {
        return decoded;
    }
    // The parser has the last word. Every place in such a scalar is then the whole of it.
    let mut whole = Decoded::new(written.clone(), Arc::new(Unspellable));
    whole.escape(written.span, text);
    whole
}

fn flow(written: &Location, style: Style) -> Decoded {
    let quote = usize::from(style.kind != Kind::Plain);
    let Span { start, end } = written.span;
    let content = written.source.at(Span::new(start + quote, (end - quote).max(start + quote)));
    let (file, opening) = (&written.source, written.text()[..quote].to_owned());
    let line_start =
        memchr::memrchr(b'\n', &file.text().as_bytes()[..start]).map_or(0, |it| it + 1);
    let spelling = Scalar {
        style,
        opening,
        newline: file.newline(),
        indent: start - line_start,
        next_indent: None,
    };
    let mut decoded = Decoded::new(content.clone(), Arc::new(spelling));
    let mut rest = content.text();
    while let Some(first) = rest.chars().next() {
        let at = |length| {
            Span::new(content.span.end - rest.len(), content.span.end - rest.len() + length)
        };
        let blanks = rest.len() - rest.trim_start_matches([' ', '\t', '\r', '\n']).len();
        let length = match (style.kind, first) {
            _ if rest[..blanks].contains(['\r', '\n']) => {
                let breaks = line_breaks(&rest[..blanks]);
                decoded.escape(
                    at(blanks),
                    &if breaks == 1 { " ".into() } else { "\n".repeat(breaks - 1) },
                );
                blanks
            }
            (Kind::SingleQuoted, '\'') if rest.starts_with("''") => {
                decoded.escape(at(2), "'");
                2
            }
            (Kind::DoubleQuoted, '\\') => {
                let (length, text) = escape(rest);
                decoded.escape(at(length), &text);
                length
            }
            _ => {
                let length = blanks.max(first.len_utf8());
                decoded.verbatim(at(length));
                length
            }
        };
        rest = &rest[length..];
    }
    decoded
}

/// The length and the meaning of the escape that `text` starts with.
fn escape(text: &str) -> (usize, String) {
    let code = |digits: usize| {
        let number = text.get(2..2 + digits).and_then(|it| u32::from_str_radix(it, 16).ok());
        number.and_then(char::from_u32).map_or((2, String::new()), |it| (2 + digits, it.into()))
    };
    let character = match text[1..].chars().next() {
        None => return (1, String::new()),
        Some('\r' | '\n') => {
            let length = text.len() - text[1..].trim_start_matches([' ', '\t', '\r', '\n']).len();
            return (length, "\n".repeat(line_breaks(&text[..length]) - 1));
        }
        Some('x') => return code(2),
        Some('u') => return code(4),
        Some('U') => return code(8),
        Some(other) => other,
    };
    let named = "0abtnvfreN_LP"
        .chars()
        .zip("\0\x07\x08\t\n\x0b\x0c\r\x1b\u{85}\u{a0}\u{2028}\u{2029}".chars());
    let meaning = named.into_iter().find(|(name, _)| *name == character).map(|(_, it)| it);
    (1 + character.len_utf8(), meaning.unwrap_or(character).into())
}

fn line_breaks(text: &str) -> usize {
    text.matches(['\r', '\n']).count() - text.matches("\r\n").count()
}

/// The parser starts a block scalar at its header, and the text begins on the next line.
fn block(written: &Location, style: Style, text: &str) -> Decoded {
    let header = written.text().split_inclusive('\n').next().unwrap_or_default();
    let start = written.span.start + header.len();
    let content = written.source.at(Span::new(start, written.span.end));
    // The indent is what the first line with text has lost.
    let spaces = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let first = content.text().lines().zip(text.lines()).find(|(_, kept)| !kept.is_empty());
    let indent = first.map_or(0, |(line, kept)| spaces(line).saturating_sub(spaces(kept)));
    let (opening, newline) = (header.to_owned(), written.source.newline());
    let spelling =
        Scalar { style, opening, newline, indent, next_indent: trailing_indent(content.text()) };
    let mut decoded = Decoded::new(content.clone(), Arc::new(spelling));

    // The line ends since the last line with text, and whether that line may be folded.
    let (mut breaks, mut is_after_foldable) = (Vec::new(), false);
    let mut position = start;
    for line in content.text().split_inclusive('\n') {
        let bare = line.trim_end_matches(['\r', '\n']);
        let own = bare.get(indent..).unwrap_or_default();
        let end = position + bare.len();
        if !own.is_empty() {
            let is_foldable = style.kind == Kind::Folded && !own.starts_with([' ', '\t']);
            match &breaks[..] {
                [only] if is_foldable && is_after_foldable => decoded.escape(*only, " "),
                [_, rest @ ..] if is_foldable && is_after_foldable => {
                    rest.iter().for_each(|it| decoded.escape(*it, "\n"));
                }
                all => all.iter().for_each(|it| decoded.escape(*it, "\n")),
            }
            decoded.verbatim(Span::new(end - own.len(), end));
            (breaks, is_after_foldable) = (Vec::new(), is_foldable);
        }
        position += line.len();
        breaks.push(Span::new(end, position));
    }
    // The header decides how many of the last line ends are kept, and the parser has read that.
    let kept = text.len().saturating_sub(decoded.text.len());
    breaks.iter().take(kept).for_each(|it| decoded.escape(*it, "\n"));
    decoded
}

/// The length of the last line of `text`, if that has only spaces.
fn trailing_indent(text: &str) -> Option<usize> {
    let (_, last) = text.rsplit_once('\n')?;
    last.bytes().all(|it| it == b' ').then_some(last.len())
}

struct Scalar {
    style: Style,
    /// The opening quote, or the header of a block with its line end.
    opening: String,
    newline: &'static str,
    /// The spaces that a new line starts with.
    indent: usize,
    /// The indent of what follows a block, unless the file ends with the block's last line.
    next_indent: Option<usize>,
}

impl Spelling for Scalar {
    fn spell(&self, decoded: &str, Edit { span, text }: &Edit) -> Option<String> {
        let (before, after) = (&decoded[..span.start], &decoded[span.end..]);
        let text = match self.style.kind {
            Kind::DoubleQuoted => return Some(escaped(text)),
            Kind::SingleQuoted => text.replace('\'', "''"),
            _ => text.clone(),
        };
        let is_block = self.style.kind.is_block();
        // Where two lines fold into one, it takes an empty line to say a line end.
        let folds = |line: &str| match self.style.kind {
            Kind::Literal => false,
            Kind::Folded => line.starts_with(|it| !matches!(it, ' ' | '\t' | '\n')),
            _ => true,
        };
        let whole = format!("{before}{text}{after}");
        // The end of a block's line is written together with the indent of an empty line, but
        // without that of a line with text.
        let mut lacks_indent = is_block
            && (before.is_empty() || before.ends_with('\n'))
            && decoded[span.start..].chars().next().is_none_or(|next| next == '\n');
        let mut written = String::new();
        for (offset, character) in text.char_indices() {
            if character != '\n' {
                let indent = if std::mem::take(&mut lacks_indent) { self.indent } else { 0 };
                written.extend(std::iter::repeat_n(' ', indent).chain([character]));
                continue;
            }
            let (above, below) = whole.split_at(before.len() + offset);
            let line = above.rsplit('\n').next().unwrap_or_default();
            let is_folded =
                !above.ends_with('\n') && folds(line) && folds(below.trim_start_matches('\n'));
            written.push_str(&self.newline.repeat(1 + usize::from(is_folded)));
            lacks_indent = true;
        }
        let is_before_text = !is_block || after.starts_with(|next| next != '\n');
        if lacks_indent && is_before_text {
            written.push_str(&" ".repeat(self.indent));
        } else if is_block && before.ends_with('\n') && after.is_empty() && !lacks_indent {
            written.push_str(if span.is_empty() { self.newline } else { "" });
        }
        Some(written)
    }

    /// Reads the scalar as the only value of a document.
    fn says(&self, content: &str, text: &str) -> bool {
        // A block must not take in the next line, and parsers differ on one with only blanks.
        let is_blank_block = self.style.kind.is_block() && text.trim().is_empty();
        if is_blank_block || self.next_indent.is_some_and(|it| trailing_indent(content) != Some(it))
        {
            return false;
        }
        let opening = &self.opening;
        let document = match self.style.kind {
            Kind::Literal | Kind::Folded => {
                // A digit in the header counts the indent from that of the key.
                let digit = opening.chars().take(3).find_map(|it| it.to_digit(10));
                let margin =
                    " ".repeat(digit.map_or(0, |it| self.indent.saturating_sub(it as usize)));
                format!("{margin}key: {opening}{content}")
            }
            _ if self.style.is_in_flow => format!("{{key: {opening}{content}{opening}}}"),
            _ => format!("key: {opening}{content}{opening}"),
        };
        yaml::parse(&document, 0).is_ok_and(|root| {
            let is_alone = root.entries().is_some_and(|it| it.len() == 1);
            is_alone && root.get("key").and_then(Node::as_str) == Some(text)
        })
    }
}

struct Unspellable;

impl Spelling for Unspellable {
    fn spell(&self, _: &str, _: &Edit) -> Option<String> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data;
    use crate::source::{Source, TemplateId};

    fn embedded(scalar: &str) -> Option<(Arc<Source>, Arc<Source>)> {
        let file = Source::new("a.yaml", format!("key: {scalar}\nnext: 1\n"));
        let decoded = data::parse(&file).ok()?.get("key")?.decode(&file)?;
        let inner = Source::decoded(TemplateId::inside(file.path(), "key"), decoded);
        Some((file, inner))
    }

    #[track_caller]
    fn check_name(file: &Source, inner: &Arc<Source>) {
        let [start, outer] = [&**inner, file].map(|it| it.text().find(".Name").unwrap());
        let span = inner.at(Span::new(start, start + 5)).in_file().span;
        assert_eq!(span, Span::new(outer, outer + 5), "{:?}", file.text());
        assert_eq!(inner.offset_of(file.path(), outer), Some(start), "{:?}", file.text());
    }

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
            let (file, inner) = embedded(scalar).unwrap();
            check_name(&file, &inner);
        }
    }

    #[test]
    fn random_scalars_decode_as_the_parser_decodes_them() {
        const STYLES: &[(&str, &str)] = &[
            ("a", ""),
            ("'", "'"),
            ("\"", "\""),
            ("|\n  ", ""),
            ("|+ # note\n\n  ", ""),
            ("|2-\n   ", ""),
            (">\n  ", ""),
            (">+\r\n  ", ""),
        ];
        const PIECES: &[&str] = &[
            "a", "é", " ", "\t", "''", "\\n", "\\x41", "\\\n  ", "\n  ", "\r\n  ", "\n\n  ",
            "\n    ",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut valid = 0;
        for _ in 0..5000 {
            let (open, close) = rng.choice(STYLES).unwrap();
            let mut filler =
                || String::from_iter((0..rng.usize(..5)).map(|_| *rng.choice(PIECES).unwrap()));
            if let Some((file, inner)) =
                embedded(&format!("{open}{}.Name{}{close}", filler(), filler()))
            {
                check_name(&file, &inner);
                valid += 1;
            }
        }
        assert!(valid > 4000, "{valid}");
    }
}
