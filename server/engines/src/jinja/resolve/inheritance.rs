//! `extends`, blocks, `super()` and `self`.

use std::rc::Rc;
use std::sync::Arc;

use base::source::{Location, Span};
use base::types::Type;
use ecow::EcoString;
use indexmap::IndexMap;
use template::checker::Checker;
use template::parse::{Name, Template};
use template::symbol::{Meaning, Symbol};

use super::super::ast::{Block, Expr, Node, NodeKind, Tree};
use super::macros::{Code, Routine};
use super::scopes::ScopeId;
use super::value::{Form, Value};
use super::{Place, Resolver, keywords};

/// One run of a file together with the files that it extends.
pub(super) struct Page<'r> {
    start: Location,
    /// The definitions of each block, the child's first.
    pub(super) blocks: IndexMap<EcoString, Vec<Rc<Routine<'r>>>>,
    /// Whether the file that is being walked has passed an `extends`.
    is_child: bool,
    /// What it may extend, each with its tag. Conditions can give it several.
    parents: Vec<(&'r Arc<Template>, Span)>,
    /// The names in those tags, which the data may give.
    parent_names: Vec<&'r Expr>,
}

impl<'r> Resolver<'r> {
    pub(super) fn page(&mut self, checker: &mut Checker<'_>, file: &'r Template, scope: ScopeId) {
        let page = self.pages.len();
        self.pages.push(Page {
            start: file.start(),
            blocks: IndexMap::new(),
            is_child: false,
            parents: Vec::new(),
            parent_names: Vec::new(),
        });
        let blocks = Value::new(Type::UNKNOWN.named("template"), Form::Blocks);
        self.scopes.provide(
            scope,
            "self",
            blocks,
            "Has a function for each block, which shows it again.",
        );
        self.at(Place { file, scope, page, block_scope: scope, ..self.place }, |this| {
            this.file(checker)
        });
    }

    /// Runs the top level of the file, and then that of its parent, in one scope.
    fn file(&mut self, checker: &mut Checker<'_>) {
        let Place { file, page, .. } = self.place;
        let tree = file.tree::<Tree>();
        self.may_lack_names |= tree.may_lack_definitions;
        keywords::refer(checker, file);
        self.collect_blocks(&tree.body);
        self.pages[page].is_child = false;
        let mut is_sent = true;
        for node in &tree.body {
            let mut walk =
                |checker: &mut Checker<'_>| self.nodes(checker, std::slice::from_ref(node));
            match node.kind {
                // A child's own output is never computed.
                NodeKind::Output(_) if !is_sent => checker.quietly(true, |it| it.unsent(walk)),
                _ => walk(checker),
            }
            is_sent &= !matches!(node.kind, NodeKind::Extends(_));
        }
        // A parent runs last, and so sees all that the top level has set.
        for name in std::mem::take(&mut self.pages[page].parent_names) {
            self.note_computed(checker, name, true);
        }
        for (parent, site) in std::mem::take(&mut self.pages[page].parents) {
            let place =
                Place { file: parent, entry: self.place.entry.or(Some(site)), ..self.place };
            let child = Some(self.pages[page].start.clone());
            checker.enter_file(parent, site, child, |checker| {
                self.at(place, |this| this.file(checker))
            });
        }
    }

    pub(super) fn extends(&mut self, checker: &mut Checker<'_>, parent: &'r Expr, site: Span) {
        self.pages[self.place.page].is_child = true;
        self.each_choice(checker, parent, &mut |this, checker, parent| {
            this.pages[this.place.page].parent_names.push(parent);
            match this.find_file(checker, parent, false) {
                Some(parent) => this.pages[this.place.page].parents.push((parent, site)),
                None => {
                    this.may_lack_names = true;
                    checker.dynamic_partial();
                }
            }
        });
    }

