//! Mustache drops the line of a comment that is alone on it.

use base::source::{Edit, Span};
use template::comments::Comments;
use template::parse::Template;

pub(super) struct OnTheirOwnLines;

impl Comments for OnTheirOwnLines {
    fn insert(&self, template: &Template, start: usize, words: &str) -> Option<Edit> {
        let before = &template.source.text()[..start];
        let text = format!("{{{{! {words} }}}}{}", template.source.newline());
        (starts_line(before) && !before.contains("{{="))
            .then_some(Edit { span: Span::empty(start), text })
    }

    fn removal(&self, template: &Template, comment: Span) -> Option<Span> {
        let text = template.source.text();
        let after = &text[comment.end..];
        let next_line = after.strip_prefix("\r\n").or(after.strip_prefix('\n'))?;
        starts_line(&text[..comment.start])
            .then(|| Span::new(comment.start, text.len() - next_line.len()))
    }
}

fn starts_line(before: &str) -> bool {
    before.is_empty() || before.ends_with('\n')
}
