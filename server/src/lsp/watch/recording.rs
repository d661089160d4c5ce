//! A disk that can tell whether the answers it gave are still true.

use std::collections::hash_map;
use std::ffi::{OsStr, OsString};
use std::fs::Metadata;
use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};
use std::{io, mem};

use prompt_lsp_analysis::{Disk, Entry, Ignored, Listing};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::disk::{RealDisk, read_file};

/// The coarsest clock of a common file system. Two writes this close can get the same time.
const CLOCK_TICK: Duration = Duration::from_secs(2);

pub(in crate::lsp) struct RecordingDisk {
    record: Mutex<FxHashMap<Question, Answer>>,
    on_new_dependency: Box<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
pub(super) struct Dependencies {
    /// What was read or looked for, found or not.
    pub(super) paths: Vec<PathBuf>,
    /// The folders that were walked.
    pub(super) listed: Vec<PathBuf>,
}

/// Its path is a plain string, which is much quicker to hash.
#[derive(PartialEq, Eq, Hash)]
enum Question {
    Read(OsString),
    Entry(OsString),
    Walk(OsString, Ignored),
}

struct Answer {
    /// None if the question got two different answers.
    digest: Option<u64>,
    /// The files and folders that the answer came from.
    stamps: Vec<Stamp>,
}

struct Stamp {
    path: PathBuf,
    is_folder: bool,
    /// The size and time. None if the path is missing, or so new that its next write may not show.
    state: Option<(u64, SystemTime)>,
}

impl RecordingDisk {
    pub(super) fn new(on_new_dependency: impl Fn() + Send + Sync + 'static) -> RecordingDisk {
        RecordingDisk { record: Mutex::default(), on_new_dependency: Box::new(on_new_dependency) }
    }

    /// Whether an answer is no longer true. If so the record starts anew, and the caller must then
    /// drop all that it has read.
    pub(in crate::lsp) fn reset_if_stale(&self) -> bool {
        let mut record = self.record();
        let is_stale = record.iter_mut().any(|(question, answer)| !answer.confirm(question));
        if is_stale {
            record.clear();
        }
        is_stale
    }

    pub(super) fn dependencies(&self) -> Dependencies {
        let mut dependencies = Dependencies::default();
        for (question, answer) in self.record().iter() {
            let (Question::Read(path) | Question::Entry(path) | Question::Walk(path, _)) = question;
            dependencies.paths.push(path.into());
            for stamp in &answer.stamps {
                let Dependencies { paths, listed } = &mut dependencies;
                if stamp.is_folder { listed } else { paths }.push(stamp.path.clone());
            }
        }
        dependencies
    }

    fn note<T>(&self, question: Question, (value, answer): (T, Answer)) -> T {
        match self.record().entry(question) {
            hash_map::Entry::Occupied(old) if old.get().digest == answer.digest => return value,
            hash_map::Entry::Occupied(mut old) => old.get_mut().digest = None,
            hash_map::Entry::Vacant(place) => drop(place.insert(answer)),
        }
        (self.on_new_dependency)();
        value
    }

    fn record(&self) -> MutexGuard<'_, FxHashMap<Question, Answer>> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Disk for RecordingDisk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.note(Question::Read(path.into()), read(path))
    }

    fn entry(&self, path: &Path) -> Entry {
        self.note(Question::Entry(path.into()), entry(path))
    }

    fn walk(&self, folder: &Path, ignored: Ignored) -> Listing {
        self.note(Question::Walk(folder.into(), ignored), walk(folder, ignored))
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        RealDisk.real_path(path)
    }

    fn env(&self, name: &str) -> Option<String> {
        RealDisk.env(name)
    }
}

fn read(path: &Path) -> (io::Result<Vec<u8>>, Answer) {
    let own = path.symlink_metadata();
    let is_link = own.as_ref().is_ok_and(Metadata::is_symlink);
    let stamp =
        if is_link { Stamp::take(path.into()) } else { Stamp::of(path.into(), own.as_ref().ok()) };
    let content = own.and_then(|metadata| read_file(path, &metadata));
    // A link's target can change with no event in the link's folder.
    let target = is_link.then(|| path.canonicalize().ok()).flatten();
    let stamps = target.map(Stamp::take).into_iter().chain([stamp]);
    let answer = Answer::new(content.as_ref().map_err(io::Error::kind), stamps);
    (content, answer)
}

