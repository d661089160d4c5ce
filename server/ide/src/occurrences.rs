//! Decides which names mean the same thing, in one file or in a whole project.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::source::{Location, Span, TemplateId};
use db::{Snapshot, in_parallel};
use project::binding::{Binding, Origin};
use project::check::{outermost_runs, references_from, roots_of};
use project::claims::{binding_of, discover, is_template, read_companion, templates_of_source};
use project::config::{config_for, project_folder};
use template::operand::DataPath;
use template::parse::Template;
use template::symbol::{Meaning, Reference};

/// The references that one outermost template leads to.
pub(super) struct Walk {
    pub(super) root: TemplateId,
    pub(super) binding: Arc<Binding>,
    pub(super) references: Arc<Vec<Reference>>,
    giver: Giver,
}

/// What gives a walk its context.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Giver {
    /// A host gives all its templates the same one.
    Host,
    /// The entry with this index, in the config of this folder.
    Entry(Arc<Path>, usize),
    /// The calls of this template.
    Calls(TemplateId),
}

/// Two references mean the same thing if they have a key in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key<'a> {
    Declared(&'a TemplateId, Span),
    Data { engine: &'a str, giver: &'a Giver, path: &'a DataPath },
    Builtin { engine: &'a str, name: &'a str, value: Option<&'a DataPath> },
}

/// A reference, and the walk that met it.
#[derive(Clone, Copy)]
pub(super) struct Occurrence<'a> {
    pub(super) walk: &'a Walk,
    pub(super) reference: &'a Reference,
}

/// The walks that reach `template`.
pub(super) fn walks_through(snapshot: &Snapshot, template: &TemplateId) -> Vec<Walk> {
    roots_of(snapshot, template).into_iter().filter_map(|root| walk_from(snapshot, root)).collect()
}

/// The walks that between them reach every template of the project that holds `file`.
pub(super) fn walks_around(snapshot: &Snapshot, file: &Path) -> Vec<Walk> {
    let mut files = discover(snapshot, &project_folder(snapshot, file));
    files.push(file.to_owned());
    walks_over(snapshot, files)
}

/// The walks that between them reach every template among `files`, or inside them.
pub(super) fn walks_over(snapshot: &Snapshot, files: Vec<PathBuf>) -> Vec<Walk> {
    let mut templates = BTreeSet::new();
    for file in files {
        if is_template(snapshot, &file) {
            templates.insert(file.into());
        } else {
            templates.extend(read_companion(snapshot, &file).unwrap_or_default().templates);
            templates.extend(templates_of_source(snapshot, &file));
        }
    }
    let runs = outermost_runs(snapshot, &Vec::from_iter(templates));
    in_parallel(&runs, |run| walk_from(snapshot, run.root.clone())).into_iter().flatten().collect()
}

pub(super) fn walk_from(snapshot: &Snapshot, root: TemplateId) -> Option<Walk> {
    let binding = binding_of(snapshot, &root)?;
    let is_given_by_calls =
        binding.calls.as_ref().is_some_and(|it| it.give_context && it.added.is_unknown());
    let giver = match binding.origin {
        _ if is_given_by_calls => Giver::Calls(root.clone()),
        Origin::Entry(index) if binding.host.is_none() => {
            Giver::Entry(Arc::clone(&config_for(snapshot, &root.file)?.root), index)
        }
        Origin::Calls => Giver::Calls(root.clone()),
        _ => Giver::Host,
    };
    Some(Walk { references: references_from(snapshot, &root), root, binding, giver })
}

/// Where each is written, closing tags included: in order, and once.
pub(super) fn places(snapshot: &Snapshot, occurrences: &[Occurrence<'_>]) -> Vec<Location> {
    let mut sorted = occurrences.to_vec();
    sorted.sort_by_key(|it| it.place());
    sorted.dedup_by_key(|it| it.place());
    let mut places = Vec::new();
    for in_template in sorted.chunk_by(|a, b| a.place().0 == b.place().0) {
        let template =
            in_template[0].walk.binding.parse_any(snapshot, in_template[0].place().0).ok();
        for Reference { location, .. } in in_template.iter().map(|it| it.reference) {
            let echo = template.as_ref().and_then(|it| in_closing_tag(it, location.span));
            places.push(location.clone());
            places.extend(echo.map(|span| location.source.at(span)));
        }
    }
    sort(&mut places);
    places
}

pub(super) fn sort(places: &mut Vec<Location>) {
    places.sort_by(|a, b| (a.id(), a.span).cmp(&(b.id(), b.span)));
    places.dedup();
}

pub(super) fn all(walks: &[Walk]) -> impl Iterator<Item = Occurrence<'_>> {
    walks.iter().flat_map(|walk| {
        walk.references.iter().map(move |reference| Occurrence { walk, reference })
    })
}

/// Each meaning of the name under the cursor, or else of the name that ends there.
pub(super) fn at<'a>(
    walks: &'a [Walk],
    template: &TemplateId,
    offset: usize,
) -> Vec<Occurrence<'a>> {
    let on = |offset: usize| -> Vec<Occurrence<'a>> {
        all(walks).filter(|it| it.place().1.contains(offset) && it.place().0 == template).collect()
    };
    Some(on(offset)).filter(|it| !it.is_empty()).unwrap_or_else(|| on(offset.saturating_sub(1)))
}

/// All that mean the same as one of `wanted`.
pub(super) fn like<'a>(walks: &'a [Walk], wanted: &[Occurrence<'a>]) -> Vec<Occurrence<'a>> {
    let keys: HashSet<Key<'_>> = wanted.iter().flat_map(|it| it.keys()).collect();
    all(walks).filter(|it| it.keys().any(|key| keys.contains(&key))).collect()
}

impl<'a> Occurrence<'a> {
    pub(super) fn place(self) -> (&'a TemplateId, Span) {
        (self.reference.location.id(), self.reference.location.span)
    }

    pub(super) fn keys(self) -> impl Iterator<Item = Key<'a>> {
        let (symbol, engine) = (&self.reference.symbol, self.walk.binding.engine);
        let declared = symbol.declared_at.as_ref().map(|it| Key::Declared(it.id(), it.span));
        let value = symbol.value().and_then(|value| value.path.as_ref());
        let other = match (&symbol.meaning, value) {
            (Meaning::Field(_), Some(path)) => {
                Some(Key::Data { engine, giver: &self.walk.giver, path })
            }
            _ => declared.is_none().then_some(Key::Builtin { engine, name: &symbol.name, value }),
        };
        declared.into_iter().chain(other)
    }
}

/// The places where `name` is written, and is no part of a longer word.
pub(super) fn words<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = Span> + 'a {
    let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
    let spans = text.match_indices(name).map(|(start, _)| Span::new(start, start + name.len()));
    spans.filter(move |span| {
        !text[..span.start].ends_with(is_in_word) && !text[span.end..].starts_with(is_in_word)
    })
}

/// Where the closing tag repeats the name at `span`, if that name opens a block.
fn in_closing_tag(template: &Template, span: Span) -> Option<Span> {
    let (blocks, text) = (&template.outline.blocks, template.source.text());
    let block = blocks[..blocks.partition_point(|it| it.open.start <= span.start)].last()?;
    let close = block.close.filter(|_| block.name.covers(span))?;
    let find = |span: Span| text[close.range()].rfind(&text[span.range()]);
    let whole = find(block.name).map(|at| at + span.start - block.name.start);
    let start = close.start + whole.or_else(|| find(span))?;
    Some(Span::new(start, start + span.len()))
}
