//! What a lenient scan makes of a text with settings.

use std::iter;

use base::source::Span;
use serde_json::Value;
use template::assist::Completion;

use super::schema::Setting;

/// A language in which settings are written.
pub(super) trait Format {
    fn words<'a>(&self, text: &'a str) -> Words<'a>;

    /// Writes out `key` in the place of `word`, if it can stand there. `rest` follows the word.
    fn spell_key(
        &self,
        key: Completion,
        word: &Word<'_>,
        setting: &Setting,
        rest: &str,
    ) -> Option<Completion>;

    fn spell_value(&self, value: &Value, _is_quoted: bool) -> String {
        value.to_string()
    }
}

#[derive(Default)]
pub(super) struct Words<'a>(Vec<Word<'a>>);

/// A key or a plain value.
pub(super) struct Word<'a> {
    pub(super) span: Span,
    /// Its text without quotes.
    pub(super) name: &'a str,
    pub(super) role: Role,
    /// The index of the key that it stands below, or whose value it is.
    pub(super) parent: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Key,
    Value,
    /// A name in `[table]`.
    TableHeader,
    /// A name in `[[list]]`.
    ListHeader,
}

impl<'a> Words<'a> {
    /// Adds the word that is `written` at `start`, and gives its index.
    pub(super) fn push(
        &mut self,
        start: usize,
        written: &'a str,
        role: Role,
        parent: Option<usize>,
    ) -> usize {
        let span = Span::new(start, start + written.len());
        self.0.push(Word { span, name: written.trim_matches(['"', '\'']), role, parent });
        self.0.len() - 1
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Word<'a>> {
        self.0.iter()
    }

    pub(super) fn at(&self, offset: usize) -> Option<&Word<'a>> {
        self.iter().find(|word| word.span.contains(offset))
    }

    /// The names of the keys from the top down to the one at `index`.
    pub(super) fn path_to(&self, index: Option<usize>) -> Vec<&'a str> {
        let upwards = iter::successors(index, |&index| self.0[index].parent);
        let mut path = Vec::from_iter(upwards.map(|index| self.0[index].name));
        path.reverse();
        path
    }
}
