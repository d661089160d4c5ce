//! Which files get findings, and in what form.

use serde_json::json;

use crate::client::{Client, range};
use crate::project::Project;
use crate::{CONFIG, PROMPT, plain_project};

#[test]
fn a_finding_has_its_rule_and_with_no_folder_goes_when_the_file_closes() {
    let project = plain_project();
    let mut client = Client::start(&project);
    client.open(PROMPT, "{{taks}}");
    let found = &client.expect_codes(PROMPT, &["unknown-variable"])["diagnostics"][0];
    assert_eq!((&found["source"], &found["severity"]), (&json!("prompt-lsp"), &json!(2)));
    assert!(found["message"].as_str().unwrap().contains("`taks`"), "{found}");

    client.close(PROMPT);
    client.expect_codes(PROMPT, &[]);
}

#[test]
fn a_file_that_is_not_claimed_gets_no_findings() {
    let project = plain_project();
    let mut client = Client::start(&project);
    client.open("page.hbs", "{{#if");
    client.expect_codes("page.hbs", &[]);
}

#[test]
fn a_finding_in_a_closed_partial_names_its_caller() {
    let (project, partial) = (plain_project(), "partials/footer.hbs");
    project.write(partial, "{{taks}}");
    project.write(PROMPT, "Hi\n{{> footer}}");
    let mut client = Client::start(&project);
    client.open(PROMPT, "Hi\n{{> footer}}");

    let published = client.expect_codes(partial, &["unknown-variable"]);
    let caller = &published["diagnostics"][0]["relatedInformation"][0]["location"];
    assert_eq!(caller["uri"], client.uri(PROMPT));
    assert_eq!(caller["range"]["start"]["line"], 1);

    client.edit(PROMPT, [1, 0, 2, 0], "");
    client.expect_codes(partial, &[]);
}

#[test]
fn the_byte_order_mark_of_a_closed_file_has_no_column() {
    let (project, partial) = (plain_project(), "partials/footer.hbs");
    project.write(partial, "\u{feff}{{taks}}");
    let mut client = Client::start(&project);
    client.open(PROMPT, "{{> footer}}");
    let published = client.expect_codes(partial, &["unknown-variable"]);
    assert_eq!(published["diagnostics"][0]["range"], range([0, 2, 0, 6]));
}

#[test]
fn an_edit_leaves_other_files_alone() {
    let (project, other) = (plain_project(), "prompts/b.hbs");
    let mut client = Client::start(&project);
    client.open(other, "{{taks}}");
    client.open(PROMPT, "");
    for _ in 0..3 {
        client.edit(PROMPT, [0, 0, 0, 0], "x");
        client.expect_codes(PROMPT, &[]);
    }
    let uri = client.uri(other);
    let full = client.published.iter().filter(|it| it["uri"] == uri && it["version"].is_u64());
    assert_eq!(full.count(), 1);
}

#[test]
fn each_workspace_folder_has_its_own_config() {
    let other_config = CONFIG.replace("task", "goal");
    let project = Project::new(&[
        ("one/prompt-lsp.toml", CONFIG),
        ("one/partials/footer.hbs", ""),
        ("two/prompt-lsp.toml", &other_config),
        ("two/partials/footer.hbs", ""),
    ]);
    let mut client = Client::spawn(&project);
    let folders = ["one", "two"].map(|name| json!({"uri": client.uri(name), "name": name}));
    client.initialize(json!({"capabilities": {}, "workspaceFolders": folders}));

    client.open("one/prompts/a.hbs", "{{task}}");
    client.open("two/prompts/a.hbs", "{{task}}");
    client.expect_codes("one/prompts/a.hbs", &[]);
    client.expect_codes("two/prompts/a.hbs", &["unknown-variable"]);
}

#[test]
fn a_mistake_in_the_config_shows_there_open_or_not() {
    let (project, config) = (plain_project(), "prompt-lsp.toml");
    let broken = format!("{CONFIG}helprs = []\n");
    let place = [CONFIG.lines().count(), 0, CONFIG.lines().count(), 6];
    project.write(config, &broken);
    let mut client = Client::start(&project);

    client.open(PROMPT, "{{task}}");
    let found = &client.expect_codes(config, &["invalid-config"])["diagnostics"][0];
    assert_eq!(found["range"], range(place));
    assert!(found["message"].as_str().unwrap().contains("`helpers`"), "{found}");

    client.close(PROMPT);
    client.open(config, &broken);
    client.expect_codes(config, &["invalid-config"]);
    client.edit(config, place, "helpers");
    client.expect_codes(config, &[]);
}

#[test]
fn a_mistake_in_a_schema_shows_there() {
    let config = CONFIG.replace(r#"variables = ["task", "user"]"#, r#"schema = "context.json""#);
    let project = plain_project();
    project.write("prompt-lsp.toml", config);
    project.write("context.json", "{\n\"type\": oops\n}");
    let mut client = Client::start(&project);
    client.open(PROMPT, "{{task}}");
    let published = client.expect_codes("context.json", &["invalid-config"]);
    assert_eq!(published["diagnostics"][0]["range"]["start"]["line"], 1);
}
