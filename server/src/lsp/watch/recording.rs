//! A disk that can tell whether the answers it gave are still true.

use std::collections::{HashSet, hash_map};
use std::ffi::OsStr;
use std::fs::Metadata;
use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};
use std::{io, iter, mem};

use db::{Child, Disk, FileKind, Question};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::disk::{RealDisk, absolute, read_link_target, read_unless_link};

/// The coarsest clock of a common file system. Two writes this close can get the same time.
const CLOCK_TICK: Duration = Duration::from_secs(2);

pub(in crate::lsp) struct RecordingDisk {
    record: Mutex<Record>,
    on_new_question: Box<dyn Fn() + Send + Sync>,
}

/// A question and its path, as a plain string, which is much quicker to hash.
pub(in crate::lsp) type Asked = (Question, Arc<OsStr>);

#[derive(Default)]
struct Record {
    answers: FxHashMap<Asked, Answer>,
    /// The questions that the watcher has not yet heard of.
    new: Vec<Asked>,
    /// Where each link that was read leads. That file can change with no event in the link's folder.
    targets: FxHashMap<Asked, PathBuf>,
}

#[derive(Clone, Copy)]
struct Answer {
    /// The hash of the answer, or `None` if the question got two different ones.
    digest: Option<u64>,
    stamp: Option<Stamp>,
}

/// What a file looks like from outside. While that stays the same, so does its content.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    size: u64,
    changed: SystemTime,
}

impl RecordingDisk {
    pub(super) fn new(on_new_question: impl Fn() + Send + Sync + 'static) -> RecordingDisk {
        RecordingDisk { record: Mutex::default(), on_new_question: Box::new(on_new_question) }
    }

    pub(in crate::lsp) fn size(&self) -> usize {
        self.record().answers.len()
    }

    pub(in crate::lsp) fn all(&self) -> Vec<Asked> {
        self.record().answers.keys().cloned().collect()
    }

    /// The questions whose answers a change at `path` can alter.
    pub(in crate::lsp) fn about(&self, path: &Path) -> Vec<Asked> {
        let record = self.record();
        let own = Question::ALL.map(|question| (question, path));
        let asked = own.into_iter().chain(path.parent().map(|folder| (Question::List, folder)));
        let asked = asked.map(|(question, path)| (question, path.as_os_str().into()));
        let links = record.targets.iter().filter(|(_, target)| *target == path);
        let links = links.map(|(link, _)| link.clone());
        asked.filter(|it| record.answers.contains_key(it)).chain(links).collect()
    }

    /// Those of the `doubted` questions that would now get another answer.
    pub(in crate::lsp) fn outdated(&self, mut doubted: Vec<Asked>) -> Vec<Asked> {
        let mut seen = HashSet::new();
        doubted.retain(|asked| seen.insert(asked.clone()) && !self.confirm(asked));
        doubted
    }

    /// The caller must also drop all that rests on these answers.
    pub(in crate::lsp) fn forget(&self, questions: &[Asked]) {
        let mut record = self.record();
        for asked in questions {
            record.answers.remove(asked);
            record.targets.remove(asked);
        }
    }

    /// Forgets the answers that nothing rests on.
    pub(in crate::lsp) fn retain(&self, is_needed: impl Fn(&Asked) -> bool) {
        let mut record = self.record();
        record.answers.retain(|asked, _| is_needed(asked));
        record.targets.retain(|asked, _| is_needed(asked));
    }

    pub(super) fn take_new(&self) -> Vec<Asked> {
        mem::take(&mut self.record().new)
    }

    /// The folders in which a change can alter the answers to these questions.
    pub(super) fn dependencies(&self, questions: &[Asked]) -> HashSet<PathBuf> {
        let targets = self.record().targets.clone();
        let mut folders: HashSet<&Path> = HashSet::new();
        for asked @ (question, path) in questions {
            let paths = iter::once(Path::new(path)).chain(targets.get(asked).map(|it| &**it));
            folders.extend(paths.filter_map(Path::parent));
            folders.extend((*question == Question::List).then_some(Path::new(path)));
        }
        folders.into_iter().map(Path::to_owned).collect()
    }

    /// Whether the question still has its answer. It is asked again unless a stamp vouches for it.
    fn confirm(&self, asked: &Asked) -> bool {
        let Some(old) = self.record().answers.get(asked).copied() else { return true };
        let path = Path::new(&asked.1);
        if old.stamp.is_some() && old.stamp == Stamp::of(path.symlink_metadata().ok().as_ref()) {
            return old.digest.is_some();
        }
        let fresh = match asked.0 {
            Question::Read => match read(path) {
                // The same text in another place needs another watch.
                (_, _, target) if target.as_ref() != self.record().targets.get(asked) => {
                    return false;
                }
                (_, answer, _) => answer,
            },
            Question::Kind => Answer::new(RealDisk.kind(path), None),
            Question::List => list(path).1,
        };
        let mut record = self.record();
        let answer = record.answers.get_mut(asked).filter(|it| it.digest == fresh.digest);
        answer.map(|answer| *answer = fresh).is_some()
    }

