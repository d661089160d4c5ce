//! Reads the file that `--data` names.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail};
use base::finding::Finding;
use base::limits::MAX_FILE_BYTES;
use base::source::Source;
use db::Snapshot;

use super::paths;

/// The inner error is a mistake in a regular file, which is shown with its place.
pub(super) fn read(
    snapshot: &Snapshot,
    given: &Path,
) -> anyhow::Result<Result<Arc<Source>, Finding>> {
    let path = paths::existing(given)?;
    Ok(if path.is_file() { snapshot.source(&path) } else { Ok(read_pipe(&path)?) })
}

/// A snapshot reads only regular files, but the user may name `/dev/stdin` or `<(…)`.
fn read_pipe(path: &Path) -> anyhow::Result<Arc<Source>> {
    let cannot_read = || format!("cannot read {}", paths::quoted(path));
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|pipe| pipe.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .with_context(cannot_read)?;
    if bytes.len() > MAX_FILE_BYTES {
        bail!("{} is over the limit of {} MiB", paths::quoted(path), MAX_FILE_BYTES >> 20);
    }
    Ok(Source::new(path, String::from_utf8(bytes).with_context(cannot_read)?))
}
