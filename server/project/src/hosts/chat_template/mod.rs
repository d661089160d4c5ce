//! The chat templates of models, as Hugging Face's transformers renders them.

mod context;

use std::path::Path;
use std::sync::Arc;

use base::finding::Note;
use base::source::TemplateId;
use db::Snapshot;
use engines::jinja::Jinja;
use template::options::Settings;

use crate::binding::{Binding, Companion, Container, Description, Host, value_in, values_of};

pub(super) struct ChatTemplate;

const TOKENIZER_CONFIG: &str = "tokenizer_config.json";

impl Host for ChatTemplate {
    fn name(&self) -> &'static str {
        "chat-template"
    }

    fn start(&self, settings: &Settings) -> Binding {
        Binding::new(Arc::new(Jinja::of_transformers(settings.declared())))
    }

    fn claims(&self, snapshot: &Snapshot, template: &TemplateId) -> bool {
        let Some(path) = template.as_file() else {
            return templates_in(snapshot, &template.file).contains(template);
        };
        let is_further = || {
            path.extension().is_some_and(|it| it == "jinja")
                && path.parent().is_some_and(|it| it.ends_with("additional_chat_templates"))
        };
        // A program may give this name to a template with a context of its own.
        (path.ends_with("chat_template.jinja") || is_further())
            && snapshot.source(path).map_or(true, |it| it.text().contains("messages"))
    }

    fn adapt(&self, snapshot: &Snapshot, binding: &mut Binding) {
        let inner = value_in(snapshot, &binding.template);
        let source = inner.clone().or_else(|| snapshot.source(&binding.template.file).ok());
        let tokens = context::special_tokens(
            snapshot,
            &binding.template.file,
            source.as_ref().map_or("", |it| it.text()),
        );
        if binding.context.is_unknown() {
            binding.context = context::context(&tokens);
            binding.context_notes = [Note::new("what `apply_chat_template` passes")].into();
        }
        binding.samples =
            binding.samples.iter().cloned().chain(context::samples(&tokens)).collect();
        inner.into_iter().for_each(|text| binding.container = Container::Value(text));
    }

    fn describe(&self, _: &Snapshot, _: &TemplateId) -> Description {
        Description {
            reasons: vec![Note::new("transformers reads a model's chat template from here")],
            ..Description::default()
        }
    }

    fn companion(&self, snapshot: &Snapshot, path: &Path) -> Option<Companion> {
        let templates = templates_in(snapshot, path);
        (!templates.is_empty()).then(|| Companion { templates, findings: Vec::new() })
    }
}

/// The key `chat_template` holds one template, or a list of them with their names.
fn templates_in(snapshot: &Snapshot, path: &Path) -> Vec<TemplateId> {
    if !path.ends_with(TOKENIZER_CONFIG) && !path.ends_with("chat_template.json") {
        return Vec::new();
    }
    let values = values_of(snapshot, path);
    let keys = values.iter().flat_map(|it| it.strings.keys());
    let keys = keys.filter(|it| {
        *it == "chat_template" || it.starts_with("chat_template.") && it.ends_with(".template")
    });
    keys.map(|key| TemplateId::inside(path, key)).collect()
}
