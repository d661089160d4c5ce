//! minijinja parses fewer levels than we allow, so a deep body becomes a template of its own.
//!
//! Its `include` opens no scope, which makes that the same as running the body in place.

use std::sync::Arc;

use super::{Translation, Translator, emit};

/// minijinja stops at 150 levels, and one of our blocks takes up to four.
const LEVELS_PER_PIECE: usize = 25;
/// What means something else in another template.
const TIED_TO_FILE: [&str; 5] = ["{% block", "{% extends", "super()", "(self.", "loop("];

impl Translator<'_> {
    /// Writes the body of a block.
    pub(super) fn nested(&mut self, write: impl FnOnce(&mut Self)) {
        let (start, first_origin) = (self.out.len(), self.origins.len());
        self.depth += 1;
        write(self);
        let is_due = self.depth.is_multiple_of(LEVELS_PER_PIECE) && !self.stays_whole;
        self.depth -= 1;
        if !is_due || TIED_TO_FILE.iter().any(|code| self.out[start..].contains(code)) {
            return;
        }
        let origins = self.origins.drain(first_origin..).map(|(at, span)| (at - start, span));
        let piece = Translation {
            source: Arc::clone(self.source),
            text: self.out.split_off(start).into(),
            named: Vec::new(),
            pieces: Vec::new(),
            origins: origins.collect(),
        };
        // No file's name starts with a slash.
        let name = format!("/{:p}", piece.text.as_ptr());
        emit!(self, "{{% include '{name}' %}}");
        self.pieces.push((name, piece));
    }
}
