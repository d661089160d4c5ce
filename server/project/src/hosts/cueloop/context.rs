//! The names that one prompt file can use: its placeholders, and the project's settings.

use std::path::Path;
use std::sync::Arc;

use base::advice::Advice;
use base::finding::Fix;
use base::rule::Rule;
use base::source::Span;
use base::suggest;
use base::types::{Field, Type, Unfilled};
use db::Snapshot;
use indexmap::IndexSet;
use serde_json::Value;
use template::symbol::{Meaning, Symbol};

use super::files::{File, Need, PHASE_1, Slot};
use super::placeholders::{BASE_WORKER_PROMPT, REPOPROMPT_BLOCK};
use super::settings::{self, Origin, PROJECT_FILE, Setting, Settings};
use super::syntax::braced;

pub(super) struct Context {
    pub(super) ty: Type,
    settings: Arc<Settings>,
}

impl Context {
    pub(super) fn of(snapshot: &Snapshot, path: &Path) -> Arc<Context> {
        snapshot.remember(path, |snapshot, path| {
            let file = File::at(path).expect("only a known file has a context");
            let settings = Settings::read(snapshot, &super::project_of(snapshot, path));
            let config = Field::new("config", group(&settings, "")).doc("CueLoop's settings.");
            let slots = file.slots.iter().map(|slot| placeholder(snapshot, path, slot));
            Context { ty: Type::record(slots.chain([config])), settings }
        })
    }

    /// Whether `{{config.PATH}}` is replaced. A broken config may well have meant to set it.
    pub(super) fn prints(&self, path: &str) -> bool {
        let setting = self.settings.get(path);
        setting.is_some_and(|it| it.value.is_some() || !self.settings.problems.is_empty())
    }

    /// Whether an optional placeholder has text that the author would miss.
    pub(super) fn has_text_for(&self, file: &File, slot: &Slot) -> bool {
        let Settings { repoprompt_tools, repoprompt_plan, .. } = *self.settings;
        let uses_repoprompt = repoprompt_tools || repoprompt_plan && file.name == PHASE_1;
        slot.placeholder == BASE_WORKER_PROMPT
            || slot.placeholder == REPOPROMPT_BLOCK && uses_repoprompt
    }

    /// The symbol of a placeholder whose value is not in `data`, so that only a render shows it.
    pub(super) fn rendered(&self, slot: &Slot, data: &Value) -> Option<Symbol> {
        let name = slot.placeholder.name;
        let meaning = match slot.sibling {
            Some(_) => Meaning::Partial,
            None if data.get(name).is_none() => Meaning::Keyword,
            None => return None,
        };
        let Field { doc, declared_at, .. } = Field::clone(self.ty.as_record()?.fields.get(name)?);
        Some(Symbol { doc, declared_at, ..Symbol::new(name, meaning) })
    }

    /// Why the config path in the tag at `span` is not replaced.
    pub(super) fn explain(&self, path: &str, span: Span) -> (String, Option<Advice>) {
        let tag = |path: &str| braced(&format!("config.{path}"));
        if self.settings.get(path).is_some() {
            let message = format!(
                "`{path}` is unset and has no default, so CueLoop refuses it, although its guide lists it as available"
            );
            return (message, Some(Advice::new(format!("set it in `{PROJECT_FILE}`"))));
        }
        if let Some(successor) = settings::successor_of(path) {
            let advice = Advice::respell("it has a successor", span, &tag(successor));
            return (format!("CueLoop no longer has `{path}`"), Some(advice));
        }
        if settings::is_setting(path) {
            return (
                format!("`{path}` is in the config, but CueLoop lets no prompt print it"),
                None,
            );
        }
        // Paths share long beginnings, so only their last names tell how close they are.
        let last = |path: &'_ str| path.rfind('.').map_or(0, |dot| dot + 1);
        let mut paths = self.settings.exposed.iter().map(|setting| setting.path);
        let (parent, name) = path.split_at(last(path));
        let peers = paths.clone().filter_map(|known| known.strip_prefix(parent));
        let near = suggest::nearest(name, peers).map(|near| [parent, near.name].concat());
        let near = near.or_else(|| paths.find(|it| &it[last(it)..] == name).map(str::to_owned));
        let advice = near.map(|near| {
            Advice::new(format!("did you mean `{near}`?")).with_fix(Fix::replace(span, &tag(&near)))
        });
        (format!("CueLoop has no setting `{path}`"), advice)
    }
}

fn placeholder(snapshot: &Snapshot, path: &Path, slot: &Slot) -> Field {
    let mut doc = slot.placeholder.doc.to_owned();
    doc.push_str(match slot.need {
        Need::Enforced => " CueLoop refuses this file without it.",
        Need::Guide => " CueLoop's guide requires it in this file.",
        Need::Optional => "",
    });
    let sibling = slot.sibling.and_then(|name| {
        let source = snapshot.source(&path.with_file_name(name)).ok();
        let whose = if source.is_some() { "this project's" } else { "CueLoop's built-in" };
        doc.push_str(&format!(" It comes from {whose} `{name}`."));
        source
    });
    let declared_at = sibling.map(|source| source.at(Span::default()));
    Field { declared_at, ..Field::new(slot.placeholder.name, Type::STRING).doc(&doc) }
}

/// The settings whose paths start with `prefix`.
fn group(settings: &Settings, prefix: &str) -> Type {
    let below = settings.exposed.iter().filter_map(|setting| setting.path.strip_prefix(prefix));
    let names: IndexSet<&str> = below.filter_map(|rest| rest.split('.').next()).collect();
    Type::record(names.into_iter().map(|name| match settings.get(&[prefix, name].concat()) {
        Some(setting) => leaf(name, setting),
        None => Field::new(name, group(settings, &format!("{prefix}{name}."))),
    }))
}

fn leaf(name: &str, setting: &Setting) -> Field {
    let field = Field::new(name, Type::STRING);
    let Some(value) = &setting.value else {
        let unfilled = Unfilled { rule: Rule::UnknownVariable, message: "It is unset.".into() };
        return Field { unfilled: Some(unfilled), ..field.doc(setting.doc) };
    };
    let origin = match &setting.origin {
        Origin::Default => "the default".to_owned(),
        Origin::Global(key) => format!("from the global file `{}`", key.path().display()),
        Origin::Project(_) => format!("from `{PROJECT_FILE}`"),
    };
    let value = if value.is_empty() { "nothing".to_owned() } else { format!("`{value}`") };
    let doc = format!("Prints {value}, {origin}.\n\n{}", setting.doc);
    Field { declared_at: setting.origin.location().cloned(), ..field.doc(&doc) }
}
