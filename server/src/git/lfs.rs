//! The files that Git LFS keeps. A commit has only a pointer with their hash.

use std::io;
use std::path::Path;

use base::limits::MAX_FILE_BYTES;
use db::Disk;
use sha2::{Digest, Sha256};

use super::command::{output, path_from};
use crate::disk::RealDisk;

const SHA256_DIGITS: usize = 64;

/// What `stored` points to, if it is a pointer that a checkout here would replace.
pub(super) fn content(
    root: &Path,
    stored: &[u8],
    working: Option<&[u8]>,
) -> Option<io::Result<Vec<u8>>> {
    let hash = hash_in(stored)?;
    if working.is_some_and(|it| hash_in(it).is_some()) {
        return None;
    }
    // A file over the limit is not read whole, and so is refused on both sides.
    let is_same =
        |it: &&[u8]| it.len() > MAX_FILE_BYTES || format!("{:x}", Sha256::digest(it)) == hash;
    let found = working.filter(is_same).map(<[u8]>::to_vec).or_else(|| downloaded(root, hash));
    let missing = "Git LFS has not downloaded it\nRun `git lfs fetch` with that revision.\n";
    found.map(Ok).or_else(|| working.map(|_| Err(io::Error::other(missing))))
}

fn hash_in(pointer: &[u8]) -> Option<&str> {
    let lines = str::from_utf8(pointer.strip_prefix(b"version https://git-lfs.")?).ok()?;
    let hash = lines.lines().find_map(|line| line.strip_prefix("oid sha256:"))?;
    (hash.len() == SHA256_DIGITS && hash.bytes().all(|it| it.is_ascii_hexdigit())).then_some(hash)
}

fn downloaded(root: &Path, hash: &str) -> Option<Vec<u8>> {
    let git = output(root, &["rev-parse", "--git-common-dir"]).ok()?;
    let objects = root.join(path_from(git.trim_ascii_end())).join("lfs/objects");
    RealDisk.read(&objects.join(&hash[..2]).join(&hash[2..4]).join(hash)).ok()
}
