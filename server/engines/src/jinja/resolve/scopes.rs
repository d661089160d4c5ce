//! The names that templates define. A scope can outlive its block, since a macro keeps looking into it.

use std::collections::HashMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use base::source::Location;
use base::types::Kind;
use ecow::EcoString;
use indexmap::IndexMap;
use template::symbol::{Meaning, Symbol};

use super::value::{Form, Value};

#[derive(Default)]
pub(super) struct Scopes<'r>(Vec<Scope<'r>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ScopeId(usize);

pub(super) struct Scope<'r> {
    pub(super) names: IndexMap<EcoString, Binding<'r>>,
    pub(super) outside: Outside,
    /// Itself, or for a branch of an `if` the scope that gets its names afterwards.
    pub(super) owner: ScopeId,
    /// Where each name is first set, in any branch.
    declarations: HashMap<EcoString, Location>,
    parent: Option<ScopeId>,
}

/// Where a name that no scope has comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outside {
    Context,
    /// The file is imported or included without context.
    Nothing,
}

#[derive(Clone, Default)]
pub(super) struct Binding<'r> {
    pub(super) value: Value<'r>,
    /// The engine's own names have none.
    pub(super) declared_at: Option<Location>,
    pub(super) doc: Option<&'static str>,
    /// Only some branches set it, and after the others it is a name of the context.
    pub(super) may_be_context: bool,
}

impl<'r> Scopes<'r> {
    pub(super) fn outermost(&mut self, outside: Outside) -> ScopeId {
        let id = ScopeId(self.0.len());
        let (names, declarations) = Default::default();
        self.0.push(Scope { names, outside, owner: id, declarations, parent: None });
        id
    }

    pub(super) fn inside(&mut self, parent: ScopeId) -> ScopeId {
        let id = self.outermost(self[parent].outside);
        self[id].parent = Some(parent);
        id
    }

    pub(super) fn branch(&mut self, parent: ScopeId) -> ScopeId {
        let id = self.inside(parent);
        self[id].owner = self[parent].owner;
        id
    }

    /// Frees the names of a scope that nothing will read again.
    pub(super) fn release(&mut self, id: ScopeId) {
        (self[id].names, self[id].declarations) = Default::default();
    }

    pub(super) fn find(&self, from: ScopeId, name: &str) -> Option<&Binding<'r>> {
        self.outwards(from).find_map(|scope| scope.names.get(name))
    }

    /// Forgets what the scopes around `from` know of the value of `name`.
    pub(super) fn forget_outside(&mut self, from: ScopeId, name: &str) {
        let mut around = self[self[from].owner].parent;
        while let Some(scope) = around {
            self[scope].names.get_mut(name).into_iter().for_each(|it| it.value = Value::default());
            around = self[scope].parent;
        }
    }

    /// The innermost first.
    pub(super) fn visible(
        &self,
        from: ScopeId,
    ) -> impl Iterator<Item = (&EcoString, &Binding<'r>)> {
        self.outwards(from).flat_map(|scope| &scope.names)
    }

    /// The place that declares the variable which is set `at` some place in `scope`.
    pub(super) fn declaration(
        &mut self,
        scope: ScopeId,
        name: &EcoString,
        at: Location,
    ) -> Location {
        let owner = self[scope].owner;
        // After a branch, the name may still stand for the outer variable, so the two are one.
        let outer = self.find(scope, name).filter(|_| owner != scope);
        let at = outer.and_then(|outer| outer.declared_at.clone()).unwrap_or(at);
        self[owner].declarations.entry(name.clone()).or_insert(at).clone()
    }

    /// Adds a name of the engine.
    pub(super) fn provide(&mut self, to: ScopeId, name: &str, value: Value<'r>, doc: &'static str) {
        self[to].names.insert(name.into(), Binding { value, doc: Some(doc), ..Binding::default() });
    }

    fn outwards(&self, from: ScopeId) -> impl Iterator<Item = &Scope<'r>> {
        std::iter::successors(Some(&self[from]), |scope| Some(&self[scope.parent?]))
    }
}

impl Binding<'_> {
    pub(super) fn symbol(&self, name: &EcoString) -> Symbol {
        let operand = self.value.operand.clone();
        let meaning = match (&self.value.form, &operand.ty.kind) {
            (Form::Macro(_), Kind::Function(function)) => Meaning::Function(Arc::clone(function)),
            _ if self.may_be_context => Meaning::Field(operand),
            _ => Meaning::Local(operand),
        };
        let (declared_at, doc) = (self.declared_at.clone(), self.doc.map(EcoString::from));
        Symbol { declared_at, doc, ..Symbol::new(name.clone(), meaning) }
    }
}

impl<'r> Index<ScopeId> for Scopes<'r> {
    type Output = Scope<'r>;

    fn index(&self, id: ScopeId) -> &Scope<'r> {
        &self.0[id.0]
    }
}

impl IndexMut<ScopeId> for Scopes<'_> {
    fn index_mut(&mut self, id: ScopeId) -> &mut Self::Output {
        &mut self.0[id.0]
    }
}
