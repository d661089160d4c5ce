//! The server goes on after input that is past a limit.

use serde_json::json;

use crate::client::{Client, range};
use crate::{PROMPT, plain_project};

#[test]
fn every_request_is_answered_and_the_next_edit_is_checked() {
    let project = plain_project();
    let mut client = Client::start(&project);
    for text in ["{{#if task}}".repeat(201), "{{task}}".repeat(200_000), "x".repeat(9 << 20)] {
        client.open(PROMPT, &text);
        let shown = client.diagnostics(PROMPT);
        assert!(shown.iter().any(|it| it["code"] == "limit-exceeded"), "{text:.20}");

        let mut params = client.at(PROMPT, 0, 4);
        params["range"] = range([0, 0, 1, 0]);
        for method in [
            "completion",
            "hover",
            "semanticTokens/full",
            "documentSymbol",
            "codeLens",
            "inlayHint",
        ] {
            client.request(&format!("textDocument/{method}"), params.clone());
        }
        let arguments = json!([{"uri": client.uri(PROMPT)}]);
        let command = json!({"command": "prompt-lsp.preview", "arguments": arguments});
        let preview = client.request("workspace/executeCommand", command);
        assert!(preview["error"]["message"].as_str().unwrap().contains("limit"), "{preview}");

        client.change(PROMPT, &[json!({"text": "{{tsak}}"})]);
        client.expect_codes(PROMPT, &["unknown-variable"]);
        client.close(PROMPT);
    }
}
