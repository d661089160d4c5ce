//! The project's source files: which of them mention a word, and their code.

use std::cell::RefCell;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use bumpalo::Bump;
use db::{FileKind, Ignored, Snapshot, in_parallel};
use globset::{GlobBuilder, GlobSet};
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::digest::{Digest, Phrase, digest_of};
use super::files::Located;
use super::leads::address;
use super::text::Text;
use super::{Project, libraries};
use crate::code::{Code, Language};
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
    store: &'a Store,
    read: FxHashMap<OsString, Option<&'a Code>>,
    fillings: FxHashMap<usize, Rc<[usize]>>,
    /// The text of each string that has been evaluated, by its address.
    texts: FxHashMap<usize, Text<'a>>,
}

/// Owns what the values of a trace refer to.
#[derive(Default)]
pub(super) struct Store {
    pub(super) codes: Arena<Arc<Code>>,
    others: Bump,
}

/// What to look for in the files of one language.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Search {
    /// The use of a template library.
    Libraries,
    /// A string with a placeholder that nothing may fill.
    Suspects,
    /// Any of these.
    Phrases(Arc<[Phrase]>),
}

impl Search {
    pub(super) fn of<'w>(words: impl IntoIterator<Item = &'w str>) -> Search {
        Search::Phrases(words.into_iter().map(Phrase::new).collect())
    }
}

#[derive(Clone, PartialEq)]
pub(super) struct Hit {
    pub(super) path: PathBuf,
    /// The index of each phrase that the file has, in order.
    pub(super) mentioned: Vec<usize>,
    /// Those of them that it may declare.
    pub(super) declared: Vec<usize>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(
        snapshot: &'a Snapshot,
        project: &'a Project,
        store: &'a Store,
    ) -> Sources<'a> {
        let globs = project.excluded.iter().flat_map(|glob| [glob.clone(), format!("{glob}/**")]);
        let globs =
            globs.filter_map(|glob| GlobBuilder::new(&glob).literal_separator(true).build().ok());
        let excluded = GlobSet::new(globs).unwrap_or_default();
        let (skipped, patterns, folders, read, fillings, texts) = Default::default();
        let mut sources = Sources {
            snapshot,
            project,
            skipped,
            patterns,
            excluded,
            folders,
            store,
            read,
            fillings,
            texts,
        };
        let all = source_folders(snapshot, &project.root);
        sources.folders =
            all.iter().filter(|(folder, _)| !sources.excluded.is_match(folder)).cloned().collect();
        sources
    }

    /// Whether the file is part of the project's own program, or of its own templates.
    pub(super) fn is_own(&self, path: &Path) -> bool {
        path.strip_prefix(&self.project.root).is_ok_and(|it| !layout::is_left_out(it))
            && !self.excluded.is_match(path)
    }

    pub(super) fn search(&self, language: Language, search: &Search) -> Vec<Hit> {
        let folders = Vec::from_iter(self.folders.iter().filter(|(_, it)| *it == language));
        let snapshot = self.snapshot;
        let hits =
            in_parallel(&folders, |(folder, _)| search_folder(snapshot, folder, language, search));
        let hits = hits.iter().flat_map(|hits| hits.iter());
        hits.filter(|it| !self.excluded.is_match(&it.path)).cloned().collect()
    }

    /// The files of a folder that may declare `name`.
    pub(super) fn declarers(&self, folder: &Path, name: &str, language: Language) -> Vec<PathBuf> {
        let hits = search_folder(self.snapshot, folder, language, &Search::of([name]));
        hits.iter().filter(|it| !it.declared.is_empty()).map(|it| it.path.clone()).collect()
    }

    pub(super) fn is_in_skipped_file(&self, word: &str) -> bool {
        self.skipped.iter().any(|path| digest_of(self.snapshot, path).mentions(&Phrase::new(word)))
    }

    /// Parses several files at once, and gives those that cannot be read.
    pub(super) fn parse(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let snapshot = self.snapshot;
        let failures =
            in_parallel(paths, |path| code_of(snapshot, path).is_none().then(|| path.clone()));
        failures.into_iter().flatten().collect()
    }

    pub(super) fn code(&mut self, path: &Path) -> Option<&'a Code> {
        if let Some(code) = self.read.get(path.as_os_str()) {
            return *code;
        }
        let code = code_of(self.snapshot, path).map(|code| &**self.store.codes.alloc(code));
        self.read.insert(path.into(), code);
        code
    }

    pub(super) fn keep<T: Copy>(&self, item: T) -> &'a T {
        self.store.others.alloc(item)
    }

    /// The text that a string or a name in the code spells, which `make` decodes just once.
    pub(super) fn text<T>(&mut self, written: &'a T, make: impl FnOnce() -> Text<'a>) -> Text<'a> {
        self.texts.entry(address(written)).or_insert_with(make).clone()
    }

    /// Where the file may fill a text with no library, as `text.format(…)` does.
    pub(super) fn fillings_in(&mut self, code: &'a Code) -> Rc<[usize]> {
        let find = || {
            let digest = digest_of(self.snapshot, code.source.path());
            libraries::fillings_in(code, &digest.libraries).into()
        };
        Rc::clone(self.fillings.entry(address(code)).or_insert_with(find))
    }

    /// Opening a template changes nothing about it that a trace reads, so the answer is cut off.
    pub(super) fn kind(&self, path: &Path) -> FileKind {
        match path.starts_with(&self.project.root) {
            true => *self.snapshot.remember_with_cutoff(path.as_os_str(), |snapshot, path| {
                snapshot.kind(path.as_ref())
            }),
            false => FileKind::Missing,
        }
    }
}

