//! The questions that were put to the disk. The answers are not kept, only whether they still hold.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::Revision;
use crate::disk::Question;

/// A table for each kind of question. A plain string is much quicker to hash than a path.
#[derive(Default)]
pub(crate) struct Inputs([DashMap<Arc<OsStr>, Arc<Input>, FxBuildHasher>; Question::ALL.len()]);

/// One question, from when it is first asked until its answer changes.
pub(crate) struct Input {
    pub(crate) question: Question,
    pub(crate) path: Arc<OsStr>,
    is_outdated: AtomicBool,
}

impl Inputs {
    /// Call this before asking the disk, so that a change in between outdates the result.
    pub(crate) fn get(&self, question: Question, path: &Path) -> Arc<Input> {
        let table = &self.0[question as usize];
        if let Some(input) = table.get(path.as_os_str()) {
            return Arc::clone(&input);
        }
        let path = Arc::<OsStr>::from(path.as_os_str());
        let input = Input { question, path: Arc::clone(&path), is_outdated: false.into() };
        Arc::clone(&table.entry(path).or_insert(Arc::new(input)))
    }

    pub(crate) fn contains(&self, question: Question, path: &Path) -> bool {
        self.0[question as usize].contains_key(path.as_os_str())
    }

    pub(crate) fn outdate(&self, question: Question, path: &Path) {
        if let Some((_, input)) = self.0[question as usize].remove(path.as_os_str()) {
            input.is_outdated.store(true, Ordering::Release);
        }
    }

    /// Drops the questions that no result rests on.
    pub(crate) fn sweep(&self) {
        self.0.iter().for_each(|table| table.retain(|_, input| Arc::strong_count(input) > 1));
    }
}

impl Input {
    /// Whether a key press can change the answer, given the overlay that was `seen`.
    pub(crate) fn reads_buffer(&self, seen: Option<Revision>) -> bool {
        self.question == Question::Read && seen.is_some()
    }

    pub(crate) fn is_outdated(&self) -> bool {
        self.is_outdated.load(Ordering::Acquire)
    }
}
