//! Tells which of the files that some work has read are different in another snapshot.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::Snapshot;
use super::reads::{self, Read};
use crate::disk::Question;

/// Holds one snapshot against another, which has a disk of its own. Both must stay as they are.
pub struct Contrast<'a> {
    ours: &'a Snapshot,
    theirs: &'a Snapshot,
    /// What differs behind each read, by its address. The cache of `ours` keeps those in use.
    known: DashMap<usize, Arc<[PathBuf]>, FxBuildHasher>,
}

impl<'a> Contrast<'a> {
    pub fn new(ours: &'a Snapshot, theirs: &'a Snapshot) -> Contrast<'a> {
        Contrast { ours, theirs, known: DashMap::default() }
    }

    /// Runs `work`, and gives the files and folders that it has read and that differ, sorted.
    ///
    /// What a costly result has read is left out. Such a result rests on the whole project, so the
    /// caller does better to compare the part of it that matters.
    pub fn during<T>(&self, work: impl FnOnce(&Snapshot) -> T) -> (T, Vec<PathBuf>) {
        let (value, reads) = reads::record(|| work(self.ours));
        (value, self.behind_all(&reads.all))
    }

    /// Whether the file has another text, or is on one side only.
    pub fn file_differs(&self, path: &Path) -> bool {
        match (self.ours.source(path), self.theirs.source(path)) {
            (Ok(ours), Ok(theirs)) => ours.text() != theirs.text(),
            _ => self.ours.bytes(path) != self.theirs.bytes(path),
        }
    }

    fn behind_all(&self, reads: &[Read]) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        reads.iter().for_each(|read| paths.extend_from_slice(&self.behind(read)));
        paths.sort();
        paths.dedup();
        paths
    }

    fn behind(&self, read: &Read) -> Arc<[PathBuf]> {
        let (address, _) = read.identity();
        if let Some(known) = self.known.get(&address) {
            return Arc::clone(&known);
        }
        let paths: Arc<[PathBuf]> = match read {
            Read::Input(input, _) if self.answers_differ(input.question, input.path.as_ref()) => {
                [PathBuf::from(&input.path)].into()
            }
            Read::Input(..) | Read::OpenPaths(_) | Read::Unverifiable => Arc::default(),
            Read::Result(query, _) => self.behind_all(&query.reads()).into(),
        };
        self.known.insert(address, Arc::clone(&paths));
        paths
    }

    fn answers_differ(&self, question: Question, path: &std::ffi::OsStr) -> bool {
        let path = Path::new(path);
        match question {
            Question::Read => self.file_differs(path),
            Question::Kind => self.ours.kind(path) != self.theirs.kind(path),
            Question::List => self.ours.list(path).ok() != self.theirs.list(path).ok(),
        }
    }
}
