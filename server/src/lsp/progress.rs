//! Shows in the editor that work is going on.

use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::timeout;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::ProgressToken;

use super::view::View;

const TITLE: &str = "Checking prompts";

/// The work counts as done when this is dropped.
pub(super) struct Progress {
    _done: oneshot::Sender<()>,
}

impl Progress {
    /// Work that is done within the `delay` is not shown.
    pub(super) fn start(client: &Client, view: &View, delay: Option<Duration>) -> Progress {
        let (_done, done) = oneshot::channel();
        if view.client.progress {
            tokio::spawn(show(client.clone(), delay, done));
        }
        Progress { _done }
    }
}

async fn show(client: Client, delay: Option<Duration>, mut done: oneshot::Receiver<()>) {
    if let Some(delay) = delay
        && timeout(delay, &mut done).await.is_ok()
    {
        return;
    }
    let token = ProgressToken::String(format!("prompt-lsp/{}", client.next_request_id()));
    if client.create_work_done_progress(token.clone()).await.is_ok() {
        let shown = client.progress(token, TITLE).begin().await;
        _ = done.await;
        shown.finish().await;
    }
}
