//! Brings the calls of a large trace up to date after a key, by evaluating only the files concerned.
//!
//! That is an estimate, since other files may bear on those calls. It is given only where it differs
//! from the last whole trace in nothing that those could explain.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::limits::MAX_FILES_TRACED_PER_KEY;
use base::source::Location;
use base::types::Field;
use db::Snapshot;
use rustc_hash::FxHashMap;

use super::leads::Leads;
use super::results::{RenderCall, Setup};
use super::sources::{Sources, Store};
use super::tracer::Tracer;
use super::{Project, Trace};
use crate::code::Code;
use crate::readers::code_of;

/// What the whole trace of one language has found its way by.
pub(super) struct Route {
    pub(super) leads: Leads,
    /// The files that it has read. The leads are known by their addresses in these.
    pub(super) codes: FxHashMap<PathBuf, Arc<Code>>,
}

/// Each call of `earlier` that an edit in an open file concerns, with the call that it now is.
pub fn retrace(
    snapshot: &Snapshot,
    project: &Project,
    earlier: &Trace,
) -> Option<Vec<(Arc<RenderCall>, RenderCall)>> {
    let edits = earlier.routes.iter().map(|it| (it, edited_files(snapshot, project, it)));
    let edits = Vec::from_iter(edits.filter(|(_, files)| !files.is_empty()));
    // A small project is simply traced again.
    let files_read: usize = earlier.routes.iter().map(|it| it.codes.len()).sum();
    let ([(route, edited)], true) = (&edits[..], files_read > MAX_FILES_TRACED_PER_KEY) else {
        return None;
    };
    let is_edited = |place: &Location| edited.iter().any(|it| it.source.path() == place.path());
    let is_concerned = |call: &&Arc<RenderCall>| {
        call.chain.iter().chain(call.keys.iter().map(|it| &it.value.at)).any(is_edited)
            || edited.iter().any(|it| *it.source.path() == *call.template.file)
    };
    let concerned = earlier.calls.iter().filter(is_concerned).map(|it| it.site().path());
    let files = BTreeSet::from_iter(concerned.chain(edited.iter().map(|it| it.source.path())));
    let later = trace_files(snapshot, project, &files, route);

    let has_faults = |trace: &Trace| {
        let missing = trace.missing.iter().map(|it| &it.at);
        missing.chain(trace.faults.iter().map(|it| &it.location)).any(is_edited)
    };
    if has_faults(earlier) || has_faults(&later) {
        return None;
    }
    let [old, new] = [&earlier.calls, &later.calls]
        .map(|calls| Vec::from_iter(calls.iter().filter(|it| files.contains(it.site().path()))));
    let renew = |(old, new): (&&Arc<RenderCall>, &&Arc<RenderCall>)| {
        Some((Arc::clone(old), reconcile(old, new, is_edited)?))
    };
    (old.len() == new.len()).then(|| old.iter().zip(&new).map(renew).collect())?
}

/// The open files that the trace has read with another text.
fn edited_files(snapshot: &Snapshot, project: &Project, route: &Route) -> Vec<Arc<Code>> {
    let edited = |path: &PathBuf| {
        let old = route.codes.get(path)?;
        code_of(snapshot, path).filter(|new| !Arc::ptr_eq(old, new))
    };
    snapshot.open_below(&project.root).iter().filter_map(edited).collect()
}

fn trace_files(
    snapshot: &Snapshot,
    project: &Project,
    files: &BTreeSet<&Path>,
    route: &Route,
) -> Trace {
    let store = Store::default();
    let mut sources = Sources::new(snapshot, project, &store);
    let is_renewed = |code: &Code| {
        route.codes.get(code.source.path()).is_some_and(|it| !std::ptr::eq(&**it, code))
    };
    let codes = Vec::from_iter(files.iter().filter_map(|path| sources.code(path)));
    let leads = route.leads.narrowed(files, codes.into_iter().filter(|it| is_renewed(it)));
    let mut tracer = Tracer::new(&mut sources, leads.into());
    tracer.run_entries();
    tracer.run_outdated_entries();
    tracer.new_leads.clear();
    tracer.report()
}

/// The `new` call, with what only the whole trace could know of it.
fn reconcile(
    old: &RenderCall,
    new: &RenderCall,
    is_edited: impl Fn(&Location) -> bool,
) -> Option<RenderCall> {
    let is_same_call = (&old.template, old.site().path(), old.is_certain)
        == (&new.template, new.site().path(), new.is_certain);
    let keeps_other_names = match (old.context.as_record(), new.context.as_record()) {
        (Some(old), Some(new)) => {
            let is_kept = |field: &Arc<Field>| {
                new.fields.contains_key(&field.name)
                    || field.declared_at.as_ref().is_some_and(&is_edited)
            };
            old.fields.values().all(is_kept) && (old.rest.is_none() || new.rest.is_some())
        }
        (old, new) => old.is_none() && new.is_none(),
    };
    let was_shared = |name| {
        old.keys.iter().any(|it| it.value.name == name)
            && old.own_values.iter().all(|it| it.name != name)
    };
    let own_values = new.own_values.iter().filter(|it| !was_shared(it.name.clone()));
    // Other files may set the engine up, while the steps of a home-made one are the call's own.
    let (at, replacements) = (new.setup.at.clone(), new.setup.replacements.clone());
    let setup = Setup { at, replacements, ..Setup::clone(&old.setup) };
    (is_same_call && keeps_other_names && setup.syntax == new.setup.syntax).then(|| RenderCall {
        setup: Arc::new(setup),
        own_values: own_values.cloned().collect(),
        may_have_unseen_calls: old.may_have_unseen_calls || new.may_have_unseen_calls,
        filled_later: Arc::new(&*old.filled_later | &*new.filled_later),
        ..new.clone()
    })
}
