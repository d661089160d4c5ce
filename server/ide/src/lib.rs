//! The editor features, as functions of a snapshot. None of them knows LSP, a syntax or a host.
//!
//! A feature works on one template, in that template's own offsets. `edge` finds the template at a
//! place in a file, and translates the answer back.

mod branches;
mod calls;
mod completion;
mod cursor;
mod edge;
mod extract;
mod guesses;
mod highlights;
mod hover;
mod navigation;
mod occurrences;
mod placeholders;
mod quick_fixes;
mod rename;
mod settings;
mod signature;
mod status;
mod structure;
mod token_counts;
mod values;

pub use self::calls::{complete_at_call, forgotten_values, marks_at_calls};
pub use self::cursor::is_ours;
pub use self::edge::{
    complete, definitions, folds, highlights, hover, references, related_spans, renamable,
    sections, signature, token_parts, token_totals,
};
pub use self::extract::{Extraction, extract_partial};
pub use self::highlights::Highlight;
pub use self::placeholders::{Placeholder, placeholders};
pub use self::quick_fixes::quick_fixes;
pub use self::rename::{Rename, name_to_rename, rename};
pub use self::signature::Signature;
pub use self::status::{FileRole, Status, file_role, nearest_template, previewed_template, status};
pub use self::structure::{Fold, Section};
pub use self::token_counts::TokenCount;
