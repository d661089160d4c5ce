//! Makes a whole block of the word that opens it, in the style in which its tag was begun.

use std::sync::Arc;

use base::source::{Edit, Source, Span};
use template::assist::{Completion, STOP};
use template::notation::BlockForm;

/// The marks with which a tag trims or keeps the white space beside it.
const TRIM_MARKS: [char; 3] = ['~', '-', '+'];

/// `opener` is the start of the tag, up to the `word`.
pub(super) fn write_out(
    source: &Arc<Source>,
    opener: Span,
    form: &BlockForm,
    word: Completion,
) -> Completion {
    let has_space = source.text()[word.span.end..].starts_with(' ');
    let space = if has_space || form.arguments.is_empty() { "" } else { " " };
    let snippet = snippet(source, opener, form, &word);
    Completion { text: [&word.text, space].concat(), snippet, ..word }
}

/// Gives nothing if the tag has arguments already, since then only its word is being changed.
fn snippet(
    source: &Arc<Source>,
    opener: Span,
    form: &BlockForm,
    word: &Completion,
) -> Option<Edit> {
    let (text, place) = (source.text(), source.at(opener));
    let is_inside_string = source.map().is_some();
    // The string may need escapes, or its program may have other delimiters.
    if is_inside_string && (form.arguments.contains('"') || place.in_file().text() != place.text())
    {
        return None;
    }
    let rest = text[word.span.end..].split(['\r', '\n']).next()?;
    let (mark, beyond) = end_of_tag(rest, form.closer)?;
    let is_padded = place.text().ends_with(' ') || rest.starts_with(' ') && !mark.is_empty();
    let tag_end = [if is_padded { " " } else { "" }, mark, form.closer].concat();

    let line_start = text[..opener.start].rsplit(['\r', '\n']).next()?;
    let stands_alone = line_start.trim().is_empty() && beyond.trim().is_empty();
    let gap = if stands_alone && !is_inside_string { "\n" } else { "" };
    let (name, closing) = (&word.text, &form.closing);
    let arguments = form.arguments.replace('$', &STOP.to_string());
    Some(Edit {
        span: Span::new(word.span.start, word.span.end + rest.len() - beyond.len()),
        text: format!("{name}{arguments}{tag_end}{gap}{STOP}{gap}{closing}{tag_end}"),
    })
}

/// The trim mark in what is written of the tag's end, and the text beyond that end.
fn end_of_tag<'a>(rest: &'a str, closer: &str) -> Option<(&'a str, &'a str)> {
    let marked = rest.trim_start();
    let unmarked = marked.strip_prefix(TRIM_MARKS).unwrap_or(marked);
    // An editor may have added just one brace of its own.
    let beyond = unmarked.strip_prefix(closer).or_else(|| unmarked.strip_prefix('}'));
    let beyond = beyond.or(marked.is_empty().then_some(marked))?;
    Some((marked.strip_suffix(unmarked)?, beyond))
}
