//! Where names are found.
//!
//! A scope sees those around it in the text of its file. Any other name comes from the context,
//! which is all that a block or an included file gets from the place where it runs.

use std::cell::RefCell;
use std::iter::successors;
use std::rc::Rc;

use base::source::Span;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use template::parse::Name;

use super::files::{Blocks, File};
use super::{Evaluator, Placed, Run};
use crate::jinja::ast::Target;
use crate::jinja::render::outline::{Body, Symbols, Use};
use crate::python::value::{self, Py, Value, py};
use crate::python::{access, data, fail};

/// Looking into this many scopes or contexts costs one step.
const SCOPES_PER_STEP: usize = 8;

type Names<'a> = IndexMap<&'a str, Value, FxBuildHasher>;

pub(super) struct Scope<'a> {
    pub(super) file: Rc<File<'a>>,
    /// An index into the evaluator's contexts.
    pub(super) context: usize,
    pub(super) symbols: Rc<Symbols<'a>>,
    /// What is set here goes into the context too.
    pub(super) is_top_level: bool,
    /// Nothing is printed here once the file extends another.
    pub(super) yields_to_parent: bool,
    /// Whether `autoescape` is on at this place in the text.
    pub(super) escapes: bool,
    /// Nunjucks lets `set` change a name of an outer scope, but not beyond this one.
    pub(super) keeps_its_sets: bool,
    pub(super) outer: Option<Rc<Scope<'a>>>,
    pub(super) names: RefCell<Names<'a>>,
}

/// What a file shares with its blocks and with the files that it extends.
#[derive(Default)]
pub(super) struct Context<'a> {
    /// What has been set at the top level.
    own: Names<'a>,
    /// The names of this scope that an `import` of the file can see.
    pub(super) exports: Names<'a>,
    /// The names of the place from which it was started.
    given: Names<'a>,
    /// The context of that place, whose given names it sees as well.
    outer: Option<usize>,
    sees_data: bool,
    pub(super) blocks: Rc<Blocks<'a>>,
    /// The file that runs once the present one has ended, and the place that names it.
    pub(super) parent: Option<(Rc<File<'a>>, Span)>,
    /// Whether an `autoescape` block is running. A macro that it calls lies outside its text.
    pub(super) escapes: bool,
}

impl Context<'_> {
    pub(super) fn of_data() -> Self {
        Context { sees_data: true, ..Context::default() }
    }
}

