//! Makes data for a preview from a context's type and from what a template reads.

pub mod assignment;
pub mod branches;
pub mod generate;
pub mod merge;
pub mod usage;
