//! Finds the comments of YAML and TOML, which the parsers pass over.

use std::sync::Arc;

use super::{Format, Node, Style, parse, yaml_scalar};
use crate::source::{FileOutline, Source, Span};

/// `None` for a file that does not parse, and for JSON, which has no comments.
pub fn outline(source: &Arc<Source>) -> Option<FileOutline> {
    let format = Format::of(source.path()).filter(|it| *it != Format::Json)?;
    let (comments, strings, statements) = Default::default();
    let mut outline =
        FileOutline { source: Arc::clone(source), marker: "#", comments, strings, statements };
    add(&parse(source).ok()?, &mut outline);
    outline.strings.sort();
    outline.strings.dedup();

    let text = source.text();
    for at in memchr::memchr_iter(b'#', text.as_bytes()) {
        let FileOutline { comments, strings, .. } = &mut outline;
        let string = strings.get(strings.partition_point(|it| it.end <= at));
        let before = text[..at].chars().next_back().unwrap_or('\n');
        let may_start = format == Format::Toml || matches!(before, ' ' | '\t' | '\n' | '\u{feff}');
        if may_start && !string.into_iter().chain(comments.last()).any(|it| it.contains(at)) {
            let length = text[at..].find(['\r', '\n']).unwrap_or(text.len() - at);
            comments.push(Span::new(at, at + length));
        }
    }
    Some(outline)
}

fn add(node: &Node, outline: &mut FileOutline) {
    let source = Arc::clone(&outline.source);
    // A block scalar takes in the white space before whatever follows it.
    let trimmed = |start: usize, end: usize| {
        Span::new(start, start + source.text().get(start..end).unwrap_or_default().trim_end().len())
    };
    if let Some((style, written)) = node.scalar {
        let header = match style {
            Style::Yaml(yaml_scalar::Style { kind, .. }) if kind.is_block() => {
                source.text()[written.range()].lines().next().map_or(0, str::len)
            }
            _ => 0,
        };
        outline.strings.push(trimmed(written.start + header, written.end));
    }
    for item in node.items().unwrap_or_default() {
        outline.statements.push(trimmed(item.span.start, end_of(item)));
        add(item, outline);
    }
    for entry in node.entries().into_iter().flat_map(|it| it.values()) {
        outline.strings.push(entry.key_span);
        outline.statements.push(trimmed(entry.key_span.start, end_of(&entry.value)));
        add(&entry.value, outline);
    }
}

/// The span of a table in TOML is only its header, so its own values are looked at too.
fn end_of(node: &Node) -> usize {
    let values = node.entries().into_iter().flat_map(|it| it.values()).map(|it| &it.value);
    values.filter(|it| it.entries().is_none()).fold(node.span.end, |end, it| end.max(it.span.end))
}
