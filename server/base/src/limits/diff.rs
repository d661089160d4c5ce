//! Bounds on comparing the prompts of two revisions.

use std::time::Duration;

/// The search for the shortest difference between two texts. After that, a longer one will do.
pub const MAX_DIFF_TIME: Duration = Duration::from_secs(2);
/// The changed lines that are searched at once for each one's other version.
pub const MAX_PAIRED_LINES: usize = 200;
/// The pairs of things that are scored, such as each removed prompt with each new one.
pub const MAX_SCORED_PAIRS: usize = 250_000;
/// The changed calls of one prompt that are rendered, each with every sample.
pub const MAX_COMPARED_CALLS: usize = 8;
/// How deep in a call's values its constants are compared.
pub const MAX_CONSTANT_DEPTH: usize = 3;
/// GitHub takes 65,536 characters in a comment. The rest is left for the user's own words.
pub const MAX_MARKDOWN_BYTES: usize = 60_000;
/// The text on each side of a finding by which it is told from others like it.
pub const MAX_CONTEXT_BYTES: usize = 200;
/// The text around a finding that must have come along, if it has moved to a changed line of another file.
pub const LEAST_MOVED_CONTEXT_BYTES: usize = 32;
/// The samples that each side of a prompt gets for its edited tags.
pub const MAX_PROBES: usize = 64;
/// The edited branches of one template that are tested for whether a helper hides them.
pub const MAX_HIDDEN_BRANCHES: usize = 32;
