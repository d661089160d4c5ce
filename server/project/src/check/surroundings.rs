//! Finds every template that an edit can affect, whichever config claims it.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use db::{Ignored, Snapshot, in_parallel};

use crate::binding::{Binding, Origin};
use crate::claims::{config_problems, is_claimed, is_rendering_source, traced};
use crate::config::{CONFIG_NAME, Config, config_for, project_folder, repository_of};

pub struct Surroundings {
    pub files: Vec<PathBuf>,
    /// The configs with a mistake, which may have callers that `files` lacks.
    pub broken_configs: Vec<Arc<Config>>,
}

/// The files below `folder` that are claimed or that render templates. That folder holds `file`.
pub fn surroundings(
    snapshot: &Snapshot,
    folder: &Path,
    file: &Path,
    ignored: Ignored,
) -> Surroundings {
    let all = snapshot.files_below(folder, ignored);
    let claimed = in_parallel(&all, |path| {
        (is_claimed(snapshot, path) || is_rendering_source(snapshot, path)).then(|| path.clone())
    });
    let files = without_mirrors(snapshot, claimed.into_iter().flatten().collect(), file);
    let configs = all.iter().filter(|path| path.ends_with(CONFIG_NAME));
    let configs = configs.filter_map(|path| config_for(snapshot, path));
    let broken_configs =
        configs.filter(|it| config_problems(snapshot, it).iter().any(|it| it.is_error()));
    Surroundings { files, broken_configs: broken_configs.collect() }
}

/// A link to a whole project, as in `node_modules`, shows each of its files a second time.
/// Keeps `file`, and of each other one the path that is nearest to it.
fn without_mirrors(snapshot: &Snapshot, mut files: Vec<PathBuf>, file: &Path) -> Vec<PathBuf> {
    files.insert(0, file.to_owned());
    files.sort_by_key(|path| Reverse(path.iter().zip(file).take_while(|(a, b)| a == b).count()));
    let mut seen = HashSet::new();
    files.retain(|path| {
        let config = config_for(snapshot, path);
        let root = config.as_ref().map(|it| &*it.root).or(path.parent()).unwrap_or(path);
        seen.insert((snapshot.real_path(root), path.strip_prefix(root).ok().map(Path::to_owned)))
    });
    files
}

/// The outermost folder above the template that is known to belong to the user's project.
pub fn widest_folder(
    snapshot: &Snapshot,
    binding: &Binding,
    editor_folders: &[PathBuf],
) -> PathBuf {
    let file = &*binding.template.file;
    let (own, repository) = (project_folder(snapshot, file), repository_of(snapshot, file));
    let is_traced = binding.origin == Origin::Calls;
    let traced_root = is_traced.then(|| traced::root_around(snapshot, file)).flatten();
    let is_known = |folder: &&Path| {
        *folder == own
            || Some(*folder) == repository
            || Some(*folder) == traced_root.as_deref()
            || editor_folders.iter().any(|it| it == folder)
            || snapshot.has_file(&folder.join(CONFIG_NAME))
    };
    // With `partials = ["../shared"]`, the folder beside this one is likely to have them too.
    let shared = binding.partials.folders.iter().filter_map(|partials| {
        let common = file.ancestors().skip(1).find(|folder| partials.starts_with(folder))?;
        (repository.is_none() && common.parent().is_some()).then_some(common)
    });
    let known = file.ancestors().skip(1).filter(is_known).chain(shared);
    known.min_by_key(|folder| folder.as_os_str().len()).unwrap_or(&own).to_owned()
}
