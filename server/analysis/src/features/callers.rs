//! Finds the outermost templates that give a file its context.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashSet;

use super::run::Run;
use crate::config::{CONFIG_NAME, Role};
use crate::disk::Ignored;
use crate::workspace::{Snapshot, in_parallel};

impl Snapshot {
    /// The outermost templates that reach `path`. If it is one itself, it comes first.
    pub(crate) fn roots_of(&self, path: &Path) -> Vec<PathBuf> {
        let candidates = self.with_possible_callers(&[path.to_owned()]);
        // This spares the file that is being typed a check of its own.
        let calls = |it: &Path| it != path && self.run(it).reached.iter().any(|to| to == path);
        if !in_parallel(&candidates, |it| calls(it)).contains(&true) {
            return vec![path.to_owned()];
        }
        let runs = self.outermost_runs_of(candidates);
        let reaching =
            |run: &&Arc<Run>| run.root == path || run.reached.iter().any(|it| it == path);
        let mut roots: Vec<PathBuf> =
            runs.iter().filter(reaching).map(|it| it.root.clone()).collect();
        roots.sort_by_key(|root| root != path);
        roots
    }

    /// The runs that between them check each of `templates` in every context that it has.
    pub(super) fn outermost_runs(&self, templates: &[PathBuf]) -> Vec<Arc<Run>> {
        self.outermost_runs_of(self.with_possible_callers(templates))
    }

    fn outermost_runs_of(&self, candidates: Vec<PathBuf>) -> Vec<Arc<Run>> {
        let is_partial =
            |path: &PathBuf| self.setup_by_path(path).is_some_and(|it| it.role == Role::Partial);
        let (mut partials, others): (Vec<_>, Vec<_>) = candidates.into_iter().partition(is_partial);
        let mut runs = in_parallel(&others, |root| self.run(root));
        let reached: HashSet<&PathBuf> = runs.iter().flat_map(|run| &run.reached).collect();
        partials.retain(|partial| !reached.contains(partial));
        runs.extend(in_parallel(&partials, |root| self.run(root)));

        let mut callers: HashMap<&Path, Vec<&PathBuf>> = HashMap::new();
        for run in &runs {
            for reached in &run.reached {
                callers.entry(reached).or_default().push(&run.root);
            }
        }
        // Files that only call each other would otherwise all wait for one another.
        let is_outermost = |run: &&Arc<Run>| {
            let callers = callers.get(&*run.root).map_or(&[][..], Vec::as_slice);
            callers.iter().all(|caller| run.reached.contains(caller))
                || self.has_own_context(&run.root, callers)
        };
        runs.iter().filter(is_outermost).cloned().collect()
    }

    /// Whether the config says that the program renders `path` too, though `callers` include it.
    ///
    /// An entry that also lists a caller is a glob over a whole folder, and says no such thing.
    fn has_own_context(&self, path: &Path, callers: &[&PathBuf]) -> bool {
        let Some(config) = self.config_for(path) else { return false };
        let Some((index, Role::Template)) = config.entry_for(path) else { return false };
        let entry = &config.entries[index];
        entry.makes_demands() && !callers.iter().any(|caller| entry.lists(caller))
    }

    fn folder_of_callers(&self, path: &Path) -> Option<Arc<Path>> {
        self.setup_by_path(path)?.root.clone()
    }

    pub(super) fn templates_below(&self, folder: &Path) -> Arc<Vec<PathBuf>> {
        // An array, so that this table is not that of another list of paths.
        self.remember([folder.to_owned()], || {
            let mut files = Vec::clone(&self.files_below(folder, Ignored::Skip));
            let config = self.config_for(&folder.join(CONFIG_NAME));
            for named in config.iter().flat_map(|config| config.named_files(self)) {
                if let Err(place) = files.binary_search(&named) {
                    files.insert(place, named);
                }
            }
            let templates =
                in_parallel(&files, |path| self.is_template(path).then(|| path.clone()));
            templates.into_iter().flatten().collect()
        })
    }

    fn with_possible_callers(&self, templates: &[PathBuf]) -> Vec<PathBuf> {
        let mut known: BTreeSet<PathBuf> = templates.iter().cloned().collect();
        let roots: BTreeSet<Arc<Path>> =
            templates.iter().filter_map(|path| self.folder_of_callers(path)).collect();
        for root in roots {
            // An open file may gain a call with any key, so the search leaves those out.
            let open = self.open_paths().filter(|it| it.starts_with(&root) && self.is_template(it));
            known.extend(open.map(Path::to_owned));
            let search = || self.mentioning(&root, &known);
            let found = self.remember((Arc::clone(&root), known.clone()), search);
            known.extend(found.iter().cloned());
        }
        known.into_iter().collect()
    }

    /// The other templates below `root` whose text has the name of a known one, or of one so found.
    fn mentioning(&self, root: &Path, known: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
        let templates = self.templates_below(root);
        // Paths compare by component, which is slow for a whole folder.
        let skipped: FxHashSet<&OsStr> = known.iter().map(|it| it.as_os_str()).collect();
        let mut others: Vec<&PathBuf> =
            templates.iter().filter(|it| !skipped.contains(it.as_os_str())).collect();
        let mut newest: Vec<&PathBuf> = known.iter().collect();
        let mut found = Vec::new();
        while !others.is_empty() {
            newest.retain(|path| self.folder_of_callers(path).is_some());
            let names = AhoCorasick::new(newest.iter().map(|path| common_part_of_names(path)));
            let Some(names) = names.ok().filter(|_| !newest.is_empty()) else { break };
            let mentions = |path: &Path| self.disk().read(path).is_ok_and(|it| names.is_match(&it));
            let mut verdicts = in_parallel(&others, |path| mentions(path)).into_iter();
            (newest, others) = others.into_iter().partition(|_| verdicts.next() == Some(true));
            found.extend(newest.iter().copied().cloned());
        }
        found
    }
}

/// What every way of naming the file has in it, whatever it does with folders, extensions and underscores.
fn common_part_of_names(path: &Path) -> &[u8] {
    let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
    stem.strip_prefix(b"_").unwrap_or(stem)
}
