//! Collects the output and its source map. Marks print nothing, so they cannot change a byte.

use std::io;

use super::runtime::Run;
use crate::output::{OpenRegion, RegionKind, Rendered};
use crate::source::Location;

#[derive(Default)]
pub(super) struct Recorder {
    out: Rendered,
    /// The bytes that tags have printed, with those that a macro or a `set` block has captured.
    printed: usize,
    open: Vec<Open>,
}

struct Open {
    region: OpenRegion,
    index: usize,
    printed: usize,
}

impl Recorder {
    pub(super) fn count(&mut self, text: &str) {
        self.printed += text.len();
    }

    pub(super) fn open(&mut self, kind: RegionKind, origin: Location) {
        let (index, printed) = (self.out.regions.len(), self.printed);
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
        // Captured text belongs to the tag that prints it later.
        if self.out.regions[index].output.is_empty() && self.printed > printed {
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
