//! Lists templates, with how much is known about each.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use base::finding::Note;
use base::rule::Rule;
use base::source::TemplateId;
use base::types::Type;
use db::{FileKind, Snapshot, in_parallel};
use template::checker::Role;

use crate::binding::Binding;
use crate::check::outermost_runs;
use crate::claims::traced::discovering;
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
    /// Where its context comes from.
    pub context: Vec<Note>,
    /// A name that the context lacks would be reported.
    pub are_names_checked: bool,
}

/// The templates that a check of `files` and of the `keyed` ones covers, sorted.
pub fn inventory(snapshot: &Snapshot, files: &[PathBuf], keyed: &[TemplateId]) -> Vec<Listed> {
    let found = in_parallel(files, |path| templates_for(snapshot, path));
    let templates = BTreeSet::from_iter(found.into_iter().flatten().chain(keyed.iter().cloned()));
    let templates = Vec::from_iter(templates);

    let runs = outermost_runs(snapshot, &templates);
    let roots = in_parallel(&runs, |run| {
        let first = binding_of(snapshot, &run.root)?;
        let others = bindings_of(snapshot, &run.root);
        let is_checked = others.iter().skip(1).chain([&first]).any(|it| checks_names(it));
        Some((is_checked, (first.role == Role::Template).then(|| context_notes(&first))))
    });
    let (mut checked, mut contexts) = (HashSet::new(), BTreeMap::new());
    for (run, (is_checked, context)) in
        runs.iter().zip(roots).filter_map(|(run, it)| Some((run, it?)))
    {
        checked.extend(run.reached.iter().chain([&run.root]).filter(|_| is_checked));
        contexts.insert(&run.root, context);
    }
    let list = |template: &TemplateId| {
        // A template that is not outermost has callers.
        let own = contexts.remove(template);
        let has_callers = own.is_none();
        let own = own.flatten();
        Some(Listed {
            template: template.clone(),
            engine: bindings_of(snapshot, template).first()?.engine,
            is_partial: own.is_none(),
            context: own.unwrap_or_else(|| vec![context_of_partial(has_callers)]),
            are_names_checked: checked.contains(template),
        })
    };
    templates.iter().filter_map(list).collect()
}

/// The prompts at or below `paths` that a call renders with an engine that we cannot imitate, each with the reason.
pub fn unsupported(snapshot: &Snapshot, paths: &[PathBuf]) -> BTreeMap<TemplateId, Note> {
    let mut found = BTreeMap::new();
    for path in paths {
        let is_folder = snapshot.kind(path) == FileKind::Folder;
        let file = if is_folder { path.join(CONFIG_NAME) } else { path.clone() };
        for lost in discovering(snapshot, &file).iter().flat_map(|it| &it.lost) {
            let (Some((template, reason)), call) = (&lost.unsupported, &lost.chain[0]) else {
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
        |note: &Note| calls.clone().any(|it| note.location.as_ref() == Some(&it.chain[0]));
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

/// Whether all the names at the top of a context are known.
pub(crate) fn is_closed(context: &Type) -> bool {
    !context.is_unknown() && context.as_record().is_none_or(|it| it.rest.is_none())
}

pub(crate) fn checks_names(binding: &Binding) -> bool {
    let mut calls = binding.calls.iter().filter(|it| it.give_context).flat_map(|it| it.certain());
    binding.role == Role::Template
        && !binding.levels.is_off(Rule::UnknownVariable)
        && (binding.host.is_some_and(|it| it.checks_names_itself())
            || is_closed(&binding.context)
            || calls.any(|call| is_closed(&call.context)))
}

fn templates_for(snapshot: &Snapshot, path: &Path) -> Vec<TemplateId> {
    if is_template(snapshot, path) {
        return vec![path.into()];
    }
    read_companion(snapshot, path)
        .map_or_else(|| templates_of_source(snapshot, path), |it| it.templates)
}

/// Such engines mostly render pages and documents, and we cannot parse their templates to tell more.
fn may_be_prompt(snapshot: &Snapshot, template: &TemplateId) -> bool {
    let root = template.file.parent().and_then(|it| crate::claims::traced::root_of(snapshot, it));
    let place = template.file.strip_prefix(root.unwrap_or_default()).unwrap_or(&template.file);
    let name = format!("{}#{}", place.display(), template.key.as_deref().unwrap_or_default());
    let source = template.as_file().and_then(|path| snapshot.source(path).ok());
    name.to_lowercase().contains("prompt")
        || source.is_some_and(|it| prose::addresses_a_model(it.text()))
}
