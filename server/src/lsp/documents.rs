//! The files that are open in the editor.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::lines::{Columns, Lines};
use base::source::Source;
use tower_lsp_server::ls_types::{
    TextDocumentContentChangeEvent, TextDocumentItem, Uri, VersionedTextDocumentIdentifier,
};

use super::{from_proto, uri};

/// Keyed by path, because clients spell one URI in many ways. What is no file is left out.
#[derive(Clone, Default)]
pub(super) struct Documents {
    by_path: BTreeMap<PathBuf, Document>,
}

#[derive(Clone)]
pub(super) struct Document {
    pub(super) uri: Uri,
    pub(super) version: i32,
    pub(super) source: Arc<Source>,
}

impl Documents {
    pub(super) fn get(&self, path: &Path) -> Option<&Document> {
        self.by_path.get(path)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&Path, &Document)> {
        self.by_path.iter().map(|(path, document)| (path.as_path(), document))
    }

    pub(super) fn open(&mut self, item: TextDocumentItem) -> Option<Arc<Source>> {
        let path = uri::to_path(&item.uri)?;
        let source = Source::new(&path, item.text);
        let document = Document { uri: item.uri, version: item.version, source: source.clone() };
        self.by_path.insert(path, document);
        Some(source)
    }

    pub(super) fn change(
        &mut self,
        id: &VersionedTextDocumentIdentifier,
        changes: Vec<TextDocumentContentChangeEvent>,
        columns: Columns,
    ) -> Option<Arc<Source>> {
        let document = self.by_path.get_mut(&uri::to_path(&id.uri)?)?;
        document.version = id.version;
        let mut lines = document.source.lines().clone();
        changes.into_iter().for_each(|change| apply(&mut lines, change, columns));
        document.source = Source::from_lines(document.source.path(), lines);
        Some(Arc::clone(&document.source))
    }

    pub(super) fn close(&mut self, uri: &Uri) -> Option<PathBuf> {
        self.by_path.remove_entry(&uri::to_path(uri)?).map(|(path, _)| path)
    }
}

fn apply(lines: &mut Lines, change: TextDocumentContentChangeEvent, columns: Columns) {
    match change.range {
        Some(range) => lines.replace(from_proto::span(lines, range, columns).range(), &change.text),
        None => *lines = Lines::new(&change.text),
    }
}

#[cfg(test)]
mod tests {
    use tower_lsp_server::ls_types::{Position, Range};

    use super::*;

    /// Replaces a range, given as two lines and columns, with `X`.
    #[track_caller]
    fn check(before: &str, [a, b, c, d]: [u32; 4], after: &str) {
        let range = Some(Range::new(Position::new(a, b), Position::new(c, d)));
        let change = TextDocumentContentChangeEvent { range, range_length: None, text: "X".into() };
        let mut lines = Lines::new(before);
        apply(&mut lines, change, Columns::Utf16);
        assert_eq!(Source::from_lines(Path::new("/a"), lines).text(), after);
    }

    #[test]
    fn a_range_is_replaced() {
        check("🙂b\r\ncd", [0, 2, 1, 1], "🙂Xd");
        check("", [0, 0, 0, 0], "X");
    }

    #[test]
    fn an_impossible_range_becomes_the_nearest_real_one() {
        check("a\r\nb", [0, 9, 0, 9], "aX\r\nb");
        check("a\nb", [1, 0, u32::MAX, u32::MAX], "a\nX");
        check("🙂", [0, 1, 0, 1], "X🙂");
        check("abc", [0, 2, 0, 1], "aXc");
    }
}
