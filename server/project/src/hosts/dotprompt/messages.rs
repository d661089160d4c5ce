//! Cuts the rendered text into messages, and those into parts, at the markers that helpers print.

use std::sync::LazyLock;

use base::limits::{Limit, MAX_MARKERS};
use base::source::{Edit, Span};
use engines::handlebars::is_space;
use regex::Regex;
use serde_json::{Map, Value, json};
use template::label::Label;
use template::output::{Message, Rendered};

use super::claims::pattern;

const START: &str = "<<<dotprompt:";
pub(super) const ROLE: &str = "<<<dotprompt:role:";
pub(super) const HISTORY: &str = "<<<dotprompt:history";
pub(super) const MEDIA: &str = "<<<dotprompt:media:";
pub(super) const SECTION: &str = "<<<dotprompt:section";
pub(super) const END: &str = ">>>";

/// What the package makes of one rendered text.
#[derive(Default)]
struct Conversation {
    messages: Vec<Message>,
    /// The messages as the package returns them.
    json: Vec<Value>,
    /// They turn the text into its preview, which has a label for each marker and no dropped blanks.
    labels: Vec<Edit>,
}

/// A marker, or the text between two.
struct Piece<'a> {
    span: Span,
    /// The text of the marker, without the characters that end it.
    text: &'a str,
}

/// Adds the messages to what the engine has printed.
pub(super) fn split(rendered: Rendered) -> Result<Rendered, Limit> {
    let Conversation { messages, json, .. } = Conversation::of(&rendered.text())?;
    Ok(Rendered { messages, json: Some(json.into()), ..rendered })
}

/// The same, with a label in the place of all that is not sent as text.
pub(super) fn split_and_label(rendered: Rendered) -> Result<Rendered, Limit> {
    let Conversation { messages, labels, .. } = Conversation::of(&rendered.text())?;
    let mut rendered = Rendered { messages, ..rendered };
    rendered.replace(&labels);
    for result in rendered.watched.iter_mut().filter(|it| it.contains(START)) {
        let alone = Rendered { bytes: result.clone().into_bytes(), ..Rendered::default() };
        *result = split_and_label(alone)?.text().into_owned();
    }
    Ok(rendered)
}

impl Conversation {
    fn of(text: &str) -> Result<Conversation, Limit> {
        static MARKER: LazyLock<Regex> =
            LazyLock::new(|| pattern(&format!("(?:{ROLE}[a-z]+|{HISTORY}){END}")));
        if memchr::memmem::find_iter(text.as_bytes(), START).count() > MAX_MARKERS {
            return Err(Limit::Markers);
        }
        let mut conversation = Conversation::default();
        let mut role = "user";
        for piece in conversation.pieces(text, 0, &MARKER) {
            let label = if let Some(name) = piece.text.strip_prefix(ROLE) {
                role = name;
                Label::Role(name)
            } else if piece.text.starts_with(HISTORY) {
                role = "model";
                Label::History
            } else {
                conversation.add_message(role, &piece);
                continue;
            };
            // Text that merely starts like a marker passes for one, and is lost.
            let is_marker = piece.text.len() < piece.span.len();
            let label = if is_marker { label } else { Label::Lost("text after a broken marker") };
            conversation.label(piece.span, &label);
        }
        conversation.labels.sort_by_key(|edit| edit.span);
        Ok(conversation)
    }

    fn add_message(&mut self, role: &str, message: &Piece<'_>) {
        static MARKER: LazyLock<Regex> = LazyLock::new(|| {
            pattern(&format!(r"(?:{MEDIA}url|{SECTION})[^\r\n\u2028\u2029]*?{END}"))
        });
        let pieces = self.pieces(message.text, message.span.start, &MARKER);
        let parts: Vec<Value> = pieces.iter().map(|piece| self.part(piece)).collect();
        self.messages.push(Message { role: role.to_owned(), output: message.span });
        self.json.push(json!({ "role": role, "content": parts }));
    }

    fn part(&mut self, piece: &Piece<'_>) -> Value {
        let mut words = piece.text.split(' ').skip(1);
        let (first, second) = (words.next(), words.next().filter(|word| !word.is_empty()));
        let field = |key: &str, word: Option<&str>| Some((key.to_owned(), Value::from(word?)));
        if piece.text.starts_with(MEDIA) {
            let url = first.unwrap_or_default();
            self.label(piece.span, &Label::Media { url, content_type: second });
            let fields = field("url", first).into_iter().chain(field("contentType", second));
            json!({ "media": Map::from_iter(fields) })
        } else if piece.text.starts_with(SECTION) {
            self.label(piece.span, &Label::Section(first.unwrap_or_default()));
            let mut fields = Map::from_iter(field("purpose", first));
            fields.insert("pending".to_owned(), true.into());
            json!({ "metadata": fields })
        } else {
            json!({ "text": piece.text })
        }
    }

    /// Cuts `text`, which starts at `offset`, at each `marker`. Blank pieces are dropped.
    fn pieces<'a>(&mut self, text: &'a str, offset: usize, marker: &Regex) -> Vec<Piece<'a>> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        let mut cut = |end: usize, unread: usize| {
            let span = Span::new(offset + start, offset + end);
            match &text[start..end - unread] {
                "" => {}
                blank if blank.chars().all(is_space) => {
                    self.labels.push(Edit { span, text: String::new() });
                }
                text => pieces.push(Piece { span, text }),
            }
            start = end;
        };
        for found in marker.find_iter(text) {
            cut(found.start(), 0);
            cut(found.end(), END.len());
        }
        cut(text.len(), 0);
        pieces
    }

    fn label(&mut self, span: Span, label: &Label<'_>) {
        self.labels.push(Edit { span, text: label.to_string() });
    }
}
