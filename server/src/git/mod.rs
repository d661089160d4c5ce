//! Reads a Git revision as a [`db::Disk`], with no checkout.
//!
//! It asks Git's plumbing, which reads every kind of repository that the user's Git can write. No
//! command here compares or converts a file, since Git would run the repository's filters for that.

mod blobs;
mod command;
mod disk;
mod lfs;
mod line_ends;
mod repository;
#[cfg(all(test, unix))]
mod tests;
mod tree;

pub(crate) use self::disk::RevisionDisk;
pub(crate) use self::repository::{Range, Repository};
