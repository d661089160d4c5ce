//! Starting, stopping, and messages that make no sense.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::client::Client;
use crate::{PROMPT, plain_project};

#[track_caller]
fn check_exit_code(last_words: impl FnOnce(&mut Client), expected: i32) {
    let project = plain_project();
    let mut client = Client::start(&project);
    client.open(PROMPT, "{{task}}");
    last_words(&mut client);
    assert_eq!(client.exit_code(), Some(expected));
}

#[test]
fn exit_after_shutdown_succeeds_whatever_their_params() {
    for params in [Value::Null, json!({}), json!([])] {
        let leave = |client: &mut Client| {
            assert_eq!(client.request("shutdown", params.clone()), Value::Null);
            client.notify("exit", params);
        };
        check_exit_code(leave, 0);
    }
}

#[test]
fn any_other_end_fails() {
    check_exit_code(|client| client.notify("exit", Value::Null), 1);
    check_exit_code(Client::close_input, 1);
}

#[cfg(unix)]
#[test]
fn the_server_ends_with_the_process_of_its_client() {
    let project = plain_project();
    let mut editor = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let arguments = ["--stdio", &format!("--clientProcessId={}", editor.id())];
    let mut client = Client::spawn_with(&project, &arguments);
    client.initialize(json!({"capabilities": {}}));
    // This closes its input, which ends it.
    editor.wait().unwrap();
    assert_eq!(client.exit_code(), Some(1));
    assert_eq!(Client::spawn_with(&project, &arguments).exit_code(), Some(1));
}

#[test]
fn an_invalid_message_gets_an_error_and_the_server_goes_on() {
    let project = plain_project();
    let mut client = Client::start(&project);
    for (body, code) in [(r#"{"jsonrpc":"#, -32700), ("", -32700), ("[]", -32600), ("7", -32600)] {
        client.send(body);
        let answer = client.wait_for(body, |client| client.heard.first().cloned());
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&Value::Null, &json!(code)));
        client.heard.clear();
    }
    client.send(r#"{"id": 99, "method": "x"}"#);
    assert_eq!(client.response(99)["error"]["code"], -32600);

    client.open(PROMPT, "{{taks}}");
    client.expect_codes(PROMPT, &["unknown-variable"]);
}

#[test]
fn requests_are_served_only_between_initialize_and_shutdown() {
    let project = plain_project();
    let mut client = Client::spawn(&project);
    let hover_error = |client: &mut Client| {
        let id = client.ask("textDocument/hover", client.at(PROMPT, 0, 0));
        client.response(id)["error"]["code"].as_i64()
    };
    assert_eq!(hover_error(&mut client), Some(-32002));
    client.initialize(json!({"capabilities": {}}));
    assert_eq!(hover_error(&mut client), None);
    client.request("shutdown", Value::Null);
    assert_eq!(hover_error(&mut client), Some(-32600));
}

#[test]
fn a_client_need_not_wait_for_the_answer_to_initialize() {
    let project = plain_project();
    let mut client = Client::spawn(&project);
    client.ask("initialize", json!({"capabilities": {}}));
    client.open(PROMPT, "{{taks}}");
    client.expect_codes(PROMPT, &["unknown-variable"]);
}

#[test]
fn bad_messages_do_not_stop_the_server() {
    let project = plain_project();
    let mut client = Client::start(&project);
    for (method, code) in [("no/such", -32601), ("$/such", -32601), ("textDocument/hover", -32602)]
    {
        let id = client.ask(method, json!({"position": "here"}));
        assert_eq!(client.response(id)["error"]["code"], code);
    }
    client.notify("$/cancelRequest", json!({"id": 99}));
    client.edit("never-opened.hbs", [0, 0, 0, 0], "x");
    client.close("never-opened.hbs");
    assert_eq!(client.request("textDocument/hover", client.at("missing.hbs", 9, 9)), Value::Null);

    client.open(PROMPT, "{{taks}}");
    client.expect_codes(PROMPT, &["unknown-variable"]);
}

#[test]
fn text_that_is_not_unicode_does_not_stop_the_server() {
    let project = plain_project();
    project.write(PROMPT, b"\xff{{task}}");
    let mut client = Client::start(&project);
    client.open(PROMPT, "");
    let document = json!({"uri": client.uri(PROMPT), "version": 1});
    let params = json!({"textDocument": document, "contentChanges": [{"text": "TEXT"}]});
    let change = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params});
    let change = change.to_string();
    let (before, after) = change.split_once("TEXT").unwrap();

    client.send([before.as_bytes(), b"\xff{{task}}", after.as_bytes()].concat());
    client.expect_codes(PROMPT, &["unreadable-file"]);
    client.send([before, r"\ud83d{{taks}}", after].concat());
    let published = client.expect_codes(PROMPT, &["unknown-variable"]);
    assert_eq!(published["diagnostics"][0]["range"]["start"]["character"], 3);
}
