//! Writes files so that a reader sees the old text or the new one, never a part.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::ensure;
use tempfile::{Builder, NamedTempFile};

/// Replaces a file that still holds `old`. Links stay links.
pub(super) fn replace(path: &Path, old: &[u8], new: &str) -> anyhow::Result<()> {
    let real = path.canonicalize()?;
    let permissions = fs::metadata(&real)?.permissions();
    ensure!(!permissions.readonly(), "it is read-only");
    let mut draft = NamedTempFile::new_in(folder_of(&real))?;
    draft.write_all(new.as_bytes())?;
    draft.as_file().set_permissions(permissions)?;
    draft.as_file().sync_all()?;
    ensure!(fs::read(&real)? == old, "it has changed since it was read");
    draft.persist(&real)?;
    Ok(())
}

/// Makes a file where there is none.
pub(super) fn create(path: &Path, text: &str) -> anyhow::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    // A plain temporary file would be readable by its owner alone.
    let mut draft = Builder::new().make_in(folder_of(path), |it| fs::File::create_new(it))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(path)?;
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}
