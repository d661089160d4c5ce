//! Prompts that outgrow their budget.

use std::cmp::Reverse;

use base::advice::Advice;
use base::finding::Finding;
use base::rule::Rule;

use crate::output::{RenderError, Rendered};
use crate::parse::Template;
use crate::tokens::{Tokens, with_commas};

/// Reports the longest of the renders, each named after its sample, if that is over the budget.
pub fn check<'a>(
    template: &Template,
    budget: usize,
    renders: impl Iterator<Item = (&'a str, Rendered)>,
) -> Option<Finding> {
    // A token has at least one byte, so a short text needs no tokenizer.
    let long = renders.filter(|(_, rendered)| rendered.bytes.len() > budget);
    let counted = long.map(|(sample, rendered)| (Tokens::of(&rendered.text()), sample, rendered));
    let (tokens, sample, rendered) = counted.min_by_key(|(tokens, ..)| Reverse(*tokens))?;
    (tokens.0 > budget).then(|| {
        let budget = with_commas(budget);
        let message =
            format!("with sample `{sample}` the prompt has {tokens}, and `max-tokens` is {budget}");
        let advice =
            Advice::new(format!("the largest part is {}", largest_part(template, &rendered)));
        Finding::new(Rule::MaxTokens, template.first_line(), message).advised(advice)
    })
}

/// Reports the samples that could not be counted, with the failure of the first.
pub fn uncounted(template: &Template, failures: &[(&str, RenderError)]) -> Option<Finding> {
    let ((sample, RenderError { location, message }), others) = failures.split_first()?;
    let others = match others.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    let file = match location.path() == template.start().in_file().path() {
        true => String::new(),
        false => format!(" of `{}`", location.path().file_name().unwrap_or_default().display()),
    };
    let line = location.line();
    let message = format!(
        "`max-tokens` is not checked with sample `{sample}`{others}, \
         since the render fails on line {line}{file}: {message}"
    );
    Some(Finding::new(Rule::MaxTokens, template.first_line(), message))
}

fn largest_part(template: &Template, rendered: &Rendered) -> String {
    let parts = rendered.parts_of(&template.source);
    let largest = parts.iter().map(|part| part.bytes).max().unwrap_or(0);
    // A block says less than the one tag in it that makes nearly all its text.
    let innermost =
        parts.iter().filter(|part| part.bytes * 5 >= largest * 4).min_by_key(|it| it.origin.len());

    let (mut own_text, mut position) = (Vec::new(), 0);
    for region in &rendered.regions {
        own_text.extend_from_slice(
            rendered.bytes.get(position..region.output.start).unwrap_or_default(),
        );
        position = position.max(region.output.end);
    }
    own_text.extend_from_slice(&rendered.bytes[position..]);

    match innermost.filter(|_| largest > own_text.len()) {
        Some(part) => {
            let tag = template
                .source
                .at(template.outline.tag_at(part.origin.start).unwrap_or(part.origin));
            let written = tag.text().lines().next().unwrap_or_default();
            let tokens = rendered.tokens_of(part, part.bytes);
            format!("`{written}` on line {}, with {tokens}", tag.line())
        }
        None => format!(
            "the template's own text, with {}",
            Tokens::of(&String::from_utf8_lossy(&own_text))
        ),
    }
}
