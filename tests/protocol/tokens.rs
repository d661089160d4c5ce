//! Token counts, in each syntax.

use expect_test::{Expect, expect};
use serde_json::{Value, json};

use crate::client::{Client, range};
use crate::project::Project;

const SAMPLE: &str = r#"{"name": "Ada", "docs": ["one two three four", "five six seven eight"]}"#;

/// Shows the lens, the hints and the budget's finding of the last file.
fn check(engine: &str, files: &[(&str, &str)], expected: Expect) {
    let (name, text) = files[files.len() - 1];
    let config = format!(
        "[[templates]]\nfiles = ['*.md']\nsamples = ['s.json']\npartials = ['parts']\nmax-tokens = 8\n{engine}"
    );
    let project =
        Project::new(&[&[("prompt-lsp.toml", &*config), ("s.json", SAMPLE)], files].concat());
    let mut client = Client::start(&project);
    client.open(name, text);
    let document = json!({"uri": client.uri(name)});
    let all = |answer: Value| answer.as_array().unwrap().clone();

    let mut lines = Vec::new();
    for lens in all(client.request("textDocument/codeLens", json!({"textDocument": document}))) {
        lines.push(lens["command"]["title"].to_string());
    }
    let params = json!({"textDocument": document, "range": range([0, 0, 99, 0])});
    for hint in all(client.request("textDocument/inlayHint", params)) {
        let place = &hint["position"];
        lines.push(format!("{}:{} {}", place["line"], place["character"], hint["label"]));
    }
    let findings = client.diagnostics(name).into_iter().filter(|it| it["code"] == "max-tokens");
    lines.extend(findings.map(|it| it["message"].to_string()));
    let params = json!({"command": "prompt-lsp.preview", "arguments": [document]});
    lines
        .push(format!("preview: {}", client.request("workspace/executeCommand", params)["tokens"]));
    expected.assert_eq(&lines.join("\n"));
}

#[test]
fn handlebars() {
    let files = [
        ("parts/row.md", "- {{this}}\n"),
        ("a.md", "Hi {{name}}\n{{#each docs}}\n{{> row}}\n{{/each}}\n"),
    ];
    check("syntax = 'handlebars'", &files, expect![]);
    check("syntax = 'handlebars-rust'", &files, expect![]);
    check("syntax = 'handlebars'", &[files[1], files[0]], expect![]);
    check("host = 'loop-handlebars'", &[("a.md", "{{> api_reference}}")], expect![]);
}

#[test]
fn go() {
    check(
        "syntax = 'go'",
        &[("a.md", "Hi {{ .name }}\n{{ range .docs }}- {{ . }}\n{{ end }}")],
        expect![],
    );
}

#[test]
fn plain_and_cueloop() {
    check(
        "syntax = 'plain'",
        &[("a.md", "{{name}}, this text alone is over the budget by far.")],
        expect![],
    );
    check("syntax = 'plain'", &[("a.md", "Hello there, {{name}}.")], expect![]);
    let files = [
        (".cueloop/prompts/worker.md", "Work well."),
        (".cueloop/prompts/worker_phase1.md", "{{BASE_WORKER_PROMPT}}"),
    ];
    check("syntax = 'plain'", &files, expect![]);
}
