use serde_json::{Value, json};

use crate::World;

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
fn a_new_template_is_active_at_once() {
    let world = World::pulled();
    world.project.write("c.hbs", "C1");
    world.check("push", 0, "c.hbs: skipped");
    world.project.write("c.loop.json", r#"{"slug": "c", "name": "C", "specificity": 5.0}"#);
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
    world.check("push", 0, "a: updated the record");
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
