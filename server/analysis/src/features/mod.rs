//! What the server and the command line ask of a [`Snapshot`](crate::Snapshot). No feature knows a syntax or a host.

mod branches;
mod callers;
mod check;
mod completion;
mod doctor;
mod highlights;
mod hover;
mod navigation;
mod occurrences;
mod partial_preview;
mod quick_fixes;
mod rename;
mod render;
mod run;
mod signature;
mod status;
mod structure;
mod token_counts;
mod unasked_fixes;
mod unchecked;

pub use self::completion::{Completion, CompletionKind};
pub use self::doctor::{Diagnosis, EntrySurvey, Profile, Survey};
pub use self::highlights::Highlight;
pub use self::hover::Hover;
pub use self::rename::Rename;
pub use self::render::{Data, RenderFailure};
pub use self::signature::Signature;
pub use self::status::Status;
pub use self::structure::{Fold, Section};
pub use self::token_counts::TokenCount;
