//! One way in which a template is rendered, and so all that decides how it is checked.

mod calls;
mod container;
mod environment;
mod host;
mod job;
mod partials;
mod registry;
mod samples;
mod values;

use std::path::Path;
use std::sync::Arc;

use base::finding::{Finding, Note};
use base::levels::Levels;
use base::rule::Rule;
use base::source::TemplateId;
use base::types::Type;
use template::checker::Role;
use template::options::Settings;
use template::parse::Template;
use template::syntax::Syntax;

pub use self::calls::{Calls, with_names};
pub use self::container::Container;
pub use self::host::{Companion, Description, Host};
pub use self::job::{Lens, Secrets};
pub use self::partials::{
    Naming, PartialSet, StandIn, name_with_extension, name_without_extension,
};
pub use self::registry::{Registrations, Registry};
pub use self::samples::{BrokenSample, Sample};
pub(crate) use self::values::{value_in, values_of};

/// Config entries, hosts and render calls make bindings, and a template may have several. Cheap to clone.
#[derive(Clone)]
pub struct Binding {
    /// It has an empty path while the binding still stands for a whole entry or host.
    pub template: TemplateId,
    pub container: Container,
    /// The engine, with its options and helpers.
    pub syntax: Arc<dyn Syntax>,
    /// The options and helpers that the engine was made with.
    pub settings: Arc<Settings>,
    /// The name of the host, or else of the syntax.
    pub engine: &'static str,
    pub host: Option<&'static dyn Host>,
    pub origin: Origin,
    pub role: Role,
    /// If other templates can call this one, the folder that holds them all.
    pub callers_below: Option<Arc<Path>>,
    pub context: Type,
    /// Where the context comes from, and what of it could not be read. `doctor` shows these.
    pub context_notes: Arc<[Note]>,
    /// A part of the context's declaration could not be read, so mistakes in that part pass.
    pub has_context_gaps: bool,
    /// Nothing but its samples says what the context holds.
    pub is_context_sampled: bool,
    /// The calls that render it, if the program's source shows any.
    pub calls: Option<Arc<Calls>>,
    pub samples: Arc<[Sample]>,
    pub broken_samples: Arc<[BrokenSample]>,
    /// Values that the template itself suggests. Made whole, they are the first sample.
    pub defaults: Option<Arc<serde_json::Value>>,
    /// Paths with dots between their names.
    pub required: Arc<[String]>,
    pub partials: PartialSet,
    pub registry: Option<Registry>,
    pub max_tokens: Option<usize>,
    pub levels: Levels,
    /// The mistakes in the schema and the samples.
    pub problems: Arc<[Finding]>,
}

/// What says that the template is rendered in this way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The entry with this index in the nearest config.
    Entry(usize),
    /// A host that needs no config.
    Host,
    /// The program's own calls.
    Calls,
}

impl Binding {
    /// An engine, and nothing known about the data.
    pub fn new(syntax: Arc<dyn Syntax>) -> Binding {
        Binding {
            template: Path::new("").into(),
            container: Container::WholeFile,
            syntax,
            settings: Arc::default(),
            engine: "",
            host: None,
            origin: Origin::Host,
            role: Role::Template,
            callers_below: None,
            context: Type::UNKNOWN,
            context_notes: Arc::default(),
            has_context_gaps: false,
            is_context_sampled: false,
            calls: None,
            samples: Arc::default(),
            broken_samples: Arc::default(),
            defaults: None,
            required: Arc::default(),
            partials: PartialSet::default(),
            registry: None,
            max_tokens: None,
            levels: Levels::default(),
            problems: Arc::default(),
        }
    }

    /// Whether a name that its context lacks would be reported.
    pub(crate) fn checks_names(&self) -> bool {
        let mut calls = self.calls.iter().filter(|it| it.give_context).flat_map(|it| it.certain());
        self.role == Role::Template
            && !self.levels.is_off(Rule::UnknownVariable)
            && (self.host.is_some_and(|it| it.checks_names_itself())
                || self.context.is_closed()
                || calls.any(|call| call.context.is_closed()))
    }

    /// The index of the config entry that claims the template.
    pub fn entry(&self) -> Option<usize> {
        match self.origin {
            Origin::Entry(index) => Some(index),
            Origin::Host | Origin::Calls => None,
        }
    }

    /// Whether another template may call this one, under any config.
    pub fn is_callable(&self) -> bool {
        self.callers_below.is_some() || self.syntax.calls_files_by_path()
    }

    /// The same binding with what the template's front matter says.
    pub fn with_front_matter(mut self: Arc<Binding>, template: &Template) -> Arc<Binding> {
        if let (Some(host), Some(Ok(settings))) = (self.host, &template.front_matter) {
            host.adapt_to_front_matter(&template.source, settings, Arc::make_mut(&mut self));
        }
        self
    }
}
