//! What the client can do beyond the basic protocol. It can do nothing that it has not declared.

use serde_json::{Value, json};
use tower_lsp_server::ls_types::InitializeParams;

#[derive(Default)]
pub(super) struct Abilities {
    pub(super) markdown_in_hovers: bool,
    pub(super) markdown_in_completions: bool,
    pub(super) markdown_in_signatures: bool,
    pub(super) parameter_offsets: bool,
    pub(super) snippets: bool,
    pub(super) nested_symbols: bool,
    pub(super) versioned_edits: bool,
    pub(super) creates_files: bool,
    pub(super) renames_files: bool,
    pub(super) deletes_files: bool,
    pub(super) progress: bool,
    pub(super) refreshes_code_lenses: bool,
    pub(super) refreshes_inlay_hints: bool,
    pub(super) refreshes_semantic_tokens: bool,
    /// The client's own command that opens its list of completions. The protocol has none.
    pub(super) suggest_command: Option<String>,
}

impl Abilities {
    pub(super) fn of(params: &InitializeParams) -> Abilities {
        let declared = json!(params.capabilities);
        let has = |pointer| declared.pointer(pointer) == Some(&Value::Bool(true));
        let lists = |pointer, item: &str| {
            let items = declared.pointer(pointer).and_then(Value::as_array);
            items.is_some_and(|items| items.iter().any(|it| it == item))
        };
        let has_operation = |kind| lists("/workspace/workspaceEdit/resourceOperations", kind);
        let option =
            |name| Some(params.initialization_options.as_ref()?.get(name)?.as_str()?.to_owned());
        Abilities {
            markdown_in_hovers: lists("/textDocument/hover/contentFormat", "markdown"),
            markdown_in_completions: lists(
                "/textDocument/completion/completionItem/documentationFormat",
                "markdown",
            ),
            markdown_in_signatures: lists(
                "/textDocument/signatureHelp/signatureInformation/documentationFormat",
                "markdown",
            ),
            parameter_offsets: has(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            nested_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            creates_files: has_operation("create"),
            renames_files: has_operation("rename"),
            deletes_files: has_operation("delete"),
            progress: has("/window/workDoneProgress"),
            refreshes_code_lenses: has("/workspace/codeLens/refreshSupport"),
            refreshes_inlay_hints: has("/workspace/inlayHint/refreshSupport"),
            refreshes_semantic_tokens: has("/workspace/semanticTokens/refreshSupport"),
            suggest_command: option("suggestCommand"),
        }
    }
}
