//! What `apply_chat_template` passes, and conversations to preview with.

use std::collections::BTreeMap;
use std::path::Path;

use base::types::{Field, Record, Type};
use db::Snapshot;
use serde_json::{Value, json};
use template::output::stand_in;

use super::TOKENIZER_CONFIG;
use crate::binding::{Sample, values_of};
use crate::pattern::pattern;

type Tokens = BTreeMap<String, String>;

/// A tokenizer may have tokens of its own, so every name of that form in the template counts as one.
pub(super) fn special_tokens(snapshot: &Snapshot, file: &Path, template: &str) -> Tokens {
    let usual = ["bos_token", "eos_token", "pad_token", "unk_token"];
    let names =
        pattern!(r"(?-u:\b[a-z_]+_token\b)").find_iter(template).map(|it| it.as_str()).chain(usual);
    let config = file
        .ancestors()
        .skip(1)
        .take(2)
        .map(|it| it.join(TOKENIZER_CONFIG))
        .find(|it| snapshot.has_file(it));
    let values = config.map(|it| values_of(snapshot, &it));
    let strings = values.as_deref().and_then(|it| it.as_ref().ok()).map(|it| &it.strings);
    let text = |name: &str| {
        let keys =
            [name.to_owned(), format!("{name}.content"), format!("extra_special_tokens.{name}")];
        let found = keys.iter().find_map(|key| strings?.get(key.as_str())?.1.as_str());
        found.map_or_else(|| stand_in(name), str::to_owned)
    };
    names.map(|name| (name.to_owned(), text(name))).collect()
}

pub(super) fn context(tokens: &Tokens) -> Type {
    let any = |name: &str, doc: &str| Field::new(name, Type::UNKNOWN).optional().doc(doc);
    let open = |fields: Vec<Field>| Type::from(Record::new(fields, Some(Type::UNKNOWN.into())));
    let message = open(vec![
        Field::new("role", Type::STRING).doc("Usually `system`, `user`, `assistant` or `tool`."),
        any("content", "A text, or a list of parts that each have a `type`."),
        any(
            "tool_calls",
            "The calls that the assistant makes, each with a `function` that has a `name` and `arguments`.",
        ),
        any("tool_call_id", "In a tool's message, the call that it answers."),
        any("name", "In a tool's message, the name of the tool."),
        any("reasoning_content", "What the assistant has thought before its answer."),
    ]);
    let fields = [
        Field::new("messages", Type::list(message)).doc("The conversation."),
        Field::new("tools", Type::UNKNOWN).doc("The JSON schema of each tool, or `None`."),
        Field::new("documents", Type::UNKNOWN)
            .doc("Each document with its `title` and `text`, or `None`."),
        Field::new("add_generation_prompt", Type::BOOLEAN)
            .doc("Whether to end with the start of the assistant's turn."),
        any("additional_special_tokens", "The tokenizer's further tokens."),
    ];
    Type::record(
        fields
            .into_iter()
            .chain(tokens.keys().map(|name| any(name, "A special token of the tokenizer."))),
    )
}

pub(super) fn samples(tokens: &Tokens) -> [Sample; 3] {
    let says = |role: &str, content: &str| json!({"role": role, "content": content});
    let sample = |name, messages: Value, tools: Value| {
        let mut data = json!({"messages": messages, "tools": tools, "documents": null, "add_generation_prompt": true});
        tokens.iter().for_each(|(name, text)| data[name] = text.as_str().into());
        Sample::new(name, data)
    };
    let question = says("user", "Do I need an umbrella in Bergen?");
    let city = json!({"type": "string", "description": "The name of the city."});
    let parameters = json!({"type": "object", "properties": {"city": city}, "required": ["city"]});
    let tool = json!({"name": "get_weather", "description": "Tells the weather now.", "parameters": parameters});
    let call = json!({"id": "call00001", "type": "function", "function": {"name": "get_weather", "arguments": {"city": "Bergen"}}});
    let turns_with_a_tool = json!([
        question,
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call00001", "name": "get_weather", "content": "Rain, 9 °C"},
    ]);
    [
        sample(
            "chat",
            json!([question, says("assistant", "Most likely."), says("user", "And in May?")]),
            Value::Null,
        ),
        sample("system", json!([says("system", "You give travel advice."), question]), Value::Null),
        sample("tools", turns_with_a_tool, json!([{"type": "function", "function": tool}])),
    ]
}
