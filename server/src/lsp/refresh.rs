//! Has the client ask again for what it shows in a file, after a change to another one.
//!
//! A caller's token counts grow with its partial, and a config decides what is coloured.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::request::{
    CodeLensRefresh, InlayHintRefreshRequest, Request, SemanticTokensRefresh,
};

use super::session::Session;

/// Each refresh renders every visible file again, so it waits until typing has paused this long.
const PAUSE: Duration = Duration::from_millis(300);

pub(super) fn start(client: &Client, session: &Arc<Session>) {
    let (client, session, mut changes) =
        (client.clone(), Arc::clone(session), session.far_reaching_changes());
    tokio::spawn(async move {
        while changes.changed().await.is_ok() {
            while let Ok(Ok(())) = timeout(PAUSE, changes.changed()).await {}
            let abilities = session.client();
            ask::<CodeLensRefresh>(&client, abilities.refreshes_code_lenses);
            ask::<InlayHintRefreshRequest>(&client, abilities.refreshes_inlay_hints);
            ask::<SemanticTokensRefresh>(&client, abilities.refreshes_semantic_tokens);
        }
    });
}

/// The answer says nothing, so nothing waits for it.
fn ask<R: Request<Params = ()> + 'static>(client: &Client, is_supported: bool) {
    if is_supported {
        let client = client.clone();
        tokio::spawn(async move { _ = client.send_request::<R>(()).await });
    }
}
