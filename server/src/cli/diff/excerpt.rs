//! Lays out a section's hunks as rows, in which every change can be seen and no text can do harm.

use project::diff::{Detail, Line, Mark, Piece, Section};

use super::Report;
use crate::cli::text::harmless;

pub(super) enum Row {
    /// Stands before lines that do not follow the last ones. It may say where they are.
    Break(String),
    Line(Mark, Vec<Piece>),
}

/// How much is kept of unchanged text, next to a change.
const KEPT_CHARS: usize = 60;

pub(super) fn rows(section: &Section<'_>, report: &Report<'_>) -> Vec<Row> {
    let (mut rows, mut last) = (Vec::new(), None);
    for difference in &section.differences {
        let Some(hunk) = difference.detail.hunk() else { continue };
        let is_shown =
            |line: &&Line| last.is_some_and(|(view, it, _)| view == hunk.view && line.number <= it);
        let lines = Vec::from_iter(hunk.lines.iter().skip_while(is_shown));
        let (Some(first), Some(end)) = (lines.first(), lines.last()) else { continue };
        if last != Some((hunk.view, first.number.wrapping_sub(1), &hunk.role)) {
            let example = (section.prompts.len() > 1 && rows.is_empty())
                .then(|| format!("as in {}", report.folder.name(section.prompts[0].name())));
            let is_source = matches!(difference.detail, Detail::Source(_));
            let parts = [
                example,
                is_source.then(|| "the template, not rendered".to_owned()),
                hunk.role.as_ref().map(|role| format!("{role} message")),
                difference.sample.as_ref().map(|name| format!("with the sample `{name}`")),
            ];
            let parts = Vec::from_iter(parts.into_iter().flatten());
            rows.push(Row::Break(harmless(&parts.join(", "))));
        }
        last = Some((hunk.view, end.number, &hunk.role));
        rows.extend(lines.iter().map(|line| Row::Line(line.mark, readable(line))));
    }
    // Blank lines at the edge of a hunk tell nothing.
    let is_blank = |row: &Row| matches!(row, Row::Line(Mark::Same, pieces) if pieces.iter().all(|it| it.text.trim().is_empty()));
    let mut tidy: Vec<Row> = Vec::new();
    for row in rows.into_iter().map(Some).chain([None]) {
        match row {
            Some(row) if is_blank(&row) && matches!(tidy.last(), Some(Row::Break(_))) => {}
            Some(row @ Row::Line(..)) => tidy.push(row),
            edge => {
                while tidy.pop_if(|it| is_blank(it)).is_some() {}
                tidy.extend(edge);
            }
        }
    }
    tidy
}

impl Row {
    /// As Git's word diff spells it, behind one sign for the line.
    pub(super) fn plain(&self) -> String {
        let (mark, pieces) = match self {
            Row::Break(place) => return format!("@@ {place}").trim_end().to_owned(),
            Row::Line(mark, pieces) => (*mark, pieces),
        };
        let spelled = pieces.iter().map(|piece| match (mark, piece.mark) {
            (Mark::Edited, Mark::Removed) => format!("[-{}-]", piece.text),
            (Mark::Edited, Mark::Added) => format!("{{+{}+}}", piece.text),
            _ => piece.text.clone(),
        });
        format!("{} {}", sign(mark), String::from_iter(spelled)).trim_end().to_owned()
    }
}

pub(super) fn sign(mark: Mark) -> char {
    match mark {
        Mark::Same => ' ',
        Mark::Removed => '-',
        Mark::Added => '+',
        Mark::Edited => '!',
    }
}

fn readable(line: &Line) -> Vec<Piece> {
    let last = line.pieces.len().saturating_sub(1);
    let piece = |(index, Piece { mark, text }): (usize, &Piece)| {
        // The CR of a line end is shown only if it is the change.
        let is_line_end = index == last && *mark == line.mark || *mark == Mark::Same;
        let text = text.strip_suffix('\r').filter(|_| is_line_end).unwrap_or(text);
        let text = match mark {
            Mark::Same if line.mark == Mark::Same => shortened(text, 2 * KEPT_CHARS, 0),
            Mark::Same => {
                let kept = |is_edge| if is_edge { 0 } else { KEPT_CHARS };
                shortened(text, kept(index == 0), kept(index == last))
            }
            _ => visible(text),
        };
        Piece { mark: *mark, text: harmless(&text) }
    };
    line.pieces.iter().enumerate().map(piece).collect()
}

/// Keeps about this many characters at the start and at the end, in whole words where there are any.
fn shortened(text: &str, start: usize, end: usize) -> String {
    let offsets = Vec::from_iter(text.char_indices().map(|(at, _)| at).chain([text.len()]));
    if offsets.len() <= start + end + KEPT_CHARS / 2 {
        return text.to_owned();
    }
    let (head, tail) = (&text[..offsets[start]], &text[offsets[offsets.len() - 1 - end]..]);
    let head = head.rfind(' ').filter(|&at| at > head.len() / 2).map_or(head, |at| &head[..=at]);
    let tail = tail.find(' ').filter(|&at| at < tail.len() / 2).map_or(tail, |at| &tail[at..]);
    format!("{head}…{tail}")
}

/// Spells out the characters that take no room, and white space if there is nothing else.
fn visible(text: &str) -> String {
    let is_blank = text.trim().is_empty();
    let spell = |character: char| match character {
        ' ' if is_blank => "·".to_owned(),
        '\t' if is_blank => "⇥".to_owned(),
        '\u{a0}'
        | '\u{ad}'
        | '\u{200b}'
        | '\u{200e}'..='\u{200f}'
        | '\u{2028}'..='\u{202f}'
        | '\u{2060}'..='\u{2069}'
        | '\u{feff}'
        | '\u{e0000}'..='\u{e007f}' => format!("<U+{:04X}>", u32::from(character)),
        _ => character.to_string(),
    };
    text.chars().map(spell).collect()
}
