//! A template that only the program's calls claim works like any other.

use std::fs;

use expect_test::expect;
use serde_json::{Value, json};

use crate::client::{Client, range};
use crate::project::Project;

const APP: &str = "\
from jinja2 import Environment, FileSystemLoader, Template
env = Environment(loader=FileSystemLoader('prompts'))
env.get_template('a.j2').render(task='Add', user={'name': 'Ada'})
env.get_template('b.j2').render(task='Cut')
SHORT_PROMPT = 'You are a helpful assistant. Sum up {{ text }} in a line.'
Template(SHORT_PROMPT).render(text='Long')
";

const PROMPT: &str = "prompts/a.j2";
const TEXT: &str = "{{ task }} {% include 'sign.j2' %}";

fn program() -> Project {
    Project::new(&[
        ("app.py", APP),
        (PROMPT, TEXT),
        ("prompts/b.j2", "{{ task }}"),
        ("prompts/sign.j2", "{{ user.name }}"),
    ])
}

/// An editor with the project as its folder, and with one file open.
fn editor(project: &Project, file: &str) -> Client {
    let mut client = Client::in_folder(project);
    client.open(file, &fs::read_to_string(project.path(file)).unwrap());
    client
}

fn ask(client: &mut Client, method: &str, file: &str, line: usize, column: usize) -> Value {
    let mut params = client.at(file, line, column);
    params["context"] = json!({"includeDeclaration": false, "triggerKind": 1});
    client.request(&format!("textDocument/{method}"), params)
}

/// The files that a rename edits, or the reason for the refusal.
fn rename(project: &Project, file: &str, column: usize, name: &str) -> String {
    let mut client = editor(project, file);
    let mut params = client.at(file, 0, column);
    params["newName"] = name.into();
    let id = client.ask("textDocument/rename", params);
    let response = client.response(id);
    let Some(changes) = response["result"]["documentChanges"].as_array() else {
        return response["error"]["message"].as_str().unwrap().to_owned();
    };
    let uris = changes
        .iter()
        .filter_map(|it| it["textDocument"]["uri"].as_str().or(it["newUri"].as_str()));
    Vec::from_iter(uris.map(|it| it.rsplit_once("/project/").unwrap().1)).join(" ")
}

#[test]
fn an_edit_of_the_call_changes_the_findings_of_the_prompt() {
    let project = program();
    let mut client = editor(&project, PROMPT);
    client.expect_codes(PROMPT, &[]);
    client.open("app.py", APP);
    client.edit("app.py", [2, 32, 2, 36], "goal");
    let shown = client.expect_codes(PROMPT, &["unknown-variable"]);
    let related = &shown["diagnostics"][0]["relatedInformation"][0]["location"];
    assert_eq!(related["uri"], client.uri("app.py"));
    assert_eq!(related["range"]["start"]["line"], 2);
    client.close("app.py");
    client.expect_codes(PROMPT, &[]);

    project.write("app.py", APP.replace("task='Add'", "goal='Add'"));
    client.expect_codes(PROMPT, &["unknown-variable"]);
}

#[test]
fn names_come_from_the_arguments() {
    let project = program();
    let mut client = editor(&project, PROMPT);
    let completions = ask(&mut client, "completion", PROMPT, 0, 3);
    let items = completions.as_array().or(completions["items"].as_array()).unwrap();
    assert!(items.iter().any(|it| it["label"] == "user"), "{completions}");
    let hover = ask(&mut client, "hover", PROMPT, 0, 4);
    assert!(hover["contents"]["value"].as_str().unwrap().contains("string"), "{hover}");
    let argument = json!([{"uri": client.uri("app.py"), "range": range([2, 32, 2, 36])}]);
    assert_eq!(ask(&mut client, "definition", PROMPT, 0, 4), argument);
    // The `task` of the other prompt comes from another call.
    let own = json!([{"uri": client.uri(PROMPT), "range": range([0, 3, 0, 7])}]);
    assert_eq!(ask(&mut client, "references", PROMPT, 0, 4), own);

    let params =
        json!({"command": "prompt-lsp.preview", "arguments": [{"uri": client.uri(PROMPT)}]});
    assert_eq!(client.request("workspace/executeCommand", params)["text"], "Add Ada");
}

