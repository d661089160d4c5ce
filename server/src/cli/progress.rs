//! Shows on a terminal that a long run is still at work.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::disk::files_read;

/// A shorter run shows nothing.
const NOTICEABLE: Duration = Duration::from_secs(1);
const FRAME: Duration = Duration::from_millis(100);

/// The width of the line that is shown, until the first output ends the progress.
static SHOWN: Mutex<Option<usize>> = Mutex::new(Some(0));

pub(crate) fn start() {
    if !io::stderr().is_terminal() {
        return;
    }
    let started = Instant::now();
    // A run goes on without its progress if no thread can be had.
    _ = thread::Builder::new().spawn(move || {
        thread::sleep(NOTICEABLE);
        while show(&format!("{} reads of files in {:.1?}", files_read(), started.elapsed())) {
            thread::sleep(FRAME);
        }
    });
}

/// Takes the line away for good. Every output must do that first.
pub(super) fn stop() {
    let shown = SHOWN.lock().unwrap_or_else(PoisonError::into_inner).take();
    if let Some(width @ 1..) = shown {
        _ = write!(io::stderr(), "\r{:width$}\r", "");
    }
}

fn show(line: &str) -> bool {
    let mut shown = SHOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let Some(width) = shown.as_mut() else { return false };
    *width = line.len().max(*width);
    write!(io::stderr(), "\r{line:width$}").is_ok()
}
