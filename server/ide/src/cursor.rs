//! Finds the templates that are written in a file.

use std::path::Path;
use std::sync::Arc;

use base::source::{Span, TemplateId};
use db::Snapshot;
use project::binding::Binding;
use project::check::{references_from, roots_of};
use project::claims::{bindings_of, is_claimed, templates_in};
use template::parse::Template;
use template::symbol::Reference;

/// A template with its first binding.
pub(crate) struct Bound {
    pub(crate) binding: Arc<Binding>,
    pub(crate) template: Arc<Template>,
}

impl Bound {
    /// The file as a template, or else the templates inside it.
    pub(crate) fn all_in(snapshot: &Snapshot, file: &Path) -> Vec<Bound> {
        let parse = |id: TemplateId| {
            let binding = bindings_of(snapshot, &id).first()?.clone();
            let template = binding.parse(snapshot).ok()?;
            let is_here = template.source.at(Span::default()).in_file().path() == file;
            is_here.then(|| Bound { binding: binding.with_front_matter(&template), template })
        };
        templates_in(snapshot, file).into_iter().filter_map(parse).collect()
    }

    /// Like [`Bound::all_in`], but none in a source file, which is another server's to decorate.
    pub(crate) fn all_in_claimed(snapshot: &Snapshot, file: &Path) -> Vec<Bound> {
        let mut all =
            if is_claimed(snapshot, file) { Bound::all_in(snapshot, file) } else { Vec::new() };
        // An alias in YAML gives one string several keys.
        let start = |it: &Bound| it.template.source.at(Span::default()).in_file().span;
        all.sort_by_key(start);
        all.dedup_by_key(|it| start(it));
        all
    }

    /// The template at a place in a file, and that place in the template.
    pub(crate) fn at(snapshot: &Snapshot, file: &Path, offset: usize) -> Option<(Bound, usize)> {
        let mut all = Bound::all_in(snapshot, file).into_iter();
        all.find_map(|bound| {
            bound.template.source.offset_of(file, offset).map(|inner| (bound, inner))
        })
    }

    pub(crate) fn id(&self) -> &TemplateId {
        &self.binding.template
    }

    /// Its references, as the first of its callers sees them.
    pub(crate) fn references(&self, snapshot: &Snapshot) -> Vec<Reference> {
        let Some(root) = roots_of(snapshot, self.id()).into_iter().next() else {
            return Vec::new();
        };
        let references = references_from(snapshot, &root);
        references.iter().filter(|it| it.location.id() == self.id()).cloned().collect()
    }
}