#[test]
fn a_source_file_gets_answers_only_inside_a_template_or_a_call() {
    let project = program();
    let mut client = editor(&project, "app.py");
    for method in [
        "completion",
        "hover",
        "definition",
        "references",
        "documentHighlight",
        "prepareRename",
        "semanticTokens/full",
        "documentSymbol",
        "foldingRange",
    ] {
        assert_eq!(ask(&mut client, method, "app.py", 1, 8), Value::Null, "{method}");
    }
    assert_eq!(ask(&mut client, "prepareRename", "app.py", 4, 56), Value::Null);
    assert_eq!(ask(&mut client, "codeLens", "app.py", 0, 0)[0]["range"], range([4, 16, 4, 16]));
    let params =
        json!({"command": "prompt-lsp.status", "arguments": [{"uri": client.uri("app.py")}]});
    assert_eq!(client.request("workspace/executeCommand", params), Value::Null);
    assert_eq!(ask(&mut client, "hover", "app.py", 4, 56)["range"]["start"]["line"], 4);
    assert_eq!(ask(&mut client, "references", "app.py", 4, 56)[0]["range"], range([4, 55, 4, 59]));
}

#[test]
fn the_plugins_are_told_where_placeholders_stand() {
    let project = program();
    let mut client = editor(&project, "app.py");
    let mut placeholders = |file| {
        let arguments = json!([{"uri": client.uri(file)}]);
        let params = json!({"command": "prompt-lsp.placeholders", "arguments": arguments});
        client.request("workspace/executeCommand", params)
    };
    let expected = json!([
        {"range": range([4, 52, 4, 62]), "kind": "tag"},
        {"range": range([4, 55, 4, 59]), "kind": "name"},
    ]);
    assert_eq!(placeholders("app.py"), expected);
    assert_eq!(placeholders(PROMPT), json!([]));
    assert_eq!(placeholders("missing.py"), json!([]));
}

#[test]
fn a_rename_is_complete_or_refused() {
    let project = program();
    expect!["app.py prompts/a.j2"].assert_eq(&rename(&project, PROMPT, 4, "goal"));
    expect!["prompts/a.j2 prompts/end.j2"].assert_eq(&rename(&project, PROMPT, 24, "end.j2"));
    let string = "PROMPT = \"You are a helpful assistant. {% include 'sign.j2' %}\"\n\
                  env.from_string(PROMPT).render(user={'name': 'Bo'})\n";
    project.write("app.py", format!("{APP}{string}"));
    expect!["app.py prompts/a.j2 prompts/end.j2"]
        .assert_eq(&rename(&project, PROMPT, 24, "end.j2"));
    project.write("app.py", format!("{APP}env.get_template('sign.j2').render(user=1)\n"));
    expect!["`sign.j2` cannot be renamed: line 7 of `project/app.py` may render it by that name"]
        .assert_eq(&rename(&project, PROMPT, 24, "end.j2"));
}

fn actions(client: &mut Client, file: &str, place: [usize; 4], only: &str) -> Value {
    let params = json!({
        "textDocument": {"uri": client.uri(file)},
        "range": range(place),
        "context": {"diagnostics": [], "only": [only]},
    });
    client.request("textDocument/codeAction", params)
}

#[test]
fn a_rename_starts_from_a_code_action_at_a_key_or_in_a_string() {
    let project = program();
    let mut client = editor(&project, "app.py");
    assert_eq!(actions(&mut client, "app.py", [1, 8, 1, 8], "refactor"), Value::Null);
    for place in [[4, 56, 4, 56], [5, 31, 5, 31]] {
        let mut command = actions(&mut client, "app.py", place, "refactor")[0]["command"].take();
        assert_eq!(command["command"], "prompt-lsp.renameAt");
        let mut argument = command["arguments"][0].take();
        assert_eq!(argument["name"], "text");
        let mut rename = |name: &str| {
            argument["newName"] = name.into();
            let params = json!({"command": "prompt-lsp.renameValue", "arguments": [argument]});
            let id = client.ask("workspace/executeCommand", params);
            client.response(id)
        };
        let edits = [[4, 55, 4, 59], [5, 30, 5, 34]]
            .map(|it| json!({"range": range(it), "newText": "body"}));
        assert_eq!(rename("body")["result"]["documentChanges"][0]["edits"], json!(edits));
        assert_eq!(
            rename("class")["error"]["message"],
            "line 6 of `project/app.py` cannot have `class` as a key"
        );
    }
}

