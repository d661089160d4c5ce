//! The key `helpers`, which is a list of names or a table of their kinds.

use std::fmt;

use schemars::JsonSchema;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use template::options::{Helper, HelperKind};

use super::Text;

#[derive(Clone, Default)]
pub struct Helpers(Vec<(Text, Kind)>);

/// What a Handlebars helper does with its block.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[schemars(rename = "HelperKind")]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Unknown,
    Value,
    If,
    Each,
    With,
}

impl Helpers {
    pub fn names(&self) -> impl Iterator<Item = &Text> {
        self.0.iter().map(|(name, _)| name)
    }

    pub(super) fn add_missing(&mut self, others: &Helpers) {
        let missing = others.0.iter().filter(|(name, _)| self.names().all(|it| it != name));
        self.0.extend(Vec::from_iter(missing.cloned()));
    }

    pub fn with_kinds(&self) -> Vec<Helper> {
        let helper = |(name, kind): &(Text, Kind)| Helper {
            name: name.get_ref().clone(),
            kind: match kind {
                Kind::Unknown => HelperKind::Unknown,
                Kind::Value => HelperKind::Value,
                Kind::If => HelperKind::If,
                Kind::Each => HelperKind::Each,
                Kind::With => HelperKind::With,
            },
        };
        self.0.iter().map(helper).collect()
    }
}

// An untagged enum would lose the places of the names.
impl<'de> Deserialize<'de> for Helpers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Helpers, D::Error> {
        deserializer.deserialize_any(Helpers::default())
    }
}

impl<'de> Visitor<'de> for Helpers {
    type Value = Helpers;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of names, or a table of their kinds")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut names: A) -> Result<Helpers, A::Error> {
        while let Some(name) = names.next_element()? {
            self.0.push((name, Kind::Unknown));
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut kinds: A) -> Result<Helpers, A::Error> {
        while let Some(pair) = kinds.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }
}

impl JsonSchema for Helpers {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Helpers".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let list = generator.subschema_for::<Vec<String>>();
        let table = generator.subschema_for::<std::collections::BTreeMap<String, Kind>>();
        schemars::json_schema!({ "anyOf": [list, table] })
    }
}
