//! Tries a rename on a copy of the workspace.

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;
use std::path::Path;
use std::sync::Arc;

use base::source::{Location, Source, Span, TemplateId};
use db::{Snapshot, in_parallel};
use project::check::references_from;
use project::claims::{binding_of, bindings_of};
use project::config::config_for;
use template::symbol::{Meaning, Reference};

use super::{Occurrence, Rename, Walk, short_name};

/// Fails unless every template still parses and every name still means what it did. Gives the copy.
pub(super) fn try_on_a_copy(
    snapshot: &Snapshot,
    walks: &[Walk],
    found: &[Occurrence<'_>],
    rename: &Rename,
) -> Result<Snapshot, String> {
    let name = &*rename.name;
    let after = snapshot.with_buffers(rename.sources(snapshot));
    let renamed: HashSet<(&TemplateId, Span)> = found.iter().map(|it| it.place()).collect();
    let is_renamed = |it: &Reference| renamed.contains(&(it.location.id(), it.location.span));
    let invalid = || format!("`{name}` is not a valid name here");

    let edited: HashMap<&TemplateId, &Walk> =
        found.iter().map(|it| (it.place().0, it.walk)).collect();
    for (id, walk) in edited {
        let errors = |it: &Snapshot| {
            let binding = binding_of(it, id).unwrap_or_else(|| walk.binding.clone());
            binding.parse_any(it, id).ok().map(|template| template.errors.len())
        };
        if errors(&after).is_none() || errors(&after) > errors(snapshot) {
            return Err(format!("{}, or is taken", invalid()));
        }
    }
    if let Some((from, to)) = &rename.moved {
        let claim = |it: &Snapshot, path: &Path| {
            let config = config_for(it, path).map(|config| config.root.clone());
            bindings_of(it, &path.into())
                .first()
                .map(|binding| (config, binding.origin, binding.role))
        };
        if claim(snapshot, from) != claim(&after, to) {
            return Err(format!(
                "the config treats {} otherwise than {}",
                short_name(to),
                short_name(from)
            ));
        }
    }

    // A call that finds nothing today, and so uses its fallback, may find the renamed partial.
    let is_partial = matches!(found[0].reference.symbol.meaning, Meaning::Partial);
    let (changed, others): (Vec<&Walk>, Vec<&Walk>) =
        walks.iter().partition(|walk| walk.references.iter().any(is_renamed));
    let is_intact = |walk: &&Walk| {
        let (old, new) = (&*walk.references, references_from(&after, &rename.new_id(&walk.root)));
        let is_kept = |(old, new): (&Reference, &Reference)| {
            let expected = if is_renamed(old) { name } else { &old.symbol.name };
            *new.symbol.name == *expected
                && discriminant(&old.symbol.meaning) == discriminant(&new.symbol.meaning)
                && declaring_file(old).map(|it| rename.new_path(it)) == declaring_file(new)
        };
        bindings(old) == bindings(&new) && old.iter().zip(&*new).all(is_kept)
    };
    let first_broken = |walks: &[&Walk]| in_parallel(walks, is_intact).iter().position(|it| !it);
    if let Some(walk) = first_broken(&changed).map(|index| changed[index]) {
        let (old, new) = (&*walk.references, references_from(&after, &rename.new_id(&walk.root)));
        let is_taken = |it: &Reference| *it.symbol.name == *name;
        let is_captured = new.len() > old.len() && new.iter().any(is_taken);
        return Err(match is_captured || old.iter().any(is_taken) {
            true => format!("`{name}` already means something else here"),
            false => invalid(),
        });
    }
    match is_partial.then(|| first_broken(&others)).flatten() {
        Some(index) => {
            let file = short_name(&others[index].root.file);
            Err(format!("`{name}` already means something else in {file}"))
        }
        None => Ok(after),
    }
}

impl Rename {
    fn new_id(&self, template: &TemplateId) -> TemplateId {
        TemplateId { file: self.new_path(&template.file).into(), ..template.clone() }
    }

    fn new_path<'a>(&'a self, path: &'a Path) -> &'a Path {
        match &self.moved {
            Some((from, to)) if from == path => to,
            _ => path,
        }
    }

    /// The files as they will be.
    fn sources(&self, snapshot: &Snapshot) -> Vec<Arc<Source>> {
        let edit = |places: &[Location]| {
            let source = &places[0].source;
            Source::new(source.path(), source.edited(&self.edits_at(places)))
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

fn declaring_file(reference: &Reference) -> Option<&Path> {
    reference.symbol.declared_at.as_ref().map(Location::path)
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
