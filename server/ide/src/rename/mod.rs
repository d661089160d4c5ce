//! Renames a local name or a partial.
//!
//! No rule here says what a valid name is. The edits are tried on a copy of the workspace, and are
//! refused unless every template still parses and every name still means what it did.

mod blind_spots;
mod program;
mod reach;
mod trial;

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use base::source::{Location, Span, TemplateId};
use db::{FileKind, Snapshot};
use project::claims::companion_of;
use template::symbol::Meaning;

use self::reach::Reach;
use super::occurrences::{self, Occurrence, Walk};
use crate::cursor::Bound;
use crate::occurrences::{places, walks_through};
use crate::rename::blind_spots::check_blind_spots;
use crate::rename::reach::reach_of_rename;
use crate::rename::trial::try_on_a_copy;

#[derive(Debug)]
pub struct Rename {
    /// Sorted by file and place. Each is replaced by `name`.
    pub places: Vec<Location>,
    pub name: String,
    /// The old and the new path of a partial's file, which moves after the edits.
    pub moved: Option<(PathBuf, PathBuf)>,
}

pub(crate) fn renamable(
    snapshot: &Snapshot,
    template: &TemplateId,
    offset: usize,
) -> Option<Result<Span, String>> {
    let walks = walks_through(snapshot, template);
    let named = occurrences::at(&walks, template, offset);
    let span = named.first()?.reference.location.span;
    Some(named.into_iter().try_for_each(check_owner).map(|()| span))
}

/// The changes that give the name at `offset` a new one, or the reason why there are none.
///
/// Callers are also looked for in the one of the `editor_folders` that holds `file`.
pub fn rename(
    snapshot: &Snapshot,
    file: &Path,
    offset: usize,
    name: &str,
    editor_folders: &[PathBuf],
) -> Option<Result<Rename, String>> {
    let (bound, offset) = Bound::at(snapshot, file, offset)?;
    let reach = reach_of_rename(snapshot, &bound.binding, offset, editor_folders);
    let found = linked(&reach.walks, occurrences::at(&reach.walks, bound.id(), offset));
    let old = &found.first()?.reference.symbol.name;
    let renamed = try_rename(snapshot, &reach, &found, name);
    // The user may leave out a mark that such names must start with, such as `$`.
    let mark = old.chars().next().filter(|it| !it.is_alphanumeric() && *it != '_');
    Some(match mark.filter(|mark| !name.is_empty() && !name.starts_with(*mark)) {
        Some(mark) => {
            renamed.or_else(|_| try_rename(snapshot, &reach, &found, &format!("{mark}{name}")))
        }
        None => renamed,
    })
}

fn try_rename(
    snapshot: &Snapshot,
    reach: &Reach,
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
    program::check_program(snapshot, found)?;
    let moved = new_file(snapshot, found, name)?;
    let mut places = places(snapshot, found).iter().map(Location::in_file).collect();
    occurrences::sort(&mut places);
    let rename = Rename { places, name: name.to_owned(), moved };
    try_on_a_copy(snapshot, &reach.walks, found, &rename)?;
    check_blind_spots(snapshot, reach, found, &rename)?;
    Ok(rename)
}

/// The old and the new path, if the name is that of a file.
fn new_file(
    snapshot: &Snapshot,
    found: &[Occurrence<'_>],
    name: &str,
) -> Result<Option<(PathBuf, PathBuf)>, String> {
    let mut files = found.iter().filter_map(|it| {
        let declared = it.reference.symbol.declared_at.as_ref()?;
        declared.span.is_empty().then(|| (it, declared.path()))
    });
    let Some((call, from)) = files.next() else { return Ok(None) };
    let (old, partials) = (&*call.reference.symbol.name, &call.walk.binding.partials);
    if files.any(|(_, other)| other != from) {
        return Err(format!("`{old}` stands for several files"));
    }
    let names = |folder: &Path, path: &Path, name: &str| {
        path.strip_prefix(folder).ok().and_then(partials.naming).is_some_and(|it| it == name)
    };
    let is_plain = Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
    let to =
        partials.folders.iter().find(|it| is_plain && names(it, from, old)).and_then(|folder| {
            // What the file's name has around the partial's, such as an extension, stays.
            let (old, new) = (Path::new(old).file_name()?, Path::new(name).file_name()?);
            let file = from.file_name()?.to_str()?.replacen(old.to_str()?, new.to_str()?, 1);
            let places = [from.with_file_name(&file), folder.join(name).with_file_name(file)];
            places.into_iter().find(|to| names(folder, to, name))
        });
    let to = to.ok_or_else(|| format!("`{name}` cannot be the name of a partial's file"))?;
    let is_known = |it: &Occurrence<'_>| it.walk.binding.partial(snapshot, name).is_some();
    if snapshot.is_open(&to)
        || snapshot.kind(&to) != FileKind::Missing
        || found.iter().any(is_known)
    {
        return Err(format!("there is already a partial `{name}`"));
    }
    if let Some(companion) = companion_of(snapshot, &from.into()) {
        return Err(format!(
            "{} belongs to the file, and would stay behind",
            short_name(&companion)
        ));
    }
    Ok(Some((from.to_owned(), to)))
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
    let (symbol, engine) = (&reference.symbol, walk.binding.engine);
    let reason = match (&symbol.meaning, &symbol.declared_at) {
        (Meaning::Local(_) | Meaning::Partial | Meaning::Keyword, Some(_)) => return Ok(()),
        (Meaning::Function(function), Some(_)) if function.is_macro => return Ok(()),
        (Meaning::Field(_) | Meaning::Partial, _) if walk.binding.host.is_some() => {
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

/// The end of a path, which is enough to tell the user which file is meant.
fn short_name(path: &Path) -> String {
    let start = path.ancestors().nth(2).and_then(|it| path.strip_prefix(it).ok());
    format!("`{}`", start.unwrap_or(path).display())
}
