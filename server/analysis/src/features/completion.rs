//! Completion: types a letter at the cursor, and asks the checker what that name could be.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use crate::checker::{Meaning, Probe, Purpose, Symbol};
use crate::source::{Source, Span};
use crate::syntax::Template;
use crate::workspace::Snapshot;

#[derive(Debug)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// The type or signature.
    pub detail: String,
    /// Markdown.
    pub documentation: Option<String>,
    /// What `text` replaces. It is on the cursor's line, and holds the cursor.
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CompletionKind {
    Local,
    Field,
    Function,
    Partial,
    Keyword,
}

const PROBE_LETTER: &str = "x";
/// A few callers show what a partial can see.
const MOST_CALLERS: usize = 8;

impl Snapshot {
    /// What can be written at `offset`, the likeliest first.
    pub fn complete(&self, path: &Path, offset: usize) -> Vec<Completion> {
        let (path, offset) = self.template_at(path, offset);
        let path = path.as_path();
        let Some(setup) = self.setup_by_path(path) else {
            let companion =
                self.companion_host(path).and_then(|host| Some((host, self.source(path).ok()?)));
            return companion
                .map_or(Vec::new(), |(host, it)| host.complete_in_companion(it.text(), offset));
        };
        let Some(source) = setup.text.clone().or_else(|| self.source(path).ok()) else {
            return Vec::new();
        };
        let Some((before, after)) = source.text().split_at_checked(offset) else {
            return Vec::new();
        };
        let typed = Source::new(path, [before, PROBE_LETTER, after].concat());
        let earlier = self.last_parse(&setup.syntax, path);
        let typed = Arc::new(Template::parse(&*setup.syntax, typed, earlier.as_deref()));
        if typed.outline.tag_at(offset).is_none() {
            return Vec::new();
        }

        let probe = Probe { template: typed, offset };
        let roots = self.roots_of(path);
        let roots = roots.iter().take(MOST_CALLERS);
        let offers = roots.flat_map(|root| self.facts(root, Purpose::Completion(&probe)).offers);
        let mut offers: Vec<(Span, Symbol)> = offers.collect();
        offers.sort_by_key(|(_, symbol)| (symbol.unfilled.is_some(), CompletionKind::of(symbol)));

        let mut seen = HashSet::new();
        offers.retain(|(span, symbol)| {
            let is_on_one_line = !probe.template.source.text()[span.range()].contains(['\n', '\r']);
            is_on_one_line && seen.insert((symbol.name.clone(), CompletionKind::of(symbol)))
        });
        let complete = |(span, symbol): (Span, Symbol)| Completion {
            label: symbol.name.to_string(),
            kind: CompletionKind::of(&symbol),
            detail: detail(&symbol),
            documentation: symbol.documentation(),
            span: source.span_in_file(Span::new(span.start, span.end - PROBE_LETTER.len())),
            text: match symbol.meaning {
                Meaning::Field(_) => setup.syntax.spell_field(&symbol.name),
                _ => symbol.name.to_string(),
            } + setup
                .syntax
                .completion_suffix(&symbol, &probe.template.source.text()[span.end..]),
        };
        offers.into_iter().map(complete).collect()
    }
}

impl CompletionKind {
    fn of(symbol: &Symbol) -> CompletionKind {
        match symbol.meaning {
            Meaning::Local(_) if symbol.declared_at.is_some() => CompletionKind::Local,
            Meaning::Field(_) => CompletionKind::Field,
            Meaning::Function(_) => CompletionKind::Function,
            Meaning::Partial => CompletionKind::Partial,
            // The engine's own names, such as `@index`.
            Meaning::Local(_) | Meaning::Keyword => CompletionKind::Keyword,
        }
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
