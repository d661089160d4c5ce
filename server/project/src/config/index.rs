//! Finds the entries that may have to do with a path, however many entries there are.

use std::path::Path;

use base::paths;
use rustc_hash::FxHashMap;

use super::Entry;

/// The indexes of the entries, by each file or folder at which one of their paths starts.
#[derive(Default)]
pub(super) struct EntryIndex(FxHashMap<Box<[u8]>, Vec<usize>>);

impl EntryIndex {
    pub(super) fn new(entries: &[Entry]) -> EntryIndex {
        let mut by_start: FxHashMap<Box<[u8]>, Vec<usize>> = FxHashMap::default();
        for (index, entry) in entries.iter().enumerate() {
            let globs = entry.samples.iter().chain(entry.values.iter()).map(|it| &*it.base);
            let others = entry.partial_folders.iter().chain(&entry.schema).map(|path| &**path);
            for start in entry.bases().chain(globs).chain(others) {
                by_start.entry(paths::trimmed(start).into()).or_default().push(index);
            }
        }
        EntryIndex(by_start)
    }

    /// The indexes of the entries that may concern `path`, in ascending order.
    pub(super) fn near(&self, path: &Path) -> Vec<usize> {
        let found = paths::bytes_of_ancestors(path).filter_map(|above| self.0.get(above));
        let mut indexes: Vec<usize> = found.flatten().copied().collect();
        indexes.sort();
        indexes.dedup();
        indexes
    }
}
