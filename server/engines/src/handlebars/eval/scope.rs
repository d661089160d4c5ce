//! What a statement can see. It all lives on the stack, so entering a block copies no data.

use std::iter;
use std::sync::Arc;

use base::source::{Source, Span};
use template::parse::Name;

use super::value::{Text, Value};
use crate::handlebars::ast::Program;

#[derive(Clone, Copy)]
pub(super) struct Scope<'s, 'a> {
    pub(super) source: &'s Arc<Source>,
    pub(super) context: &'s Value<'a>,
    /// The object that helpers get in place of a null context. Each file has its own.
    pub(super) null_context: &'s Value<'a>,
    /// The contexts that `../` counts, from the present one outwards.
    pub(super) levels: Chain<'s, &'s Value<'a>>,
    pub(super) frame: &'s Frame<'s, 'a>,
    /// The names in `as |…|` of each body around the statement.
    pub(super) param_names: Chain<'s, &'s [Name]>,
    /// What each body was given for them. Around an inline partial the two chains are out of step,
    /// as they are in the engine.
    pub(super) param_values: Chain<'s, Option<&'s [Value<'a>]>>,
    /// The bodies whose inline partials can be called.
    pub(super) inlines: Chain<'s, &'s Body<'s, 'a>>,
    /// The scope of the partial tag that led here.
    pub(super) caller: Option<&'s Scope<'s, 'a>>,
    pub(super) partial_depth: usize,
    pub(super) is_strict: bool,
}

/// A program whose decorators have run, and the scope around it.
pub(super) struct Body<'s, 'a> {
    pub(super) program: &'s Program,
    pub(super) scope: Scope<'s, 'a>,
    /// In source order. `{{* inline}}` has no body, and only hides another partial.
    pub(super) inlines: Vec<(Text<'a>, Option<&'s Program>)>,
}

/// The `@` variables.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame<'s, 'a> {
    /// What `@../` reads.
    pub(super) parent: Option<&'s Frame<'s, 'a>>,
    pub(super) root: Option<&'s Value<'a>>,
    /// An object with the variables that the host adds.
    pub(super) added: Option<&'a serde_json::Value>,
    pub(super) iteration: Option<Iteration<'s, 'a>>,
    pub(super) partial_block: Option<&'s Body<'s, 'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Iteration<'s, 'a> {
    pub(super) key: &'s Value<'a>,
    pub(super) index: usize,
    pub(super) is_last: bool,
}

/// A list from the innermost item outwards.
pub(super) type Chain<'s, T> = Option<&'s Link<'s, T>>;

pub(super) struct Link<'s, T> {
    pub(super) item: T,
    outer: Chain<'s, T>,
}

impl<'s, 'a> Scope<'s, 'a> {
    /// The scope around a whole template.
    pub(super) fn new(
        source: &'s Arc<Source>,
        context: &'s Value<'a>,
        frame: &'s Frame<'s, 'a>,
        is_strict: bool,
    ) -> Scope<'s, 'a> {
        Scope {
            source,
            context,
            null_context: &Value::Undefined,
            levels: None,
            frame,
            param_names: None,
            param_values: None,
            inlines: None,
            caller: None,
            partial_depth: 0,
            is_strict,
        }
    }

    pub(super) fn text(&self, span: Span) -> &'s str {
        &self.source.text()[span.range()]
    }

    /// The context as a helper gets it.
    pub(super) fn this(&self) -> &'s Value<'a> {
        if self.context.is_nullish() { self.null_context } else { self.context }
    }

    /// The context that `depth` times `../` leads to.
    pub(super) fn level(&self, depth: usize) -> Value<'a> {
        items(self.levels).nth(depth).map_or(Value::Undefined, Value::clone)
    }
}

impl<'s, 'a> Frame<'s, 'a> {
    /// A frame that starts with the same variables.
    pub(super) fn child(&'s self) -> Frame<'s, 'a> {
        Frame { parent: Some(self), ..*self }
    }

    pub(super) fn ancestor(&'s self, depth: usize) -> Option<&'s Frame<'s, 'a>> {
        iter::successors(Some(self), |frame| frame.parent).nth(depth)
    }

    pub(super) fn variable(&self, name: &str) -> Option<Value<'a>> {
        match (name, self.iteration) {
            ("root", _) => self.root.cloned(),
            ("key", Some(iteration)) => Some(iteration.key.clone()),
            ("index", Some(iteration)) => Some(iteration.index.into()),
            ("first", Some(iteration)) => Some(Value::Boolean(iteration.index == 0)),
            ("last", Some(iteration)) => Some(Value::Boolean(iteration.is_last)),
            _ => Some(Value::from_json(self.added?.get(name)?, None)),
        }
    }
}

impl<'s, T> Link<'s, T> {
    pub(super) fn new(item: T, outer: Chain<'s, T>) -> Link<'s, T> {
        Link { item, outer }
    }
}

pub(super) fn items<T: Copy>(chain: Chain<'_, T>) -> impl Iterator<Item = T> {
    iter::successors(chain, |link| link.outer).map(|link| link.item)
}
