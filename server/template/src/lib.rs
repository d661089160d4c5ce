//! What all template languages share: parsing by a grammar, the one checker, and rendered output.
//!
//! Nothing here knows a config, a host or any one language. What the checker needs of the world,
//! it asks of an [`Environment`](checker::Environment).

pub mod assist;
pub mod checker;
pub mod comments;
pub mod label;
pub mod lowering;
pub mod notation;
pub mod operand;
pub mod options;
pub mod output;
pub mod parse;
pub mod rules;
pub mod sample;
pub mod suppression;
pub mod symbol;
pub mod syntax;
pub mod tokens;
pub mod trail;
