//! The typed tree of a Jinja template. Comments are not in it.
//!
//! It is no deeper than a small multiple of the nesting limit, so walks may recurse. Chains of
//! operators, fields, filters and `elif`s are lists, and add no depth however long they are.

use base::source::Span;
use template::parse::Name;

/// A whole file.
#[derive(Debug, Default, PartialEq)]
pub struct Tree {
    pub body: Vec<Node>,
    /// A tag that could not be read, or that of an extension, may define any name.
    pub may_lack_definitions: bool,
}

#[derive(Debug, PartialEq)]
pub struct Node {
    /// The tag, or the block from its opening tag to its closing one. Of a text, the text.
    pub span: Span,
    /// The tag, or the opening one of a block.
    pub open: Span,
    /// That tag has a syntax error, and holds the parts that could be read.
    pub is_damaged: bool,
    pub kind: NodeKind,
}

#[derive(Debug, PartialEq)]
pub enum NodeKind {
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
pub struct If {
    /// The `if` and each `elif`.
    pub branches: Vec<Branch>,
    pub otherwise: Option<Vec<Node>>,
}

#[derive(Debug, PartialEq)]
pub struct Branch {
    pub open: Span,
    pub is_damaged: bool,
    pub condition: Expr,
    pub body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub struct For {
    pub target: Target,
    pub items: Expr,
    /// What follows `if`. It sees the target.
    pub filter: Option<Expr>,
    pub is_recursive: bool,
    pub body: Vec<Node>,
    pub otherwise: Option<Vec<Node>>,
}

/// What a value is assigned to.
#[derive(Debug, PartialEq)]
pub enum Target {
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
pub struct Assignment {
    pub target: Target,
    pub value: Expr,
}

/// `{% set target | filters %}body{% endset %}`
#[derive(Debug, PartialEq)]
pub struct SetBlock {
    pub target: Target,
    pub filters: Vec<Applied>,
    pub body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub struct With {
    /// Each value is read in the scope outside the block.
    pub assignments: Vec<Assignment>,
    pub body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub struct FilterBlock {
    pub filters: Vec<Applied>,
    pub body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub struct Autoescape {
    pub is_on: Expr,
    pub body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub struct Macro {
    /// Empty in a damaged tag that has none.
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub struct Parameter {
    pub name: Name,
    pub default: Option<Expr>,
}

/// `{% call(parameters) call %}body{% endcall %}`
#[derive(Debug, PartialEq)]
pub struct CallBlock {
    pub parameters: Vec<Parameter>,
    /// A chain whose last step is a call, unless the tag is damaged.
    pub call: Expr,
    pub body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub struct Include {
    /// A name, or a list of names of which the first that exists is used.
    pub template: Expr,
    pub ignores_missing: bool,
    pub with_context: bool,
}

#[derive(Debug, PartialEq)]
pub struct Import {
    pub template: Expr,
    /// Empty in a damaged tag that has none.
    pub alias: Name,
    pub with_context: bool,
}

#[derive(Debug, PartialEq)]
pub struct FromImport {
    pub template: Expr,
    pub names: Vec<Imported>,
    pub with_context: bool,
}

#[derive(Debug, PartialEq)]
pub struct Imported {
    pub name: Name,
    pub alias: Option<Name>,
}

#[derive(Debug, PartialEq)]
pub struct Block {
    /// Empty in a damaged tag that has none.
    pub name: Name,
    /// The name again, in `{% endblock name %}`.
    pub end_name: Option<Span>,
    pub is_scoped: bool,
    pub is_required: bool,
    pub body: Vec<Node>,
}

#[derive(Debug, PartialEq)]
pub struct Extension {
    pub name: Name,
    /// It has one if the file has a tag that ends it, such as `endchat` for `chat`.
    pub body: Option<Vec<Node>>,
}

#[derive(Debug, PartialEq)]
pub struct Expr {
    /// In parentheses, it includes them.
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Debug, PartialEq)]
pub enum ExprKind {
    /// Only in a damaged tag.
    Missing,
    None,
    Bool(bool),
    /// A larger one is the nearest `Float`.
    Int(i128),
    Float(f64),
    /// Strings side by side are one. Its span is what stands between the outer quotes.
    String(Name),
    /// A regular expression, which only Nunjucks has.
    Pattern,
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
pub struct Step {
    /// From its `.`, `[`, `(`, `|` or `is`.
    pub span: Span,
    pub kind: StepKind,
}

#[derive(Debug, PartialEq)]
pub enum StepKind {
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
pub struct Applied {
    /// From the name to the end of the arguments.
    pub span: Span,
    /// It may hold dots.
    pub name: Name,
    pub arguments: Vec<Argument>,
}

#[derive(Debug, PartialEq)]
pub struct Argument {
    pub kind: ArgumentKind,
    pub value: Expr,
}

#[derive(Debug, PartialEq)]
pub enum ArgumentKind {
    Positional,
    Keyword(Name),
    /// `*items`
    Items,
    /// `**pairs`
    Pairs,
}

/// `then if condition else otherwise`
#[derive(Debug, PartialEq)]
pub struct Conditional {
    pub then: Expr,
    pub condition: Expr,
    pub otherwise: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Minus,
    Plus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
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
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
}
