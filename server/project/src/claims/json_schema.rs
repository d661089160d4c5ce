//! Generates the JSON Schema of the config from its types.

use std::borrow::Cow;
use std::sync::LazyLock;

use base::rule::Rule;
use engines::LANGUAGES;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};
use template::options::EngineOption;

use crate::config::Spanned;
use crate::config::file::ConfigFile;
use crate::hosts::HOSTS;

pub fn config_schema() -> &'static Value {
    static SCHEMA: LazyLock<Value> = LazyLock::new(schema);
    &SCHEMA
}

/// The types give the keys, and the registries give the names that the keys take.
fn schema() -> Value {
    let generator = SchemaSettings::draft07().into_generator();
    let mut schema = generator.into_root_schema_for::<ConfigFile>().to_value();
    schema["title"] = crate::config::CONFIG_NAME.into();
    close(&mut schema["properties"]["rules"], rules());

    schema["properties"]["discover"]["type"] = "boolean".into();
    for table in ["Templates", "Defaults"] {
        describe_entry(&mut schema["definitions"][table]);
    }
    let renderer = &mut schema["definitions"]["WrittenRenderer"]["properties"];
    renderer["values"]["type"] = "string".into();
    renderer["syntax"]["enum"] = LANGUAGES.iter().map(|language| language.name).collect();
    schema
}

fn describe_entry(entry: &mut Value) {
    entry["not"] = json!({"required": ["syntax", "host"]});
    let keys = &mut entry["properties"];
    // TOML has no null.
    for key in keys
        .as_object_mut()
        .into_iter()
        .flat_map(Map::values_mut)
        .filter(|key| key["type"].is_array())
    {
        key["type"] = key["type"][0].clone();
    }
    keys["syntax"]["enum"] = LANGUAGES.iter().map(|language| language.name).collect();
    keys["host"]["enum"] = HOSTS.iter().map(|host| host.name()).collect();
    close(&mut keys["rules"], rules());
    let options = LANGUAGES.iter().flat_map(|language| language.options);
    close(
        &mut keys["options"],
        options.chain([&EngineOption::PARTIAL_EXTENSION]).map(option).collect(),
    );
}

fn close(table: &mut Value, keys: Map<String, Value>) {
    table["properties"] = keys.into();
    table["additionalProperties"] = false.into();
}

fn rules() -> Map<String, Value> {
    let level = |rule: &Rule| json!({"description": rule.summary(), "$ref": "#/definitions/Level"});
    Rule::ALL.iter().map(|rule| (rule.name().to_owned(), level(rule))).collect()
}

fn option(option: &EngineOption) -> (String, Value) {
    let schema = match option.choices {
        [] => json!({"type": "boolean", "default": false}),
        choices => json!({"enum": choices, "default": choices[0]}),
    };
    (option.name.to_owned(), schema)
}

impl<T: JsonSchema> JsonSchema for Spanned<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `UPDATE_EXPECT=1 cargo test` rewrites the file.
    #[test]
    fn the_published_schema_is_current() {
        let published = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/prompt-lsp.schema.json");
        expect_test::expect_file![published].assert_eq(&format!("{:#}\n", schema()));
    }
}
