//! The typed tree of a Go template. Comments are not in it.

use std::collections::HashMap;
use std::sync::Arc;

use base::source::Span;
use ecow::EcoString;
use template::parse::Name;

/// A whole file.
#[derive(Debug, Default, PartialEq)]
pub struct Tree {
    /// A mistake of syntax may hide a definition, or its name.
    pub may_lack_definitions: bool,
    pub body: Vec<Node>,
    /// Every `define` and `block`, in the order of their ends.
    pub definitions: Vec<Definition>,
    /// For each name, the definition that runs: one with content wins over one without.
    pub in_force: HashMap<EcoString, usize>,
}

/// A named template. It sees no variable from outside, and its `$` is its argument.
#[derive(Debug, PartialEq)]
pub struct Definition {
    /// From the opening tag to the closing one.
    pub span: Span,
    /// Its span is what stands between the quotes.
    pub name: Name,
    pub body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub enum Node {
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
pub struct Action {
    pub span: Span,
    pub pipeline: Pipeline,
}

/// Variables of the pipeline and of both branches end with it.
#[derive(Debug, PartialEq)]
pub struct Control {
    /// From the opening tag to the closing one. For `else if`, from that tag.
    pub span: Span,
    pub open: Span,
    pub pipeline: Pipeline,
    pub body: Vec<Node>,
    /// After `else if` or `else with`, its only node is the chained one.
    pub otherwise: Option<Vec<Node>>,
}

#[derive(Debug, PartialEq)]
pub struct TemplateCall {
    /// The tag. Of a `block`, the opening one.
    pub span: Span,
    /// Its span is what stands between the quotes.
    pub name: Name,
    pub argument: Option<Pipeline>,
}

#[derive(Debug, PartialEq)]
pub struct Pipeline {
    /// In parentheses, it includes them.
    pub span: Span,
    /// What stands before `:=` or `=`, each with its `$`. Only `range` can have two.
    pub variables: Vec<Name>,
    /// `=` and not `:=`. Go's parser lets it name an undeclared variable, which fails when it runs.
    pub is_assignment: bool,
    /// Empty only if it is damaged.
    pub commands: Vec<Command>,
    /// The tag has a syntax error, and this is the part that could be read.
    pub is_damaged: bool,
}

impl Pipeline {
    /// Stands in for one that a tag with a syntax error lacks.
    pub fn damaged(span: Span) -> Pipeline {
        let (variables, commands) = Default::default();
        Pipeline { span, variables, is_assignment: false, commands, is_damaged: true }
    }
}

/// One stage of a pipeline. The result of the stage before it is one more argument.
#[derive(Debug, PartialEq)]
pub struct Command {
    pub span: Span,
    pub head: Operand,
    pub arguments: Vec<Operand>,
}

/// A term and the fields that are read from it: `.A.B` is the dot with two fields.
#[derive(Debug, PartialEq)]
pub struct Operand {
    pub span: Span,
    pub term: Term,
    /// The span and text of each leave out its dot. A constant has none.
    pub fields: Vec<Name>,
}

#[derive(Debug, PartialEq)]
pub enum Term {
    Dot,
    /// With its `$`. If it is undeclared, the lowering has reported it.
    Variable(Name),
    /// The lowering does not know which functions exist.
    Function(Name),
    Pipeline(Box<Pipeline>),
    Constant(Constant),
}

#[derive(Debug, PartialEq)]
pub enum Constant {
    Nil,
    Bool(bool),
    /// Escapes can make bytes that are not UTF-8.
    String(Arc<[u8]>),
    Number(Number),
}

/// A number has no type until it is used. A parameter takes it if it has a value of that type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    /// What it is where any type will do.
    pub kind: NumberKind,
    pub int: Option<i64>,
    pub uint: Option<u64>,
    pub float: Option<f64>,
    /// The real and imaginary parts, if it is written with an `i`.
    pub complex: Option<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberKind {
    /// Also a character, such as `'a'`.
    Int,
    /// Too large for an `int`, so it fails where any type will do.
    Uint,
    Float,
    Complex,
}

impl Node {
    /// Of a block, its opening tag.
    pub fn span(&self) -> Span {
        match self {
            Node::Text(span) | Node::Break(span) | Node::Continue(span) => *span,
            Node::Action(action) => action.span,
            Node::If(control) | Node::With(control) | Node::Range(control) => control.open,
            Node::Template(call) => call.span,
        }
    }
}

impl Tree {
    /// What a call of `name` runs in this file: the definition of that name, or else the whole file.
    pub fn body_of(&self, name: &str) -> &[Node] {
        self.definition(name).map_or(&self.body, |definition| &definition.body)
    }

    pub fn definition(&self, name: &str) -> Option<&Definition> {
        self.definitions.get(*self.in_force.get(name)?)
    }
}
