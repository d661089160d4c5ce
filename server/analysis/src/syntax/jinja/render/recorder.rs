//! Collects the output and its source map. Marks print nothing, so they cannot change a byte.

use std::io;

use super::runtime::Run;
use crate::output::{OpenRegion, Region, RegionKind, Rendered};
use crate::source::Location;

#[derive(Default)]
pub(super) struct Recorder {
    out: Rendered,
    watched: Option<Location>,
    /// The output so far, and then the text of each macro or `set` block that is running.
    printed: String,
    /// Where each of those texts starts.
    captures: Vec<usize>,
    open: Vec<Open>,
}

struct Open {
    region: OpenRegion,
    index: usize,
    printed: usize,
}

impl Recorder {
    pub(super) fn new(watched: Option<&Location>) -> Recorder {
        Recorder { watched: watched.cloned(), ..Recorder::default() }
    }

    pub(super) fn print(&mut self, text: &str) {
        self.printed.push_str(text);
    }

    /// What is printed from here to `release` becomes a value.
    pub(super) fn capture(&mut self) {
        self.captures.push(self.printed.len());
    }

    pub(super) fn release(&mut self) {
        if let Some(start) = self.captures.pop() {
            self.printed.truncate(start);
        }
    }

    pub(super) fn open(&mut self, kind: RegionKind, origin: Location) {
        let (index, printed) = (self.out.regions.len(), self.printed.len());
        self.open.push(Open { region: self.out.open(kind, origin), index, printed });
    }

    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(super) fn mark_as_stand_in(&mut self) {
        if let Some(open) = self.open.last() {
            self.out.regions[open.index].kind = RegionKind::StandIn;
        }
    }

    pub(super) fn close(&mut self) {
        let Some(Open { region, index, printed }) = self.open.pop() else { return };
        self.out.close(region);
        let (Region { origin, output, .. }, text) =
            (&self.out.regions[index], &self.printed[printed..]);
        let is_it =
            |tag: &Location| tag.span.start == origin.span.start && tag.path() == origin.path();
        if self.watched.as_ref().is_some_and(is_it) {
            self.out.watched.push(text.to_owned());
        }
        // Captured text belongs to the tag that prints it later.
        if output.is_empty() && !text.is_empty() {
            self.out.regions.truncate(index);
        }
    }

    pub(super) fn watch(&mut self, result: String) {
        self.out.watched.push(result);
    }

    pub(super) fn finish(&mut self) -> Rendered {
        std::mem::take(&mut self.out)
    }
}

/// Takes what is not captured.
pub(super) struct Sink<'a>(pub(super) &'a Run);

impl io::Write for Sink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.recorder().out.write(bytes).map_err(|it| io::Error::other(it.to_string()))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
