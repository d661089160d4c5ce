//! Walks tags: output, conditions, loops and assignments.

use ecow::EcoString;
use indexmap::IndexMap;

use super::super::ast::{Applied, Expr, ExprKind, For, If, Node, NodeKind};
use super::builtins::loop_type;
use super::scopes::{Binding, ScopeId};
use super::value::{Value, is_number};
use super::{Place, Resolver, Usage, keywords, mismatches};
use crate::checker::{Checker, Operand, Step};
use crate::finding::{Finding, Fix, Severity};
use crate::rules::{Advice, Rule, values};
use crate::source::Span;
use crate::types::{Kind, Type};

impl<'r> Resolver<'r> {
    pub(super) fn nodes(&mut self, checker: &mut Checker<'_>, nodes: &'r [Node]) {
        for node in nodes {
            if !checker.step(node.open) {
                break;
            }
            self.node(checker, node);
        }
    }

    fn node(&mut self, checker: &mut Checker<'_>, node: &'r Node) {
        let is_damaged = node.is_damaged;
        match &node.kind {
            NodeKind::If(branches) => self.branches(checker, branches),
            NodeKind::For(each) => self.each(checker, each, is_damaged),
            NodeKind::SetBlock(set) => {
                let value = self.filtered(checker, &set.body, &set.filters, is_damaged);
                checker.quietly(is_damaged, |checker| self.assign(checker, &set.target, value));
            }
            NodeKind::Filter(block) => {
                _ = self.filtered(checker, &block.body, &block.filters, is_damaged)
            }
            NodeKind::With(with) => {
                let values: Vec<Value<'r>> = checker.quietly(is_damaged, |checker| {
                    with.assignments.iter().map(|it| self.stored(checker, &it.value)).collect()
                });
                self.scoped(|this| {
                    for (assignment, value) in with.assignments.iter().zip(values) {
                        this.assign(checker, &assignment.target, value);
                    }
                    this.nodes(checker, &with.body);
                });
            }
            NodeKind::Autoescape(block) => {
                checker.quietly(is_damaged, |checker| self.condition(checker, &block.is_on));
                self.scoped(|this| this.nodes(checker, &block.body));
            }
            NodeKind::Extension(tag) => {
                // Its arguments are not parsed, and may use anything.
                checker.dynamic_partial();
                self.nodes(checker, tag.body.as_deref().unwrap_or_default());
            }
            NodeKind::Macro(definition) => self.define_macro(checker, node, definition),
            NodeKind::Block(block) => self.block(checker, node, block),
            _ => checker.quietly(is_damaged, |checker| self.tag(checker, node)),
        }
    }

    /// Walks a tag that runs no body of its own.
    fn tag(&mut self, checker: &mut Checker<'_>, node: &'r Node) {
        match &node.kind {
            NodeKind::Output(expr) => self.print(checker, expr),
            NodeKind::Print(exprs) => exprs.iter().for_each(|expr| self.print(checker, expr)),
            NodeKind::Do(expr) => _ = self.expression(checker, expr, Usage::Passed),
            NodeKind::Set(set) => {
                let value = self.stored(checker, &set.value);
                self.assign(checker, &set.target, value);
            }
            NodeKind::Call(call) => self.call_block(checker, node, call),
            NodeKind::Include(include) => self.include(checker, include, node.open),
            NodeKind::Import(import) => self.import(checker, import, node.open),
            NodeKind::From(from) => self.import_names(checker, from, node.open),
            NodeKind::Extends(parent) => self.extends(checker, parent, node.open),
            NodeKind::Unknown(word) => keywords::offer(checker, self.engine, self.place.file, word),
            _ => {}
        }
    }

    fn print(&mut self, checker: &mut Checker<'_>, expr: &'r Expr) {
        let value = self.expression(checker, expr, Usage::Read);
        value.use_whole(checker);
        if value.is_function() {
            let outcome = "the prompt gets Python's description of it";
            checker.report(uncalled(checker, Rule::ObjectPrinted, expr.span, outcome));
        } else if value.is_generator {
            checker.report(mismatches::printed_generator(checker, expr.span));
        }
    }

    /// A value that gets a name. A list that is written out may then grow by items of any type.
    pub(super) fn stored(&mut self, checker: &mut Checker<'_>, expr: &'r Expr) -> Value<'r> {
        let value = self.expression(checker, expr, Usage::Passed);
        if matches!(expr.kind, ExprKind::List(_)) {
            Type::list(Type::UNKNOWN).into()
        } else {
            value
        }
    }

    fn filtered(
        &mut self,
        checker: &mut Checker<'_>,
        body: &'r [Node],
        filters: &'r [Applied],
        is_damaged: bool,
    ) -> Value<'r> {
        self.scoped(|this| {
            this.nodes(checker, body);
            checker.quietly(is_damaged, |checker| {
                filters
                    .iter()
                    .fold(Type::STRING.into(), |value, it| this.filter(checker, value, it))
            })
        })
    }

    fn branches(&mut self, checker: &mut Checker<'_>, node: &'r If) {
        let mut scopes = Vec::new();
        let mut after_jump = Vec::new();
        // The first condition always runs, and each later one only if those before it are false.
        let Some((first, others)) = node.branches.split_first() else { return };
        let mut condition =
            checker.quietly(first.is_damaged, |it| self.condition(it, &first.condition));
        if matches!(
            first.body.iter().rfind(|it| it.kind != NodeKind::Text),
            Some(Node { kind: NodeKind::Break | NodeKind::Continue, .. })
        ) {
            after_jump = condition.if_false.clone();
        }
        scopes.push(self.branch(checker, &condition, &first.body));
        self.conditionally(checker, &[], false, |this, checker| {
            for branch in others {
                checker.assume(&condition.if_false);
                this.is_ruled_out |= condition.truth == Some(true);
                condition =
                    checker.quietly(branch.is_damaged, |it| this.condition(it, &branch.condition));
                scopes.push(this.branch(checker, &condition, &branch.body));
            }
            scopes.push(this.branch(
                checker,
                &condition.negated(),
                node.otherwise.as_deref().unwrap_or_default(),
            ));
        });
        self.join(checker, &scopes);
        checker.assume(&after_jump);
    }

    fn branch(
        &mut self,
        checker: &mut Checker<'_>,
        condition: &Value<'r>,
        body: &'r [Node],
    ) -> ScopeId {
        let scope = self.scopes.branch(self.place.scope);
        self.conditionally(
            checker,
            &condition.guards(),
            condition.truth == Some(false),
            |this, checker| {
                this.at(Place { scope, ..this.place }, |this| this.nodes(checker, body));
            },
        );
        scope
    }

    /// `if` has no scope: after it, a name has the value of any branch, or the one from before.
    fn join(&mut self, checker: &mut Checker<'_>, branches: &[ScopeId]) {
        let mut joined: IndexMap<EcoString, (Binding<'r>, usize)> = IndexMap::new();
        for (name, binding) in
            branches.iter().flat_map(|it| std::mem::take(&mut self.scopes[*it].names))
        {
            let entry = match joined.get(&name).cloned() {
                Some((earlier, count)) => (either(checker, earlier, binding), count + 1),
                None => (binding, 1),
            };
            joined.insert(name, entry);
        }
        for (name, (mut binding, count)) in joined {
            let before = self.scopes.find(self.place.scope, &name).cloned();
            if count < branches.len() {
                binding = match before.or_else(|| self.in_context(checker, &name)) {
                    Some(before) => either(checker, binding, before),
                    None if binding.value.truth.is_some() => {
                        Binding { value: binding.value.operand.into(), ..binding }
                    }
                    None => binding,
                };
            }
            self.scopes[self.place.scope].names.insert(name, binding);
        }
    }

    fn in_context(&self, checker: &Checker<'_>, name: &EcoString) -> Option<Binding<'r>> {
        let root = checker.root();
        let ty = match root.ty.as_record() {
            Some(record) => record.type_of(name)?.clone(),
            None => Type::UNKNOWN,
        };
        let value: Operand = root.step(Step::Key(name.clone()), ty);
        Some(Binding { value: value.into(), may_be_context: true, ..Binding::default() })
    }

    fn each(&mut self, checker: &mut Checker<'_>, node: &'r For, is_damaged: bool) {
        let items = checker.quietly(is_damaged, |checker| {
            let items = self.expression(checker, &node.items, Usage::Looped);
            checker.report(not_iterable(checker, &items, node.items.span));
            checker.report(mismatches::unpacked_keys(
                checker,
                &node.target,
                &items,
                node.items.span,
            ));
            items
        });
        let mut item = items.item(checker);
        // `loop(children)` runs the body again, with items of any other type.
        if node.is_recursive && !checker.is_completing() {
            item = item.untyped();
        }
        self.conditionally(checker, &items.guards(), false, |this, checker| {
            this.scoped(|this| {
                let ty = loop_type(item.ty());
                this.assign(checker, &node.target, item);
                if let Some(filter) = &node.filter {
                    let condition = checker.quietly(is_damaged, |it| this.condition(it, filter));
                    checker.assume(&condition.guards());
                    this.is_ruled_out |= condition.truth == Some(false);
                }
                this.scopes.provide(
                    this.place.scope,
                    "loop",
                    ty.into(),
                    "Where the innermost loop stands.",
                );
                this.nodes(checker, &node.body);
            });
        });
        if let Some(otherwise) = &node.otherwise {
            self.conditionally(checker, &[], false, |this, checker| {
                this.scoped(|this| this.nodes(checker, otherwise))
            });
        }
    }
}

fn either<'r>(checker: &mut Checker<'_>, first: Binding<'r>, second: Binding<'r>) -> Binding<'r> {
    let may_be_context = first.may_be_context || second.may_be_context;
    Binding { value: first.value.or(second.value, checker), may_be_context, ..first }
}

fn not_iterable(checker: &Checker<'_>, items: &Value<'_>, span: Span) -> Option<Finding> {
    let outcome = "a loop over it fails";
    let finding =
        if items.is_function() {
            uncalled(checker, Rule::NotIterable, span, outcome)
        } else if is_number(items.ty()) {
            let counted = format!("range({})", checker.text(span));
            values::not_iterable(checker.at(span), &items.operand, outcome)
                .advised(Advice::respell("to count up to it", span, &counted))
        } else if matches!(items.ty().kind, Kind::Boolean) {
            values::not_iterable(checker.at(span), &items.operand, outcome)
        } else {
            return None;
        };
    Some(finding.with_severity(Severity::Error))
}

fn uncalled(checker: &Checker<'_>, rule: Rule, span: Span, outcome: &str) -> Finding {
    let message =
        format!("`{}` is a function that is not called, so {outcome}", checker.text(span));
    let fix = Fix::new("Call it", Span::empty(span.end), "()");
    Finding::new(rule, checker.at(span), message).advised(Advice::new("add `()`").with_fix(fix))
}
