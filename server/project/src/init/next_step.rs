//! Says why a prompt is not fully checked, and drafts the edit of the config that would change that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use base::finding::{Fix, Target};
use base::paths::relative;
use base::rule::Rule;
use base::source::{Source, Span, TemplateId};
use db::Snapshot;
use program::layout;
use template::checker::Role;

use super::entries::{escape, list};
use super::{candidates, extension_of, propose, syntax};
use crate::binding::{Binding, Origin};
use crate::check::{templates_below, uses_from};
use crate::claims::traced::root_of;
use crate::claims::values::claimed_by;
use crate::claims::{binding_of, is_claimed, why_unclaimed};
use crate::config::{CONFIG_NAME, config_for};
use crate::inventory::inventory;

const DECLARE_NAMES: &str = "Declare the names in use";

/// What keeps a prompt, or its names, from being checked.
pub struct Gap {
    pub reason: String,
    /// The title of the edit that [`close_gap`] drafts, if an edit of the config can help.
    pub step: Option<&'static str>,
}

/// `None` if a misspelled name in the template would be reported, or if it has no names.
pub fn gap_in_names(snapshot: &Snapshot, template: &TemplateId) -> Option<Gap> {
    let binding = binding_of(snapshot, template)?;
    if binding.checks_names() || names_in(snapshot, template).is_empty() {
        return None;
    }
    let listed = inventory(snapshot, &[], std::slice::from_ref(template)).pop()?;
    let config = config_for(snapshot, &template.file);
    let entry = config.as_ref().zip(binding.entry()).map(|(config, index)| &config.entries[index]);
    let (reason, step) = match binding.role {
        _ if listed.are_names_checked => return None,
        _ if listed.is_partial => ("no template that calls it has its names checked", None),
        _ if binding.levels.is_off(Rule::UnknownVariable) => ("`unknown-variable` is off", None),
        _ if binding.problems.iter().any(|it| it.is_error()) => {
            ("its schema or one of its samples has a mistake", None)
        }
        _ if entry.is_some_and(|it| it.declares_context()) => {
            ("its declared context allows any name", None)
        }
        Role::Template if binding.host.is_none() && binding.calls.is_some() => {
            ("its render calls pass names that the source does not show", Some(DECLARE_NAMES))
        }
        Role::Template if binding.host.is_none() => {
            ("no render call was found, and no context is declared", Some(DECLARE_NAMES))
        }
        _ => ("it declares no schema for its input", None),
    };
    Some(Gap { reason: reason.to_owned(), step })
}

/// `None` unless the file looks like a prompt template, and nothing claims it.
pub fn gap_in_claims(snapshot: &Snapshot, path: &Path) -> Option<Gap> {
    let is_named_template = syntax::is_named_template(path);
    if !is_named_template && !candidates::TEXTS.contains(&extension_of(path)) {
        return None;
    }
    let (source, root) = (snapshot.source(path).ok()?, project_of(snapshot, path)?);
    let place = relative(&root, path);
    let is_stray = (is_named_template || syntax::has_tags(source.text()))
        && !layout::is_left_out(Path::new(&place))
        && candidates::is_prompt(&place.to_lowercase(), &source)
        && !is_claimed(snapshot, path);
    is_stray.then(|| match why_unclaimed(snapshot, path) {
        Some(note) => Gap { reason: note.text, step: None },
        None => Gap {
            reason: "no render call was found, and no config lists it".to_owned(),
            step: syntax_lines(snapshot, &source).map(|_| claiming_title(snapshot, path)),
        },
    })
}

/// The edit of the config that has the template checked, or else its names.
pub fn close_gap(snapshot: &Snapshot, template: &TemplateId) -> Option<Fix> {
    match binding_of(snapshot, template) {
        Some(binding) => {
            gap_in_names(snapshot, template)?.step?;
            declare_names(snapshot, &binding)
        }
        None => {
            gap_in_claims(snapshot, &template.file)?.step?;
            claim(snapshot, &template.file)
        }
    }
}

