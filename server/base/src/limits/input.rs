//! Bounds on reading templates, globs and folders.

use super::MAX_PARSE_STEPS;

/// The refused marks that are reported in a format string. Each may look ahead for its partner.
pub const MAX_STRAY_MARKS: usize = 100;
/// The text that all of them together may search, so that a long text reports fewer.
pub const MAX_STRAY_SEARCH_BYTES: usize = 2_000_000;
/// How far a refused brace looks ahead for its partner.
pub const MAX_BRACE_GROUP_BYTES: usize = 50_000;
/// How much may follow the name inside a placeholder, where other braces are text.
pub const MAX_FORMAT_SPEC_BYTES: usize = 60;
/// `globset` panics on a glob whose regular expression is too large.
pub const MAX_GLOB_BYTES: usize = 4096;
/// The `{…}` groups in a glob. `globset` panics on a regular expression that is too deep.
pub const MAX_GLOB_GROUPS: usize = 50;
/// The bytes inside the tags of one template. A long path is one step for the parser, but many for
/// a lowering.
pub const MAX_TAG_BYTES: usize = 2 * MAX_PARSE_STEPS;
/// How often one listing follows links to the same folder. Folders that all link to each other
/// have more paths than it could ever list.
pub const MAX_LINK_VISITS: usize = 64;
/// The links that one path in a Git revision may pass through. Linux allows as many.
pub const MAX_LINKS_IN_PATH: usize = 40;
/// The strings of one data file for which `init` writes an entry.
pub const MAX_PROPOSED_STRINGS: usize = 500;
/// The items of one list in a data file for which `init` writes an entry.
pub const MAX_PROPOSED_ITEMS: usize = 100;
