//! Finds every template that a rename can affect, whichever config claims it.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Walk, check_owner, occurrences};
use crate::checker::Meaning;
use crate::config::{CONFIG_NAME, Config};
use crate::disk::Ignored;
use crate::setup::Setup;
use crate::workspace::{Snapshot, in_parallel};

pub(super) struct Reach {
    pub(super) walks: Vec<Walk>,
    /// The configs with a mistake, which may have callers that no walk starts from.
    pub(super) broken_configs: Vec<Arc<Config>>,
}

impl Snapshot {
    /// For the name at `offset` in the template at `path`, which is `file` or lies inside it.
    pub(super) fn reach_of_rename(
        &self,
        file: &Path,
        path: &Path,
        offset: usize,
        editor_folders: &[PathBuf],
    ) -> Option<Reach> {
        let setup = self.setup(path)?;
        let walks = self.walks_through(path);
        let named = occurrences::at(&walks, path, offset);
        // Nothing calls this file, so no other template can see a name that it declares.
        let is_private = setup.root.is_none()
            && !setup.syntax.calls_files_by_path()
            && named.iter().all(|it| matches!(it.reference.symbol.meaning, Meaning::Local(_)));
        if is_private || named.is_empty() || named.iter().any(|it| check_owner(*it).is_err()) {
            return Some(Reach { walks, broken_configs: Vec::new() });
        }

        // The program renders a template whether Git ignores it or not.
        let all =
            self.files_below(&self.widest_folder(file, &setup, editor_folders), Ignored::Keep);
        let claimed = in_parallel(&all, |path| self.is_claimed(path).then(|| path.clone()));
        let files = self.without_mirrors(claimed.into_iter().flatten().collect(), file);
        let configs = all.iter().filter(|path| path.ends_with(CONFIG_NAME));
        let configs = configs.filter_map(|path| self.config_for(path));
        let broken_configs = configs.filter(|it| it.problems.iter().any(|it| it.is_error()));
        Some(Reach { walks: self.walks_over(files), broken_configs: broken_configs.collect() })
    }

    /// A link to a whole project, as in `node_modules`, shows each of its files a second time.
    /// Keeps `file`, and of each other one the path that is nearest to it.
    fn without_mirrors(&self, mut files: Vec<PathBuf>, file: &Path) -> Vec<PathBuf> {
        files.insert(0, file.to_owned());
        files
            .sort_by_key(|path| Reverse(path.iter().zip(file).take_while(|(a, b)| a == b).count()));
        let mut seen = HashSet::new();
        files.retain(|path| {
            let config = self.config_for(path);
            let root = config.as_ref().map(|it| &*it.root).or(path.parent()).unwrap_or(path);
            seen.insert((
                self.disk().real_path(root),
                path.strip_prefix(root).ok().map(Path::to_owned),
            ))
        });
        files
    }

    /// The outermost folder above `file` that is known to belong to the user's project.
    fn widest_folder(&self, file: &Path, setup: &Setup, editor_folders: &[PathBuf]) -> PathBuf {
        let (own, repository) = (self.project_folder(file), self.repository_of(file));
        let is_known = |folder: &&Path| {
            *folder == own
                || Some(*folder) == repository
                || editor_folders.iter().any(|it| it == folder)
                || self.has_file(&folder.join(CONFIG_NAME))
        };
        // With `partials = ["../shared"]`, the folder beside this one is likely to have them too.
        let shared = setup.partials.folders.iter().filter_map(|partials| {
            let common = file.ancestors().skip(1).find(|folder| partials.starts_with(folder))?;
            (repository.is_none() && common.parent().is_some()).then_some(common)
        });
        let known = file.ancestors().skip(1).filter(is_known).chain(shared);
        known.min_by_key(|folder| folder.as_os_str().len()).unwrap_or(&own).to_owned()
    }
}