#[test]
fn a_call_shows_the_finding_of_its_closed_prompt_and_mends_it() {
    let project = program();
    let mut client = editor(&project, "app.py");
    client.edit("app.py", [3, 32, 3, 42], "");
    let shown = client.expect_codes("app.py", &["unknown-variable"]);
    assert_eq!(shown["diagnostics"][0]["range"], range([3, 25, 3, 31]));
    assert_eq!(
        ask(&mut client, "completion", "app.py", 3, 32)["items"][0]["textEdit"]["newText"],
        "task="
    );
    let fixes = actions(&mut client, "app.py", [3, 26, 3, 26], "quickfix");
    assert_eq!(fixes[0]["title"], "Pass `task` in the call at app.py:4");
    assert_eq!(fixes[0]["edit"]["changes"][client.uri("app.py")][0]["newText"], "task=task");
}

#[test]
fn a_selection_is_extracted_into_a_new_file() {
    let project = program();
    let mut client = editor(&project, PROMPT);
    let found = actions(&mut client, PROMPT, [0, 0, 0, 10], "refactor.extract");
    let changes = &found[0]["edit"]["documentChanges"];
    assert_eq!(changes[0]["uri"], client.uri("prompts/extracted.j2"));
    assert_eq!(changes[1]["edits"][0]["newText"], "{{ task }}");
    assert_eq!(changes[2]["edits"][0]["newText"], r#"{% include "extracted.j2" %}"#);
    let refused = actions(&mut client, PROMPT, [0, 0, 0, 5], "refactor.extract");
    assert_eq!(
        refused[0]["disabled"]["reason"],
        "the selection holds only a part of a tag or a block"
    );
}

#[test]
fn a_partial_that_the_program_names_is_not_left_behind() {
    let project = Project::new(&[
        (
            "app.js",
            "import Handlebars from 'handlebars';\nimport fs from 'fs';\n\
             Handlebars.registerPartial('sign', fs.readFileSync('prompts/sign.hbs', 'utf8'));\n\
             Handlebars.compile(fs.readFileSync('prompts/a.hbs', 'utf8'))({});\n",
        ),
        ("prompts/a.hbs", "{{> sign}}"),
        ("prompts/sign.hbs", "Bye"),
        (
            "main.go",
            "package main\nimport (\"os\"; \"text/template\")\nfunc main() {\n\
             t := template.Must(template.ParseFiles(\"prompts/c.tmpl\"))\n\
             t.ExecuteTemplate(os.Stdout, \"system\", nil)\n}\n",
        ),
        ("prompts/c.tmpl", "{{define \"system\"}}You are a helpful assistant.{{end}}"),
    ]);
    expect!["`sign` cannot be renamed: line 4 of `project/app.js` sets up an engine that has it by that name"].assert_eq(&rename(&project, "prompts/a.hbs", 5, "end"));
    expect!["main.go prompts/c.tmpl"].assert_eq(&rename(&project, "prompts/c.tmpl", 11, "first"));
}

#[test]
fn quick_fixes_need_no_entry() {
    let project = program();
    let actions = |file: &str| {
        let mut client = editor(&project, file);
        let params = json!({
            "textDocument": {"uri": client.uri(file)},
            "range": range([0, 0, 99, 0]),
            "context": {"diagnostics": [], "only": ["quickfix"]},
        });
        let found = client.request("textDocument/codeAction", params);
        let show = |it: &Value| {
            let in_config = &it["edit"]["changes"][client.uri("prompt-lsp.toml")][0]["newText"];
            format!("{} {in_config}\n", it["title"].as_str().unwrap())
        };
        String::from_iter(found.as_array().unwrap().iter().map(show))
    };
    project.write(PROMPT, "{{ task | shout }}");
    expect![[r#"
        Ignore `unknown-helper` on this line null
        Ignore `unknown-helper` in this file null
    "#]]
    .assert_eq(&actions(PROMPT));
    project.write("prompt-lsp.toml", "");
    expect![[r#"
        Add `shout` to `helpers` in prompt-lsp.toml "\n[defaults]\nhelpers = [\"shout\"]\n"
        Ignore `unknown-helper` on this line null
        Ignore `unknown-helper` in this file null
    "#]]
    .assert_eq(&actions(PROMPT));
    expect![[r#"
        Ignore `unused-value` on this line null
        Ignore `unused-value` in this file null
    "#]]
    .assert_eq(&actions("app.py"));
    project.write("prompt-lsp.toml", "[defaults]\nmax-tokens = 99\n");
    expect![[r#"
        Ignore `max-tokens` on this line null
        Ignore `max-tokens` in this file null
        Add `shout` to `helpers` in prompt-lsp.toml "\nhelpers = [\"shout\"]"
        Ignore `unknown-helper` on this line null
        Ignore `unknown-helper` in this file null
    "#]]
    .assert_eq(&actions(PROMPT));
}
