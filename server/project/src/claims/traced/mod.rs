//! Claims the templates that the program's own calls render, and binds them as those calls do.

mod bindings;
mod delimiters;
mod prompts;
mod scope;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::source::{Source, TemplateId};
use db::{Snapshot, in_parallel};
use program::trace::{RenderCall, Trace, retrace, trace};
use template::checker::Purpose;

pub(super) use self::bindings::{bind, complete};
use self::prompts::is_prompt;
pub use self::scope::root_around;
pub(crate) use self::scope::{project_at, root_of};
use crate::binding::value_in;
use crate::config::config_for;

/// The trace of one project, by template.
#[derive(Clone, Default)]
pub struct Traced {
    pub calls: BTreeMap<TemplateId, Vec<Arc<RenderCall>>>,
    /// The calls that render the messages of chats, in the order of those.
    pub messages: Vec<Arc<RenderCall>>,
    /// All else that the trace has found. Its own calls may be older than these.
    pub whole: Arc<Trace>,
    outline: Arc<Outline>,
}

/// Which templates there are. Most edits of a call leave that as it is.
#[derive(Default, PartialEq)]
struct Outline {
    templates: BTreeSet<TemplateId>,
    /// The templates that each source file renders or holds.
    by_source: BTreeMap<PathBuf, BTreeSet<TemplateId>>,
    /// The files and folders where partials may be.
    places_of_partials: BTreeSet<PathBuf>,
}

impl Traced {
    fn new(trace: Trace) -> Traced {
        let (mut traced, mut outline) = (Traced::default(), Outline::default());
        for call in &trace.calls {
            let holder = call.template.key.is_some().then_some(&*call.template.file);
            for source in holder.into_iter().chain([call.site().path()]) {
                let templates = outline.by_source.entry(source.to_owned()).or_default();
                templates.insert(call.template.clone());
            }
            let registered = call.setup.partials.values().flatten();
            outline.places_of_partials.extend(call.setup.folders.iter().chain(registered).cloned());
            traced.messages.extend(call.setup.role.is_some().then(|| Arc::clone(call)));
            traced.calls.entry(call.template.clone()).or_default().push(Arc::clone(call));
        }
        outline.templates.extend(traced.calls.keys().cloned());
        Traced { whole: Arc::new(trace), outline: Arc::new(outline), ..traced }
    }

    fn with_renewed(mut self, calls: Vec<(Arc<RenderCall>, RenderCall)>) -> Traced {
        for (old, new) in calls {
            let new = Arc::new(new);
            let own = self.calls.get_mut(&old.template).into_iter().flatten();
            for call in own.chain(&mut self.messages).filter(|it| Arc::ptr_eq(it, &old)) {
                *call = Arc::clone(&new);
            }
        }
        self
    }
}

/// The trace of the project whose root is `root`. A draft sees no calls.
pub fn traced_at(snapshot: &Snapshot, root: &Path) -> Arc<Traced> {
    if snapshot.is_draft() {
        return Arc::default();
    }
    snapshot.remember_costly(
        root,
        |snapshot, root| Traced::new(trace(snapshot, &project_at(snapshot, root))),
        |snapshot, root, earlier| {
            let renewed = retrace(snapshot, &project_at(snapshot, root), &earlier.whole)?;
            Some(earlier.clone().with_renewed(renewed))
        },
    )
}

/// The calls of one template. What rests only on these is not computed again when others change.
fn calls_of(snapshot: &Snapshot, template: &TemplateId) -> Arc<Vec<Arc<RenderCall>>> {
    snapshot.remember_update(template, |snapshot, template, earlier: Option<&Arc<Vec<_>>>| {
        let traced = traced_around(snapshot, &template.file);
        let calls = traced.as_ref().and_then(|it| it.calls.get(template)).map_or(&[][..], |it| it);
        let is_same =
            |it: &&Arc<Vec<_>>| it.iter().map(Arc::as_ptr).eq(calls.iter().map(Arc::as_ptr));
        earlier.filter(is_same).cloned().unwrap_or_else(|| calls.to_vec().into())
    })
}

fn outline_at(snapshot: &Snapshot, root: &Path) -> Arc<Outline> {
    snapshot.remember_update(root.as_os_str(), |snapshot, root, earlier: Option<&Arc<Outline>>| {
        let outline = &traced_at(snapshot, root.as_ref()).outline;
        Arc::clone(
            earlier.filter(|it| Arc::ptr_eq(it, outline) || *it == outline).unwrap_or(outline),
        )
    })
}

/// The outline around `file`, unless the config keeps calls from claiming it.
fn outline_around(snapshot: &Snapshot, file: &Path) -> Option<Arc<Outline>> {
    let root = is_discovered(snapshot, file).then(|| root_around(snapshot, file))??;
    Some(outline_at(snapshot, &root))
}

/// The trace of the project that `file` is in.
pub fn traced_around(snapshot: &Snapshot, file: &Path) -> Option<Arc<Traced>> {
    Some(traced_at(snapshot, &root_around(snapshot, file)?))
}

/// Whether the calls alone make a template of it: one renders it, and it is a prompt.
pub fn is_rendered(snapshot: &Snapshot, template: &TemplateId) -> bool {
    let has_calls =
        outline_around(snapshot, &template.file).is_some_and(|it| it.templates.contains(template));
    has_calls && *snapshot.remember_with_cutoff(template, is_prompt)
}

/// The text of a call's template, if that is a string in a source or data file.
fn string_of(snapshot: &Snapshot, call: &RenderCall) -> Option<Arc<Source>> {
    call.text.clone().or_else(|| value_in(snapshot, &call.template))
}

/// The prompts that call `partial`, directly or not.
pub(crate) fn callers_of(snapshot: &Snapshot, partial: &Path) -> Vec<TemplateId> {
    let may_be_one = |outline: Arc<Outline>| {
        partial.ancestors().any(|it| outline.places_of_partials.contains(it))
    };
    let root = root_around(snapshot, partial);
    let Some(root) = root.filter(|_| outline_around(snapshot, partial).is_some_and(may_be_one))
    else {
        return Vec::new();
    };
    let callers = snapshot.remember_with_cutoff(&*root, |snapshot, root| {
        let templates = Vec::from_iter(outline_at(snapshot, root).templates.iter().cloned());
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
    let outline = outline_around(snapshot, path);
    outline.iter().flat_map(|it| it.by_source.get(path)).flatten().cloned().collect()
}

/// The trace around `file`, unless the config keeps calls from claiming it.
pub(crate) fn discovering(snapshot: &Snapshot, file: &Path) -> Option<Arc<Traced>> {
    is_discovered(snapshot, file).then(|| traced_around(snapshot, file))?
}

fn is_discovered(snapshot: &Snapshot, file: &Path) -> bool {
    config_for(snapshot, file).is_none_or(|config| config.discovers && !config.excludes(file))
}
