//! White space control: the signs `-` and `+`, and the three options.

use base::source::Span;

use super::Input;
use super::lexer::is_space;
use super::tags::{Tag, TagKind};

const LINE_BREAKS: [&str; 3] = ["\r\n", "\n", "\r"];

/// What is left of the text between two tags. A tag is missing at each end of the file.
pub(super) fn trim(input: Input<'_>, gap: Span, before: Option<&Tag>, after: Option<&Tag>) -> Span {
    let options = input.syntax.options;
    let (text, is_nunjucks) = (input.slice(gap), input.syntax.is_nunjucks());
    let is_block = |kind| kind != TagKind::Output && !(is_nunjucks && kind == TagKind::Comment);
    let untrimmed = if is_nunjucks { TagKind::RawClose } else { TagKind::RawOpen };
    let text = match before.map(|tag| (tag.last_sign, tag.kind)) {
        Some((Some('-'), _)) => text.trim_start_matches(is_space),
        Some((None, kind)) if options.trim_blocks && is_block(kind) && kind != untrimmed => {
            LINE_BREAKS.iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text)
        }
        _ => text,
    };
    let start = gap.end - text.len();
    let text = match after.map(|tag| (tag.first_sign, tag.kind)) {
        Some((Some('-'), _)) => text.trim_end_matches(is_space),
        Some((None, kind))
            if options.lstrip_blocks
                && is_block(kind)
                && !(is_nunjucks && kind == TagKind::RawClose) =>
        {
            let bare = text.trim_end_matches(|c| is_space(c) && !matches!(c, '\r' | '\n'));
            let above = &input.text[..start + bare.len()];
            if above.is_empty() || above.ends_with(['\r', '\n']) { bare } else { text }
        }
        Some(_) => text,
        None => without_final_newline(input, text),
    };
    Span::new(start, start + text.len())
}

pub(super) fn without_final_newline<'a>(input: Input<'_>, text: &'a str) -> &'a str {
    if input.syntax.options.keep_trailing_newline {
        return text;
    }
    LINE_BREAKS.iter().find_map(|it| text.strip_suffix(it)).unwrap_or(text)
}
