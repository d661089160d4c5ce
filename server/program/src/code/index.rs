//! Answers questions about a stretch of code without walking it, and parses a body only if the answer may lie there.

use std::sync::{Arc, LazyLock};

use base::source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Code, Expr, Name, Place};

/// Apart from the mentions, it has nothing of the bodies that wait.
#[derive(Default)]
pub(crate) struct Index {
    pub(crate) mentions: Offsets,
    pub(crate) assigned_variables: Offsets,
    pub(crate) assigned_members: Offsets,
    /// The variables that a function assigns without declaring them.
    pub(crate) reassigned: FxHashSet<Name>,
    /// The calls that are statements, so that their results are thrown away.
    pub(crate) discarded: FxHashSet<Span>,
    /// What could not be parsed.
    pub(crate) damage: Vec<Span>,
    /// The bodies that wait, in order.
    pub(crate) later: Vec<Arc<Later>>,
}

/// Where each name stands.
#[derive(Default)]
pub(crate) struct Offsets(FxHashMap<Name, Vec<usize>>);

pub(crate) struct Later {
    pub(crate) span: Span,
    read: LazyLock<Box<(Expr, Index)>, Reading>,
}

type Reading = Box<dyn FnOnce() -> Box<(Expr, Index)> + Send>;

impl Later {
    pub(crate) fn new(span: Span, read: impl FnOnce() -> (Expr, Index) + Send + 'static) -> Later {
        Later { span, read: LazyLock::new(Box::new(|| Box::new(read()))) }
    }

    pub(crate) fn expr(&self) -> &Expr {
        &self.read.0
    }

    fn index(&self) -> &Index {
        &self.read.1
    }
}

impl Code {
    /// Whether a function assigns this variable without declaring it.
    pub(crate) fn reassigns(&self, name: &str) -> bool {
        self.indexes_that_may_assign(name, self.body.span).any(|it| it.reassigned.contains(name))
    }

    /// What could not be parsed, as far as the places that `matters` accepts.
    pub(crate) fn damage(&self, mut matters: impl FnMut(Place<'_>) -> bool) -> Vec<Place<'_>> {
        let bodies = self.index.later.iter().filter(|it| matters(self.at(it.span)));
        let all = bodies.flat_map(|it| &it.index().damage).chain(&self.index.damage);
        let mut all = Vec::from_iter(all.map(|span| self.at(*span)));
        all.retain(|it| matters(*it));
        all
    }

    fn body_around(&self, offset: usize) -> Option<&Later> {
        let bodies = &self.index.later;
        let body = bodies.get(bodies.partition_point(|it| it.span.end <= offset))?;
        (body.span.start <= offset).then_some(body)
    }

    fn indexes_that_may_assign(&self, name: &str, span: Span) -> impl Iterator<Item = &Index> {
        let text = self.source.text();
        let may_be_target = move |at: &usize| {
            let rest = text.get(at + name.len()..).unwrap_or_default().as_bytes();
            let end = rest.iter().position(|it| matches!(it, b'(' | b'.' | b';' | b'\n'));
            let rest = &rest[..end.unwrap_or(rest.len())];
            let is_step = |it: &[u8]| it == b"++" || it == b"--";
            rest.contains(&b'=')
                || rest.get(..2).is_some_and(is_step)
                || is_step(&text.as_bytes()[at.saturating_sub(2)..*at])
        };
        let mentions = if self.index.later.is_empty() { &[] } else { self.index.mentions.of(name) };
        let inside = mentions.iter().copied().filter(move |it| span.contains(*it));
        let bodies = inside.filter(may_be_target).filter_map(|it| self.body_around(it));
        [&self.index].into_iter().chain(bodies.map(Later::index))
    }
}

impl Place<'_> {
    pub(crate) fn assigns_variable(self, name: &str) -> bool {
        let mut indexes = self.code.indexes_that_may_assign(name, self.span);
        indexes.any(|it| it.assigned_variables.has(name, self.span))
    }

    pub(crate) fn assigns_member(self, name: &str) -> bool {
        let mut indexes = self.code.indexes_that_may_assign(name, self.span);
        indexes.any(|it| it.assigned_members.has(name, self.span))
    }

    /// Whether it is a call whose result is thrown away.
    pub(crate) fn is_discarded(self) -> bool {
        let index = self.code.body_around(self.span.start).map_or(&self.code.index, Later::index);
        index.discarded.contains(&self.span)
    }
}

impl Offsets {
    pub(crate) fn add(&mut self, name: &str, offset: usize) {
        match self.0.get_mut(name) {
            Some(offsets) if offsets.last().is_some_and(|it| *it < offset) => offsets.push(offset),
            Some(offsets) => offsets.insert(offsets.partition_point(|it| *it < offset), offset),
            None => drop(self.0.insert(name.into(), vec![offset])),
        }
    }

    pub(crate) fn of(&self, name: &str) -> &[usize] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn has(&self, name: &str, span: Span) -> bool {
        let offsets = self.of(name);
        offsets.get(offsets.partition_point(|it| *it < span.start)).is_some_and(|it| *it < span.end)
    }
}
