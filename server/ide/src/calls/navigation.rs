//! The way from a render call to its template, and from a key to the placeholders that read it.

use std::path::Path;

use base::source::{Location, Span};
use db::Snapshot;
use program::editing::parts_of;
use project::check::references_from;
use template::symbol::Reference;

use super::{Call, is_at};
use crate::values::{Lookup, look_up, path_of};

/// Gives nothing on an expression that the call passes, whose definition is in the program.
pub(crate) fn definitions(
    snapshot: &Snapshot,
    file: &Path,
    offset: usize,
) -> Option<Vec<Location>> {
    let readers = readers_of_key(snapshot, file, offset);
    if !readers.is_empty() {
        return Some(readers);
    }
    let calls = Call::at(snapshot, file, offset);
    let values = parts_of(snapshot, calls.first()?.site()).values;
    let start = |call: &Call| Some(call.binding.parse(snapshot).ok()?.source.at(Span::default()));
    let is_on_value = values.iter().any(|it| it.contains(offset));
    (!is_on_value).then(|| calls.iter().filter_map(start).collect())
}

/// The places in templates that read the value whose key is written at `offset`.
pub(crate) fn readers_of_key(snapshot: &Snapshot, file: &Path, offset: usize) -> Vec<Location> {
    let calls = Call::all_in(snapshot, file, |call| {
        call.keys
            .iter()
            .map(|it| &it.value.at)
            .chain(&call.chain[..1])
            .any(|it| is_at(it, file, offset))
    });
    let mut readers = Vec::new();
    for Call { traced, .. } in calls {
        let reads_it = |reference: &&Reference| {
            let field = path_of(&reference.symbol).map(|it| look_up(&traced.context, it.steps()));
            matches!(field, Some(Lookup::Found { field, .. })
                if field.declared_at.as_ref().is_some_and(|it| is_at(it, file, offset)))
        };
        let references = references_from(snapshot, &traced.template);
        readers.extend(references.iter().filter(reads_it).map(|it| it.location.clone()));
    }
    readers
}
