//! The templates that the paths on a command line stand for.

use std::path::PathBuf;

use anyhow::Context;
use base::source::TemplateId;
use db::Snapshot;
use project::claims::discover;

use super::paths;

pub(super) struct Selection {
    /// The files and folders that were named with no key, as absolute paths.
    pub(super) whole: Vec<PathBuf>,
    /// Those files, and what a check has to do with in those folders. Sorted.
    pub(super) files: Vec<PathBuf>,
    /// The templates that were named with a key.
    pub(super) keyed: Vec<TemplateId>,
}

impl Selection {
    pub(super) fn of(snapshot: &Snapshot, arguments: &[PathBuf]) -> anyhow::Result<Selection> {
        let (mut whole, mut files, mut keyed) = (Vec::new(), Vec::new(), Vec::new());
        for given in arguments {
            if paths::file_and_key(given)?.key.is_some() {
                keyed.push(paths::template(snapshot, given)?);
                continue;
            }
            let path = paths::existing(given)?;
            if path.is_dir() {
                // A walk passes over what it cannot list, but this folder was asked for.
                path.read_dir().with_context(|| format!("cannot open {}", paths::quoted(given)))?;
                files.extend(discover(snapshot, &path));
            } else {
                files.push(path.clone());
            }
            whole.push(path);
        }
        files.sort_unstable();
        files.dedup();
        keyed.sort();
        keyed.dedup();
        Ok(Selection { whole, files, keyed })
    }

    /// Each file or folder that was named, with a key or without.
    pub(super) fn named_paths(&self) -> Vec<PathBuf> {
        self.whole.iter().cloned().chain(self.files_of_keyed()).collect()
    }

    /// The files that are checked in whole or in part.
    pub(super) fn involved_files(&self) -> Vec<PathBuf> {
        self.files.iter().cloned().chain(self.files_of_keyed()).collect()
    }

    fn files_of_keyed(&self) -> impl Iterator<Item = PathBuf> {
        self.keyed.iter().map(|template| template.file.to_path_buf())
    }
}
