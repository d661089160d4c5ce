//! Finds code in a prompt's Markdown, and writes Markdown in which the user's text stays text.

use crate::source::Span;

/// The fenced blocks and inline code of `text`, in order.
pub fn code_spans(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut open: Option<(usize, &str)> = None;
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        match (open, fence(line)) {
            (Some((from, opener)), Some(closer)) if closer.starts_with(opener) => {
                spans.push(Span::new(from, end));
                open = None;
            }
            (Some(_), _) => {}
            (None, Some(opener)) => open = Some((start, opener)),
            (None, None) => {
                let inline = inline_code(line);
                spans.extend(inline.map(|code| Span::new(start + code.start, start + code.end)));
            }
        }
        start = end;
    }
    spans.extend(open.map(|(from, _)| Span::new(from, text.len())));
    spans
}

/// The run of backticks or tildes that makes `line` a code fence.
pub fn fence(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (run, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (run.len() >= 3 && !info.contains('`')).then_some(run)
}

/// The spans of `line` from one run of backticks to the next.
fn inline_code(line: &str) -> impl Iterator<Item = Span> {
    let run_after = |from: usize| {
        let start = from + line[from..].find('`')?;
        Some(Span::new(start, line.len() - line[start..].trim_start_matches('`').len()))
    };
    let mut position = 0;
    std::iter::from_fn(move || {
        let opener = run_after(position)?;
        let span = opener.to(run_after(opener.end)?);
        position = span.end;
        Some(span)
    })
}

/// A fenced block that no `text` can close.
pub fn block(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.strip_suffix('\n').unwrap_or(text))
}

/// Inline code.
pub fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_backtick_run(text) + 1);
    let padding = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{padding}{}{padding}{ticks}", text.replace(['\r', '\n'], " "))
}

/// Plain text, in which only names between backticks keep their meaning.
pub fn prose(text: &str) -> String {
    let lines = text.lines().map(str::trim).map(|line| {
        let mut written = String::new();
        let mut position = 0;
        for span in inline_code(line) {
            escape(&line[position..span.start], &mut written);
            written.push_str(&code(line[span.range()].trim_matches('`')));
            position = span.end;
        }
        escape(&line[position..], &mut written);
        written
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn escape(text: &str, written: &mut String) {
    for character in text.chars() {
        let is_block_mark = written.is_empty() && "-+=".contains(character);
        if is_block_mark || "\\`*_[]<>#|~&!".contains(character) {
            written.push('\\');
        }
        written.push(character);
    }
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_fenced_and_inline_code() {
        let text = "a `b` c\n````\n```\nd\n````\ne ``f`` `\n~~~\ng";
        let found: Vec<&str> = code_spans(text).iter().map(|span| &text[span.range()]).collect();
        assert_eq!(found, ["`b`", "````\n```\nd\n````\n", "``f``", "~~~\ng"]);
    }

    #[test]
    fn text_cannot_become_markup() {
        assert_eq!(block("", "```\n# a\n"), "````\n```\n# a\n````");
        assert_eq!(code("a`b"), "`` a`b ``");
        assert_eq!(prose("![a](b) <i> `c_d` `"), "\\!\\[a\\](b) \\<i\\> `c_d` \\`");
    }
}
