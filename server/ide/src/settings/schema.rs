//! Reads what a JSON Schema says about one key.

use serde_json::Value;

/// All the schemas that apply to a key, the most specific first. A list counts as its items too.
pub(super) struct Setting {
    root: &'static Value,
    schemas: Vec<&'static Value>,
}

impl Setting {
    pub(super) fn at(root: &'static Value, path: Vec<&str>) -> Setting {
        path.into_iter().fold(Setting::of(root, [root]), |owner, key| owner.child(key))
    }

    pub(super) fn child(&self, key: &str) -> Setting {
        let own = self.all("properties").filter_map(|keys| keys.get(key));
        Setting::of(self.root, own.chain(self.all("additionalProperties")))
    }

    pub(super) fn keys(&self) -> Vec<&'static str> {
        let tables = self.all("properties").filter_map(Value::as_object);
        tables.flat_map(|keys| keys.keys().map(String::as_str)).collect()
    }

    /// The only values that it takes, if those are listed.
    pub(super) fn choices(&self) -> impl Iterator<Item = &'static Value> {
        self.all("enum").filter_map(Value::as_array).flatten()
    }

    /// The values to offer.
    pub(super) fn values(&self) -> Vec<Value> {
        if self.kind() == Some("boolean") {
            return vec![true.into(), false.into()];
        }
        let examples = self.all("examples").filter_map(Value::as_array).flatten();
        self.choices().chain(examples).cloned().collect()
    }

    pub(super) fn kind(&self) -> Option<&'static str> {
        self.all("type").find_map(Value::as_str)
    }

    pub(super) fn description(&self) -> Option<&'static str> {
        self.all("description").find_map(Value::as_str)
    }

    fn all(&self, keyword: &'static str) -> impl Iterator<Item = &'static Value> {
        self.schemas.iter().filter_map(move |&schema| schema.get(keyword))
    }

    fn of(root: &'static Value, direct: impl IntoIterator<Item = &'static Value>) -> Setting {
        let (mut schemas, mut done) = (Vec::from_iter(direct), 0);
        while let Some(&schema) = schemas.get(done) {
            let pointer = schema["$ref"].as_str().and_then(|it| it.strip_prefix('#'));
            schemas.extend(pointer.and_then(|it| root.pointer(it)));
            schemas.extend(schema.get("items"));
            for keyword in ["allOf", "anyOf"] {
                schemas.extend(schema[keyword].as_array().into_iter().flatten());
            }
            done += 1;
        }
        Setting { root, schemas }
    }
}
