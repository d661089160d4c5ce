//! How things are written in one language, for fixes and editor features that know no language.

use crate::comments::Comments;
use crate::parse::Template;
use crate::symbol::Symbol;

pub trait Notation {
    /// The tag that prints the value at this path.
    fn placeholder(&self, path: &[&str]) -> String;

    /// The tag that runs the partial of this name with the values at hand, if the language has one.
    fn partial_call(&self, _name: &str) -> Option<String> {
        None
    }

    /// How to write the block that Jinja opens with this keyword.
    fn spelling_of_jinja_block(&self, _keyword: &str) -> Option<&'static str> {
        None
    }

    /// How to write a comment, if the language has any.
    fn comments(&self) -> Option<&'static dyn Comments> {
        None
    }

    /// What opens a tag, and what to write for that when it is meant as text.
    fn escaped_opener(&self) -> Option<(&'static str, &'static str)> {
        None
    }

    /// Whether a tag of another language may be meant for a later stage of formatting. `name` is
    /// the value that it prints, if it prints one.
    fn may_leave_for_later(&self, _template: &Template, _name: Option<&str>) -> bool {
        false
    }

    /// The words of the language that are no names.
    fn keywords(&self) -> &'static [&'static str] {
        &[]
    }

    /// The name of a field as it is written in a path.
    fn spell_field(&self, name: &str) -> String {
        name.to_owned()
    }

    /// What completion inserts after `symbol`, where `after` is the text that follows already.
    fn completion_suffix(&self, _symbol: &Symbol, _after: &str) -> &'static str {
        ""
    }

    /// The block that `symbol` opens, where `opener` is all that stands before it in its tag.
    fn block_opened_by(&self, _symbol: &Symbol, _opener: &str) -> Option<BlockForm> {
        None
    }
}

/// How a block goes on after the word that opens it.
pub struct BlockForm {
    /// The rest of the opening tag, with a `$` in the place of each thing that the author writes.
    pub arguments: &'static str,
    /// What ends a tag, such as `}}`.
    pub closer: &'static str,
    /// The closing tag, up to the end of its word.
    pub closing: String,
}
