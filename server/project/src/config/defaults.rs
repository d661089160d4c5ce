//! The table `[defaults]`: the keys that every entry starts from.

use schemars::JsonSchema;
use serde::Deserialize;

use super::file::{OptionTable, RuleTable, Templates};
use super::{Helpers, Spanned, Text};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a `[defaults]` table")]
pub struct Defaults {
    /// The template language of the entries that name no engine.
    pub syntax: Option<Text>,
    /// The host of the entries that name no engine.
    pub host: Option<Text>,
    /// A JSON Schema file, for the entries with neither `schema` nor `context`.
    pub schema: Option<Text>,
    /// A type in the program's source, for the entries with neither `schema` nor `context`.
    pub context: Option<Text>,
    /// Names that are added to the `variables` of every entry.
    pub variables: Option<Spanned<Vec<Text>>>,
    /// Globs of JSON or YAML files with data for previews, for the entries with none.
    pub samples: Option<Spanned<Vec<Text>>>,
    /// Folders of partials, for the entries with none.
    pub partials: Option<Vec<Text>>,
    /// Names that each template must use, also one that only calls claim.
    pub required: Option<Vec<String>>,
    /// Helpers that every template has, also one that only calls claim.
    #[serde(default)]
    pub helpers: Helpers,
    /// The most tokens that a prompt may have, also one that only calls claim.
    pub max_tokens: Option<usize>,
    /// Options for each engine that has them, also where only calls claim a template.
    #[serde(default)]
    #[schemars(with = "std::collections::BTreeMap<String, bool>")]
    pub options: OptionTable,
    /// The level of each rule, in entries and in templates that only calls claim.
    #[serde(default)]
    pub rules: RuleTable,
}

impl Defaults {
    /// Gives an entry what it leaves out. Options and rules are layered where they are read, so
    /// that a mistake in them is told apart from one in the entry.
    pub(super) fn fill_in(&self, entry: &mut Templates) {
        if entry.syntax.is_none() && entry.host.is_none() {
            (entry.syntax, entry.host) = (self.syntax.clone(), self.host.clone());
        }
        if entry.schema.is_none() && entry.context.is_none() {
            (entry.schema, entry.context) = (self.schema.clone(), self.context.clone());
        }
        match (&mut entry.variables, &self.variables) {
            (Some(own), Some(shared)) => own.get_mut().extend_from_slice(shared.get_ref()),
            (own @ None, shared) => own.clone_from(shared),
            (Some(_), None) => {}
        }
        entry.samples = entry.samples.take().or_else(|| self.samples.clone());
        entry.partials = entry.partials.take().or_else(|| self.partials.clone());
        entry.required = entry.required.take().or_else(|| self.required.clone());
        entry.max_tokens = entry.max_tokens.or(self.max_tokens);
        entry.helpers.add_missing(&self.helpers);
    }
}
