//! Builds the typed tree from tags, and gives the verdict of Go's parser.
//!
//! It is one pass: each tag is read alone, and then put in the innermost open block.

mod blocks;
mod habits;
mod mistakes;
mod number;
mod pipeline;
mod quoted;
mod scope;
mod tag;
#[cfg(test)]
mod tests;
mod tokens;

use std::sync::Arc;

use base::source::{Source, Span};
use template::options::Declared;
use template::parse::{Outline, Parsed, Tags};

use self::blocks::Builder;
use self::tokens::{SPACES, Written};

/// A word such as `endif` is a mistake unless it is among the `declared` functions.
pub(super) fn lower(source: &Arc<Source>, tree: Option<&Tags>, declared: &Declared) -> Parsed {
    let input = Input { source, text: source.text(), syntax: declared };
    let mut builder = Builder::new(input);
    let mut outline = Outline::default();
    let mut errors = Vec::new();
    let (mut start, mut trims_start) = (0, false);
    tokens::walk(tree.expect("Go has a grammar"), |span, written: Option<Written<'_>>| {
        if builder.is_past_limit() {
            return;
        }
        let gap = Span::new(start, span.start);
        outline.prose.extend((!gap.is_empty()).then_some(gap));
        builder.text(trim(input, gap, trims_start, tokens::trims_before(input.slice(span))));
        (start, trims_start) = (span.end, tokens::trims_after(input.slice(span)));
        if let Some(written) = written {
            outline.tags.push(span);
            builder.action(&written);
        } else {
            outline.comments.push(span);
            errors.extend(mistakes::in_comment(input, span));
            builder.may_miss_tags |= !input.slice(span).ends_with("}}")
                || span.end == input.text.len() && !input.slice(span).contains("*/");
        }
    });
    let rest = Span::new(start, input.text.len());
    if !builder.is_past_limit() && !rest.is_empty() {
        outline.prose.push(rest);
        builder.text(trim(input, rest, trims_start, false));
    }
    let tree = builder.finish(&mut outline, &mut errors);
    errors.sort_by_key(|error| error.location.span.start);
    Parsed { typed_tree: Box::new(tree), outline, errors }
}

type Input<'a> = template::lowering::Input<'a, &'a Declared>;

fn trim(input: Input<'_>, span: Span, at_start: bool, at_end: bool) -> Span {
    let text = input.slice(span);
    let text = if at_start { text.trim_start_matches(SPACES) } else { text };
    let start = span.end - text.len();
    let text = if at_end { text.trim_end_matches(SPACES) } else { text };
    Span::new(start, start + text.len())
}
