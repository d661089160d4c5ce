//! The choice of a sample, the prompt at the cursor, and the step that has more of it checked.

use expect_test::expect;
use serde_json::{Value, json};

use crate::client::Client;
use crate::preview::command;
use crate::project::Project;

const APP: &str = r#"FIRST = "You are a helpful assistant. Answer {question}."

SECOND = "You are a careful editor. Shorten {text} to {size} words."

def ask(values):
    return FIRST.format(question="Why"), SECOND.format(**values)
"#;

fn with_samples(second: &str) -> Project {
    let config = "[[templates]]\nfiles = ['a.hbs']\nsyntax = 'handlebars'\n\
                  samples = ['samples/*.json']\npartials = ['parts']\n";
    Project::new(&[
        ("prompt-lsp.toml", config),
        ("a.hbs", "{{name}} {{> sign}}{{#if late}}Sorry{{/if}}"),
        ("parts/sign.hbs", "{{name}}!"),
        ("samples/ada.json", r#"{"name": "Ada", "late": true}"#),
        ("samples/bo.json", second),
    ])
}

/// The result of a command about a file, with `more` in its argument.
fn about(client: &mut Client, name: &str, file: &str, mut more: Value) -> Value {
    more["uri"] = client.uri(file).into();
    command(client, name, more)["result"].take()
}

fn choose(client: &mut Client, sample: &str) {
    assert_eq!(command(client, "chooseSample", json!({"sample": sample}))["error"], Value::Null);
}

fn hover(client: &mut Client, file: &str, column: usize) -> String {
    let place = client.at(file, 0, column);
    client.request("textDocument/hover", place)["contents"]["value"].to_string()
}

/// Opens the config as the next step leaves it, and gives its text. Each step only inserts.
fn take_next_step(client: &mut Client, file: &str, more: Value, config: &str) -> String {
    let edit = about(client, "nextStep", file, more);
    let in_changes = edit["changes"].as_object().and_then(|it| it.values().next());
    let operations = edit["documentChanges"].as_array();
    let edit = &in_changes.unwrap_or_else(|| &operations.unwrap().last().unwrap()["edits"])[0];
    let [line, column] =
        ["line", "character"].map(|it| edit["range"]["start"][it].as_u64().unwrap() as usize);
    let offset = config.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column;
    let text = [&config[..offset], edit["newText"].as_str().unwrap(), &config[offset..]].concat();
    client.open("prompt-lsp.toml", &text);
    text
}

#[test]
fn one_choice_rules_previews_hovers_and_counts_also_in_a_partial() {
    let project = with_samples(r#"{"name": "Bo"}"#);
    let mut client = Client::start(&project);
    choose(&mut client, "bo");
    choose(&mut client, "of another template");
    for (file, text) in [("a.hbs", "Bo Bo!"), ("parts/sign.hbs", "Bo!")] {
        let preview = about(&mut client, "preview", file, json!({}));
        assert_eq!((&preview["text"], &preview["sample"]), (&json!(text), &json!("bo")));
        assert_eq!(preview["samples"], json!(["ada", "bo"]));
        assert!(hover(&mut client, file, 3).contains("In sample `bo`"));
        let document = json!({"textDocument": {"uri": client.uri(file)}});
        let lenses = client.request("textDocument/codeLens", document);
        assert!(lenses[0]["command"]["title"].to_string().contains("“bo”"), "{lenses}");
    }
    let block = hover(&mut client, "a.hbs", 22);
    assert!(block.contains("With sample `bo` this prints nothing") && block.contains("Sorry"));
    assert!(hover(&mut client, "a.hbs", 26).contains("Sample `bo` lacks it. In sample `ada`"));

    // A preview with a sample of its own does not change the choice.
    assert_eq!(about(&mut client, "preview", "a.hbs", json!({"sample": "ada"}))["sample"], "ada");
    assert_eq!(about(&mut client, "status", "a.hbs", json!({}))["sample"], "bo");
}

#[test]
fn a_sample_for_a_branch_is_listed_on_demand_and_outlasts_a_half_typed_tag() {
    let project = with_samples(r#"{"name": "Bo", "late": true}"#);
    let mut client = Client::start(&project);
    let all = json!(["ada", "bo", "not late"]);
    assert_eq!(about(&mut client, "status", "a.hbs", json!({}))["samples"], json!(["ada", "bo"]));
    assert_eq!(about(&mut client, "status", "a.hbs", json!({"allSamples": true}))["samples"], all);
    assert_eq!(about(&mut client, "preview", "a.hbs", json!({}))["samples"], all);

    choose(&mut client, "not late");
    let preview = about(&mut client, "preview", "a.hbs", json!({}));
    assert_eq!((&preview["text"], &preview["sample"]), (&json!("Ada Ada!"), &json!("not late")));
    assert!(hover(&mut client, "a.hbs", 26).contains("In sample `not late`"));

    client.open("a.hbs", "{{#if late}}Sorry{{/if}}{{");
    let preview = about(&mut client, "preview", "a.hbs", json!({}));
    assert_eq!((&preview["text"], &preview["sample"]), (&Value::Null, &json!("not late")));
}

#[test]
fn a_broken_sample_names_its_file_and_spares_the_others() {
    let project = with_samples(r#"{"name": "#);
    let mut client = Client::start(&project);
    let preview = about(&mut client, "preview", "a.hbs", json!({}));
    assert_eq!(preview["text"], "Ada Ada!Sorry");
    assert_eq!(preview["samples"], json!(["ada", "bo", "not late"]));
    assert_eq!(preview["gap"]["reason"], "its schema or one of its samples has a mistake");

    choose(&mut client, "bo");
    for file in ["a.hbs", "parts/sign.hbs"] {
        let error = &about(&mut client, "preview", file, json!({}))["error"];
        assert!(error["message"].as_str().unwrap().starts_with("bo.json:1: "), "{error}");
        assert_eq!(error["location"]["uri"], client.uri("samples/bo.json"));
    }
}

#[test]
fn the_cursor_picks_the_nearest_prompt_in_a_source_file() {
    let project = Project::new(&[("app.py", APP), ("pyproject.toml", ""), ("other.py", "")]);
    let mut client = Client::start(&project);
    assert_eq!(about(&mut client, "fileRole", "app.py", json!({}))["role"], "shared");
    assert_eq!(about(&mut client, "fileRole", "other.py", json!({})), Value::Null);
    for (line, character, key) in [(0, 0, "FIRST"), (2, 20, "SECOND"), (5, 0, "SECOND")] {
        let cursor = json!({"position": {"line": line, "character": character}});
        assert_eq!(about(&mut client, "status", "app.py", cursor)["key"], key);
    }
    let preview = about(&mut client, "preview", "app.py", json!({"key": "FIRST"}));
    assert_eq!(preview["text"], "You are a helpful assistant. Answer Why.");
    assert_eq!(preview["gap"], Value::Null);
    assert_eq!(about(&mut client, "preview", "app.py", json!({"key": "GONE"})), Value::Null);

    let document = json!({"textDocument": {"uri": client.uri("app.py")}});
    let lenses = client.request("textDocument/codeLens", document);
    assert_eq!(lenses[1]["command"]["arguments"], json!([client.uri("app.py"), "SECOND"]));
}

#[test]
fn names_that_a_call_hides_can_be_declared() {
    let project = Project::new(&[("app.py", APP), ("pyproject.toml", "")]);
    let mut client = Client::start(&project);
    let second = json!({"key": "SECOND"});
    let gap = &about(&mut client, "status", "app.py", second.clone())["gap"];
    assert_eq!(gap["step"], "Declare the names in use");
    expect![[r#"
        [[templates]]
        files = ["app.py#SECOND"]
        variables = ["size", "text"]
    "#]]
    .assert_eq(&take_next_step(&mut client, "app.py", second.clone(), ""));
    assert_eq!(about(&mut client, "status", "app.py", second)["gap"], Value::Null);
    client.open("app.py", &APP.replace("{size}", "{length}"));
    client.expect_codes("app.py", &["unknown-variable"]);
}

#[test]
fn two_steps_lead_from_an_unclaimed_prompt_to_checked_names() {
    let (file, other) = ("prompts/a.hbs", ("prompts/b.hbs", "{{#each docs}}{{title}}{{/each}}"));
    let page = ("site/page.hbs", "<html>{{title}}</html>");
    let project =
        Project::new(&[(file, "Answer {{question}}"), other, page, ("package.json", "{}")]);
    let mut client = Client::start(&project);
    assert_eq!(about(&mut client, "fileRole", page.0, json!({})), Value::Null);
    let role = about(&mut client, "fileRole", file, json!({}));
    assert_eq!(role["gap"]["step"], "Create prompt-lsp.toml");

    let config = take_next_step(&mut client, file, json!({}), "");
    assert_eq!(about(&mut client, "fileRole", file, json!({}))["role"], "template");
    let config = take_next_step(&mut client, file, json!({}), &config);
    assert!(config.ends_with("variables = [\"docs\", \"question\"]\n"), "{config}");
    assert_eq!(about(&mut client, "status", file, json!({}))["gap"], Value::Null);

    let late = "prompts/c.md";
    client.open(late, "You are a helpful assistant. Answer {{question}}");
    let config = take_next_step(&mut client, late, json!({}), &config);
    assert!(config.ends_with("[\"prompts/c.md\"]\nsyntax = \"plain\"\n"), "{config}");
    assert_eq!(about(&mut client, "status", late, json!({}))["engine"], "plain");
}
