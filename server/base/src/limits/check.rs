//! Bounds on the work of one check. Past most of them it only gets less precise.

/// A longer name gets no suggestion: nobody types it by hand, and comparing it is quadratic.
pub const MAX_COMPARED_NAME_BYTES: usize = 100;
/// The nearest Go variables that are compared with an undefined one.
pub const MAX_COMPARED_VARIABLES: usize = 20;
/// The values that one `and` or `or` of Go guards. A condition with more is not written by hand.
pub const MAX_GUARDS_OF_CALL: usize = 64;
/// A longer layout for Go's `Format` is not checked.
pub const MAX_TIME_LAYOUT_BYTES: usize = 100;
/// The definitions in a template that each unknown name is compared with.
pub const MAX_COMPARED_NAMES: usize = 500;
/// The guards that a Go variable remembers, so that a chain of assignments stays cheap.
pub const MAX_GUARDS_OF_VARIABLE: usize = 16;
/// How deep the checker follows Jinja values inside each other. No real one is deeper, and dropping
/// one recurses.
pub const MAX_LITERAL_DEPTH: usize = 8;
/// The values that one Jinja condition guards. Each step of a longer condition would copy them all.
pub const MAX_GUARDS_OF_CONDITION: usize = 32;
/// The check of a CueLoop prompt puts a stand-in for a longer value, since many uses of it would
/// make the text huge.
pub const MAX_DRAFT_VALUE_BYTES: usize = 200;
/// The Loop records that are ranked. Each is compared with each other one.
pub const MAX_RANKED_RECORDS: usize = 300;
/// The rounds of `--fix`. One fix can uncover another, but two must not undo each other for ever.
pub const MAX_FIX_ROUNDS: usize = 10;
/// More threads take longer to start than they save.
pub const MAX_THREADS: usize = 8;
/// After this many comparisons in one check, unknown names are reported without a suggestion.
pub const MAX_NAME_COMPARISONS: usize = 300_000;
/// The guards that hold at one place. No real template has more, and each lookup reads them all.
pub const MAX_ASSUMED_GUARDS: usize = 500;
/// How often one call of a partial is followed under conditions. Their combinations can be
/// countless even though each render is short.
pub const MAX_CONDITIONAL_VISITS: usize = 32;
/// The steps in the path of a value. No real context is deeper, and longer paths would make a long
/// chain of names quadratic.
pub const MAX_PATH_STEPS: usize = 32;
/// Longer text in braces is not taken for a tag of another syntax.
pub const MAX_FOREIGN_TAG_BYTES: usize = 200;
/// The braces that are searched for tags of another syntax. A text with more is data, and its start
/// is evidence enough.
pub const MAX_SEARCHED_BRACES: usize = 100_000;
/// A condition on a value that can be more things than this is taken to go either way.
pub const MAX_FORECAST_VALUES: usize = 16;
/// A condition on a longer text is taken to go either way.
pub const MAX_FORECAST_BYTES: usize = 100;
