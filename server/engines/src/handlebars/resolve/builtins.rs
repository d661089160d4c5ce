//! The helpers that an engine knows.

use std::borrow::Cow;
use std::sync::LazyLock;

use base::types::{Function, Type};
use template::options::HelperKind;

use super::super::{Dialect, Helper};
use super::Engine;

/// What a helper means to the walk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    If,
    Unless,
    Each,
    With,
    Lookup,
    /// A test, to which a missing value is an answer and no accident.
    Logic,
    /// A test too, but strict mode refuses to give it a missing value.
    Not,
    /// `eq` and `ne`.
    Equality,
    Log,
    /// Any other that comes with the engine.
    Plain,
    Host,
    Declared(HelperKind),
}

pub(super) struct Known<'e> {
    pub(super) role: Role,
    pub(super) signature: Cow<'e, Function>,
    pub(super) hosted: Option<&'e Helper>,
}

impl Engine<'_> {
    /// A helper that the program registers replaces a built-in one.
    pub(super) fn helper(&self, name: &str) -> Option<Known<'_>> {
        let has_name = |known: &Known<'_>| &*known.signature.name == name;
        let declared = self.declared.kind_of(name);
        let of_host = self.of_host().find(has_name);
        of_host
            .or_else(|| declared.map(|kind| Known::declared(name, kind)))
            .or_else(|| self.built_in().find(has_name))
    }

    pub(super) fn all_helpers(&self) -> impl Iterator<Item = Known<'_>> {
        let declared = self.declared.iter().map(|it| Known::declared(&it.name, it.kind));
        self.of_host().chain(declared).chain(self.built_in())
    }

    fn of_host(&self) -> impl Iterator<Item = Known<'_>> {
        self.helpers.iter().map(|helper| Known {
            role: Role::Host,
            signature: Cow::Borrowed(&helper.signature),
            hosted: Some(helper),
        })
    }

    fn built_in(&self) -> impl Iterator<Item = Known<'_>> {
        let extra = if self.dialect == Dialect::Rust { &CRATE_ONLY[..] } else { &[] };
        let all = COMMON.iter().chain(extra);
        all.map(|(role, signature)| Known {
            role: *role,
            signature: Cow::Borrowed(signature),
            hosted: None,
        })
    }
}

impl Known<'_> {
    pub(super) fn tests_equality(&self) -> bool {
        self.role == Role::Equality || self.hosted.is_some_and(|helper| helper.tests_equality)
    }

    pub(super) fn declared(name: &str, kind: HelperKind) -> Self {
        Known {
            role: Role::Declared(kind),
            signature: Cow::Owned(Function::declared(name)),
            hosted: None,
        }
    }
}

pub(in crate::handlebars) fn is_built_into_crate(name: &str) -> bool {
    COMMON.iter().chain(&*CRATE_ONLY).any(|(_, signature)| signature.name == name)
}

static COMMON: LazyLock<Vec<(Role, Function)>> = LazyLock::new(|| {
    let block =
        |name, parameter, doc| Function::new(name, doc).takes(parameter, Type::UNKNOWN).block();
    let falsy = "missing, null, false, 0, an empty string or an empty list";
    let r#if = format!("Renders its body, or its `else` branch if the value is {falsy}.");
    let unless =
        format!("Renders its body if the value is {falsy}, and otherwise its `else` branch.");
    let each = "Renders its body for each item of a list or value of an object, with that as `this`. \
                `@index`, `@key`, `@first` and `@last` tell which it is.";
    let with = "Renders its body with the value as `this`, or its `else` branch if there is none.";
    let lookup = Function::new("lookup", "Reads the field or item that another value names.");
    let log = Function::new("log", "Writes to the program's log, and prints nothing.");
    vec![
        (Role::If, block("if", "condition", &r#if)),
        (Role::Unless, block("unless", "condition", &unless)),
        (Role::Each, block("each", "items", each)),
        (Role::With, block("with", "value", with)),
        (Role::Lookup, lookup.takes("object", Type::UNKNOWN).takes("key", Type::UNKNOWN)),
        (Role::Log, log.rest("values", Type::UNKNOWN)),
    ]
});

static CRATE_ONLY: LazyLock<Vec<(Role, Function)>> = LazyLock::new(|| {
    let test = |name, doc: &str| Function::new(name, doc).returns(Type::BOOLEAN);
    let comparison = |role, name, relation| {
        let function = test(name, &format!("Whether `a` is {relation} `b`."));
        (role, function.takes("a", Type::UNKNOWN).takes("b", Type::UNKNOWN))
    };
    let logic = |name, doc| test(name, doc).takes("value", Type::UNKNOWN);
    let len = Function::new("len", "The number of items, of fields, or of bytes in a string.");
    vec![
        comparison(Role::Equality, "eq", "equal to"),
        comparison(Role::Equality, "ne", "different from"),
        comparison(Role::Plain, "gt", "greater than"),
        comparison(Role::Plain, "gte", "at least"),
        comparison(Role::Plain, "lt", "less than"),
        comparison(Role::Plain, "lte", "at most"),
        (
            Role::Logic,
            logic("and", "Whether all the values are true.").rest("others", Type::UNKNOWN),
        ),
        (
            Role::Logic,
            logic("or", "Whether any of the values is true.").rest("others", Type::UNKNOWN),
        ),
        (Role::Not, logic("not", "Whether the value is false.")),
        (Role::Plain, len.takes("value", Type::UNKNOWN).returns(Type::INTEGER)),
        (Role::Plain, Function::new("raw", "Renders its body.").block()),
    ]
});
