//! Git converts line ends between LF and CRLF, in both directions, so they are no sign of an edit.
//! Nor is the byte order mark that some editors add or drop.

use base::source::{BOM, without_bom};

pub(super) fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n")
}

pub(super) fn with_crlf(text: &str) -> String {
    with_lf(text).replace('\n', "\r\n")
}

pub(super) fn are_alike(one: &str, other: &str) -> bool {
    with_lf(without_bom(one)) == with_lf(without_bom(other))
}

/// Gives `text` the line ends of `model`, or LF if that has none, and its byte order mark.
pub(super) fn like(model: &str, text: &str) -> String {
    let mark = if model.starts_with(BOM) { BOM.to_string() } else { String::new() };
    let text = &format!("{mark}{}", without_bom(text));
    let counts = |text: &str| {
        let crlf = text.matches("\r\n").count();
        (text.matches('\n').count() - crlf, crlf)
    };
    match (counts(model), counts(text)) {
        _ if are_alike(model, text) => model.to_owned(),
        // Git never leaves both kinds in a file that it converts, so these came from the model.
        ((1.., 1..), (1.., 1..)) => text.to_owned(),
        ((lf, crlf), _) if crlf > lf => with_crlf(text),
        _ => with_lf(text),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_text_takes_the_line_ends_of_its_model() {
        for (model, text, expected) in [
            ("a\n", "a\r\nb\r\nc\n", "a\nb\nc\n"),
            ("a\r\n", "a\nb\r\n", "a\r\nb\r\n"),
            ("", "a\r\nb\rc", "a\nb\rc"),
            ("a\r\nb\n", "a\r\nb\r\n", "a\r\nb\n"),
            ("a\r\nb\n", "a\r\nc\n", "a\r\nc\n"),
            ("a\r\nb\r\nc\n", "a\nb\n", "a\r\nb\r\n"),
        ] {
            assert_eq!(super::like(model, text), expected);
        }
    }
}
