//! Runs the analysis away from the task that reads messages.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;

use base::limits::STACK_BYTES;
use tokio::sync::{Semaphore, oneshot};
use tower_lsp_server::jsonrpc::{Error, Result};

/// A queue of jobs with threads of its own, so slow jobs hold up only their own kind.
pub(super) struct Lane {
    turns: Arc<Semaphore>,
    /// The last to finish goes first. Its heap and caches are warm.
    idle: Arc<Mutex<Vec<Worker>>>,
}

type Worker = mpsc::Sender<Box<dyn FnOnce() + Send>>;

impl Lane {
    pub(super) fn new(threads: usize) -> Lane {
        Lane { turns: Arc::new(Semaphore::new(threads)), idle: Arc::default() }
    }

    /// A job that panics gives an internal error. One that is cancelled while it waits never runs.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let turn = Arc::clone(&self.turns).acquire_owned().await;
        let worker = lock(&self.idle).pop().or_else(start).ok_or_else(Error::internal_error)?;
        let (answer, answered) = oneshot::channel();
        let (idle, this_worker) = (Arc::clone(&self.idle), worker.clone());
        _ = worker.send(Box::new(move || {
            let outcome = panic::catch_unwind(AssertUnwindSafe(job));
            lock(&idle).push(this_worker);
            drop(turn);
            _ = answer.send(outcome);
        }));
        answered.await.ok().and_then(|outcome| outcome.ok()).ok_or_else(Error::internal_error)
    }
}

fn start() -> Option<Worker> {
    let (worker, jobs): (Worker, _) = mpsc::channel();
    let thread = thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || jobs.into_iter().for_each(|job| job())).ok().map(|_| worker)
}

fn lock(idle: &Mutex<Vec<Worker>>) -> MutexGuard<'_, Vec<Worker>> {
    idle.lock().unwrap_or_else(PoisonError::into_inner)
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
