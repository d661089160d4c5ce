//! Lists templates, with how much is known about each.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use base::finding::Note;
use base::paths;
use base::source::TemplateId;
use db::{FileKind, Snapshot, in_parallel};
use template::checker::Role;

use crate::binding::Binding;
use crate::check::outermost_runs;
use crate::claims::traced::{discovering, root_around};
use crate::claims::{binding_of, bindings_of, is_template, read_companion, templates_of_source};
use crate::config::CONFIG_NAME;
use crate::prose;

/// A template that a check covers.
pub struct Listed {
    pub template: TemplateId,
    /// The name of the host, or else of the syntax.
    pub engine: &'static str,
    /// It is checked only where other templates call it, or could.
    pub is_partial: bool,
    has_callers: bool,
    /// A name that the context lacks would be reported.
    pub are_names_checked: bool,
}

/// The templates that a check of `files` and of the `keyed` ones covers, sorted.
pub fn inventory(snapshot: &Snapshot, files: &[PathBuf], keyed: &[TemplateId]) -> Vec<Listed> {
    let found = in_parallel(files, |path| templates_for(snapshot, path));
    let templates = BTreeSet::from_iter(found.into_iter().flatten().chain(keyed.iter().cloned()));
    let templates = Vec::from_iter(templates);

    let runs = outermost_runs(snapshot, &templates);
    let checked = runs.iter().filter(|run| run.are_names_checked);
    let checked: HashSet<&TemplateId> =
        checked.flat_map(|run| run.reached.iter().chain([&run.root])).collect();
    let outermost: HashSet<&TemplateId> = runs.iter().map(|run| &run.root).collect();
    let list = |template: &TemplateId| {
        let binding = bindings_of(snapshot, template).first()?.clone();
        let has_callers = !outermost.contains(template);
        Some(Listed {
            template: template.clone(),
            engine: binding.engine,
            is_partial: has_callers || binding.role == Role::Partial,
            has_callers,
            are_names_checked: checked.contains(template),
        })
    };
    templates.iter().filter_map(list).collect()
}

impl Listed {
    /// Where its context comes from. This may take another parse of the template.
    pub fn context(&self, snapshot: &Snapshot) -> Vec<Note> {
        let own = (!self.is_partial).then(|| binding_of(snapshot, &self.template)).flatten();
        own.map_or_else(|| vec![context_of_partial(self.has_callers)], |it| context_notes(&it))
    }
}

/// The prompts at or below `paths` that a call renders with an engine that we cannot imitate, each with the reason.
pub fn unsupported(snapshot: &Snapshot, paths: &[PathBuf]) -> BTreeMap<TemplateId, Note> {
    let mut found = BTreeMap::new();
    for path in paths {
        let is_folder = snapshot.kind(path) == FileKind::Folder;
        let file = if is_folder { path.join(CONFIG_NAME) } else { path.clone() };
        for lost in discovering(snapshot, &file).iter().flat_map(|it| &it.whole.lost) {
            let (Some((template, reason)), call) = (&lost.unsupported, lost.site()) else {
                continue;
            };
            if (template.file.starts_with(path) || call.path() == path)
                && discovering(snapshot, &template.file).is_some()
                && bindings_of(snapshot, template).is_empty()
                && may_be_prompt(snapshot, template)
            {
                found.entry(template.clone()).or_insert_with(|| Note::at(call.clone(), *reason));
            }
        }
    }
    found
}

/// Where the context of an outermost template comes from.
pub(crate) fn context_notes(binding: &Binding) -> Vec<Note> {
    let calls = binding.calls.iter().flat_map(|it| &it.all);
    let is_of_call =
        |note: &Note| calls.clone().any(|it| note.location.as_ref() == Some(it.site()));
    let (of_calls, mut notes): (Vec<_>, Vec<_>) =
        binding.context_notes.iter().cloned().partition(is_of_call);
    match (&of_calls[..], binding.host) {
        ([only], _) => notes.insert(0, only.clone()),
        ([_, ..], _) => notes.insert(0, Note::new(format!("what {} calls pass", of_calls.len()))),
        _ if !notes.is_empty() => {}
        ([], Some(host)) if binding.context.is_unknown() && !host.checks_names_itself() => {
            notes.push(Note::new("not known, so no variable is unknown"));
        }
        ([], Some(_)) => notes.push(Note::new("the host's own")),
        ([], None) => notes.push(Note::new(
            "not declared, so no variable is unknown; add `schema`, `variables` or `samples`",
        )),
    }
    notes
}

pub(crate) fn context_of_partial(has_callers: bool) -> Note {
    Note::new(if has_callers {
        "that of each call"
    } else {
        "unknown, since no template calls this partial"
    })
}

/// The templates that a file stands for: itself, or those that it names, holds or renders.
pub(crate) fn templates_for(snapshot: &Snapshot, path: &Path) -> Vec<TemplateId> {
    if is_template(snapshot, path) {
        return vec![path.into()];
    }
    read_companion(snapshot, path)
        .map_or_else(|| templates_of_source(snapshot, path), |it| it.templates)
}

/// Such engines mostly render pages and documents, and we cannot parse their templates to tell more.
fn may_be_prompt(snapshot: &Snapshot, template: &TemplateId) -> bool {
    let root = root_around(snapshot, &template.file).unwrap_or_default();
    let name = template.spelled_with(paths::relative(&root, &template.file));
    let source = template.as_file().and_then(|path| snapshot.source(path).ok());
    name.to_lowercase().contains("prompt")
        || source.is_some_and(|it| prose::addresses_a_model(it.text()))
}