fn declare_names(snapshot: &Snapshot, binding: &Binding) -> Option<Fix> {
    let variables = |templates: &[TemplateId]| {
        let names = BTreeSet::from_iter(templates.iter().flat_map(|it| names_in(snapshot, it)));
        list("variables", &Vec::from_iter(names))
    };
    let template = &binding.template;
    let Origin::Entry(index) = binding.origin else {
        let lines = variables(std::slice::from_ref(template));
        return new_entry(snapshot, DECLARE_NAMES, template, &lines);
    };
    // The list holds for all the entry's templates, so it needs the names of all.
    let config = config_for(snapshot, &template.file)?;
    let files = templates_below(snapshot, &config.root);
    let strings = claimed_by(snapshot, &config).into_iter().map(|(string, _)| string);
    let mut peers = Vec::from_iter(files.iter().cloned().chain(strings));
    peers.retain(|peer: &TemplateId| {
        config_for(snapshot, &peer.file).is_some_and(|it| it.root == config.root)
            && binding_of(snapshot, peer)
                .is_some_and(|it| it.entry() == Some(index) && it.role == Role::Template)
    });
    let pair = variables(&peers).replace('\n', config.source.newline());
    config.add_key(DECLARE_NAMES.to_owned(), index, &pair)
}

/// A new config is the one of `init`, if that lists the file.
fn claim(snapshot: &Snapshot, path: &Path) -> Option<Fix> {
    let title = claiming_title(snapshot, path);
    if config_for(snapshot, path).is_none() {
        let root = project_of(snapshot, path)?;
        let lists_it = |text: &String| {
            is_claimed(&snapshot.with_buffers([Source::new(root.join(CONFIG_NAME), text)]), path)
        };
        if let Some(text) = propose(snapshot, &root).config.filter(lists_it) {
            return Some(new_config(title, &root, text));
        }
    }
    let lines = syntax_lines(snapshot, &*snapshot.source(path).ok()?)?;
    new_entry(snapshot, title, &path.into(), &lines)
}

fn claiming_title(snapshot: &Snapshot, path: &Path) -> &'static str {
    match config_for(snapshot, path) {
        Some(_) => "Add it to prompt-lsp.toml",
        None => "Create prompt-lsp.toml",
    }
}

/// A text whose tags tell no syntax has only names in them, which `plain` reads.
fn syntax_lines(snapshot: &Snapshot, source: &Source) -> Option<String> {
    let Some(syntax::Syntax { name, options, .. }) = syntax::of(snapshot, source) else {
        return (!syntax::is_named_template(source.path())).then(|| r#"syntax = "plain""#.into());
    };
    Some(match options.join(", ") {
        options if options.is_empty() => format!("syntax = \"{name}\""),
        options => format!("syntax = \"{name}\"\noptions = {{ {options} }}"),
    })
}

/// Adds an entry for the template alone, to its config or to a new one.
fn new_entry(snapshot: &Snapshot, title: &str, template: &TemplateId, lines: &str) -> Option<Fix> {
    let entry = |root: &Path| {
        let files =
            list("files", &[template.spelled_with(escape(&relative(root, &template.file)))]);
        format!("[[templates]]\n{files}\n{lines}\n")
    };
    match config_for(snapshot, &template.file) {
        Some(config) => config.add_entry(title.to_owned(), &entry(&config.root)),
        None => project_of(snapshot, &template.file).map(|it| new_config(title, &it, entry(&it))),
    }
}

fn new_config(title: &str, root: &Path, text: String) -> Fix {
    Fix { target: Target::New(root.join(CONFIG_NAME)), ..Fix::new(title, Span::empty(0), text) }
}

fn project_of(snapshot: &Snapshot, file: &Path) -> Option<PathBuf> {
    let folder = file.parent()?;
    Some(root_of(snapshot, folder).unwrap_or_else(|| folder.to_owned()))
}

/// The fields of the context that the template and its partials read.
fn names_in(snapshot: &Snapshot, template: &TemplateId) -> BTreeSet<String> {
    let uses = uses_from(snapshot, template);
    uses.iter().filter_map(|it| it.path.first_key()).map(str::to_owned).collect()
}
