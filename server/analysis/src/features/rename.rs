//! Renames a local name or a partial.
//!
//! No rule here says what a valid name is. The edits are tried on a copy of the workspace, and are
//! refused unless every template still parses and every name still means what it did.

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::occurrences::{self, Occurrence, Walk};
use crate::checker::{Meaning, Reference};
use crate::disk::Entry;
use crate::source::{Location, Source, Span};
use crate::workspace::Snapshot;

#[derive(Debug)]
pub struct Rename {
    /// Sorted by file and place. Each is replaced by `name`.
    pub places: Vec<Location>,
    pub name: String,
    /// The old and the new path of a partial's file, which moves after the edits.
    pub moved: Option<(PathBuf, PathBuf)>,
}

impl Snapshot {
    /// The name at `offset`, or the reason why it cannot be renamed. `None` if there is no name.
    pub fn renamable(&self, file: &Path, offset: usize) -> Option<Result<Span, String>> {
        let (path, offset) = self.template_at(file, offset);
        self.setup(&path)?;
        let walks = self.walks_through(&path);
        let named = occurrences::at(&walks, &path, offset);
        let span = named.first()?.reference.location.in_file().span;
        Some(named.into_iter().try_for_each(check_owner).map(|()| span))
    }

    /// The changes that give the name at `offset` a new one, or the reason why there are none.
    pub fn rename(&self, file: &Path, offset: usize, name: &str) -> Option<Result<Rename, String>> {
        let (path, offset) = self.template_at(file, offset);
        self.setup(&path)?;
        let walks = self.walks_around(file);
        let found = linked(&walks, occurrences::at(&walks, &path, offset));
        let old = &found.first()?.reference.symbol.name;
        let renamed = self.try_rename(&walks, &found, name);
        // The user may leave out a mark that such names must start with, such as `$`.
        let mark = old.chars().next().filter(|it| !it.is_alphanumeric() && *it != '_');
        Some(match mark.filter(|mark| !name.is_empty() && !name.starts_with(*mark)) {
            Some(mark) => {
                renamed.or_else(|_| self.try_rename(&walks, &found, &format!("{mark}{name}")))
            }
            None => renamed,
        })
    }

