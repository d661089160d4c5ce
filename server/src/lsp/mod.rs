//! The language server: a thin caller of the analysis.
//!
//! Order is kept by one rule. A notification changes the [`Session`](session::Session) and a request
//! takes its [`View`](view::View) before the first `.await`. The analysis then runs on other threads,
//! and only one task in [`diagnostics`] sends those.

mod abilities;
mod backend;
mod capabilities;
mod client_process;
mod diagnostics;
mod documents;
mod edits;
mod fit;
mod from_proto;
mod guard;
mod lane;
mod progress;
mod refresh;
mod requests;
mod session;
mod to_proto;
mod transport;
mod uri;
mod view;
mod watch;

use std::process::ExitCode;

use base::limits::MAX_PENDING_REQUESTS;
use tokio::runtime;
use tower_lsp_server::{LspService, Server};

use self::backend::Backend;
use self::guard::Guard;

/// Serves LSP on standard input and output until the client leaves.
pub(crate) fn serve(client_process: Option<i32>) -> ExitCode {
    client_process.into_iter().for_each(client_process::end_with);
    let runtime = runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .expect("a runtime with only timers needs nothing from the system");

    let is_orderly = runtime.block_on(async {
        let (service, socket) = LspService::new(Backend::new);
        let (guard, lifecycle) = Guard::new(service);
        Server::new(transport::input(), transport::output(), socket)
            .concurrency_level(MAX_PENDING_REQUESTS)
            .serve(guard)
            .await;
        lifecycle.ended_in_order()
    });

    if is_orderly { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
