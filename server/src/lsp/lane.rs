//! Runs the analysis away from the task that reads messages.

use std::sync::Arc;

use tokio::sync::Semaphore;
use tower_lsp_server::jsonrpc::{Error, Result};

/// A queue of jobs with threads of its own, so slow jobs hold up only their own kind.
pub(super) struct Lane {
    threads: Arc<Semaphore>,
}

impl Lane {
    pub(super) fn new(threads: usize) -> Lane {
        Lane { threads: Arc::new(Semaphore::new(threads)) }
    }

    /// A job that panics gives an internal error. One that is cancelled while it waits never runs.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let turn = Arc::clone(&self.threads).acquire_owned().await;
        let job = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            job()
        });
        job.await.map_err(|_| Error::internal_error())
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::sync::mpsc;

    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_full_lane_holds_up_no_other() {
        let (slow, quick) = (Lane::new(1), Lane::new(1));
        let (release, released) = mpsc::channel();
        let mut blocked = pin!(slow.run(move || released.recv()));
        assert!(blocked.as_mut().now_or_never().is_none());

        assert_eq!(quick.run(move || release.send(7)).await, Ok(Ok(())));
        assert_eq!(blocked.await, Ok(Ok(7)));
    }
}
