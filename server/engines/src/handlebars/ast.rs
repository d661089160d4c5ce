//! The typed tree of a Handlebars template.

use base::source::Span;
use ecow::EcoString;
use smallvec::{SmallVec, smallvec};
use template::parse::Name;

/// A whole template, or one branch of a block.
#[derive(Debug, Default, PartialEq)]
pub struct Program {
    pub statements: Vec<Statement>,
    /// The names in `as |a b|`.
    pub block_params: Vec<Name>,
}

/// Half of all statements are texts, so the larger kinds are boxed.
#[derive(Debug, PartialEq)]
pub enum Statement {
    /// The text that is left after escapes and white space control. It may be empty.
    Text(Span),
    Comment(Span),
    Mustache(Mustache),
    Block(Box<Block>),
    Partial(Box<Partial>),
    /// `{{* name}}`, or `{{#* name}}` with a body. Only `inline` exists.
    Decorator(Box<Decorator>),
}

#[derive(Debug, PartialEq)]
pub struct Mustache {
    pub span: Span,
    pub call: Box<Call>,
    /// False for `{{{x}}}` and `{{&x}}`.
    pub escaped: bool,
}

/// Also an inverted section, whose branches are swapped, and a raw block, whose body is one text.
#[derive(Debug, PartialEq)]
pub struct Block {
    /// From the opening tag to the closing one. For `{{else if}}`, from that tag.
    pub span: Span,
    pub open: Span,
    pub call: Box<Call>,
    pub body: Option<Program>,
    /// After `{{else if}}`, its only statement is the chained block.
    pub inverse: Option<Program>,
}

#[derive(Debug, PartialEq)]
pub struct Partial {
    /// The tag, or the whole of a partial block.
    pub span: Span,
    /// The head is the partial's name, and the one argument its context.
    pub call: Box<Call>,
    /// The body of `{{#> name}}`.
    pub body: Option<Program>,
    /// The indent of a tag that is alone on its line and takes that line with it.
    pub standalone: Option<Span>,
}

#[derive(Debug, PartialEq)]
pub struct Decorator {
    pub span: Span,
    pub call: Box<Call>,
    pub body: Option<Program>,
}

/// What a tag or a pair of parentheses holds. With no arguments it may be a plain variable.
#[derive(Debug, PartialEq)]
pub struct Call {
    pub span: Span,
    pub head: Expression,
    pub arguments: Vec<Expression>,
    pub hash: Vec<(Name, Expression)>,
    /// The tag has a syntax error, and this is the part that could be read.
    pub is_damaged: bool,
}

#[derive(Debug, PartialEq)]
pub enum Expression {
    Path(Path),
    Literal(Literal, Span),
    /// Its span includes the parentheses.
    Call(Box<Call>),
}

#[derive(Debug, PartialEq)]
pub struct Path {
    pub span: Span,
    /// Starts with `@`.
    pub is_data: bool,
    /// The number of `../`.
    pub depth: usize,
    /// Cannot name a helper or a block parameter, as after `this.`, `./` or `../`.
    pub is_scoped: bool,
    /// Without `this`, `.` and `..`. The span of `[a b]` includes its brackets, and its text does not.
    pub segments: SmallVec<[Name; 2]>,
    /// The whole path less its brackets, which is what names a partial or closes a block.
    pub original: EcoString,
}

#[derive(Debug, PartialEq)]
pub enum Literal {
    String(EcoString),
    Number(f64),
    Boolean(bool),
    Null,
    Undefined,
    /// An array or object, which only the Rust crate can read.
    Json,
}

impl Expression {
    pub fn span(&self) -> Span {
        match self {
            Expression::Path(path) => path.span,
            Expression::Literal(_, span) => *span,
            Expression::Call(call) => call.span,
        }
    }
}

impl Path {
    /// The path that a literal stands for at the start of a tag.
    pub(super) fn of_one(name: Name) -> Path {
        let (span, original) = (name.span, name.text.clone());
        Path {
            span,
            is_data: false,
            depth: 0,
            is_scoped: false,
            segments: smallvec![name],
            original,
        }
    }
}
