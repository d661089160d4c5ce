use serde_json::{Value, json};

use crate::World;
use crate::project::Outcome;
use crate::server::{Fault, TOKEN, invalid};

#[test]
fn a_push_that_fails_halfway_is_finished_by_a_rerun() {
    let error = |status, text: &str| Fault::Answer(status, json!({ "error": text }));
    let (versions, echo) = ("POST /api/templates/t1/versions", format!("\x1b[2J {TOKEN}"));
    let cases = [
        (versions, Fault::Answer(400, invalid("content").1), "HTTP 400: content: Invalid input"),
        (versions, error(422, "No"), "Loop refuses it (HTTP 422: No)"),
        (versions, error(500, &echo), "[2J [token]"),
        (versions, Fault::LostAnswer, "stopped at `b`, and is safe to run again"),
        ("POST /api/templates/t1/versions/", Fault::LostAnswer, "stopped at `b`"),
        ("POST /api/templates/t2/versions", error(500, "No"), "stopped at `c`"),
        ("POST /api/templates/t2/versions", Fault::LostAnswer, "stopped at `c`"),
    ];
    for (request, fault, message) in cases {
        let world = World::pulled();
        ["a.hbs", "b.hbs", "c.hbs"].iter().for_each(|name| world.project.write(name, "new"));
        world.project.write("c.loop.json", r#"{"slug": "c", "name": "C", "specificity": 1}"#);
        world.server.database().fault = Some((request, fault));
        world.check("push --promote", 2, message);
        world.check("push --promote", 0, "a: up to date");
        let database = world.server.database();
        let statuses: Vec<_> = database.versions.iter().map(|it| &it["status"]).collect();
        assert_eq!(statuses, ["retired", "retired", "active", "active", "active"]);
    }
}

#[test]
fn a_failed_pull_keeps_what_it_has_fetched() {
    let (list, second) = ("GET /api/templates?", "GET /api/templates/t1");
    let cases = [
        (second, Fault::Silence, "timed out after 2 s"),
        (second, Fault::LostAnswer, "cannot fetch `b`: no answer from"),
        (list, Fault::Answer(302, Value::Null), "redirects are not followed"),
        (list, Fault::Answer(200, json!("<html>")), "not one of Loop's API"),
    ];
    for (request, fault, message) in cases {
        let world = World::new();
        world.server.database().fault = Some((request, fault));
        world.check("pull p --timeout 2", 2, message);
        for name in ["p", "p/a.hbs", "p/.loop-sync.json", "p/prompt-lsp.toml"] {
            assert_eq!(world.project.path(name).exists(), request == second, "{name}");
        }
        world.check("pull p", 0, "wrote p/b.hbs");
    }
}

#[test]
fn answers_and_lists_have_limits() {
    let world = World::new();
    world.server.database().fault = Some(("GET", Fault::Answer(200, json!("x".repeat(33 << 20)))));
    world.check("pull", 2, "limit of 32 MiB");
    let row = |number| json!({ "id": format!("t{number}"), "slug": "a", "name": "A" });
    world.server.database().templates = (0..10_001).map(row).collect();
    world.check("pull", 2, "limit of 10000 rows");
}

#[test]
fn a_deleted_template_keeps_its_slug() {
    let world = World::pulled();
    world.server.database().templates[1]["deletedAt"] = json!("2026-01-01");
    world.check("pull", 0, "b: no longer in Loop; kept b.hbs");
    world.check("push --promote", 2, "perhaps by a deleted template; choose another (HTTP 409");
}

#[test]
fn bad_settings_are_explained() {
    let world = World::pulled();
    world.check("pull --token wrong", 2, "does not accept the token (HTTP 401");
    world.check("push --token wrong", 2, "does not accept the token (HTTP 401");
    world.check("pull --url=", 2, "address is missing");
    world.check("pull --token=", 2, "token is missing");
    world.check(&format!("pull --url {}?key={TOKEN}", world.server.url), 2, "no user or query");
    world.check("push --help", 0, "LOOP_API_KEY");
    assert!(world.project.run(&["loop", "pull"]).stderr.contains("address is missing"));
    world.project.write(".loop-sync.json", r#"{"format": 2}"#);
    world.check("push", 2, "knows only format 1");
}

#[test]
fn loops_own_variables_work_and_loopback_takes_no_proxy() {
    let (world, proxy) = (World::new(), World::new());
    let mut command = world.project.command(&["loop", "pull"]);
    command.env("LOOP_API_URL", format!("{}/", world.server.url)).env("LOOP_API_TOKEN", TOKEN);
    assert_eq!(Outcome::of(command.env("ALL_PROXY", &proxy.server.url)).code, Some(0));
    assert!(proxy.server.database().requests.is_empty());
}