impl<'a> Scope<'a> {
    /// The scope of a whole file or of a `block`, which has no other around it.
    pub(super) fn outermost(
        file: &Rc<File<'a>>,
        body: &Body,
        context: usize,
        escapes: bool,
    ) -> Rc<Scope<'a>> {
        let is_top_level = std::ptr::eq(body, file.body);
        Rc::new(Scope {
            file: Rc::clone(file),
            context,
            symbols: file.outline.symbols(body),
            is_top_level,
            yields_to_parent: is_top_level,
            escapes,
            keeps_its_sets: true,
            outer: None,
            names: RefCell::default(),
        })
    }

    pub(super) fn inner(self: &Rc<Self>, body: &Body) -> Scope<'a> {
        Scope { symbols: self.file.outline.symbols(body), ..self.empty_inner() }
    }

    /// A scope whose output becomes a value, and so is kept after `extends`.
    pub(super) fn capturing(self: &Rc<Self>, body: &Body) -> Scope<'a> {
        Scope { yields_to_parent: false, keeps_its_sets: true, ..self.inner(body) }
    }

    pub(super) fn empty_inner(self: &Rc<Self>) -> Scope<'a> {
        Scope {
            file: Rc::clone(&self.file),
            symbols: Rc::default(),
            is_top_level: false,
            keeps_its_sets: false,
            outer: Some(Rc::clone(self)),
            names: RefCell::default(),
            ..**self
        }
    }

    pub(super) fn bind(&self, name: &'a str, value: Value) {
        self.names.borrow_mut().insert(name, value);
    }

    fn outwards(&self) -> impl Iterator<Item = &Scope<'a>> {
        successors(Some(self), |it| it.outer.as_deref())
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn add_context(&mut self, context: Context<'a>) -> usize {
        self.contexts.push(Context { escapes: self.engine.options.escape, ..context });
        self.contexts.len() - 1
    }

    /// A context that holds every name which `scope` sees now.
    pub(super) fn context_from(&self, scope: &Scope<'a>, span: Span) -> Run<Context<'a>> {
        let Context { own, sees_data, .. } = &self.contexts[scope.context];
        let mut given = own.clone();
        for around in Vec::from_iter(scope.outwards()).into_iter().rev() {
            let names = around.names.borrow();
            self.spend(scope, span, 1 + names.len())?;
            given.extend(names.iter().map(|(&name, value)| (name, value.clone())));
        }
        self.spend(scope, span, given.len())?;
        let (outer, sees_data) = (Some(scope.context), *sees_data);
        Ok(Context { given, outer, sees_data, ..Context::default() })
    }

    /// The value of a name. If it `is_called`, a key of the data stands for the call's result.
    pub(super) fn lookup(&self, scope: &Scope<'a>, name: &Name, is_called: bool) -> Run {
        let (text, span) = (&*name.text, name.span);
        let unknown = || value::undefined(&self.vm, format!("`{text}` is undefined"));
        let mut outermost_use = None;
        for (at, around) in scope.outwards().enumerate() {
            self.spend_on_search(scope, span, at)?;
            if let Some(value) = around.names.borrow().get(text) {
                return Ok(value.clone());
            }
            outermost_use = around.symbols.first_uses.get(text).copied().or(outermost_use);
        }
        if outermost_use == Some(Use::Set) && self.engine.is_python() {
            return Ok(unknown());
        }
        if text == "self" && !self.engine.is_nunjucks() {
            return self.blocks_by_name(scope, span);
        }
        let context = &self.contexts[scope.context];
        let contexts = successors(Some(context), |it| Some(&self.contexts[it.outer?]));
        for (at, names) in
            [&context.own].into_iter().chain(contexts.map(|it| &it.given)).enumerate()
        {
            self.spend_on_search(scope, span, at)?;
            if let Some(value) = names.get(text) {
                return Ok(value.clone());
            }
        }
        let from_data = data::member(&self.data, text).filter(|_| context.sees_data);
        Ok(from_data
            .map(|it| if is_called { access::callee(&self.vm, &self.data, text, it) } else { it })
            .or_else(|| self.vm.declares(text).then(|| value::stand_in(text)))
            .or_else(|| (self.runtime.global)(text))
            .or_else(|| (is_called && self.vm.has_unknown_helpers()).then(|| value::stand_in(text)))
            .unwrap_or_else(unknown))
    }

    fn spend_on_search(&self, scope: &Scope<'a>, span: Span, passed: usize) -> Run<()> {
        self.spend(scope, span, (passed + 1).is_multiple_of(SCOPES_PER_STEP).into())
    }

    /// Sets a name as `set` and `macro` do, which export it.
    pub(super) fn define(&mut self, scope: &Scope<'a>, name: &'a str, value: Value) {
        self.define_privately(scope, name, value.clone());
        if scope.is_top_level && !name.starts_with('_') {
            self.contexts[scope.context].exports.insert(name, value);
        }
    }

    /// Sets a name as an import does.
    pub(super) fn define_privately(&mut self, scope: &Scope<'a>, name: &'a str, value: Value) {
        if scope.is_top_level {
            let context = &mut self.contexts[scope.context];
            context.exports.swap_remove(name);
            context.own.insert(name, value.clone());
        }
        scope.bind(name, value);
    }

    /// In Nunjucks each target gets the whole value, in the scope that has the name already.
    pub(super) fn set(
        &mut self,
        scope: &Scope<'a>,
        target: &'a Target,
        value: Value,
        span: Span,
    ) -> Run<()> {
        match target {
            Target::Name(name) if self.engine.is_nunjucks() => {
                let mut in_reach = successors(Some(scope), |it| {
                    it.outer.as_deref().filter(|_| !it.keeps_its_sets)
                });
                let owner = in_reach.find(|it| it.names.borrow().contains_key(&*name.text));
                self.define(owner.unwrap_or(scope), &name.text, value);
                Ok(())
            }
            Target::Tuple(targets) if self.engine.is_nunjucks() => {
                targets.iter().try_for_each(|it| self.set(scope, it, value.clone(), span))
            }
            _ => self.assign(scope, target, value, span),
        }
    }

    pub(super) fn assign(
        &mut self,
        scope: &Scope<'a>,
        target: &'a Target,
        value: Value,
        span: Span,
    ) -> Run<()> {
        match target {
            Target::Name(name) => self.define(scope, &name.text, value),
            Target::Field { namespace, field } => {
                let owner = self.lookup(scope, namespace, false)?;
                match py(&owner) {
                    Py::Namespace(it) => it.insert(&self.vm, (*field.text).into(), value),
                    _ => Err(value::expected("a `namespace()`", &owner)),
                }
                .at(scope, namespace.span)?;
            }
            Target::Tuple(targets) => {
                let count = targets.len();
                self.spend(scope, span, count)?;
                let parts = match py(&value) {
                    Py::StandIn(_) => vec![value; count],
                    _ => (self.runtime.unpack)(&self.vm, &value, count).at(scope, span)?,
                };
                if parts.len() != count {
                    let message =
                        format!("this needs {count} values to unpack, and gets {}", parts.len());
                    return fail(message).at(scope, span);
                }
                for (target, part) in targets.iter().zip(parts) {
                    self.assign(scope, target, part, span)?;
                }
            }
            Target::Missing => {}
        }
        Ok(())
    }
}
