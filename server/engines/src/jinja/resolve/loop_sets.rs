//! Finds a name that is set in a loop for the code after it, which never sees that value.

use base::advice::Advice;
use base::finding::{Finding, Note};
use base::rule::Rule;
use base::source::Span;
use template::checker::Checker;
use template::parse::Name;

use super::super::ast::{For, Node, NodeKind, Target};
use super::Resolver;

impl<'r> Resolver<'r> {
    /// Notes each name that the loop at `span` sets and never reads, but to set it again.
    pub(super) fn note_sets_in_loop(
        &mut self,
        checker: &mut Checker<'_>,
        each: &'r For,
        span: Span,
    ) {
        let mut sets = Vec::new();
        if self.engine.is_nunjucks() || !checker.wants_findings() || !gather(&each.body, &mut sets)
        {
            return;
        }
        for (name, _) in &sets {
            if !checker.spend(span.len() / 64 + sets.len(), span) {
                return;
            }
            let (text, outline) = (self.place.file.source.text(), &self.place.file.outline);
            let is_read = |at: usize| {
                let is_word = |it: char| it.is_alphanumeric() || it == '_';
                !text[..at].ends_with(is_word)
                    && !text[at + name.text.len()..].starts_with(is_word)
                    && outline.tag_at(at).is_some()
                    && !sets.iter().any(|(own, tag)| own.text == name.text && tag.contains(at))
            };
            if !text[span.range()]
                .match_indices(&*name.text)
                .any(|(at, _)| is_read(span.start + at))
            {
                self.sets_in_loops.insert(name.text.clone(), (checker.at(name.span), span.end));
            }
        }
    }

    pub(super) fn read_after_loop(
        &mut self,
        checker: &Checker<'_>,
        name: &Name,
    ) -> Option<Finding> {
        let (set, end) = self.sets_in_loops.get(&name.text)?;
        if set.id() != checker.source().id()
            || name.span.start < *end
            || self.is_declared_anew(name)
        {
            return None;
        }
        let message = format!(
            "the value that `{}` gets in the loop on line {} is gone after it",
            name.text,
            set.line()
        );
        let mut finding = Finding::new(Rule::SetInLoop, checker.at(name.span), message);
        finding.related.push(Note::at(set.clone(), "it is set here"));
        self.sets_in_loops.remove(&name.text);
        Some(finding.advised(Advice::new("keep it in a `namespace()`")))
    }

    /// A macro's parameter or a later loop's own variable only has the same name.
    fn is_declared_anew(&self, name: &Name) -> bool {
        let (found, (set, _)) =
            (self.scopes.find(self.place.scope, &name.text), &self.sets_in_loops[&name.text]);
        found
            .and_then(|it| it.declared_at.as_ref())
            .is_some_and(|it| it.span.start > set.span.start)
    }
}

/// Gathers the names that `nodes` set, each with its tag. It gives up where another file may read them.
fn gather<'n>(nodes: &'n [Node], sets: &mut Vec<(&'n Name, Span)>) -> bool {
    nodes.iter().all(|node| match &node.kind {
        NodeKind::Set(set) => {
            if let Target::Name(name) = &set.target {
                sets.extend((!name.text.starts_with('_')).then_some((name, node.open)));
            }
            true
        }
        NodeKind::If(it) => {
            it.branches.iter().map(|it| &it.body).chain(&it.otherwise).all(|it| gather(it, sets))
        }
        NodeKind::For(it) => gather(&it.body, sets),
        NodeKind::Include(_)
        | NodeKind::Import(_)
        | NodeKind::From(_)
        | NodeKind::Block(_)
        | NodeKind::Extension(_) => false,
        _ => true,
    })
}
