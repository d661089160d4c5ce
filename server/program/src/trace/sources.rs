//! The project's source files: which of them mention a word, and their code.

#![expect(unpredictable_function_pointer_comparisons, reason = "a miss only repeats a search")]

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use base::limits::MAX_SOURCE_LINE_BYTES;
use db::{FileKind, Ignored, Snapshot, in_parallel};
use globset::{GlobBuilder, GlobSet};
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::files::Located;
use super::{Project, libraries};
use crate::code::{Code, Language, Name};
use crate::layout;
use crate::readers::{code_of, language_of};

pub(super) struct Sources<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) project: &'a Project,
    /// The files that a search has found, but that could not be read.
    pub(super) skipped: Vec<PathBuf>,
    /// The files that each path with gaps has been found to match.
    pub(super) patterns: RefCell<FxHashMap<String, Located>>,
    excluded: GlobSet,
    /// The folders that have source files, which is what a search runs over.
    folders: Vec<(PathBuf, Language)>,
    arena: &'a Arena<Arc<Code>>,
    read: FxHashMap<PathBuf, Option<&'a Code>>,
    fillings: FxHashMap<usize, Rc<[usize]>>,
}

/// What to look for in the files of one language.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Search {
    language: Language,
    /// A file must have one of these, unless there are none.
    words: Arc<[Name]>,
    /// It must also pass this test.
    sign: Option<Sign>,
}

pub(super) type Sign = fn(&str) -> bool;

impl Search {
    pub(super) fn new(language: Language, words: impl IntoIterator<Item = Name>) -> Search {
        Search { language, words: words.into_iter().collect(), sign: None }
    }

    pub(super) fn by_sign(language: Language, sign: Sign) -> Search {
        Search::new(language, []).with_sign(Some(sign))
    }

    pub(super) fn with_sign(self, sign: Option<Sign>) -> Search {
        Search { sign, ..self }
    }
}

/// A file, and the index of each word of a search that it has.
pub(super) type Hit = (PathBuf, Vec<usize>);

impl<'a> Sources<'a> {
    pub(super) fn new(
        snapshot: &'a Snapshot,
        project: &'a Project,
        arena: &'a Arena<Arc<Code>>,
    ) -> Sources<'a> {
        let globs = project.excluded.iter().flat_map(|glob| [glob.clone(), format!("{glob}/**")]);
        let globs =
            globs.filter_map(|glob| GlobBuilder::new(&glob).literal_separator(true).build().ok());
        let excluded = GlobSet::new(globs).unwrap_or_default();
        let (skipped, patterns, folders, read, fillings) = Default::default();
        let mut sources = Sources {
            snapshot,
            project,
            skipped,
            patterns,
            excluded,
            folders,
            arena,
            read,
            fillings,
        };
        let all = snapshot.remember_with_cutoff(&*project.root, |snapshot, root| {
            let files =
                snapshot.files_where(root, Ignored::Skip, |_, path| language_of(path).is_some());
            let own = files
                .iter()
                .filter(|path| !layout::is_left_out(path.strip_prefix(root).unwrap_or(path)));
            let folders =
                own.filter_map(|path| Some((path.parent()?.to_owned(), language_of(path)?)));
            Vec::from_iter(indexmap::IndexSet::<_>::from_iter(folders))
        });
        sources.folders =
            all.iter().filter(|(folder, _)| !sources.excluded.is_match(folder)).cloned().collect();
        sources
    }

    /// Whether the file is part of the project's own program, or of its own templates.
    pub(super) fn is_own(&self, path: &Path) -> bool {
        path.strip_prefix(&self.project.root).is_ok_and(|it| !layout::is_left_out(it))
            && !self.excluded.is_match(path)
    }

    pub(super) fn search(&self, search: &Search) -> Vec<Hit> {
        let folders = Vec::from_iter(
            self.folders.iter().filter(|(_, language)| *language == search.language),
        );
        let snapshot = self.snapshot;
        let hits = in_parallel(&folders, |(folder, _)| search_folder(snapshot, folder, search));
        hits.iter()
            .flat_map(|hits| hits.iter())
            .filter(|(path, _)| self.is_own(path))
            .cloned()
            .collect()
    }

    /// The files of a Go package that mention `name`.
    pub(super) fn search_package(
        &self,
        folder: &Path,
        name: &str,
        language: Language,
    ) -> Vec<PathBuf> {
        let hits = search_folder(self.snapshot, folder, &Search::new(language, [name.into()]));
        hits.iter()
            .map(|(path, _)| path.clone())
            .filter(|path| !layout::is_for_tests(Path::new(path.file_name().unwrap_or_default())))
            .collect()
    }

    /// Parses several files at once, and gives those that cannot be read.
    pub(super) fn parse(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let snapshot = self.snapshot;
        let failures =
            in_parallel(paths, |path| code_of(snapshot, path).is_none().then(|| path.clone()));
        failures.into_iter().flatten().collect()
    }

    pub(super) fn code(&mut self, path: &Path) -> Option<&'a Code> {
        if let Some(code) = self.read.get(path) {
            return *code;
        }
        let code = code_of(self.snapshot, path).map(|code| &**self.arena.alloc(code));
        self.read.insert(path.to_owned(), code);
        code
    }

    /// Where the file may fill a text with no library, as `text.format(…)` does.
    pub(super) fn fillings_in(&mut self, code: &'a Code) -> Rc<[usize]> {
        let find = || libraries::fillings_in(code).into();
        Rc::clone(self.fillings.entry(std::ptr::from_ref(code).addr()).or_insert_with(find))
    }

    /// Opening a template changes nothing about it that a trace reads, so the answer is cut off.
    pub(super) fn kind(&self, path: &Path) -> FileKind {
        match path.starts_with(&self.project.root) {
            true => *self.snapshot.remember_with_cutoff(path, |snapshot, path| snapshot.kind(path)),
            false => FileKind::Missing,
        }
    }
}

