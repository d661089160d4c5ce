//! Reads each tag by itself.

use std::sync::LazyLock;

use base::finding::Finding;
use base::source::Span;
use template::parse::{Kinds, Name, Tags, Token};

use super::call::{self, Contents, Form};
use super::lexer::{self, Kind, Lexeme};
use super::{Input, mistakes};
use crate::handlebars::ast::{Call, Expression, Literal};

pub(super) struct Tag {
    pub(super) role: Role,
    pub(super) span: Span,
    /// A comment and a plain `else` have none, nor has a tag in which nothing could be read.
    pub(super) call: Option<Box<Call>>,
    pub(super) block_params: Vec<Name>,
    pub(super) has_left_tilde: bool,
    pub(super) has_right_tilde: bool,
    /// It is so damaged that the blocks around it cannot be judged.
    pub(super) hides_structure: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Comment,
    Output(Escaping),
    Partial,
    Decorator,
    Open(BlockKind),
    Else,
    Close,
    RawClose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Escaping {
    Escaped,
    Triple,
    Ampersand,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BlockKind {
    Plain,
    Inverted,
    Raw,
    Partial,
    Decorator,
}

/// The parts of a tag as they are written.
pub(super) struct Written<'a> {
    pub(super) role: Role,
    pub(super) span: Span,
    pub(super) opener: Span,
    pub(super) lexemes: &'a [Lexeme],
    pub(super) closer: Option<Span>,
}

impl Tag {
    pub(super) fn name_span(&self) -> Span {
        self.call.as_ref().map_or(Span::empty(self.span.end), |call| call.head.span())
    }

    /// A tag with no contents, whose tildes are next to its outer braces.
    fn bare(input: Input<'_>, role: Role, span: Span) -> Tag {
        let text = input.slice(span);
        Tag {
            role,
            span,
            call: None,
            block_params: Vec::new(),
            has_left_tilde: text.starts_with("{{~"),
            has_right_tilde: text.ends_with("~}}"),
            hides_structure: false,
        }
    }
}

impl Role {
    fn of_node(name: &str) -> Option<Role> {
        Some(match name {
            "comment" => Role::Comment,
            "output" => Role::Output(Escaping::Escaped),
            "triple_output" => Role::Output(Escaping::Triple),
            "ampersand_output" => Role::Output(Escaping::Ampersand),
            "partial" => Role::Partial,
            "decorator" => Role::Decorator,
            "block_open" => Role::Open(BlockKind::Plain),
            "inverse" => Role::Open(BlockKind::Inverted),
            "raw_open" => Role::Open(BlockKind::Raw),
            "partial_open" => Role::Open(BlockKind::Partial),
            "decorator_open" => Role::Open(BlockKind::Decorator),
            "else_tag" => Role::Else,
            "block_close" => Role::Close,
            "raw_close" => Role::RawClose,
            _ => return None,
        })
    }

    /// The closing braces of such a tag, without a tilde.
    pub(super) fn braces(self) -> &'static str {
        match self {
            Role::Output(Escaping::Triple) => "}}}",
            Role::Open(BlockKind::Raw) => "}}}}",
            _ => "}}",
        }
    }

    fn form(self) -> Form {
        match self {
            Role::Partial | Role::Open(BlockKind::Partial) => Form::Partial,
            Role::Open(BlockKind::Raw) => Form::Call,
            Role::Open(_) | Role::Else => Form::Block,
            Role::Close | Role::RawClose => Form::Close,
            Role::Comment | Role::Output(_) | Role::Decorator => Form::Call,
        }
    }
}

pub(super) fn read_all(input: Input<'_>, tree: &Tags, errors: &mut Vec<Finding>) -> Vec<Tag> {
    static KINDS: LazyLock<(Kinds<Role>, Kinds<Kind>)> = LazyLock::new(|| {
        let grammar = prompt_lsp_grammar::HANDLEBARS.into();
        (Kinds::new(&grammar, Role::of_node), Kinds::new(&grammar, Kind::of_node))
    });
    let mut all = Vec::with_capacity(tree.at_top(&KINDS.0).count());
    let mut lexemes = Vec::new();
    tree.walk(&KINDS.0, &KINDS.1, |node, tokens| {
        let (tag, error) = match node.kind {
            Role::Comment => comment(input, node.span),
            Role::RawClose => (raw_close(input, node.span), None),
            _ => read(input, &delimit(input, node, tokens, &mut lexemes)),
        };
        all.push(tag);
        errors.extend(error);
    });
    all
}

