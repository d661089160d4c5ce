//! Reads each declaration once, however many others lead to it.

use std::path::Path;
use std::sync::Arc;

use base::limits::{MAX_DECLARATIONS, with_stack};
use base::source::Span;
use db::{Snapshot, in_parallel};
use rustc_hash::FxHashMap;

use super::language_of;
use super::shape::{Fragment, Fragments, Link};

/// What is written at `span`, with all that it links to.
pub(super) fn read_all(snapshot: &Snapshot, path: &Path, span: Span) -> (Arc<Fragment>, Fragments) {
    let start = fragment_at(snapshot, &Link::new(path, span));
    let (mut all, mut wanted) = (FxHashMap::default(), start.links.clone());
    while !wanted.is_empty() && all.len() < MAX_DECLARATIONS {
        let found = in_parallel(&wanted, |link| fragment_at(snapshot, link));
        all.extend(wanted.drain(..).zip(found.iter().cloned()));
        wanted.extend(
            found.iter().flat_map(|it| &it.links).filter(|it| !all.contains_key(*it)).cloned(),
        );
        wanted.sort();
        wanted.dedup();
    }
    (start, Arc::new(all))
}

fn fragment_at(snapshot: &Snapshot, link: &Link) -> Arc<Fragment> {
    snapshot.remember(link, |snapshot, Link { file, span }| {
        let path = Path::new(file);
        with_stack(|| language_of(path)?.written(snapshot, path, *span)).unwrap_or_default()
    })
}
