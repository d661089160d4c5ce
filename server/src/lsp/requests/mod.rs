//! One function for each request: convert in, call the analysis, convert out.
//!
//! A new one also needs its method in `backend.rs` and its capability in `capabilities.rs`.

mod code_action;
mod completion;
mod diff;
mod execute_command;
mod hover;
mod navigation;
mod placeholders;
mod preview;
mod refactorings;
mod rename;
mod semantic_tokens;
mod signature_help;
mod status;
mod structure;
mod token_counts;

pub(super) use self::code_action::{ACTION_KINDS, code_action};
pub(super) use self::completion::completion;
pub(super) use self::execute_command::{
    COMMANDS, chosen_sample, execute_command, follows_each_key, reads_git,
};
pub(super) use self::hover::hover;
pub(super) use self::navigation::{definition, document_highlight, references};
pub(super) use self::rename::{prepare_rename, rename};
pub(super) use self::semantic_tokens::{semantic_tokens, token_legend};
pub(super) use self::signature_help::signature_help;
pub(super) use self::structure::{document_symbols, folding_ranges};
pub(super) use self::token_counts::{code_lens, inlay_hint};
