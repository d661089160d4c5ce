//! A text, as its engine reads it and as its author may have meant it.

use base::source::Span;
use ecow::EcoString;
use rustc_hash::FxHashSet;
use template::parse::Name;

use super::Dialect;
use crate::python::format::{Access, Directive, Fault, Field};

#[derive(Default)]
pub(super) struct Tree {
    /// What the engine makes of the text, in order.
    pub pieces: Vec<Piece>,
    pub lookalikes: Vec<Lookalike>,
    /// The names of the context that the pieces read.
    pub names: FxHashSet<EcoString>,
}

pub(super) enum Piece {
    Text(Span),
    Field(Field),
    /// `%(name)s`, with its key as a field. With no key it prints the whole mapping.
    Directive(Directive, Option<Field>),
    Stray(Box<Stray>),
}

/// A `%`, a `$` or a group of braces that is meant as text, and that the engine fails on.
pub(super) struct Stray {
    pub span: Span,
    pub cause: Cause,
    /// The places of the marks that doubling would make text of.
    pub marks: Vec<usize>,
    /// What looks like a placeholder inside the group, as in `{"name": "{name}"}`.
    pub inner: Vec<Field>,
    /// The placeholder that it would be with other spacing, or if it were closed.
    pub meant: Option<Field>,
}

pub(super) enum Cause {
    Braces(Fault),
    /// Python reads a field, which works only if a value has its odd name.
    OddName(Field),
    /// Python reads a field, which works only if the value's class knows its odd spec.
    OddSpec(Field),
    /// A position, an attribute or an index, where the engine takes only names.
    NoName,
    Percent,
    Dollar,
}

/// Text to the engine, and a placeholder only to the author.
pub(super) struct Lookalike {
    pub field: Field,
    pub flaw: Flaw,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    Spaced,
    Unclosed,
    /// `{{name}}`, where doubled braces are escapes.
    Doubled,
    /// A stand-in is part of it, so only the program knows all that it says.
    Incomplete,
}

impl Piece {
    pub(super) fn span(&self) -> Span {
        match self {
            Piece::Text(span) => *span,
            Piece::Field(field) => field.span,
            Piece::Directive(directive, _) => directive.span,
            Piece::Stray(stray) => stray.span,
        }
    }
}

impl Cause {
    pub(super) fn message(&self, dialect: Dialect) -> String {
        match self {
            Cause::NoName => {
                "LangChain takes only a name between braces, and refuses this".to_owned()
            }
            _ if dialect == Dialect::JavaScript => {
                "LangChain takes these braces for a variable, and fails".to_owned()
            }
            Cause::Braces(fault) => fault.to_string(),
            Cause::OddName(_) | Cause::OddSpec(_) => Fault::Malformed.to_string(),
            Cause::Percent => "Python takes this `%` for a placeholder, and fails".to_owned(),
            Cause::Dollar => {
                "Python's `substitute` fails on a `$` that starts no placeholder".to_owned()
            }
        }
    }
}

/// The names up to the first index as one, with their number. Flat data may have dots in its keys.
pub(super) fn dotted_name(field: &Field) -> (Name, usize) {
    let steps = field.path.iter().take_while(|it| it.access != Access::Index);
    let names: Vec<&str> = steps.map(|it| &*it.name.text).collect();
    let span = field.name().span.to(field.path[names.len() - 1].name.span);
    (Name { text: names.join(".").into(), span }, names.len())
}

/// Whether a spec has a directive of `strftime`.
pub(super) fn is_time_layout(spec: &str) -> bool {
    spec.split('%').skip(1).any(|it| it.starts_with(|c: char| c.is_ascii_alphabetic() || c == '-'))
}
