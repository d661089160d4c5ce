//! Small readers of Python's syntax tree.

use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::{Arguments, Expr, Stmt, StmtClassDef, UnaryOp};
use serde_json::Value;

/// An assignment, with an annotation or without.
pub(super) struct Assignment<'t> {
    /// `a = b = c` has several.
    pub(super) targets: &'t [Expr],
    pub(super) annotation: Option<&'t Expr>,
    pub(super) value: Option<&'t Expr>,
}

impl<'t> Assignment<'t> {
    pub(super) fn of(statement: &'t Stmt) -> Option<Assignment<'t>> {
        let (targets, annotation, value) = match statement {
            Stmt::Assign(it) => (&it.targets[..], None, Some(&*it.value)),
            Stmt::AnnAssign(it) => {
                (std::slice::from_ref(&*it.target), Some(&*it.annotation), it.value.as_deref())
            }
            _ => return None,
        };
        Some(Assignment { targets, annotation, value })
    }

    /// The variable that is assigned first.
    pub(super) fn name(&self) -> Option<&'t str> {
        Some(&self.targets.first()?.as_name_expr()?.id)
    }

    /// Each variable and attribute that it sets, in `a, b = …` too.
    pub(super) fn places(&self) -> Vec<&'t Expr> {
        let (mut found, mut pending) = (Vec::new(), Vec::from_iter(self.targets));
        while let Some(target) = pending.pop() {
            match target {
                Expr::Name(_) | Expr::Attribute(_) => found.push(target),
                Expr::Tuple(parts) => pending.extend(parts),
                Expr::List(parts) => pending.extend(parts),
                Expr::Starred(rest) => pending.push(&rest.value),
                _ => {}
            }
        }
        found
    }

    /// The arguments of its annotation, as in `Annotated[int, Field(…)]`, and its value.
    pub(super) fn notes(&self) -> Vec<&'t Expr> {
        self.annotation.into_iter().flat_map(|it| subscripted(it).1).chain(self.value).collect()
    }
}

/// The statements of a body in their order, with those under `if`, `try` and the like.
pub(super) fn statements(body: &[Stmt]) -> Vec<&Stmt> {
    struct Search<'t>(Vec<&'t Stmt>);

    impl<'t> StatementVisitor<'t> for Search<'t> {
        fn visit_stmt(&mut self, statement: &'t Stmt) {
            match statement {
                Stmt::If(_)
                | Stmt::Try(_)
                | Stmt::With(_)
                | Stmt::For(_)
                | Stmt::While(_)
                | Stmt::Match(_) => walk_stmt(self, statement),
                _ => self.0.push(statement),
            }
        }
    }

    let mut search = Search(Vec::new());
    search.visit_body(body);
    search.0
}

/// Splits `head[a, b]`. Anything else is a head with no arguments.
pub(super) fn subscripted(node: &Expr) -> (&Expr, &[Expr]) {
    let Expr::Subscript(it) = node else { return (node, &[]) };
    match &*it.slice {
        Expr::Tuple(several) if !several.is_empty() => (&it.value, &several.elts),
        one => (&it.value, std::slice::from_ref(one)),
    }
}

pub(super) fn arguments(call: &Expr) -> Option<&Arguments> {
    call.as_call_expr().map(|it| &it.arguments)
}

pub(super) fn keyword<'t>(arguments: Option<&'t Arguments>, name: &str) -> Option<&'t Expr> {
    Some(&arguments?.find_keyword(name)?.value)
}

pub(super) fn decorators(class: &StmtClassDef) -> impl Iterator<Item = &Expr> {
    class.decorator_list.iter().map(|it| &it.expression)
}

/// From `class A[T]`, `class A(Generic[T])`, `def f[T]` or `type A[T] = …`.
pub(super) fn type_parameters(statement: &Stmt) -> Vec<String> {
    let (listed, bases) = match statement {
        Stmt::ClassDef(it) => (&it.type_params, it.bases()),
        Stmt::FunctionDef(it) => (&it.type_params, &[][..]),
        Stmt::TypeAlias(it) => (&it.type_params, &[][..]),
        _ => return Vec::new(),
    };
    if let Some(listed) = listed {
        return listed.iter().map(|it| it.name().to_string()).collect();
    }
    let generic =
        bases.iter().map(subscripted).find(|(head, _)| path_of(head).last() == Some(&"Generic"));
    generic.into_iter().flat_map(|(_, given)| given).map(|it| path_of(it).join(".")).collect()
}

/// The names in `a.b.c`. Anything else has none.
pub(super) fn path_of(mut node: &Expr) -> Vec<&str> {
    let mut names = Vec::new();
    while let Expr::Attribute(it) = node {
        names.push(it.attr.as_str());
        node = &it.value;
    }
    let Expr::Name(first) = node else { return Vec::new() };
    names.push(&first.id);
    names.reverse();
    names
}

pub(super) fn string(node: &Expr) -> Option<&str> {
    node.as_string_literal_expr().map(|it| it.value.to_str())
}

pub(super) fn literal(node: &Expr) -> Option<Value> {
    let integer = |node: &Expr| node.as_number_literal_expr()?.value.as_int()?.as_i64();
    match node {
        Expr::BooleanLiteral(it) => Some(it.value.into()),
        Expr::UnaryOp(it) if it.op == UnaryOp::USub => Some((-integer(&it.operand)?).into()),
        _ => integer(node).map(Value::from).or_else(|| string(node).map(Value::from)),
    }
}
