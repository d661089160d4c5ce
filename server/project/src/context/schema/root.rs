//! Picks the schema that a config names in a file, and tells when that gives no context.

use base::advice::Advice;
use base::data::Node;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::Location;
use base::suggest;
use base::types::Type;

use super::references::{Resources, Schema, definitions};
use super::spelling;
use crate::context::{accepts_any_name, names_nothing};

/// The value of `schema` in a config.
pub(crate) struct Named<'a> {
    pub(crate) file: &'a str,
    /// What follows the `#`.
    pub(crate) fragment: &'a str,
    pub(crate) location: Location,
}

/// One of these tells a schema from data, whose keys may well be `title`, `type` or `items`.
const TELLING_KEYWORDS: &str = "properties $ref $dynamicRef allOf anyOf oneOf if \
    additionalProperties patternProperties prefixItems";

impl Named<'_> {
    /// The schema in the file `document`.
    pub(super) fn pick(
        &self,
        resources: &Resources<'_>,
        document: Schema,
    ) -> Result<Schema, Finding> {
        let whole = document.node.clone();
        let schema = resources.follow(document, self.fragment).map_err(|cause| {
            let wanted = self.fragment.rsplit('/').next().unwrap_or_default();
            let namesake = definitions(&whole).find(|it| it.name == wanted);
            let advice = match namesake {
                Some(it) => Some(self.write(&it.pointer())),
                None if cause.ends_with('?') => None,
                None => self.name_a_definition(&whole),
            };
            self.mistake(format!("leads nowhere: {cause}")).advised(advice)
        })?;
        let node = &schema.node;
        if ["openapi", "swagger", "asyncapi"].iter().any(|key| node.get(key).is_some()) {
            let advice = self
                .name_a_definition(node)
                .unwrap_or_else(|| Advice::new("add `#` and the JSON Pointer of a schema in it"));
            return Err(self.mistake("describes a whole API, not one value").advised(advice));
        }
        if is_data(node) {
            let advice = (self.name_a_child(node))
                .or_else(|| self.name_a_definition(&whole))
                .unwrap_or_else(|| Advice::new("if it is example data, list it under `samples`"));
            return Err(self.mistake("is no JSON Schema").advised(advice));
        }
        Ok(schema)
    }

    /// Says why no name is checked, if `ty`, which was read from `node`, knows none.
    pub(super) fn check_yield(&self, node: &Node, ty: &Type, has_url: bool) -> Option<Finding> {
        // `required` alone makes names known, but lets every other name pass too.
        let only_requires = node.get("required").is_some()
            && accepts_any_name(ty)
            && !TELLING_KEYWORDS.split(' ').any(|keyword| node.get(keyword).is_some());
        if !names_nothing(ty) && !only_requires {
            return None;
        }
        if has_url {
            let finding =
                self.mistake("refers to a URL, which is never fetched, so no name is checked");
            let advice = Advice::new("keep a copy of that schema in the project, and name it");
            return Some(finding.with_severity(Severity::Hint).advised(advice));
        }
        let finding = self.mistake("lists no properties, so no name is checked");
        if let Some(advice) = self.name_a_definition(node) {
            return Some(finding.advised(advice));
        }
        let severity = match node.get("additionalProperties").or(node.get("patternProperties")) {
            _ if ty.is_unknown() => Severity::Error,
            // The schema says outright that any name will do.
            Some(_) => Severity::Hint,
            None => Severity::Warning,
        };
        let advice = "list them under `properties`, or give example data under `samples` instead";
        Some(finding.with_severity(severity).advised(Advice::new(advice)))
    }

    fn name_a_definition(&self, document: &Node) -> Option<Advice> {
        let all = Vec::from_iter(definitions(document));
        let wanted = self.fragment.rsplit('/').next().unwrap_or_default();
        let nearest = suggest::nearest(wanted, all.iter().map(|it| it.name));
        let example = all.iter().find(|it| nearest.is_none_or(|near| near.name == it.name))?;
        let text = format!("{}#{}", self.file, example.pointer());
        Some(Advice::new(format!("name one of its schemas, as in `{text}`")))
    }

    /// Finds the schema in a wrapper, such as the definition of a tool with its `parameters`.
    fn name_a_child(&self, node: &Node) -> Option<Advice> {
        let is_object_schema =
            |it: &Node| it.get("properties").is_some() && it.get("type").is_some();
        let (key, _) = node.entries()?.iter().find(|(_, entry)| is_object_schema(&entry.value))?;
        Some(self.write(&format!("{}/{key}", self.fragment)))
    }

    fn write(&self, pointer: &str) -> Advice {
        Advice::new(format!("did you mean `{}#{pointer}`?", self.file))
    }

    fn mistake(&self, predicate: impl AsRef<str>) -> Finding {
        let mark = if self.fragment.is_empty() { "" } else { "#" };
        let message = format!("`{}{mark}{}` {}", self.file, self.fragment, predicate.as_ref());
        Finding::new(Rule::InvalidConfig, self.location.clone(), message)
    }
}

/// Whether `node` has foreign keys, and nothing that only a schema would have.
fn is_data(node: &Node) -> bool {
    let Some(entries) = node.entries() else { return node.as_bool().is_none() };
    let as_meant = |key| spelling::meant(node, key).map_or(key, |(keyword, _)| keyword);
    let mut keys = entries.keys().map(|key| as_meant(key.as_str()));
    let is_telling = |key: &str| TELLING_KEYWORDS.split(' ').any(|telling| telling == key);
    let declares_collection =
        matches!(node.get("type").and_then(Node::as_str), Some("object" | "array"));
    !declares_collection
        && !keys.clone().any(is_telling)
        && keys.any(|key| !spelling::is_keyword(key) && !spelling::is_extension(key))
}
