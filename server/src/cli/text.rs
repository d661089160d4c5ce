//! Makes text fit for a terminal.

use base::limits::MAX_MESSAGE_CHARS;

/// Replaces the characters that would steer a terminal, start a line or reorder the text.
pub(super) fn harmless(text: &str) -> String {
    const CONTROL_PICTURES: u32 = 0x2400;
    let replace = |character: char| match character {
        '\t' => Some('\t'),
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + u32::from(character)),
        '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => None,
        _ => Some(character),
    };
    text.chars().map(|it| replace(it).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// The same for a message that may quote any amount of the user's text.
pub(super) fn short_and_harmless(message: &str) -> String {
    match message.char_indices().nth(MAX_MESSAGE_CHARS) {
        Some((end, _)) => harmless(&message[..end]) + "…",
        None => harmless(message),
    }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
