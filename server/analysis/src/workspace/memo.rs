//! Keeps results until a buffer that they were made from changes.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::hash::Hash;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::Buffers;
use crate::source::Source;

pub(super) type Table<K, V> = dashmap::DashMap<K, V, FxBuildHasher>;

#[derive(Default)]
pub(super) struct Memo {
    tables: Table<TypeId, Arc<dyn Any + Send + Sync>>,
}

struct Entry<V> {
    value: Arc<V>,
    reads: Reads,
}

type Reads = Vec<Arc<Source>>;

thread_local! {
    /// The buffers that the innermost running computation has read.
    static READS: RefCell<Option<Reads>> = const { RefCell::new(None) };
}

impl Memo {
    pub(super) fn get<K, V>(&self, buffers: &Buffers, key: K, compute: impl FnOnce() -> V) -> Arc<V>
    where
        K: Hash + Eq + Send + Sync + 'static,
        V: Send + Sync + 'static,
    {
        let table = self.table::<K, V>();
        let is_current = |read: &Arc<Source>| {
            buffers.get(read.path()).is_some_and(|buffer| Arc::ptr_eq(buffer, read))
        };
        if let Some(entry) = table.get(&key).filter(|entry| entry.reads.iter().all(is_current)) {
            entry.reads.iter().for_each(note_read);
            return Arc::clone(&entry.value);
        }

        // No lock is held meanwhile, so two threads may do the same work but never wait for each other.
        let (value, reads) = with_reads(|| Arc::new(compute()));
        reads.iter().for_each(note_read);
        table.insert(key, Entry { value: Arc::clone(&value), reads });
        value
    }

    fn table<K, V>(&self) -> Arc<Table<K, Entry<V>>>
    where
        K: Hash + Eq + Send + Sync + 'static,
        V: Send + Sync + 'static,
    {
        let name = TypeId::of::<(K, V)>();
        let make = || Arc::new(Table::<K, Entry<V>>::default()) as Arc<dyn Any + Send + Sync>;
        // `entry` alone would make threads wait for each other.
        let known = self.tables.get(&name).map(|table| Arc::clone(&table));
        let table = known.unwrap_or_else(|| self.tables.entry(name).or_insert_with(make).clone());
        table.downcast().expect("a table is stored under its own type")
    }
}

/// Maps `items` on all cores. What those threads read counts as read by the caller.
pub(crate) fn in_parallel<'a, T: Sync, R: Send>(
    items: &'a [T],
    map: impl Fn(&'a T) -> R + Sync,
) -> Vec<R> {
    // One item is not worth waking the other threads.
    if items.len() <= 1 {
        return items.iter().map(map).collect();
    }
    let (results, reads): (Vec<R>, Vec<Reads>) =
        items.par_iter().map(|item| with_reads(|| map(item))).unzip();
    reads.iter().flatten().for_each(note_read);
    results
}

fn with_reads<T>(compute: impl FnOnce() -> T) -> (T, Reads) {
    let _outer = Outer(READS.replace(Some(Reads::new())));
    (compute(), READS.take().unwrap_or_default())
}

pub(super) fn note_read(buffer: &Arc<Source>) {
    READS.with_borrow_mut(|reads| {
        if let Some(reads) = reads
            && !reads.iter().any(|read| Arc::ptr_eq(read, buffer))
        {
            reads.push(Arc::clone(buffer));
        }
    });
}

/// Puts back the reads of the enclosing computation, after a panic too.
struct Outer(Option<Reads>);

impl Drop for Outer {
    fn drop(&mut self) {
        READS.set(self.0.take());
    }
}
