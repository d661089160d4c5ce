//! Keeps results until a buffer that they were made from changes.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::hash::Hash;
use std::sync::Arc;

use dashmap::DashMap;

use super::Buffers;
use crate::source::Source;

#[derive(Default)]
pub(super) struct Memo {
    tables: DashMap<TypeId, Arc<dyn Any + Send + Sync>>,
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
        let outer = Outer(READS.replace(Some(Reads::new())));
        let value = Arc::new(compute());
        let reads = READS.take().unwrap_or_default();
        drop(outer);
        reads.iter().for_each(note_read);
        table.insert(key, Entry { value: Arc::clone(&value), reads });
        value
    }

    fn table<K, V>(&self) -> Arc<DashMap<K, Entry<V>>>
    where
        K: Hash + Eq + Send + Sync + 'static,
        V: Send + Sync + 'static,
    {
        let make = || Arc::new(DashMap::<K, Entry<V>>::new()) as Arc<dyn Any + Send + Sync>;
        let table = Arc::clone(&self.tables.entry(TypeId::of::<(K, V)>()).or_insert_with(make));
        table.downcast().expect("a table is stored under its own type")
    }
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
