//! Adding and removing a comment so that the rendered text stays the same.

use base::source::{BOM, Edit, Span};

use crate::parse::Template;

pub trait Comments: Send + Sync {
    /// The first place where a comment can stand.
    fn top(&self, template: &Template) -> usize {
        let has_mark = template.source.text().starts_with(BOM);
        template.body().start.max(if has_mark { BOM.len_utf8() } else { 0 })
    }

    /// Puts a comment above, or at the start of, the line at `start`, if that can be done unseen.
    fn insert(&self, template: &Template, start: usize, words: &str) -> Option<Edit>;

    /// What to delete to be rid of `comment`, if that can be done unseen.
    fn removal(&self, template: &Template, comment: Span) -> Option<Span>;
}
