//! When the cache computes again, and when it does not.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};
use std::thread;

use base::source::Source;

use crate::{MemoryDisk, Question, Snapshot, Workspace};

thread_local! {
    static RUNS: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

/// Twice the length of the file `/a`, and how often each of the two steps ran for that.
fn doubled(snapshot: &Snapshot) -> (usize, (usize, usize)) {
    let value = snapshot.remember(&(), |snapshot, ()| {
        let length = snapshot.remember_with_cutoff(Path::new("/a"), |snapshot, path| {
            RUNS.with(|runs| runs.update(|(inner, outer)| (inner + 1, outer)));
            snapshot.source(path).map_or(0, |source| source.text().len())
        });
        RUNS.with(|runs| runs.update(|(inner, outer)| (inner, outer + 1)));
        2 * *length
    });
    (*value, RUNS.take())
}

fn start() -> (Arc<MemoryDisk>, Workspace) {
    let disk = Arc::new(MemoryDisk::new([("/a", "one")], []));
    let workspace = Workspace::new(disk.clone());
    assert_eq!(doubled(&workspace.snapshot()), (6, (1, 1)));
    (disk, workspace)
}

#[test]
fn an_unrelated_change_computes_nothing() {
    let (_, mut workspace) = start();
    workspace.set_buffer(Source::new("/b", "other"));
    workspace.disk_changed([(Question::Read, Path::new("/c"))]);
    assert_eq!(doubled(&workspace.snapshot()), (6, (0, 0)));
}

#[test]
fn an_equal_result_stops_the_recomputation() {
    let (disk, mut workspace) = start();
    disk.write("/a", "two");
    workspace.disk_changed([(Question::Read, Path::new("/a"))]);
    assert_eq!(doubled(&workspace.snapshot()), (6, (1, 0)));
    workspace.set_buffer(Source::new("/a", "six"));
    assert_eq!(doubled(&workspace.snapshot()), (6, (1, 0)));
    // The outer result has come to rest on a buffer without running again.
    workspace.set_buffer(Source::new("/a", "three"));
    assert_eq!(doubled(&workspace.snapshot()), (10, (1, 1)));
}

#[test]
fn each_snapshot_keeps_its_own_answer() {
    let (_, mut workspace) = start();
    let before = workspace.snapshot();
    workspace.set_buffer(Source::new("/a", "1"));
    let what_if = workspace.snapshot().with_buffers([Source::new("/a", "22")]);
    for _ in 0..2 {
        let answers = [&before, &workspace.snapshot(), &what_if].map(|it| doubled(it).0);
        assert_eq!(answers, [6, 2, 4]);
    }
}

#[test]
fn a_caught_panic_lasts_only_as_long_as_its_cause() {
    let number = |snapshot: &Snapshot| {
        *snapshot.remember(&(), |snapshot, ()| {
            let parse = |path: &&str| {
                *snapshot.remember(Path::new(path), |snapshot, path| {
                    snapshot.source(path).map_or(0, |it| it.text().parse::<u8>().unwrap())
                })
            };
            let both = || crate::in_parallel(&["/a", "/b"], parse)[0];
            panic::catch_unwind(AssertUnwindSafe(both)).ok()
        })
    };
    let (_, mut workspace) = start();
    for (text, expected) in [("1", Some(1)), ("x", None), ("2", Some(2))] {
        workspace.set_buffer(Source::new("/a", text));
        assert_eq!(number(&workspace.snapshot()), expected);
    }
}

#[test]
fn what_nobody_asks_for_is_dropped_in_the_end() {
    let (_, mut workspace) = start();
    assert!(workspace.depends_on(Question::Read, Path::new("/a")));
    for _ in 0..100 {
        workspace.disk_changed([(Question::Read, Path::new("/c"))]);
    }
    assert!(!workspace.depends_on(Question::Read, Path::new("/a")));
    assert_eq!(doubled(&workspace.snapshot()), (6, (1, 1)));
}

#[test]
fn threads_that_ask_for_a_costly_result_share_one_run() {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let (snapshot, barrier) = (start().1.snapshot(), Barrier::new(8));
    let ask = || {
        barrier.wait();
        let compute = |_: &Snapshot, (): &()| {
            COUNT.fetch_add(1, Ordering::Relaxed);
            crate::in_parallel(&[(); 1000], |()| thread::yield_now()).len()
        };
        snapshot.remember_costly(&(), compute, |_, (), _| None)
    };
    thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(ask)));
    assert_eq!(COUNT.load(Ordering::Relaxed), 1);
}
