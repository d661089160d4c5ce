//! Bounds on what a Loop server can make a pull or a push do.

use std::time::Duration;

pub(super) const MAX_ANSWER_BYTES: u64 = 32 << 20;
pub(super) const MAX_REASON_CHARS: usize = 300;
pub(super) const MAX_ROWS: usize = 10_000;
/// How often the reading of one list may go back because the list has changed.
pub(super) const MAX_SETBACKS: usize = 20;
/// How long one request may wait for a busy server, over all its retries.
pub(super) const MAX_WAIT: Duration = Duration::from_secs(120);
pub(super) const MAX_RETRIES: u32 = 10;
/// Retries are fewer when the server does not say how long to wait.
pub(super) const MAX_BLIND_RETRIES: u32 = 3;
