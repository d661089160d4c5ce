//! Files, folders and open buffers as inputs, and a cache of what is computed from them.
//!
//! Nothing here knows what a template is.

mod cache;
mod disk;
mod folders;
mod gitignore;
mod inputs;
mod memory;
mod reads;
mod snapshot;
mod workspace;

pub use crate::disk::{Child, Disk, FileKind, Question};
pub use crate::folders::{Ignored, Unlistable};
pub use crate::memory::MemoryDisk;
pub use crate::reads::in_parallel;
pub use crate::snapshot::{SUBSTITUTE, Snapshot};
pub use crate::workspace::Workspace;
