//! What the checker is told about a template, and what it may ask of the world around it.

use std::sync::Arc;

use base::finding::Finding;
use base::levels::Levels;
use base::source::Location;
use base::types::Type;
use serde_json::Value;

use super::Checker;
use crate::notation::Notation;
use crate::parse::Template;

/// What one binding expects of its template.
#[derive(Clone, Copy)]
pub struct Expectations<'a> {
    pub notation: &'a dyn Notation,
    pub role: Role,
    pub context: &'a Type,
    /// Paths with dots between their names.
    pub required: &'a [String],
    /// A search for findings is to keep [`Facts::uses`](super::Facts::uses).
    pub wants_uses: bool,
    pub levels: &'a Levels,
    /// The name of the program that renders it, if we know all of that program's helpers.
    pub host: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The program renders it, with a context of its own.
    Template,
    /// Only other templates give it a context.
    Partial,
}

/// A kind of name that the user's program registers with its engine.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Registered {
    Helper,
    Partial,
    Schema,
}

pub trait Environment {
    /// The partial of this name, or why its file cannot be read.
    fn partial(&self, name: &str) -> Option<Result<Arc<Template>, Finding>>;

    fn partial_names(&self) -> Vec<String>;

    /// What to say about a partial whose text only the host has.
    fn partial_doc(&self, name: &str) -> Option<&'static str>;

    /// What the program's source registers, if this kind of template can use such names.
    fn registry(&self) -> Option<&dyn Registry>;

    /// The name and the data of each sample that is on file or comes with the host.
    fn samples(&self) -> Vec<(&str, &Value)>;

    /// Walks the outermost template by the rules of its language.
    fn resolve(&self, template: &Template, checker: &mut Checker<'_>);

    /// Further rules that need nothing but the text of one file. They run on partials too.
    fn check_text(&self, template: &Template, checker: &mut Checker<'_>);

    /// Further rules about the outermost template, which run after the walk.
    fn check_whole(&self, template: &Arc<Template>, checker: &mut Checker<'_>);
}

/// Searching a program is slow, so ask only about a name that is otherwise unknown.
pub trait Registry {
    /// Where the source spells the name.
    fn find(&self, kind: Registered, name: &str) -> Option<Location>;

    /// Also true if the program registers names that only running it would tell.
    fn may_have(&self, kind: Registered, name: &str) -> bool;

    fn names(&self, kind: Registered) -> Vec<String>;
}
