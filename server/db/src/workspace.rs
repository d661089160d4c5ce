//! Takes in changes, and hands out snapshots.

use std::path::Path;
use std::sync::Arc;

use base::source::Source;

use crate::disk::{Disk, Question};
use crate::snapshot::{Revision, Snapshot};

/// A result that nobody asks for during this many eras is dropped.
const ERAS_PER_SWEEP: usize = 16;
/// Typing alone also ends an era now and then, since it too leaves results that nobody asks for.
const EDITS_PER_ERA: usize = 128;

pub struct Workspace {
    current: Snapshot,
    edits: usize,
    eras: usize,
    last_sweep: Revision,
    has_swept: bool,
}

impl Workspace {
    pub fn new(disk: Arc<dyn Disk>) -> Workspace {
        let current = Snapshot::new(disk);
        Workspace { last_sweep: current.moment().era, current, edits: 0, eras: 0, has_swept: false }
    }

    pub fn snapshot(&self) -> Snapshot {
        self.current.clone()
    }

    pub fn set_working_folders(&mut self, folders: Vec<std::path::PathBuf>) {
        self.current = self.current.with_working_folders(folders);
        self.start_era();
    }

    /// Opens or changes a buffer.
    pub fn set_buffer(&mut self, source: Arc<Source>) {
        let is_new = self.current.set_buffer(source);
        self.edits += 1;
        if is_new || self.edits >= EDITS_PER_ERA {
            self.start_era();
        }
    }

    pub fn close_buffer(&mut self, path: &Path) {
        self.current.close_buffer(path);
        self.start_era();
    }

    pub fn choose_sample(&mut self, name: &str) {
        self.current.choose_sample(name);
    }

    /// Notes that the disk now answers these questions differently.
    pub fn disk_changed<'a>(&mut self, questions: impl IntoIterator<Item = (Question, &'a Path)>) {
        for (question, path) in questions {
            self.current.shared.inputs.outdate(question, path);
        }
        self.start_era();
    }

    /// Whether a result that is kept may rest on the disk's answer to this question.
    pub fn depends_on(&self, question: Question, path: &Path) -> bool {
        self.current.shared.inputs.contains(question, path)
    }

    /// Whether unused results were dropped since this was last asked.
    pub fn take_sweep(&mut self) -> bool {
        std::mem::take(&mut self.has_swept)
    }

    fn start_era(&mut self) {
        let era = self.current.start_era();
        (self.edits, self.eras) = (0, self.eras + 1);
        if self.eras.is_multiple_of(ERAS_PER_SWEEP) {
            self.current.shared.cache.sweep(std::mem::replace(&mut self.last_sweep, era));
            self.current.shared.inputs.sweep();
            self.has_swept = true;
        }
    }
}
