//! Phase 3 cuts the project-type guidance out of `code_review.md`, and the rest of its section too.

use base::advice::Advice;
use base::finding::{Finding, Fix};
use base::rule::Rule;
use base::source::Span;
use template::parse::Template;

use crate::hosts::cueloop::placeholders::PROJECT_TYPE_GUIDANCE;
use crate::hosts::cueloop::syntax::braced;

const HEADING: &str = "## PROJECT TYPE:";

pub(super) fn cut_text(template: &Template) -> Option<Finding> {
    let text = template.source.text();
    let tag = braced(PROJECT_TYPE_GUIDANCE.name);
    let (first, marker) =
        [&tag, HEADING].into_iter().filter_map(|it| Some((text.find(it)?, it))).min()?;
    let is_tag = marker == tag;
    let start = if is_tag { first + tag.len() } else { first };
    let rest = &text[start..];
    // The guidance ends its last line, and a second copy starts with a heading.
    if is_tag && rest.starts_with("## ") {
        return None;
    }
    let length = [rest.find("\n## "), rest.find(&tag)].into_iter().flatten().min();
    let section = rest[..length.unwrap_or(rest.len())].trim_end();
    let span = Span::new(start + section.len() - section.trim_start().len(), start + section.len());
    if span.is_empty() {
        return None;
    }
    let message = format!(
        "the agent will not receive this text: phase 3 cuts from `{marker}` to the next `## ` heading, although CueLoop's guide says that it gets the whole file"
    );
    let advice = match is_tag {
        true => Advice::new("move the placeholder below it")
            .with_fix(move_down(text, &tag, first, span)),
        false => Advice::new("give it another heading"),
    };
    Some(Finding::new(Rule::TextCut, template.source.at(span), message).advised(advice))
}

fn move_down(text: &str, tag: &str, tag_start: usize, lost: Span) -> Fix {
    let gap = if text.contains("\r\n") { "\r\n\r\n" } else { "\n\n" };
    let moved = [&text[lost.range()], gap, tag].concat();
    Fix::new(format!("Move `{tag}` below this text"), Span::new(tag_start, lost.end), moved)
}
