//! What an editor says about the keys of the front matter. No check rests on it.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::picoschema::SCALARS;

pub(super) static FRONT_MATTER: LazyLock<Value> = LazyLock::new(|| {
    let picoschema = json!({"$ref": "#/definitions/Picoschema"});
    json!({
        "definitions": {"Picoschema": {"examples": SCALARS, "additionalProperties": picoschema}},
        "properties": {
            "model": key("string", "The model that gets the prompt, as `provider/name`."),
            "config": section("Settings for the model. Each model takes more of its own.", config()),
            "input": section("The values that the program passes to the template.", input()),
            "output": section("What the model's answer should look like.", output()),
            "tools": key("array", "The names of the tools that the model may call."),
            "toolDefs": key("array", "Tools that are defined here, each with `name`, `description` and `inputSchema`."),
            "toolChoice": {
                "enum": ["auto", "required", "none"],
                "description": "Whether the model may, must or must not call a tool.",
            },
            "maxTurns": key("integer", "The most rounds of tool calls that Genkit runs for one request."),
            "returnToolRequests": key("boolean", "Whether Genkit hands tool calls to the program, and runs none itself."),
            "use": key("array", "The middleware that Genkit runs around the model."),
            "name": key("string", "The name of the prompt. Without it, the file's name counts."),
            "description": key("string", "What the prompt is for. The model does not see it."),
            "variant": key("string", "Which variant of the prompt this is, as in the file name `name.variant.prompt`."),
            "version": key("string", "The version of the prompt."),
            "metadata": key("object", "Any data for your own program."),
        },
    })
});

fn config() -> Value {
    json!({
        "temperature": key("number", "How much chance goes into the answer. At 0 the model takes the likeliest token."),
        "maxOutputTokens": key("integer", "The most tokens that the answer may have."),
        "stopSequences": key("array", "Texts at which the model ends its answer."),
        "topK": key("integer", "The model picks each token from this many of the likeliest."),
        "topP": key("number", "The model picks each token from the likeliest, whose chances add up to this."),
    })
}

fn input() -> Value {
    json!({
        "schema": schema("The names that the template may use, and their types."),
        "default": key("object", "Values for the names that the program leaves out."),
    })
}

fn output() -> Value {
    json!({
        "format": {
            "examples": ["text", "json", "jsonl", "array", "enum", "media"],
            "description": "The form of the answer.",
        },
        "schema": schema("The fields of the answer, and their types."),
        "instructions": key("string", "Your own words on the format, in place of those that Genkit adds."),
    })
}

fn schema(purpose: &str) -> Value {
    let forms = "Write `name: type, description` for each, with `name?` if it is optional, and \
                 `name(array)`, `name(object)` or `name(enum)` for more than one plain value. JSON \
                 Schema, or the name of a registered schema, works too.";
    let mut schema = key("object", &format!("{purpose} {forms}"));
    schema["additionalProperties"] = json!({"$ref": "#/definitions/Picoschema"});
    schema
}

fn section(description: &str, keys: Value) -> Value {
    json!({"type": "object", "description": description, "properties": keys})
}

fn key(ty: &str, description: &str) -> Value {
    json!({"type": ty, "description": description})
}
