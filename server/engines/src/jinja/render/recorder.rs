//! Collects the output and its source map. Marks print nothing, so they cannot change a byte.

use base::limits::{Limit, MAX_OUTPUT_BYTES};
use base::source::Location;
use template::output::{OpenRegion, Region, RegionKind, Rendered};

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

    pub(super) fn print(&mut self, text: &str) -> Result<(), Limit> {
        self.printed.push_str(text);
        match self.captures.last() {
            None => self.out.write(text),
            Some(start) if self.printed.len() - start > MAX_OUTPUT_BYTES => Err(Limit::Output),
            Some(_) => Ok(()),
        }
    }

    /// What is printed from here to `release` becomes a value.
    pub(super) fn capture(&mut self) {
        self.captures.push(self.printed.len());
    }

    pub(super) fn release(&mut self) -> String {
        self.captures.pop().map(|start| self.printed.split_off(start)).unwrap_or_default()
    }

    pub(super) fn open(&mut self, kind: RegionKind, origin: Location) {
        let (index, printed) = (self.out.regions.len(), self.printed.len());
        self.open.push(Open { region: self.out.open(kind, origin), index, printed });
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
        let is_it = |tag: &Location| tag.span.start == origin.span.start && tag.id() == origin.id();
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

    pub(super) fn finish(self) -> Rendered {
        self.out
    }
}