fn search_folder(snapshot: &Snapshot, folder: &Path, search: &Search) -> Arc<Vec<Hit>> {
    snapshot.remember_with_cutoff(
        &(folder.to_owned(), search.clone()),
        |snapshot, (folder, search)| {
            let finder = snapshot.remember(&search.words, |_, words| {
                AhoCorasick::new(words.iter().map(|it| it.as_bytes())).ok()
            });
            let mut files = snapshot.files_in(folder, Ignored::Skip);
            files.retain(|path| language_of(path) == Some(search.language));
            let hit = |path: PathBuf| {
                let finder = Option::as_ref(&finder)?;
                let Ok(source) = snapshot.source(&path) else {
                    // Such a file cannot be parsed either, but that must be said if it matters.
                    let words = whole_words(finder, &snapshot.bytes(&path)?);
                    return (!words.is_empty() && search.sign.is_none()).then_some((path, words));
                };
                let text = source.text();
                let words = if search.words.is_empty() {
                    Vec::new()
                } else {
                    whole_words(finder, text.as_bytes())
                };
                let is_hit = words.is_empty() == search.words.is_empty()
                    && search.sign.is_none_or(|sign| sign(text));
                (is_hit && !is_generated(text)).then_some((path, words))
            };
            files.into_iter().filter_map(hit).collect()
        },
    )
}

fn whole_words(finder: &AhoCorasick, text: &[u8]) -> Vec<usize> {
    let is_letter = |at: Option<usize>| {
        at.and_then(|at| text.get(at)).is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'_')
    };
    let is_inside_word = |at: usize| is_letter(at.checked_sub(1)) && is_letter(Some(at));
    let found = finder
        .find_overlapping_iter(text)
        .filter(|it| !is_inside_word(it.start()) && !is_inside_word(it.end()));
    let mut words: Vec<usize> = found.map(|it| it.pattern().as_usize()).collect();
    words.sort_unstable();
    words.dedup();
    words
}

/// Whether a tool has written it: it says so, as the conventions of Go and others ask, or it is a bundle.
fn is_generated(text: &str) -> bool {
    let says_so = |line: &str| line.contains("DO NOT EDIT") || line.contains("@generated");
    text.lines().take(3).any(says_so)
        || text.len() > 20 * MAX_SOURCE_LINE_BYTES
            && text.len() / (memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1)
                > MAX_SOURCE_LINE_BYTES
}
