//! Handlebars drops the line of a comment that is alone on it, but a `~` stops at the comment.

use base::source::{Edit, Span};
use template::comments::Comments;
use template::parse::Template;

use super::Dialect;

const BLANKS: [char; 2] = [' ', '\t'];

impl Comments for Dialect {
    fn insert(&self, template: &Template, start: usize, words: &str) -> Option<Edit> {
        let (before, after) = template.source.text().split_at(start);
        let (left, right) = (trims_before(after), trims_after(template, before));
        let is_at_top = start == self.top(template);
        let mut newline = template.source.newline();
        match self {
            // To the crate a byte order mark is text, so nothing is alone on its line.
            Dialect::Rust if is_at_top && start > 0 => newline = "",
            // It has no `~` in comments.
            Dialect::Rust if right || left && !is_at_top => return None,
            // Whether a `~` takes the indent of a partial depends on the tag that it is in.
            Dialect::JavaScript if right && is_indented_partial(after) => return None,
            _ => {}
        }
        let tilde = |is_needed| if is_needed { "~" } else { "" };
        // To Handlebars.js a byte order mark is white space, which a `~` takes away.
        let has_space_before = start > 0 && *self == Dialect::JavaScript;
        let (left, right) = (tilde(left && has_space_before), tilde(right));
        let text = format!("{{{{{left}! {words} {right}}}}}{newline}");
        Some(Edit { span: Span::empty(start), text })
    }

    fn removal(&self, template: &Template, comment: Span) -> Option<Span> {
        let text = template.source.text();
        let (before, after) = (&text[..comment.start], &text[comment.end..]);
        let tag = &text[comment.range()];
        let has_tilde = tag.starts_with("{{~") || tag.ends_with("~}}");
        if has_tilde || trims_before(after) || trims_after(template, before) {
            return None;
        }
        if guards_an_edge(template, comment) {
            return None;
        }
        let (head, tail) = (before.trim_end_matches(BLANKS), after.trim_start_matches(BLANKS));
        let next_line = tail.strip_prefix("\r\n").or(tail.strip_prefix('\n'));
        let is_first = head.is_empty()
            || head.ends_with('\n')
            || head == "\u{feff}" && *self == Dialect::JavaScript;
        if is_first {
            return next_line.map(|next| Span::new(head.len(), text.len() - next.len()));
        }
        // Without the comment, a tag before it could be alone on its line.
        let last_tag = template.outline.tag_at(head.len() - 1).map(|tag| &text[tag.range()]);
        let follows_output = match last_tag {
            Some(tag) => {
                let inside = tag.trim_start_matches(['{', '~', ' ']);
                inside.starts_with(char::is_alphabetic) && !inside.starts_with("else")
            }
            None => !head.ends_with(|c: char| c.is_whitespace() || "{}\\\u{feff}".contains(c)),
        };
        (follows_output && !after.starts_with('}')).then_some(comment)
    }
}

/// Whether the comment keeps white space from the trimmed ends of a body, or `---` from the top.
fn guards_an_edge(template: &Template, comment: Span) -> bool {
    let (text, body) = (template.source.text(), template.body());
    let next_line = text[comment.end..].split_once('\n').map_or("", |(_, next)| next);
    let is_first = comment.start == body.start;
    match body.start {
        0 => is_first && next_line.starts_with("---"),
        _ => comment.end == body.end || is_first && next_line.starts_with(char::is_whitespace),
    }
}

fn trims_before(after: &str) -> bool {
    let next = after.trim_start();
    next.starts_with("{{~") || next.starts_with("{{{~")
}

fn trims_after(template: &Template, before: &str) -> bool {
    let last = before.trim_end();
    let ends_comment = || template.outline.comments.binary_search_by_key(&last.len(), |it| it.end);
    last.ends_with("}}")
        && last.trim_end_matches('}').ends_with('~')
        && (template.outline.tag_at(last.len() - 1).is_some() || ends_comment().is_ok())
}

fn is_indented_partial(line: &str) -> bool {
    line.starts_with(BLANKS) && line.trim_start().starts_with("{{>")
}
