//! Takes places in files, asks a feature about the template there, and gives places in files.
//!
//! A function that gives `None` for a file says that the file is not ours.

use std::path::Path;

use base::source::{Edit, Location, Span};
use db::Snapshot;
use project::claims::companion_host;
use template::assist::{Completion, Hover};

use crate::cursor::{Bound, is_ours};
use crate::structure::{Fold, Section};
use crate::{
    Highlight, Signature, TokenCount, calls, completion, navigation, occurrences, structure,
    token_counts,
};

/// What can be written at `offset`, the likeliest first.
pub fn complete(snapshot: &Snapshot, file: &Path, offset: usize) -> Vec<Completion> {
    if let Some(completions) = crate::settings::complete(snapshot, file, offset) {
        return completions;
    }
    let Some((bound, inner)) = Bound::at(snapshot, file, offset) else {
        let companion = companion_host(snapshot, file).zip(snapshot.source(file).ok());
        return companion
            .map_or(Vec::new(), |(host, it)| host.complete_in_companion(it.text(), offset));
    };
    let completions = completion::complete(snapshot, &bound, inner).into_iter();
    let source = &bound.template.source;
    let spell = |it: Completion| {
        let (span, mut text) = (in_file(&bound, it.span), it.text);
        if let Some(map) = source.map().filter(|_| text.contains(['"', '\'', '`', '\\', '\n'])) {
            let mut edits = map.spell(source.text(), &[Edit { span: it.span, text }])?;
            text = edits.pop().filter(|(_, edit)| edit.span == span)?.1.text;
        }
        let snippet = it.snippet.map(|it| Edit { span: in_file(&bound, it.span), ..it });
        // The cursor may stand inside an escape or an indent, which is no place in the template.
        span.covers(Span::empty(offset)).then_some(Completion { span, text, snippet, ..it })
    };
    completions.filter_map(spell).collect()
}

pub fn hover(snapshot: &Snapshot, file: &Path, offset: usize) -> Option<Hover> {
    if let Some(hover) = crate::settings::hover(snapshot, file, offset) {
        return Some(hover);
    }
    let Some((bound, inner)) = Bound::at(snapshot, file, offset) else {
        let Some(host) = companion_host(snapshot, file) else {
            return calls::hover(snapshot, file, offset);
        };
        return host.hover_in_companion(snapshot.source(file).ok()?.text(), offset);
    };
    let hover = crate::hover::hover(snapshot, &bound, inner)?;
    Some(Hover { span: in_file(&bound, hover.span), ..hover })
}

/// The signature of the innermost call around `offset`.
pub fn signature(snapshot: &Snapshot, file: &Path, offset: usize) -> Option<Signature> {
    let (bound, inner) = Bound::at(snapshot, file, offset)?;
    crate::signature::signature(&bound.references(snapshot), inner)
}

/// Where the name at `offset` is declared. In a partial, each caller may give it another meaning.
pub fn definitions(snapshot: &Snapshot, file: &Path, offset: usize) -> Option<Vec<Location>> {
    let Some((bound, inner)) = Bound::at(snapshot, file, offset) else {
        return calls::definitions(snapshot, file, offset).map(in_files);
    };
    Some(in_files(navigation::definitions(snapshot, bound.id(), inner)))
}

/// Every use in the project of the name at `offset`, which may also be a key in a schema, a sample
/// or a render call.
pub fn references(
    snapshot: &Snapshot,
    file: &Path,
    offset: usize,
    with_declarations: bool,
) -> Option<Vec<Location>> {
    let (id, inner) = match Bound::at(snapshot, file, offset) {
        Some((bound, inner)) => (bound.id().clone(), inner),
        None if program::has_reader(file) => {
            let reader = calls::readers_of_key(snapshot, file, offset).into_iter().next()?;
            (reader.id().clone(), reader.span.start)
        }
        None => (file.into(), offset),
    };
    navigation::references(snapshot, &id, inner, with_declarations).map(in_files)
}

/// The other uses in the file of the name at `offset`, or else the tags of the block there.
pub fn related_spans(snapshot: &Snapshot, file: &Path, offset: usize) -> Option<Vec<Span>> {
    let (bound, inner) = Bound::at(snapshot, file, offset)?;
    let spans = navigation::related_spans(snapshot, &bound, inner).into_iter();
    let spans = Vec::from_iter(spans.filter_map(|span| bound.span_in(file, span)));
    (!spans.is_empty() || is_ours(snapshot, file)).then_some(spans)
}

