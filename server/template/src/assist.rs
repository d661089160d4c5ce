//! What an editor is offered at a cursor, in a template or in a host's own file.

use base::source::Span;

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
