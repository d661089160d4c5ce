//! Walks tags: output, conditions, loops and assignments.

use base::advice::Advice;
use base::finding::{Finding, Fix, Severity};
use base::rule::Rule;
use base::source::Span;
use base::types::{Kind, Type};
use ecow::EcoString;
use indexmap::IndexMap;
use template::checker::{Checker, Sort};
use template::operand::{Operand, Step};
use template::rules::values;

use super::super::ast::{Applied, Expr, ExprKind, For, If, Node, NodeKind, Target};
use super::builtins::loop_type;
use super::fields::any_value;
use super::forecast::Forecast;
use super::scopes::{Binding, ScopeId};
use super::value::{Form, Value, is_number};
use super::{Place, Resolver, Usage, keywords, mismatches, needs};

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
            NodeKind::For(each) => {
                self.each(checker, each, is_damaged);
                self.note_sets_in_loop(checker, each, node.span);
            }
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
                let is_on = checker.quietly(is_damaged, |it| self.condition(it, &block.is_on));
                let escapes = self.engine.options.escape && is_on.forecast.truth == Some(true);
                self.at(Place { escapes, ..self.place }, |this| {
                    this.scoped(|this| this.nodes(checker, &block.body))
                });
            }
            NodeKind::Extension(tag) => {
                // Its arguments are not parsed, and may use anything.
                if self.engine.has_opaque_tag(&tag.name.text) {
                    checker.dynamic_partial();
                }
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
                // In Nunjucks, `set` changes a name of an outer scope.
                if let (Target::Name(name), true) = (&set.target, self.engine.is_nunjucks()) {
                    self.scopes.forget_outside(self.place.scope, &name.text);
                }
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
        if self.place.escapes && value.may_be_escaped() {
            checker.note_escaped(expr.span, &value.operand);
        }
        if value.is_function() {
            let outcome = "the prompt gets Python's description of it";
            checker.report(uncalled(checker, Rule::ObjectPrinted, expr.span, outcome));
        } else if self.engine.is_nunjucks() && matches!(value.form, Form::Data) {
            let finding =
                values::object_printed(checker.at(expr.span), &value.operand, "`[object Object]`");
            checker.report(
                finding.map(|it| it.advised(Advice::new("print a part of it, or add `| dump`"))),
            );
        } else if value.is_generator {
            checker.report(mismatches::printed_generator(checker, expr.span));
        }
    }

    /// A value that gets a name. A list that is written out may then grow by items of any type.
    pub(super) fn stored(&mut self, checker: &mut Checker<'_>, expr: &'r Expr) -> Value<'r> {
        let value = self.followed(checker, expr, Usage::Passed);
        match &expr.kind {
            ExprKind::List(items) => {
                let list = Value::from(Operand { ty: Type::list(Type::UNKNOWN), ..value.operand });
                // An empty list is there to be filled, maybe further down in a loop.
                if items.is_empty() { list } else { list.foreseen(value.forecast) }
            }
            _ => value,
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
                filters.iter().fold(Value::from(Type::STRING).verbatim_if(true), |value, it| {
                    this.filter(checker, value, it)
                })
            })
        })
    }

    fn branches(&mut self, checker: &mut Checker<'_>, node: &'r If) {
        // The first condition always runs, and each later one only if those before it are false.
        let Some((first, others)) = node.branches.split_first() else { return };
        let opening = checker.quietly(first.is_damaged, |it| self.condition(it, &first.condition));
        let mut branches = vec![self.branch(checker, &opening, &first.body)];
        self.conditionally(checker, |this, checker| {
            this.assume(checker, &opening, false);
            for branch in others {
                let condition =
                    checker.quietly(branch.is_damaged, |it| this.condition(it, &branch.condition));
                branches.push(this.branch(checker, &condition, &branch.body));
                this.assume(checker, &condition, false);
            }
            let otherwise = node.otherwise.as_deref().unwrap_or_default();
            branches.push(this.branch(checker, &Value::default(), otherwise));
        });
        self.join(checker, &branches);
        if ends_in_jump(&first.body) {
            self.assume(checker, &opening, false);
        } else if others.is_empty() && node.otherwise.as_deref().is_some_and(ends_in_jump) {
            self.assume(checker, &opening, true);
        }
    }

    /// Gives the scope of the branch, and whether any declared data takes it.
    fn branch(
        &mut self,
        checker: &mut Checker<'_>,
        condition: &Value<'r>,
        body: &'r [Node],
    ) -> (ScopeId, bool) {
        let scope = self.scopes.branch(self.place.scope);
        self.conditionally(checker, |this, checker| {
            this.assume(checker, condition, true);
            let is_reached = !checker.is_unreached();
            this.at(Place { scope, ..this.place }, |this| this.nodes(checker, body));
            (scope, is_reached)
        })
    }

    /// `if` has no scope: after it, a name has the value of any branch, or the one from before.
    fn join(&mut self, checker: &mut Checker<'_>, branches: &[(ScopeId, bool)]) {
        // With each name go the numbers of all branches, and of the reached ones, that set it.
        let mut joined: IndexMap<EcoString, (Binding<'r>, usize, usize)> = IndexMap::new();
        for &(scope, is_reached) in branches {
            for (name, mut binding) in std::mem::take(&mut self.scopes[scope].names) {
                if !is_reached {
                    binding.value.forecast = Forecast::never();
                }
                let entry = match joined.get(&name).cloned() {
                    Some((earlier, all, reached)) => (
                        self.either(checker, earlier, binding),
                        all + 1,
                        reached + usize::from(is_reached),
                    ),
                    None => (binding, 1, usize::from(is_reached)),
                };
                joined.insert(name, entry);
            }
        }
        let reached_branches = branches.iter().filter(|(_, is_reached)| *is_reached).count();
        for (name, (mut binding, all, reached)) in joined {
            if all < branches.len() {
                let before = self.scopes.find(self.place.scope, &name).cloned();
                let forecast = binding.value.forecast.clone();
                binding = match before.or_else(|| self.in_context(checker, &name)) {
                    Some(before) => self.either(checker, binding, before),
                    None => {
                        let either = forecast.or(&Forecast::undefined());
                        let value = match binding.value.truth {
                            Some(_) => Value::from(binding.value.operand)
                                .verbatim_if(binding.value.is_verbatim),
                            None => binding.value,
                        };
                        Binding { value: value.foreseen(either), ..binding }
                    }
                };
                if reached == reached_branches {
                    binding.value.forecast = forecast;
                }
            }
            self.scopes[self.place.scope].names.insert(name, binding);
        }
    }

    fn either(
        &mut self,
        checker: &mut Checker<'_>,
        first: Binding<'r>,
        second: Binding<'r>,
    ) -> Binding<'r> {
        for binding in [&first, &second] {
            if let Some(at) = binding.declared_at.clone() {
                self.lose_at(checker, &binding.value, || at);
            }
        }
        let may_be_context = first.may_be_context || second.may_be_context;
        Binding { value: first.value.or(second.value, checker), may_be_context, ..first }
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
        let mut items = checker.quietly(is_damaged, |checker| {
            let items = self.expression(checker, &node.items, Usage::Looped);
            let span = node.items.span;
            if self.engine.is_nunjucks() {
                return as_nunjucks_loops(checker, &node.target, items, span);
            }
            checker.report(not_iterable(checker, &items, span));
            let remedy = if self.has_python_methods() { ".items()" } else { " | items" };
            checker.report(mismatches::unpacked_keys(
                checker,
                &node.target,
                &items,
                (span, remedy),
            ));
            items
        });
        let mut item = items.item(checker);
        let mut state = checker.computed(Type::UNKNOWN);
        if checker.is_guessing() {
            item = guess_item(checker, node, &items, item, &state);
        }
        // The body of a loop over an empty value never runs, but its types still hold.
        items.truth = None;
        // `loop(children)` runs the body again, with items of any other type.
        if node.is_recursive && !checker.is_completing() {
            item = item.untyped();
        }
        state.ty = loop_type(item.ty());
        let form = if node.is_recursive { Form::Data } else { Form::FlatLoop };
        self.conditionally(checker, |this, checker| {
            this.assume(checker, &items, true);
            this.scoped(|this| {
                this.assign(checker, &node.target, item);
                if let Some(filter) = &node.filter {
                    let condition = checker.quietly(is_damaged, |it| this.condition(it, filter));
                    this.assume(checker, &condition, true);
                }
                this.scopes.provide(
                    this.place.scope,
                    "loop",
                    Value::new(Type::UNKNOWN, form).typed(state),
                    "Where the innermost loop stands.",
                );
                this.nodes(checker, &node.body);
            });
        });
        if let Some(otherwise) = &node.otherwise {
            self.conditionally(checker, |this, checker| {
                this.scoped(|this| this.nodes(checker, otherwise))
            });
        }
    }
}

