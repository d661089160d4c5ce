//! How a host adds a helper.

use std::borrow::Cow;

use super::value::Value;
use crate::limits::{Budget, Limit};
use crate::types::Function;

/// A helper that a host registers. As a block it prints its result and ignores the body.
pub(crate) struct Helper {
    pub(crate) signature: Function,
    pub(crate) run: for<'a> fn(&mut Invocation<'_, 'a>) -> Result<Value<'a>, Limit>,
}

/// One call of a helper. Its methods count their work against the render's limits.
pub(crate) struct Invocation<'c, 'a> {
    /// As many as the template gives, whatever the signature says. None is a stand-in.
    pub(crate) arguments: &'c [Value<'a>],
    pub(super) budget: &'c mut Budget,
}

impl<'a> Invocation<'_, 'a> {
    /// `String(value)`.
    pub(crate) fn text<'v>(&mut self, value: &'v Value<'a>) -> Result<Cow<'v, str>, Limit> {
        value.to_key(self.budget)
    }

    /// `JSON.stringify(value, null, indent)`, for an indent above zero.
    pub(crate) fn json(&mut self, value: &Value<'a>, indent: usize) -> Result<Value<'a>, Limit> {
        value.to_json(indent, self.budget)
    }
}
