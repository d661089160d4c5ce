//! Decides which names mean the same thing, in one file or in a whole project.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::checker::{DataPath, Meaning, Reference};
use crate::disk::Entry;
use crate::setup::Setup;
use crate::source::{Location, Span};
use crate::syntax::Template;
use crate::workspace::{Snapshot, in_parallel};

/// The references that one outermost template leads to.
pub(super) struct Walk {
    pub(super) root: PathBuf,
    pub(super) setup: Setup,
    pub(super) references: Arc<Vec<Reference>>,
    /// The config entry that gives the context. A host gives all its templates the same one.
    entry: Option<(Arc<Path>, usize)>,
}

/// Two references mean the same thing if they have a key in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key<'a> {
    Declared(&'a Path, Span),
    Data { engine: &'a str, entry: Option<&'a (Arc<Path>, usize)>, path: &'a DataPath },
    Builtin { engine: &'a str, name: &'a str, value: Option<&'a DataPath> },
}

/// A reference, and the walk that met it.
#[derive(Clone, Copy)]
pub(super) struct Occurrence<'a> {
    pub(super) walk: &'a Walk,
    pub(super) reference: &'a Reference,
}

impl Snapshot {
    /// The walks that reach the template at `path`.
    pub(super) fn walks_through(&self, path: &Path) -> Vec<Walk> {
        self.roots_of(path).into_iter().filter_map(|root| self.walk(root)).collect()
    }

    /// The walks that between them reach every template of the project that holds `file`.
    pub(super) fn walks_around(&self, file: &Path) -> Vec<Walk> {
        let mut files = self.discover(&self.project_folder(file));
        files.push(file.to_owned());
        self.walks_over(files)
    }

    /// The walks that between them reach every template among `files`, or inside them.
    pub(super) fn walks_over(&self, files: Vec<PathBuf>) -> Vec<Walk> {
        let mut templates = BTreeSet::new();
        for file in files {
            if self.is_template(&file) {
                templates.insert(file);
            } else {
                templates.extend(self.companion(&file).unwrap_or_default().templates);
            }
        }
        let runs = self.outermost_runs(&Vec::from_iter(templates));
        in_parallel(&runs, |run| self.walk(run.root.clone())).into_iter().flatten().collect()
    }

    pub(super) fn walk(&self, root: PathBuf) -> Option<Walk> {
        let setup = self.setup(&root)?;
        let entry = setup.entry.filter(|_| setup.host.is_none());
        let entry = entry.and_then(|it| Some((Arc::clone(&self.config_for(&root)?.root), it)));
        Some(Walk { references: self.references_from(&root), root, setup, entry })
    }

    /// The folder of the config, or else of the repository, or else of the file.
    pub(super) fn project_folder(&self, file: &Path) -> PathBuf {
        if let Some(config) = self.config_for(file) {
            return config.root.to_path_buf();
        }
        self.repository_of(file).or(file.parent()).unwrap_or(file).to_owned()
    }

    pub(super) fn repository_of<'a>(&self, file: &'a Path) -> Option<&'a Path> {
        file.ancestors().skip(1).find(|it| self.disk().entry(&it.join(".git")) != Entry::Missing)
    }

    /// Where each is written, closing tags included: in order, once, and in the files that the user sees.
    pub(super) fn places(&self, occurrences: &[Occurrence<'_>]) -> Vec<Location> {
        let mut sorted = occurrences.to_vec();
        sorted.sort_by_key(|it| it.place());
        sorted.dedup_by_key(|it| it.place());
        let mut places = Vec::new();
        for in_file in sorted.chunk_by(|a, b| a.place().0 == b.place().0) {
            let template = self.template(&in_file[0].walk.setup, in_file[0].place().0).ok();
            for Reference { location, .. } in in_file.iter().map(|it| it.reference) {
                let echo = template.as_ref().and_then(|it| in_closing_tag(it, location.span));
                places.push(location.in_file());
                places.extend(echo.map(|span| location.source.at(span).in_file()));
            }
        }
        sort(&mut places);
        places
    }
}

pub(super) fn sort(places: &mut Vec<Location>) {
    places.sort_by(|a, b| (a.path(), a.span).cmp(&(b.path(), b.span)));
    places.dedup();
}

pub(super) fn all(walks: &[Walk]) -> impl Iterator<Item = Occurrence<'_>> {
    walks.iter().flat_map(|walk| {
        walk.references.iter().map(move |reference| Occurrence { walk, reference })
    })
}

/// Each meaning of the name under the cursor, or else of the name that ends there.
pub(super) fn at<'a>(walks: &'a [Walk], path: &Path, offset: usize) -> Vec<Occurrence<'a>> {
    let on = |offset: usize| -> Vec<Occurrence<'a>> {
        all(walks).filter(|it| it.place().1.contains(offset) && it.place().0 == path).collect()
    };
    Some(on(offset)).filter(|it| !it.is_empty()).unwrap_or_else(|| on(offset.saturating_sub(1)))
}

/// All that mean the same as one of `wanted`.
pub(super) fn like<'a>(walks: &'a [Walk], wanted: &[Occurrence<'a>]) -> Vec<Occurrence<'a>> {
    let keys: HashSet<Key<'_>> = wanted.iter().flat_map(|it| it.keys()).collect();
    all(walks).filter(|it| it.keys().any(|key| keys.contains(&key))).collect()
}

impl<'a> Occurrence<'a> {
    pub(super) fn place(self) -> (&'a Path, Span) {
        (self.reference.location.path(), self.reference.location.span)
    }

    pub(super) fn keys(self) -> impl Iterator<Item = Key<'a>> {
        let (symbol, engine) = (&self.reference.symbol, self.walk.setup.engine);
        let declared = symbol.declared_at.as_ref().map(|it| Key::Declared(it.path(), it.span));
        let value = symbol.value().and_then(|value| value.path.as_ref());
        let other = match (&symbol.meaning, value) {
            (Meaning::Field(_), Some(path)) => {
                Some(Key::Data { engine, entry: self.walk.entry.as_ref(), path })
            }
            _ => declared.is_none().then_some(Key::Builtin { engine, name: &symbol.name, value }),
        };
        declared.into_iter().chain(other)
    }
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
