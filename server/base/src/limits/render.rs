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
/// The work of the search for samples that show every branch. A render costs about one unit for
/// each byte that it reads and prints.
pub const MAX_BRANCH_SEARCH_WORK: usize = 32 << 20;
/// The changes that are tried for one branch before the search turns to the others.
pub const MAX_QUICK_TRIES: usize = 32;
/// The part of the work that may go into the branches which those have not reached.
pub const MAX_BLIND_SEARCH_WORK: usize = 6 << 20;
/// The declared samples that this search starts from.
pub const MAX_BRANCH_SEARCH_STARTS: usize = 32;
/// The failures of a render, one after the other, that it tries to get past.
pub const MAX_SAMPLE_REPAIRS: usize = 8;
/// The values, and the literals, that it tries for one condition.
pub const MAX_CLUES: usize = 24;
/// The longest text that it makes to pass a test of length.
pub const MAX_GENERATED_TEXT: usize = 20_000;
/// Past this many samples for branches, the rest are combined into as few as possible.
pub const MAX_SEPARATE_BRANCH_SAMPLES: usize = 12;
/// How much of a value the name of such a sample quotes.
pub const MAX_CHARS_OF_VALUE_IN_NAME: usize = 32;
