//! The open buffers and the disk at one moment, and the cache of what is computed from them.

mod cache;
mod contrast;
mod inputs;
mod reads;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::io;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use base::finding::Finding;
use base::limits::{Limit, MAX_FILE_BYTES};
use base::paths::is_dotenv;
use base::rule::Rule;
use base::source::{Source, Span};
use rustc_hash::FxHashMap;

use self::cache::Cache;
pub use self::contrast::Contrast;
use self::inputs::{Input, Inputs};
use self::reads::Read;
pub use self::reads::{in_parallel, side_by_side};
use crate::disk::{Child, Disk, FileKind, Question};

/// In a buffer, this ASCII character stands for a byte of its file that is not UTF-8.
pub const SUBSTITUTE: u8 = 0x1a;

/// Later changes to the buffers do not reach it. Every path is absolute and has no `.` or `..` in it.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) shared: Arc<Shared>,
    buffers: Arc<FxHashMap<OsString, Buffer>>,
    moment: Moment,
    /// When a file was last opened or closed.
    open_paths_revision: Revision,
    chosen_samples: Arc<[Arc<str>]>,
}

/// What all the snapshots of one workspace have in common.
pub(crate) struct Shared {
    disk: Arc<dyn Disk>,
    working_folders: Vec<PathBuf>,
    is_draft: bool,
    pub(crate) inputs: Inputs,
    pub(crate) cache: Cache,
}

#[derive(Clone)]
struct Buffer {
    source: Arc<Source>,
    opened_in: Revision,
    edited_in: Revision,
}

/// A number that is given out once. A later one is greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Revision(NonZeroU64);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Moment {
    /// The last change of anything but the text of an open buffer.
    pub(crate) era: Revision,
    /// The last change of any kind.
    revision: Revision,
    pub(crate) is_hasty: bool,
}

