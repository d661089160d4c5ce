//! With a folder open, closed files are reported too.

use std::fs;

use serde_json::json;

use crate::client::Client;
use crate::project::Project;
use crate::{PROMPT, plain_project};

const UNKNOWN: &[&str] = &["unknown-variable"];
const ANSWER: &str = "prompts/answer.j2";
const APP: &str = "\
from jinja2 import Environment, FileSystemLoader
env = Environment(loader=FileSystemLoader('prompts'))
env.get_template('answer.j2').render(question='Why?')
";

#[test]
fn a_closed_file_is_reported_while_progress_shows() {
    let project = plain_project();
    project.write(PROMPT, "{{taks}}");
    let mut client = Client::in_folder(&project);
    let token = client.expect_message("window/workDoneProgress/create")["params"]["token"].take();
    for kind in ["begin", "end"] {
        let progress = client.expect_message("$/progress")["params"].take();
        assert_eq!((&progress["token"], &progress["value"]["kind"]), (&token, &json!(kind)));
    }
    client.expect_codes(PROMPT, UNKNOWN);

    fs::remove_file(project.path(PROMPT)).unwrap();
    client.expect_codes(PROMPT, &[]);
    project.write("prompts/new/b.hbs", "{{usre}}");
    client.expect_codes("prompts/new/b.hbs", UNKNOWN);
}

#[test]
fn closing_a_tab_keeps_its_findings_unless_they_were_never_saved() {
    let (project, unsaved) = (plain_project(), "prompts/b.hbs");
    project.write(PROMPT, "{{taks}}");
    project.write(unsaved, "");
    let mut client = Client::in_folder(&project);
    for name in [PROMPT, unsaved] {
        client.open(name, "{{taks}}");
        client.expect_codes(name, UNKNOWN);
        client.close(name);
    }
    client.expect_codes(unsaved, &[]);
    client.expect_codes(PROMPT, UNKNOWN);
    let uri = client.uri(PROMPT);
    let mut all = client.published.iter().filter(|it| it["uri"] == uri);
    assert!(all.all(|it| it["diagnostics"] != json!([])), "the findings were cleared on the way");
}

#[test]
fn with_no_config_an_edit_in_source_renews_the_findings_of_a_closed_prompt() {
    let project = Project::new(&[("app.py", APP), (ANSWER, "{{ question }}")]);
    let mut client = Client::in_folder(&project);
    client.open("app.py", &APP.replace("question", "query"));
    client.expect_codes(ANSWER, UNKNOWN);
    client.close("app.py");
    client.expect_codes(ANSWER, &[]);

    project.write("app.py", APP.replace("question", "query"));
    client.expect_codes(ANSWER, UNKNOWN);
}

#[test]
fn with_no_config_an_open_prompt_is_held_against_its_call() {
    let project = Project::new(&[("app.py", APP), (ANSWER, "{{ question }}")]);
    let mut client = Client::in_folder(&project);
    client.open(ANSWER, "{{ qestion }}");
    client.expect_codes(ANSWER, UNKNOWN);
}

#[test]
fn findings_come_and_go_with_a_workspace_folder() {
    let project = plain_project();
    project.write(PROMPT, "{{taks}}");
    let mut client = Client::start(&project);
    let (folders, none) = (json!([{"uri": client.uri(""), "name": "project"}]), json!([]));
    for (added, removed, codes) in [(&folders, &none, UNKNOWN), (&none, &folders, &[])] {
        let event = json!({"event": {"added": added, "removed": removed}});
        client.notify("workspace/didChangeWorkspaceFolders", event);
        client.expect_codes(PROMPT, codes);
    }
}
