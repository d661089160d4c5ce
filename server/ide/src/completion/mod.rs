//! Completion: types a letter at the cursor, and asks the checker what that name could be.

mod blocks;

use std::collections::HashSet;

use base::limits::MAX_CALLERS_FOR_COMPLETION;
use base::source::Span;
use db::Snapshot;
use project::check::{facts_of, roots_of};
use project::claims::bindings_of;
use template::assist::{Completion, CompletionKind};
use template::checker::{Probe, Purpose};
use template::symbol::{Meaning, Symbol};

use crate::cursor::Bound;
use crate::guesses;

const PROBE_LETTER: &str = "x";

pub(crate) fn complete(snapshot: &Snapshot, bound: &Bound, offset: usize) -> Vec<Completion> {
    let completions = probe(snapshot, bound, offset, "");
    // A string that is still open hides its tag from the parser.
    match quote_before_word(bound.template.source.text(), offset) {
        Some(quote) if completions.is_empty() => probe(snapshot, bound, offset, quote),
        _ => completions,
    }
}

fn quote_before_word(text: &str, offset: usize) -> Option<&'static str> {
    let before = text.get(..offset)?.trim_end_matches(char::is_alphanumeric);
    let opens = |quote: &&str| before.strip_suffix(quote).is_some_and(|it| it.ends_with(' '));
    ["\"", "'"].into_iter().find(opens)
}

/// `quote` is typed after the letter, and so ends each completion.
fn probe(snapshot: &Snapshot, bound: &Bound, offset: usize, quote: &str) -> Vec<Completion> {
    let Bound { binding, template } = bound;
    let Some((before, after)) = template.source.text().split_at_checked(offset) else {
        return Vec::new();
    };
    let typed = binding.reparse(template, [before, PROBE_LETTER, quote, after].concat());
    let Some(tag) = typed.outline.tag_at(offset) else { return Vec::new() };

    let probe = Probe { template: typed, offset };
    let mut offers: Vec<(Span, Symbol)> = Vec::new();
    for root in roots_of(snapshot, bound.id()).iter().take(MAX_CALLERS_FOR_COMPLETION) {
        let walks = facts_of(snapshot, root, Purpose::Completion(&probe));
        for (binding, facts) in bindings_of(snapshot, root).iter().zip(walks) {
            let guessed = guesses::offers(snapshot, binding, bound.id(), &facts);
            offers.extend(facts.offers.into_iter().chain(guessed));
        }
    }
    offers.sort_by_key(|(_, symbol)| (symbol.unfilled.is_some(), kind_of(symbol)));

    let mut seen = HashSet::new();
    offers.retain(|(span, symbol)| {
        let is_on_one_line = !probe.template.source.text()[span.range()].contains(['\n', '\r']);
        let leaves_quote = quote.is_empty() || span.end == offset + PROBE_LETTER.len();
        is_on_one_line && leaves_quote && seen.insert((symbol.name.clone(), kind_of(symbol)))
    });
    let complete = |(span, symbol): (Span, Symbol)| {
        let suffix =
            binding.syntax.completion_suffix(&symbol, &probe.template.source.text()[span.end..]);
        let name = match symbol.meaning {
            Meaning::Field(_) => binding.syntax.spell_field(&symbol.name),
            _ => symbol.name.to_string(),
        };
        let span = Span::new(span.start, span.end - PROBE_LETTER.len());
        let word = Completion {
            detail: detail(&symbol),
            documentation: symbol.documentation(),
            text: [&name, quote, suffix].concat(),
            leads_on: suffix == ".",
            ..Completion::new(&*symbol.name, kind_of(&symbol), span)
        };
        let opener = Span::new(tag.start.min(span.start), span.start);
        match binding.syntax.block_opened_by(&symbol, &before[opener.range()]) {
            Some(form) => blocks::write_out(&template.source, opener, &form, word),
            None => word,
        }
    };
    offers.into_iter().map(complete).collect()
}

fn kind_of(symbol: &Symbol) -> CompletionKind {
    match symbol.meaning {
        Meaning::Local(_) if symbol.declared_at.is_some() => CompletionKind::Local,
        Meaning::Field(_) => CompletionKind::Field,
        Meaning::Function(_) => CompletionKind::Function,
        Meaning::Partial => CompletionKind::Partial,
        // The engine's own names, such as `@index`.
        Meaning::Local(_) | Meaning::Keyword => CompletionKind::Keyword,
    }
}

fn detail(symbol: &Symbol) -> String {
    match &symbol.meaning {
        Meaning::Local(value) | Meaning::Field(value) => value.ty.to_string(),
        Meaning::Function(function) => function.to_string(),
        Meaning::Partial => "partial".to_owned(),
        Meaning::Keyword => String::new(),
    }
}
