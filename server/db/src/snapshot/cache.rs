//! Keeps each result with a list of what it read, and reuses it while all of that is unchanged.
//!
//! A result is valid for any snapshot in which its reads still hold. So old snapshots, new ones and
//! "what if" ones share one cache, and a change never has to wait for a reader or cancel it. Two
//! threads may do the same work, and wait for each other only where a result is marked as costly.

use std::any::{Any, TypeId};
use std::borrow::Borrow;
use std::hash::Hash;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::reads::{self, Read};
use super::{Moment, Revision, Snapshot};

/// What a result is filed under. A borrowed form such as `Path` will do.
pub trait Key: Hash + Eq + ToOwned<Owned: Hash + Eq + Send + Sync> + 'static {}

impl<K: Hash + Eq + ToOwned<Owned: Hash + Eq + Send + Sync> + ?Sized + 'static> Key for K {}

impl Snapshot {
    /// The result of `compute`, which runs again only after something that it read has changed.
    ///
    /// `compute` must capture nothing, so that all it knows comes from the key and the snapshot.
    /// It must start other threads with [`in_parallel`](crate::in_parallel), or their reads are lost.
    pub fn remember<K: Key + ?Sized, V: Send + Sync + 'static>(
        &self,
        key: &K,
        compute: impl Fn(&Snapshot, &K) -> V + Copy + Send + Sync + 'static,
    ) -> Arc<V> {
        self.remember_update(key, move |snapshot, key, _| Arc::new(compute(snapshot, key)))
    }

    /// Like [`Snapshot::remember`], but a result that comes out equal leaves its readers valid.
    pub fn remember_with_cutoff<K: Key + ?Sized, V: PartialEq + Send + Sync + 'static>(
        &self,
        key: &K,
        compute: impl Fn(&Snapshot, &K) -> V + Copy + Send + Sync + 'static,
    ) -> Arc<V> {
        self.remember_update(key, move |snapshot, key, earlier: Option<&Arc<V>>| {
            let value = compute(snapshot, key);
            earlier.filter(|earlier| ***earlier == value).cloned().unwrap_or_else(|| value.into())
        })
    }

    /// Like [`Snapshot::remember`], but `update` also gets the outdated result, to build on or to
    /// give back. What it gives must mean the same with or without that.
    pub fn remember_update<K, V, F>(&self, key: &K, update: F) -> Arc<V>
    where
        K: Key + ?Sized,
        V: Send + Sync + 'static,
        F: Fn(&Snapshot, &K, Option<&Arc<V>>) -> Arc<V> + Copy + Send + Sync + 'static,
    {
        const { assert!(size_of::<F>() == 0, "a remembered computation must capture nothing") };
        let slot = self.cache().slot(key, Cost::Small, update);
        let (value, state) = slot.current(self, Arc::clone);
        reads::note([Read::Result(slot, state.changed_in)], state.has_buffer);
        value
    }

    /// Like [`Snapshot::remember`], for work that takes seconds. While one thread does it, others
    /// wait for that result. `compute` must not ask for a costly result itself.
    ///
    /// For a [hasty](Snapshot::hasty) snapshot, `patch` may first make an estimate from an outdated result.
    pub fn remember_costly<K: Key + ?Sized, V: Send + Sync + 'static>(
        &self,
        key: &K,
        compute: impl Fn(&Snapshot, &K) -> V + Copy + Send + Sync + 'static,
        patch: impl Fn(&Snapshot, &K, &V) -> Option<V> + Copy + Send + Sync + 'static,
    ) -> Arc<V> {
        self.remember_update(key, move |snapshot, key, _| {
            let update = move |snapshot: &Snapshot, key: &K, _: Option<&Arc<V>>| {
                Arc::new(compute(snapshot, key))
            };
            let exact = snapshot.cache().slot(key, Cost::Large, update);
            let outdated =
                snapshot.moment().is_hasty.then(|| exact.reuse(snapshot, |_| ()).err()?);
            let estimate = outdated.flatten().and_then(|it| patch(snapshot, key, &it.value));
            let (value, has_buffer) = match estimate {
                Some(estimate) => (Arc::new(estimate), true),
                None => {
                    let (value, state) = exact.current(snapshot, Arc::clone);
                    (value, state.has_buffer)
                }
            };
            // To verify a read of the exact result would be to compute it.
            reads::note([Read::Unverifiable], has_buffer);
            value
        })
    }

    /// Whether some thread is at work on a costly result.
    pub fn is_busy(&self) -> bool {
        matches!(self.cache().turn.try_lock(), Err(TryLockError::WouldBlock))
    }
}

