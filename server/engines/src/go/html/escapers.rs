//! What `html/template` does to a printed value, which depends on where it is printed.

use std::io::Write;

use super::state::{Attribute, Element, Place, Quote, SPACES, State, UrlPart, is_among};

/// One step of the escaping of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::go) enum Escaper {
    Html,
    /// For the value of an attribute that has no quotes.
    BareValue,
    AttributeName,
    /// Lets only the schemes of the web and of mail through.
    Scheme,
    UrlPath,
    UrlQuery,
    Srcset,
    /// A value in a comment goes with the comment.
    Nothing,
    /// For JavaScript and CSS, where a preview shows a stand-in.
    Code,
}

/// What Go replaces in a value that is printed in text.
pub(in crate::go) const ESCAPED_CHARACTERS: &str = "<>&\"'+\0";

/// What Go prints in place of a value that it takes for unsafe.
const REFUSED: &str = "ZgotmplZ";

/// The names of attributes that no value may supply, besides those that hold an address or code.
const SENSITIVE_ATTRIBUTES: &str = "async challenge charset content crossorigin defer enctype form \
    formenctype formmethod formnovalidate keytype language method novalidate pattern rel sandbox srcdoc type value";

/// The steps for a value that is printed in `state`. With `None`, Go cannot tell.
pub(super) fn for_state(state: &State) -> Option<Vec<Escaper>> {
    let mut steps = match (state.place, state.url) {
        _ if state.is_comment() => vec![Escaper::Nothing],
        (Place::Text | Place::RawText, _) => vec![Escaper::Html],
        (Place::Name, _) => vec![Escaper::AttributeName],
        (Place::Url, UrlPart::Start) => vec![Escaper::Scheme, Escaper::UrlPath],
        (Place::Url, UrlPart::Path) => vec![Escaper::UrlPath],
        (Place::Url, UrlPart::Query) => vec![Escaper::UrlQuery],
        (Place::Url, UrlPart::Either) => return None,
        (Place::MetaUrl, _) => vec![Escaper::Scheme],
        (Place::Srcset, _) => vec![Escaper::Srcset],
        (Place::Script(_) | Place::Style(_), _) => vec![Escaper::Code],
        _ => Vec::new(),
    };
    steps.extend(
        state.quote.map(|it| if it == Quote::Bare { Escaper::BareValue } else { Escaper::Html }),
    );
    Some(steps)
}

impl Escaper {
    /// Whether Go leaves this step to `html` or `urlquery` where a pipeline ends in that `function`.
    pub(in crate::go) fn yields_to(self, function: &str) -> bool {
        matches!(
            (self, function),
            (Escaper::Html, "html") | (Escaper::UrlPath | Escaper::UrlQuery, "urlquery")
        )
    }

    pub(in crate::go) fn apply(self, text: &[u8]) -> Vec<u8> {
        match self {
            Escaper::BareValue if text.is_empty() => REFUSED.into(),
            Escaper::Html | Escaper::BareValue => with_entities(text, self == Escaper::BareValue),
            Escaper::AttributeName => attribute_name(text).into(),
            Escaper::Scheme if !has_safe_scheme(text) => format!("#{REFUSED}").into(),
            Escaper::Scheme | Escaper::Code => text.to_vec(),
            Escaper::UrlPath | Escaper::UrlQuery => percent_encoded(text, self == Escaper::UrlPath),
            Escaper::Srcset => {
                Vec::from_iter(text.split(|it| *it == b',').map(image_source)).join(&b',')
            }
            Escaper::Nothing => Vec::new(),
        }
    }
}

fn with_entities(text: &[u8], is_bare: bool) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            let number = u32::from(character);
            // Writing to a vector cannot fail.
            _ = match character {
                '<' => write!(out, "&lt;"),
                '>' => write!(out, "&gt;"),
                '&' => write!(out, "&amp;"),
                '"' | '\'' | '+' => write!(out, "&#{number};"),
                '\0' if is_bare => write!(out, "&#xfffd;"),
                '\0' => write!(out, "\u{fffd}"),
                '\t'..='\r' | ' ' | '=' | '`' if is_bare => write!(out, "&#{number};"),
                '\u{fdd0}'..='\u{fdef}' | '\u{fff0}'..='\u{ffff}' if is_bare => {
                    write!(out, "&#x{number:x};")
                }
                _ => out.write_all(character.encode_utf8(&mut [0; 4]).as_bytes()),
            };
        }
        match is_bare {
            true => out.extend(b"&#xfffd;".repeat(chunk.invalid().len())),
            false => out.extend(chunk.invalid()),
        }
    }
    out
}

fn attribute_name(text: &[u8]) -> String {
    let name = String::from_utf8_lossy(text).to_lowercase();
    let is_safe = !name.is_empty()
        && name.bytes().all(|it| it.is_ascii_alphanumeric())
        && Attribute::named(&name, Element::Other) == Attribute::Plain
        && !is_among(SENSITIVE_ATTRIBUTES, &name);
    if is_safe { name } else { REFUSED.to_owned() }
}

fn has_safe_scheme(url: &[u8]) -> bool {
    let scheme = url.iter().position(|it| *it == b':').map(|end| &url[..end]);
    scheme.is_none_or(|scheme| {
        scheme.contains(&b'/')
            || ["http", "https", "mailto"]
                .iter()
                .any(|it| scheme.eq_ignore_ascii_case(it.as_bytes()))
    })
}

/// A whole address `keeps_structure`: its punctuation, and what is encoded already.
fn percent_encoded(text: &[u8], keeps_structure: bool) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    for (at, &byte) in text.iter().enumerate() {
        let is_encoded = || {
            byte == b'%'
                && text.get(at + 1..at + 3).is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit))
        };
        let is_structure = || b"!#$&*+,/:;=?@[]".contains(&byte) || is_encoded();
        if byte.is_ascii_alphanumeric()
            || b"-._~".contains(&byte)
            || keeps_structure && is_structure()
        {
            out.push(byte);
        } else {
            out.extend(format!("%{byte:02x}").bytes());
        }
    }
    out
}

/// One item of a `srcset`: an address, and then a size in plain words.
fn image_source(item: &[u8]) -> Vec<u8> {
    let is_space = |byte: &u8| SPACES.contains(&char::from(*byte));
    let (indent, rest) = item.split_at(item.iter().take_while(|it| is_space(it)).count());
    let (url, size) = rest.split_at(rest.iter().position(is_space).unwrap_or(rest.len()));
    match has_safe_scheme(url) && size.iter().all(|it| is_space(it) || it.is_ascii_alphanumeric()) {
        true => [indent, &percent_encoded(url, true), size].concat(),
        false => format!("#{REFUSED}").into(),
    }
}
