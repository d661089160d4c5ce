//! Notes what the computation that runs on this thread reads.

use std::cell::RefCell;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::cache::Query;
use crate::inputs::Input;
use crate::snapshot::Revision;

/// Something that a computation has read, and the revision in which it found it.
pub(crate) enum Read {
    /// The revision is that of the buffer which stood in for the disk, if there was one.
    Input(Arc<Input>, Option<Revision>),
    OpenPaths(Revision),
    Result(Arc<dyn Query>, Revision),
}

#[derive(Default)]
pub(crate) struct Reads {
    /// In the order of reading. A later read may make sense only while the earlier ones hold.
    pub(crate) all: Vec<Read>,
    /// Whether any of them leads to the text of an open buffer.
    pub(crate) has_buffer: bool,
}

thread_local! {
    static INNERMOST: RefCell<Option<Reads>> = const { RefCell::new(None) };
}

/// Maps `items` on all cores. What those threads read counts as read by the caller.
pub fn in_parallel<'a, T: Sync, R: Send>(
    items: &'a [T],
    map: impl Fn(&'a T) -> R + Sync,
) -> Vec<R> {
    // One item is not worth waking the other threads.
    if items.len() <= 1 {
        return items.iter().map(map).collect();
    }
    let (results, reads): (Vec<R>, Vec<Reads>) =
        items.par_iter().map(|item| record(|| map(item))).unzip();
    for Reads { all, has_buffer } in reads {
        note(all, has_buffer);
    }
    results
}

/// Gives what `compute` reads, apart from the reads of any computation around it.
pub(crate) fn record<T>(compute: impl FnOnce() -> T) -> (T, Reads) {
    let _outer = Outer(INNERMOST.replace(Some(Reads::default())));
    (compute(), INNERMOST.take().unwrap_or_default())
}

pub(crate) fn note(more: impl IntoIterator<Item = Read>, has_buffer: bool) {
    INNERMOST.with_borrow_mut(|reads| {
        let Some(reads) = reads else { return };
        reads.has_buffer |= has_buffer;
        for read in more {
            // A loop often reads the same thing each time round.
            if reads.all.last().is_none_or(|last| last.identity() != read.identity()) {
                reads.all.push(read);
            }
        }
    });
}

impl Reads {
    /// The first read of each thing.
    pub(crate) fn into_distinct(mut self) -> Arc<[Read]> {
        let mut seen = FxHashSet::default();
        if self.all.len() > 2 {
            self.all.retain(|read| seen.insert(read.identity()));
        }
        self.all.into()
    }
}

impl Read {
    fn identity(&self) -> (usize, Option<Revision>) {
        match self {
            Read::Input(input, revision) => (Arc::as_ptr(input).addr(), *revision),
            Read::OpenPaths(revision) => (0, Some(*revision)),
            Read::Result(query, revision) => (Arc::as_ptr(query).addr(), Some(*revision)),
        }
    }
}

/// Puts back the reads of the enclosing computation, after a panic too.
struct Outer(Option<Reads>);

impl Drop for Outer {
    fn drop(&mut self) {
        INNERMOST.set(self.0.take());
    }
}
