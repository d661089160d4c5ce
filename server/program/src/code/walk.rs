//! Visits every expression inside one.

use base::source::Span;

use super::{Code, Expr, Item, Kind};

impl Code {
    /// Shows `see` each expression inside `span`, the outer ones first.
    pub(crate) fn walk_within<'a>(&'a self, span: Span, see: &mut dyn FnMut(&'a Expr)) {
        let mut around = Vec::from_iter(self.roots());
        while let Some(expr) = around.pop() {
            if span.covers(expr.span) {
                expr.walk(see);
            } else if expr.span.covers(span) {
                expr.each_child(&mut |child| around.push(child));
            }
        }
    }

    /// Shows `see` each expression of the file, but for those in the bodies that wait and have none of the `words`.
    pub(crate) fn walk_near<'a>(&'a self, words: &[&str], see: &mut dyn FnMut(&'a Expr)) {
        let mut pending = Vec::from_iter(self.roots());
        while let Some(expr) = pending.pop() {
            let has_word =
                || words.iter().any(|it| self.source.text()[expr.span.range()].contains(it));
            if !matches!(expr.kind, Kind::Later(_)) || has_word() {
                see(expr);
                expr.each_child(&mut |child| pending.push(child));
            }
        }
    }
}

impl Expr {
    /// Shows `see` this expression and all that is inside it, the outer ones first.
    pub(crate) fn walk<'a>(&'a self, see: &mut dyn FnMut(&'a Expr)) {
        see(self);
        self.each_child(&mut |child| child.walk(see));
    }

    pub(crate) fn each_child<'a>(&'a self, see: &mut dyn FnMut(&'a Expr)) {
        match &self.kind {
            Kind::Opaque(parts) | Kind::Joined(parts) | Kind::Block(parts) => {
                parts.iter().for_each(see)
            }
            Kind::Index(parts) | Kind::Binary(_, parts) => parts.iter().for_each(see),
            Kind::If(parts) | Kind::For(parts) => parts.iter().for_each(see),
            Kind::Member(inner, _)
            | Kind::Not(inner)
            | Kind::Declared(inner, _)
            | Kind::ImportAll(inner)
            | Kind::Lazy(inner)
            | Kind::Return(inner) => see(inner),
            Kind::Later(body) => see(body.expr()),
            Kind::Call(callee, items) => {
                see(callee);
                items.iter().flat_map(Item::parts).for_each(see);
            }
            Kind::List(items) | Kind::Map(items) | Kind::Struct(_, items) => {
                items.iter().flat_map(Item::parts).for_each(see);
            }
            Kind::Function(function) => {
                function.decorators.iter().for_each(&mut *see);
                function.parameters.iter().flat_map(|it| &it.default).for_each(&mut *see);
                see(&function.body);
            }
            Kind::Class(class) => class.members.iter().flat_map(|it| &it.value).for_each(see),
            Kind::Assign(assignment) => {
                [&assignment.target, &assignment.value].into_iter().for_each(see)
            }
            Kind::Try(body, handlers) => [&**body].into_iter().chain(handlers).for_each(see),
            Kind::Damaged
            | Kind::Null
            | Kind::Boolean(_)
            | Kind::Integer(_)
            | Kind::Text(_)
            | Kind::Constant(_)
            | Kind::Name(_)
            | Kind::Builtin(_)
            | Kind::Import(_)
            | Kind::Raise
            | Kind::Skip => {}
        }
    }
}

impl Item {
    pub(crate) fn value(&self) -> &Expr {
        let (Item::Plain(it) | Item::Keyed(_, it) | Item::Spread(it) | Item::SpreadKeys(it)) = self;
        it
    }

    fn parts(&self) -> impl Iterator<Item = &Expr> {
        let key = if let Item::Keyed(key, _) = self { Some(key) } else { None };
        key.into_iter().chain([self.value()])
    }
}
