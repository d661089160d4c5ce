//! The second half of a message, which says what to do.

use crate::finding::{Finding, Fix};
use crate::limits::MAX_LISTED_NAMES;
use crate::source::Span;
use crate::suggest;

pub struct Advice {
    text: String,
    fix: Option<Fix>,
}

impl Advice {
    pub fn new(text: impl Into<String>) -> Advice {
        Advice { text: text.into(), fix: None }
    }

    pub fn with_fix(self, fix: Fix) -> Advice {
        Advice { fix: Some(fix), ..self }
    }

    /// Explains why, and gives the text to write at `span`.
    pub fn respell(reason: &str, span: Span, text: &str) -> Advice {
        Advice::new(format!("{reason}: write `{text}`")).with_fix(Fix::replace(span, text))
    }

    /// Suggests the one of `known` that `wrong` is a misspelling of.
    pub fn nearest<'a>(
        wrong: &str,
        span: Span,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Option<Advice> {
        let near = suggest::nearest(wrong, known)?;
        let is_bare = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_-/@.".contains(c));
        // Quotes and brackets are the syntax's business, so a name that needs them gets no fix.
        let fix = (is_bare(near.name) && span.len() == wrong.len())
            .then(|| Fix::replace(span, near.name).certain_if(near.is_certain));
        Some(Advice { text: format!("did you mean `{}`?", near.name), fix })
    }

    /// Suggests the nearest name, or else lists them all if they are few.
    pub fn one_of<'a>(
        wrong: &str,
        span: Span,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Option<Advice> {
        Advice::nearest(wrong, span, known.clone()).or_else(|| {
            let names: Vec<String> =
                known.take(MAX_LISTED_NAMES + 1).map(|name| format!("`{name}`")).collect();
            match names.as_slice() {
                [] => None,
                [only] => Some(Advice::new(format!("there is only {only}"))),
                [others @ .., last] => (names.len() <= MAX_LISTED_NAMES)
                    .then(|| Advice::new(format!("there are {} and {last}", others.join(", ")))),
            }
        })
    }

    /// The author may have meant what is written.
    pub fn doubted_if(self, is_in_doubt: bool) -> Advice {
        let doubt = |fix: Fix| Fix { is_certain: fix.is_certain && !is_in_doubt, ..fix };
        Advice { fix: self.fix.map(doubt), ..self }
    }

    /// What its fix writes.
    pub fn replacement(&self) -> Option<&str> {
        Some(&self.fix.as_ref()?.edits.first()?.text)
    }

    /// The author can have meant nothing else.
    pub fn certain(self) -> Advice {
        Advice { fix: self.fix.map(|fix| fix.certain_if(true)), ..self }
    }
}

impl Finding {
    pub fn advised(mut self, advice: impl Into<Option<Advice>>) -> Finding {
        if let Some(Advice { text, fix }) = advice.into() {
            self.message = format!("{}; {text}", self.message);
            self.fixes.extend(fix);
        }
        self
    }
}
