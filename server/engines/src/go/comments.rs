//! Go keeps the line of a comment, unless a trim marker takes it away.

use base::source::{Edit, Span};
use template::comments::Comments;
use template::parse::Template;

const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

pub(super) struct GoComments;

impl Comments for GoComments {
    fn insert(&self, template: &Template, start: usize, words: &str) -> Option<Edit> {
        let line = &template.source.text()[start..];
        let content = line.trim_start_matches([' ', '\t']);
        if content.is_empty() || content.starts_with(SPACES) {
            let edit = Edit { span: Span::empty(start), text: format!("{{{{/* {words} */}}}}") };
            return (start == self.top(template)).then_some(edit);
        }
        // The comment takes over the indent, and trims the copy of it.
        let indent = &line[..line.len() - content.len()];
        let opener = if trims_before(content) { "{{- " } else { "{{" };
        let text = format!("{opener}/* {words} */ -}}}}{}{indent}", template.source.newline());
        Some(Edit { span: Span::empty(start + indent.len()), text })
    }

    fn removal(&self, template: &Template, comment: Span) -> Option<Span> {
        let text = template.source.text();
        let (mut before, mut after) = (&text[..comment.start], &text[comment.end..]);
        if trims_before(&text[comment.range()]) {
            before = before.trim_end_matches(SPACES);
        }
        if trims_after(&text[comment.range()]) {
            after = after.trim_start_matches(SPACES);
        }
        // A neighbour's marker would reach further without the comment in its way.
        let is_barrier = before.ends_with(SPACES) && trims_before(after.trim_start_matches(SPACES))
            || after.starts_with(SPACES) && trims_after(before.trim_end_matches(SPACES));
        (!is_barrier && !before.ends_with('{'))
            .then(|| Span::new(before.len(), text.len() - after.len()))
    }
}

fn trims_before(text: &str) -> bool {
    text.strip_prefix("{{-").is_some_and(|rest| rest.starts_with(SPACES))
}

fn trims_after(text: &str) -> bool {
    text.strip_suffix("-}}").is_some_and(|rest| rest.ends_with(SPACES))
}
