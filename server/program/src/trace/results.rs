//! What a trace has found, in terms that outlive it.

use base::source::{Location, Source, TemplateId};
use base::types::Type;
use ecow::EcoString;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use template::options::Helper;

/// The name of the type of a text that no engine escapes, such as Python's `Markup`.
pub const SAFE_TEXT: &str = "safe text";

#[derive(Default)]
pub struct Trace {
    pub calls: Vec<RenderCall>,
    pub missing: Vec<MissingTemplate>,
    pub lost: Vec<Lost>,
    /// The source files that may have to do with rendering, but could not be read.
    pub skipped: Vec<PathBuf>,
}

pub struct RenderCall {
    pub template: TemplateId,
    /// The template's text, if that is a string in the source.
    pub text: Option<Arc<Source>>,
    /// The calls that lead to the library's own, the outermost first. There is at least one.
    pub chain: Vec<Location>,
    pub setup: Arc<Setup>,
    /// What the template can read, with the engine's globals.
    pub context: Type,
    /// The values that this call names for this template alone.
    pub own_values: Vec<NamedValue>,
    /// Otherwise the call renders some template, and this is one of those that it may be.
    pub is_certain: bool,
    /// Code that could not be read may render the template too.
    pub may_have_unseen_calls: bool,
    /// A function on the way undoes the engine's escaping.
    pub is_unescaped: bool,
}

#[derive(Clone)]
pub struct NamedValue {
    pub name: EcoString,
    pub at: Location,
}

/// How the program has set up an engine for one template.
#[derive(Clone, PartialEq)]
pub struct Setup {
    /// As `prompt-lsp.toml` spells it.
    pub syntax: EcoString,
    /// Where the engine is made, or given its options.
    pub at: Location,
    /// The options that are on, as `prompt-lsp.toml` spells them.
    pub switches: Vec<&'static str>,
    /// The options that take a word, each with its word.
    pub choices: Vec<(&'static str, &'static str)>,
    /// Those of each kind of tag, if the library lets a program choose them.
    pub delimiters: Vec<Delimiters>,
    pub helpers: Vec<Helper>,
    pub has_unknown_helpers: bool,
    /// A helper may read values that the template does not name, or the program adds `@` variables.
    pub helpers_read_context: bool,
    /// The folders in which a partial is looked for by its path.
    pub folders: Vec<PathBuf>,
    /// The partials that are registered by name, each with its file if it has one.
    pub partials: BTreeMap<String, Option<PathBuf>>,
    pub has_unknown_partials: bool,
    /// How to turn escaping off in this library.
    pub escape_remedy: &'static str,
}

/// What opens and what closes one kind of tag.
#[derive(Clone, PartialEq)]
pub struct Delimiters {
    pub own: [String; 2],
    pub usual: [&'static str; 2],
}

impl Setup {
    pub fn has_own_delimiters(&self) -> bool {
        self.delimiters.iter().any(|it| it.own != it.usual)
    }
}

pub struct MissingTemplate {
    pub path: PathBuf,
    /// Where its name is written.
    pub at: Location,
}

/// A call that renders a template which cannot be checked.
pub struct Lost {
    pub chain: Vec<Location>,
    /// The template, if it is known, and why its engine is not.
    pub unsupported: Option<(TemplateId, &'static str)>,
}
