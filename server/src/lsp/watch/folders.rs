//! Keeps the system's watcher on the folders that matter, and on none below them.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use notify::event::ModifyKind;
use notify::{ErrorKind, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

pub(super) struct Folders {
    watcher: Option<RecommendedWatcher>,
    /// Each watched folder with its links resolved, as the system reports it, and its names in the analysis.
    watched: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// The folders that the analysis has looked into, found or not, and those above them.
    known: HashSet<PathBuf>,
    /// The folders that the analysis has looked into, without those above them.
    wanted: HashSet<PathBuf>,
    /// Why some of them are not watched.
    pub(super) failure: Option<notify::Error>,
}

pub(super) enum Effect {
    /// Something has happened at these paths of the analysis.
    Paths(Vec<PathBuf>),
    /// A folder has come or gone, and with it anything below it.
    FolderMoved,
}

impl Folders {
    pub(super) fn new(started: notify::Result<RecommendedWatcher>) -> Folders {
        let (watcher, failure) = match started {
            Ok(watcher) => (Some(watcher), None),
            Err(error) => (None, Some(error)),
        };
        let (watched, known, wanted) = Default::default();
        Folders { watcher, watched, known, wanted, failure }
    }

    /// Also drops the watches that the event may have ended.
    pub(super) fn effect_of(&mut self, event: &Event) -> Effect {
        if event.need_rescan() {
            self.unwatch(|_| true);
            return Effect::FolderMoved;
        }
        let names = |path: &PathBuf| {
            let folders = self.watched.get(path.parent()?)?;
            Some(Vec::from_iter(folders.iter().filter_map(|it| Some(it.join(path.file_name()?)))))
        };
        let paths: Vec<PathBuf> = event.paths.iter().filter_map(names).flatten().collect();
        let is_edit = matches!(event.kind, EventKind::Modify(ModifyKind::Data(_)));
        let is_folder = event.paths.iter().any(|path| self.watched.contains_key(path))
            || paths.iter().any(|path| self.known.contains(path));
        if is_edit || !is_folder {
            return Effect::Paths(paths);
        }
        self.unwatch(|folder| event.paths.iter().any(|path| folder.starts_with(path)));
        Effect::FolderMoved
    }

    /// Whether these folders are all looked after already.
    pub(super) fn cover(&self, folders: &HashSet<PathBuf>) -> bool {
        folders.is_subset(&self.wanted)
    }

    pub(super) fn watch(&mut self, folders: &HashSet<PathBuf>) {
        let mut known: HashSet<&Path> = HashSet::new();
        for folder in folders {
            _ = folder.ancestors().all(|above| known.insert(above));
        }
        // A missing folder is left out. The watch above it sees it appear.
        let real: BTreeMap<&Path, PathBuf> =
            known.iter().filter_map(|it| Some((*it, it.canonicalize().ok()?))).collect();
        // So are the folders above all that was asked about, such as a busy home folder.
        let homes: HashSet<&Path> = (folders.iter())
            .filter_map(|folder| folder.ancestors().find(|above| real.contains_key(above)))
            .collect();
        let mut names: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
        for (folder, real) in real {
            if folder.ancestors().any(|above| homes.contains(above)) {
                names.entry(real).or_default().push(folder.to_owned());
            }
        }
        self.known = known.into_iter().map(Path::to_owned).collect();
        self.wanted.clone_from(folders);
        self.watch_only(names);
    }

    /// The order puts a folder before its content, so none can be replaced unseen.
    fn watch_only(&mut self, wanted: BTreeMap<PathBuf, Vec<PathBuf>>) {
        self.unwatch(|folder| !wanted.contains_key(folder));
        let Some(watcher) = &mut self.watcher else { return };
        for (folder, names) in wanted {
            let started = match self.watched.contains_key(&folder) {
                true => Ok(()),
                false => watcher.watch(&folder, RecursiveMode::NonRecursive),
            };
            match started {
                Ok(()) => drop(self.watched.insert(folder, names)),
                Err(error) if is_out_of_reach(&error) => {}
                Err(error) => self.failure = Some(error),
            }
        }
    }

    fn unwatch(&mut self, should_go: impl Fn(&Path) -> bool) {
        for (folder, _) in self.watched.extract_if(.., |folder, _| should_go(folder)) {
            // This fails if the folder is gone, and then so is its watch.
            _ = self.watcher.as_mut().map(|watcher| watcher.unwatch(&folder));
        }
    }
}

/// The analysis cannot look into such a folder either, and the watch above it sees when it can.
fn is_out_of_reach(error: &notify::Error) -> bool {
    match &error.kind {
        ErrorKind::Io(cause) => {
            matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied)
        }
        kind => matches!(kind, ErrorKind::PathNotFound),
    }
}
