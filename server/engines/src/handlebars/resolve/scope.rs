//! What is in reach at one place of a template. Each part lives on the stack of the walk.

use std::cell::Cell;

use base::source::{Location, Span};
use template::operand::Operand;
use template::parse::{Name, Template};
use template::symbol::Symbol;

use super::super::ast::Program;

/// Searching this many names is one step of a check.
pub(super) const NAMES_PER_STEP: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    pub(super) template: &'s Template,
    /// `this`, then what each `../` leads to.
    pub(super) contexts: &'s Chain<'s, Context>,
    /// The block parameters.
    pub(super) locals: Option<&'s Chain<'s, Vec<Symbol>>>,
    pub(super) frames: Option<&'s Chain<'s, Frame>>,
    /// Code that we cannot see may have set any `@` name.
    pub(super) has_unknown_data: bool,
    pub(super) inline_partials: Option<&'s Chain<'s, Vec<(Name, Body<'s>)>>>,
    pub(super) partial_block: Option<&'s Body<'s>>,
}

/// A list from the innermost to the outermost.
pub(super) struct Chain<'s, T> {
    pub(super) innermost: T,
    pub(super) outer: Option<&'s Chain<'s, T>>,
}

#[derive(Clone)]
pub(super) struct Context {
    pub(super) value: Operand,
    /// The `key=value` arguments of a partial, which act as fields.
    pub(super) arguments: Vec<Symbol>,
    /// Whether it is known where `../` leads from here.
    pub(super) is_certain: bool,
    /// Its block lacks the closing tag, so the names that follow may be meant for the outer context.
    pub(super) is_unclosed: bool,
}

/// The `@` names of one loop.
#[derive(Clone)]
pub(super) struct Frame {
    /// The crate gives the items of a list no key.
    pub(super) key: Option<Operand>,
}

/// Statements that run elsewhere than where they are written.
pub(super) struct Body<'s> {
    pub(super) program: &'s Program,
    pub(super) span: Span,
    pub(super) scope: Scope<'s>,
    pub(super) was_called: Cell<bool>,
}

impl<'s> Scope<'s> {
    pub(super) fn outermost(
        template: &'s Template,
        contexts: &'s Chain<'s, Context>,
        has_unknown_data: bool,
    ) -> Scope<'s> {
        Scope {
            template,
            contexts,
            locals: None,
            frames: None,
            has_unknown_data,
            inline_partials: None,
            partial_block: None,
        }
    }

    pub(super) fn this(&self) -> &'s Context {
        &self.contexts.innermost
    }

    /// The loop's `@` names once more. The crate counts every scope for `@../`, not just loops.
    pub(super) fn repeated_frame(&self) -> Option<Chain<'s, Frame>> {
        self.frames.map(|frames| Chain::new(frames.innermost.clone(), self.frames))
    }

    pub(super) fn locals(&self) -> impl Iterator<Item = &'s Symbol> + use<'s> {
        Chain::items(self.locals).flatten()
    }

    /// The number of block parameters and `key=value` arguments in reach.
    pub(super) fn local_count(&self) -> usize {
        let locals: usize = Chain::items(self.locals).map(Vec::len).sum();
        locals + self.this().arguments.len()
    }

    pub(super) fn inline_partials(&self) -> impl Iterator<Item = &'s (Name, Body<'s>)> + use<'s> {
        // Of two definitions in one block, the later wins.
        Chain::items(self.inline_partials).flat_map(|defined| defined.iter().rev())
    }
}

impl<'s, T> Chain<'s, T> {
    pub(super) fn new(innermost: T, outer: Option<&'s Chain<'s, T>>) -> Chain<'s, T> {
        Chain { innermost, outer }
    }

    pub(super) fn items(chain: Option<&'s Chain<'s, T>>) -> impl Iterator<Item = &'s T> {
        std::iter::successors(chain, |link| link.outer).map(|link| &link.innermost)
    }
}

impl Context {
    pub(super) fn new(value: Operand) -> Context {
        Context { value, arguments: Vec::new(), is_certain: true, is_unclosed: false }
    }

    pub(super) fn uncertain(value: Operand) -> Context {
        Context { is_certain: false, ..Context::new(value) }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.arguments.iter().any(|argument| &*argument.name == name)
            || self.value.ty.as_record().is_some_and(|record| record.fields.contains_key(name))
    }
}

impl<'s> Body<'s> {
    pub(super) fn new(program: &'s Program, span: Span, scope: Scope<'s>) -> Body<'s> {
        Body { program, span, scope, was_called: Cell::new(false) }
    }

    pub(super) fn location(&self) -> Location {
        self.scope.template.source.at(self.span)
    }
}