fn entry(path: &Path) -> (Entry, Answer) {
    let entry = RealDisk.entry(path);
    (entry, Answer::new(mem::discriminant(&entry), []))
}

fn walk(folder: &Path, ignored: Ignored) -> (Listing, Answer) {
    let tree = RealDisk.tree(folder, ignored);
    let ignore_files =
        tree.listing.files.iter().filter(|file| file.ends_with(".gitignore")).cloned();
    let stamps = ignore_files.chain(tree.folders.iter().cloned()).map(Stamp::take);
    let names: [Vec<&OsStr>; 2] = [&tree.listing.files, &tree.folders]
        .map(|paths| paths.iter().map(|it| it.as_os_str()).collect());
    let answer = Answer::new((names, &tree.listing.unlistable), stamps);
    (tree.listing, answer)
}

impl Answer {
    fn new(value: impl Hash, stamps: impl IntoIterator<Item = Stamp>) -> Answer {
        Answer { digest: Some(FxBuildHasher.hash_one(value)), stamps: stamps.into_iter().collect() }
    }

    /// Whether the question still has this answer. It is asked again unless the stamps vouch for it.
    fn confirm(&mut self, question: &Question) -> bool {
        if !self.stamps.is_empty() && self.stamps.iter().all(Stamp::holds) {
            return self.digest.is_some();
        }
        let fresh = match question {
            Question::Read(path) => read(path.as_ref()).1,
            Question::Entry(path) => entry(path.as_ref()).1,
            Question::Walk(folder, ignored) => walk(folder.as_ref(), *ignored).1,
        };
        mem::replace(self, fresh).digest == self.digest
    }
}

impl Stamp {
    fn take(path: PathBuf) -> Stamp {
        let metadata = path.metadata().ok();
        Stamp::of(path, metadata.as_ref())
    }

    fn of(path: PathBuf, metadata: Option<&Metadata>) -> Stamp {
        let state = metadata
            .and_then(|metadata| Some((metadata.len(), metadata.modified().ok()?)))
            .filter(|(_, time)| time.elapsed().is_ok_and(|age| age > CLOCK_TICK));
        Stamp { path, is_folder: metadata.is_some_and(|metadata| metadata.is_dir()), state }
    }

    fn holds(&self) -> bool {
        self.state.is_some() && Stamp::take(self.path.clone()).state == self.state
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Asks about the file `a`, the missing `b` and the folder `sub`, then changes the disk.
    #[track_caller]
    fn check(change: impl Fn(&Path) -> io::Result<()>, expected_stale: bool) {
        for age in [Duration::ZERO, CLOCK_TICK * 10] {
            let folder = tempfile::tempdir().unwrap();
            let root = folder.path();
            fs::create_dir_all(root.join("sub/empty")).unwrap();
            fs::write(root.join("a"), "one").unwrap();
            let file = fs::File::options().write(true).open(root.join("a")).unwrap();
            file.set_modified(SystemTime::now() - age).unwrap();
            drop(file);

            let disk = RecordingDisk::new(|| {});
            disk.read(&root.join("a")).unwrap();
            disk.entry(&root.join("b"));
            disk.walk(&root.join("sub"), Ignored::Keep);
            change(root).unwrap();

            assert_eq!(disk.reset_if_stale(), expected_stale);
            assert!(!disk.reset_if_stale());
        }
    }

    #[test]
    fn a_changed_answer_is_stale() {
        check(|root| fs::write(root.join("a"), "two"), true);
        check(|root| fs::remove_file(root.join("a")), true);
        check(|root| fs::write(root.join("b"), ""), true);
        check(|root| fs::write(root.join("sub/empty/c"), ""), true);
    }

    #[test]
    fn other_changes_are_not() {
        check(|root| fs::write(root.join("a"), "one"), false);
        check(|root| fs::write(root.join("unread"), ""), false);
    }
}