#[derive(Default)]
pub(crate) struct Cache {
    /// A table for each computation. No two closures have the same type, so that type names the table.
    tables: DashMap<TypeId, Box<dyn AnyTable>, FxBuildHasher>,
    /// Held while a costly result is renewed.
    turn: Mutex<()>,
}

struct Table<K: Key + ?Sized, V, F>(DashMap<K::Owned, Arc<Slot<K, V, F>>, FxBuildHasher>);

trait AnyTable: Any + Send + Sync {
    fn sweep(&self, unused_since: Revision);
}

/// One computation with one key.
struct Slot<K: Key + ?Sized, V, F> {
    key: K::Owned,
    update: F,
    memo: Mutex<Option<Memo<V>>>,
    cost: Cost,
}

#[derive(Clone, Copy, PartialEq)]
enum Cost {
    Small,
    Large,
}

struct Memo<V> {
    value: Arc<V>,
    reads: Arc<[Read]>,
    state: State,
    verified_at: Moment,
}

#[derive(Clone, Copy)]
pub(crate) struct State {
    /// Names the value. It stays the same as long as the value does.
    changed_in: Revision,
    has_buffer: bool,
}

/// A slot, whatever its types.
pub(crate) trait Query: Send + Sync {
    /// Makes its result true for `snapshot`.
    fn refresh(&self, snapshot: &Snapshot) -> State;

    /// What its last result has read.
    fn reads(&self) -> Arc<[Read]>;
}

impl Cache {
    fn slot<K, V, F>(&self, key: &K, cost: Cost, update: F) -> Arc<Slot<K, V, F>>
    where
        K: Key + ?Sized,
        V: Send + Sync + 'static,
        F: Copy + Send + Sync + 'static,
    {
        let name = TypeId::of::<Table<K, V, F>>();
        // `entry` alone would make threads wait for each other.
        let table = self.tables.get(&name).unwrap_or_else(|| {
            let new = || Box::new(Table::<K, V, F>(DashMap::default())) as Box<dyn AnyTable>;
            self.tables.entry(name).or_insert_with(new).downgrade()
        });
        let table: &dyn Any = &**table;
        let Table::<K, V, F>(slots) = table.downcast_ref().expect("a table is under its own type");
        if let Some(slot) = slots.get(key) {
            return Arc::clone(&slot);
        }
        let new = || Arc::new(Slot { key: key.to_owned(), update, memo: Mutex::new(None), cost });
        Arc::clone(&slots.entry(key.to_owned()).or_insert_with(new))
    }

    /// Drops the results that nobody has asked for since an era.
    pub(crate) fn sweep(&self, unused_since: Revision) {
        self.tables.iter().for_each(|table| table.sweep(unused_since));
    }
}

impl<K, V, F> AnyTable for Table<K, V, F>
where
    K: Key + ?Sized,
    V: Send + Sync + 'static,
    F: Send + Sync + 'static,
{
    fn sweep(&self, unused_since: Revision) {
        self.0.retain(|_, slot| {
            let is_used = |memo: &Memo<V>| memo.verified_at.era >= unused_since;
            slot.memo().as_ref().is_some_and(is_used)
        });
    }
}

impl<K: Key + ?Sized, V, F> Slot<K, V, F> {
    fn memo(&self) -> MutexGuard<'_, Option<Memo<V>>> {
        self.memo.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What `take` makes of the value that is kept, if that is true for `snapshot`. Otherwise the
    /// error is the outdated memo, if there is one.
    fn reuse<T>(
        &self,
        snapshot: &Snapshot,
        take: impl FnOnce(&Arc<V>) -> T,
    ) -> Result<(T, State), Option<Memo<V>>> {
        let now = snapshot.moment();
        let kept = match &*self.memo() {
            Some(memo) if memo.is_known_to_hold(now) => return Ok((take(&memo.value), memo.state)),
            Some(memo) => {
                Memo { value: Arc::clone(&memo.value), reads: Arc::clone(&memo.reads), ..*memo }
            }
            None => return Err(None),
        };
        let Some(has_buffer) = verify(&kept.reads, snapshot) else { return Err(Some(kept)) };
        let state = State { has_buffer, ..kept.state };
        Ok(self.store(Memo { state, verified_at: now, ..kept }, take))
    }

