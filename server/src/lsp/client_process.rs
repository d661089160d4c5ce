//! Ends the server with its editor, which may crash and leave our input open.

use std::{process, thread};

use waitpid_any::WaitHandle;

/// What the system says of an id that no process has: `ERROR_INVALID_PARAMETER`, or `ESRCH`.
const NO_SUCH_PROCESS: i32 = if cfg!(windows) { 87 } else { 3 };

pub(super) fn end_with(id: i32) {
    thread::spawn(move || match WaitHandle::open(id).and_then(|mut client| client.wait()) {
        Err(error) if error.raw_os_error() != Some(NO_SUCH_PROCESS) => {
            tracing::warn!("cannot watch the client's process {id}: {error}");
        }
        _ => process::exit(1),
    });
}
