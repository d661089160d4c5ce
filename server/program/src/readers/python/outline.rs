//! Finds the comments of a Python file, and the strings and statements that they may be about.

use std::sync::Arc;

use base::source::{FileOutline, Source};
use ruff_python_ast::AnyNodeRef;
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};

use super::syntax::Syntax;
use crate::readers::lowering::Spanned;

pub(in crate::readers) fn outline(source: &Arc<Source>) -> Option<FileOutline> {
    let syntax = Syntax::parse(source.text())?;
    let mut search = Search(FileOutline {
        source: Arc::clone(source),
        marker: "#",
        comments: syntax.tokens_of(TokenKind::Comment).collect(),
        strings: Vec::new(),
        statements: Vec::new(),
    });
    search.visit_body(syntax.statements());
    search.0.statements.sort_by_key(|it| it.start);
    Some(search.0)
}

struct Search(FileOutline);

impl<'t> SourceOrderVisitor<'t> for Search {
    fn enter_node(&mut self, node: AnyNodeRef<'t>) -> TraversalSignal {
        let FileOutline { strings, statements, .. } = &mut self.0;
        match node {
            AnyNodeRef::StringLiteral(_)
            | AnyNodeRef::BytesLiteral(_)
            | AnyNodeRef::FString(_)
            | AnyNodeRef::TString(_) => {
                strings.push(node.span());
                statements.push(node.span());
            }
            AnyNodeRef::ExprDict(map) => {
                statements.push(node.span());
                statements.extend(map.iter().map(|it| it.span()));
            }
            // A comment above the first piece of one of these is about that piece alone.
            AnyNodeRef::ExprBinOp(_)
            | AnyNodeRef::ExprStringLiteral(_)
            | AnyNodeRef::ExprFString(_) => {}
            _ if node.last_child_in_body().is_some() => {}
            _ => statements.push(node.span()),
        }
        TraversalSignal::Traverse
    }
}
