//! How a host adds a helper.

use std::borrow::Cow;
use std::sync::Arc;

use base::finding::Finding;
use base::limits::{Budget, Limit};
use base::source::Source;
use base::types::Function;

use super::BYTES_PER_STEP;
use super::value::{Entries, Value};
use crate::handlebars::ast::Call;

/// A helper that a host registers.
///
/// If its signature is that of a block, its result chooses the branch, as the argument of `if` does.
/// Any other prints its result when it opens a block, and ignores the body.
pub struct Helper {
    pub signature: Function,
    pub run: Run,
    /// It throws on a call that does not fit its signature, so `run` never sees one.
    pub is_strict: bool,
    /// It tells whether its two arguments are the same, and converts neither.
    pub tests_equality: bool,
    /// The `key=value` arguments that it reads, each with its documentation.
    pub keys: &'static [(&'static str, &'static str)],
    /// The usual strings for its first argument, each with its documentation.
    pub choices: &'static [(&'static str, &'static str)],
    /// Finds a mistake that the signature cannot tell.
    pub review: fn(&Usage<'_>) -> Option<Finding>,
}

type Run = for<'a> fn(&mut Invocation<'_, 'a>) -> Result<Value<'a>, Limit>;

/// A call of a helper, as it is written.
pub struct Usage<'u> {
    pub source: &'u Arc<Source>,
    pub call: &'u Call,
    /// Whether a name is known to have a value at that place.
    pub is_variable: &'u dyn Fn(&str) -> bool,
}

/// One call of a helper. Its methods count their work against the render's limits.
pub struct Invocation<'c, 'a> {
    /// As many as the template gives, whatever the signature says. None is a stand-in.
    pub arguments: &'c [Value<'a>],
    pub(super) hash: &'c Entries<'a>,
    pub(super) budget: &'c mut Budget,
}

impl Helper {
    pub fn new(signature: Function, run: Run) -> Helper {
        Helper {
            signature,
            run,
            is_strict: false,
            tests_equality: false,
            keys: &[],
            choices: &[],
            review: |_| None,
        }
    }

    pub fn strict(signature: Function, run: Run) -> Helper {
        Helper { is_strict: true, ..Helper::new(signature, run) }
    }

    pub fn equality(signature: Function, run: Run) -> Helper {
        Helper { tests_equality: true, ..Helper::strict(signature, run) }
    }
}

impl<'a> Invocation<'_, 'a> {
    /// The value of a `key=value` argument.
    pub fn key(&self, key: &str) -> Value<'a> {
        self.hash.get(key).cloned().unwrap_or(Value::Undefined)
    }

    /// `String(value)`.
    pub fn text<'v>(&mut self, value: &'v Value<'a>) -> Result<Cow<'v, str>, Limit> {
        value.to_key(self.budget)
    }

    /// `JSON.stringify(value, null, indent)`.
    pub fn json(&mut self, value: &Value<'a>, indent: &str) -> Result<Value<'a>, Limit> {
        value.to_json(indent, self.budget)
    }

    /// `a === b`.
    pub fn strictly_equal(&mut self, a: &Value<'a>, b: &Value<'a>) -> Result<bool, Limit> {
        Ok(match (a, b) {
            (Value::Undefined, Value::Undefined) | (Value::Null, Value::Null) => true,
            (Value::Boolean(a), Value::Boolean(b)) => a == b,
            (Value::Number(a), Value::Number(b)) => a == b,
            (Value::String(a), Value::String(b)) => {
                self.budget.spend(a.len().min(b.len()) / BYTES_PER_STEP)?;
                a == b
            }
            _ => a.is(b),
        })
    }
}
