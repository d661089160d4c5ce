//! Starts the threads that run the analysis, within the memory that the process may use.

use std::{env, panic, thread};

use anyhow::Context;
use base::limits::{MAX_THREADS, STACK_BYTES};

/// What one thread may need for a file that is just inside the limits.
const BYTES_PER_THREAD: u64 = 400 << 20;

/// Gives the analysis the stack that its limits assume. Only the pages in use cost memory.
pub(crate) fn run<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    let asked = env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    let wanted = asked.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from);
    let affordable = (address_space() / BYTES_PER_THREAD).clamp(1, MAX_THREADS as u64) as usize;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(wanted.min(affordable));
    // Otherwise a panic in work that nobody waits for would end the process.
    let pool = pool.panic_handler(drop);
    pool.stack_size(STACK_BYTES).build_global().context("cannot start threads")?;
    let thread = thread::Builder::new().stack_size(STACK_BYTES);
    let running = thread.spawn(work).context("cannot start a thread")?;
    running.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
}

/// Runs `work` with a pool of its own, so that no other work has to queue behind its parallel parts.
pub(crate) fn apart<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
    match pool.stack_size(STACK_BYTES).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

/// The cap of `ulimit -v`.
fn address_space() -> u64 {
    #[cfg(target_os = "linux")]
    if let Ok((bytes, _)) = rlimit::Resource::AS.get() {
        return bytes;
    }
    u64::MAX
}