    /// All readers of one snapshot should get the very same value, so the first to finish wins.
    fn store<T>(&self, new: Memo<V>, take: impl FnOnce(&Arc<V>) -> T) -> (T, State) {
        let mut stored = self.memo();
        let memo = match &*stored {
            Some(first) if first.is_known_to_hold(new.verified_at) => first,
            _ => stored.insert(new),
        };
        (take(&memo.value), memo.state)
    }

    fn wait_for_turn<'s>(&self, snapshot: &'s Snapshot) -> Option<MutexGuard<'s, ()>> {
        let is_known =
            || self.memo().as_ref().is_some_and(|it| it.is_known_to_hold(snapshot.moment()));
        let must_wait = self.cost == Cost::Large && reads::may_wait() && !is_known();
        must_wait.then(|| snapshot.cache().turn.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl<K: Key + ?Sized, V, F: Fn(&Snapshot, &K, Option<&Arc<V>>) -> Arc<V>> Slot<K, V, F> {
    /// What `take` makes of the value that is true for `snapshot`.
    fn current<T>(&self, snapshot: &Snapshot, take: impl Fn(&Arc<V>) -> T) -> (T, State) {
        let _turn = self.wait_for_turn(snapshot);
        self.reuse(snapshot, &take).unwrap_or_else(|outdated| {
            let old_value = outdated.as_ref().map(|memo| &memo.value);
            let (value, reads) =
                reads::record(|| (self.update)(snapshot, self.key.borrow(), old_value));
            let unchanged = outdated.filter(|memo| Arc::ptr_eq(&memo.value, &value));
            let changed_in = unchanged.map_or_else(Revision::next, |memo| memo.state.changed_in);
            let state = State { changed_in, has_buffer: reads.has_buffer };
            let (reads, verified_at) = (reads.into_distinct(), snapshot.moment());
            self.store(Memo { value, reads, state, verified_at }, take)
        })
    }
}

impl<K, V, F> Query for Slot<K, V, F>
where
    K: Key + ?Sized,
    V: Send + Sync,
    F: Fn(&Snapshot, &K, Option<&Arc<V>>) -> Arc<V> + Send + Sync,
{
    fn refresh(&self, snapshot: &Snapshot) -> State {
        self.current(snapshot, |_| ()).1
    }

    fn reads(&self) -> Arc<[Read]> {
        self.memo().as_ref().map(|memo| Arc::clone(&memo.reads)).unwrap_or_default()
    }
}

impl<V> Memo<V> {
    /// Within an era only the texts of open buffers change, and most results read none of them.
    fn is_known_to_hold(&self, now: Moment) -> bool {
        self.verified_at == now || self.verified_at.era == now.era && !self.state.has_buffer
    }
}

/// Checks that all of `reads` would find the same again. If so, tells whether any leads to a buffer.
fn verify(reads: &[Read], snapshot: &Snapshot) -> Option<bool> {
    let mut has_buffer = false;
    for read in reads {
        let holds = match read {
            Read::Input(input, seen) => {
                has_buffer |= input.reads_buffer(*seen);
                !input.is_outdated() && snapshot.overlay_of(input) == *seen
            }
            Read::OpenPaths(seen) => snapshot.open_paths_revision() == *seen,
            Read::Unverifiable => false,
            Read::Result(query, seen) => {
                // A panic must surface inside the computation that reads this, which may catch it.
                let state =
                    panic::catch_unwind(AssertUnwindSafe(|| query.refresh(snapshot))).ok()?;
                has_buffer |= state.has_buffer;
                state.changed_in == *seen
            }
        };
        holds.then_some(())?;
    }
    Some(has_buffer)
}
