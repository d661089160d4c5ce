//! The typed tree of a Jinja template. Comments are not in it.
//!
//! It is no deeper than a small multiple of the nesting limit, so walks may recurse. Chains of
//! operators, fields, filters and `elif`s are lists, and add no depth however long they are.

use crate::source::Span;
use crate::syntax::Name;

/// A whole file.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Tree {
    pub(crate) body: Vec<Node>,
    /// A tag that could not be read, or that of an extension, may define any name.
    pub(crate) may_lack_definitions: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Node {
    /// The tag, or the block from its opening tag to its closing one. Of a text, the text.
    pub(crate) span: Span,
    /// The tag, or the opening one of a block.
    pub(crate) open: Span,
    /// That tag has a syntax error, and holds the parts that could be read.
    pub(crate) is_damaged: bool,
    pub(crate) kind: NodeKind,
}

#[derive(Debug, PartialEq)]
pub(crate) enum NodeKind {
    /// What white space control leaves. Never empty. Its line breaks are as they were written.
    Text,
    /// The text of a `raw` block that white space control leaves. It may be empty.
    Raw(Span),
    /// `{{ value }}`
    Output(Expr),
    /// `{% print a, b %}` prints each in turn.
    Print(Vec<Expr>),
    Do(Expr),
    If(If),
    For(Box<For>),
    Break,
    Continue,
    /// `{% set target = value %}`
    Set(Box<Assignment>),
    SetBlock(Box<SetBlock>),
    With(With),
    Filter(FilterBlock),
    Autoescape(Box<Autoescape>),
    Macro(Box<Macro>),
    Call(Box<CallBlock>),
    Include(Box<Include>),
    Import(Box<Import>),
    From(Box<FromImport>),
    Extends(Expr),
    Block(Box<Block>),
    /// A tag that the user's program adds. Its arguments have a syntax that only it knows.
    Extension(Extension),
    /// A `{% tag %}` that means nothing here, with its first word. It has been reported.
    Unknown(Name),
}

#[derive(Debug, PartialEq)]
pub(crate) struct If {
    /// The `if` and each `elif`.
    pub(crate) branches: Vec<Branch>,
    pub(crate) otherwise: Option<Vec<Node>>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Branch {
    pub(crate) open: Span,
    pub(crate) is_damaged: bool,
    pub(crate) condition: Expr,
    pub(crate) body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct For {
    pub(crate) target: Target,
    pub(crate) items: Expr,
    /// What follows `if`. It sees the target.
    pub(crate) filter: Option<Expr>,
    pub(crate) is_recursive: bool,
    pub(crate) body: Vec<Node>,
    pub(crate) otherwise: Option<Vec<Node>>,
}

/// What a value is assigned to.
#[derive(Debug, PartialEq)]
pub(crate) enum Target {
    Name(Name),
    /// `namespace.field`, which only `set` takes.
    Field {
        namespace: Name,
        field: Name,
    },
    Tuple(Vec<Target>),
    /// Only in a damaged tag.
    Missing,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Assignment {
    pub(crate) target: Target,
    pub(crate) value: Expr,
}

/// `{% set target | filters %}body{% endset %}`
#[derive(Debug, PartialEq)]
pub(crate) struct SetBlock {
    pub(crate) target: Target,
    pub(crate) filters: Vec<Applied>,
    pub(crate) body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct With {
    /// Each value is read in the scope outside the block.
    pub(crate) assignments: Vec<Assignment>,
    pub(crate) body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct FilterBlock {
    pub(crate) filters: Vec<Applied>,
    pub(crate) body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Autoescape {
    pub(crate) is_on: Expr,
    pub(crate) body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Macro {
    /// Empty in a damaged tag that has none.
    pub(crate) name: Name,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Parameter {
    pub(crate) name: Name,
    pub(crate) default: Option<Expr>,
}

/// `{% call(parameters) call %}body{% endcall %}`
#[derive(Debug, PartialEq)]
pub(crate) struct CallBlock {
    pub(crate) parameters: Vec<Parameter>,
    /// A chain whose last step is a call, unless the tag is damaged.
    pub(crate) call: Expr,
    pub(crate) body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Include {
    /// A name, or a list of names of which the first that exists is used.
    pub(crate) template: Expr,
    pub(crate) ignores_missing: bool,
    pub(crate) with_context: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Import {
    pub(crate) template: Expr,
    /// Empty in a damaged tag that has none.
    pub(crate) alias: Name,
    pub(crate) with_context: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) struct FromImport {
    pub(crate) template: Expr,
    pub(crate) names: Vec<Imported>,
    pub(crate) with_context: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Imported {
    pub(crate) name: Name,
    pub(crate) alias: Option<Name>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Block {
    /// Empty in a damaged tag that has none.
    pub(crate) name: Name,
    /// The name again, in `{% endblock name %}`.
    pub(crate) end_name: Option<Span>,
    pub(crate) is_scoped: bool,
    pub(crate) is_required: bool,
    pub(crate) body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Extension {
    pub(crate) name: Name,
    /// It has one if the file has a tag that ends it, such as `endchat` for `chat`.
    pub(crate) body: Option<Vec<Node>>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Expr {
    /// In parentheses, it includes them.
    pub(crate) span: Span,
    pub(crate) kind: ExprKind,
}

#[derive(Debug, PartialEq)]
pub(crate) enum ExprKind {
    /// Only in a damaged tag.
    Missing,
    None,
    Bool(bool),
    /// A larger one is the nearest `Float`.
    Int(i128),
    Float(f64),
    /// Strings side by side are one. Its span is what stands between the outer quotes.
    String(Name),
    Name(Name),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    /// A value and at least one step, applied from left to right: `a.b[0](c) | d is e`.
    Chain(Box<Expr>, Vec<Step>),
    Unary(Unary, Box<Expr>),
    /// Operators of one precedence, applied from left to right. That holds for `**` too.
    Binary(Box<Expr>, Vec<(Operator, Expr)>),
    /// `a < b <= c` means `a < b and b <= c`.
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    Conditional(Box<Conditional>),
    /// `start:stop:step`, only as an index.
    Slice(Box<[Option<Expr>; 3]>),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Step {
    /// From its `.`, `[`, `(`, `|` or `is`.
    pub(crate) span: Span,
    pub(crate) kind: StepKind,
}

#[derive(Debug, PartialEq)]
pub(crate) enum StepKind {
    /// `.name`
    Field(Name),
    /// `[index]`, or `.0`.
    Index(Expr),
    Call(Vec<Argument>),
    Filter(Applied),
    Test {
        test: Applied,
        is_negated: bool,
    },
}

/// A filter or a test. The lowering does not know which exist.
#[derive(Debug, PartialEq)]
pub(crate) struct Applied {
    /// From the name to the end of the arguments.
    pub(crate) span: Span,
    /// It may hold dots.
    pub(crate) name: Name,
    pub(crate) arguments: Vec<Argument>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Argument {
    pub(crate) kind: ArgumentKind,
    pub(crate) value: Expr,
}

#[derive(Debug, PartialEq)]
pub(crate) enum ArgumentKind {
    Positional,
    Keyword(Name),
    /// `*items`
    Items,
    /// `**pairs`
    Pairs,
}

/// `then if condition else otherwise`
#[derive(Debug, PartialEq)]
pub(crate) struct Conditional {
    pub(crate) then: Expr,
    pub(crate) condition: Expr,
    pub(crate) otherwise: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Not,
    Minus,
    Plus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    And,
    Add,
    Subtract,
    /// `~`
    Concat,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
}
