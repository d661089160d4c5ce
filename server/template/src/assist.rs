//! What an editor is offered at a cursor, in a template or in a host's own file.

use base::source::{Edit, Span};

/// In a snippet, a place where the user goes on typing. The cursor visits these in their order.
pub const STOP: char = '\u{e000}';

#[derive(Debug)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// The type or signature.
    pub detail: String,
    /// Markdown.
    pub documentation: Option<String>,
    /// What `text` replaces. It is on the cursor's line, and holds the cursor.
    pub span: Span,
    pub text: String,
    /// What an editor that has snippets inserts instead. Its text has one [`STOP`] or more.
    pub snippet: Option<Edit>,
    /// More can be offered right after it, as after `config.`.
    pub leads_on: bool,
}

impl Completion {
    /// One that inserts its label.
    pub fn new(label: impl Into<String>, kind: CompletionKind, span: Span) -> Completion {
        let label = label.into();
        let (detail, documentation, snippet) = Default::default();
        let text = label.clone();
        Completion { label, kind, detail, documentation, span, text, snippet, leads_on: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CompletionKind {
    Local,
    Field,
    Function,
    Partial,
    Keyword,
}

#[derive(Debug)]
pub struct Hover {
    pub span: Span,
    pub markdown: String,
}
