//! Blanks the code inside functions, which is most of a file, and which the reader of types need not parse.

use base::source::Span;
use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::{Expr, Parameters, Stmt};

use super::syntax::Syntax;
use crate::readers::lowering::Spanned;

/// The text with each such statement turned into `( )`, so that every node keeps its range.
pub(crate) fn abridged(text: &str) -> Option<String> {
    let syntax = Syntax::parse(text).filter(Syntax::is_sound)?;
    let mut search = Search::default();
    search.visit_body(syntax.statements());
    let mut bytes = text.as_bytes().to_vec();
    for span in search.blanks.into_iter().filter(|it| it.end - it.start > 1) {
        bytes[span.range()].fill(b' ');
        (bytes[span.start], bytes[span.end - 1]) = (b'(', b')');
    }
    String::from_utf8(bytes).ok()
}

#[derive(Default)]
struct Search<'t> {
    blanks: Vec<Span>,
    /// Those of the function whose body is being read.
    parameters: Option<&'t Parameters>,
    /// How many statements have been kept.
    kept: usize,
}

impl<'t> StatementVisitor<'t> for Search<'t> {
    fn visit_stmt(&mut self, statement: &'t Stmt) {
        let (outer, kept, blanks) = (self.parameters, self.kept, self.blanks.len());
        self.kept += usize::from(outer.is_none_or(|it| bears_on_types(statement, it)));
        self.parameters = match statement {
            Stmt::FunctionDef(it) => Some(&it.parameters),
            Stmt::ClassDef(_) => None,
            _ => outer,
        };
        walk_stmt(self, statement);
        self.parameters = outer;
        if self.kept == kept {
            self.blanks.truncate(blanks);
            self.blanks.push(statement.span());
        }
    }
}

/// Whether it is a docstring, has an annotation, or may name a type, change a parameter or set an attribute.
fn bears_on_types(statement: &Stmt, parameters: &Parameters) -> bool {
    let is_plain_variable = |target: &Expr| match target {
        Expr::Name(it) => {
            !it.id.trim_start_matches('_').starts_with(char::is_uppercase)
                && !parameters.includes(&it.id)
        }
        _ => target.is_subscript_expr(),
    };
    match statement {
        Stmt::Expr(it) => it.value.is_string_literal_expr(),
        Stmt::Assign(it) => it.value.is_name_expr() || !it.targets.iter().all(is_plain_variable),
        Stmt::AnnAssign(_)
        | Stmt::ClassDef(_)
        | Stmt::FunctionDef(_)
        | Stmt::Import(_)
        | Stmt::ImportFrom(_)
        | Stmt::TypeAlias(_) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_bears_on_types_is_kept() {
        let text = "def f(self):\n  'Doc.'\n  if a:\n    b = 'é'\n  else:\n    self.c = 1\n  for d in e:\n    g()\nh()\n";
        let lines = [
            "def f(self):",
            "  'Doc.'",
            "  if a:",
            "    (      )",
            "  else:",
            "    self.c = 1",
            "  (                 )",
            "h()",
        ];
        let short = abridged(text).unwrap();
        assert_eq!(Vec::from_iter(short.lines().map(str::trim_end)), lines);
        assert_eq!(short.len(), text.len());
    }
}
