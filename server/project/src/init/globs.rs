//! Covers a set of files with few globs.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use base::paths;

use super::{Project, extension_of, folder_of, name_of, pattern, relative};

#[derive(Default)]
pub(super) struct Globs {
    pub(super) files: Vec<String>,
    pub(super) exclude: BTreeSet<String>,
}

/// A longer list of exceptions is harder to read than more globs.
const MOST_EXCEPTIONS: usize = 3;

impl Globs {
    /// Globs that match `wanted` and no other file of the project.
    pub(super) fn covering(project: &Project<'_>, wanted: &[&Path]) -> Globs {
        let mut by_extension: BTreeMap<&str, Vec<&Path>> = BTreeMap::new();
        for path in wanted {
            by_extension.entry(extension_of(path)).or_default().push(path);
        }
        let mut globs = Globs::default();
        for (extension, paths) in by_extension {
            globs.cover(project, project.root, extension, &paths);
        }
        globs.files.sort();
        globs
    }

    /// Excludes the files in `folder` that are not wanted, by the folder or extension if it can.
    pub(super) fn shut_out(
        &mut self,
        project: &Project<'_>,
        folder: &Path,
        is_wanted: impl Fn(&Path) -> bool,
    ) {
        let files = project.files_in(folder).iter().map(|path| &**path);
        let files = files.filter(|path| !paths::is_clutter(path));
        let (wanted, others): (Vec<&Path>, Vec<&Path>) = files.partition(|path| is_wanted(path));
        let extensions: HashSet<&str> = wanted.iter().map(|path| extension_of(path)).collect();
        let folders: HashSet<&Path> = wanted.iter().flat_map(|path| path.ancestors()).collect();
        self.exclude.extend(others.into_iter().map(|path| {
            let widest =
                path.ancestors().take_while(|it| !folders.contains(it) && *it != folder).last();
            match (widest.unwrap_or(path), extension_of(path)) {
                (widest, extension)
                    if widest != path || extension.is_empty() || extensions.contains(extension) =>
                {
                    literal(project, widest)
                }
                (_, extension) => wildcard(project, folder, "**/*", extension),
            }
        }));
    }

    fn cover(&mut self, project: &Project<'_>, folder: &Path, extension: &str, wanted: &[&Path]) {
        let mut own = Vec::new();
        let mut below: BTreeMap<&Path, Vec<&Path>> = BTreeMap::new();
        for &path in wanted {
            match path.ancestors().skip(1).find(|it| it.parent() == Some(folder)) {
                Some(child) => below.entry(child).or_default().push(path),
                None => own.push(path),
            }
        }
        // From the root, `**` would take in whatever the project gains later.
        let is_fork = below.len() + usize::from(!own.is_empty()) > 1 && folder != project.root;
        if is_fork && self.try_glob(project, folder, "**/*", extension, wanted) {
            return;
        }
        let may_grow = own.len() > 1 || pattern!("prompt|template").is_match(name_of(folder));
        let is_covered =
            own.is_empty() || may_grow && self.try_glob(project, folder, "*", extension, &own);
        if !is_covered {
            self.files.extend(own.iter().map(|path| literal(project, path)));
        }
        for (child, wanted) in below {
            self.cover(project, child, extension, &wanted);
        }
    }

    fn try_glob(
        &mut self,
        project: &Project<'_>,
        folder: &Path,
        stars: &str,
        extension: &str,
        wanted: &[&Path],
    ) -> bool {
        let wanted: HashSet<&Path> = wanted.iter().copied().collect();
        let matched = project.files_in(folder).iter().filter(|path| {
            name_of(path).strip_suffix(extension).is_some_and(|stem| stem.ends_with('.'))
                && (stars != "*" || folder_of(path) == folder)
        });
        let others = matched.filter(|path| !wanted.contains(path.as_path()));
        let others = Vec::from_iter(others.take(MOST_EXCEPTIONS + 1));
        let fits = others.len() <= MOST_EXCEPTIONS.min(wanted.len() / 2);
        if fits {
            self.files.push(wildcard(project, folder, stars, extension));
            self.exclude.extend(others.iter().map(|path| literal(project, path)));
        }
        fits
    }
}

/// The glob that matches just this path.
pub(super) fn literal(project: &Project<'_>, path: &Path) -> String {
    escape(&relative(project.root, path))
}

fn wildcard(project: &Project<'_>, folder: &Path, stars: &str, extension: &str) -> String {
    let slash = if folder == project.root { "" } else { "/" };
    format!("{}{slash}{stars}.{}", literal(project, folder), escape(extension))
}

fn escape(text: &str) -> String {
    globset::escape(text).replace('\\', r"[\]")
}
