//! A comment in Jinja takes part in white space control, as a statement does.

use base::source::{Edit, Span};
use template::comments::Comments;
use template::parse::Template;

use super::lower::is_space;

pub(super) struct JinjaComments {
    trim_blocks: bool,
    lstrip_blocks: bool,
}

impl JinjaComments {
    pub(super) fn with(options: super::Options) -> &'static JinjaComments {
        match (options.trim_blocks, options.lstrip_blocks) {
            (false, false) => &JinjaComments { trim_blocks: false, lstrip_blocks: false },
            (false, true) => &JinjaComments { trim_blocks: false, lstrip_blocks: true },
            (true, false) => &JinjaComments { trim_blocks: true, lstrip_blocks: false },
            (true, true) => &JinjaComments { trim_blocks: true, lstrip_blocks: true },
        }
    }

    /// Whether a tag on one side would remove white space on the other, if the two met.
    fn reaches_across(&self, before: &str, after: &str, is_at_line_start: bool) -> bool {
        let ends_with = |text: &str, closers: &[&str]| closers.iter().any(|it| text.ends_with(it));
        let has_indent = before.ends_with(is_indent) || after.starts_with(is_indent);
        let keeps_line = is_at_line_start && starts_line(before);
        before.ends_with(is_space) && sign(after.trim_start_matches(is_space)) == Some('-')
            || after.starts_with(is_space)
                && ends_with(before.trim_end_matches(is_space), &["-}}", "-%}", "-#}"])
            || self.trim_blocks && ends_with(before, &["%}", "#}"]) && after.starts_with(BREAKS)
            || self.lstrip_blocks
                && has_indent
                && !keeps_line
                && strips_indent(after.trim_start_matches(is_indent))
    }
}

const BREAKS: [char; 2] = ['\r', '\n'];

impl Comments for JinjaComments {
    /// Its signs make it harmless whatever the options are, in case the config has them wrong.
    fn insert(&self, template: &Template, start: usize, words: &str) -> Option<Edit> {
        let line = &template.source.text()[start..];
        let content = line.trim_start_matches(is_indent);
        if content.is_empty() || content.starts_with(BREAKS) {
            let edit = Edit { span: Span::empty(start), text: format!("{{# {words} +#}}") };
            return (start == self.top(template)).then_some(edit);
        }
        // The comment takes over the indent, treats it as the line did, and trims the copy of it.
        let indent = &line[..line.len() - content.len()];
        let sign = match sign(content) {
            Some('-') => "-",
            _ if indent.is_empty() || strips_indent(content) => "",
            _ => "+",
        };
        let text = format!("{{#{sign} {words} -#}}{}{indent}", template.source.newline());
        Some(Edit { span: Span::empty(start + indent.len()), text })
    }

    fn removal(&self, template: &Template, comment: Span) -> Option<Span> {
        let text = template.source.text();
        let (mut before, mut after) = (&text[..comment.start], &text[comment.end..]);
        let written = &text[comment.range()];
        let unindented = before.trim_end_matches(is_indent);
        if sign(written) == Some('-') {
            before = before.trim_end_matches(is_space);
        } else if self.lstrip_blocks && strips_indent(written) && starts_line(unindented) {
            before = unindented;
        }
        if written.ends_with("-#}") {
            after = after.trim_start_matches(is_space);
        } else if self.trim_blocks && !written.ends_with("+#}") {
            after = after.strip_prefix("\r\n").or(after.strip_prefix(BREAKS)).unwrap_or(after);
        }
        let removed = Span::new(before.len(), text.len() - after.len());
        // An opener, one line break out of two, or the final line break, which is dropped.
        let makes_new = before.ends_with('{')
            || before.ends_with('\r') && after.starts_with('\n')
            || before.ends_with(BREAKS) && after.is_empty();
        let is_at_line_start = starts_line(&text[..removed.end]);
        (!makes_new && !self.reaches_across(before, after, is_at_line_start)).then_some(removed)
    }
}

fn is_indent(c: char) -> bool {
    is_space(c) && !BREAKS.contains(&c)
}

fn starts_line(before: &str) -> bool {
    before.is_empty() || before.ends_with(BREAKS)
}

/// The sign of the tag that `text` starts with.
fn sign(text: &str) -> Option<char> {
    let content = text.strip_prefix('{')?.strip_prefix(['{', '%', '#'])?;
    content.chars().next().filter(|sign| matches!(sign, '-' | '+'))
}

/// Whether `lstrip-blocks` applies to the tag that `text` starts with.
fn strips_indent(text: &str) -> bool {
    (text.starts_with("{%") || text.starts_with("{#")) && sign(text).is_none()
}
