//! The content of a committed file, as a checkout would write it.

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::limits::MAX_FILE_BYTES;
use db::Disk;
use sha1::Sha1;
use sha2::{Digest, Sha256};

use super::command::{Batch, path_from};
use super::lfs;
use super::line_ends::{LineEnds, to_lf};
use super::repository::Repository;
use crate::disk::RealDisk;

const SHA1_DIGITS: usize = 40;

/// The objects of one repository.
pub(super) struct Blobs {
    root: PathBuf,
    objects: Batch,
    line_ends: LineEnds,
}

#[derive(Clone)]
pub(super) struct Blob {
    blobs: Arc<Blobs>,
    id: Box<str>,
}

impl Blobs {
    pub(super) fn new(repository: &Repository) -> Blobs {
        let root = repository.root().to_owned();
        let objects = Batch::new(&root, &["cat-file", "--batch"]);
        Blobs { root, objects, line_ends: LineEnds::new(repository) }
    }
}

impl Blob {
    pub(super) fn new(blobs: &Arc<Blobs>, id: &str) -> Blob {
        Blob { blobs: Arc::clone(blobs), id: id.into() }
    }

    /// The bytes that the file at `path` would have.
    pub(super) fn checked_out(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Blobs { root, line_ends, .. } = &*self.blobs;
        // Most files have not changed, and hashing one is much quicker than asking Git for it.
        let working = match RealDisk.read(path) {
            Ok(bytes) if self.holds(&bytes) => return Ok(bytes),
            Ok(bytes)
                if to_lf(&bytes).is_some_and(|it| self.holds(&it))
                    && line_ends.are_converted(path)? =>
            {
                return Ok(bytes);
            }
            other => other.ok(),
        };
        let stored = self.stored()?;
        match lfs::content(root, &stored, working.as_deref()) {
            Some(content) => content,
            None => line_ends.restore(path, stored, working.as_deref()),
        }
    }

    pub(super) fn link_target(&self, path: &Path) -> io::Result<PathBuf> {
        match path.read_link() {
            Ok(target) if self.holds(target.as_os_str().as_encoded_bytes()) => Ok(target),
            _ => Ok(path_from(&self.stored()?)),
        }
    }

    fn holds(&self, bytes: &[u8]) -> bool {
        let header = format!("blob {}\0", bytes.len());
        let id = match self.id.len() {
            SHA1_DIGITS => {
                format!("{:x}", Sha1::new_with_prefix(header).chain_update(bytes).finalize())
            }
            _ => format!("{:x}", Sha256::new_with_prefix(header).chain_update(bytes).finalize()),
        };
        id == *self.id
    }

    fn stored(&self) -> io::Result<Vec<u8>> {
        self.blobs.objects.ask(format!("{}\n", self.id).as_bytes(), |answer| {
            // It is `ID blob SIZE`, the content and a line break. Else the object is missing.
            let mut header = String::new();
            answer.read_line(&mut header)?;
            let size = header.split_whitespace().nth(2).and_then(|it| it.parse::<u64>().ok());
            let size = size.ok_or_else(|| {
                io::Error::other(
                    "this clone lacks its content\n\
                     A partial clone gets it when you run `git diff` with that revision.\n",
                )
            })?;
            let mut bytes = vec![0; size.min(MAX_FILE_BYTES as u64 + 1) as usize];
            answer.read_exact(&mut bytes)?;
            io::copy(&mut answer.take(size + 1 - bytes.len() as u64), &mut io::sink())?;
            Ok(bytes)
        })
    }
}
