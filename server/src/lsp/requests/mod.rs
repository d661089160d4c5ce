//! One function for each request: convert in, call the analysis, convert out.
//!
//! A new one also needs its method in `backend.rs` and its capability in `capabilities.rs`.

mod code_action;
mod completion;
mod hover;

pub(super) use self::code_action::code_action;
pub(super) use self::completion::completion;
pub(super) use self::hover::hover;
