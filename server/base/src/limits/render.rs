//! Bounds on previews, generated data and token counts.

use super::MAX_NESTING;

/// The probes inside each other in a `handlebars-rust` render. Blocks add up over partials, and
/// every `else if` is a level.
pub const MAX_OPEN_PROBES: usize = 25 * MAX_NESTING;
/// The digits that a Python format may ask for. Rust's formatter takes no more.
pub const MAX_FORMAT_PRECISION: usize = 60_000;
/// A longer example in a schema is no help in a preview, and would be copied with each use of its
/// field.
pub const MAX_EXAMPLE_BYTES: usize = 16 << 10;
/// The callers and samples that the preview of a partial tries. Each try is a render, and the user
/// is waiting.
pub const MAX_PARTIAL_PREVIEW_TRIES: usize = 16;
/// How deep generated data goes.
pub const MAX_GENERATED_DEPTH: usize = 12;
/// Generated data gets shallower until it is about this small, so that no field starves the later
/// ones.
pub const MAX_GENERATED_BYTES: usize = 64 << 10;
/// The tokens in the rest of a longer text are estimated from its start.
pub const MAX_TOKENIZED_BYTES: usize = 1 << 20;
/// The most items that a generated list gets, whatever index a template reads.
pub const MAX_GENERATED_ITEMS: usize = 128;
/// How deep the shape of undeclared data is guessed.
pub const MAX_GUESSED_DEPTH: usize = 32;
/// The rounds of guessing what sort each undeclared value is. Each carries a sort one step further
/// along a chain such as `a < b` and `b < c`.
pub const MAX_GUESSING_ROUNDS: usize = 4;