pub(super) fn languages_in(snapshot: &Snapshot, root: &Path) -> Vec<Language> {
    let folders = source_folders(snapshot, root);
    Language::ALL
        .into_iter()
        .filter(|language| folders.iter().any(|(_, it)| it == language))
        .collect()
}

fn source_folders(snapshot: &Snapshot, root: &Path) -> Arc<Vec<(PathBuf, Language)>> {
    snapshot.remember_with_cutoff(root, |snapshot, root| {
        let files =
            snapshot.files_where(root, Ignored::Skip, |_, path| language_of(path).is_some());
        let own = files
            .iter()
            .filter(|path| !layout::is_left_out(path.strip_prefix(root).unwrap_or(path)));
        let folders = own.filter_map(|path| Some((path.parent()?.to_owned(), language_of(path)?)));
        Vec::from_iter(indexmap::IndexSet::<_>::from_iter(folders))
    })
}

/// An edit seldom changes what is found, and then leaves the trace as it is.
fn search_folder(
    snapshot: &Snapshot,
    folder: &Path,
    language: Language,
    search: &Search,
) -> Arc<Vec<Hit>> {
    let key = (folder.as_os_str().to_owned(), language, search.clone());
    snapshot.remember_with_cutoff(&key, |snapshot, (folder, language, search)| {
        let hit = |(path, digest): &(PathBuf, Arc<Digest>)| {
            let phrases = if let Search::Phrases(phrases) = search { &phrases[..] } else { &[] };
            let mentioned =
                Vec::from_iter((0..phrases.len()).filter(|it| digest.mentions(&phrases[*it])));
            let is_hit = match search {
                Search::Libraries => !digest.libraries.is_empty() || digest.is_cut_off,
                Search::Suspects => digest.has_suspect,
                Search::Phrases(_) => !mentioned.is_empty(),
            };
            let declared = mentioned.iter().copied().filter(|it| digest.declares(&phrases[*it]));
            let declared = declared.collect();
            is_hit.then(|| Hit { path: path.clone(), mentioned, declared })
        };
        digests_in(snapshot, folder, *language).iter().filter_map(hit).collect()
    })
}

fn digests_in(
    snapshot: &Snapshot,
    folder: &OsStr,
    language: Language,
) -> Arc<Vec<(PathBuf, Arc<Digest>)>> {
    snapshot.remember(&(folder.to_owned(), language), |snapshot, (folder, language)| {
        let mut files = snapshot.files_in(folder.as_ref(), Ignored::Skip);
        files.retain(|path| {
            let name = Path::new(path.file_name().unwrap_or_default());
            language_of(name) == Some(*language) && !layout::is_left_out(name)
        });
        in_parallel(&files, |path| (path.clone(), digest_of(snapshot, path)))
    })
}
