//! As much of the shape of a source or data file as it takes to tell what a comment is about.

use std::sync::Arc;

use super::{Source, Span};

pub struct FileOutline {
    pub source: Arc<Source>,
    /// What starts a comment that ends with its line.
    pub marker: &'static str,
    /// In the order of the text.
    pub comments: Vec<Span>,
    /// The stretches inside which no comment can stand.
    pub strings: Vec<Span>,
    /// The statements, arguments and keys with their values. None has a block of code in it.
    pub statements: Vec<Span>,
}
