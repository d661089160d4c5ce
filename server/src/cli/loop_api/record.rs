//! A record in one normal form, so that a file and a database row can be compared.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Number, Value, json};

use super::state::Digest;

const KEYS: [&str; 6] = ["slug", "name", "description", "conditions", "specificity", "projectId"];

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Record {
    pub(super) slug: String,
    name: String,
    /// The API cannot unset a description, so an empty one stands for none.
    #[serde(default, deserialize_with = "null_as_empty", skip_serializing_if = "String::is_empty")]
    description: String,
    #[serde(default)]
    conditions: BTreeMap<String, Plain>,
    #[serde(default = "default_specificity")]
    specificity: Plain,
    #[serde(skip_serializing_if = "Option::is_none")]
    project_id: Option<String>,
}

/// A value in which `1.0` is `1`, as it is to Loop.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(from = "Value")]
struct Plain(Value);

impl Record {
    pub(super) fn digest(&self) -> Digest {
        Digest::of(json!(self).to_string().as_bytes())
    }

    pub(super) fn to_text(&self) -> String {
        format!("{:#}\n", json!(self))
    }

    pub(super) fn keys_changed_from(&self, old: &Record) -> Vec<&'static str> {
        let (new, old) = (json!(self), json!(old));
        KEYS.into_iter().filter(|key| new[key] != old[key]).collect()
    }

    /// The body of an update. A field that it left out would keep its old value.
    pub(super) fn patch_over(&self, old: &Record) -> Value {
        let mut patch = json!({
            "name": self.name,
            "conditions": self.conditions,
            "specificity": self.specificity,
            "projectId": self.project_id,
        });
        if self.description != old.description {
            patch["description"] = json!(self.description);
        }
        patch
    }
}

/// The first key of a record's file that Loop would drop.
pub(super) fn unknown_key(written: &Value) -> Option<&str> {
    written.as_object()?.keys().map(String::as_str).find(|key| !KEYS.contains(key))
}

/// Whether Loop would accept `text` as a slug. Such a name cannot leave a folder.
pub(super) fn is_slug(text: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit())
    };
    text.len() <= 200 && text.split('-').all(is_word)
}

impl From<Value> for Plain {
    fn from(value: Value) -> Plain {
        let whole = value.as_f64().filter(|number| number.fract() == 0.0);
        Plain(whole.map_or(value, |number| Number::from(number as i64).into()))
    }
}

fn default_specificity() -> Plain {
    Plain(json!(10))
}

fn null_as_empty<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or_default())
}
