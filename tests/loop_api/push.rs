use serde_json::{Value, json};

use crate::World;
use crate::server::{Database, Fault};

#[test]
fn one_text_makes_one_draft_which_is_promoted_later() {
    let world = World::pulled();
    world.project.write("a.hbs", "A2");
    world.check("push --dry-run --promote", 0, "a: would create a draft, promote the draft");
    world.check_changes(&[]);
    world.check("push --author Team --changelog Shorter", 0, "a: version 2 is a draft");
    world.check("push", 0, "a: version 2 is a draft");
    world.check("pull", 0, "kept your changes");
    world.check("push --promote", 0, "a: version 2 is active");
    world.check("push --promote", 0, "a: up to date");
    world.check_changes(&["POST /t0/versions", "POST /t0/versions/v2/promote"]);
    let version = &world.server.database().versions[2];
    assert_eq!([&version["authorName"], &version["changelog"]], ["Team", "Shorter"]);
}

#[test]
fn a_draft_is_found_on_a_later_page() {
    let world = World::pulled();
    for number in 0..=200 {
        let body =
            json!({ "content": format!("D{number}"), "authorType": "agent", "authorName": "A" });
        world.server.database().route("POST /api/templates/t0/versions", body);
    }
    world.project.write("a.hbs", "D0");
    world.check("push --promote", 0, "version 2 is active");
    world.check_changes(&["POST /t0/versions/v2/promote"]);
}

