use std::fs;

use serde_json::{Value, json};

use crate::World;
use crate::server::{Database, Fault, TOKEN};

#[test]
fn writes_exact_bytes_and_plain_records_into_a_checkable_folder() {
    let (world, text) = (World::new(), "\u{feff}é {{issue.title}}\r\n\r\n ");
    world.server.database().publish("t0", text);
    world.server.database().versions[2]["usageCount"] = json!(17);
    world.server.database().versions[2]["reviewScore"] = json!(4.25);
    world.check("pull new", 0, "a               2      17   4.25  wrote new/a.hbs");
    assert_eq!(world.read("new/a.hbs"), text);
    assert_eq!(
        serde_json::from_str::<Value>(&world.read("new/a.loop.json")).unwrap(),
        json!({ "slug": "a", "name": "Name", "conditions": { "signalSource": "a" }, "specificity": 10 })
    );
    assert!(!world.read("new/.loop-sync.json").contains(TOKEN));
    assert_eq!(world.project.run(&["check", "--fail-on", "error"]).code, Some(0));
    world.check("pull new", 0, "up to date");
}

#[test]
fn reads_every_page() {
    let world = World::new();
    (0..200).for_each(|number| world.server.database().seed(&format!("n{number}"), "N"));
    world.check("pull", 0, "wrote n199.hbs");
}

#[test]
fn a_deletion_between_two_pages_hides_no_template() {
    let world = World::new();
    (2..210).for_each(|number| world.server.database().seed(&format!("n{number}"), "N"));
    let delete = |database: &mut Database| {
        database.templates[3..6].iter_mut().for_each(|row| row["deletedAt"] = json!("2026-01-01"));
    };
    let second_page = "GET /api/templates?limit=200&offset=1";
    world.server.database().fault = Some((second_page, Fault::Meanwhile(delete)));
    world.check("pull", 0, "skipped, as it was deleted during the pull");
    let is_missing = |number: &usize| !world.project.path(&format!("n{number}.hbs")).exists();
    assert_eq!((2..210).filter(is_missing).collect::<Vec<_>>(), [3, 4, 5]);
}

#[test]
fn a_key_that_loop_does_not_know_is_a_local_change() {
    let world = World::pulled();
    world.replace("a.loop.json", r#""name""#, r#""note": "Mine", "name""#);
    world.server.database().templates[0]["name"] = json!("Theirs");
    world.check("pull", 1, "a.loop.json has local changes");
    assert!(world.read("a.loop.json").contains("Mine"));
}

#[test]
fn local_changes_are_overwritten_only_by_force() {
    let world = World::pulled();
    world.project.write("a.hbs", "mine");
    world.check("pull", 0, "kept your changes to a.hbs");
    world.server.database().publish("t0", "A2");
    world.server.database().publish("t1", "B2");
    world.check("pull", 1, "a.hbs has local changes");
    assert_eq!([world.read("a.hbs"), world.read("b.hbs")], ["mine", "B2"]);
    world.check("push", 1, "has moved");
    world.check("pull --force", 0, "wrote a.hbs");
    assert_eq!(world.read("a.hbs"), "A2");
}

#[test]
fn files_that_were_never_pulled_are_local() {
    for name in ["a.hbs", "a.loop.json"] {
        let world = World::new();
        world.project.write(name, "mine");
        world.check("pull", 1, &format!("{name} has local changes"));
        assert_eq!(world.read(name), "mine");
    }
}

#[test]
fn renamed_files_are_found_by_their_slug() {
    let world = World::pulled();
    for (old, new) in [("a.hbs", "c.hbs"), ("a.loop.json", "c.loop.json")] {
        fs::rename(world.project.path(old), world.project.path(new)).unwrap();
    }
    world.server.database().publish("t0", "A2");
    world.check("pull", 0, "wrote c.hbs");
    world.server.database().seed("c", "C1");
    world.check("pull --force", 2, "has another slug");
    assert_eq!(world.read("c.hbs"), "A2");
}

#[test]
fn a_config_is_not_edited_and_never_claims_the_state() {
    let world = World::new();
    let config = |glob| format!("[[templates]]\nfiles = ['{glob}']\nhost = 'loop-handlebars'\n");
    world.project.write("prompt-lsp.toml", config("other/*"));
    world.check("pull p", 0, "[[templates]]\nfiles = [\"p/*.hbs\"]\nhost = \"loop-handlebars\"\n");
    world.project.write("prompt-lsp.toml", config("p/*"));
    assert_eq!(world.project.run(&["doctor", "p/.loop-sync.json"]).code, Some(2));
}

#[test]
fn a_slug_cannot_leave_the_folder() {
    for slug in ["../out", "a/b", "a\\b", "..", ""] {
        let world = World::new();
        world.server.database().seed(slug, "X");
        world.check("pull p --force", 2, "a slug that Loop does not allow");
        assert_eq!(fs::read_dir(world.project.root()).unwrap().count(), 0);
    }
}

#[cfg(unix)]
#[test]
fn a_link_cannot_lead_out_of_the_folder() {
    let world = World::new();
    world.project.write("outside", "mine");
    fs::create_dir(world.project.path("p")).unwrap();
    std::os::unix::fs::symlink("../outside", world.project.path("p/a.hbs")).unwrap();
    world.check("pull p --force", 2, "out of the folder");
    assert_eq!(world.read("outside"), "mine");
}
