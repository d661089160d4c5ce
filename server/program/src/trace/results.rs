//! What a trace has found, in terms that outlive it.

use base::finding::Finding;
use base::source::{Location, Source, TemplateId};
use base::types::{Constant, Type};
use ecow::EcoString;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use template::options::{Helper, Replacement};

use crate::registrations::PartialText;

/// The name of the type of a text that no engine escapes, such as Python's `Markup`.
pub const SAFE_TEXT: &str = "safe text";

/// The characters that any of the engines escapes.
pub const MARKUP: [char; 9] = ['<', '>', '&', '"', '\'', '`', '=', '+', '/'];

#[derive(Default)]
pub struct Trace {
    pub calls: Vec<Arc<RenderCall>>,
    pub missing: Vec<MissingTemplate>,
    pub lost: Vec<Lost>,
    /// What is wrong with prompts that are no templates, such as one that is never rendered.
    pub faults: Vec<Finding>,
    /// The source files that may have to do with rendering, but could not be read.
    pub skipped: Vec<PathBuf>,
    pub data_files: super::DataFiles,
    /// The names of the helpers, partials and globals whose engine is known.
    pub registered: BTreeSet<EcoString>,
    /// One for each language.
    pub(super) routes: Vec<super::retrace::Route>,
}

#[derive(Clone)]
pub struct RenderCall {
    pub template: TemplateId,
    /// The template's text, if that is a string in the source.
    pub text: Option<Arc<Source>>,
    /// The calls that lead to the library's own, the outermost first. There is at least one.
    pub chain: Vec<Location>,
    pub setup: Arc<Setup>,
    /// What the template can read, with the engine's globals.
    pub context: Type,
    pub carrier: Carrier,
    pub alternatives: Arc<Alternatives>,
    /// The values that this call names for this template alone.
    pub own_values: Vec<NamedValue>,
    /// Every value whose name the source spells, in this call or on the way to it.
    pub keys: Arc<[PassedKey]>,
    /// Otherwise the call renders some template, and this is one of those that it may be.
    pub is_certain: bool,
    /// Code that could not be read may render the template too.
    pub may_have_unseen_calls: bool,
    /// The function that makes the call is seen to give the result to a model.
    pub is_sent_to_a_model: bool,
    /// A function on the way undoes the engine's escaping.
    pub is_unescaped: bool,
    /// If the engine leaves a name that it lacks as it stands, the names that a later stage may fill.
    pub filled_later: Arc<BTreeSet<EcoString>>,
    /// The call whose result the program throws away.
    pub discarded: Option<Location>,
    pub hazards: Vec<ValueHazard>,
}

impl RenderCall {
    /// The outermost call, which is the one that a reader would say renders the template.
    pub fn site(&self) -> &Location {
        &self.chain[0]
    }
}

/// What has brought some values, and so what may have added to them unseen.
#[derive(Clone, Default)]
pub struct Carrier {
    pub exposure: Exposure,
    /// The greatest exposure of a map inside one of the values.
    pub inner_exposure: Exposure,
    /// They are the fields of an object of this class, which may be of a subclass.
    pub class: Option<Arc<str>>,
}

/// How far a map has been from the code that a trace follows.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    /// It has only been in local variables and arguments.
    #[default]
    Local,
    /// A function has given it, and other code may wrap or replace that function.
    Returned,
    /// Other code may hold it too, as through a global or a field.
    Shared,
}

/// For each name, the constants that are passed on some runs only, such as a parameter's default.
pub type Alternatives = BTreeMap<EcoString, Vec<Arc<Constant>>>;

/// A value that is read as a template when it is inserted.
#[derive(Clone)]
pub struct ValueHazard {
    pub value: NamedValue,
    /// What is read in it, and what to do about that.
    pub patterns: &'static str,
    pub remedy: &'static str,
}

#[derive(Clone)]
pub struct NamedValue {
    pub name: EcoString,
    pub at: Location,
}

pub struct PassedKey {
    pub value: NamedValue,
    /// The program reads it too, or gives it to a template that is not known.
    pub has_other_readers: bool,
}

/// How the program has set up an engine for one template.
#[derive(Clone, PartialEq)]
pub struct Setup {
    /// As `prompt-lsp.toml` spells it.
    pub syntax: EcoString,
    /// Where the engine is made, or given its options.
    pub at: Location,
    /// The options that are on and the words that are chosen, as `prompt-lsp.toml` spells them.
    pub switches: Vec<&'static str>,
    /// The steps of an engine that the program has made itself.
    pub replacements: Vec<Replacement>,
    /// Whether the program trims white space from the template's start, and from its end.
    pub trims: [bool; 2],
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
    /// Those that are written as strings.
    pub partial_texts: BTreeMap<String, PartialText>,
    pub has_unknown_partials: bool,
    /// The library takes nothing but prompts.
    pub is_for_prompts: bool,
    /// The role of the message, if the template is one of a chat.
    pub role: Option<EcoString>,
    pub required: Required,
    /// The library refuses a template that reads any name but these.
    pub allowed_names: Option<Vec<EcoString>>,
    /// How to turn escaping off in this library.
    pub escape_remedy: &'static str,
}

/// The names for which a library wants a value before it renders, even if the template guards them.
#[derive(Clone, Default, PartialEq)]
pub enum Required {
    #[default]
    None,
    Listed(Vec<EcoString>),
    All,
}

impl Required {
    pub fn has(&self, name: &EcoString) -> bool {
        matches!(self, Required::All)
            || matches!(self, Required::Listed(names) if names.contains(name))
    }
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

impl Lost {
    pub fn site(&self) -> &Location {
        &self.chain[0]
    }
}
