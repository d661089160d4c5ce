//! The shape of `prompt-lsp.toml`.

use std::collections::BTreeMap;
use std::sync::Arc;

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::limits::{Limit, MAX_VALUES};
use base::rule::Rule;
use base::source::{Source, Span};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Defaults, Helpers, Spanned};

pub type Text = Spanned<String>;
pub(crate) type OptionTable = BTreeMap<Text, Spanned<toml::Value>>;
pub(crate) type RuleTable = BTreeMap<Text, Level>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ConfigFile {
    /// Whether the program's own calls claim templates. With `false`, only entries and hosts do.
    pub(crate) discover: Option<bool>,
    /// Globs of files and folders in which nothing is traced or checked.
    #[serde(default)]
    pub(crate) exclude: Vec<Text>,
    /// Keys that every entry starts from.
    #[serde(default)]
    pub(crate) defaults: Defaults,
    /// Functions of the program that render templates, and that tracing cannot follow.
    #[serde(default)]
    pub(crate) renderers: Vec<super::renderer::WrittenRenderer>,
    /// Groups of templates. The last entry that matches a file applies to it.
    #[serde(default)]
    pub(crate) templates: Vec<Spanned<Templates>>,
    /// The level of each rule, in every template.
    #[serde(default)]
    pub(crate) rules: RuleTable,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a `[[templates]]` table")]
pub struct Templates {
    /// Globs of the templates, relative to this file. `prompts.yaml#*.user` names strings inside a file.
    pub files: Vec<Text>,
    /// Globs of files that this entry leaves out.
    #[serde(default)]
    pub exclude: Vec<Text>,
    /// The template language. It may be left out if the program's calls tell it.
    pub syntax: Option<Text>,
    /// A known program that renders the templates. It takes the place of `syntax`.
    pub host: Option<Text>,
    /// The context, as a JSON Schema file.
    pub schema: Option<Text>,
    /// The context, as a type in the program's source: `path#Type`.
    pub context: Option<Text>,
    /// Names in the context. They add to `schema`, to `context`, or to what the program's calls pass.
    pub variables: Option<Spanned<Vec<Spanned<String>>>>,
    /// Globs of JSON or YAML files with data for previews. They give the context if nothing else does.
    pub samples: Option<Spanned<Vec<Text>>>,
    /// Names that each template, or one of its partials, must use.
    pub required: Option<Vec<String>>,
    /// Folders of partials.
    pub partials: Option<Vec<Text>>,
    /// The helpers, functions or filters that the program registers: their names, or the kind of each.
    #[serde(default)]
    pub helpers: Helpers,
    /// The most tokens that a prompt may have, with any sample.
    pub max_tokens: Option<usize>,
    /// The options that the program gives its engine.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, bool>")]
    pub options: OptionTable,
    /// The level of each rule, in these templates.
    #[serde(default)]
    pub rules: RuleTable,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
    Hint,
    Off,
}

impl Templates {
    pub fn required(&self) -> &[String] {
        self.required.as_deref().unwrap_or_default()
    }

    pub fn partials(&self) -> &[Text] {
        self.partials.as_deref().unwrap_or_default()
    }
}

impl Level {
    pub(crate) fn severity(self) -> Option<Severity> {
        match self {
            Level::Error => Some(Severity::Error),
            Level::Warning => Some(Severity::Warning),
            Level::Hint => Some(Severity::Hint),
            Level::Off => None,
        }
    }
}

pub(super) fn parse(source: &Arc<Source>) -> Result<ConfigFile, Finding> {
    // The parser takes in all tokens at once. No config comes near this many of their marks.
    if source.text().bytes().filter(|byte| b"=,.[{\n".contains(byte)).count() > MAX_VALUES {
        return Err(Finding::new(Rule::InvalidConfig, source.at(Span::default()), Limit::Values));
    }
    toml::from_str(source.text()).map_err(|error| {
        let span = error.span().map(Span::from).unwrap_or_default();
        let finding = |message: &str| Finding::new(Rule::InvalidConfig, source.at(span), message);
        // Serde tells the names that it expected only in its message, each between backticks.
        let mut quoted = error.message().split('`').skip(1).step_by(2);
        match (error.message().split(" `").next(), quoted.next()) {
            (Some("unknown field"), Some("discover")) => {
                finding("`discover` is no key of a table; move it to the top of the file")
            }
            (Some("unknown field"), Some(key)) => {
                finding(&format!("unknown key `{key}`")).advised(Advice::one_of(key, span, quoted))
            }
            (Some("unknown variant"), Some(value)) => finding(&format!("unknown value `{value}`"))
                .advised(Advice::one_of(value, inside_quotes(source, span), quoted)),
            (Some("missing field"), Some(key)) => finding(&format!("this entry needs `{key}`")),
            _ if error.message().contains("recursion") => {
                finding("this is past the limit of TOML on nesting")
            }
            _ => finding(&error.message().replace("a sequence", "a list").replace("map", "table")),
        }
    })
}

/// The text of a string or key, without its quotes.
pub(crate) fn inside_quotes(source: &Source, span: Span) -> Span {
    let text = &source.text()[span.range()];
    let quotes = (text.len() - text.trim_matches(['"', '\'']).len()) / 2;
    Span::new(span.start + quotes, span.end - quotes)
}
