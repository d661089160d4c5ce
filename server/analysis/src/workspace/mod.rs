//! Open buffers over a disk, and the snapshots that every feature reads.

mod memo;
mod parses;

use std::hash::Hash;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::memo::Memo;
pub(crate) use self::memo::in_parallel;
use self::parses::Parses;
use crate::disk::{Disk, Ignored, Listing};
use crate::finding::Finding;
use crate::limits::{Limit, MAX_FILE_BYTES};
use crate::paths::is_dotenv;
use crate::rules::Rule;
use crate::source::{Source, Span};

/// In a buffer, this ASCII character stands for a byte of its file that is not UTF-8.
pub const SUBSTITUTE: u8 = 0x1a;

/// Every path is absolute and has no `.` or `..` in it.
pub struct Workspace {
    current: Snapshot,
}

/// The workspace at one moment. Later changes do not reach it.
#[derive(Clone)]
pub struct Snapshot {
    disk: Arc<dyn Disk>,
    buffers: Arc<Buffers>,
    cache: Arc<Cache>,
}

type Buffers = FxHashMap<PathBuf, Arc<Source>>;

/// Holds while the disk and the set of open files stay the same. It follows edits by itself.
#[derive(Default)]
struct Cache {
    memo: Memo,
    parses: Parses,
}

impl Workspace {
    pub fn new(disk: Arc<dyn Disk>) -> Workspace {
        Workspace { current: Snapshot { disk, buffers: Arc::default(), cache: Arc::default() } }
    }

    /// Opens or changes a buffer. The next parse reuses the tree of the last one.
    pub fn set_buffer(&mut self, source: Arc<Source>) {
        let buffers = Arc::make_mut(&mut self.current.buffers);
        if buffers.insert(source.path().to_owned(), source).is_none() {
            self.forget_disk();
        }
    }

    pub fn close_buffer(&mut self, path: &Path) {
        Arc::make_mut(&mut self.current.buffers).remove(path);
        self.forget_disk();
    }

    /// Drops all that was read from the disk.
    pub fn forget_disk(&mut self) {
        self.current.cache = Arc::default();
    }

    pub fn snapshot(&self) -> Snapshot {
        self.current.clone()
    }
}

impl Snapshot {
    /// The text of a buffer, or else of the file.
    pub fn source(&self, path: &Path) -> Result<Arc<Source>, Finding> {
        let too_large = || file_finding(Rule::LimitExceeded, path, Limit::FileSize);
        if is_dotenv(path) || self.is_open(path) && is_dotenv(&self.disk.real_path(path)) {
            let message = "this is a dotenv file, which may hold secrets, so it is never read";
            return Err(file_finding(Rule::UnreadableFile, path, message));
        }
        if let Some(buffer) = self.buffer(path) {
            let is_broken = || self.disk.read(path).is_ok_and(|it| str::from_utf8(&it).is_err());
            return match memchr::memchr(SUBSTITUTE, buffer.text().as_bytes()) {
                _ if buffer.text().len() > MAX_FILE_BYTES => Err(too_large()),
                Some(at) if is_broken() => Err(not_utf8(buffer, at)),
                _ => Ok(Arc::clone(buffer)),
            };
        }
        let bytes = self.disk.read(path).map_err(|error| unreadable(path, &error))?;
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

    /// The workspace as it would be with these texts.
    pub(crate) fn with_buffers(&self, sources: Vec<Arc<Source>>) -> Snapshot {
        let mut buffers = Buffers::clone(&self.buffers);
        buffers.extend(sources.into_iter().map(|source| (source.path().to_owned(), source)));
        Snapshot { buffers: Arc::new(buffers), cache: Arc::default(), ..self.clone() }
    }

    /// The same buffers over another disk.
    pub fn with_disk(&self, disk: Arc<dyn Disk>) -> Snapshot {
        Snapshot { disk, cache: Arc::default(), ..self.clone() }
    }

    /// Whether there is a file or a buffer at `path`.
    pub(crate) fn has_file(&self, path: &Path) -> bool {
        self.is_open(path) || self.disk.entry(path) == crate::Entry::File
    }

    pub(crate) fn is_open(&self, path: &Path) -> bool {
        self.buffers.contains_key(path)
    }

    pub(crate) fn open_paths(&self) -> impl Iterator<Item = &Path> {
        self.buffers.keys().map(PathBuf::as_path)
    }

    pub(crate) fn disk(&self) -> &dyn Disk {
        &*self.disk
    }

    /// The files and buffers below `folder`, sorted.
    pub(crate) fn files_below(&self, folder: &Path, ignored: Ignored) -> Arc<Vec<PathBuf>> {
        self.remember((folder.to_owned(), ignored), || {
            let mut files = self.listing(folder, ignored).files.clone();
            let open = self.open_paths().filter(|path| path.starts_with(folder));
            for path in open {
                if let Err(place) = files.binary_search_by(|file| file.as_path().cmp(path)) {
                    files.insert(place, path.to_owned());
                }
            }
            files
        })
    }

    pub(crate) fn listing(&self, folder: &Path, ignored: Ignored) -> Arc<Listing> {
        self.remember((folder.to_owned(), ignored), || self.disk.walk(folder, ignored))
    }

    /// The result of `compute`, which runs again only after a buffer that it read has changed.
    ///
    /// The types of the key and of the value together name the table. Other threads must be started
    /// with [`in_parallel`], or their reads are not seen.
    pub(crate) fn remember<K, V>(&self, key: K, compute: impl FnOnce() -> V) -> Arc<V>
    where
        K: Hash + Eq + Send + Sync + 'static,
        V: Send + Sync + 'static,
    {
        self.cache.memo.get(&self.buffers, key, compute)
    }

    fn buffer(&self, path: &Path) -> Option<&Arc<Source>> {
        self.buffers.get(path).inspect(|buffer| memo::note_read(buffer))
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
    file_finding(Rule::UnreadableFile, path, format!("the file cannot be read: {cause}"))
}

pub(crate) fn file_finding(rule: Rule, path: &Path, message: impl std::fmt::Display) -> Finding {
    Finding::new(rule, Source::new(path, "").at(Span::default()), message)
}
