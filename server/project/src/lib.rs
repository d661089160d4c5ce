//! Decides which files hold templates and how each is rendered, and checks and renders them.
//!
//! Nothing here knows a cursor or a protocol. The modules are in order: each uses only those above it.

mod pattern;

pub mod config;

mod context;

mod prose;

pub mod binding;

pub mod hosts;

pub mod claims;

pub mod check;

pub mod render;

pub mod inventory;

pub mod diff;

pub mod doctor;

pub mod init;

pub use crate::check::check;
pub use crate::render::{preview, render};
