//! Tells which branch of a block made each of its runs.
//!
//! The source map has one region for a whole block. So a copy of the template gets a mark at the
//! start of each branch, and the first mark in a run names its branch. Marks can change how white
//! space is trimmed, so the text that the user sees comes from a render without them.

use std::sync::Arc;

use base::source::{Edit, Span};
use project::binding::Binding;
use template::parse::{Block, Template};

/// Unicode keeps these two for a program's own use, so no prompt has them.
const WANTED: char = '\u{fdd0}';
const OTHER: char = '\u{fdd1}';

/// A copy of `template` that shows whether `block` has run the branch that `tag` starts.
pub(super) fn marked(
    binding: &Binding,
    template: &Template,
    block: &Block,
    tag: Span,
) -> Arc<Template> {
    let mark = |start: &Span| Edit {
        span: Span::empty(start.end),
        text: if *start == tag { WANTED } else { OTHER }.to_string(),
    };
    let edits: Vec<Edit> = [&block.open].into_iter().chain(&block.middles).map(mark).collect();
    binding.reparse(template, template.source.edited(&edits))
}

/// Whether this output of a marked block comes from the wanted branch.
pub(super) fn is_wanted(run: &str) -> bool {
    run.chars().find(|it| [WANTED, OTHER].contains(it)) == Some(WANTED)
}
