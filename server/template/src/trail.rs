//! Which way a render went at each condition and loop.

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use base::source::{Location, TemplateId};
use indexmap::{IndexMap, IndexSet};

use crate::parse::Template;

/// Serves many renders of one template, so that a fork has the same number in each.
#[derive(Default)]
pub struct Trail {
    forks: RefCell<IndexSet<Fork>>,
    ways: RefCell<IndexSet<Way>>,
    passes: Cell<usize>,
    templates: RefCell<IndexMap<TemplateId, Arc<Template>>>,
}

/// A place where the data decides what runs next.
#[derive(Clone, PartialEq, Eq)]
pub struct Fork {
    /// The condition, or what is looped over.
    pub location: Location,
    pub kind: ForkKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ForkKind {
    /// It chooses between two branches, one of which may be empty. A loop runs or does not.
    Branch,
    /// A value that has another to fall back on, as before `or`. It may be a part of a condition.
    Operand,
}

/// One of the two outcomes of a fork.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Way {
    fork: usize,
    pub holds: bool,
}

impl Trail {
    /// The ways since the last call, each once and in order, and how often any fork was passed.
    pub fn take(&self) -> (IndexSet<Way>, usize) {
        (self.ways.take(), self.passes.take())
    }

    pub fn fork_of(&self, way: Way) -> Fork {
        self.forks.borrow()[way.fork].clone()
    }

    pub fn pass(&self, fork: Fork, holds: bool) {
        let (fork, _) = self.forks.borrow_mut().insert_full(fork);
        self.ways.borrow_mut().insert(Way { fork, holds });
        self.passes.set(self.passes.get() + 1);
    }

    /// Notes a template that a render may run.
    pub fn enter(&self, template: &Arc<Template>) {
        let id = template.source.id().clone();
        self.templates.borrow_mut().entry(id).or_insert_with(|| Arc::clone(template));
    }

    /// The whole tag in which `location` starts.
    pub fn tag_around(&self, location: &Location) -> Option<Location> {
        let templates = self.templates.borrow();
        let template = templates.get(location.id())?;
        Some(template.source.at(template.outline.tag_at(location.span.start)?))
    }

    pub(crate) fn source_bytes(&self) -> usize {
        self.templates.borrow().values().map(|it| it.source.text().len()).sum()
    }

    pub(crate) fn all_tags(&self) -> Vec<Location> {
        let templates = self.templates.borrow();
        let tags =
            templates.values().flat_map(|it| it.outline.tags.iter().map(move |tag| (it, tag)));
        tags.map(|(template, tag)| template.source.at(*tag)).collect()
    }
}

impl Way {
    pub(crate) fn opposite(self) -> Way {
        Way { holds: !self.holds, ..self }
    }
}

impl Fork {
    pub(crate) fn is_part_of(&self, whole: &Fork) -> bool {
        self.kind == ForkKind::Operand
            && self != whole
            && whole.location.span.covers(self.location.span)
            && whole.location.id() == self.location.id()
    }
}

/// Few forks of different files share a span, and a path is slow to hash.
impl Hash for Fork {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.location.span.hash(state);
    }
}