fn comment(input: Input<'_>, span: Span) -> (Tag, Option<Finding>) {
    let error = mistakes::in_comment(input, span);
    (Tag { hides_structure: error.is_some(), ..Tag::bare(input, Role::Comment, span) }, error)
}

/// The name in `{{{{/name}}}}` is plain text, even where it looks like a number.
fn raw_close(input: Input<'_>, span: Span) -> Tag {
    let span_of_name = Span::new(span.start + "{{{{/".len(), span.end - "}}}}".len());
    let name = Literal::String(input.slice(span_of_name).into());
    let call = bare_call(Expression::Literal(name, span_of_name));
    Tag { call: Some(Box::new(call)), ..Tag::bare(input, Role::RawClose, span) }
}

pub(super) fn bare_call(head: Expression) -> Call {
    Call { span: head.span(), head, arguments: Vec::new(), hash: Vec::new(), is_damaged: false }
}

/// Settles the role and the bounds of a tag, where the grammar leaves them to the dialect.
fn delimit<'a>(
    input: Input<'_>,
    node: Token<Role>,
    tokens: &[Lexeme],
    lexemes: &'a mut Vec<Lexeme>,
) -> Written<'a> {
    let [opener, contents @ .., last] = tokens else {
        unreachable!("the grammar gives each tag an opener, and a closer or a cut");
    };
    let mut role = node.kind;
    let mut inside = Span::new(opener.span.end, last.span.start);
    let first = contents.first().map_or(Span::empty(inside.start), |first| first.span);
    let is_joined_else = input.syntax.is_rust() && input.slice(first).starts_with("else");
    match role {
        Role::Else => inside.start = first.end,
        Role::Output(Escaping::Escaped) if is_joined_else && contents.len() > 1 => {
            role = Role::Else;
            inside.start = first.start + "else".len();
        }
        Role::Open(BlockKind::Inverted) if contents.is_empty() || input.syntax.is_rust() => {
            role = Role::Else;
        }
        Role::Output(Escaping::Triple) if input.syntax.is_rust() && input.slice(first) == "~" => {
            inside.start = first.end;
        }
        _ => {}
    }
    lexer::split(input, contents, inside, lexemes);

    let mut closer = (last.kind == Kind::Closer).then_some(last.span);
    // Here the engine takes just the braces that it needs, and any others are text.
    if let Some(closer) = &mut closer
        && (input.syntax.is_rust() || role == Role::Else && lexemes.is_empty())
    {
        let tilde = usize::from(input.slice(*closer).starts_with('~'));
        if input.text[closer.start + tilde..].starts_with(role.braces()) {
            closer.end = closer.start + tilde + role.braces().len();
        }
    }
    let span = closer.map_or(node.span, |closer| node.span.to(closer));
    Written { role, span, opener: opener.span, lexemes, closer }
}

fn read(input: Input<'_>, written: &Written<'_>) -> (Tag, Option<Finding>) {
    let Written { role, span, lexemes, closer, .. } = *written;
    if let Some(error) = mistakes::foreign_comment(input, written) {
        return (Tag::bare(input, Role::Comment, span), Some(error));
    }
    let Contents { mut call, block_params, fault } = if role == Role::Else && lexemes.is_empty() {
        Contents::default()
    } else {
        call::parse(input, lexemes, role.form())
    };
    let error = mistakes::in_tag(input, written, fault);
    let mut hides_structure = false;
    if error.is_some() {
        let is_structure = matches!(role, Role::Open(_) | Role::Else | Role::Close);
        let holds_tags = lexemes.iter().any(|lexeme| input.slice(lexeme.span).contains("{{"));
        hides_structure = holds_tags || is_structure && (closer.is_none() || call.is_none());
        if let Some(call) = &mut call {
            call.is_damaged = true;
        }
    }
    (Tag { call, block_params, hides_structure, ..Tag::bare(input, role, span) }, error)
}
