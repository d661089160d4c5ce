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
fn dotprompt() {
    let text = "---\nmodel: vendor/small\n---\n{{role 'system'}}Hi {{name}}\n{{#each docs}}\n- {{this}}\n{{/each}}\n";
    check(
        "host = 'dotprompt'",
        &[("a.md", text)],
        expect![[r#"
            "≈ 15 tokens with sample “s” (o200k_base estimate)"
            4:14 "≈ 12 tokens"
            "with sample `s` the prompt has ≈ 15 tokens, and `max-tokens` is 8; the largest part is `{{this}}` on line 6, with ≈ 8 tokens"
            preview: 15"#]],
    );
}

#[test]
fn dotprompts_markers_and_media_are_not_counted() {
    let picture = format!("data:image/png;base64,{}", "iVBORw0K".repeat(10_000));
    let text = format!(
        "{{{{role 'system'}}}}Be brief.{{{{history}}}}\n{{{{role 'user'}}}}{{{{#if name}}}}\nHi{{{{media url='{picture}'}}}} {{{{section 'output'}}}}{{{{/if}}}}"
    );
    check(
        "host = 'dotprompt'",
        &[("a.md", &text)],
        expect![[r#"
        "≈ 5 tokens with sample “s” (o200k_base estimate)"
        1:27 "≈ 2 tokens"
        preview: 5"#]],
    );
}

#[test]
fn handlebars() {
    let files = [
        ("parts/row.md", "- {{this}}\n"),
        ("a.md", "Hi {{name}}\n{{#each docs}}\n{{> row}}\n{{/each}}\n"),
    ];
    check(
        "syntax = 'handlebars'",
        &files,
        expect![[r#"
        "≈ 15 tokens with sample “s” (o200k_base estimate)"
        1:14 "≈ 12 tokens"
        2:9 "≈ 12 tokens"
        "with sample `s` the prompt has ≈ 15 tokens, and `max-tokens` is 8; the largest part is `{{> row}}` on line 3, with ≈ 12 tokens"
        preview: 15"#]],
    );
    check(
        "syntax = 'handlebars-rust'",
        &files,
        expect![[r#"
        "≈ 15 tokens with sample “s” (o200k_base estimate)"
        1:14 "≈ 12 tokens"
        2:9 "≈ 12 tokens"
        "with sample `s` the prompt has ≈ 15 tokens, and `max-tokens` is 8; the largest part is `{{> row}}` on line 3, with ≈ 12 tokens"
        preview: 15"#]],
    );
    check(
        "syntax = 'handlebars'",
        &[files[1], files[0]],
        expect![[r#"
        "≈ 6 tokens with sample “s” (o200k_base estimate)"
        preview: 6"#]],
    );
    check(
        "host = 'loop-handlebars'",
        &[("a.md", "{{> api_reference}}")],
        expect![[r#"
        "≈ 215 tokens with sample “s” (o200k_base estimate)"
        0:19 "≈ 215 tokens"
        "with sample `full` the prompt has ≈ 269 tokens, and `max-tokens` is 8; the largest part is `{{> api_reference}}` on line 1, with ≈ 269 tokens"
        preview: 215"#]],
    );
}

#[test]
fn go() {
    check(
        "syntax = 'go'",
        &[("a.md", "Hi {{ .name }}\n{{ range .docs }}- {{ . }}\n{{ end }}")],
        expect![[r#"
            "≈ 15 tokens with sample “s” (o200k_base estimate)"
            1:17 "≈ 12 tokens"
            "with sample `s` the prompt has ≈ 15 tokens, and `max-tokens` is 8; the largest part is `{{ . }}` on line 2, with ≈ 8 tokens"
            preview: 15"#]],
    );
}

#[test]
fn jinja() {
    check(
        "syntax = 'jinja'",
        &[("a.md", "Hi {{ name }}\n{% for doc in docs %}- {{ doc }}\n{% endfor %}")],
        expect![[r#"
            "≈ 15 tokens with sample “s” (o200k_base estimate)"
            1:21 "≈ 12 tokens"
            "with sample `s` the prompt has ≈ 15 tokens, and `max-tokens` is 8; the largest part is `{{ doc }}` on line 2, with ≈ 8 tokens"
            preview: 15"#]],
    );
}

#[test]
fn plain_and_cueloop() {
    check(
        "syntax = 'plain'",
        &[("a.md", "{{name}}, this text alone is over the budget by far.")],
        expect![[r#"
            "≈ 12 tokens with sample “s” (o200k_base estimate)"
            "with sample `s` the prompt has ≈ 12 tokens, and `max-tokens` is 8; the largest part is the template's own text, with ≈ 11 tokens"
            preview: 12"#]],
    );
    check(
        "syntax = 'plain'",
        &[("a.md", "Hello there, {{name}}.")],
        expect![[r#"
        "≈ 5 tokens with sample “s” (o200k_base estimate)"
        preview: 5"#]],
    );
    let files = [
        (".cueloop/prompts/worker.md", "Work well."),
        (".cueloop/prompts/worker_phase1.md", "{{BASE_WORKER_PROMPT}}"),
    ];
    check(
        "syntax = 'plain'",
        &files,
        expect![[r#"
        "≈ 27 tokens with sample “first-iteration” (o200k_base estimate)"
        0:22 "≈ 27 tokens"
        preview: 27"#]],
    );
}
