//! Bounds that keep the answers to an editor quick and small.

/// The callers that completion in a partial asks. A few show what the partial can see.
pub const MAX_CALLERS_FOR_COMPLETION: usize = 8;
/// How much of a rendered text a hover shows.
pub const MAX_HOVER_PREVIEW: usize = 6000;
/// How much of a sample's value a hover shows.
pub const MAX_HOVER_VALUE: usize = 600;
/// The samples that a hover tries before it looks for those that show other branches.
pub const MAX_HOVER_SAMPLES: usize = 4;
/// The samples that it tries after that. Each try is a render, and the user is waiting.
pub const MAX_HOVER_TRIES: usize = 64;
/// In a template with more bytes in tags, fixes are not tried out. Each trial costs a parse, and a
/// request may need dozens.
pub const MAX_TAG_BYTES_FOR_TRIALS: usize = 30_000;
/// The length of a title in the outline of a file.
pub const MAX_OUTLINE_TITLE_CHARS: usize = 100;
/// How many requests may wait for their answer before a later answer has to wait for them.
pub const MAX_PENDING_REQUESTS: usize = 1024;
/// The findings that one request for code actions covers. No menu has room for more, and each costs
/// a parse.
pub const MAX_FINDINGS_WITH_ACTIONS: usize = 20;
/// The regions that a preview marks. Each costs the editor an element.
pub const MAX_PREVIEW_REGIONS: usize = 20_000;
/// The answers of the disk that are confirmed while a save is handled. This many take a millisecond
/// or two, and more would hold up the next key.
pub const MAX_CONFIRMED_AT_ONCE: usize = 1000;
/// The templates whose names completion offers. A large entry has shown its names long before this many.
pub const MAX_FILES_FOR_GUESSES: usize = 200;
