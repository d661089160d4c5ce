//! Quick fixes in each syntax, as an editor applies them.

use serde_json::{Value, json};

use crate::client::{Client, range};
use crate::project::Project;

const CONFIG: &str = "prompt-lsp.toml";

fn config(syntax: &str, more: &str) -> String {
    format!(
        "[[templates]]\r\nfiles = ['a.txt']\r\nsyntax = '{syntax}' # ours\r\n{more}variables = ['task']\r\npartials = ['parts']\r\n"
    )
}

/// The action whose title starts so.
fn action(project: &Project, file: &str, title: &str) -> (Client, Value) {
    let mut client = Client::start(project);
    client.open(file, &std::fs::read_to_string(project.path(file)).unwrap());
    let params = json!({
        "textDocument": {"uri": client.uri(file)},
        "range": range([0, 0, 99, 0]),
        "context": {"diagnostics": []},
    });
    let found = client.request("textDocument/codeAction", params);
    let is_it = |it: &&Value| it["title"].as_str().unwrap().starts_with(title);
    let action = found.as_array().unwrap().iter().find(is_it);
    (client, action.unwrap_or_else(|| panic!("no `{title}` in {found}")).clone())
}

/// The text of `changed` after a fix in `file`. All texts are ASCII.
fn fixed(project: &Project, file: &str, title: &str, changed: &str) -> String {
    let (client, action) = action(project, file, title);
    let mut text = std::fs::read_to_string(project.path(changed)).unwrap();
    for edit in action["edit"]["changes"][client.uri(changed)].as_array().unwrap().iter().rev() {
        let [start, end] = ["start", "end"].map(|side| {
            let number = |key: &str| edit["range"][side][key].as_u64().unwrap() as usize;
            text.split_inclusive('\n').take(number("line")).map(str::len).sum::<usize>()
                + number("character")
        });
        text.replace_range(start..end, edit["newText"].as_str().unwrap());
    }
    text
}

fn project(syntax: &str, more: &str, text: &str) -> Project {
    Project::new(&[(CONFIG, &config(syntax, more)), ("a.txt", text), ("parts/old.md", "")])
}

#[test]
fn fixes_in_the_template() {
    for (syntax, text, title, expected) in [
        ("handlebars", "{{#unles task}}a{{/unles}}", "Change", "{{#unless task}}a{{/unless}}"),
        ("handlebars", "{{#if task}}a", "Add", "{{#if task}}a{{/if}}"),
        ("handlebars", "${{ github.sha }}", "Keep", r"$\{{ github.sha }}"),
        ("handlebars", r#"{{"a": 1}}"#, "Keep", r#"\{{"a": 1}}"#),
        (
            "handlebars",
            "a\r\n{{x}}",
            "Ignore",
            "a\r\n{{! prompt-lsp: ignore unknown-variable }}\r\n{{x}}",
        ),
        ("handlebars-rust", "Do {task}", "Change", "Do {{task}}"),
        ("jinja", "{{ taks }}", "Change", "{{ task }}"),
        ("jinja", "{{ task | to_json }}", "Change", "{{ task | tojson }}"),
        ("jinja", "{{ 'a' + 1 }}", "Change", "{{ 'a' ~ 1 }}"),
        ("jinja", "{% if task %}a", "Add", "{% if task %}a{% endif %}"),
        ("go", "{{ .taks }}", "Change", "{{ .task }}"),
        ("go", "{{ if .task }}a", "Add", "{{ if .task }}a{{ end }}"),
        ("go", r#"{{"a": 1}}"#, "Keep", r#"{{"{{"}}"a": 1}}"#),
        ("plain", "{{taks}}", "Change", "{{task}}"),
    ] {
        assert_eq!(fixed(&project(syntax, "", text), "a.txt", title, "a.txt"), expected);
    }
}

#[test]
fn fixes_in_a_dotprompt_file() {
    let start = "---\ninput:\n  schema:\n    task: string\n---\n\n";
    for (body, title, expected) in [
        ("{{role user}}", "Change", "{{role \"user\"}}"),
        ("{{media task}}", "Add", "{{media url=task}}"),
        (
            "{{x}}",
            "Ignore `unknown-variable` in",
            "{{! prompt-lsp: ignore-file unknown-variable }}\n{{x}}",
        ),
    ] {
        let project = Project::new(&[("a.prompt", &[start, body].concat())]);
        assert_eq!(fixed(&project, "a.prompt", title, "a.prompt"), [start, expected].concat());
    }
}

#[test]
fn fixes_in_the_config() {
    for (syntax, text, title, before, after) in [
        ("handlebars", "{{shout task}}", "Add `shout`", "", "helpers = [\"shout\"]\r\n"),
        (
            "go",
            "{{ shout .task }}",
            "Add `shout`",
            "helpers = ['a',]\r\n",
            "helpers = ['a', \"shout\",]\r\n",
        ),
        ("plain", "{{x}}", "Turn", "", "rules = { unknown-variable = \"off\" }\r\n"),
        (
            "plain",
            "{{x}}",
            "Turn",
            "rules.unknown-variable = 'error'\r\n",
            "rules.unknown-variable = \"off\"\r\n",
        ),
    ] {
        assert_eq!(
            fixed(&project(syntax, before, text), "a.txt", title, CONFIG),
            config(syntax, after)
        );
    }
}

#[test]
fn a_partial_is_created_like_its_siblings() {
    let project = project("handlebars", "", "{{> sub/new}}");
    let (client, action) = action(&project, "a.txt", "Create");
    let edit = &action["edit"];
    assert_eq!(edit["documentChanges"][0]["kind"], "create");
    assert_eq!(edit["documentChanges"][0]["uri"], client.uri("parts/sub/new.md"));
}

#[test]
fn a_suppression_in_yaml_is_a_comment_above_the_key() {
    let head = "repo: {url: x}\nsources: [{type: github}]\npr:\n";
    for body in ["  body: |\n    One\n      {{ .No }}\n", "  body: \"{{ .No }}\""] {
        let project = Project::new(&[("loop.yaml", &format!("{head}{body}"))]);
        let text = fixed(&project, "loop.yaml", "Ignore `unknown-variable`", "loop.yaml");
        assert_eq!(text, format!("{head}  # prompt-lsp: ignore unknown-variable\n{body}"));
        project.write("loop.yaml", text);
        assert_eq!(project.run(&["--check"]).code, Some(0));
    }
}

#[test]
fn no_fix_is_preferred_while_the_config_has_a_problem() {
    for (more, is_preferred) in [("", true), ("samples = ['none/*']\r\n", false)] {
        let (_, action) = action(&project("handlebars", more, "{{taks}}"), "a.txt", "Change");
        assert_eq!(action["isPreferred"], is_preferred);
    }
}
