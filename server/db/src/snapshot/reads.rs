//! Notes what the computation that runs on this thread reads.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Revision;
use super::cache::Query;
use super::inputs::Input;

/// Enough to even out items that take long. A record for each item would cost more than most do.
const BATCHES_PER_THREAD: usize = 32;

/// Something that a computation has read, and the revision in which it found it.
pub(crate) enum Read {
    /// The revision is that of the buffer which stood in for the disk, if there was one.
    Input(Arc<Input>, Option<Revision>),
    OpenPaths(Revision),
    Result(Arc<dyn Query>, Revision),
    /// Something that only the computation itself can check, by running again.
    Unverifiable,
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
    static IS_IN_PARALLEL: Cell<bool> = const { Cell::new(false) };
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
    let work = |batch: &'a [T]| record_in_pool(|| Vec::from_iter(batch.iter().map(&map)));
    let size = items.len().div_ceil(BATCHES_PER_THREAD * rayon::current_num_threads());
    let (results, reads): (Vec<_>, Vec<Reads>) = items.par_chunks(size).map(work).unzip();
    for Reads { all, has_buffer } in reads {
        note(all, has_buffer);
    }
    let mut all = Vec::with_capacity(items.len());
    for batch in results {
        all.extend(batch.unwrap_or_else(|cause| panic::resume_unwind(cause)));
    }
    all
}

/// Runs `near` on this thread, and meanwhile `far` on another, whose reads count as the caller's.
pub fn side_by_side<A, B: Send>(
    near: impl FnOnce() -> A,
    far: impl FnOnce() -> B + Send,
) -> (A, B) {
    let mut outcome = None;
    let near = rayon::in_place_scope(|scope| {
        scope.spawn(|_| outcome = Some(record_in_pool(far)));
        near()
    });
    let (far, Reads { all, has_buffer }) = outcome.expect("a scope waits for its tasks");
    note(all, has_buffer);
    (near, far.unwrap_or_else(|cause| panic::resume_unwind(cause)))
}

fn record_in_pool<T>(compute: impl FnOnce() -> T) -> (thread::Result<T>, Reads) {
    let outer = IS_IN_PARALLEL.replace(true);
    let outcome = record_outcome(compute);
    IS_IN_PARALLEL.set(outer);
    outcome
}

/// Whether this thread may wait for another computation. Inside [`in_parallel`] it may not: a pool
/// can run the item on top of that very computation, or need this thread to finish it.
pub(crate) fn may_wait() -> bool {
    !IS_IN_PARALLEL.get()
}

/// Gives what `compute` reads, apart from the reads of any computation around it.
///
/// After a panic the reads go to that outer computation. It may catch the panic and be remembered,
/// and must then run again when the cause changes.
pub(crate) fn record<T>(compute: impl FnOnce() -> T) -> (T, Reads) {
    match record_outcome(compute) {
        (Ok(value), reads) => (value, reads),
        (Err(cause), Reads { all, has_buffer }) => {
            note(all, has_buffer);
            panic::resume_unwind(cause)
        }
    }
}

fn record_outcome<T>(compute: impl FnOnce() -> T) -> (thread::Result<T>, Reads) {
    let outer = INNERMOST.replace(Some(Reads::default()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(compute));
    (outcome, INNERMOST.replace(outer).unwrap_or_default())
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
    pub(super) fn identity(&self) -> (usize, Option<Revision>) {
        match self {
            Read::Input(input, revision) => (Arc::as_ptr(input).addr(), *revision),
            Read::Unverifiable => (0, None),
            Read::OpenPaths(revision) => (0, Some(*revision)),
            Read::Result(query, revision) => (Arc::as_ptr(query).addr(), Some(*revision)),
        }
    }
}