#[test]
fn a_new_template_waits_for_promote() {
    let world = World::pulled();
    world.project.write("c.hbs", "C1");
    world.check("push", 0, "c.hbs: skipped");
    world.project.write("c.loop.json", r#"{"slug": "c", "name": "C", "specificity": 5.0}"#);
    world.check("push", 0, "c: the new template waits for `--promote`");
    world.check("push --dry-run", 0, "c: the new template waits for `--promote`");
    world.check_changes(&[]);
    world.check("push --promote", 0, "c: version 1 is active");
    world.check("push", 0, "c: up to date");
    world.check_changes(&["POST ", "POST /t2/versions"]);
}

#[test]
fn a_record_changes_from_one_side_at_a_time() {
    let world = World::pulled();
    world.server.database().templates[0]["description"] = json!("Theirs");
    world.server.database().templates[0]["projectId"] = json!("p");
    world.check("push", 0, "a: up to date");
    let original = world.read("a.loop.json");
    world.project.write("a.loop.json", original.replace("Name", "Mine"));
    world.check("push", 1, "the record has changed in Loop");
    world.check("pull --force", 0, "wrote a.loop.json");
    world.project.write("a.loop.json", original);
    world.check("push --promote", 0, "a: updated the record");
    world.check("push", 0, "a: up to date");
    world.check_changes(&["PATCH /t0"]);
    let row = &world.server.database().templates[0];
    assert_eq!([&row["description"], &row["projectId"]], [&json!(""), &Value::Null]);
}

#[test]
fn an_error_stops_it_before_any_request() {
    let world = World::pulled();
    world.server.database().requests.clear();
    for (name, text) in [("b.hbs", "{{#if issue}}"), ("b.hbs", "{{{issue.title}}}")] {
        world.project.write(name, text);
        world.check("push", 1, "nothing was pushed");
    }
    assert!(world.server.database().requests.is_empty());
}

#[test]
fn a_moved_version_stops_every_template() {
    let world = World::pulled();
    world.project.write("a.hbs", "A2");
    world.server.database().publish("t1", "B2");
    world.check("push", 1, "b: the active version has moved to 2");
    std::fs::remove_file(world.project.path(".loop-sync.json")).unwrap();
    world.check("push", 1, "a: it is in Loop, and was never pulled");
    world.check_changes(&[]);
}

#[test]
fn our_draft_may_be_promoted_in_loop() {
    let world = World::pulled();
    world.project.write("a.hbs", "A2");
    world.check("push", 0, "version 2 is a draft");
    world.server.database().route("POST /api/templates/t0/versions/v2/promote", Value::Null);
    world.project.write("a.hbs", "A3");
    world.check("push", 0, "version 3 is a draft");
}

#[test]
fn a_changed_record_waits_for_promote_while_its_draft_goes_up() {
    let world = World::pulled();
    world.project.write("a.hbs", "A2");
    world.replace("a.loop.json", "Name", "Mine");
    world.check("push", 0, "a: the change to the record's `name` waits for `--promote`");
    world.check_changes(&["POST /t0/versions"]);
    world.check("pull", 0, "kept your changes");
    assert!(world.read("a.loop.json").contains("Mine"));
    world.check("push --promote", 0, "a: updated the record");
    world.check_changes(&["PATCH /t0", "POST /t0/versions/v2/promote"]);
}

#[test]
fn a_first_version_waits_for_promote_and_never_takes_over_a_record() {
    let world = World::pulled();
    let record = json!({ "slug": "c", "name": "Theirs", "specificity": 1 });
    world.server.database().route("POST /api/templates", record.clone());
    world.project.write("c.hbs", "C1");
    world.project.write("c.loop.json", record.to_string());
    world.check("push", 0, "c: the new template waits for `--promote`");
    world.replace("c.loop.json", "Theirs", "Mine");
    world.check("push --promote", 1, "c: Loop has another record of this slug");
    world.check_changes(&[]);
}

#[test]
fn a_warning_is_printed_and_stops_it_unless_only_errors_fail() {
    let world = World::pulled();
    world.project.write("a.hbs", "{{issue.titel}}");
    world.check("push --promote", 1, "did you mean `title`?");
    world.check("push --dry-run", 1, "nothing was pushed");
    world.check_changes(&[]);
    world.check("push --promote --fail-on error", 0, "did you mean `title`?");
    assert_eq!(world.active(0), "{{issue.titel}}");
}

#[test]
fn a_slip_in_a_key_erases_nothing_however_lenient_the_check() {
    let world = World::pulled();
    world.replace("a.loop.json", "conditions", "condition");
    world.check("push --promote", 1, "did you mean `conditions`?");
    world.check("push --promote --fail-on error", 1, "has the unknown key `condition`");
    world.project.write("a.loop.json", r#"{"slug": "a", "name": "Name", "specificity": 1}"#);
    world.check("push --promote", 1, "the record lacks `conditions`");
    world.check_changes(&[]);
    world.replace("a.loop.json", "1}", r#"1, "conditions": {}}"#);
    world.check("push --promote", 0, "a: updated the record");
}

#[test]
fn every_skipped_file_is_named() {
    let world = World::pulled();
    world.project.write(".gitignore", "b.hbs");
    world.project.write("drafts/c.hbs", "C");
    world.project.write("d.hbs", "D");
    world.project.write("e.handlebars", "E");
    world
        .project
        .write("prompt-lsp.toml", "[[templates]]\nfiles = ['[abd].hbs']\nhost = 'loop-handlebars'");
    for line in [
        "b.hbs: skipped, as a `.gitignore` matches it",
        "b.loop.json: skipped, as no template is pushed with it",
        "drafts/c.hbs: skipped, as the config does not make it a `loop-handlebars` template",
        "d.hbs: skipped, as there is no d.loop.json",
        "e.handlebars: skipped, as the config does not make it a `loop-handlebars` template",
    ] {
        world.check("push", 0, line);
    }
}

#[test]
fn an_untouched_file_does_not_undo_the_promotion_of_our_draft() {
    let world = World::pulled();
    world.project.write("a.hbs", "A2");
    world.check("push", 0, "version 2 is a draft");
    world.project.write("a.hbs", "A1");
    world.server.database().route("POST /api/templates/t0/versions/v2/promote", Value::Null);
    world.check("push --promote", 1, "a: the active version has moved to 2");
}

#[test]
fn nothing_goes_live_if_the_text_is_refused_or_loop_changes_meanwhile() {
    let publish = |database: &mut Database| database.publish("t0", "Theirs");
    for (fault, message, active) in [
        (Fault::Answer(422, Value::Null), "Loop refuses it", "A1"),
        (Fault::Meanwhile(publish), "changed in Loop during the push", "Theirs"),
    ] {
        let world = World::pulled();
        world.project.write("a.hbs", "A2");
        world.replace("a.loop.json", "Name", "Mine");
        world.server.database().fault = Some(("POST", fault));
        world.check("push --promote", 2, message);
        world.check_changes(&["POST /t0/versions"]);
        assert_eq!(world.active(0), active);
    }
}

#[test]
fn a_key_that_is_left_out_resets_nothing() {
    let world = World::pulled();
    let write = |more: &str| {
        let record = format!(r#"{{"slug": "a", "name": "Name", "conditions": {{}}{more}}}"#);
        world.project.write("a.loop.json", record);
    };
    write(r#", "specificity": 1"#);
    world.check("push --promote", 0, "a: updated the record");
    write("");
    world.check("push --promote --fail-on error", 1, "the record lacks `specificity`");
    write(r#", "specificity": 10"#);
    world.check("push --promote --fail-on error", 0, "a: updated the record");
}
