//! Reads Go's statements.
//!
//! Of several results only the first is followed, since the others are nearly always an error or a flag.

mod declarations;
mod expressions;

use std::path::Path;
use std::sync::Arc;

use base::source::Source;

use super::lowering::{
    Lowering, Piecewise, breakable, call_builtin, is_one_of, operation, parts, repeated, span,
    unknown,
};
use crate::code::{Code, Expr, Item, Kind, Language, Name};
use crate::skim::skim;
use crate::tree::{GO, Node, Tree};

#[derive(Clone, Default)]
struct Go {
    /// The first result of the function being read, if that has a name.
    named_result: Option<Name>,
}

pub(super) fn read(source: &Arc<Source>) -> Option<Code> {
    let skimmed = skim(Language::Go, &GO, source.text(), |_| false)?;
    let mut lowering = Lowering::<Go>::of_skimmed(source, &skimmed);
    let body = lowering.declarations(skimmed.tree.root());
    Some(lowering.finish(Language::Go, body))
}

impl Piecewise for Go {
    const HEAD: &str = "func f() ";

    fn parse(_: &Path, text: &str) -> Option<Tree> {
        Tree::parse(&GO, text, |_| false)
    }

    fn lower_body(lowering: &mut Lowering<'_, Go>, body: Node<'_>) -> Expr {
        lowering.statement(body)
    }

    fn lower_expression(lowering: &mut Lowering<'_, Go>, node: Node<'_>) -> Expr {
        lowering.expression(node)
    }
}

impl Lowering<'_, Go> {
    fn statement(&mut self, node: Node<'_>) -> Expr {
        self.guarded(node, |this| match node.kind() {
            "block" | "statement_list" => {
                Kind::Block(parts(node).map(|it| this.statement(it)).collect())
            }
            "expression_statement" | "go_statement" | "defer_statement" => {
                this.only_part(node).kind
            }
            "send_statement" => Kind::Opaque(vec![this.field(node, "value")]),
            "labeled_statement" => {
                parts(node).last().map_or(Kind::Null, |it| this.statement(it).kind)
            }
            "var_declaration" | "const_declaration" => Kind::Opaque(this.variables(node, None)),
            "type_declaration" => Kind::Opaque(this.types(node)),
            "short_var_declaration" | "assignment_statement" => this.assignments(node),
            "inc_statement" | "dec_statement" => {
                let target = this.only_part(node);
                this.assign(target, unknown(node))
            }
            "if_statement" => {
                let (start, condition) =
                    (this.block(node, "initializer"), this.field(node, "condition"));
                let arms =
                    [condition, this.block(node, "consequence"), this.block(node, "alternative")];
                Kind::Block(vec![start, Kind::If(Box::new(arms)).at(node)])
            }
            "for_statement" => this.for_statement(node),
            "expression_switch_statement" | "type_switch_statement" | "select_statement" => {
                this.switch_statement(node)
            }
            "return_statement" => this.return_statement(node),
            "break_statement" | "continue_statement" => Kind::Skip,
            _ => Kind::Null,
        })
    }

    fn block(&mut self, node: Node<'_>, field: &str) -> Expr {
        node.child_by_field_name(field).map_or(Kind::Null.at(node), |it| self.statement(it))
    }

    fn list(&mut self, node: Node<'_>, field: &str) -> Vec<Expr> {
        node.child_by_field_name(field)
            .into_iter()
            .flat_map(parts)
            .map(|it| self.expression(it))
            .collect()
    }

    fn assignments(&mut self, node: Node<'_>) -> Kind {
        let (targets, mut values) = (self.list(node, "left"), self.list(node, "right").into_iter());
        let operator = self.text_of(node, "operator").trim_end_matches('=');
        let assignment = |target: Expr| {
            let mut value = values.next().unwrap_or(unknown(node));
            if let Some(old) = self.list(node, "left").pop().filter(|_| !operator.is_empty()) {
                value = operation(operator, old, value).at(node);
            }
            match node.kind() {
                "short_var_declaration" => self.declare(target, value),
                _ => self.assign(target, value),
            }
            .at(node)
        };
        Kind::Opaque(targets.into_iter().map(assignment).collect())
    }

    fn for_statement(&mut self, node: Node<'_>) -> Kind {
        let body = self.block(node, "body");
        let Some(clause) = parts(node).next().filter(|it| it.kind() != "block") else {
            return repeated(node, vec![body]);
        };
        if !clause.kind().ends_with("_clause") {
            return repeated(node, vec![self.expression(clause), body]);
        }
        if clause.kind() == "for_clause" {
            let turn = vec![self.field(clause, "condition"), body, self.block(clause, "update")];
            return Kind::Block(vec![
                self.block(clause, "initializer"),
                repeated(node, turn).at(node),
            ]);
        }
        let targets = Kind::List(self.list(clause, "left").into_iter().map(Item::Plain).collect());
        let pairs = call_builtin("range", span(clause), [self.field(clause, "right")]);
        Kind::For(Box::new([targets.at(clause), pairs.at(clause), body]))
    }

    fn switch_statement(&mut self, node: Node<'_>) -> Kind {
        let lists = parts(node).flat_map(parts).filter(|it| it.kind() == "statement_list");
        // Cases that run on into each other are too entangled to follow.
        if lists.flat_map(parts).any(|it| it.kind() == "fallthrough_statement") {
            return Kind::Damaged;
        }
        let mut steps = vec![self.block(node, "initializer")];
        if let Some(alias) = self.list(node, "alias").pop() {
            steps.push(self.declare(alias, unknown(node)).at(node));
        }
        let value = node.child_by_field_name("value");
        let subject = value.map_or(Kind::Boolean(true).at(node), |it| self.expression(it));
        let arm = |case: Node<'_>| {
            let condition = match case.kind() {
                "default_case" => None,
                "expression_case" => Some(is_one_of(self.list(case, "value"), span(case))),
                _ => Some(unknown(case)),
            };
            let body = parts(case).find(|it| it.kind() == "statement_list");
            (condition, body.map_or(Kind::Null.at(case), |it| self.statement(it)))
        };
        let arms = parts(node).filter(|it| it.kind().ends_with("_case")).map(arm).collect();
        steps.push(breakable(self.switch(subject, arms).at(node)).at(node));
        Kind::Block(steps)
    }

    fn return_statement(&mut self, node: Node<'_>) -> Kind {
        let results: Vec<Node<'_>> = parts(node).flat_map(parts).collect();
        let value = match results[..] {
            [] => self.state.named_result.clone().map_or(Kind::Null, Kind::Name).at(node),
            // A zero value beside an error is a failure, which the caller will not use.
            [first, .., last] if is_zero(self.text(first)) && last.kind() != "nil" => {
                return Kind::Raise;
            }
            [first, ..] => self.expression(first),
        };
        Kind::Return(Box::new(value))
    }
}

fn is_zero(written: &str) -> bool {
    matches!(written, "nil" | "\"\"" | "0" | "false") || written.ends_with("{}")
}
