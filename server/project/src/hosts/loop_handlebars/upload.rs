//! The content that Loop's API refuses, although Handlebars accepts it.

use std::sync::Arc;

use base::advice::Advice;
use base::finding::{Finding, Fix};
use base::rule::Rule;
use base::source::{Source, Span};

pub(super) fn refusals(source: &Arc<Source>) -> impl Iterator<Item = Finding> {
    let text = source.text();
    let refuse = |span, message: &str| Finding::new(Rule::HostRefuses, source.at(span), message);
    let empty = text.is_empty().then(|| refuse(Span::default(), "Loop refuses an empty template"));
    let nul = text
        .find('\0')
        .map(|at| refuse(Span::new(at, at + 1), "Loop cannot store a NUL character"));
    let runs = text.match_indices("{{{").map(|(at, _)| at).filter(|&at| !text[..at].ends_with('{'));
    let triples = runs.map(move |at| {
        let message = "Loop refuses a template that has `{{{` anywhere, even in a comment";
        refuse(Span::new(at, at + 3), message).advised(two_braces(text, at))
    });
    empty.into_iter().chain(nul).chain(triples)
}

fn two_braces(text: &str, at: usize) -> Option<Advice> {
    let rest = &text[at + 3..];
    let (inside, after) = rest.split_at(rest.find(['{', '}'])?);
    let span = Span::new(at, at + inside.len() + 6);
    let fix = Fix::new("Use two braces", span, ["{{", inside, "}}"].concat());
    let advice = Advice::new("it escapes nothing, so two braces print the same").with_fix(fix);
    // After a backslash the braces are text, and the prompt would lose two of them.
    after.starts_with("}}}").then(|| advice.certain().doubted_if(text[..at].ends_with('\\')))
}
