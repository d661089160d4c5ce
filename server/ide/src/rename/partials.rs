//! Refuses a rename of a partial whose name the user's program spells too.

use std::path::Path;

use base::source::Location;
use db::Snapshot;
use project::claims::traced::traced_around;
use template::symbol::Meaning;

use super::{Occurrence, short_name};

pub(super) fn check_program(snapshot: &Snapshot, found: &[Occurrence<'_>]) -> Result<(), String> {
    let refuse = |name: &str, place: &Location, verb: &str| {
        let (line, file) = (place.line(), short_name(place.path()));
        Err(format!("`{name}` cannot be renamed: line {line} of {file} {verb}"))
    };
    for Occurrence { walk, reference } in found {
        let symbol = &reference.symbol;
        if !matches!(symbol.meaning, Meaning::Partial) {
            continue;
        }
        let setup = walk.binding.calls.as_ref().map(|it| &it.setup);
        // A partial that is a whole file is declared at an empty span.
        let file = symbol.declared_at.as_ref().filter(|it| it.span.is_empty()).map(Location::path);
        if let Some(setup) =
            setup.filter(|it| file.is_some() && it.partials.contains_key(&*symbol.name))
        {
            return refuse(&symbol.name, &setup.at, "sets up an engine that has it by that name");
        }
        if let Some(call) = file.and_then(|it| call_of(snapshot, it)) {
            return refuse(&symbol.name, &call, "may render it by that name");
        }
        // A call that runs a defined template by its name stands for a text that no file has.
        let written = reference.location.in_file();
        if let Some(calls) =
            walk.binding.calls.as_ref().filter(|_| written.text() != reference.location.text())
        {
            return refuse(&symbol.name, calls.all[0].site(), "renders it by that name");
        }
    }
    Ok(())
}

fn call_of(snapshot: &Snapshot, file: &Path) -> Option<Location> {
    Some(traced_around(snapshot, file)?.calls.get(&file.into())?.first()?.site().clone())
}
