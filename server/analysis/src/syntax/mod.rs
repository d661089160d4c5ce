//! Template languages. Each owns its tree, its verdict, its scope rules and its evaluator.

mod comments;
pub(crate) mod go;
pub(crate) mod handlebars;
mod jinja;
mod plain;
mod tags;
mod template;
mod tree;

use serde_json::Value;
use std::sync::Arc;

pub(crate) use self::comments::Comments;
pub(crate) use self::tags::{Depth, Tags};
pub(crate) use self::template::{Block, Name, Outline, Parsed, Split, Splitter, Template};
pub(crate) use self::tree::parse_within_limit;
use crate::checker::{Checker, Symbol};
use crate::config::{EngineOption, Options};
use crate::output::{RenderError, Rendered};
use crate::source::{Location, Source, Span};
use crate::types::Type;

pub(crate) const LANGUAGES: &[Language] =
    &[handlebars::JAVASCRIPT, handlebars::RUST, go::LANGUAGE, jinja::LANGUAGE, plain::LANGUAGE];

/// A value of `syntax` in `prompt-lsp.toml`.
pub(crate) struct Language {
    pub(crate) name: &'static str,
    pub(crate) options: &'static [EngineOption],
    pub(crate) engine: fn(&Settings<'_>) -> Arc<dyn Syntax>,
}

/// What a config entry says about the program's engine.
pub(crate) struct Settings<'a> {
    pub(crate) options: &'a Options,
    pub(crate) helpers: &'a [String],
}

/// A template language, with the options and functions that one program gives its engine.
pub(crate) trait Syntax: Send + Sync {
    /// The grammar that splits a text into tags. A syntax that needs no grammar has none.
    fn grammar(&self) -> Option<tree_sitter::Language>;

    /// The tags that the grammar would find in `body`, where there is a quicker way to them.
    fn skim(&self, _text: &str, _body: Span) -> Option<Tags> {
        None
    }

    fn depth(&self) -> Depth {
        Depth::Tokens
    }

    /// How to split a file, if the template is not all of it.
    fn splitter(&self) -> Option<Splitter> {
        None
    }

    /// Builds the typed tree of any text, however broken. `tags` is the result of the grammar.
    fn lower(&self, source: &Arc<Source>, tags: Option<&Tags>) -> Parsed;

    /// Walks the tree by the language's scope rules, and tells `checker` each name and call.
    fn resolve(&self, template: &Template, checker: &mut Checker<'_>);

    /// The tag that prints the value at this path.
    fn placeholder(&self, path: &[&str]) -> String;

    /// How to write the block that Jinja opens with this keyword.
    fn spelling_of_jinja_block(&self, _keyword: &str) -> Option<&'static str> {
        None
    }

    /// How to write a comment, if the language has any.
    fn comments(&self) -> Option<&'static dyn Comments> {
        None
    }

    /// What to write for a `{{` that is meant as text.
    fn escaped_braces(&self) -> Option<&'static str> {
        None
    }

    /// Whether a partial's name is the path of its file, extension and all. With no folder of
    /// partials, such a path starts at the folder of the outermost template.
    fn calls_files_by_path(&self) -> bool {
        false
    }

    /// The words of the language that are no names.
    fn keywords(&self) -> &'static [&'static str] {
        &[]
    }

    /// The name of a field as it is written in a path.
    fn spell_field(&self, name: &str) -> String {
        name.to_owned()
    }

    /// What completion inserts after `symbol`, where `after` is the text that follows already.
    fn completion_suffix(&self, _symbol: &Symbol, _after: &str) -> &'static str {
        ""
    }

    /// Whether a tag leaves no region though it runs, such as one that only defines a name.
    fn leaves_no_region(&self, _tag: &str) -> bool {
        false
    }

    /// Whether a render can [watch](Job::watch) a tag, and not only a call.
    fn can_focus(&self) -> bool {
        false
    }

    /// Prints what the engine prints, or fails where it fails. Syntax errors are failures too.
    fn render(&self, template: &Template, job: &Job<'_>) -> Result<Rendered, RenderError>;
}

/// What one render needs besides its template.
pub(crate) struct Job<'a> {
    pub(crate) data: &'a Value,
    /// The declared type of `data`. It tells what JSON cannot, such as which strings are times.
    pub(crate) context: &'a Type,
    pub(crate) partials: &'a dyn Partials,
    /// The name in a call, or the tag, whose results go to [`Rendered::watched`]. The render may
    /// then leave out the text of other tags.
    pub(crate) watch: Option<&'a Location>,
    /// Whether the output may hold what is private to the user, such as the values of variables.
    pub(crate) reveals_environment: bool,
}

/// Finds what a template can call.
pub(crate) trait Partials {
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
