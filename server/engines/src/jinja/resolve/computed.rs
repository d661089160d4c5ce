//! Tags that load a file whose name the data gives.

use base::limits::MAX_COMPARED_NAMES;
use base::types::Type;
use template::checker::{Checker, ComputedCall};

use super::super::ast::{Expr, ExprKind, Operator};
use super::Resolver;

impl<'r> Resolver<'r> {
    /// Notes what the file would see from here, if `name` is computed.
    pub(super) fn note_computed(&self, checker: &mut Checker<'_>, name: &Expr, with_context: bool) {
        let is_computed = |it: &&Expr| !matches!(it.kind, ExprKind::String(_));
        for choice in choices(name).iter().filter(is_computed) {
            let visible = self.scopes.visible(self.place.scope).filter(|_| with_context);
            let locals = visible.take(MAX_COMPARED_NAMES).map(|(name, _)| name.clone()).collect();
            let has_context = with_context && self.sees_context();
            let context = if has_context { checker.root().ty } else { Type::UNKNOWN };
            let parts = parts(choice);
            // The loader skips such parts of a path as `./`, so a text that has one tells nothing.
            let written = |part: Option<&&Expr>| match part.map(|it| &it.kind) {
                Some(ExprKind::String(it))
                    if !it.text.contains("./") && !it.text.contains("//") =>
                {
                    it.text.trim_start_matches('/').into()
                }
                _ => Default::default(),
            };
            let (prefix, suffix) = (written(parts.first()), written(parts.last()));
            let call = ComputedCall::new(checker.at(choice.span), locals, context);
            checker.computed_call(ComputedCall { prefix, suffix, ..call });
        }
    }
}

/// The names of which Jinja loads the first that exists.
pub(super) fn choices(name: &Expr) -> &[Expr] {
    match &name.kind {
        ExprKind::List(choices) | ExprKind::Tuple(choices) => choices,
        _ => std::slice::from_ref(name),
    }
}

/// The texts that `name` is joined from.
pub(super) fn parts(name: &Expr) -> Vec<&Expr> {
    let joins =
        |(operator, _): &(Operator, Expr)| matches!(operator, Operator::Concat | Operator::Add);
    match &name.kind {
        ExprKind::Binary(first, rest) if rest.iter().all(joins) => {
            [&**first].into_iter().chain(rest.iter().map(|(_, part)| part)).collect()
        }
        _ => vec![name],
    }
}

/// Whether the text after a `{%` loads a file by anything but a lone string.
pub(in crate::jinja) fn may_compute_file(tag: &str) -> bool {
    let tag = tag.trim_start_matches(['-', '+']).trim_start();
    let keywords = ["include", "import", "from", "extends"];
    let Some(name) = keywords.iter().find_map(|it| tag.strip_prefix(it)) else { return false };
    let quotes = ['"', '\''];
    let after = name.trim_start().strip_prefix(quotes).and_then(|it| it.split_once(quotes));
    let ends = ["%}", "-%}", "+%}", "as", "import", "ignore", "with"];
    !after.is_some_and(|(_, after)| ends.iter().any(|it| after.trim_start().starts_with(it)))
}
