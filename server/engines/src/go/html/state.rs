//! Where in an HTML document `html/template` takes a piece of the template to be.

/// The default is ordinary text, in which a template starts and must end.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(in crate::go) struct State {
    pub(super) place: Place,
    pub(super) element: Element,
    pub(super) attribute: Attribute,
    /// It is set inside the value of an attribute, and only there.
    pub(super) quote: Option<Quote>,
    pub(super) url: UrlPart,
    pub(super) slash: Slash,
    /// For each `${` of a script that is open, the number of `{` that are open inside it.
    pub(super) braces: Vec<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Place {
    #[default]
    Text,
    Comment,
    /// Inside a tag, between its attributes.
    Tag,
    Name,
    AfterName,
    BeforeValue,
    Value,
    Url,
    Srcset,
    /// The `content` of a `meta`, and the address in it.
    Meta,
    MetaUrl,
    /// The content of a `title` or a `textarea`, which holds no tags.
    RawText,
    Script(Code),
    Style(Code),
}

/// A place in JavaScript or CSS.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Code {
    Plain,
    /// A string or a regular expression, with the character that ends it.
    Literal(u8),
    /// The argument of CSS's `url(`, with the quote or the parenthesis that ends it.
    Address(u8),
    BlockComment,
    /// With the mark that starts it.
    LineComment(&'static str),
}

/// The elements that have rules of their own.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Element {
    #[default]
    Other,
    Script,
    Style,
    Textarea,
    Title,
    Meta,
}

/// What the value of an attribute holds, going by its name.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Attribute {
    #[default]
    Plain,
    Url,
    Srcset,
    Script,
    Style,
    ScriptType,
    MetaContent,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Quote {
    Mark(u8),
    /// A space or the end of the tag ends the value.
    Bare,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum UrlPart {
    #[default]
    Start,
    Path,
    Query,
    /// It depends on the branch that was taken.
    Either,
}

/// What a `/` would be in a script.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Slash {
    #[default]
    Pattern,
    Division,
    Either,
}

const URL_ATTRIBUTES: &str = "action archive background cite classid codebase data formaction href \
                              icon longdesc manifest poster profile usemap xmlns";

impl State {
    pub(super) fn at(place: Place, element: Element) -> State {
        State { place, element, ..State::default() }
    }

    pub(super) fn is_comment(&self) -> bool {
        use Code::{BlockComment, LineComment};
        matches!(
            self.place,
            Place::Comment
                | Place::Script(BlockComment | LineComment(_))
                | Place::Style(BlockComment | LineComment(_))
        )
    }

    /// The state once something is printed here. In a tag, that starts a name or a value.
    pub(super) fn before_output(mut self) -> State {
        match self.place {
            Place::Tag | Place::AfterName => self.place = Place::Name,
            Place::BeforeValue => {
                (self.place, self.quote) = (self.attribute.start(), Some(Quote::Bare))
            }
            _ => return self,
        }
        State { attribute: Attribute::Plain, ..self }
    }

    /// The state after either of two branches, if Go accepts the pair.
    pub(super) fn either(&self, other: &State) -> Option<State> {
        let merged = |a: &State, b: &State| match a {
            _ if a == b => Some(a.clone()),
            _ if *b == (State { url: b.url, ..a.clone() }) => {
                Some(State { url: UrlPart::Either, ..a.clone() })
            }
            _ if *b == (State { slash: b.slash, ..a.clone() }) => {
                Some(State { slash: Slash::Either, ..a.clone() })
            }
            _ => None,
        };
        merged(self, other)
            .or_else(|| merged(&self.clone().before_output(), &other.clone().before_output()))
    }

    /// The place in a sentence, after "in".
    pub(super) fn describe(&self) -> String {
        match self.place {
            Place::Text => "text".to_owned(),
            Place::Comment => "a comment".to_owned(),
            _ if self.quote.is_some() => "the value of an attribute".to_owned(),
            Place::Script(Code::Literal(_)) => "a string of a `<script>`".to_owned(),
            Place::RawText | Place::Script(_) | Place::Style(_) => {
                format!("a `<{}>`", self.element.closing_name().unwrap_or_default())
            }
            _ => "a tag".to_owned(),
        }
    }
}

impl Element {
    pub(super) const COUNT: usize = Element::Meta as usize + 1;

    pub(super) fn named(name: &str) -> Element {
        match &*name.to_ascii_lowercase() {
            "script" => Element::Script,
            "style" => Element::Style,
            "textarea" => Element::Textarea,
            "title" => Element::Title,
            "meta" => Element::Meta,
            _ => Element::Other,
        }
    }

    /// The name after `</` that ends the element wherever it stands. For `meta`, Go looks for an empty one.
    pub(super) fn closing_name(self) -> Option<&'static str> {
        match self {
            Element::Other => None,
            Element::Script => Some("script"),
            Element::Style => Some("style"),
            Element::Textarea => Some("textarea"),
            Element::Title => Some("title"),
            Element::Meta => Some(""),
        }
    }

    /// The state after the `>` of its opening tag.
    pub(super) fn content(self) -> State {
        match self {
            Element::Other | Element::Meta => State::default(),
            Element::Script => State::at(Place::Script(Code::Plain), self),
            Element::Style => State::at(Place::Style(Code::Plain), self),
            Element::Textarea | Element::Title => State::at(Place::RawText, self),
        }
    }
}

impl Attribute {
    pub(super) fn named(name: &str, element: Element) -> Attribute {
        let name = name.to_lowercase();
        let short = match (element, &*name, name.strip_prefix("data-"), name.split_once(':')) {
            (Element::Script, "type", ..) => return Attribute::ScriptType,
            (Element::Meta, "content", ..) => return Attribute::MetaContent,
            (.., Some(short), _) => short,
            (.., Some(("xmlns", _))) => return Attribute::Url,
            (.., Some((_, short))) => short,
            _ => &name,
        };
        match short {
            "style" => Attribute::Style,
            "srcset" => Attribute::Srcset,
            "srcdoc" | "srclang" => Attribute::Plain,
            _ if short.starts_with("on") => Attribute::Script,
            _ if is_among(URL_ATTRIBUTES, short)
                || ["src", "uri", "url"].iter().any(|it| short.contains(it)) =>
            {
                Attribute::Url
            }
            _ => Attribute::Plain,
        }
    }

    /// Where its value starts.
    pub(super) fn start(self) -> Place {
        match self {
            Attribute::Plain | Attribute::ScriptType => Place::Value,
            Attribute::Url => Place::Url,
            Attribute::Srcset => Place::Srcset,
            Attribute::Script => Place::Script(Code::Plain),
            Attribute::Style => Place::Style(Code::Plain),
            Attribute::MetaContent => Place::Meta,
        }
    }
}

/// White space, as HTML and CSS have it.
pub(super) const SPACES: [char; 5] = [' ', '\t', '\n', '\x0c', '\r'];

/// `words` has a space between each two.
pub(super) fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

pub(super) fn starts_with_any_case(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start))
}
