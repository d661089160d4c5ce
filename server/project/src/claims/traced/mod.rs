//! Claims the templates that the program's own calls render, and binds them as those calls do.

mod bindings;
mod delimiters;
mod prompts;
mod scope;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::finding::Finding;
use base::source::{Source, TemplateId};
use db::{Snapshot, in_parallel};
use program::trace::{DataFiles, Lost, MissingTemplate, RenderCall, Trace, trace};
use template::checker::Purpose;

pub(super) use self::bindings::{bind, complete};
use self::prompts::is_prompt;
pub use self::scope::{project_at, root_of};
use crate::binding::value_in;
use crate::config::config_for;

/// The trace of one project, by template.
#[derive(Default)]
pub struct Traced {
    pub calls: BTreeMap<TemplateId, Vec<Arc<RenderCall>>>,
    pub missing: Vec<MissingTemplate>,
    pub lost: Vec<Lost>,
    pub faults: Vec<Finding>,
    /// The source files that may have to do with rendering, but could not be read.
    pub skipped: Vec<PathBuf>,
    /// The calls that render the messages of chats, in the order of those.
    pub messages: Vec<Arc<RenderCall>>,
    pub data_files: DataFiles,
    /// The templates that each source file renders or holds.
    by_source: BTreeMap<PathBuf, BTreeSet<TemplateId>>,
    /// The files and folders where partials may be.
    places_of_partials: BTreeSet<PathBuf>,
}

/// The trace of the project whose root is `root`. A draft sees no calls.
pub fn traced_at(snapshot: &Snapshot, root: &Path) -> Arc<Traced> {
    if snapshot.is_draft() {
        return Arc::default();
    }
    snapshot.remember_costly(root, |snapshot, root| {
        let Trace { calls, missing, lost, faults, skipped, data_files } =
            trace(snapshot, &scope::project_at(snapshot, root));
        let mut traced = Traced { missing, lost, faults, skipped, data_files, ..Traced::default() };
        for call in calls {
            let holder = call.template.key.is_some().then_some(&*call.template.file);
            for source in holder.into_iter().chain([call.chain[0].path()]) {
                traced
                    .by_source
                    .entry(source.to_owned())
                    .or_default()
                    .insert(call.template.clone());
            }
            let registered = call.setup.partials.values().flatten();
            traced.places_of_partials.extend(call.setup.folders.iter().chain(registered).cloned());
            let call = Arc::new(call);
            traced.messages.extend(call.setup.role.is_some().then(|| Arc::clone(&call)));
            traced.calls.entry(call.template.clone()).or_default().push(call);
        }
        traced
    })
}

/// The trace of the project that `file` is in.
pub fn traced_around(snapshot: &Snapshot, file: &Path) -> Option<Arc<Traced>> {
    Some(traced_at(snapshot, &root_of(snapshot, file.parent()?)?))
}

/// Whether the calls alone make a template of it: one renders it, and it is a prompt.
pub fn is_rendered(snapshot: &Snapshot, template: &TemplateId) -> bool {
    let has_calls =
        discovering(snapshot, &template.file).is_some_and(|it| it.calls.contains_key(template));
    has_calls && *snapshot.remember_with_cutoff(template, is_prompt)
}

/// The text of a call's template, if that is a string in a source or data file.
fn string_of(snapshot: &Snapshot, call: &RenderCall) -> Option<Arc<Source>> {
    call.text.clone().or_else(|| value_in(snapshot, &call.template))
}

/// The prompts that call `partial`, directly or not.
pub fn callers_of(snapshot: &Snapshot, partial: &Path) -> Vec<TemplateId> {
    let may_be_one =
        |traced: Arc<Traced>| partial.ancestors().any(|it| traced.places_of_partials.contains(it));
    let root = partial.parent().and_then(|folder| root_of(snapshot, folder));
    let Some(root) = root.filter(|_| discovering(snapshot, partial).is_some_and(may_be_one)) else {
        return Vec::new();
    };
    let callers = snapshot.remember_with_cutoff(&*root, |snapshot, root| {
        let templates = Vec::from_iter(traced_at(snapshot, root).calls.keys().cloned());
        let mut callers: BTreeMap<PathBuf, Vec<TemplateId>> = BTreeMap::new();
        for (template, reached) in
            templates.iter().zip(in_parallel(&templates, |it| reached_from(snapshot, it)))
        {
            reached.iter().for_each(|partial| {
                callers.entry(partial.clone()).or_default().push(template.clone())
            });
        }
        callers
    });
    callers.get(partial).cloned().unwrap_or_default()
}

fn reached_from(snapshot: &Snapshot, template: &TemplateId) -> Arc<BTreeSet<PathBuf>> {
    snapshot.remember_with_cutoff(template, |snapshot, template| {
        let bindings = if is_rendered(snapshot, template) {
            bindings::of_calls(snapshot, template)
        } else {
            Vec::new()
        };
        let walks = bindings.iter().filter_map(|it| {
            Some(it.check(snapshot, &it.parse(snapshot).ok()?, Purpose::References))
        });
        walks.flat_map(|facts| facts.reached).map(|it| it.file.to_path_buf()).collect()
    })
}

/// The templates that the source file at `path` renders or holds, whatever claims them.
pub fn templates_of_source(snapshot: &Snapshot, path: &Path) -> Vec<TemplateId> {
    let traced = discovering(snapshot, path);
    traced.iter().flat_map(|it| it.by_source.get(path)).flatten().cloned().collect()
}

/// The trace around `file`, unless the config keeps calls from claiming it.
pub fn discovering(snapshot: &Snapshot, file: &Path) -> Option<Arc<Traced>> {
    let is_wanted =
        config_for(snapshot, file).is_none_or(|config| config.discovers && !config.excludes(file));
    is_wanted.then(|| traced_around(snapshot, file))?
}
