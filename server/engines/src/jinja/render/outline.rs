//! What Jinja2 settles while it compiles a file: the names of each scope, the blocks, and whether
//! the filters and tests exist.

use std::mem;
use std::rc::Rc;

use base::limits::{Limit, MAX_LINKS};
use base::source::Span;
use rustc_hash::FxHashMap;
use template::parse::Name;

use super::library;
use crate::jinja::Jinja;
use crate::jinja::ast::{
    Applied, Argument, Expr, ExprKind, For, Node, NodeKind, Operator, Parameter, StepKind, Target,
};

/// The nodes of one scope. The address of the vector tells it from all others, even if it is empty.
pub(super) type Body = Vec<Node>;

/// Jinja2 defines each of these only for a body that reads it.
const SPECIAL_NAMES: [&str; 5] = ["caller", "varargs", "kwargs", "loop", "super"];

#[derive(Default)]
pub(super) struct Outline<'a> {
    scopes: FxHashMap<*const Body, Rc<Symbols<'a>>>,
    /// Each `block` tag, however deep it stands.
    pub(super) blocks: Vec<&'a Node>,
}

/// The names that one scope mentions.
#[derive(Default)]
pub(super) struct Symbols<'a> {
    /// What the scope itself first does with each name.
    pub(super) first_uses: FxHashMap<&'a str, Use>,
    /// The special names that it or a scope inside it reads.
    pub(super) specials: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    /// The name is read, or it is set only under a condition.
    Read,
    /// The name is set, so the scope never asks the context for it.
    Set,
}

impl<'a> Outline<'a> {
    /// Fails where Jinja2 fails to compile, except in the top-level nodes that are `skipped`.
    pub(super) fn of(
        engine: &Jinja,
        body: &'a Body,
        skipped: impl Fn(&Node) -> bool,
    ) -> Result<Outline<'a>, (Span, String)> {
        let mut walk = Walk {
            engine,
            outline: Outline::default(),
            first_uses: FxHashMap::default(),
            special_reads: Default::default(),
            place: Place::default(),
            links: 0,
            error: None,
        };
        walk.scope(body, |this| {
            for node in body {
                let had_error = this.error.is_some();
                this.node(node);
                this.error.take_if(|_| !had_error && skipped(node));
                this.place.is_after_extends |= matches!(node.kind, NodeKind::Extends(_));
            }
        });
        walk.error.map_or(Ok(walk.outline), Err)
    }

    pub(super) fn symbols(&self, body: &Body) -> Rc<Symbols<'a>> {
        self.scopes.get(&std::ptr::from_ref(body)).cloned().unwrap_or_default()
    }
}

struct Walk<'a, 'e> {
    engine: &'e Jinja,
    outline: Outline<'a>,
    first_uses: FxHashMap<&'a str, Use>,
    /// How often each special name has been read.
    special_reads: [usize; SPECIAL_NAMES.len()],
    place: Place,
    /// The filters, fields and operators that apply to the expression being walked.
    links: usize,
    error: Option<(Span, String)>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// Here Jinja2 looks for filters and tests only when it gets to them.
    is_conditional: bool,
    /// Here Jinja2 compiles nothing that prints.
    is_after_extends: bool,
}

