//! A template language as a whole. Each owns its tree, its verdict, its scope rules and its evaluator.

use std::sync::Arc;

use base::source::{Location, Source, Span};
use base::types::Type;
use serde_json::Value;

use crate::checker::Checker;
use crate::notation::Notation;
use crate::options::{EngineOption, Settings};
use crate::output::{RenderError, Rendered};
use crate::parse::{Grammar, Template};
use crate::trail::{Fork, ForkKind, Trail};

/// A value of `syntax` in `prompt-lsp.toml`.
pub struct Language {
    pub name: &'static str,
    pub options: &'static [EngineOption],
    pub engine: fn(&Settings) -> Arc<dyn Syntax>,
}

/// A template language, with the options and functions that one program gives its engine.
pub trait Syntax: Grammar + Notation + Send + Sync {
    /// Walks the tree by the language's scope rules, and tells `checker` each name and call.
    fn resolve(&self, template: &Template, checker: &mut Checker<'_>);

    /// Whether a partial's name is the path of its file, extension and all. With no folder of
    /// partials, such a path starts at the folder of the outermost template.
    fn calls_files_by_path(&self) -> bool {
        false
    }

    /// Whether `text` may have a call whose partial the data names. This spares a parse, so a
    /// wrong yes only costs time.
    fn may_compute_calls(&self, _text: &str) -> bool {
        false
    }

    /// Whether a tag leaves no region though it runs, such as one that only defines a name.
    fn leaves_no_region(&self, _tag: &str) -> bool {
        false
    }

    /// Whether a render can [watch](Job::watch) a tag, and not only a call.
    fn can_focus(&self) -> bool {
        false
    }

    /// Whether each render compiles the template and its partials anew, which takes most of its time.
    fn compiles_to_render(&self) -> bool {
        false
    }

    /// Prints what the engine prints, or fails where it fails. Syntax errors are failures too.
    fn render(&self, template: &Template, job: &Job<'_>) -> Result<Rendered, RenderError>;
}

/// What one render needs besides its template.
pub struct Job<'a> {
    pub data: &'a Value,
    /// The declared type of `data`. It tells what JSON cannot, such as which strings are times.
    pub context: &'a Type,
    pub partials: &'a dyn Partials,
    /// The name in a call, or the tag, whose results go to [`Rendered::watched`]. The render may
    /// then leave out the text of other tags.
    pub watch: Option<&'a Location>,
    /// Whether the output is exactly what the host sends. Otherwise it is for a screen, with
    /// stand-ins for what is private to the user, and labels for roles and media.
    pub is_verbatim: bool,
    pub trail: Option<&'a Trail>,
}

impl Job<'_> {
    /// Notes whether the condition at `span` holds, or whether the loop there runs.
    pub fn note_branch(&self, source: &Arc<Source>, span: Span, holds: bool) {
        if let Some(trail) = self.trail {
            trail.pass(Fork { location: source.at(span), kind: ForkKind::Branch }, holds);
        }
    }

    /// Notes the truth of a value that decides whether the next one is looked at.
    pub fn note_operand(&self, source: &Arc<Source>, span: Span, holds: bool) {
        if let Some(trail) = self.trail {
            trail.pass(Fork { location: source.at(span), kind: ForkKind::Operand }, holds);
        }
    }
}

/// Finds what a template can call.
pub trait Partials {
    fn get(&self, name: &str) -> Option<Arc<Template>>;

    /// Whether the source of the user's program registers this helper.
    fn has_helper(&self, _name: &str) -> bool {
        false
    }

    /// Also true if that program computes the names of its helpers.
    fn may_have_helper(&self, _name: &str) -> bool {
        false
    }

    /// Only a syntax whose files define names for each other needs this.
    fn names(&self) -> Vec<String> {
        Vec::new()
    }
}
