//! What the editors' diff views rest on.

use serde_json::{Value, json};

use crate::client::Client;
use crate::preview::command;
use crate::project::Project;
use crate::{PROMPT, plain_project};

fn diff(client: &mut Client, file: &str) -> Value {
    let place = json!({"uri": client.uri(file)});
    command(client, "diff", place)
}

#[test]
fn unsaved_edits_of_a_partial_are_compared_with_head() {
    let project = plain_project();
    project.write(PROMPT, "{{task}}. {{> footer}}");
    project.commit();
    let mut client = Client::start(&project);
    client.open("partials/footer.hbs", "Yours");
    let answer = diff(&mut client, PROMPT)["result"].take();
    let (before, after) =
        (json!({"text": "sample task. Bye"}), json!({"text": "sample task. Yours"}));
    assert_eq!(
        answer,
        json!({"key": null, "sample": "generated", "before": before, "after": after})
    );

    project.write("partials/footer.hbs", "Yours");
    project.commit();
    assert_eq!(diff(&mut client, PROMPT)["result"]["before"], after);
}

#[test]
fn the_position_picks_a_prompt_in_source() {
    let app = "A = 'You are an editor. Cut {x}.'\nB = 'You are a judge. Rate {x}.'\n\
               A.format(x='it')\nB.format(x='it')\n";
    let project = Project::new(&[("app.py", app)]);
    project.commit();
    let mut client = Client::start(&project);
    client.open("app.py", &app.replace("Cut", "Trim").replace("Rate", "Weigh"));
    let place = json!({"uri": client.uri("app.py"), "position": {"line": 1, "character": 9}});
    let answer = command(&mut client, "diff", place)["result"].take();
    assert_eq!(answer["key"], "B");
    assert_eq!(answer["before"]["text"], "You are a judge. Rate it.");
    assert_eq!(answer["after"]["text"], "You are a judge. Weigh it.");
}

#[test]
fn a_side_may_be_missing_or_fail() {
    let project = plain_project();
    project.commit();
    let mut client = Client::start(&project);
    client.open("prompts/new.hbs", "Hello");
    let answer = diff(&mut client, "prompts/new.hbs")["result"].take();
    assert_eq!((&answer["before"], &answer["after"]), (&Value::Null, &json!({"text": "Hello"})));

    client.open(PROMPT, "{{#if task}}");
    let answer = diff(&mut client, PROMPT)["result"].take();
    assert!(answer["after"]["error"].is_string() && answer["before"]["text"] == "", "{answer}");
}

#[test]
fn outside_git_a_prompt_gets_the_reason_and_another_file_gets_nothing() {
    let project = plain_project();
    let mut client = Client::start(&project);
    let error = diff(&mut client, PROMPT)["error"].take();
    assert!(error["message"].as_str().unwrap().contains("not in a Git repository"), "{error}");
    assert_eq!(diff(&mut client, "notes.txt").get("result"), Some(&Value::Null));
}
