//! Keeps the system's watcher on the folders that matter, and on none below them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use notify::event::ModifyKind;
use notify::{ErrorKind, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::recording::Dependencies;

/// Paths here have their folder's links resolved, which is how the system reports them.
pub(super) struct Folders {
    watcher: RecommendedWatcher,
    watched: HashSet<PathBuf>,
    /// The paths that were asked about, and the folders above them.
    named: HashSet<PathBuf>,
    /// The folders in which any new name matters.
    listed: HashSet<PathBuf>,
}

impl Folders {
    pub(super) fn new(watcher: RecommendedWatcher) -> Folders {
        Folders { watcher, watched: HashSet::new(), named: HashSet::new(), listed: HashSet::new() }
    }

    /// Tells whether the event matters. Also drops the watches that it may have ended.
    pub(super) fn take_note(&mut self, event: &Event) -> bool {
        let is_edit =
            matches!(event.kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)));
        if event.need_rescan() {
            self.unwatch(|_| true);
            return true;
        }
        for path in &event.paths {
            if !is_edit && self.watched.contains(path) {
                self.unwatch(|folder| folder.starts_with(path));
            }
        }
        event.paths.iter().any(|path| {
            let is_listed = path.parent().is_some_and(|folder| self.listed.contains(folder));
            self.named.contains(path) || (is_listed && !is_edit)
        })
    }

    pub(super) fn watch(&mut self, dependencies: &Dependencies) {
        let Dependencies { paths, listed } = dependencies;
        let mut named: HashSet<&Path> = HashSet::new();
        for path in paths.iter().chain(listed) {
            _ = path.ancestors().all(|above| named.insert(above));
        }
        let parents = named.iter().filter_map(|path| path.parent());
        let folders: HashSet<&Path> = parents.chain(listed.iter().map(PathBuf::as_path)).collect();
        // A missing folder is left out. The watch above it sees it appear.
        let mut real: HashMap<&Path, PathBuf> = (folders.into_iter())
            .filter_map(|folder| Some((folder, folder.canonicalize().ok()?)))
            .collect();
        // So are the folders above all that was asked about, such as a busy home folder.
        let homes: HashSet<&Path> = (paths.iter())
            .filter_map(|path| path.ancestors().skip(1).find(|above| real.contains_key(above)))
            .collect();
        real.retain(|folder, _| folder.ancestors().any(|above| homes.contains(above)));

        let resolve = |path: &Path| Some(real.get(path.parent()?)?.join(path.file_name()?));
        self.named = named.into_iter().filter_map(resolve).chain(real.values().cloned()).collect();
        self.listed = listed.iter().filter_map(|folder| real.get(&**folder)).cloned().collect();

        self.watch_only(real.into_values().collect());
    }

    /// The order puts a folder before its content, so none can be replaced unseen.
    fn watch_only(&mut self, wanted: BTreeSet<PathBuf>) {
        self.unwatch(|folder| !wanted.contains(folder));
        let mut failure = None;
        for folder in wanted {
            if self.watched.contains(&folder) {
                continue;
            }
            match self.watcher.watch(&folder, RecursiveMode::NonRecursive) {
                Ok(()) => drop(self.watched.insert(folder)),
                Err(error) if matches!(error.kind, ErrorKind::PathNotFound) => {}
                Err(error) => failure = Some(error),
            }
        }
        if let Some(error) = failure {
            tracing::warn!("some changes on disk will show only after a save: {error}");
        }
    }

    fn unwatch(&mut self, should_go: impl Fn(&Path) -> bool) {
        for folder in self.watched.extract_if(|folder| should_go(folder)) {
            // This fails if the folder is gone, and then so is its watch.
            let _ = self.watcher.unwatch(&folder);
        }
    }
}
