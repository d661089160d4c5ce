//! What the server and the command line ask of a [`Snapshot`](crate::Snapshot). No feature knows a syntax or a host.

mod callers;
mod check;
mod completion;
mod hover;
mod render;
mod run;

pub use self::completion::{Completion, CompletionKind};
pub use self::hover::Hover;
pub use self::render::{Data, RenderFailure};
