//! A service around the framework's, for what the framework leaves undone.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};

use futures_util::FutureExt;
use futures_util::future::{self, BoxFuture};
use serde::Deserialize;
use serde_json::Value;
use tower_lsp_server::jsonrpc::{Error, Request, Response};
use tower_service::Service;

use super::transport::UNDECODABLE;
use super::uri;

/// Starts each handler as its message arrives, answers for one that panics, mends what real clients
/// send and the framework refuses, and notes how the session ended.
pub(super) struct Guard<S> {
    inner: S,
    lifecycle: Arc<Lifecycle>,
}

#[derive(Default)]
pub(super) struct Lifecycle {
    shut_down: AtomicBool,
    exited: AtomicBool,
}

impl Lifecycle {
    /// Whether the client sent `shutdown` and then `exit`.
    pub(super) fn ended_in_order(&self) -> bool {
        self.shut_down.load(Ordering::Relaxed) && self.exited.load(Ordering::Relaxed)
    }
}

impl<S> Guard<S> {
    pub(super) fn new(inner: S) -> (Guard<S>, Arc<Lifecycle>) {
        let lifecycle = Arc::default();
        (Guard { inner, lifecycle: Arc::clone(&lifecycle) }, lifecycle)
    }
}

impl<S> Service<Request> for Guard<S>
where
    S: Service<Request, Response = Option<Response>, Error: Send + 'static, Future: Send + 'static>,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<S::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        match request.method() {
            "shutdown" => self.lifecycle.shut_down.store(true, Ordering::Relaxed),
            "exit" => self.lifecycle.exited.store(true, Ordering::Relaxed),
            _ => {}
        }
        let id = request.id().cloned();
        // The framework drops these, though only a notification may go unanswered.
        if let Some(id) = id.clone().filter(|_| request.method().starts_with("$/")) {
            return future::ok(Some(Response::from_error(id, refusal_of(&request)))).boxed();
        }
        let failure = |_| Ok(id.map(|id| Response::from_error(id, Error::internal_error())));

        let call = panic::catch_unwind(AssertUnwindSafe(|| self.inner.call(mend(request))));
        let mut answer = match call {
            Ok(handler) => {
                let caught = AssertUnwindSafe(handler).catch_unwind();
                caught.map(|outcome| outcome.unwrap_or_else(failure)).boxed()
            }
            Err(panic) => future::ready(failure(panic)).boxed(),
        };

        // This runs the handler up to its first `.await`, so messages take effect in their order.
        match (&mut answer).now_or_never() {
            Some(ready) => future::ready(ready).boxed(),
            None => answer,
        }
    }
}

fn refusal_of(request: &Request) -> Error {
    let given = request.params().filter(|_| request.method() == UNDECODABLE);
    given.and_then(|it| Error::deserialize(it).ok()).unwrap_or_else(Error::method_not_found)
}

fn mend(request: Request) -> Request {
    let (method, id, params) = request.into_parts();
    let params = params.filter(|_| !matches!(&*method, "shutdown" | "exit"));
    let mut builder = Request::build(method);
    if let Some(id) = id {
        builder = builder.id(id);
    }
    if let Some(mut params) = params {
        escape_uris(&mut params);
        builder = builder.params(params);
    }
    builder.finish()
}

fn escape_uris(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(escape_uris),
        Value::Object(fields) => {
            for (key, field) in fields {
                match field {
                    Value::String(text) if key == "uri" || key.ends_with("Uri") => {
                        *text = uri::escape(text);
                    }
                    _ => escape_uris(field),
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tower_lsp_server::jsonrpc::Result;
    use tower_lsp_server::ls_types::*;
    use tower_lsp_server::{LanguageServer, LspService};

    use super::*;
    use crate::lsp::lane::Lane;

    struct Panicking;

    impl LanguageServer for Panicking {
        async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
            Ok(InitializeResult::default())
        }

        async fn shutdown(&self) -> Result<()> {
            Ok(())
        }

        async fn did_save(&self, _: DidSaveTextDocumentParams) {
            panic!("in a notification");
        }

        async fn hover(&self, _: HoverParams) -> Result<Option<Hover>> {
            panic!("in a request");
        }

        async fn completion(&self, _: CompletionParams) -> Result<Option<CompletionResponse>> {
            Lane::new(1).run(|| panic!("on a worker")).await
        }
    }

    #[tokio::test]
    async fn a_panic_is_an_internal_error_and_the_server_goes_on() {
        let (mut guard, _) = Guard::new(LspService::new(|_| Panicking).0);
        let initialize = Request::build("initialize").id(0).params(json!({"capabilities": {}}));
        guard.call(initialize.finish()).await.unwrap();

        let params = json!({
            "textDocument": {"uri": "file:///a"},
            "position": {"line": 0, "character": 0},
        });
        let save = Request::build("textDocument/didSave").params(params.clone());
        assert_eq!(guard.call(save.finish()).await, Ok(None));
        for (id, method) in [(1, "textDocument/hover"), (2, "textDocument/completion")] {
            let request = Request::build(method).id(id).params(params.clone());
            let response = guard.call(request.finish()).await.unwrap().unwrap();
            assert_eq!(response.error().map(|error| error.code.code()), Some(-32603));
        }

        let shutdown = guard.call(Request::build("shutdown").id(3).finish()).await;
        assert!(shutdown.unwrap().unwrap().is_ok());
    }
}
