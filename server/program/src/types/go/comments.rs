//! The comments that document a field or a method.

use ecow::EcoString;

use crate::tree::Node;
use crate::types::file::File;

/// The comment right above `node`, or else the one at the end of its line.
pub(super) fn doc(file: &File, node: Node<'_>) -> Option<EcoString> {
    let text = file.source.text();
    let doc = above(&text[..node.start_byte()]).or_else(|| beside(&text[node.end_byte()..]))?;
    Some(doc.trim().into())
}

fn above(before: &str) -> Option<String> {
    let before = before.trim_end_matches([' ', '\t']).strip_suffix('\n')?;
    if let Some(block) = before.trim_end_matches('\r').strip_suffix("*/")
        && let Some((before, block)) = block.rsplit_once("/*")
        && before.trim_end_matches([' ', '\t']).ends_with('\n')
    {
        return Some(Vec::from_iter(block.lines().map(str::trim)).join("\n"));
    }
    let comments = before.rsplit('\n').map_while(|line| line.trim().strip_prefix("//"));
    let mut lines: Vec<&str> = comments.filter(|it| !is_directive(it)).map(str::trim).collect();
    lines.reverse();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn beside(after: &str) -> Option<String> {
    let after = after.trim_start_matches([' ', '\t']);
    let comment = match after.strip_prefix("//") {
        Some(comment) => comment.lines().next()?,
        None => after.strip_prefix("/*")?.split_once("*/")?.0,
    };
    (!is_directive(comment)).then(|| comment.to_owned())
}

/// Such as `//go:noinline` or `//nolint:lll`.
fn is_directive(comment: &str) -> bool {
    comment.split_once(':').is_some_and(|(tool, rest)| {
        tool.bytes().all(|it| it.is_ascii_lowercase()) && rest.starts_with(char::is_alphanumeric)
    })
}