/// The name at `offset`, or the reason why it cannot be renamed. `None` if there is no name.
pub fn renamable(snapshot: &Snapshot, file: &Path, offset: usize) -> Option<Result<Span, String>> {
    is_ours(snapshot, file).then_some(())?;
    let (bound, inner) = Bound::at(snapshot, file, offset)?;
    Some(crate::rename::renamable(snapshot, bound.id(), inner)?.map(|span| in_file(&bound, span)))
}

/// The spans to colour, in source order. No span overlaps another or a line end.
pub fn highlights(snapshot: &Snapshot, file: &Path) -> Option<Vec<(Span, Highlight)>> {
    is_ours(snapshot, file).then_some(())?;
    let mut all = Vec::new();
    for bound in Bound::distinct_in(snapshot, file) {
        let own = crate::highlights::highlights(snapshot, &bound).into_iter();
        // One line of a template may be folded over several in the file.
        let first_line = |span| {
            let place = bound.template.source.at(span).in_file();
            let length = place.text().find(['\r', '\n']).unwrap_or(place.span.len());
            Span::new(place.span.start, place.span.start + length)
        };
        all.extend(own.map(|(span, highlight)| (first_line(span), highlight)));
    }
    all.sort_by_key(|(span, _)| *span);
    Some(all)
}

/// The outermost sections.
pub fn sections(snapshot: &Snapshot, file: &Path) -> Option<Vec<Section>> {
    is_ours(snapshot, file).then_some(())?;
    let mut all = Vec::new();
    for bound in Bound::distinct_in(snapshot, file) {
        let mut own = structure::sections(&bound.template);
        let mut pending = Vec::from_iter(&mut own);
        while let Some(Section { head, span, children, .. }) = pending.pop() {
            (*head, *span) = (in_file(&bound, *head), in_file(&bound, *span));
            pending.extend(children);
        }
        all.extend(own);
    }
    all.sort_by_key(|section| section.span);
    Some(all)
}

/// Each branch of a block, comment and heading that has more than one line.
pub fn folds(snapshot: &Snapshot, file: &Path) -> Option<Vec<Fold>> {
    is_ours(snapshot, file).then_some(())?;
    let mut all = Vec::new();
    for bound in Bound::distinct_in(snapshot, file) {
        let lines = |span| {
            let Location { source, span } = bound.template.source.at(span).in_file();
            (source.lines().line_of(span.start), source.lines().line_of(span.end))
        };
        all.extend(structure::folds(&bound.template, lines));
    }
    all.sort_by_key(|fold| (fold.first_line, std::cmp::Reverse(fold.last_line)));
    snapshot.source(file).is_ok().then_some(all)
}

/// The token count of each template in the file that renders. A partial counts what it adds to a caller.
pub fn token_totals(snapshot: &Snapshot, file: &Path) -> Vec<TokenCount> {
    let total = |bound: Bound| {
        let total = token_counts::total(snapshot, &bound)?;
        Some(TokenCount { span: bound.start_in(file)?, ..total })
    };
    Bound::distinct_in(snapshot, file).into_iter().filter_map(total).collect()
}

/// The token count of each block and partial call that opens `within` this span and is reached. One
/// that runs several times counts them all.
pub fn token_parts(snapshot: &Snapshot, file: &Path, within: Span) -> Vec<TokenCount> {
    let mut counts = Vec::new();
    for bound in Bound::distinct_in(snapshot, file) {
        let is_shown =
            |tag| bound.span_in(file, tag).is_some_and(|it| within.covers(Span::empty(it.end)));
        let own = token_counts::parts(snapshot, &bound, is_shown).into_iter();
        counts.extend(own.map(|count| TokenCount { span: in_file(&bound, count.span), ..count }));
    }
    counts
}

fn in_file(bound: &Bound, span: Span) -> Span {
    bound.template.source.at(span).in_file().span
}

fn in_files(places: Vec<Location>) -> Vec<Location> {
    let mut places = places.iter().map(Location::in_file).collect();
    occurrences::sort(&mut places);
    places
}
