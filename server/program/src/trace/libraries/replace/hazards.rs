//! The values in which `replace` reads patterns, such as JavaScript's `$&`.

use base::limits::MAX_BLIND_HOPS;

use crate::code::{Language, Name, Place};
use crate::trace::events::Event;
use crate::trace::results::{NamedValue, ValueHazard};
use crate::trace::tracer::Tracer;
use crate::trace::value::{Origin, Value};

/// A value with one of these words in its name may well hold code, a path or a price.
const FREE_TEXT: &[&str] = &[
    "body",
    "code",
    "command",
    "content",
    "context",
    "diff",
    "document",
    "history",
    "input",
    "message",
    "output",
    "patch",
    "query",
    "question",
    "script",
    "snippet",
    "text",
    "transcript",
];

pub(in crate::trace) struct Hazard<'a> {
    /// The function that was being evaluated.
    pub(in crate::trace) entry: Origin<'a>,
    /// The call that replaces, and the name that it fills.
    at: Place<'a>,
    name: Name,
    /// The function whose callers may show that the value is harmless.
    origin: Origin<'a>,
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn note_hazard(&mut self, name: &str, value: &Value<'a>, at: Place<'a>) {
        let has_pattern = |text: &str| match at.code.language {
            Language::Python => text.contains('\\'),
            Language::TypeScript => ["$$", "$&", "$`", "$'"].iter().any(|it| text.contains(it)),
            Language::Go | Language::Rust => {
                text.split('$').skip(1).any(|it| it.starts_with(char::is_alphanumeric))
            }
        };
        let words = name.to_lowercase();
        let is_free_text =
            FREE_TEXT.iter().any(|it| words.ends_with(it)) && !words.contains("status");
        let (entry, is_near) =
            (self.entries.current, self.now.callers().count() <= MAX_BLIND_HOPS + 1);
        if is_free_text {
            self.is_within_reach(value);
        }
        for alternative in self.peek(value).alternatives() {
            let origin = match self.peek(alternative) {
                Value::Text(text) if has_pattern(&text.spelled()) => None,
                Value::Unknown(origin @ Some(_)) if is_free_text => origin,
                _ => continue,
            };
            self.follow(origin.filter(|_| is_near));
            self.hazards.push(Hazard { entry, at, name: name.into(), origin });
        }
    }

    pub(in crate::trace) fn hazards_of(&self, event: &Event<'a>) -> Vec<ValueHazard> {
        let is_real =
            |it: &&Hazard<'a>| it.origin.is_none_or(|origin| !self.are_callers_known(origin));
        let steps = event.stage.iter().flat_map(|it| &it.steps);
        let of_step = |step: &super::Step<'a>| {
            let is_its = |it: &&Hazard<'a>| {
                it.at == step.at && step.replacement.name.as_deref() == Some(&it.name)
            };
            let Hazard { at, name, .. } = self.hazards.iter().filter(is_its).find(is_real)?;
            let (patterns, remedy) = match at.code.language {
                Language::Python => ("backslashes", "pass a function that returns the value"),
                Language::TypeScript => ("`$&` and `$$`", "pass a function that returns the value"),
                Language::Go => ("`$name`", "use `ReplaceAllLiteralString`"),
                Language::Rust => ("`$name`", "wrap the value in `NoExpand`"),
            };
            let at = step.sought.filter(|it| at.covers(*it)).unwrap_or(*at).location();
            Some(ValueHazard { value: NamedValue { name: name.clone(), at }, patterns, remedy })
        };
        steps.filter_map(of_step).collect()
    }
}
