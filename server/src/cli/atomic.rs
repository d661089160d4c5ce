//! Writes files so that a failure loses neither the old text nor who may read it.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use tempfile::{Builder, NamedTempFile};

/// Replaces the text of a file that still holds `old`. Its links, its owner and its mode stay.
pub(super) fn replace(path: &Path, old: &[u8], new: &str) -> anyhow::Result<()> {
    let real = path.canonicalize()?;
    let metadata = fs::metadata(&real)?;
    ensure!(!metadata.permissions().readonly(), "it is read-only");
    let mut draft = NamedTempFile::new_in(folder_of(&real))?;
    draft.write_all(new.as_bytes())?;
    let can_take_its_place = copy_identity(&metadata, draft.as_file());
    draft.as_file().sync_all()?;
    ensure!(fs::read(&real)? == old, "it has changed since it was read");
    if can_take_its_place {
        draft.persist(&real)?;
        return Ok(());
    }

    // The draft stays on disk meanwhile, so a whole text outlasts even a crash.
    let mut file = File::options().write(true).open(&real)?;
    let Err(cause) = overwrite(&mut file, new.as_bytes()) else { return Ok(()) };
    if overwrite(&mut file, old).is_ok() {
        return Err(cause.into());
    }
    let (_, kept) = draft.keep()?;
    Err(cause).with_context(|| format!("it is damaged, and its new text is in {}", kept.display()))
}

/// Gives `draft` the owner and mode of a file. False if it still cannot pass for that file.
#[cfg(unix)]
fn copy_identity(file: &Metadata, draft: &File) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};

    // Any other hard link would keep the old text.
    file.nlink() == 1
        && fchown(draft, Some(file.uid()), Some(file.gid())).is_ok()
        && draft.set_permissions(file.permissions()).is_ok()
}

/// Here the standard library tells neither the owner nor the number of hard links.
#[cfg(not(unix))]
fn copy_identity(_: &Metadata, _: &File) -> bool {
    false
}

/// Cuts the file last, so that on a full disk the old text still has its room.
fn overwrite(file: &mut File, text: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(text)?;
    file.set_len(text.len() as u64)?;
    file.sync_all()
}

/// Makes a file where there is none.
pub(super) fn create(path: &Path, text: &str) -> anyhow::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    // A plain temporary file would be readable by its owner alone.
    let mut draft = Builder::new().make_in(folder_of(path), |it| File::create_new(it))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(path)?;
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}