impl<'a> Walk<'a, '_> {
    fn scope(&mut self, body: &'a Body, walk: impl FnOnce(&mut Self)) {
        let (outer, before) = (mem::take(&mut self.first_uses), self.special_reads);
        self.within(Place { is_conditional: false, ..self.place }, walk);
        let read = (0..SPECIAL_NAMES.len()).filter(|&at| self.special_reads[at] > before[at]);
        let specials = read.map(|at| SPECIAL_NAMES[at]).collect();
        let symbols = Symbols { first_uses: mem::replace(&mut self.first_uses, outer), specials };
        self.outline.scopes.insert(body, Rc::new(symbols));
    }

    fn within(&mut self, place: Place, walk: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.place, place);
        walk(self);
        self.place = outer;
    }

    fn conditionally(&mut self, walk: impl FnOnce(&mut Self)) {
        self.within(Place { is_conditional: true, ..self.place }, walk);
    }

    fn nodes(&mut self, nodes: &'a [Node]) {
        nodes.iter().for_each(|node| self.node(node));
    }

    fn node(&mut self, node: &'a Node) {
        match &node.kind {
            NodeKind::Text
            | NodeKind::Raw(_)
            | NodeKind::Break
            | NodeKind::Continue
            | NodeKind::Unknown(_) => {}
            NodeKind::Output(value) => self.printed(std::slice::from_ref(value)),
            NodeKind::Print(values) => self.printed(values),
            NodeKind::Do(value) | NodeKind::Extends(value) => self.expression(value),
            NodeKind::If(it) => self.conditionally(|this| {
                for branch in &it.branches {
                    this.expression(&branch.condition);
                    this.nodes(&branch.body);
                }
                this.nodes(it.otherwise.as_deref().unwrap_or_default());
            }),
            NodeKind::For(it) => self.for_loop(it),
            NodeKind::Set(it) => {
                self.expression(&it.value);
                self.target(&it.target);
            }
            NodeKind::SetBlock(it) => {
                self.within(Place::default(), |this| this.filtered(&it.body, &it.filters));
                self.target(&it.target);
            }
            NodeKind::Filter(it) => {
                self.filtered(&it.body, &it.filters);
                it.filters.iter().for_each(|it| self.arguments(&it.arguments));
            }
            NodeKind::With(it) => {
                self.expressions(it.assignments.iter().map(|it| &it.value));
                self.scope(&it.body, |this| this.nodes(&it.body));
            }
            NodeKind::Autoescape(it) => self.scope(&it.body, |this| {
                this.expression(&it.is_on);
                this.nodes(&it.body);
            }),
            NodeKind::Macro(it) => {
                self.function(&it.parameters, &it.body);
                self.set(&it.name);
            }
            NodeKind::Call(it) => {
                self.function(&it.parameters, &it.body);
                self.expression(&it.call);
            }
            NodeKind::Include(it) => self.expression(&it.template),
            NodeKind::Import(it) => {
                self.expression(&it.template);
                self.set(&it.alias);
            }
            NodeKind::From(it) => {
                self.expression(&it.template);
                it.names.iter().for_each(|it| self.set(it.alias.as_ref().unwrap_or(&it.name)));
            }
            NodeKind::Block(it) => {
                self.outline.blocks.push(node);
                let outside = self.special_reads;
                self.function(&[], &it.body);
                self.special_reads = outside;
                if it.is_scoped {
                    self.count_special("loop");
                }
            }
            NodeKind::Extension(it) => self.nodes(it.body.as_deref().unwrap_or_default()),
        }
    }

    fn printed(&mut self, values: &'a [Expr]) {
        let is_conditional = self.place.is_conditional || self.place.is_after_extends;
        self.within(Place { is_conditional, ..self.place }, |this| this.expressions(values));
    }

    fn for_loop(&mut self, it: &'a For) {
        self.expression(&it.items);
        // The filter has a scope of its own. It sets nothing, so its names need not be kept.
        let outer = mem::take(&mut self.first_uses);
        self.within(Place::default(), |this| this.expressions(&it.filter));
        self.first_uses = outer;
        for body in [&it.body].into_iter().chain(&it.otherwise) {
            self.scope(body, |this| this.nodes(body));
        }
    }

    fn filtered(&mut self, body: &'a Body, filters: &'a [Applied]) {
        self.scope(body, |this| {
            this.nodes(body);
            filters.iter().for_each(|it| this.applied("filter", library::is_filter, it));
        });
    }

    fn function(&mut self, parameters: &'a [Parameter], body: &'a Body) {
        self.scope(body, |this| {
            this.place = Place::default();
            this.expressions(parameters.iter().flat_map(|it| &it.default));
            this.nodes(body);
        });
    }

    fn target(&mut self, target: &'a Target) {
        match target {
            Target::Name(name) => self.set(name),
            Target::Field { namespace, .. } => self.read(namespace),
            Target::Tuple(targets) => targets.iter().for_each(|it| self.target(it)),
            Target::Missing => {}
        }
    }

    fn set(&mut self, name: &'a Name) {
        let first = if self.place.is_conditional { Use::Read } else { Use::Set };
        self.first_uses.entry(&name.text).or_insert(first);
    }

    fn read(&mut self, name: &'a Name) {
        self.first_uses.entry(&name.text).or_insert(Use::Read);
        self.count_special(&name.text);
    }

    fn count_special(&mut self, name: &str) {
        if let Some(at) = SPECIAL_NAMES.iter().position(|&it| it == name) {
            self.special_reads[at] += 1;
        }
    }

    fn expressions(&mut self, all: impl IntoIterator<Item = &'a Expr>) {
        all.into_iter().for_each(|it| self.expression(it));
    }

    fn expression(&mut self, expr: &'a Expr) {
        let links = match &expr.kind {
            ExprKind::Chain(_, steps) => steps.len(),
            ExprKind::Binary(_, rest) if matches!(rest[..], [(Operator::Concat, _), ..]) => 1,
            ExprKind::Binary(_, rest) => rest.len(),
            ExprKind::Compare(_, rest) => rest.len(),
            _ => 0,
        };
        self.links += links;
        if self.links > MAX_LINKS {
            self.error.get_or_insert_with(|| (expr.span, Limit::Nesting.to_string()));
        }
        self.operands(expr);
        self.links -= links;
    }

    fn operands(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Missing
            | ExprKind::None
            | ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::Pattern
            | ExprKind::String(_) => {}
            ExprKind::Name(name) => self.read(name),
            ExprKind::List(items) | ExprKind::Tuple(items) => self.expressions(items),
            ExprKind::Dict(entries) => {
                self.expressions(entries.iter().flat_map(|(key, value)| [key, value]));
            }
            ExprKind::Chain(first, steps) => {
                self.expression(first);
                for step in steps {
                    match &step.kind {
                        StepKind::Field(_) => {}
                        StepKind::Index(index) => self.expression(index),
                        StepKind::Call(arguments) => self.arguments(arguments),
                        StepKind::Filter(it) => self.applied("filter", library::is_filter, it),
                        StepKind::Test { test, .. } => self.applied("test", library::is_test, test),
                    }
                }
            }
            ExprKind::Unary(_, operand) => self.expression(operand),
            ExprKind::Binary(first, rest) => {
                self.expressions([&**first].into_iter().chain(rest.iter().map(|(_, it)| it)));
            }
            ExprKind::Compare(first, rest) => {
                self.expressions([&**first].into_iter().chain(rest.iter().map(|(_, it)| it)));
            }
            ExprKind::Conditional(it) => self.conditionally(|this| {
                this.expressions([&it.condition, &it.then].into_iter().chain(&it.otherwise));
            }),
            ExprKind::Slice(bounds) => self.expressions(bounds.iter().flatten()),
        }
    }

    fn applied(&mut self, what: &str, is_built_in: fn(&str) -> bool, applied: &'a Applied) {
        let Name { text, span } = &applied.name;
        if !self.place.is_conditional
            && !is_built_in(text)
            && self.engine.is_python()
            && !self.engine.declared.may_have(text)
        {
            self.error.get_or_insert_with(|| (*span, library::unknown(what, text)));
        }
        self.arguments(&applied.arguments);
    }

    fn arguments(&mut self, arguments: &'a [Argument]) {
        self.expressions(arguments.iter().map(|it| &it.value));
    }
}
