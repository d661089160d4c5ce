//! The folder that is pulled into, and its files.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use base::limits::MAX_FILE_BYTES;
use db::Disk;

use crate::cli::atomic;
use crate::cli::paths::WorkingFolder;
use crate::disk::{RealDisk, absolute};

pub(super) struct Folder {
    pub(super) path: PathBuf,
    working: WorkingFolder,
}

/// A file as it was read.
pub(super) struct File {
    path: PathBuf,
    pub(super) name: String,
    /// `None` if there is no such file.
    pub(super) bytes: Option<Vec<u8>>,
}

impl Folder {
    /// The folder need not exist.
    pub(super) fn at(path: &Path) -> anyhow::Result<Folder> {
        let folder = Folder { path: absolute(path), working: WorkingFolder::current() };
        ensure!(!path.is_file(), "`{}` is not a folder", folder.name_of(&folder.path));
        Ok(folder)
    }

    pub(super) fn name_of(&self, path: &Path) -> String {
        self.working.relative(path)
    }

    /// Reads a file that may be written later, so it must not lie outside the folder.
    pub(super) fn file(&self, path: PathBuf) -> anyhow::Result<File> {
        let name = self.name_of(&path);
        if let Ok(home) = self.path.canonicalize() {
            let real = path.ancestors().find_map(|it| it.canonicalize().ok());
            let is_inside = real.is_some_and(|real| real.starts_with(home));
            ensure!(is_inside, "a link leads `{name}` out of the folder");
        }
        let bytes = match RealDisk.read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            read => Some(read.with_context(|| format!("cannot read `{name}`"))?),
        };
        let fits = bytes.as_ref().is_none_or(|bytes| bytes.len() <= MAX_FILE_BYTES);
        ensure!(fits, "`{name}` is over the limit of {MAX_FILE_BYTES} bytes");
        Ok(File { path, name, bytes })
    }
}

impl File {
    /// `None` if there is no such file, or it is not UTF-8.
    pub(super) fn text(&self) -> Option<&str> {
        str::from_utf8(self.bytes.as_deref()?).ok()
    }

    pub(super) fn write(&mut self, text: &str) -> anyhow::Result<()> {
        let written = match &self.bytes {
            Some(old) if old == text.as_bytes() => return Ok(()),
            Some(old) => atomic::replace(&self.path, old, text),
            None => atomic::create(&self.path, text),
        };
        written.with_context(|| format!("cannot write `{}`", self.name))?;
        self.bytes = Some(text.into());
        Ok(())
    }
}
