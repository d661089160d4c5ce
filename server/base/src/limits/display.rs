//! Bounds on how much a message or a terminal shows.

/// The known names that a message about an unknown one lists.
pub const MAX_LISTED_NAMES: usize = 14;
/// The tokens of a tag that a message repeats.
pub const MAX_QUOTED_TOKENS: usize = 8;
/// How much of a tag a syntax error repeats.
pub const MAX_EXCERPT_BYTES: usize = 80;
/// How much of a value or a line a message quotes.
pub const MAX_QUOTE_BYTES: usize = 60;
/// The placeholders that a message about leftover braces lists.
pub const MAX_LISTED_PLACEHOLDERS: usize = 10;
/// The findings that are listed as the reason why `--fix` changed nothing.
pub const MAX_LISTED_OBSTACLES: usize = 5;
/// How much a terminal shows of a finding's span, and of the line on each side of it.
pub const MAX_SNIPPET_CHARS: usize = 60;
/// How much a terminal shows of a message, which may quote a name of any length.
pub const MAX_MESSAGE_CHARS: usize = 600;
