//! Renames a local name, a partial or a value of the context.
//!
//! No rule here says what a valid name is. The edits are tried on a copy of the workspace, and are
//! refused unless every template still parses and every name still means what it did.

mod blind_spots;
mod partials;
mod reach;
mod supplies;
mod trial;
mod values;

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use base::source::{Edit, Location, Span, TemplateId};
use db::{FileKind, Snapshot};
use project::claims::companion_of;
use template::symbol::Meaning;

use self::reach::Reach;
use self::values::Values;
use super::occurrences::{self, Occurrence, Walk};
use crate::calls::readers_of_key;
use crate::cursor::{Bound, is_ours};
use crate::occurrences::{places, walks_through};
use crate::rename::blind_spots::check_blind_spots;
use crate::rename::reach::reach_of_rename;
use crate::rename::trial::try_on_a_copy;
use crate::values::path_of;

#[derive(Debug)]
pub struct Rename {
    /// Sorted by file and place. Each is replaced by what [`Rename::text_at`] gives.
    pub places: Vec<Location>,
    pub name: String,
    /// The places that also name a variable of the program, as in `{ task }`.
    shorthands: Vec<Location>,
    /// The old and the new path of a partial's file, which moves after the edits.
    pub moved: Option<(PathBuf, PathBuf)>,
}

impl Rename {
    /// The edits of some of its places, which are all in one file.
    pub fn edits_at(&self, places: &[Location]) -> Vec<Edit> {
        places.iter().map(|place| Edit { span: place.span, text: self.text_at(place) }).collect()
    }

    pub fn text_at(&self, place: &Location) -> String {
        match self.shorthands.contains(place) {
            true => format!("{}: {}", self.name, place.text()),
            false => self.name.clone(),
        }
    }
}

/// The name at `offset` that [`rename`] may change, in a file where the editor's own command asks
/// another server.
pub fn name_to_rename(snapshot: &Snapshot, file: &Path, offset: usize) -> Option<String> {
    (!is_ours(snapshot, file)).then_some(())?;
    let (bound, offset) = start_at(snapshot, file, offset)?;
    let walks = walks_through(snapshot, bound.id());
    let named = *occurrences::at(&walks, bound.id(), offset).first()?;
    check_owner(named).is_ok().then(|| named.reference.symbol.name.to_string())
}

/// The place in a template at `offset`, or the first that reads the key of a render call there.
fn start_at(snapshot: &Snapshot, file: &Path, offset: usize) -> Option<(Bound, usize)> {
    Bound::at(snapshot, file, offset).or_else(|| {
        let reader = readers_of_key(snapshot, file, offset).first()?.in_file();
        Bound::at(snapshot, reader.path(), reader.span.start)
    })
}

pub(crate) fn renamable(
    snapshot: &Snapshot,
    template: &TemplateId,
    offset: usize,
) -> Option<Result<Span, String>> {
    let walks = walks_through(snapshot, template);
    let named = occurrences::at(&walks, template, offset);
    let span = named.first()?.reference.location.span;
    let checked = named.iter().copied().try_for_each(check_owner);
    Some(checked.and_then(|()| Values::of(&named).supplies(snapshot)).map(|_| span))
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
    let (bound, offset) = start_at(snapshot, file, offset)?;
    let reach = reach_of_rename(snapshot, &bound.binding, offset, editor_folders);
    let found = linked(snapshot, &reach.walks, occurrences::at(&reach.walks, bound.id(), offset));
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
        let (places, shorthands) = Default::default();
        return Ok(Rename { places, name: name.to_owned(), shorthands, moved: None });
    }
    if let Some(other) = found.iter().find(|it| it.reference.symbol.name != *old) {
        return Err(format!("`{old}` is also called as `{}`", other.reference.symbol.name));
    }
    partials::check_program(snapshot, found)?;
    let moved = new_file(snapshot, found, name)?;
    let values = Values::of(found);
    let supplies = values.supplies(snapshot)?;
    values.check_name(snapshot, &supplies, name)?;
    let mut places = Vec::from_iter(places(snapshot, found).iter().map(Location::in_file));
    places.extend(supplies.iter().map(|it| it.name.clone()));
    occurrences::sort(&mut places);
    let shorthands =
        supplies.into_iter().filter(|it| it.is_shorthand()).map(|it| it.name).collect();
    let rename = Rename { places, name: name.to_owned(), shorthands, moved };
    let after = try_on_a_copy(snapshot, &reach.walks, found, &rename)?;
    values.check_outcome(snapshot, &after, &rename)?;
    values.check_hidden_reads(snapshot)?;
    check_blind_spots(snapshot, reach, found, &rename)?;
    Ok(rename)
}

/// The old and the new path, if the name is that of a file.
fn new_file(
    snapshot: &Snapshot,
    found: &[Occurrence<'_>],
    name: &str,
) -> Result<Option<(PathBuf, PathBuf)>, String> {
    let mut files =
        found.iter().filter(|it| it.reference.symbol.value().is_none()).filter_map(|it| {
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

/// All that must be renamed with `found`. One call in a layout ties together each caller's definition,
/// and one key in a call or a sample ties together the templates that it serves.
fn linked<'a>(
    snapshot: &Snapshot,
    walks: &'a [Walk],
    mut found: Vec<Occurrence<'a>>,
) -> Vec<Occurrence<'a>> {
    if found.iter().any(|it| check_owner(*it).is_err()) {
        return found;
    }
    let Some(old) = found.first().map(|it| it.reference.symbol.name.clone()) else { return found };
    // A partial may get a value under another name, which stays.
    let is_alias = |it: &Occurrence<'_>| {
        matches!(it.reference.symbol.meaning, Meaning::Field(_)) && it.reference.symbol.name != old
    };
    loop {
        let mut alike = occurrences::like(walks, &found);
        alike.retain(|it| !is_alias(it));
        alike.extend(Values::of(&found).sharing_a_supply(snapshot, walks));
        let places: HashSet<_> = alike.iter().map(|it| it.place()).collect();
        let more: Vec<_> =
            occurrences::all(walks).filter(|it| places.contains(&it.place())).collect();
        if more.len() == found.len() {
            return more;
        }
        found = more;
    }
}

/// Only what the user's own files declare can be renamed.
fn check_owner(Occurrence { walk, reference }: Occurrence<'_>) -> Result<(), String> {
    let (symbol, engine) = (&reference.symbol, walk.binding.engine);
    let reason = match (&symbol.meaning, &symbol.declared_at) {
        (Meaning::Local(_) | Meaning::Partial | Meaning::Keyword, Some(_)) => return Ok(()),
        (Meaning::Function(function), Some(_)) if function.is_macro => return Ok(()),
        (Meaning::Field(_), Some(at))
            if walk.binding.host.is_some() && !at.source.is_stand_in() =>
        {
            format!("the calls that pass it to `{engine}` are not traced")
        }
        (Meaning::Field(_) | Meaning::Partial, _) if walk.binding.host.is_some() => {
            format!("the host `{engine}` provides it")
        }
        (Meaning::Field(_), _) if path_of(symbol).is_some() => return Ok(()),
        (Meaning::Field(_), _) => "it is not known which value of the context this is".to_owned(),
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