impl Snapshot {
    /// The text of a buffer, or else of the file.
    pub fn source(&self, path: &Path) -> Result<Arc<Source>, Finding> {
        self.note(Question::Read, path);
        let (buffer, disk) = (self.buffers.get(path.as_os_str()), &self.shared.disk);
        if is_dotenv(path) || buffer.is_some() && is_dotenv(&disk.real_path(path)) {
            let message = "this is a dotenv file, which may hold secrets, so it is never read";
            return Err(Finding::of_file(Rule::UnreadableFile, path, message));
        }
        let too_large = || Finding::of_file(Rule::LimitExceeded, path, Limit::FileSize);
        if let Some(Buffer { source, .. }) = buffer {
            let is_broken = || disk.read(path).is_ok_and(|it| str::from_utf8(&it).is_err());
            return match memchr::memchr(SUBSTITUTE, source.text().as_bytes()) {
                _ if source.text().len() > MAX_FILE_BYTES => Err(too_large()),
                Some(at) if is_broken() => Err(not_utf8(source, at)),
                _ => Ok(Arc::clone(source)),
            };
        }
        let bytes = disk.read(path).map_err(|error| unreadable(path, &error))?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(too_large());
        }
        match String::from_utf8(bytes) {
            Ok(text) => Ok(Source::new(path, text)),
            Err(error) => Err(not_utf8(
                &Source::new(path, String::from_utf8_lossy(error.as_bytes())),
                error.utf8_error().valid_up_to(),
            )),
        }
    }

    /// The bytes on disk, for a file that may be in any encoding.
    pub fn bytes(&self, path: &Path) -> Option<Vec<u8>> {
        self.note(Question::Read, path);
        (!is_dotenv(path)).then(|| self.shared.disk.read(path).ok())?
    }

    /// What is at `path`. An open buffer is a file, whatever the disk has.
    pub fn kind(&self, path: &Path) -> FileKind {
        self.note(Question::Kind, path);
        match self.buffers.contains_key(path.as_os_str()) {
            true => FileKind::File,
            false => self.shared.disk.kind(path),
        }
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.kind(path) == FileKind::File
    }

    pub fn is_open(&self, path: &Path) -> bool {
        // Opening and closing also change what a read gives.
        self.note(Question::Read, path);
        self.buffers.contains_key(path.as_os_str())
    }

    /// The open files below `folder`, sorted.
    pub fn open_below(&self, folder: &Path) -> Arc<Vec<PathBuf>> {
        self.remember_with_cutoff(folder, |snapshot, folder| {
            reads::note([Read::OpenPaths(snapshot.open_paths_revision)], false);
            let open = snapshot.buffers.keys().map(PathBuf::from);
            let mut open: Vec<PathBuf> = open.filter(|path| path.starts_with(folder)).collect();
            open.sort();
            open
        })
    }

    /// Where `path` really is, after following every link in it.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        self.shared.disk.real_path(path)
    }

    /// An environment variable. Those do not change while the program runs.
    pub fn env(&self, name: &str) -> Option<String> {
        self.shared.disk.env(name)
    }

    /// The names of the samples that the user has chosen, the latest first.
    ///
    /// They only pick among results. The cache does not track them, so no remembered result may ask.
    pub fn chosen_samples(&self) -> &[Arc<str>] {
        &self.chosen_samples
    }

    /// The workspace as it would be with these texts. What they do not affect is not computed again.
    pub fn with_buffers(&self, sources: impl IntoIterator<Item = Arc<Source>>) -> Snapshot {
        let mut changed = self.clone();
        sources.into_iter().for_each(|source| _ = changed.set_buffer(source));
        changed
    }

    /// The same buffers over another disk, with a cache of its own.
    pub fn with_disk(&self, disk: Arc<dyn Disk>) -> Snapshot {
        let shared = Shared::new(disk, self.working_folders().to_vec());
        Snapshot { shared: Arc::new(shared), ..self.clone() }
    }

    /// The folders that the user works in: those of the editor, or of the command line.
    pub fn working_folders(&self) -> &[PathBuf] {
        &self.shared.working_folders
    }

    /// The same files for a user who works in `folders`, with a cache of its own.
    pub fn with_working_folders(&self, folders: Vec<PathBuf>) -> Snapshot {
        let shared = Shared::new(Arc::clone(&self.shared.disk), folders);
        Snapshot { shared: Arc::new(shared), ..self.clone() }
    }

    /// The same files for a quick first answer, with a cache of its own.
    pub fn draft(&self) -> Snapshot {
        let shared = Shared::new(Arc::clone(&self.shared.disk), self.working_folders().to_vec());
        Snapshot { shared: Arc::new(Shared { is_draft: true, ..shared }), ..self.clone() }
    }

    /// The same snapshot for an answer that is soon replaced, and may rest on the estimate of a costly result.
    pub fn hasty(&self) -> Snapshot {
        Snapshot { moment: Moment { is_hasty: true, ..self.moment }, ..self.clone() }
    }

    /// Whether work that takes seconds is to be left out.
    pub fn is_draft(&self) -> bool {
        self.shared.is_draft
    }

    pub(crate) fn new(disk: Arc<dyn Disk>) -> Snapshot {
        let shared = Arc::new(Shared::new(disk, Vec::new()));
        let revision = Revision::next();
        let moment = Moment { era: revision, revision, is_hasty: false };
        let (buffers, chosen_samples) = Default::default();
        Snapshot { shared, buffers, moment, open_paths_revision: revision, chosen_samples }
    }

    pub(crate) fn choose_sample(&mut self, name: &str) {
        let earlier = self.chosen_samples.iter().filter(|it| ***it != *name).cloned();
        self.chosen_samples = [name.into()].into_iter().chain(earlier).collect();
    }

    /// Tells whether the file was not open before.
    pub(crate) fn set_buffer(&mut self, source: Arc<Source>) -> bool {
        let (path, now) = (source.path().as_os_str().to_owned(), Revision::next());
        let opened_in = self.buffers.get(&path).map_or(now, |buffer| buffer.opened_in);
        Arc::make_mut(&mut self.buffers).insert(path, Buffer { source, opened_in, edited_in: now });
        self.moment.revision = now;
        if opened_in == now {
            (self.moment.era, self.open_paths_revision) = (now, now);
        }
        opened_in == now
    }

    pub(crate) fn close_buffer(&mut self, path: &Path) {
        Arc::make_mut(&mut self.buffers).remove(path.as_os_str());
        self.open_paths_revision = Revision::next();
    }

    pub(crate) fn start_era(&mut self) -> Revision {
        let now = Revision::next();
        self.moment = Moment { era: now, revision: now, is_hasty: false };
        now
    }

    pub(crate) fn list(&self, folder: &Path) -> io::Result<Vec<Child>> {
        // Inputs are told apart by their bytes, and no change is ever reported with a final slash.
        let folder = folder.components().as_path();
        self.note(Question::List, folder);
        self.shared.disk.list(folder)
    }

    pub(crate) fn cache(&self) -> &Cache {
        &self.shared.cache
    }

    pub(crate) fn moment(&self) -> Moment {
        self.moment
    }

    pub(crate) fn open_paths_revision(&self) -> Revision {
        self.open_paths_revision
    }

    /// The revision of the buffer that answers this question in place of the disk.
    pub(crate) fn overlay_of(&self, input: &Input) -> Option<Revision> {
        let buffer = self.buffers.get(&*input.path)?;
        match input.question {
            Question::Read => Some(buffer.edited_in),
            Question::Kind => Some(buffer.opened_in),
            Question::List => None,
        }
    }

    fn note(&self, question: Question, path: &Path) {
        let input = self.shared.inputs.get(question, path);
        let overlay = self.overlay_of(&input);
        let has_buffer = input.reads_buffer(overlay);
        reads::note([Read::Input(input, overlay)], has_buffer);
    }
}

impl Shared {
    fn new(disk: Arc<dyn Disk>, working_folders: Vec<PathBuf>) -> Shared {
        let (inputs, cache) = Default::default();
        Shared { disk, working_folders, is_draft: false, inputs, cache }
    }
}

impl Revision {
    pub(crate) fn next() -> Revision {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Revision(NonZeroU64::MIN.saturating_add(COUNT.fetch_add(1, Ordering::Relaxed)))
    }
}

fn not_utf8(source: &Arc<Source>, offset: usize) -> Finding {
    let message = "the file is not valid UTF-8; save it in that encoding";
    Finding::new(Rule::UnreadableFile, source.at(Span::empty(offset)), message)
}

fn unreadable(path: &Path, error: &io::Error) -> Finding {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "it does not exist".to_owned(),
        _ => error.to_string(),
    };
    Finding::of_file(Rule::UnreadableFile, path, format!("the file cannot be read: {cause}"))
}
