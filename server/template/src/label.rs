//! How a preview shows what is not sent as text, such as a picture. Token counts skip these labels.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

/// Prints as `⟦media: image/png, 2 KB⟧`.
pub enum Label<'a> {
    /// Starts a message with this role.
    Role(&'a str),
    /// The place of the earlier messages.
    History,
    /// A place that the program fills, with its name.
    Section(&'a str),
    Media {
        url: &'a str,
        content_type: Option<&'a str>,
    },
    /// Text that the host drops, with the reason.
    Lost(&'a str),
}

/// The texts before, between and after the labels in `text`.
pub(crate) fn texts_between(text: &str) -> impl Iterator<Item = &str> {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("⟦(?:history|(?:role|section|media|lost): [^⟧]*)⟧")
            .expect("the pattern is valid")
    });
    LABEL.split(text)
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, detail) = match *self {
            Label::History => return f.write_str("⟦history⟧"),
            Label::Role(role) => ("role", role.to_owned()),
            Label::Section(name) => ("section", name.to_owned()),
            Label::Media { url, content_type } => ("media", describe_media(url, content_type)),
            Label::Lost(reason) => ("lost", reason.to_owned()),
        };
        write!(f, "⟦{kind}: {}⟧", detail.replace('⟧', "]"))
    }
}

/// The type, and then the address, or the size of a file that is written out in a `data:` URL.
fn describe_media(url: &str, content_type: Option<&str>) -> String {
    let is_data = url.get(.."data:".len()).is_some_and(|it| it.eq_ignore_ascii_case("data:"));
    let inline = is_data.then(|| url["data:".len()..].split_once(',')).flatten();
    let Some((header, content)) = inline else {
        return Vec::from_iter(content_type.into_iter().chain([url])).join(", ");
    };
    let bytes = match header.ends_with(";base64") {
        true => content.trim_end_matches('=').len() * 3 / 4,
        false => content.len().saturating_sub(2 * content.matches('%').count()),
    };
    let size = match bytes {
        1 => "1 byte".to_owned(),
        0..1000 => format!("{bytes} bytes"),
        _ => format!("{} KB", (bytes + 500) / 1000),
    };
    let content_type = content_type.or(header.split(';').next()).filter(|it| !it.is_empty());
    Vec::from_iter(content_type.into_iter().chain([&*size])).join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn media_shows_its_type_and_its_address_or_size() {
        let show = |url, content_type| Label::Media { url, content_type }.to_string();
        assert_eq!(show("a.png", None), "⟦media: a.png⟧");
        assert_eq!(show("a⟧", Some("image/png")), "⟦media: image/png, a]⟧");
        assert_eq!(show("data:image/gif;base64,AAAAAA==", None), "⟦media: image/gif, 4 bytes⟧");
        assert_eq!(show("data:,a%20b", None), "⟦media: 3 bytes⟧");
    }

    #[test]
    fn every_label_is_skipped_but_a_stand_in_is_not() {
        let media = Label::Media { url: "⟧", content_type: None };
        for label in [Label::Role("a"), Label::History, Label::Section(""), media, Label::Lost("a")]
        {
            let text = format!("a{label}⟦stand-in: b⟧");
            assert_eq!(Vec::from_iter(texts_between(&text)), ["a", "⟦stand-in: b⟧"]);
        }
    }
}
