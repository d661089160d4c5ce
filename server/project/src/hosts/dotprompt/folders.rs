//! The folders that a prompt belongs to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use db::{FileKind, Ignored, Snapshot};

use crate::binding::{PartialSet, name_without_extension};
use crate::config::CONFIG_NAME;

const MANIFESTS: &[&str] = &[
    "package.json",
    "deno.json",
    "go.mod",
    "pyproject.toml",
    "requirements.txt",
    "pubspec.yaml",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
];

pub(super) struct Folders {
    /// The folder that the program loads, if its name shows that. Else that of the file.
    pub(super) prompts: PathBuf,
    /// Where else partials may be, when no name shows which folder the program loads.
    beyond: Option<PathBuf>,
    /// Where the program's source is: in the package, or else in the repository around it.
    pub(super) projects: Arc<[PathBuf]>,
}

impl Folders {
    pub(super) fn around(snapshot: &Snapshot, file: &Path) -> Arc<Folders> {
        let folder = file.parent().unwrap_or(file);
        snapshot.remember(folder, Folders::find)
    }

    fn find(snapshot: &Snapshot, folder: &Path) -> Folders {
        let has =
            |folder: &Path, name: &str| snapshot.kind(&folder.join(name)) != FileKind::Missing;
        let repository = folder.ancestors().find(|it| has(it, ".git"));
        let within = |top| folder.ancestors().take_while(move |it| is_within(it, top));
        let is_package = |it: &&Path| MANIFESTS.iter().any(|name| has(it, name));
        let package = within(repository)
            .find(is_package)
            .or_else(|| within(repository).find(|it| has(it, CONFIG_NAME)));
        let project = package.or(repository);
        let named = within(project).find(|it| it.ends_with("prompts"));

        let guess = || named.and_then(Path::parent).unwrap_or(folder);
        // A manifest or config inside the folder of prompts says nothing of where the source is.
        let nearest = project.filter(|it| Some(*it) != named || Some(*it) == repository);
        let mut projects = vec![nearest.unwrap_or_else(guess).to_owned()];
        projects.extend(repository.filter(|it| *it != projects[0]).map(Path::to_owned));
        Folders {
            prompts: named.unwrap_or(folder).to_owned(),
            beyond: project.filter(|it| named.is_none() && *it != folder).map(Path::to_owned),
            projects: projects.into(),
        }
    }

    /// Holds every prompt that can call a partial of these folders.
    pub(super) fn widest(&self) -> &Path {
        self.beyond.as_ref().unwrap_or(&self.prompts)
    }

    pub(super) fn add_partials(&self, partials: &mut PartialSet) {
        // In the folders that a config names, a partial needs no underscore.
        partials.naming = match partials.folders.is_empty() {
            true => partial_name,
            false => |path| partial_name(path).or_else(|| name_without_extension(path)),
        };
        if !self.prompts.ends_with("prompts") {
            partials.ignored = Ignored::Skip;
        }
        let own = [&self.prompts].into_iter().chain(&self.beyond);
        partials.folders = partials.folders.iter().chain(own).cloned().collect();
    }
}

fn is_within(folder: &Path, top: Option<&Path>) -> bool {
    top.is_none_or(|top| folder.starts_with(top))
}

/// `_name.prompt` is the partial `name`, whichever folder it is in.
pub(super) fn partial_name(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_str()?.strip_prefix('_')?.strip_suffix(".prompt")?.to_owned())
}
