//! The functions from facts to findings that all syntaxes share.

pub mod arguments;
pub mod examples;
pub mod foreign_placeholder;
pub mod impossible_comparison;
pub mod max_tokens;
pub mod missing_required;
pub mod unknown_name;
pub mod values;
