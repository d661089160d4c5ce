//! What the server and the command line ask of a [`Snapshot`](crate::Snapshot). No feature knows a syntax or a host.

mod callers;
mod check;
mod completion;
mod highlights;
mod hover;
mod render;
mod run;
mod status;
mod token_counts;

pub use self::completion::{Completion, CompletionKind};
pub use self::highlights::Highlight;
pub use self::hover::Hover;
pub use self::render::{Data, RenderFailure};
pub use self::status::Status;
pub use self::token_counts::TokenCount;
