//! Suppressions that are comments of a source or data file, and so leave its prompts as they are.

use std::sync::Arc;

use base::finding::Fix;
use base::rule::Rule;
use base::source::{FileOutline, Span, without_bom};

use super::{FOR_FILE, FOR_LINE, MARK, Suppression, directive};

/// Whether the text is worth parsing for suppressions.
pub fn may_be_in(text: &str) -> bool {
    text.contains(MARK)
}

/// The suppressions of a file, in source order.
pub fn read(file: &FileOutline) -> Vec<Suppression> {
    let (text, lines) = (file.source.text(), Lines::of(file));
    let suppression = |&whole: &Span| {
        let comment = own_part(file, whole)?;
        let (verb, directive, names) = directive(text, comment)?;
        let reach = if verb == FOR_FILE { Span::new(0, usize::MAX) } else { lines.reach(whole) };
        let source = Arc::clone(&file.source);
        Some(Suppression { source, template: None, comment, directive, names, reach })
    };
    file.comments.iter().filter_map(suppression).collect()
}

/// The fixes that silence `rule` at `offset`.
pub fn fixes(file: &FileOutline, rule: Rule, offset: usize) -> Vec<Fix> {
    let (text, lines, name) = (file.source.text(), Lines::of(file), rule.name());
    let fix = |(verb, start, scope): (_, usize, _)| {
        let rest = &text[start..];
        let indent = &rest[..rest.len() - rest.trim_start_matches([' ', '\t']).len()];
        let line = format!("{indent}{} {MARK} {verb} {name}{}", file.marker, file.source.newline());
        Fix::new(format!("Ignore `{name}` {scope}"), Span::empty(start), line)
    };
    let start = lines.first_free(offset);
    let scope = if start == lines.start(offset) { "on this line" } else { "in this string" };
    [(FOR_LINE, start, scope), (FOR_FILE, lines.top(), "in this file")].map(fix).into()
}

/// The comment with the blanks before it, and its whole line if it has that to itself.
pub(super) fn removal(text: &str, comment: Span) -> Span {
    let (before, after) =
        (text[..comment.start].trim_end_matches([' ', '\t']), &text[comment.end..]);
    let rest = after.split_inclusive('\n').next().unwrap_or_default();
    match before.is_empty() || before.ends_with(['\n', '\u{feff}']) {
        true if rest.trim().is_empty() => Span::new(before.len(), comment.end + rest.len()),
        true => Span::new(comment.start, text.len() - after.trim_start().len()),
        false => Span::new(before.len(), comment.end),
    }
}

/// The part of a comment that has the mark. Several tools may share one, as in `# noqa # prompt-lsp: …`.
fn own_part(file: &FileOutline, comment: Span) -> Option<Span> {
    let text = &file.source.text()[comment.range()];
    let (mark, separator) = (text.find(MARK)?, format!(" {}", file.marker));
    if text.starts_with("/*") {
        return Some(comment);
    }
    let start = text[..mark].rfind(&separator).map_or(0, |at| at + 1);
    let end = text[mark..].find(&format!("{separator} ")).map_or(text.len(), |at| mark + at);
    Some(Span::new(comment.start + start, comment.start + text[..end].trim_end().len()))
}

struct Lines<'a> {
    file: &'a FileOutline,
    text: &'a str,
    /// The statements and the strings, by their starts and by their ends.
    by_start: Vec<Span>,
    by_end: Vec<Span>,
}

impl<'a> Lines<'a> {
    fn of(file: &'a FileOutline) -> Lines<'a> {
        let mut by_start = [&file.statements[..], &file.strings].concat();
        by_start.sort();
        let mut by_end = by_start.clone();
        by_end.sort_by_key(|it| it.end);
        Lines { file, text: file.source.text(), by_start, by_end }
    }

    /// A comment on a line of its own is about the next line of code, and any other about its own.
    fn reach(&self, comment: Span) -> Span {
        let own = Span::new(self.start(comment.start), self.end(comment.end));
        let code = self.text[own.start..comment.start].trim();
        if code.is_empty() {
            let mut line = Span::new(own.end, self.end(own.end));
            while self.is_comment(line) {
                line = Span::new(line.end, self.end(line.end));
            }
            return Span::new(own.start, self.end_of_what_starts_in(line));
        }
        let is_closer = code.starts_with([')', ']', '}']);
        let ending = self.by_end[self.by_end.partition_point(|it| it.end <= own.start)..].iter();
        let ending =
            ending.take_while(|it| it.end <= comment.start).filter(|it| it.start < own.start);
        let closed = ending.filter(|it| is_closer || self.file.strings.contains(it));
        let start = closed.fold(own.start, |start, it| start.min(it.start));
        let is_opener = !code.ends_with(['"', '\'', '`', ',', '+']);
        Span::new(start, if is_opener { self.end_of_what_starts_in(own) } else { own.end })
    }

    fn end_of_what_starts_in(&self, line: Span) -> usize {
        let later = &self.by_start[self.by_start.partition_point(|it| it.start < line.start)..];
        // One string may start on the line where another ends.
        later
            .iter()
            .try_fold(line.end, |end, it| match it.start < end {
                true if it.end > end => Ok(self.end(it.end)),
                true => Ok(end),
                false => Err(end),
            })
            .unwrap_or_else(|end| end)
    }

    fn is_comment(&self, line: Span) -> bool {
        let start = line.end - self.text[line.range()].trim_start().len();
        start < line.end && self.file.comments.binary_search_by_key(&start, |it| it.start).is_ok()
    }

    /// The start of the nearest line, at or above `offset`, over which a comment can stand.
    fn first_free(&self, offset: usize) -> usize {
        let mut start = self.start(offset);
        loop {
            let mut unbroken = self.file.strings.iter().chain(&self.file.comments);
            start = match unbroken.find(|it| it.start < start && start < it.end) {
                Some(around) => self.start(around.start),
                None if ["\\\n", "\\\r\n"].iter().any(|it| self.text[..start].ends_with(it)) => {
                    self.start(start - 1)
                }
                None => return start,
            };
        }
    }

    /// Below the lines that must come first: a `#!`, and Python's declaration of an encoding.
    fn top(&self) -> usize {
        let must_lead = |line: &&str| {
            line.starts_with("#!") && !line.starts_with("#![")
                || line.starts_with('#') && line.contains("coding")
        };
        let start = self.start(0);
        start
            + self.text[start..]
                .split_inclusive('\n')
                .take(2)
                .take_while(must_lead)
                .map(str::len)
                .sum::<usize>()
    }

    fn start(&self, offset: usize) -> usize {
        let first = self.text.len() - without_bom(self.text).len();
        self.text[..offset].rfind('\n').map_or(first, |at| at + 1)
    }

    /// After the line end.
    fn end(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |at| offset + at + 1)
    }
}
