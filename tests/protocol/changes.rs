//! What a template rests on can change without a restart. This client watches no files.

use std::fs;

use serde_json::json;

use crate::client::Client;
use crate::project::Project;
use crate::{CONFIG, PROMPT, plain_project};

const UNKNOWN: &[&str] = &["unknown-variable"];

/// With the text `good` in `file` the prompt is clean, and with `bad` it has one finding of `rule`.
#[track_caller]
fn check(setting: &str, prompt: &str, file: &str, [good, bad]: [&str; 2], rule: &str) {
    let config = format!("[[templates]]\nfiles = ['prompts/*']\nsyntax = 'handlebars'\n{setting}");
    let project = Project::new(&[("prompt-lsp.toml", &config), (PROMPT, prompt), (file, good)]);
    let mut client = Client::start(&project);
    client.open(PROMPT, prompt);
    client.expect_codes(PROMPT, &[]);

    for _ in 0..2 {
        project.write(file, bad);
        client.expect_codes(PROMPT, &[rule]);
        // Many editors save by renaming.
        project.write("saving", good);
        fs::rename(project.path("saving"), project.path(file)).unwrap();
        client.expect_codes(PROMPT, &[]);
    }

    client.open(file, bad);
    client.expect_codes(PROMPT, &[rule]);
    client.change(file, &[json!({"text": good})]);
    client.expect_codes(PROMPT, &[]);
    client.change(file, &[json!({"text": bad})]);
    client.expect_codes(PROMPT, &[rule]);
    client.close(file);
    client.expect_codes(PROMPT, &[]);
}

#[test]
fn a_partial_changes() {
    let setting = "partials = ['partials']\nrequired = ['task']";
    check(setting, "{{> p}}", "partials/p.hbs", ["{{task}}", "none"], "missing-required");
}

#[test]
fn a_schema_changes() {
    let texts = [r#"{"properties": {"task": {}}}"#, r#"{"properties": {"goal": {}}}"#];
    check("schema = 'types/a.json'", "{{task}}", "types/a.json", texts, "unknown-variable");
}

#[test]
fn a_type_in_the_program_changes() {
    let texts = [
        "package a\ntype T struct { Task string }\n",
        "package a\ntype T struct { Goal string }\n",
    ];
    check("context = 'src/a.go#T'", "{{Task}}", "src/a.go", texts, "unknown-variable");
    let texts = ["interface T { task: string }", "interface T { goal: string }"];
    check("context = 'src/a.ts#T'", "{{task}}", "src/a.ts", texts, "unknown-variable");
}

#[test]
fn a_sample_changes() {
    let texts = [r#"{"task": "a"}"#, r#"{"goal": "a"}"#];
    check("samples = ['data/*.json']", "{{task}}", "data/a.json", texts, "unknown-variable");
}

#[test]
fn the_config_changes() {
    let good = CONFIG.replace("partials =", "#");
    let bad = good.replace("task", "goal");
    check("", "{{task}}", "prompt-lsp.toml", [&good, &bad], "unknown-variable");
}

#[test]
fn a_config_comes_and_goes() {
    let project = Project::new(&[(PROMPT, ""), ("partials/footer.hbs", "")]);
    let mut client = Client::start(&project);
    client.open(PROMPT, "{{taks}}");
    for _ in 0..2 {
        client.expect_codes(PROMPT, &[]);
        project.write("prompt-lsp.toml", CONFIG);
        client.expect_codes(PROMPT, UNKNOWN);
        fs::remove_file(project.path("prompt-lsp.toml")).unwrap();
    }
}

#[test]
fn a_partial_comes_and_goes_with_its_folders() {
    let project = plain_project();
    fs::create_dir(project.path("partials/new")).unwrap();
    let mut client = Client::start(&project);
    client.open(PROMPT, "{{> new/deep/p}}");
    for _ in 0..3 {
        client.expect_codes(PROMPT, &["unknown-partial"]);
        project.write("partials/new/deep/p.hbs", "");
        client.expect_codes(PROMPT, &[]);
        fs::remove_dir_all(project.path("partials/new")).unwrap();
    }
}

#[test]
fn a_folder_is_still_watched_after_it_is_replaced() {
    let (project, partial) = (plain_project(), "partials/footer.hbs");
    let mut client = Client::start(&project);
    client.open(PROMPT, "{{> footer}}");
    for _ in 0..3 {
        project.write(partial, "{{taks}}");
        client.expect_codes(partial, UNKNOWN);
        fs::remove_dir_all(project.path("partials")).unwrap();
        project.write(partial, "{{task}}");
        client.expect_codes(partial, &[]);
    }
}

#[test]
fn the_whole_project_is_replaced() {
    let project = plain_project();
    let mut client = Client::start(&project);
    client.open(PROMPT, "{{task}}");
    for (variable, codes) in [("goal", UNKNOWN), ("task", &[]), ("goal", UNKNOWN)] {
        fs::remove_dir_all(project.root()).unwrap();
        project.write("partials/footer.hbs", "");
        project.write("prompt-lsp.toml", CONFIG.replace("task", variable));
        client.expect_codes(PROMPT, codes);
    }
}

#[cfg(unix)]
#[test]
fn the_target_of_a_link_changes() {
    let (project, link) = (plain_project(), "partials/linked.hbs");
    project.write("elsewhere/p.hbs", "");
    std::os::unix::fs::symlink("../elsewhere/p.hbs", project.path(link)).unwrap();
    let mut client = Client::start(&project);
    client.open(PROMPT, "{{> linked}}");
    for _ in 0..2 {
        project.write("elsewhere/p.hbs", "{{taks}}");
        client.expect_codes(link, UNKNOWN);
        project.write("elsewhere/p.hbs", "{{task}}");
        client.expect_codes(link, &[]);
    }
}

#[test]
fn the_word_of_the_client_takes_effect_before_its_next_message() {
    let project = plain_project();
    let mut client = Client::start(&project);
    client.open(PROMPT, "{{goal}}");
    client.expect_codes(PROMPT, UNKNOWN);

    let uri = client.uri("prompt-lsp.toml");
    for (method, params, variable, findings) in [
        ("textDocument/didSave", json!({"textDocument": {"uri": uri}}), "goal", 0),
        ("workspace/didChangeWatchedFiles", json!({"changes": [{"uri": uri, "type": 2}]}), "a", 1),
    ] {
        project.write("prompt-lsp.toml", CONFIG.replace("task", variable));
        client.notify(method, params);
        client.edit(PROMPT, [0, 0, 0, 0], " ");
        assert_eq!(client.diagnostics(PROMPT).len(), findings, "after {method}");
    }
}
