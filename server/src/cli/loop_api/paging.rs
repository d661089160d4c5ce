//! Reads a whole list from pages, while rows come and go.

use std::collections::HashSet;

use anyhow::ensure;
use serde::Deserialize;

use super::limits::{MAX_ROWS, MAX_SETBACKS};
use super::routes::Id;

/// The most that Loop allows.
pub(super) const PAGE_SIZE: usize = 200;

#[derive(Deserialize)]
pub(super) struct Page<T> {
    data: Vec<T>,
    total: usize,
}

/// Gives each row that was in the list all along, once.
///
/// A deletion moves the later rows to smaller offsets. So each page is asked to start with the last
/// row of the one before, and a page that starts with an unknown row shows that some slipped past.
pub(super) fn all_rows<T>(
    id: fn(&T) -> &Id,
    mut page_at: impl FnMut(usize) -> anyhow::Result<Page<T>>,
) -> anyhow::Result<Vec<T>> {
    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    let (mut offset, mut setbacks) = (0, 0);
    loop {
        let Page { data, total } = page_at(offset)?;
        ensure!(total.max(all.len()) <= MAX_ROWS, "the list is over the limit of {MAX_ROWS} rows");
        let end = offset + data.len();
        let next = if offset > 0 && !data.first().is_some_and(|row| seen.contains(id(row))) {
            offset.saturating_sub(PAGE_SIZE / 2)
        } else {
            all.extend(data.into_iter().filter(|row| seen.insert(id(row).clone())));
            match end >= total {
                true if all.len() >= total => return Ok(all),
                // A row has come to a part of the list that was already read.
                true => 0,
                false => end.saturating_sub(1),
            }
        };
        setbacks += usize::from(next <= offset);
        ensure!(setbacks <= MAX_SETBACKS, "the list keeps changing between pages; try again");
        offset = next;
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn no_row_is_missed_while_others_come_and_go() {
        let mut rng = Rng::with_seed(1);
        let new_id = |rng: &mut Rng| Id::try_from(rng.u64(..).to_string()).unwrap();
        for _ in 0..100 {
            let mut rows: Vec<Id> = (0..rng.usize(150..900)).map(|_| new_id(&mut rng)).collect();
            let (first, mut changes_left) = (rows.clone(), 3);
            let page_at = |offset| {
                if changes_left > 0 && offset > 0 {
                    changes_left -= 1;
                    for _ in 0..rng.usize(..rows.len() / 2) {
                        rows.remove(rng.usize(..rows.len()));
                    }
                    for _ in 0..rng.usize(..3) {
                        rows.insert(if rng.bool() { 0 } else { rows.len() }, new_id(&mut rng));
                    }
                }
                let data = rows.iter().skip(offset).take(PAGE_SIZE).cloned().collect();
                Ok(Page { data, total: rows.len() })
            };
            let read = all_rows(|id| id, page_at).unwrap();
            let distinct: HashSet<&Id> = read.iter().collect();
            assert_eq!(distinct.len(), read.len());
            assert!(rows.iter().filter(|id| first.contains(id)).all(|id| distinct.contains(id)));
        }
    }

    #[test]
    fn a_list_that_never_adds_up_is_an_error() {
        let read = all_rows::<Id>(|id| id, |_| Ok(Page { data: Vec::new(), total: 2 }));
        assert!(read.is_err_and(|error| error.to_string().contains("keeps changing")));
    }
}