    fn try_rename(
        &self,
        walks: &[Walk],
        found: &[Occurrence<'_>],
        name: &str,
    ) -> Result<Rename, String> {
        found.iter().copied().try_for_each(check_owner)?;
        let old = &found[0].reference.symbol.name;
        if name.is_empty() {
            return Err("the new name is empty".to_owned());
        }
        if **old == *name {
            return Ok(Rename { places: Vec::new(), name: name.to_owned(), moved: None });
        }
        if let Some(other) = found.iter().find(|it| it.reference.symbol.name != *old) {
            return Err(format!("`{old}` is also called as `{}`", other.reference.symbol.name));
        }
        let moved = self.new_file(found, name)?;
        let rename = Rename { places: self.places(found), name: name.to_owned(), moved };
        self.verify(walks, found, &rename)?;
        Ok(rename)
    }

    /// The old and the new path, if the name is that of a file.
    fn new_file(
        &self,
        found: &[Occurrence<'_>],
        name: &str,
    ) -> Result<Option<(PathBuf, PathBuf)>, String> {
        let mut files = found.iter().filter_map(|it| {
            let declared = it.reference.symbol.declared_at.as_ref()?;
            declared.span.is_empty().then(|| (it, declared.path()))
        });
        let Some((call, from)) = files.next() else { return Ok(None) };
        let (old, partials) = (&*call.reference.symbol.name, &call.walk.setup.partials);
        if files.any(|(_, other)| other != from) {
            return Err(format!("`{old}` stands for several files"));
        }
        let names = |folder: &Path, path: &Path, name: &str| {
            path.strip_prefix(folder).ok().and_then(partials.naming).is_some_and(|it| it == name)
        };
        let is_plain = Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
        let to = partials.folders.iter().find(|it| is_plain && names(it, from, old)).and_then(
            |folder| {
                // What the file's name has around the partial's, such as an extension, stays.
                let (old, new) = (Path::new(old).file_name()?, Path::new(name).file_name()?);
                let file = from.file_name()?.to_str()?.replacen(old.to_str()?, new.to_str()?, 1);
                let places = [from.with_file_name(&file), folder.join(name).with_file_name(file)];
                places.into_iter().find(|to| names(folder, to, name))
            },
        );
        let to = to.ok_or_else(|| format!("`{name}` cannot be the name of a partial's file"))?;
        let is_known = |it: &Occurrence<'_>| it.walk.setup.partial(self, name).is_some();
        if self.is_open(&to)
            || self.disk().entry(&to) != Entry::Missing
            || found.iter().any(is_known)
        {
            return Err(format!("there is already a partial `{name}`"));
        }
        Ok(Some((from.to_owned(), to)))
    }

    fn verify(
        &self,
        walks: &[Walk],
        found: &[Occurrence<'_>],
        rename: &Rename,
    ) -> Result<(), String> {
        let name = &*rename.name;
        let after = self.with_buffers(rename.sources(self));
        let renamed: HashSet<(&Path, Span)> = found.iter().map(|it| it.place()).collect();
        let is_renamed = |it: &Reference| renamed.contains(&(it.location.path(), it.location.span));
        let invalid = || format!("`{name}` is not a valid name here");

        let edited: HashMap<&Path, &Walk> =
            found.iter().map(|it| (it.place().0, it.walk)).collect();
        for (path, walk) in edited {
            let errors = |it: &Snapshot| {
                let setup = it.setup(path).unwrap_or_else(|| walk.setup.clone());
                it.template(&setup, path).ok().map(|template| template.errors.len())
            };
            if errors(&after).is_none() || errors(&after) > errors(self) {
                return Err(format!("{}, or is taken", invalid()));
            }
        }
        for walk in walks.iter().filter(|walk| walk.references.iter().any(is_renamed)) {
            let root = match &rename.moved {
                Some((from, to)) if *from == walk.root => to,
                _ => &walk.root,
            };
            let (old, new) = (&*walk.references, after.references_from(root));
            let is_kept = |(old, new): (&Reference, &Reference)| {
                let expected = if is_renamed(old) { name } else { &old.symbol.name };
                *new.symbol.name == *expected
                    && discriminant(&old.symbol.meaning) == discriminant(&new.symbol.meaning)
            };
            if bindings(old) != bindings(&new) || !old.iter().zip(&*new).all(is_kept) {
                let is_taken = |it: &Reference| *it.symbol.name == *name;
                let is_captured = new.len() > old.len() && new.iter().any(is_taken);
                return Err(match is_captured || old.iter().any(is_taken) {
                    true => format!("`{name}` already means something else here"),
                    false => invalid(),
                });
            }
        }
        Ok(())
    }
}

impl Rename {
    /// The files as they will be.
    fn sources(&self, snapshot: &Snapshot) -> Vec<Arc<Source>> {
        let edit = |places: &[Location]| {
            let (source, mut text, mut position) = (&places[0].source, String::new(), 0);
            for Location { span, .. } in places {
                text.extend([&source.text()[position..span.start], &self.name]);
                position = span.end;
            }
            Source::new(source.path(), text + &source.text()[position..])
        };
        let mut sources: Vec<_> =
            self.places.chunk_by(|a, b| a.path() == b.path()).map(edit).collect();
        if let Some((from, to)) = &self.moved {
            let edited = sources.iter().find(|it| it.path() == from).cloned();
            let moved = edited.or_else(|| snapshot.source(from).ok());
            sources.extend(moved.map(|it| Source::new(to, it.text())));
        }
        sources
    }
}

/// All that must be renamed with `found`. One call in a layout ties together each caller's definition.
fn linked<'a>(walks: &'a [Walk], mut found: Vec<Occurrence<'a>>) -> Vec<Occurrence<'a>> {
    if found.iter().any(|it| check_owner(*it).is_err()) {
        return found;
    }
    loop {
        let places: HashSet<_> =
            occurrences::like(walks, &found).iter().map(|it| it.place()).collect();
        let more: Vec<_> =
            occurrences::all(walks).filter(|it| places.contains(&it.place())).collect();
        if more.len() == found.len() {
            return more;
        }
        found = more;
    }
}

/// Only what the templates themselves declare can be renamed.
fn check_owner(Occurrence { walk, reference }: Occurrence<'_>) -> Result<(), String> {
    let (symbol, engine) = (&reference.symbol, walk.setup.engine);
    let reason = match (&symbol.meaning, &symbol.declared_at) {
        (Meaning::Local(_) | Meaning::Partial | Meaning::Keyword, Some(_)) => return Ok(()),
        (Meaning::Function(function), Some(_)) if function.is_macro => return Ok(()),
        (Meaning::Field(_) | Meaning::Partial, _) if walk.setup.host.is_some() => {
            format!("the host `{engine}` provides it")
        }
        (Meaning::Field(_), _) => {
            "it is a field of the context, which your program provides".to_owned()
        }
        (Meaning::Function(_), _) => "the engine or your program provides it".to_owned(),
        _ => format!("`{engine}` provides it"),
    };
    Err(format!("`{}` cannot be renamed: {reason}", symbol.name))
}

/// For each reference, the first one with the same declaration. That does not depend on any spelling.
fn bindings(references: &[Reference]) -> Vec<Option<usize>> {
    let mut first = HashMap::new();
    let bindings = references.iter().enumerate().map(|(index, reference)| {
        let declared = reference.symbol.declared_at.as_ref()?;
        Some(*first.entry((declared.path(), declared.span)).or_insert(index))
    });
    bindings.collect()
}