    fn note(&self, asked: Asked, answer: Answer) {
        let mut record = self.record();
        match record.answers.entry(asked.clone()) {
            hash_map::Entry::Occupied(old) if old.get().digest == answer.digest => return,
            hash_map::Entry::Occupied(mut old) => old.get_mut().digest = None,
            hash_map::Entry::Vacant(place) => _ = place.insert(answer),
        }
        record.new.push(asked);
        if record.new.len() == 1 {
            (self.on_new_question)();
        }
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Disk for RecordingDisk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (content, answer, target) = read(path);
        let asked = (Question::Read, Arc::from(path.as_os_str()));
        if let Some(target) = target {
            self.record().targets.insert(asked.clone(), target);
        }
        self.note(asked, answer);
        content
    }

    fn kind(&self, path: &Path) -> FileKind {
        let kind = RealDisk.kind(path);
        self.note((Question::Kind, path.as_os_str().into()), Answer::new(kind, None));
        kind
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Child>> {
        let (children, answer) = list(folder);
        self.note((Question::List, folder.as_os_str().into()), answer);
        children
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        RealDisk.real_path(path)
    }

    fn env(&self, name: &str) -> Option<String> {
        RealDisk.env(name)
    }
}

/// Also gives the target of a link, whether or not that exists.
fn read(path: &Path) -> (io::Result<Vec<u8>>, Answer, Option<PathBuf>) {
    let (content, stamp, target) = match read_unless_link(path) {
        Some(Ok((bytes, metadata))) => (Ok(bytes), Stamp::of(Some(&metadata)), None),
        Some(Err(error)) => (Err(error), None, None),
        None => {
            let missing = || Some(absolute(&path.parent()?.join(path.read_link().ok()?)));
            let target = path.canonicalize().ok().or_else(missing);
            (read_link_target(path), None, target)
        }
    };
    let answer = Answer::new(content.as_ref().map_err(io::Error::kind), stamp);
    (content, answer, target)
}

fn list(folder: &Path) -> (io::Result<Vec<Child>>, Answer) {
    let stamp = Stamp::of(folder.symlink_metadata().ok().as_ref());
    let children = RealDisk.list(folder);
    let answer = Answer::new(children.as_ref().map_err(io::Error::kind), stamp);
    (children, answer)
}

impl Answer {
    fn new(value: impl Hash, stamp: Option<Stamp>) -> Answer {
        Answer { digest: Some(FxBuildHasher.hash_one(value)), stamp }
    }
}

impl Stamp {
    /// None for a link, and for a file so new that its next write may not show.
    fn of(metadata: Option<&Metadata>) -> Option<Stamp> {
        let metadata = metadata.filter(|metadata| !metadata.is_symlink())?;
        let changed = last_change(metadata)?;
        let is_settled = changed.elapsed().is_ok_and(|age| age > CLOCK_TICK);
        is_settled.then_some(Stamp { size: metadata.len(), changed })
    }
}

/// Unlike the time of the last write, this one moves with a rename or a new mode, and cannot be set back.
#[cfg(unix)]
fn last_change(metadata: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let age =
        Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(age)
}

#[cfg(not(unix))]
fn last_change(metadata: &Metadata) -> Option<SystemTime> {
    metadata.modified().ok()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Asks about the file `a`, the missing `b` and the folder `sub`, then changes the disk.
    #[track_caller]
    fn check(change: impl Fn(&Path) -> io::Result<()>, expected: &[&str]) {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        fs::create_dir(root.join("sub")).unwrap();
        fs::write(root.join("a"), "one").unwrap();

        let disk = RecordingDisk::new(|| {});
        disk.read(&root.join("a")).unwrap();
        disk.kind(&root.join("b"));
        disk.list(&root.join("sub")).unwrap();
        change(root).unwrap();

        let outdated = disk.outdated(disk.all());
        let paths: Vec<&Path> = outdated.iter().map(|(_, path)| Path::new(path)).collect();
        assert_eq!(paths, Vec::from_iter(expected.iter().map(|name| root.join(name))));
        disk.forget(&outdated);
        assert_eq!(disk.outdated(disk.all()), []);
    }

    #[test]
    fn a_changed_answer_is_outdated() {
        check(|root| fs::write(root.join("a"), "two"), &["a"]);
        check(|root| fs::remove_file(root.join("a")), &["a"]);
        check(|root| fs::write(root.join("b"), ""), &["b"]);
        check(|root| fs::write(root.join("sub/c"), ""), &["sub"]);
    }

    #[cfg(unix)]
    #[test]
    fn a_file_that_becomes_a_link_to_the_same_text_is_outdated() {
        let relink = |root: &Path| {
            fs::rename(root.join("a"), root.join("target"))?;
            std::os::unix::fs::symlink("target", root.join("a"))
        };
        check(relink, &["a"]);
    }

    #[test]
    fn other_changes_are_not() {
        check(|root| fs::write(root.join("a"), "one"), &[]);
        check(|root| fs::write(root.join("unread"), ""), &[]);
    }
}
