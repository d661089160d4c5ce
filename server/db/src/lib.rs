//! Files, folders and open buffers as inputs, and a cache of what is computed from them.
//!
//! Nothing here knows what a template is.

mod disk;
mod folders;
mod gitignore;
mod memory;
mod snapshot;
mod workspace;

pub use crate::disk::{Child, Disk, FileKind, Question};
pub use crate::folders::{Ignored, Unlistable};
pub use crate::memory::MemoryDisk;
pub use crate::snapshot::{Contrast, SUBSTITUTE, Snapshot, in_parallel, side_by_side};
pub use crate::workspace::Workspace;