    /// A block counts wherever it stands, even in a branch that does not run.
    fn collect_blocks(&mut self, nodes: &'r [Node]) {
        for node in nodes {
            let (body, otherwise) = match &node.kind {
                NodeKind::Block(block) => {
                    let name = block.name.text.clone();
                    let definitions = self.pages[self.place.page].blocks.entry(name).or_default();
                    let code = Code::Block(block, definitions.len());
                    definitions.push(self.routines.add(Routine { place: self.place, node, code }));
                    (&*block.body, None)
                }
                NodeKind::If(it) => {
                    it.branches.iter().for_each(|branch| self.collect_blocks(&branch.body));
                    (&[][..], it.otherwise.as_deref())
                }
                NodeKind::For(it) => (&*it.body, it.otherwise.as_deref()),
                NodeKind::SetBlock(it) => (&*it.body, None),
                NodeKind::With(it) => (&*it.body, None),
                NodeKind::Filter(it) => (&*it.body, None),
                NodeKind::Autoescape(it) => (&*it.body, None),
                NodeKind::Macro(it) => (&*it.body, None),
                NodeKind::Call(it) => (&*it.body, None),
                NodeKind::Extension(it) => (&[][..], it.body.as_deref()),
                _ => continue,
            };
            self.collect_blocks(body);
            self.collect_blocks(otherwise.unwrap_or_default());
        }
    }

    pub(super) fn block(&mut self, checker: &mut Checker<'_>, node: &'r Node, block: &'r Block) {
        let Place { scope, block_scope, page, .. } = self.place;
        let is_at_top = self.scopes[scope].owner == block_scope;
        if !(is_at_top && self.pages[page].is_child) {
            let sees = if block.is_scoped || is_at_top { scope } else { block_scope };
            self.show_block(checker, &block.name.text, 0, sees, node.open);
        }
    }

    /// Runs the definition of a block that `level` others override.
    pub(super) fn show_block(
        &mut self,
        checker: &mut Checker<'_>,
        name: &str,
        level: usize,
        sees: ScopeId,
        site: Span,
    ) {
        let page = &self.pages[self.place.page];
        let Some(routine) = page.blocks.get(name).and_then(|all| all.get(level)).cloned() else {
            return;
        };
        checker.enter(routine.location(), site, Some(page.start.clone()), |checker| {
            self.run_block(checker, &routine, sees);
        });
    }

    pub(super) fn run_block(
        &mut self,
        checker: &mut Checker<'_>,
        routine: &Routine<'r>,
        sees: ScopeId,
    ) {
        let Code::Block(block, level) = routine.code else { return };
        self.routines.note_walk(routine);
        let scope = self.scopes.inside(sees);
        let name = block.name.text.clone();
        let parent =
            Value::new(Type::UNKNOWN.named("block"), Form::Block { name, level: level + 1 });
        self.scopes.provide(scope, "super", parent, "Gives this block as the parent defines it.");
        self.at(Place { scope, block_scope: sees, ..routine.place }, |this| {
            this.named_block(checker, &block.name);
            checker.keep_offers(block.name.span, |name| *name != *block.name.text);
            if let Some(span) = block.end_name {
                checker.refer(span, || this.block_symbol(&block.name.text));
            }
            this.nodes(checker, &block.body);
        });
    }

    pub(super) fn named_block(&self, checker: &mut Checker<'_>, name: &Name) -> Value<'r> {
        let blocks = &self.pages[self.place.page].blocks;
        checker.offer(name.span, |_| blocks.keys().map(|name| self.block_symbol(name)));
        if !blocks.contains_key(&name.text) {
            return Value::default();
        }
        checker.refer(name.span, || self.block_symbol(&name.text));
        Value::new(Type::UNKNOWN, Form::Block { name: name.text.clone(), level: 0 })
    }

    /// The outermost parent that has a block declares it.
    fn block_symbol(&self, name: &EcoString) -> Symbol {
        let first = self.pages[self.place.page].blocks.get(name).and_then(|all| all.last());
        let declared_at = first.and_then(|routine| match routine.code {
            Code::Block(block, _) => Some(routine.place.file.source.at(block.name.span)),
            Code::Macro { .. } => None,
        });
        Symbol { declared_at, ..Symbol::new(name.clone(), Meaning::Partial) }
    }
}
