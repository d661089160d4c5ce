//! The `paths` and `baseUrl` of `tsconfig.json` and `jsconfig.json`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use base::limits::MAX_NESTING;
use base::paths::normalize;
use db::Snapshot;
use serde_json::{Map, Value};

use super::{best_match, is_relative, packages, read_data, strings};
use crate::modules::folders_around;

/// What one config says, with all that it extends.
#[derive(PartialEq)]
struct Mapping {
    /// The folder of the config itself, which `${configDir}` means.
    folder: PathBuf,
    base_url: Option<PathBuf>,
    /// With the folder of the file that states them.
    paths: Option<(PathBuf, Map<String, Value>)>,
}

/// The paths that a specifier in `folder` may stand for, in the order to try them.
pub(super) fn candidates(snapshot: &Snapshot, folder: &Path, specifier: &str) -> Vec<PathBuf> {
    let names = ["tsconfig.json", "jsconfig.json"];
    let inside = folder.join(names[0]);
    let folders = folders_around(snapshot, &inside).into_iter();
    let mut configs = folders.flat_map(|folder| names.map(|name| folder.join(name)));
    let Some(config) = configs.find(|it| snapshot.has_file(it)) else { return Vec::new() };
    let mappings = snapshot.remember_with_cutoff(&*config, |snapshot, config| {
        // A config may leave its own folder to others beside it, as Vite's templates do.
        let data = read_data(snapshot, config);
        let references = data["references"].as_array().into_iter().flatten();
        let parts = references
            .filter_map(|it| Some(normalize(&config.with_file_name(it["path"].as_str()?))));
        let parts = parts.filter(|it| it.parent() == config.parent() && snapshot.has_file(it));
        Vec::from_iter(
            [config.to_owned()].into_iter().chain(parts).map(|it| Mapping::read(snapshot, it)),
        )
    });
    mappings.iter().flat_map(|mapping| mapping.candidates(specifier)).collect()
}

impl Mapping {
    fn read(snapshot: &Snapshot, config: PathBuf) -> Mapping {
        let folder = config.parent().unwrap_or(&config).to_owned();
        let mut mapping = Mapping { folder, base_url: None, paths: None };
        let (mut pending, mut seen) = (vec![config], HashSet::new());
        // The first to state an option wins, and a later base comes before an earlier one.
        while let Some(file) = pending.pop().filter(|_| seen.len() < MAX_NESTING) {
            let Some(folder) = file.parent().filter(|_| seen.insert(file.clone())) else {
                continue;
            };
            let data = read_data(snapshot, &file);
            let options = &data["compilerOptions"];
            let base_url = options["baseUrl"].as_str().map(|it| mapping.resolve(folder, it));
            let paths = options["paths"].as_object().map(|it| (folder.to_owned(), it.clone()));
            mapping.base_url = mapping.base_url.or(base_url);
            mapping.paths = mapping.paths.or(paths);
            pending.extend(strings(&data["extends"]).filter_map(|it| base(snapshot, folder, it)));
        }
        mapping
    }

    fn candidates(&self, specifier: &str) -> Vec<PathBuf> {
        let mut found = Vec::new();
        if let Some((folder, paths)) = &self.paths
            && let Some((targets, star)) = best_match(paths, specifier)
        {
            let folder = self.base_url.as_ref().unwrap_or(folder);
            found.extend(strings(targets).map(|it| self.resolve(folder, &it.replace('*', star))));
        }
        found.extend(self.base_url.iter().map(|folder| normalize(&folder.join(specifier))));
        found
    }

    fn resolve(&self, folder: &Path, written: &str) -> PathBuf {
        normalize(&match written.strip_prefix("${configDir}") {
            Some(inside) => self.folder.join(inside.trim_start_matches('/')),
            None => folder.join(written),
        })
    }
}

/// The config that `extends` names, by its path or in a package of the workspace.
fn base(snapshot: &Snapshot, folder: &Path, written: &str) -> Option<PathBuf> {
    let names = [written.to_owned(), format!("{written}.json"), format!("{written}/tsconfig.json")];
    let file = |name: &String| match is_relative(name) {
        true => Some(normalize(&folder.join(name))).filter(|it| snapshot.has_file(it)),
        false => packages::find(snapshot, folder, name),
    };
    names.iter().filter_map(file).find(|it| it.extension().is_some_and(|it| it == "json"))
}
