//! The files that may be templates.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::paths;
use base::source::Source;
use db::Snapshot;
use rayon::prelude::*;

use super::marks::{Family, Marks};
use super::{extension_of, pattern, relative};
use crate::claims::is_claimed;
use crate::config::config_for;

pub(super) struct Candidate {
    source: Arc<Source>,
    /// Its path from the root, in lower case.
    pub(super) place: String,
    pub(super) marks: Marks,
    /// Whether the extension says that it is a template, as `.j2` does and `.md` does not.
    pub(super) is_named_template: bool,
}

const TEMPLATES: &[&str] = &["tmpl", "tpl", "template", "gohtml", "prompt"];
const TEXTS: &[&str] = &["md", "markdown", "txt", "xml", "html", "htm"];

pub(super) fn read(snapshot: &Snapshot, root: &Path, files: &[PathBuf]) -> Vec<Candidate> {
    let read = |path: &PathBuf| {
        let extension = extension_of(path).to_lowercase();
        let family = Family::of_extension(&extension);
        let is_named_template = family.is_some() || TEMPLATES.contains(&&*extension);
        if !is_named_template && !TEXTS.contains(&&*extension) {
            return None;
        }
        let place = relative(root, path).to_lowercase();
        // A config can spell only names that are text.
        let is_open_to_us = path.strip_prefix(root).ok()?.to_str().is_some()
            && !is_vendored(&place)
            && !paths::is_clutter(path)
            && config_for(snapshot, path).is_none_or(|it| !it.root.starts_with(root))
            && !is_claimed(snapshot, path);
        let source = is_open_to_us.then(|| snapshot.source(path))?.ok()?;
        let marks = family.map_or_else(|| Marks::of(source.text()), Marks::Of);
        Some(Candidate { source, place, marks, is_named_template })
    };
    files.par_iter().filter_map(read).collect()
}

impl Candidate {
    pub(super) fn path(&self) -> &Path {
        self.source.path()
    }

    pub(super) fn text(&self) -> &str {
        self.source.text()
    }

    pub(super) fn looks_like_template(&self) -> bool {
        self.is_named_template || self.marks.has_double_braces()
    }
}

pub(super) fn is_vendored(place: &str) -> bool {
    pattern!(
        r"(?:^|/)(?:node_modules|bower_components|_?vendor(?:ed)?|third[-_]?party|site-packages"
        r"|\.?venv|\.yarn|\.next|dist)/"
    )
    .is_match(place)
}

pub(super) fn is_for_tests(place: &str) -> bool {
    pattern!(
        r"(?:^|/)_*(?:tests?|test[-_]?data|fixtures?|snapshots?|mocks?|golden|e2e|[a-z]+_spec)_*/"
        r"|(?:_test\.go|\.(?:test|spec)\.[a-z]+|/test_[^/]*\.py)$"
    )
    .is_match(place)
}
