//! The small form to which every language is lowered, so that one evaluator serves them all.
//!
//! Everything is an expression, and so is the target of an assignment.

mod index;
mod keys;
mod literal;
mod walk;

use std::sync::Arc;

use base::source::{Location, Source, Span};
use ecow::EcoString;

pub(crate) use self::index::{Index, Later};
pub(crate) use self::literal::{Literal, Quoting};

pub(crate) type Name = EcoString;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    Python,
    /// JavaScript too.
    TypeScript,
    Go,
    Rust,
}

impl Language {
    pub(crate) const ALL: [Language; 4] =
        [Language::Python, Language::TypeScript, Language::Go, Language::Rust];
}

/// One source file.
pub(crate) struct Code {
    pub(crate) source: Arc<Source>,
    pub(crate) language: Language,
    pub(crate) body: Expr,
    /// The members that are declared apart from their type, as in Go and Rust, by its name.
    pub(crate) detached: Vec<(Name, Member)>,
    pub(crate) index: Index,
}

pub(crate) struct Expr {
    pub(crate) span: Span,
    pub(crate) kind: Kind,
}

pub(crate) enum Kind {
    /// Something whose value we do not work out. Its operands still run.
    Opaque(Vec<Expr>),
    /// It could not be read, so it may do anything to the variables that it mentions.
    Damaged,
    Null,
    Boolean(bool),
    Integer(i64),
    Text(Literal),
    /// A text that is not written as a string, such as the name of a property.
    Constant(Name),
    /// The text of each part, in a row.
    Joined(Vec<Expr>),
    Name(Name),
    /// A name of the language's library, which no variable can hide.
    Builtin(&'static str),
    Member(Box<Expr>, Name),
    Index(Box<[Expr; 2]>),
    Call(Box<Expr>, Vec<Item>),
    List(Vec<Item>),
    Map(Vec<Item>),
    /// A literal of a named type, which in Go may turn out to be a map or a list.
    Struct(Box<Annotation>, Vec<Item>),
    Function(Box<Function>),
    Class(Box<Class>),
    Binary(Operator, Box<[Expr; 2]>),
    Not(Box<Expr>),
    /// A value with the type that the source gives it.
    Declared(Box<Expr>, Box<Annotation>),
    /// A module, as the language spells it.
    Import(Name),
    /// Brings all the names of a module into scope.
    ImportAll(Box<Expr>),
    /// A global of a language in which the order of declarations means nothing.
    Lazy(Box<Expr>),
    Assign(Box<Assignment>),
    /// Its value is that of its last part.
    Block(Vec<Expr>),
    /// The body of a function, which is parsed when something first looks into it.
    Later(Arc<Later>),
    /// A condition, what runs if it holds, and what runs otherwise.
    If(Box<[Expr; 3]>),
    /// A body, and the handlers that may run after any part of it.
    Try(Box<Expr>, Vec<Expr>),
    /// A target, what it runs over, and a body. Its value is the list of the body's values.
    For(Box<[Expr; 3]>),
    Return(Box<Expr>),
    Raise,
    /// Leaves this turn of a loop.
    Skip,
}

/// An argument, or a part of a list or map.
pub(crate) enum Item {
    Plain(Expr),
    Keyed(Expr, Expr),
    /// All the items of a list.
    Spread(Expr),
    /// All the entries of a map.
    SpreadKeys(Expr),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Divide,
    Remainder,
    /// Python's `|`, which merges two maps.
    Union,
    /// In a target, the right side is the default of the left.
    Or,
    And,
    Equal,
    In,
}

pub(crate) struct Assignment {
    pub(crate) target: Expr,
    pub(crate) value: Expr,
    /// Otherwise it changes the nearest variable of that name, which may be a global.
    pub(crate) declares: bool,
}

pub(crate) struct Annotation {
    /// The readers of types find the type here.
    pub(crate) span: Span,
    /// The class that it names, without what merely wraps it, such as a pointer.
    pub(crate) class: Option<Expr>,
}

pub(crate) struct Function {
    /// It is empty if nothing names the function.
    pub(crate) name: Name,
    pub(crate) span: Span,
    pub(crate) role: Role,
    /// The variable that stands for the object, or for the class, on which it is called.
    pub(crate) receiver: Option<Name>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) returns: Option<Annotation>,
    pub(crate) decorators: Vec<Expr>,
    /// If it runs to its end, its value is the result.
    pub(crate) body: Expr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    Method,
    Constructor,
    /// It runs when its name is read.
    Getter,
    /// It belongs to the class, not to an instance.
    Static,
}

