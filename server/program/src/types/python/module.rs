//! A Python file, with as much of its syntax as bears on types.

use std::path::Path;
use std::sync::Arc;

use base::limits::with_stack;
use base::source::{Location, Source, Span};
use db::Snapshot;
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::transformer::{Transformer, walk_stmt};
use ruff_python_ast::{Expr, Parameters, Stmt, StmtPass};
use ruff_text_size::Ranged;

use super::super::source_of;
use super::index::Index;
use super::nodes::statements;
use crate::readers::Spanned;
use crate::readers::python::syntax::{Errors, Syntax};

pub(super) struct Module {
    pub(super) source: Arc<Source>,
    pub(super) index: Index,
    body: Vec<Stmt>,
    comments: Vec<Span>,
    /// A file that is past the parser's limit has none.
    errors: Option<Errors>,
}

impl Module {
    pub(super) fn at_path(snapshot: &Snapshot, path: &Path) -> Option<Arc<Module>> {
        Option::clone(&snapshot.remember(path.as_os_str(), |snapshot, path| {
            let source = source_of(snapshot, path.as_ref())?;
            Some(Arc::new(with_stack(|| Module::parse(source))))
        }))
    }

    pub(super) fn parse(source: Arc<Source>) -> Module {
        let syntax = Syntax::parse(source.text());
        let comments = syntax.iter().flat_map(|it| it.tokens_of(TokenKind::Comment)).collect();
        let (body, errors) = syntax.map(Syntax::into_parts).unzip();
        let mut body = body.unwrap_or_default();
        Pruner { parameters: None }.visit_body(&mut body);
        Module { index: Index::new(statements(&body)), source, body, comments, errors }
    }

    pub(super) fn is_refused(&self) -> bool {
        self.errors.is_none()
    }

    pub(super) fn has_error(&self) -> bool {
        self.errors.as_ref().is_some_and(|it| !it.is_empty())
    }

    pub(super) fn is_broken(&self, node: impl Spanned) -> bool {
        self.errors.as_ref().is_some_and(|it| it.has_any_in(node.span()))
    }

    pub(super) fn path(&self) -> &Path {
        self.source.path()
    }

    pub(super) fn text(&self, node: impl Spanned) -> &str {
        &self.source.text()[node.span().range()]
    }

    pub(super) fn at(&self, node: impl Spanned) -> Location {
        self.source.at(node.span())
    }

    /// The statement at `span`, or the one that has it, after the classes and functions around that.
    pub(super) fn statements_around(&self, span: Span) -> Vec<&Stmt> {
        let (mut found, mut body) = (Vec::new(), &self.body[..]);
        while let Some(outer) = body.get(body.partition_point(|it| it.span().end <= span.start)) {
            let inside = statements(std::slice::from_ref(outer));
            let Some(next) = inside.into_iter().find(|it| it.span().covers(span)) else { break };
            found.push(next);
            body = match next {
                Stmt::ClassDef(it) => &it.body,
                Stmt::FunctionDef(it) => &it.body,
                _ => break,
            };
        }
        found
    }

    /// The comment on the last line of a statement.
    pub(super) fn comment_after(&self, statement: Span) -> Option<&str> {
        let next =
            *self.comments.get(self.comments.partition_point(|it| it.start < statement.end))?;
        let between = self.text(Span::new(statement.end, next.start));
        (!between.contains('\n')).then(|| self.comment(next))
    }

    /// The comments on the lines directly above a statement.
    pub(super) fn comments_above(&self, statement: Span) -> Vec<&str> {
        let (text, mut lines, mut next) = (self.source.text(), Vec::new(), statement.start);
        for comment in
            self.comments[..self.comments.partition_point(|it| it.start < next)].iter().rev()
        {
            let starts_line = text[..comment.start].trim_end_matches([' ', '\t']).ends_with('\n');
            if !starts_line || !text[comment.end..next].trim_start().is_empty() {
                break;
            }
            lines.push(self.comment(*comment));
            next = comment.start;
        }
        lines.reverse();
        lines
    }

    fn comment(&self, at: Span) -> &str {
        self.text(at).trim_start_matches(['#', ':']).trim()
    }
}

/// Drops the code inside functions, which is most of a file, since a module is kept for long.
struct Pruner<'t> {
    /// Those of the function whose body is being read.
    parameters: Option<&'t Parameters>,
}

impl Transformer for Pruner<'_> {
    fn visit_stmt(&self, statement: &mut Stmt) {
        match (&mut *statement, self.parameters) {
            (Stmt::FunctionDef(it), _) => {
                Pruner { parameters: Some(&it.parameters) }.visit_body(&mut it.body)
            }
            (Stmt::ClassDef(it), _) => Pruner { parameters: None }.visit_body(&mut it.body),
            (other, Some(parameters)) if is_plain_code(other, parameters) => {
                *other =
                    Stmt::Pass(StmtPass { range: other.range(), node_index: Default::default() })
            }
            (other, _) => walk_stmt(self, other),
        }
    }

    fn visit_expr(&self, _: &mut Expr) {}
}

/// Whether it is no docstring, and cannot name a type, change a parameter or set an attribute.
fn is_plain_code(statement: &Stmt, parameters: &Parameters) -> bool {
    let is_plain_variable = |target: &Expr| match target {
        Expr::Name(it) => {
            !it.id.trim_start_matches('_').starts_with(char::is_uppercase)
                && !parameters.includes(&it.id)
        }
        _ => target.is_subscript_expr(),
    };
    match statement {
        Stmt::Expr(it) => !it.value.is_string_literal_expr(),
        Stmt::Assign(it) => !it.value.is_name_expr() && it.targets.iter().all(is_plain_variable),
        other => {
            matches!(other, Stmt::Assert(_) | Stmt::AugAssign(_) | Stmt::Raise(_) | Stmt::Return(_))
        }
    }
}
