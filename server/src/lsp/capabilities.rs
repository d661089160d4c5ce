//! What the server and the client agree on at the start.

use base::lines::Columns;
use tower_lsp_server::ls_types::*;

use super::requests;

/// The characters that a name can follow in a tag or a config. In prose they bring up nothing.
const COMPLETION_TRIGGERS: &str = "{.#/>@( \"'[";

pub(super) fn server(encoding: PositionEncodingKind) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..TextDocumentSyncOptions::default()
    };
    let rename = RenameOptions {
        prepare_provider: Some(true),
        work_done_progress_options: WorkDoneProgressOptions::default(),
    };
    let signature_help = SignatureHelpOptions {
        trigger_characters: Some([" ", "(", ","].map(String::from).into()),
        ..SignatureHelpOptions::default()
    };
    let completion = CompletionOptions {
        trigger_characters: Some(COMPLETION_TRIGGERS.chars().map(String::from).collect()),
        ..CompletionOptions::default()
    };
    let code_actions = CodeActionOptions {
        code_action_kinds: Some(requests::ACTION_KINDS.into()),
        ..CodeActionOptions::default()
    };
    let semantic_tokens = SemanticTokensOptions {
        legend: requests::token_legend(),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..SemanticTokensOptions::default()
    };
    let commands = ExecuteCommandOptions {
        commands: requests::COMMANDS.map(String::from).into(),
        ..ExecuteCommandOptions::default()
    };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    ServerCapabilities {
        position_encoding: Some(encoding),
        text_document_sync: Some(sync.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(rename)),
        document_symbol_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        signature_help_provider: Some(signature_help),
        completion_provider: Some(completion),
        hover_provider: Some(true.into()),
        code_action_provider: Some(code_actions.into()),
        semantic_tokens_provider: Some(semantic_tokens.into()),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
        inlay_hint_provider: Some(OneOf::Left(true)),
        execute_command_provider: Some(commands),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            ..WorkspaceServerCapabilities::default()
        }),
        ..ServerCapabilities::default()
    }
}

/// UTF-8 if the client offers it, and otherwise UTF-16, which every client must know.
pub(super) fn position_encoding(client: &ClientCapabilities) -> (Columns, PositionEncodingKind) {
    let offered = client.general.as_ref().and_then(|general| general.position_encodings.as_ref());
    if offered.is_some_and(|offered| offered.contains(&PositionEncodingKind::UTF8)) {
        (Columns::Utf8, PositionEncodingKind::UTF8)
    } else {
        (Columns::Utf16, PositionEncodingKind::UTF16)
    }
}
