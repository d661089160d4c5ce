//! `@metadata`, the one `@` name that the package itself adds.

use base::types::{Field, Record, Type};
use serde_json::{Map, Value, json};
use template::parse::Template;

use super::settings::is_truthy;
use super::{front_matter, picoschema};

pub(super) fn names() -> Vec<Field> {
    let field = |name, doc| Field::new(name, Type::UNKNOWN).doc(doc);
    let fields = [
        field("prompt", "The settings of this prompt, such as `model`, without `input`."),
        field("docs", "The documents that the caller passes."),
        field("messages", "The earlier messages that the caller passes."),
    ];
    let ty = Type::from(Record::new(fields, Some(Type::UNKNOWN.into())));
    vec![Field::new("metadata", ty).doc("What Dotprompt knows about this call.")]
}

/// For a caller that passes nothing but the input.
pub(super) fn values(template: &Template) -> Value {
    let mut prompt = json!({ "ext": {}, "metadata": {}, "config": {} });
    if let Some(Ok(settings)) = &template.front_matter {
        let mut raw = Map::new();
        for (key, entry) in settings.entries().into_iter().flatten() {
            let value = entry.value.to_json();
            if let Some((namespace, field)) = key.rsplit_once('.') {
                prompt["ext"][namespace][field] = value.clone();
            } else if front_matter::is_known_key(key) && &**key != "input" {
                prompt[&**key] = value.clone();
            }
            raw.insert(key.to_string(), value);
        }
        prompt["raw"] = raw.into();
        let schema = settings.get("output").and_then(|output| output.get("schema"));
        if let Some(schema) = schema.filter(|it| is_truthy(it)) {
            prompt["output"]["schema"] =
                picoschema::convert(&template.source, schema).schema.to_json();
        }
    }
    json!({ "metadata": { "prompt": prompt } })
}
