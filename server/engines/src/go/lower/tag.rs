//! Reads one action, with no regard to the blocks around it.

use base::finding::Finding;
use base::source::Span;
use template::parse::Name;

use super::pipeline::PipelineParser;
use super::scope::Scope;
use super::tokens::{Kind, Written};
use super::{Input, habits, mistakes};
use crate::go::ast::Pipeline;

pub(super) struct Tag {
    pub(super) span: Span,
    /// Its first word.
    pub(super) word: Span,
    pub(super) role: Role,
    /// The name of the template that the tag defines or calls.
    pub(super) name: Option<Name>,
    pub(super) pipeline: Option<Pipeline>,
    /// Its one mistake of syntax.
    pub(super) error: Option<Finding>,
    /// It is spelled as in another language.
    pub(super) is_foreign: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Output,
    Open(BlockKind),
    Else,
    /// `else if` or `else with`.
    Chain(BlockKind),
    End,
    Break,
    Continue,
    Template,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BlockKind {
    If,
    With,
    Range,
    Define,
    Block,
}

impl BlockKind {
    pub(super) fn keyword(self) -> &'static str {
        match self {
            BlockKind::If => "if",
            BlockKind::With => "with",
            BlockKind::Range => "range",
            BlockKind::Define => "define",
            BlockKind::Block => "block",
        }
    }

    pub(super) fn is_definition(self) -> bool {
        matches!(self, BlockKind::Define | BlockKind::Block)
    }
}

/// Declares the tag's variables, and adds those that it wrongly uses to `errors`.
pub(super) fn read<'a>(
    input: Input<'a>,
    written: &Written<'_>,
    scope: &mut Scope<'a>,
    errors: &mut Vec<Finding>,
) -> Tag {
    let span = written.span;
    let word = written.tokens.first().map_or(span, |first| first.span);
    if let Some((role, error)) = habits::foreign_tag(input, written) {
        let (name, pipeline, error) = (None, None, Some(error));
        return Tag { span, word, role, name, pipeline, error, is_foreign: true };
    }
    let (meant, misspelling) = habits::misspelled_keyword(input, written).unzip();
    let (role, keywords) = role(input, written, meant);
    let mut parser = PipelineParser::new(input, written, scope, keywords);
    let is_named =
        matches!(role, Role::Template | Role::Open(BlockKind::Define | BlockKind::Block));
    let name = is_named.then(|| parser.template_name()).flatten();
    let has_pipeline = match role {
        Role::Else | Role::End | Role::Break | Role::Continue => false,
        Role::Open(kind) => kind != BlockKind::Define,
        Role::Template => !parser.is_done(),
        Role::Output | Role::Chain(_) => true,
    };
    let mut pipeline = has_pipeline.then(|| parser.pipeline(role == Role::Open(BlockKind::Range)));
    parser.expect_end();

    let PipelineParser { fault, undeclared, .. } = parser;
    let error = mistakes::in_action(input, written, fault);
    if let Some(pipeline) = &mut pipeline {
        pipeline.is_damaged = error.is_some();
    } else if matches!(role, Role::Template) && error.is_some() {
        // Its argument may be yet to come.
        pipeline = Some(Pipeline::damaged(span));
    }
    for variable in undeclared {
        match error {
            // The damaged tag may have been meant to declare it.
            Some(_) => scope.declare(input, variable),
            None => errors.push(scope.undeclared(input, variable)),
        }
    }
    Tag { span, word, role, name, pipeline, error: misspelling.or(error), is_foreign: false }
}

/// Also gives the number of keywords. `meant` stands in for a misspelled first word.
fn role(input: Input<'_>, written: &Written<'_>, meant: Option<&str>) -> (Role, usize) {
    let word = |at: usize| {
        let token = written.tokens.get(at).filter(|token| token.kind == Kind::Identifier);
        token.map_or("", |token| input.slice(token.span))
    };
    let role = match meant.unwrap_or(word(0)) {
        "if" => Role::Open(BlockKind::If),
        "with" => Role::Open(BlockKind::With),
        "range" => Role::Open(BlockKind::Range),
        "define" => Role::Open(BlockKind::Define),
        "block" => Role::Open(BlockKind::Block),
        "else" if word(1) == "if" => return (Role::Chain(BlockKind::If), 2),
        "else" if word(1) == "with" => return (Role::Chain(BlockKind::With), 2),
        "else" => Role::Else,
        "end" => Role::End,
        "break" => Role::Break,
        "continue" => Role::Continue,
        "template" => Role::Template,
        _ => return (Role::Output, 0),
    };
    (role, 1)
}
