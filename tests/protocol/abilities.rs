//! A client gets no form of answer that it has not declared.

use serde_json::{Value, json};

use crate::client::{Client, range};
use crate::{PROMPT, plain_project};

/// The response to a request at a column of the prompt's first line.
fn ask(capabilities: Value, text: &str, method: &str, column: usize) -> Value {
    let project = plain_project();
    let mut client = Client::spawn(&project);
    client.initialize(json!({"capabilities": capabilities}));
    client.open(PROMPT, text);
    let mut params = client.at(PROMPT, 0, column);
    params["newName"] = json!("other");
    params["range"] = range([0, column, 0, column]);
    if method == "codeAction" {
        params["context"] = json!({"diagnostics": []});
    }
    let id = client.ask(&format!("textDocument/{method}"), params);
    client.response(id)
}

fn basic(text: &str, method: &str, column: usize) -> Value {
    ask(json!({}), text, method, column)["result"].take()
}

#[test]
fn text_is_plain() {
    let hover = &basic("{{#if task}}{{/if}}", "hover", 4)["contents"];
    assert_eq!(hover["kind"], "plaintext");
    let text = hover["value"].as_str().unwrap();
    assert!(text.contains("if") && !text.contains("```"), "{text}");

    let signature = &basic("{{lookup task }}", "signatureHelp", 14)["signatures"][0];
    assert!(signature["documentation"].is_string(), "{signature}");
    assert!(signature["parameters"][0]["label"].is_string(), "{signature}");
}

#[test]
fn a_block_is_completed_with_its_word_and_a_space() {
    let items = basic("{{#ea}}", "completion", 5);
    let each = items.as_array().unwrap().iter().find(|it| it["label"] == "each").unwrap();
    assert_eq!(each["textEdit"], json!({"range": range([0, 3, 0, 5]), "newText": "each "}));
    assert!(each["insertTextFormat"].is_null() && each["documentation"].is_string(), "{each}");
}

#[test]
fn symbols_are_a_flat_list() {
    let symbols = basic("# Task\n## Steps\n", "documentSymbol", 0);
    assert_eq!(
        (&symbols[1]["name"], &symbols[1]["containerName"]),
        (&json!("Steps"), &json!("Task"))
    );
    assert_eq!(symbols[1]["location"]["range"]["start"]["line"], 1);
}

#[test]
fn edits_have_no_versions() {
    let edit = basic("{{#each task as |one|}}{{one}}{{/each}}", "rename", 18);
    let files = Vec::from_iter(edit["changes"].as_object().unwrap().values());
    assert_eq!((files.len(), files[0].as_array().unwrap().len()), (1, 2));
    assert!(edit["documentChanges"].is_null(), "{edit}");
}

#[test]
fn no_file_is_moved_or_created_unless_the_client_can_do_that() {
    let refusal = &ask(json!({}), "{{> footer}}", "rename", 5)["error"]["message"];
    assert!(refusal.as_str().unwrap().contains("move a file"), "{refusal}");
    assert!(!basic("{{> missing}}", "codeAction", 5).to_string().contains("documentChanges"));

    let able =
        json!({"workspace": {"workspaceEdit": {"resourceOperations": ["create", "rename"]}}});
    let moved = ask(able.clone(), "{{> footer}}", "rename", 5);
    assert_eq!(moved["result"]["documentChanges"][1]["kind"], "rename");
    assert!(ask(able, "{{> missing}}", "codeAction", 5).to_string().contains(r#""kind":"create""#));
}

#[test]
fn a_change_to_a_partial_has_the_client_refresh_what_its_callers_show() {
    let (project, partial) = (plain_project(), "partials/footer.hbs");
    let mut client = Client::start(&project);
    client.open(PROMPT, "{{> footer}}");
    client.diagnostics(PROMPT);
    let expect_refresh = |client: &mut Client| {
        for feature in ["codeLens", "inlayHint", "semanticTokens"] {
            client.expect_message(&format!("workspace/{feature}/refresh"));
        }
    };
    project.write(partial, "Bye for now");
    expect_refresh(&mut client);
    client.open(partial, "Bye for a long while");
    expect_refresh(&mut client);
}
