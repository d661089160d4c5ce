//! What the editors' previews and colours rest on.

use expect_test::expect;
use serde_json::{Value, json};

use crate::client::{Client, range};
use crate::project::Project;
use crate::{PROMPT, plain_project};

pub(crate) fn command(client: &mut Client, name: &str, arguments: Value) -> Value {
    let params = json!({"command": format!("prompt-lsp.{name}"), "arguments": [arguments]});
    let id = client.ask("workspace/executeCommand", params);
    client.response(id)
}

#[test]
fn a_preview_maps_its_text_to_the_tags() {
    let project = plain_project();
    let mut client = Client::start(&project);
    client.open(PROMPT, "😀 {{task}}\n{{> footer}}!");
    let uri = client.uri(PROMPT);
    let preview = &command(&mut client, "preview", json!({"uri": uri}))["result"];
    assert_eq!(preview["text"], "😀 sample task\nBye!");
    assert_eq!(preview["samples"], json!(["generated"]));
    assert_eq!(preview["engine"], "handlebars");
    let region = |kind, output, tag| json!({"kind": kind, "range": range(output), "origin": {"uri": uri, "range": range(tag)}});
    let regions = [
        region("value", [0, 3, 0, 14], [0, 3, 0, 11]),
        region("partial", [1, 0, 1, 3], [1, 0, 1, 12]),
    ];
    assert_eq!(preview["regions"], json!(regions));
}

#[test]
fn a_preview_of_a_part_of_a_file_names_that_part() {
    let text = "repo: {url: x}\nsources: [{type: github}]\npr:\n  title: Title\n  body: Body\n";
    let project = Project::new(&[("loop.yaml", text)]);
    let mut client = Client::start(&project);
    let arguments = json!({"uri": client.uri("loop.yaml")});
    let preview = &command(&mut client, "preview", arguments)["result"];
    assert_eq!(preview["key"], "pr.body");
    assert!(preview["text"].as_str().unwrap().starts_with("Body"), "{preview}");
}

#[test]
fn a_preview_labels_what_is_not_sent_as_text() {
    let text =
        "{{role 'system'}}Be brief.{{role 'user'}}\n{{media url='data:image/gif;base64,AAAA'}}Hi";
    let project = Project::new(&[("a.prompt", text)]);
    let mut client = Client::start(&project);
    let arguments = json!({"uri": client.uri("a.prompt")});
    let preview = &command(&mut client, "preview", arguments)["result"];
    assert_eq!(preview["text"], "⟦role: system⟧Be brief.⟦role: user⟧⟦media: image/gif, 3 bytes⟧Hi");
    assert_eq!(preview["tokens"], 4);
    let messages = [
        json!({"role": "system", "range": range([0, 14, 0, 23]), "tokens": 3}),
        json!({"role": "user", "range": range([0, 35, 0, 64]), "tokens": 1}),
    ];
    assert_eq!(preview["messages"], json!(messages));
    assert_eq!(preview["regions"][2]["range"], range([0, 35, 0, 62]));
}

#[test]
fn a_broken_template_gives_its_error_and_a_wrong_request_is_refused() {
    let project = plain_project();
    let mut client = Client::start(&project);
    client.open(PROMPT, "a\n{{#if task}}");
    let uri = client.uri(PROMPT);
    let preview = &command(&mut client, "preview", json!({"uri": uri}))["result"];
    assert_eq!(preview["text"], Value::Null);
    assert_eq!(preview["error"]["location"]["range"]["start"]["line"], 1);

    for arguments in [json!({"uri": uri, "sample": "none"}), json!(7)] {
        assert_eq!(command(&mut client, "preview", arguments)["error"]["code"], -32602);
    }
    let other = json!({"uri": client.uri("README.md")});
    assert_eq!(command(&mut client, "status", other)["result"], Value::Null);
}

#[test]
fn a_preview_keeps_the_environment_private() {
    let name = ".cueloop/prompts/iteration_checklist.md";
    let project = Project::new(&[(name, "${PATH}")]);
    let mut client = Client::start(&project);
    let arguments = json!({"uri": client.uri(name)});
    let preview = &command(&mut client, "preview", arguments)["result"];
    assert!(preview["text"].as_str().unwrap().starts_with("⟦stand-in"), "{preview}");
}

/// Each token as its text and type.
fn tokens(project: &Project, name: &str, text: &str) -> String {
    let mut client = Client::spawn(project);
    let legend =
        client.initialize(json!({"capabilities": {}}))["semanticTokensProvider"]["legend"].take();
    client.open(name, text);
    let answer = client.request(
        "textDocument/semanticTokens/full",
        json!({"textDocument": {"uri": client.uri(name)}}),
    );
    let data: Vec<usize> = serde_json::from_value(answer["data"].clone()).unwrap();
    let (mut line, mut column) = (0, 0);
    let shown = data.chunks(5).map(|token| {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let word = &text.lines().nth(line).unwrap()[column..column + token[2]];
        format!("{word}:{}", legend["tokenTypes"][token[3]].as_str().unwrap())
    });
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn tags_are_coloured_by_what_their_names_are() {
    let text = "# A\n{{#each task as |t|}}{{lookup t \"a\" }}{{/each}}{{> footer}}{{! a\nb }}";
    expect![[r#"{{#:macro each:keyword task:variable as:keyword |:macro t:parameter |}}{{:macro lookup:function t:parameter "a":variable }}{{/:macro each:keyword }}{{>:macro footer:namespace }}:macro {{! a:comment b }}:comment"#]].assert_eq(&tokens(&plain_project(), PROMPT, text));
    let text = "repo: {}\nsources: []\npr:\n  title: \"a {{ trunc 9 .Item.Title }}\"";
    expect![
        "{{:macro trunc:function 9:number .:macro Item:variable .:macro Title:variable }}:macro"
    ]
    .assert_eq(&tokens(&Project::new(&[("loop.yaml", "")]), "loop.yaml", text));
}

#[cfg(unix)]
#[test]
fn a_link_does_not_bring_secrets_into_a_preview() {
    let name = ".cueloop/prompts/worker.md";
    let config = r#"{"version": 2, "agent": {"instruction_files": ["notes.md"]}}"#;
    let wrapper = (".cueloop/prompts/worker_phase1.md", "{{BASE_WORKER_PROMPT}}");
    let project = Project::new(&[
        (name, "Work."),
        wrapper,
        (".cueloop/config.jsonc", config),
        (".env", "KEY=secret"),
    ]);
    std::os::unix::fs::symlink(".env", project.path("notes.md")).unwrap();
    let mut client = Client::start(&project);
    let arguments = json!({"uri": client.uri(wrapper.0)});
    let text = command(&mut client, "preview", arguments)["result"]["text"].to_string();
    assert!(text.contains("instruction file") && !text.contains("secret"), "{text}");
}
