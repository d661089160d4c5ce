//! Positions, edits and URIs.

use serde_json::{Value, json};

use crate::client::{Client, range};
use crate::{PROMPT, plain_project};

/// Finds `taks` after `prefix` at this line and column, then mends it by an edit there.
#[track_caller]
fn check_position(encoding: &str, prefix: &str, line: usize, column: usize) {
    let project = plain_project();
    let mut client = Client::spawn(&project);
    let general = json!({"positionEncodings": [encoding]});
    let capabilities = client.initialize(json!({"capabilities": {"general": general}}));
    assert_eq!(capabilities["positionEncoding"], encoding);

    let place = [line, column, line, column + 4];
    client.open(PROMPT, &format!("{prefix}{{{{taks}}}}"));
    assert_eq!(client.diagnostics(PROMPT)[0]["range"], range(place));
    client.edit(PROMPT, place, "task");
    client.expect_codes(PROMPT, &[]);
}

#[test]
fn columns_count_in_the_agreed_encoding() {
    check_position("utf-16", "é🙂", 0, 5);
    check_position("utf-8", "é🙂", 0, 8);
    check_position("utf-16", "\u{feff}", 0, 3);
}

#[test]
fn lines_end_at_lf_crlf_and_cr_alone() {
    check_position("utf-16", "a\r\nb\r\n", 2, 2);
    check_position("utf-16", "a\rb\n", 2, 2);
    check_position("utf-16", "a\u{2028}\u{85}\u{c}", 0, 6);
}

#[test]
fn the_changes_of_one_notification_apply_in_turn() {
    let project = plain_project();
    let mut client = Client::start(&project);
    client.open(PROMPT, "old");
    let changes = [
        json!({"text": "{{}}"}),
        json!({"range": range([0, 0, 0, 0]), "text": "\n"}),
        json!({"range": range([1, 2, 1, 2]), "text": "taks"}),
    ];
    client.change(PROMPT, &changes);
    assert_eq!(client.diagnostics(PROMPT)[0]["range"], range([1, 2, 1, 6]));
}

#[test]
fn a_burst_of_edits_and_hovers_keeps_its_order() {
    const EDITS: usize = 500;
    let project = plain_project();
    let mut client = Client::start(&project);
    client.open(PROMPT, "{{task}}{{taks}}");

    // Each edit moves the tags down, so a hover finds one only in the text that it was meant for.
    let mut hovers = Vec::new();
    for line in 1..=EDITS {
        client.edit(PROMPT, [0, 0, 0, 0], "prose\n");
        hovers.push((line, client.ask("textDocument/hover", client.at(PROMPT, line, 3))));
    }
    for (line, id) in hovers {
        assert_eq!(client.response(id)["result"]["range"]["start"]["line"], line);
    }

    assert_eq!(client.diagnostics(PROMPT)[0]["range"], range([EDITS, 10, EDITS, 14]));
    let versions = client.published.iter().map(|params| params["version"].as_u64().unwrap());
    assert!(versions.is_sorted_by(|a, b| a < b));
}

#[test]
fn each_spelling_of_a_uri_names_the_same_file() {
    let vs_code = "%C3%A9%20%5Ba%5D%2Bb.hbs";
    let neovim = "%c3%a9%20%5ba%5d+b.hbs";
    let helix = "%C3%A9%20[a]+b.hbs";
    // A raw bracket makes no valid URI, so it is the one thing that the answer spells otherwise.
    for (sent, answered) in
        [(vs_code, vs_code), (neovim, neovim), (helix, "%C3%A9%20%5Ba%5D+b.hbs")]
    {
        let (project, name) = (plain_project(), "prompts/é [a]+b.hbs");
        let mut client = Client::start(&project);
        let folder = client.uri("prompts");
        open_uri(&mut client, &format!("{folder}/{sent}"), "{{task}}");
        client.edit(name, [0, 2, 0, 6], "taks");
        let published = client.expect_codes(name, &["unknown-variable"]);
        assert_eq!(published["uri"], format!("{folder}/{answered}"));
    }
}

#[test]
fn what_is_no_local_file_is_ignored() {
    let project = plain_project();
    let mut client = Client::start(&project);
    client.open(PROMPT, "{{task}}");
    let file = client.uri(PROMPT);
    for uri in [&file.replace("file://", "git:"), "untitled:Untitled-1"] {
        open_uri(&mut client, uri, "{{taks}}");
        let mut params = client.at(PROMPT, 0, 3);
        params["textDocument"]["uri"] = uri.into();
        assert_eq!(client.request("textDocument/hover", params), Value::Null);
    }
    client.edit(PROMPT, [0, 0, 0, 0], " ");
    client.expect_codes(PROMPT, &[]);
    assert!(client.published.iter().all(|params| params["uri"] == file));
}

fn open_uri(client: &mut Client, uri: &str, text: &str) {
    let document = json!({"uri": uri, "languageId": "", "version": 0, "text": text});
    client.notify("textDocument/didOpen", json!({"textDocument": document}));
}
