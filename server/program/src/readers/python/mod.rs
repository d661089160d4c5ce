//! Reads Python's statements.

mod definitions;
mod expressions;

use std::sync::Arc;

use base::source::Source;

use super::lowering::{Lowering, call_builtin, member, operation, parts, repeated, span, unknown};
use crate::code::{Code, Expr, Item, Kind, Language, Name};
use crate::tree::{Node, PYTHON, Tree};

#[derive(Default)]
struct Python {
    /// The names that the function being read has declared `global` or `nonlocal`.
    outer_names: Vec<Name>,
}

pub(super) fn read(source: &Arc<Source>) -> Option<Code> {
    let tree = Tree::parse(&PYTHON, source.text(), |_| false)?;
    let mut lowering = Lowering::<Python>::new(source, &tree);
    let body = parts(tree.root()).map(|node| lowering.statement(node)).collect();
    Some(lowering.finish(Language::Python, body))
}

impl Lowering<'_, Python> {
    fn statement(&mut self, node: Node<'_>) -> Expr {
        self.guarded(node, |this| match node.kind() {
            "block" => Kind::Block(parts(node).map(|it| this.statement(it)).collect()),
            // A string that stands alone is a comment.
            "expression_statement" if parts(node).all(|it| it.kind() == "string") => Kind::Null,
            "expression_statement" => {
                let expression = this.only_part(node);
                Kind::Block(vec![this.discard(expression)])
            }
            "import_statement" | "import_from_statement" => this.import(node),
            "function_definition" | "class_definition" | "decorated_definition" => {
                let (name, value) = this.definition(node, false);
                this.declare(name, value)
            }
            "if_statement" => this.if_statement(node),
            "for_statement" => {
                let (target, items) = (this.field(node, "left"), this.field(node, "right"));
                let turns = Kind::For(Box::new([target, items, this.block(node, "body")]));
                Kind::Block(vec![turns.at(node), this.last_clause(node, "else_clause")])
            }
            "while_statement" => {
                repeated(node, vec![this.field(node, "condition"), this.block(node, "body")])
            }
            "try_statement" => this.try_statement(node),
            "with_statement" => this.with_statement(node),
            "match_statement" => this.match_statement(node),
            "return_statement" => {
                let value =
                    parts(node).next().map_or(Kind::Null.at(node), |it| this.expression(it));
                Kind::Return(Box::new(value))
            }
            "raise_statement" => Kind::Raise,
            "break_statement" | "continue_statement" => Kind::Skip,
            "delete_statement" => Kind::Block(parts(node).map(|it| this.deletion(it)).collect()),
            "global_statement" | "nonlocal_statement" => {
                let names: Vec<Name> = parts(node).map(|it| this.text(it).into()).collect();
                this.state.outer_names.extend(names);
                Kind::Null
            }
            _ => Kind::Null,
        })
    }

    fn block(&mut self, node: Node<'_>, field: &str) -> Expr {
        node.child_by_field_name(field).map_or(unknown(node), |it| self.statement(it))
    }

    /// The block of an `else` or `finally`, if the statement has one.
    fn last_clause(&mut self, node: Node<'_>, kind: &str) -> Expr {
        let block = parts(node).find(|it| it.kind() == kind).and_then(|it| parts(it).last());
        block.map_or(Kind::Null.at(node), |it| self.statement(it))
    }

    fn import(&mut self, node: Node<'_>) -> Kind {
        let from = node.child_by_field_name("module_name").map(|it| self.text(it));
        let mut bindings = Vec::new();
        for item in parts(node).skip(usize::from(from.is_some())) {
            let module = |name: &str| Kind::Import(name.into()).at(item);
            let alias = item.child_by_field_name("alias").map(|it| self.text(it));
            let written = self.text(item.child_by_field_name("name").unwrap_or(item));
            let (name, value) = match (from, alias) {
                (Some(from), _) if item.kind() == "wildcard_import" => {
                    bindings.push(Kind::ImportAll(Box::new(module(from))).at(item));
                    continue;
                }
                (Some(from), _) => {
                    (alias.unwrap_or(written), member(module(from), written).at(item))
                }
                (None, Some(alias)) => (alias, module(written)),
                // `import a.b` binds `a`.
                (None, None) => {
                    let first = written.split('.').next().unwrap_or_default();
                    (first, module(first))
                }
            };
            bindings.push(self.declare(Kind::Name(name.into()).at(item), value).at(item));
        }
        Kind::Block(bindings)
    }

    fn assignment_expression(&mut self, node: Node<'_>) -> Kind {
        let annotation = node.child_by_field_name("type").map(|it| self.annotation(it));
        let (target, mut value) = (self.field(node, "left"), self.field(node, "right"));
        if let Some(operator) = self.text_of(node, "operator").strip_suffix('=') {
            let old = self.field(node, "left");
            // `|=` changes a map in place, which its other names see too.
            if operator == "|" {
                return Kind::Call(
                    Box::new(member(old, "update").at(node)),
                    vec![Item::Plain(value)],
                );
            }
            value = operation(operator, old, value).at(node);
        }
        let is_outer =
            matches!(&target.kind, Kind::Name(name) if self.state.outer_names.contains(name));
        let value = value.declared_as(annotation);
        if is_outer { self.assign(target, value) } else { self.declare(target, value) }
    }

    fn deletion(&mut self, node: Node<'_>) -> Expr {
        if node.kind() != "subscript" {
            return unknown(node);
        }
        let pop = member(self.field(node, "value"), "pop").at(node);
        Kind::Call(Box::new(pop), vec![Item::Plain(self.field(node, "subscript"))]).at(node)
    }

    fn if_statement(&mut self, node: Node<'_>) -> Kind {
        let clauses = [node].into_iter().chain(parts(node).filter(|it| it.kind() == "elif_clause"));
        let arms = clauses
            .map(|it| (self.field(it, "condition"), self.block(it, "consequence")))
            .collect();
        let otherwise = self.last_clause(node, "else_clause");
        self.chain(arms, otherwise).kind
    }

    fn try_statement(&mut self, node: Node<'_>) -> Kind {
        let body = vec![self.block(node, "body"), self.last_clause(node, "else_clause")];
        let handlers = parts(node).filter(|it| it.kind().starts_with("except"));
        let handlers =
            handlers.filter_map(|it| parts(it).last()).map(|it| self.statement(it)).collect();
        let attempt = Kind::Try(Box::new(Kind::Block(body).at(node)), handlers).at(node);
        Kind::Block(vec![attempt, self.last_clause(node, "finally_clause")])
    }

    fn with_statement(&mut self, node: Node<'_>) -> Kind {
        let items = parts(node).filter(|it| it.kind() == "with_clause").flat_map(parts);
        let mut steps: Vec<Expr> = items.map(|it| self.field(it, "value")).collect();
        let is_suppress = |it: &Expr| matches!(&it.kind, Kind::Call(it, _) if it.last_name().is_some_and(|it| it == "suppress"));
        let handlers = Vec::from_iter(steps.iter().any(is_suppress).then(|| Kind::Null.at(node)));
        steps.push(Kind::Try(Box::new(self.block(node, "body")), handlers).at(node));
        Kind::Block(steps)
    }

    fn match_statement(&mut self, node: Node<'_>) -> Kind {
        let subject = self.field(node, "subject");
        let cases = node.child_by_field_name("body").into_iter().flat_map(parts);
        let arms = cases
            .map(|case| (self.case_condition(case), self.block(case, "consequence")))
            .collect();
        self.switch(subject, arms)
    }

    fn case_condition(&mut self, case: Node<'_>) -> Option<Expr> {
        let mut patterns = parts(case).filter(|it| it.kind() != "block");
        let (Some(pattern), None) = (patterns.next(), patterns.next()) else {
            return Some(unknown(case));
        };
        if self.text(pattern) == "_" {
            return None;
        }
        let is_value = |it: &Node<'_>| {
            it.kind() == "string" || it.kind() == "dotted_name" && parts(*it).count() > 1
        };
        Some(match parts(pattern).next().filter(is_value) {
            Some(value) => super::lowering::is_one_of(vec![self.expression(value)], span(pattern)),
            None => unknown(pattern),
        })
    }

    /// A comprehension is its loops and conditions around its value.
    fn comprehension(&mut self, node: Node<'_>) -> Kind {
        let mut result = match node.child_by_field_name("body") {
            Some(pair) if pair.kind() == "pair" => {
                Kind::List(["key", "value"].map(|it| Item::Plain(self.field(pair, it))).into())
                    .at(pair)
            }
            _ => self.field(node, "body"),
        };
        let clauses: Vec<Node<'_>> = parts(node).skip(1).collect();
        // Several loops would give a list of lists.
        if clauses.iter().filter(|it| it.kind() == "for_in_clause").count() != 1
            || clauses.len() > 3
        {
            return Kind::Opaque(Vec::new());
        }
        for &clause in clauses.iter().rev() {
            result = match clause.kind() {
                "for_in_clause" => Kind::For(Box::new([
                    self.field(clause, "left"),
                    self.field(clause, "right"),
                    result,
                ])),
                _ => Kind::If(Box::new([self.only_part(clause), result, Kind::Skip.at(clause)])),
            }
            .at(node);
        }
        match node.kind() {
            "dictionary_comprehension" => call_builtin("dict", span(node), [result]),
            "set_comprehension" => call_builtin("set", span(node), [result]),
            _ => result.kind,
        }
    }
}
