//! Finds the outermost templates that give a file its context.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

use super::run::Run;
use crate::config::Role;
use crate::workspace::Snapshot;

impl Snapshot {
    /// The templates that call `path` from the outside in, or else `path` itself.
    pub(crate) fn roots_of(&self, path: &Path) -> Vec<PathBuf> {
        if self.setup(path).is_none_or(|setup| setup.root.is_none()) {
            return vec![path.to_owned()];
        }
        let runs = self.outermost_runs(&[path.to_owned()]);
        let reaching =
            |run: &&Arc<Run>| run.root == path || run.reached.iter().any(|it| it == path);
        runs.iter().filter(reaching).map(|run| run.root.clone()).collect()
    }

    /// The runs that between them check each of `templates` in every context that it has.
    pub(super) fn outermost_runs(&self, templates: &[PathBuf]) -> Vec<Arc<Run>> {
        let candidates = self.with_possible_callers(templates).into_iter();
        let (mut partials, others): (Vec<_>, Vec<_>) =
            candidates.partition(|it| self.role_of(it) == Role::Partial);
        let mut runs = self.runs(&others);
        let reached: HashSet<&PathBuf> = runs.iter().flat_map(|run| &run.reached).collect();
        partials.retain(|partial| !reached.contains(partial));
        runs.extend(self.runs(&partials));

        let mut callers: HashMap<&Path, Vec<&PathBuf>> = HashMap::new();
        for run in &runs {
            for reached in &run.reached {
                callers.entry(reached).or_default().push(&run.root);
            }
        }
        // Files that only call each other would otherwise all wait for one another.
        let is_outermost = |run: &&Arc<Run>| {
            let mut callers = callers.get(&*run.root).into_iter().flatten();
            callers.all(|caller| run.reached.contains(caller))
        };
        runs.iter().filter(is_outermost).cloned().collect()
    }

    fn runs(&self, roots: &[PathBuf]) -> Vec<Arc<Run>> {
        match roots {
            // One file is not worth waking the other threads.
            [] | [_] => roots.iter().map(|root| self.run(root)).collect(),
            _ => roots.par_iter().map(|root| self.run(root)).collect(),
        }
    }

    fn role_of(&self, path: &Path) -> Role {
        self.setup(path).map_or(Role::Template, |setup| setup.role)
    }

    pub(super) fn templates_below(&self, folder: &Path) -> Arc<Vec<PathBuf>> {
        // An array, so that this table is not that of another list of paths.
        self.remember([folder.to_owned()], || {
            let mut found = self.discover(folder);
            found.retain(|path| self.is_template(path));
            found
        })
    }

    fn with_possible_callers(&self, templates: &[PathBuf]) -> Vec<PathBuf> {
        let mut known: BTreeSet<PathBuf> = templates.iter().cloned().collect();
        let roots: BTreeSet<Arc<Path>> =
            templates.iter().filter_map(|path| self.setup(path)?.root).collect();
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
        let mut others: Vec<&PathBuf> =
            templates.iter().filter(|it| !known.contains(*it)).collect();
        let mut newest: Vec<&PathBuf> = known.iter().collect();
        let mut found = Vec::new();
        while !others.is_empty() {
            newest.retain(|path| self.setup(path).is_some_and(|setup| setup.root.is_some()));
            let names = AhoCorasick::new(newest.iter().map(|path| common_part_of_names(path)));
            let Some(names) = names.ok().filter(|_| !newest.is_empty()) else { break };
            (newest, others) = others
                .into_par_iter()
                .partition(|path| self.disk().read(path).is_ok_and(|text| names.is_match(&text)));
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
