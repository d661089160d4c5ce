//! The analysis behind prompt-lsp: text in, findings and previews out.
//!
//! It knows no protocol and opens no file, so the server and the command line cannot disagree.

mod checker;
mod config;
mod context;
mod data;
mod disk;
mod embedding;
mod features;
mod finding;
mod host;
mod init;
mod label;
mod limits;
mod line_index;
mod markdown;
mod output;
mod paths;
mod rules;
mod setup;
mod source;
mod suggest;
mod suppression;
mod syntax;
mod tokens;
mod types;
mod workspace;

pub use crate::config::CONFIG_NAME;
pub use crate::disk::{Disk, Entry, Ignored, Listing};
pub use crate::features::{
    Completion, CompletionKind, Data, Diagnosis, EntrySurvey, Fold, Highlight, Hover, Profile,
    Rename, RenderFailure, Section, Signature, Status, Survey, TokenCount,
};
pub use crate::finding::{Edit, Finding, Fix, Severity, Target};
pub use crate::host::loop_records::{
    LOOP_STATE_NAME, LoopSelection, LoopTemplate, is_record as is_loop_record, loop_record_path,
};
pub use crate::init::{Choice, Proposal};
pub use crate::limits::{MAX_FILE_BYTES, STACK_BYTES};
pub use crate::line_index::{Columns, LineIndex, Position};
pub use crate::output::{Message, Region, RegionKind, RenderError, Rendered};
pub use crate::paths::is_dotenv;
pub use crate::rules::Rule;
pub use crate::setup::Note;
pub use crate::source::{Location, Source, Span};
pub use crate::tokens::{TOKENIZER_NOTE, Tokens};
pub use crate::workspace::{SUBSTITUTE, Snapshot, Workspace};