/// Stands for all that a recursive loop runs over, where `state` is its `loop`.
pub(super) fn looped_by(state: &Operand) -> Operand {
    needs::inside(state, Step::Key("()".into()))
}

/// Gives the item a path under which the needs of the body reach every value that it can be.
fn guess_item<'r>(
    checker: &mut Checker<'_>,
    node: &For,
    items: &Value<'r>,
    mut item: Value<'r>,
    state: &Operand,
) -> Value<'r> {
    checker.prefer(&items.operand, Sort::List);
    if let Some(written) = items.forecast.only().and_then(|it| it.as_array()) {
        item.forecast = Forecast::any_of(written.iter().cloned().map(Some));
    }
    if node.is_recursive {
        items.becomes(checker, &looped_by(state));
        item = checker.iterate(&looped_by(state)).into();
    }
    for neighbor in ["previtem", "nextitem"] {
        item.becomes(checker, &needs::inside(state, Step::Key(neighbor.into())));
    }
    item
}

/// Two names get the entries of an object, and one name gets nothing of it.
fn as_nunjucks_loops<'r>(
    checker: &mut Checker<'_>,
    target: &Target,
    items: Value<'r>,
    span: Span,
) -> Value<'r> {
    let (is_object, unpacks) =
        (matches!(items.ty().kind, Kind::Record(_)), matches!(target, Target::Tuple(_)));
    if unpacks && (is_object || items.ty().is_unknown()) {
        let pairs = Value::list(Value::tuple(vec![Value::default(), any_value(checker, &items)]));
        return pairs.guarding(items.shown_if_true());
    }
    // A named type may be a `Map` or a `Set`, over which a loop runs.
    if is_number(items.ty()) || is_object && items.ty().name.is_none() && items.ty().is_closed() {
        let finding = values::not_iterable(checker.at(span), &items.operand, "the loop never runs");
        checker
            .report(finding.advised(is_object.then(|| Advice::new("write `for key, value in`"))));
    }
    items
}

fn ends_in_jump(body: &[Node]) -> bool {
    let last = body.iter().rfind(|it| it.kind != NodeKind::Text);
    last.is_some_and(|it| matches!(it.kind, NodeKind::Break | NodeKind::Continue))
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
