//! Completion, hover and code actions, in the protocol's form.

use serde_json::{Value, json};

use crate::client::{Client, modern_editor, range};
use crate::project::Project;
use crate::{PROMPT, plain_project};

fn typed_project() -> Project {
    let config = "[[templates]]\nfiles = ['prompts/*']\nsyntax = 'handlebars'\n\
                  schema = 'context.json'\nsamples = ['sample.json']";
    let name = json!({"type": "string", "description": "What friends call them."});
    let user = json!({"type": "object", "properties": {"name": name, "age": {"type": "integer"}}});
    Project::new(&[
        ("prompt-lsp.toml", config),
        ("context.json", &json!({"type": "object", "properties": {"user": user}}).to_string()),
        ("sample.json", r#"{"user": {"name": "Ada", "age": 36}}"#),
    ])
}

#[test]
fn completion_replaces_the_half_typed_name() {
    let project = typed_project();
    let mut client = Client::start(&project);
    client.open(PROMPT, "🙂 {{user.na");
    let items = client.request("textDocument/completion", client.at(PROMPT, 0, 12));
    let items = items.as_array().unwrap();

    let name = items.iter().find(|item| item["label"] == "name").expect("`name` is offered");
    assert_eq!(name["textEdit"], json!({"range": range([0, 10, 0, 12]), "newText": "name"}));
    assert!(name["detail"].as_str().unwrap().contains("string"), "{name}");
    assert_eq!(name["documentation"]["kind"], "markdown");
    assert!(name["documentation"]["value"].as_str().unwrap().contains("friends"), "{name}");
}

#[test]
fn completion_keeps_its_order_and_is_silent_in_prose() {
    let project = typed_project();
    let mut client = Client::start(&project);
    client.open(PROMPT, "Hi. {{}}");
    let items = client.request("textDocument/completion", client.at(PROMPT, 0, 6));
    let ranks: Vec<_> = items["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item["sortText"].as_str().unwrap())
        .collect();
    assert!(ranks.len() > 1 && ranks.is_sorted_by(|a, b| a < b), "{ranks:?}");

    assert_eq!(client.request("textDocument/completion", client.at(PROMPT, 0, 3)), json!([]));
}

#[test]
fn hover_previews_the_sample_as_it_is_now() {
    let project = typed_project();
    let mut client = Client::start(&project);
    client.open(PROMPT, "Hi {{#if user}}dear {{user.name}}{{/if}}");
    let expect_hover = |client: &mut Client, column, text| {
        let hover = client.request("textDocument/hover", client.at(PROMPT, 0, column));
        assert_eq!(hover["contents"]["kind"], "markdown");
        assert!(hover["contents"]["value"].as_str().unwrap().contains(text), "{hover}");
    };
    expect_hover(&mut client, 28, "friends");
    expect_hover(&mut client, 6, "dear Ada");
    client.open("sample.json", r#"{"user": {"name": "Grace", "age": 45}}"#);
    expect_hover(&mut client, 6, "dear Grace");

    assert_eq!(client.request("textDocument/hover", client.at(PROMPT, 0, 1)), Value::Null);
}

#[test]
fn a_quick_fix_mends_the_finding_at_the_cursor() {
    let project = plain_project();
    let mut client = Client::start(&project);
    client.open(PROMPT, "🙂 {{taks}}\n{{usre}}");
    let diagnostics = client.diagnostics(PROMPT);
    let uri = client.uri(PROMPT);
    let mut actions = |place, only: Value| {
        let context = json!({"diagnostics": [], "only": only});
        let params =
            json!({"textDocument": {"uri": uri}, "range": range(place), "context": context});
        client.request("textDocument/codeAction", params)
    };

    let found = actions([0, 6, 0, 6], Value::Null);
    let action = &found[0];
    assert_eq!(action["kind"], "quickfix");
    assert_eq!(action["diagnostics"], json!([diagnostics[0]]));
    let edit = json!({"range": range([0, 5, 0, 9]), "newText": "task"});
    assert_eq!(action["edit"]["changes"][&uri], json!([edit]));

    assert_eq!(actions([0, 0, 0, 0], Value::Null), json!([]));
    assert_eq!(actions([0, 6, 0, 6], json!(["refactor"])), Value::Null);
}

#[test]
fn completion_is_asked_again_after_a_mark_and_gives_a_block_as_a_snippet() {
    let project = plain_project();
    let mut client = Client::start(&project);
    client.open(PROMPT, "{{}}");
    let list = client.request("textDocument/completion", client.at(PROMPT, 0, 2));
    assert_eq!(list["isIncomplete"], true);

    client.edit(PROMPT, [0, 2, 0, 2], "#");
    let list = client.request("textDocument/completion", client.at(PROMPT, 0, 3));
    let each = list["items"].as_array().unwrap().iter().find(|it| it["label"] == "each").unwrap();
    assert_eq!(each["insertTextFormat"], 2);
    let edit = json!({"range": range([0, 3, 0, 5]), "newText": "each $1}}\n$0\n{{/each}}"});
    assert_eq!(each["textEdit"], edit);
}

#[test]
fn a_completion_that_leads_on_runs_the_command_that_the_client_has_named() {
    let (project, config) = (plain_project(), "prompt-lsp.toml");
    for (options, expected) in
        [(json!({"suggestCommand": "open"}), json!("open")), (json!({}), Value::Null)]
    {
        let mut client = Client::spawn(&project);
        client
            .initialize(json!({"capabilities": modern_editor(), "initializationOptions": options}));
        client.open(config, "[[templates]]\nsy");
        let items = client.request("textDocument/completion", client.at(config, 1, 2));
        let item =
            |label| items.as_array().unwrap().iter().find(|it| it["label"] == label).unwrap();
        assert_eq!(item("syntax")["command"]["command"], expected);
        assert_eq!(item("schema")["command"], Value::Null);
    }
}
