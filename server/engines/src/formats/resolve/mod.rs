//! Tells the checker each name. There is one scope.

mod marks;
mod paths;
mod specs;

use base::source::Span;
use base::types::Type;
use template::checker::Checker;
use template::parse::Template;
use template::rules::values;

use super::tree::{Piece, Tree};
use super::{Dialect, Format};
use crate::python::State;
use crate::python::format::Field;

pub(super) fn resolve(engine: &Format, template: &Template, checker: &mut Checker<'_>) {
    let tree = template.tree::<Tree>();
    let resolver = Resolver {
        engine,
        text: template.source.text(),
        tree,
        context: checker.root().ty,
        vm: State::new(&Type::UNKNOWN),
    };
    for piece in tree.pieces.iter().filter(|it| !matches!(it, Piece::Text(_))) {
        if !checker.step(piece.span()) {
            return;
        }
        match piece {
            Piece::Text(_) => {}
            Piece::Field(field) => resolver.field(checker, field),
            Piece::Directive(directive, Some(key)) => resolver.directive(checker, directive, key),
            Piece::Directive(directive, None) => resolver.printed_mapping(checker, directive.span),
            Piece::Stray(stray) => resolver.stray(checker, stray),
        }
    }
    for lookalike in &tree.lookalikes {
        if !checker.step(lookalike.field.span) {
            return;
        }
        resolver.lookalike(checker, lookalike);
    }
    resolver.offer_escapes(checker);
}

struct Resolver<'a> {
    engine: &'a Format,
    text: &'a str,
    tree: &'a Tree,
    context: Type,
    /// Tries formats on examples of a type.
    vm: State,
}

impl Resolver<'_> {
    fn field(&self, checker: &mut Checker<'_>, field: &Field) {
        let value = self.value(checker, field);
        if !field.is_bare() {
            self.spec(checker, field, &value);
        } else if self.engine.is_plain && self.engine.dialect != Dialect::JavaScript {
            let at = checker.at(field.span);
            let finding = values::object_printed(at, &value, "whatever your program makes of one");
            checker.report(finding.map(|it| it.advised(values::print_a_part(&value))));
        }
    }

    fn written(&self, span: Span) -> &str {
        &self.text[span.range()]
    }
}