pub(crate) struct Parameter {
    pub(crate) target: Expr,
    pub(crate) takes: Takes,
    pub(crate) default: Option<Expr>,
    pub(crate) annotation: Option<Annotation>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Takes {
    One,
    OneByName,
    Rest,
    RestByName,
}

pub(crate) struct Class {
    pub(crate) name: Name,
    /// Where its name is declared.
    pub(crate) span: Span,
    pub(crate) bases: Vec<Expr>,
    pub(crate) members: Vec<Member>,
}

/// A method, a field or a constant of a class.
pub(crate) struct Member {
    pub(crate) name: Name,
    pub(crate) value: Option<Expr>,
    pub(crate) annotation: Option<Annotation>,
}

/// A span together with its file.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub(crate) code: &'a Code,
    pub(crate) span: Span,
}

impl Code {
    /// Whether it declares this global itself, and does not import it.
    pub(crate) fn declares(&self, name: &str) -> bool {
        self.global(name).is_some_and(|value| !matches!(value.kind, Kind::Import(_)))
    }

    /// What the first statement that assigns this global gives it.
    pub(crate) fn global(&self, name: &str) -> Option<&Expr> {
        fn among<'e>(statements: &'e [Expr], name: &str) -> Option<&'e Expr> {
            statements.iter().find_map(|statement| match &statement.kind {
                Kind::Opaque(several) => among(several, name),
                Kind::Assign(it) => (it.target.last_name()? == name).then_some(&it.value),
                _ => None,
            })
        }
        among(self.statements(), name)
    }

    /// The methods that stand apart from their classes, and then the file's body.
    pub(crate) fn roots(&self) -> impl Iterator<Item = &Expr> {
        self.detached.iter().filter_map(|(_, it)| it.value.as_ref()).chain([&self.body])
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        !self.index.mentions.of(name).is_empty()
    }

    pub(crate) fn statements(&self) -> &[Expr] {
        match &self.body.kind {
            Kind::Block(statements) => statements,
            _ => &[],
        }
    }

    pub(crate) fn at(&self, span: Span) -> Place<'_> {
        Place { code: self, span }
    }
}

impl<'a> Place<'a> {
    pub(crate) fn text(self) -> &'a str {
        &self.code.source.text()[self.span.range()]
    }

    pub(crate) fn location(self) -> Location {
        self.code.source.at(self.span)
    }

    pub(crate) fn mentions(self, name: &str) -> bool {
        self.code.index.mentions.has(name, self.span)
    }

    pub(crate) fn covers(self, inner: Place<'_>) -> bool {
        std::ptr::eq(self.code, inner.code) && self.span.covers(inner.span)
    }

    /// Tells it from every other place.
    pub(crate) fn identity(self) -> (usize, Span) {
        (std::ptr::from_ref(self.code).addr(), self.span)
    }
}

impl PartialEq for Place<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Expr {
    /// The name by which it is known: that of a variable, or the last in a chain of members.
    pub(crate) fn last_name(&self) -> Option<&Name> {
        match &self.kind {
            Kind::Name(name) | Kind::Member(_, name) => Some(name),
            _ => None,
        }
    }

    /// The owner, the name and the arguments, if it is the call of a method.
    pub(crate) fn as_method_call(&self) -> Option<(&Expr, &str, &[Item])> {
        let Kind::Call(callee, arguments) = &self.kind else { return None };
        let Kind::Member(owner, name) = &callee.kind else { return None };
        Some((owner, name, arguments))
    }

    pub(crate) fn as_function(&self) -> Option<&Function> {
        match &self.kind {
            Kind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// Whether it ends by raising an error.
    pub(crate) fn ends_in_raise(&self) -> bool {
        match &self.kind {
            Kind::Block(parts) => parts.last().is_some_and(Expr::ends_in_raise),
            kind => matches!(kind, Kind::Raise),
        }
    }
}

impl Member {
    pub(crate) fn function(&self) -> Option<&Function> {
        self.value.as_ref()?.as_function()
    }
}
