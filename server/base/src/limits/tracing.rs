//! The bounds of tracing. Past any of them a value is unknown, which costs findings but makes none.

/// How often the search goes on from the leads that it has found, and so how many wrappers it follows.
pub const MAX_SEARCH_ROUNDS: usize = 20;
/// The same for a string that may never be rendered, on its way to a model.
pub const MAX_ROUNDS_FOR_SUSPECTS: usize = 3;
/// The keys that lead to a value in a data file.
pub const MAX_DATA_KEYS: usize = 16;
/// How many wrappers are followed outwards from an engine while nothing is known of the template's text.
pub const MAX_BLIND_HOPS: usize = 2;
/// The outer ones among such wrappers that are followed in one project.
pub const MAX_LONG_SHOTS: usize = 8;
/// A name that more files mention is followed only in its own folder.
pub const MAX_FILES_PER_LEAD: usize = 3000;
/// The files that are searched for code that adds a name which a call seems to lack.
pub const MAX_FILES_PER_MISSING_NAME: usize = 100;
/// A name that more files declare is common, as `run` is.
pub const MAX_NAMESAKES: usize = 2;
/// A common name that more files mention is followed only in those that name its class or module.
pub const MAX_FILES_PER_COMMON_LEAD: usize = 20;
/// A trace that reads more files is not repeated for each key, but estimated until a pause.
pub const MAX_FILES_TRACED_PER_KEY: usize = 32;
/// The work that evaluating one function may take, with all that it calls.
pub const MAX_STEPS_PER_FUNCTION: usize = 200_000;
/// The work that evaluating all functions once may take.
pub const MAX_STEPS_PER_ROUND: usize = 20_000_000;
/// The work after which the search follows no further lead.
pub const MAX_STEPS_PER_SEARCH: usize = 4_000_000;
/// The work that working out one value may take.
pub const MAX_STEPS_PER_VALUE: usize = 5_000;
/// The work that finding the type of one passed value may take. Past that, it nearly always comes from a model's answer.
pub const MAX_STEPS_PER_TYPE: usize = 2_000;
/// The work that is still granted for a value in a function in which others have taken too much.
pub const MIN_STEPS_PER_VALUE: usize = 100;
/// The calls that are followed into one another.
pub const MAX_CALL_DEPTH: usize = 12;
/// The calls and waiting values that are worked out inside one another.
pub const MAX_TRACE_DEPTH: usize = 400;
/// The things that one value can be.
pub const MAX_ALTERNATIVES: usize = 64;
/// The instances of one class for each of which a method is evaluated, although it reads no field of the first.
pub const MAX_ALIKE_INSTANCES: usize = 8;
/// The items for which a loop is run one by one. A loop inside it gets a quarter of that.
pub const MAX_UNROLLED_ITEMS: usize = 512;
/// How deep the maps and lists inside a passed value are described.
pub const MAX_VALUE_DEPTH: usize = 5;
/// The generations of subclasses that are searched for a field.
pub const MAX_GENERATIONS: usize = 12;
/// The folders that Python's `path.parents` has.
pub const MAX_PARENT_FOLDERS: usize = 12;
/// A longer dotted name is no library's, and comes from a loop that reads a member of a member.
pub const MAX_DOTTED_NAME_BYTES: usize = 200;
/// The latest renders among which a step of `replace` looks for the one that it goes on with.
pub const MAX_RECENT_EVENTS: usize = 512;
/// The strings and unknown values of which one text is made.
pub const MAX_TEXT_PIECES: usize = 2_000;
pub const MAX_TRACED_TEXT_BYTES: usize = 256 << 10;
/// A large source file whose lines are this long on average is a bundle, and is not read.
pub const MAX_SOURCE_LINE_BYTES: usize = 500;
/// The calls of one template that are each checked by themselves. The others count only together.
pub const MAX_CALLS_CHECKED_ALONE: usize = 64;
