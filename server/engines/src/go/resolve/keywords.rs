//! The words that start an action.

use template::checker::Checker;
use template::parse::Template;
use template::symbol::{Meaning, Symbol};

use super::super::ast::{Action, Term};

/// Where a keyword can stand.
#[derive(Clone, Copy)]
enum Place {
    Anywhere,
    TopLevel,
    Block,
    Branches,
    Loop,
}

const KEYWORDS: [(&str, Place, &str); 10] = [
    ("end", Place::Block, "Closes the block."),
    ("else", Place::Branches, "Starts the block's other branch."),
    ("if", Place::Anywhere, "Runs its body unless the value is false, 0, nil or empty."),
    ("range", Place::Anywhere, "Runs its body for each item of a list or map, with that as dot."),
    ("with", Place::Anywhere, "Runs its body with the value as dot, unless that is empty."),
    ("template", Place::Anywhere, "Runs a named template, with the argument as its dot."),
    ("block", Place::Anywhere, "Defines a named template, and runs it here."),
    ("define", Place::TopLevel, "Defines a named template."),
    ("break", Place::Loop, "Ends the innermost `range`."),
    ("continue", Place::Loop, "Goes on to the next item of the innermost `range`."),
];

/// Offers the keywords that can take the place of the action's first word.
pub(super) fn offer(checker: &mut Checker<'_>, template: &Template, action: &Action) {
    let first = action.pipeline.commands.first().filter(|_| action.pipeline.variables.is_empty());
    let Some(Term::Function(name)) = first.map(|command| &command.head.term) else { return };
    checker.offer(name.span, |checker| {
        let blocks = template.outline.blocks.iter().filter(|block| {
            block.open.end <= name.span.start
                && block.close.is_none_or(|close| name.span.end <= close.start)
        });
        let around: Vec<&str> = blocks.map(|block| checker.text(block.name)).collect();
        let fits = |place| match place {
            Place::Anywhere => true,
            Place::TopLevel => around.is_empty(),
            Place::Block => !around.is_empty(),
            Place::Branches => matches!(around.last(), Some(&("if" | "with" | "range"))),
            Place::Loop => around.contains(&"range"),
        };
        let keywords = KEYWORDS.iter().filter(|(_, place, _)| fits(*place));
        keywords.map(|(word, _, doc)| symbol(word, doc)).collect::<Vec<_>>()
    });
}

pub(super) fn refer_to_blocks(checker: &mut Checker<'_>, template: &Template) {
    for block in &template.outline.blocks {
        if let Some((word, _, doc)) = KEYWORDS.iter().find(|it| it.0 == checker.text(block.name)) {
            checker.refer(block.name, || symbol(word, doc));
        }
    }
}

fn symbol(word: &str, doc: &str) -> Symbol {
    Symbol::new(word, Meaning::Keyword).doc(doc)
}
