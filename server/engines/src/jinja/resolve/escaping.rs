//! Tells which values `autoescape` may change.

use template::checker::may_hold_any;

use super::value::Value;

const ESCAPED_CHARACTERS: &str = "&<>\"'";

impl Value<'_> {
    pub(super) fn may_be_escaped(&self) -> bool {
        !self.is_verbatim && may_hold_any(self.ty(), ESCAPED_CHARACTERS)
    }

    pub(super) fn verbatim_if(mut self, is_verbatim: bool) -> Self {
        self.is_verbatim |= is_verbatim;
        self
    }
}

pub(super) fn is_harmless(text: &str) -> bool {
    !text.contains(|it| ESCAPED_CHARACTERS.contains(it))
}

/// Whether `autoescape` leaves alone what a built-in filter makes of `input`.
pub(super) fn gives_verbatim(filter: &str, input: &Value<'_>) -> bool {
    match filter {
        "safe" | "e" | "escape" | "forceescape" | "tojson" | "urlencode" | "urlize" | "xmlattr"
        | "filesizeformat" => true,
        // These print their arguments too.
        "default" | "d" | "format" => false,
        // It adds quotes.
        "dump" => false,
        _ => !input.may_be_escaped(),
    }
}
