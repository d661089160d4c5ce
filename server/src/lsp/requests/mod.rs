//! One function for each request: convert in, call the analysis, convert out.
//!
//! A new one also needs its method in `backend.rs` and its capability in `capabilities.rs`.

mod code_action;
mod completion;
mod execute_command;
mod hover;
mod semantic_tokens;
mod token_counts;

pub(super) use self::code_action::code_action;
pub(super) use self::completion::completion;
pub(super) use self::execute_command::{COMMANDS, execute_command};
pub(super) use self::hover::hover;
pub(super) use self::semantic_tokens::{semantic_tokens, token_legend};
pub(super) use self::token_counts::{code_lens, inlay_hint};
