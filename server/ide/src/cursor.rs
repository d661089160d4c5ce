//! Finds the templates that are written in a file.

use std::path::Path;
use std::sync::Arc;

use base::source::{Span, TemplateId};
use db::Snapshot;
use project::binding::Binding;
use project::check::{references_from, roots_of};
use project::claims::{bindings_of, companion_host, is_template, templates_in};
use template::parse::Template;
use template::symbol::Reference;

/// Whether the file is a template or a host's own. Any other belongs to its language's server, and
/// only the prompts and render calls in it are ours.
pub fn is_ours(snapshot: &Snapshot, file: &Path) -> bool {
    is_template(snapshot, file) || companion_host(snapshot, file).is_some()
}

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
            let bound = Bound { binding: binding.with_front_matter(&template), template };
            bound.start_in(file).map(|_| bound)
        };
        templates_in(snapshot, file).into_iter().filter_map(parse).collect()
    }

    /// Like [`Bound::all_in`], but in the order of the file, and each text once.
    pub(crate) fn distinct_in(snapshot: &Snapshot, file: &Path) -> Vec<Bound> {
        let mut all = Bound::all_in(snapshot, file);
        all.sort_by_cached_key(|it| it.start_in(file));
        // An alias in YAML gives one string several keys.
        all.dedup_by(|a, b| {
            a.start_in(file) == b.start_in(file)
                && a.template.source.text() == b.template.source.text()
        });
        all
    }

    /// Where `span` is written, if that is in `file`. A text may be joined from strings in several.
    pub(crate) fn span_in(&self, file: &Path, span: Span) -> Option<Span> {
        let place = self.template.source.at(span).in_file();
        (place.path() == file).then_some(place.span)
    }

    /// The start of the template, or else the first of its tags that is written in `file`.
    pub(crate) fn start_in(&self, file: &Path) -> Option<Span> {
        let tags = self.template.outline.tags.iter().map(|tag| Span::empty(tag.start));
        [Span::default()].into_iter().chain(tags).find_map(|it| self.span_in(file, it))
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
