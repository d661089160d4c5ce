//! Hands each message of the protocol to the code that deals with it.

use std::sync::Arc;
use std::thread;

use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use super::abilities::Abilities;
use super::lane::Lane;
use super::session::Session;
use super::view::View;
use super::{capabilities, diagnostics, fit, refresh, requests, uri};

pub(super) struct Backend {
    session: Arc<Session>,
    /// For requests that someone waits for while typing.
    typing: Lane,
    /// For requests that render a template, which can take long.
    rendering: Lane,
    /// For all other requests.
    general: Lane,
}

impl Backend {
    pub(super) fn new(client: Client) -> Backend {
        let (failure, failed) = oneshot::channel();
        let session = Session::start(move |error| _ = failure.send(error));
        diagnostics::start(&client, &session);
        refresh::start(&client, &session);
        tokio::spawn(warn_of_watching(client, failed));
        // Slow previews must leave a core for diagnostics and completion.
        let has_spare_core = thread::available_parallelism().is_ok_and(|cores| cores.get() > 2);
        let rendering = Lane::new(if has_spare_core { 2 } else { 1 });
        Backend { session, typing: Lane::new(2), rendering, general: Lane::new(2) }
    }

    /// Answers from the state of this moment, whatever arrives while the handler waits or runs.
    async fn answer<P: Send + 'static, R: Send + 'static>(
        &self,
        lane: &Lane,
        handler: fn(&View, P) -> R,
        params: P,
    ) -> Result<R> {
        let view = self.session.view();
        lane.run(move || handler(&view, params)).await
    }

    /// The same for a request that editors send with every key, which must not wait for a whole trace.
    async fn answer_in_haste<P: Send + 'static, R: Send + 'static>(
        &self,
        lane: &Lane,
        handler: fn(&View, P) -> R,
        params: P,
    ) -> Result<R> {
        let view = self.session.view().hasty();
        lane.run(move || handler(&view, params)).await
    }
}

async fn warn_of_watching(client: Client, failed: oneshot::Receiver<notify::Error>) {
    let Ok(error) = failed.await else { return };
    let message = format!(
        "prompt-lsp cannot watch for changes on disk, so findings may be out of date until you \
         save or open a file: {error}"
    );
    client.show_message(MessageType::WARNING, message).await;
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let (columns, encoding) = capabilities::position_encoding(&params.capabilities);
        self.session.set_client(Abilities::of(&params), columns);
        #[expect(deprecated, reason = "some clients send no `workspaceFolders`")]
        let root = params.root_uri.iter();
        let folders = params.workspace_folders.iter().flatten().map(|it| &it.uri).chain(root);
        self.session.change_folders(folders.filter_map(uri::to_path).collect(), &[]);
        diagnostics::prepare(&self.session);
        Ok(InitializeResult {
            capabilities: capabilities::server(encoding),
            server_info: Some(ServerInfo {
                name: env!("CARGO_PKG_NAME").into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
            ..InitializeResult::default()
        })
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.session.refresh_disk([&params.text_document.uri]);
        self.session.open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.session.change(&params.text_document, params.content_changes);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.session.refresh_disk([&params.text_document.uri]);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.session.refresh_disk([&params.text_document.uri]);
        self.session.close(&params.text_document.uri);
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        self.session.refresh_disk(params.changes.iter().map(|change| &change.uri));
    }

    // Every setting comes from the nearest `prompt-lsp.toml`.
    async fn did_change_configuration(&self, _: DidChangeConfigurationParams) {}

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let paths = |folders: &[WorkspaceFolder]| {
            Vec::from_iter(folders.iter().filter_map(|it| uri::to_path(&it.uri)))
        };
        self.session.change_folders(paths(&params.event.added), &paths(&params.event.removed));
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.answer_in_haste(&self.typing, requests::completion, params).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.answer(&self.general, requests::definition, params).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.answer(&self.general, requests::references, params).await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        self.answer_in_haste(&self.general, requests::document_highlight, params).await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.answer(&self.general, requests::prepare_rename, params).await?.transpose()
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let edit = self.answer(&self.general, requests::rename, params).await?.transpose()?;
        edit.map(|edit| fit::workspace_edit(&self.session.client(), edit)).transpose()
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        let uri = params.text_document.uri.clone();
        let symbols =
            self.answer_in_haste(&self.general, requests::document_symbols, params).await?;
        Ok(symbols.map(|symbols| fit::symbols(&self.session.client(), &uri, symbols)))
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.answer_in_haste(&self.general, requests::folding_ranges, params).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.answer_in_haste(&self.typing, requests::signature_help, params).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let hover = self.answer(&self.rendering, requests::hover, params).await?;
        Ok(hover.map(|hover| fit::hover(&self.session.client(), hover)))
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        self.answer_in_haste(&self.general, requests::semantic_tokens, params).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.answer_in_haste(&self.rendering, requests::code_lens, params).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.answer_in_haste(&self.rendering, requests::inlay_hint, params).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<LSPAny>> {
        // Like an edit, a choice holds for every request that comes after it.
        if let Some(name) = requests::chosen_sample(&params) {
            self.session.choose_sample(&name?);
            return Ok(None);
        }
        let lane = if requests::reads_git(&params) { &self.general } else { &self.rendering };
        match requests::follows_each_key(&params) {
            true => self.answer_in_haste(lane, requests::execute_command, params).await?,
            false => self.answer(lane, requests::execute_command, params).await?,
        }
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let actions = self.answer(&self.general, requests::code_action, params).await?;
        Ok(actions.map(|actions| fit::code_actions(&self.session.client(), actions)))
    }
}
