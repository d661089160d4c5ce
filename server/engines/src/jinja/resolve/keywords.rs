//! The words that start a tag.

use base::source::Span;
use template::checker::Checker;
use template::parse::{Name, Template};
use template::symbol::{Meaning, Symbol};

use super::super::Jinja;

#[rustfmt::skip]
const ANYWHERE: &[(&str, &str)] = &[
    ("if", "Runs its body unless the value is false, 0, none, empty or undefined."),
    ("for", "Runs its body for each item of a list, or each key of a dict."),
    ("set", "Gives a value a name. Inside a loop, the name ends with each run."),
    ("include", "Prints another file, which sees the names that are visible here."),
    ("macro", "Defines a function that gives text."),
    ("call", "Calls a macro, which gets the body as `caller()`."),
    ("import", "Loads the macros of a file under one name. They do not see the context unless told."),
    ("from", "Loads some macros of a file. They do not see the context unless told."),
    ("extends", "Prints another file, with the blocks of this one in place of its own."),
    ("block", "A part that a file which extends this one can replace."),
    ("with", "Defines names that end with its body."),
    ("filter", "Passes its body through a filter."),
    ("raw", "Prints its body as it stands, tags included."),
    ("autoescape", "Switches escaping for HTML on or off in its body."),
];

/// Offers the keywords that can take the place of `word`, the first of its tag.
pub(super) fn offer(checker: &mut Checker<'_>, engine: &Jinja, file: &Template, word: &Name) {
    checker.offer(word.span, |checker| {
        // A half-typed `end` already counts as the closing tag of its block.
        let blocks = file.outline.blocks.iter().filter(|block| {
            block.open.end <= word.span.start
                && block.close.is_none_or(|close| word.span.end <= close.end)
        });
        let around: Vec<&str> = blocks.map(|block| checker.text(block.name)).collect();
        let innermost = around.last().copied();
        let can_jump = engine.options.loop_controls && around.contains(&"for");
        let here = [
            (innermost == Some("if"), "elif", "Starts a branch with another condition."),
            (innermost == Some("if"), "else", "Starts the branch that runs if no other does."),
            (innermost == Some("for"), "else", "Starts the part that runs if there are no items."),
            (can_jump, "break", "Ends the innermost loop."),
            (can_jump, "continue", "Goes on to the next item of the innermost loop."),
            (engine.options.do_tag, "do", "Computes a value, and prints nothing."),
        ];
        let here =
            here.into_iter().filter(|(fits, ..)| *fits).map(|(_, word, doc)| symbol(word, doc));
        let end = innermost.map(|block| symbol(&format!("end{block}"), "Closes the block."));
        let anywhere = ANYWHERE
            .iter()
            .filter(|(word, _)| !engine.lacks_tag(word))
            .map(|(word, doc)| symbol(word, doc));
        end.into_iter().chain(here).chain(anywhere).collect::<Vec<_>>()
    });
}

pub(super) fn refer(checker: &mut Checker<'_>, file: &Template) {
    for tag in &file.outline.tags {
        let Some(inside) = file.source.text()[tag.range()].strip_prefix("{%") else { continue };
        let rest = inside.trim_start_matches(['-', '+']).trim_start();
        let first = rest.split(|it: char| !it.is_alphanumeric() && it != '_').next();
        if let Some((word, doc)) = ANYWHERE.iter().find(|(word, _)| Some(*word) == first) {
            let start = tag.end - rest.len();
            checker.refer(Span::new(start, start + word.len()), || symbol(word, doc));
        }
    }
}

fn symbol(word: &str, doc: &str) -> Symbol {
    Symbol::new(word, Meaning::Keyword).doc(doc)
}
