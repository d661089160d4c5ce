//! Reads Python's statements.
//!
//! Most programs that render prompts are in Python, and Ruff's parser reads it ten times as fast as tree-sitter.

mod definitions;
mod expressions;
mod outline;
pub(crate) mod syntax;

use std::sync::Arc;

use base::source::{Source, Span};
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, Pattern, Stmt};

pub(super) use self::outline::outline;
use self::syntax::Syntax;
use super::lowering::{Lowering, Spanned, is_one_of, member, operation, repeated, unknown};
use crate::code::{Code, Expr, Item, Kind, Language, Name};

struct Python<'t> {
    syntax: &'t Syntax,
    /// The names that the function being read has declared `global` or `nonlocal`.
    outer_names: Vec<Name>,
}

pub(super) fn read(source: &Arc<Source>) -> Option<Code> {
    let syntax = Syntax::parse(source.text())?;
    let state = Python { syntax: &syntax, outer_names: Vec::new() };
    let mut lowering = Lowering::new(source, syntax.tokens_of(TokenKind::Name), state);
    syntax.broken_lines(source.text()).for_each(|line| lowering.note_damage(line));
    let body = syntax.statements().iter().map(|it| lowering.statement(it)).collect();
    Some(lowering.finish(Language::Python, body))
}

impl Lowering<'_, Python<'_>> {
    fn statement(&mut self, node: &Stmt) -> Expr {
        // A statement with a body survives a mistake in that.
        let has_body = matches!(
            node,
            Stmt::FunctionDef(_)
                | Stmt::ClassDef(_)
                | Stmt::If(_)
                | Stmt::For(_)
                | Stmt::While(_)
                | Stmt::Try(_)
                | Stmt::With(_)
                | Stmt::Match(_)
        );
        let is_broken = !has_body && self.state.syntax.errors.has_any_in(node.span());
        self.unless_broken(node, is_broken, |this| match node {
            // A string that stands alone is a comment.
            Stmt::Expr(it) if it.value.is_string_literal_expr() => Kind::Null,
            Stmt::Expr(it) => {
                let expression = this.expression(&it.value);
                Kind::Block(vec![this.discard(expression)])
            }
            Stmt::Assign(_) | Stmt::AnnAssign(_) | Stmt::AugAssign(_) => this.assignments(node),
            Stmt::Import(it) => this.import(None, &it.names),
            Stmt::ImportFrom(it) => {
                let from = ".".repeat(it.level as usize) + it.module.as_ref().map_or("", |it| it);
                this.import(Some(&from), &it.names)
            }
            Stmt::FunctionDef(it) => {
                let function = this.function(it, false);
                this.declare(this.name(&it.name), function)
            }
            Stmt::ClassDef(it) => {
                let class = this.class(it);
                this.declare(this.name(&it.name), class)
            }
            Stmt::If(it) => this.if_statement(it),
            Stmt::For(it) => {
                let (target, items) = (this.expression(&it.target), this.expression(&it.iter));
                let turns = Kind::For(Box::new([target, items, this.block(&it.body, node)]));
                Kind::Block(vec![turns.at(node), this.block(&it.orelse, node)])
            }
            Stmt::While(it) => {
                let turn = vec![this.expression(&it.test), this.block(&it.body, node)];
                Kind::Block(vec![repeated(node, turn).at(node), this.block(&it.orelse, node)])
            }
            Stmt::Try(it) => this.try_statement(it),
            Stmt::With(it) => this.with_statement(it),
            Stmt::Match(it) => {
                let subject = this.expression(&it.subject);
                let arms = it.cases.iter();
                let arms = arms.map(|it| (this.case_condition(it), this.case_body(it)));
                let arms = arms.collect();
                this.switch(subject, arms)
            }
            Stmt::Return(it) => {
                let value = it.value.as_ref().map(|it| this.expression(it));
                Kind::Return(Box::new(value.unwrap_or(Kind::Null.at(node))))
            }
            Stmt::Raise(_) => Kind::Raise,
            Stmt::Break(_) | Stmt::Continue(_) => Kind::Skip,
            Stmt::Delete(it) => {
                Kind::Block(it.targets.iter().map(|it| this.deletion(it)).collect())
            }
            Stmt::Global(ast::StmtGlobal { names, .. })
            | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                this.state.outer_names.extend(names.iter().map(|it| Name::from(it.as_str())));
                Kind::Null
            }
            _ => Kind::Null,
        })
    }

    /// A block that the statement lacks, such as its `else`, is nothing at the place of that `owner`.
    fn block(&mut self, statements: &[Stmt], owner: impl Spanned) -> Expr {
        let (Some(first), Some(last)) = (statements.first(), statements.last()) else {
            return Kind::Null.at(owner);
        };
        self.unless_broken(first.span().to(last.span()), false, |this| {
            Kind::Block(statements.iter().map(|it| this.statement(it)).collect())
        })
    }

    fn import(&mut self, from: Option<&str>, items: &[ast::Alias]) -> Kind {
        let binding = |item: &ast::Alias| {
            let module = |name: &str| Kind::Import(name.into()).at(item);
            let (written, alias) = (item.name.as_str(), item.asname.as_ref().map(|it| it.as_str()));
            let (name, value) = match (from, alias) {
                (Some(from), _) if written == "*" => {
                    return Kind::ImportAll(Box::new(module(from))).at(item);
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
            self.declare(Kind::Name(name.into()).at(item), value).at(item)
        };
        Kind::Block(items.iter().map(binding).collect())
    }

    fn assignments(&mut self, node: &Stmt) -> Kind {
        let (targets, value) = match node {
            Stmt::Assign(it) => (&it.targets[..], self.expression(&it.value)),
            Stmt::AnnAssign(it) => {
                let value = it.value.as_ref().map_or(unknown(node), |it| self.expression(it));
                let annotation = self.annotation(&it.annotation);
                (std::slice::from_ref(&*it.target), value.declared_as(Some(annotation)))
            }
            Stmt::AugAssign(it) => {
                let (old, value) = (self.expression(&it.target), self.expression(&it.value));
                // `|=` changes a map in place, which its other names see too.
                if it.op == ast::Operator::BitOr {
                    let update = Box::new(member(old, "update").at(node));
                    return Kind::Call(update, vec![Item::Plain(value)]);
                }
                (std::slice::from_ref(&*it.target), operation(it.op.as_str(), old, value).at(node))
            }
            _ => return Kind::Null,
        };
        if self.is_too_deep(targets.len(), node) {
            return Kind::Damaged;
        }
        let assign = |value: Expr, target: &ast::Expr| {
            let target = self.expression(target);
            let at = Span::new(target.span.start, node.span().end);
            match &target.kind {
                Kind::Name(name) if self.state.outer_names.contains(name) => {
                    self.assign(target, value).over(at)
                }
                _ => self.declare(target, value).over(at),
            }
        };
        targets.iter().rev().fold(value, assign).kind
    }

    fn deletion(&mut self, node: &ast::Expr) -> Expr {
        let ast::Expr::Subscript(item) = node else { return unknown(node) };
        let pop = member(self.expression(&item.value), "pop").at(node);
        Kind::Call(Box::new(pop), vec![Item::Plain(self.expression(&item.slice))]).at(node)
    }

    fn if_statement(&mut self, node: &ast::StmtIf) -> Kind {
        let mut arms = vec![(self.expression(&node.test), self.block(&node.body, node))];
        let mut otherwise = Kind::Null.at(node);
        for clause in &node.elif_else_clauses {
            match &clause.test {
                Some(test) => arms.push((self.expression(test), self.block(&clause.body, clause))),
                None => otherwise = self.block(&clause.body, clause),
            }
        }
        self.chain(arms, otherwise).kind
    }

    fn try_statement(&mut self, node: &ast::StmtTry) -> Kind {
        let body = vec![self.block(&node.body, node), self.block(&node.orelse, node)];
        let handlers = node.handlers.iter();
        let handlers =
            handlers.map(|ast::ExceptHandler::ExceptHandler(it)| self.block(&it.body, it));
        let attempt = Kind::Try(Box::new(Kind::Block(body).at(node)), handlers.collect()).at(node);
        Kind::Block(vec![attempt, self.block(&node.finalbody, node)])
    }

    fn with_statement(&mut self, node: &ast::StmtWith) -> Kind {
        let step = |item: &ast::WithItem| {
            let value = self.expression(&item.context_expr);
            let Some(target) = &item.optional_vars else { return value };
            let target = self.expression(target);
            self.declare(target, value).at(item)
        };
        let mut steps = Vec::from_iter(node.items.iter().map(step));
        let is_suppress = |it: &Expr| match &it.kind {
            Kind::Call(callee, _) => callee.last_name().is_some_and(|it| it == "suppress"),
            _ => false,
        };
        let handlers = Vec::from_iter(steps.iter().any(is_suppress).then(|| Kind::Null.at(node)));
        steps.push(Kind::Try(Box::new(self.block(&node.body, node)), handlers).at(node));
        Kind::Block(steps)
    }

    /// What the pattern captures is unknown in it.
    fn case_body(&mut self, case: &ast::MatchCase) -> Expr {
        let (mut steps, mut pending) = (Vec::new(), vec![&case.pattern]);
        while let Some(pattern) = pending.pop() {
            let (captured, inner): (_, Vec<&Pattern>) = match pattern {
                Pattern::MatchAs(it) => (&it.name, it.pattern.as_deref().into_iter().collect()),
                Pattern::MatchStar(it) => (&it.name, Vec::new()),
                Pattern::MatchMapping(it) => (&it.rest, it.patterns.iter().collect()),
                Pattern::MatchSequence(it) => (&None, it.patterns.iter().collect()),
                Pattern::MatchOr(it) => (&None, it.patterns.iter().collect()),
                Pattern::MatchClass(ast::PatternMatchClass { arguments, .. }) => {
                    let named = arguments.keywords.iter().map(|it| &it.pattern);
                    (&None, arguments.patterns.iter().chain(named).collect())
                }
                Pattern::MatchValue(_) | Pattern::MatchSingleton(_) => continue,
            };
            steps.extend(captured.iter().map(|it| self.declare(self.name(it), unknown(it)).at(it)));
            pending.extend(inner);
        }
        steps.push(self.block(&case.body, case));
        Kind::Block(steps).at(case)
    }

    fn case_condition(&mut self, case: &ast::MatchCase) -> Option<Expr> {
        let at = case.pattern.span();
        Some(match &case.pattern {
            _ if case.guard.is_some() => unknown(at),
            Pattern::MatchAs(ast::PatternMatchAs { pattern: None, name: None, .. }) => return None,
            Pattern::MatchValue(it) => is_one_of(vec![self.expression(&it.value)], at),
            _ => unknown(at),
        })
    }
}
