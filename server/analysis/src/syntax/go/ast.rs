//! The typed tree of a Go template. Comments are not in it.

use std::collections::HashMap;
use std::sync::Arc;

use ecow::EcoString;

use crate::source::Span;
use crate::syntax::Name;

/// A whole file.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Tree {
    /// A mistake of syntax may hide a definition, or its name.
    pub(crate) may_lack_definitions: bool,
    pub(crate) body: Vec<Node>,
    /// Every `define` and `block`, in the order of their ends.
    pub(crate) definitions: Vec<Definition>,
    /// For each name, the definition that runs: one with content wins over one without.
    pub(crate) in_force: HashMap<EcoString, usize>,
}

/// A named template. It sees no variable from outside, and its `$` is its argument.
#[derive(Debug, PartialEq)]
pub(crate) struct Definition {
    /// From the opening tag to the closing one.
    pub(crate) span: Span,
    /// Its span is what stands between the quotes.
    pub(crate) name: Name,
    pub(crate) body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Node {
    /// The text that trim markers leave. Never empty.
    Text(Span),
    Action(Action),
    If(Control),
    With(Control),
    Range(Control),
    Break(Span),
    Continue(Span),
    /// `template`, or the call that a `block` makes.
    Template(TemplateCall),
}

/// A tag that prints its pipeline, unless that sets a variable.
#[derive(Debug, PartialEq)]
pub(crate) struct Action {
    pub(crate) span: Span,
    pub(crate) pipeline: Pipeline,
}

/// Variables of the pipeline and of both branches end with it.
#[derive(Debug, PartialEq)]
pub(crate) struct Control {
    /// From the opening tag to the closing one. For `else if`, from that tag.
    pub(crate) span: Span,
    pub(crate) open: Span,
    pub(crate) pipeline: Pipeline,
    pub(crate) body: Vec<Node>,
    /// After `else if` or `else with`, its only node is the chained one.
    pub(crate) otherwise: Option<Vec<Node>>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct TemplateCall {
    /// The tag. Of a `block`, the opening one.
    pub(crate) span: Span,
    /// Its span is what stands between the quotes.
    pub(crate) name: Name,
    pub(crate) argument: Option<Pipeline>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Pipeline {
    /// In parentheses, it includes them.
    pub(crate) span: Span,
    /// What stands before `:=` or `=`, each with its `$`. Only `range` can have two.
    pub(crate) variables: Vec<Name>,
    /// `=` and not `:=`. Go's parser lets it name an undeclared variable, which fails when it runs.
    pub(crate) is_assignment: bool,
    /// Empty only if it is damaged.
    pub(crate) commands: Vec<Command>,
    /// The tag has a syntax error, and this is the part that could be read.
    pub(crate) is_damaged: bool,
}

impl Pipeline {
    /// Stands in for one that a tag with a syntax error lacks.
    pub(crate) fn damaged(span: Span) -> Pipeline {
        let (variables, commands) = Default::default();
        Pipeline { span, variables, is_assignment: false, commands, is_damaged: true }
    }
}

/// One stage of a pipeline. The result of the stage before it is one more argument.
#[derive(Debug, PartialEq)]
pub(crate) struct Command {
    pub(crate) span: Span,
    pub(crate) head: Operand,
    pub(crate) arguments: Vec<Operand>,
}

/// A term and the fields that are read from it: `.A.B` is the dot with two fields.
#[derive(Debug, PartialEq)]
pub(crate) struct Operand {
    pub(crate) span: Span,
    pub(crate) term: Term,
    /// The span and text of each leave out its dot. A constant has none.
    pub(crate) fields: Vec<Name>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Term {
    Dot,
    /// With its `$`. If it is undeclared, the lowering has reported it.
    Variable(Name),
    /// The lowering does not know which functions exist.
    Function(Name),
    Pipeline(Box<Pipeline>),
    Constant(Constant),
}

#[derive(Debug, PartialEq)]
pub(crate) enum Constant {
    Nil,
    Bool(bool),
    /// Escapes can make bytes that are not UTF-8.
    String(Arc<[u8]>),
    Number(Number),
}

/// A number has no type until it is used. A parameter takes it if it has a value of that type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number {
    /// What it is where any type will do.
    pub(crate) kind: NumberKind,
    pub(crate) int: Option<i64>,
    pub(crate) uint: Option<u64>,
    pub(crate) float: Option<f64>,
    /// The real and imaginary parts, if it is written with an `i`.
    pub(crate) complex: Option<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberKind {
    /// Also a character, such as `'a'`.
    Int,
    /// Too large for an `int`, so it fails where any type will do.
    Uint,
    Float,
    Complex,
}

impl Tree {
    pub(crate) fn definition(&self, name: &str) -> Option<&Definition> {
        self.definitions.get(*self.in_force.get(name)?)
    }
}
