use crate::World;
use crate::server::Fault;

#[test]
fn a_request_is_repeated_after_the_pause_that_loop_asks_for() {
    let world = World::new();
    world.server.database().fault = Some(("GET /api/templates/t1", Fault::Busy("1")));
    world.check("pull", 0, "Loop is busy; waiting 1 s");
    assert_eq!(world.read("b.hbs"), "B1");
    world.project.write("a.hbs", "A2");
    world.server.database().fault = Some(("POST", Fault::Busy("0")));
    world.check("push --promote", 0, "a: version 2 is active");
}

#[test]
fn each_run_gets_further_under_a_limit_too_long_to_wait_for() {
    let world = World::new();
    ["c", "d", "e", "f", "g"].iter().for_each(|slug| world.server.database().seed(slug, "Text"));
    let run = |words, quota, code, text| {
        world.server.database().quota = Some(quota);
        world.check(words, code, text);
    };
    run("pull", 4, 2, "asks to wait 3600 s");
    run("pull", 4, 2, "wrote f.hbs");
    run("pull", 4, 0, "wrote g.hbs");
    world.server.database().publish("t6", "G2");
    run("pull", 2, 0, "a               -       -      -  up to date");
    assert_eq!(world.read("g.hbs"), "G2");
    world.project.write("f.hbs", "F2");
    run("push", 4, 0, "f: version 2 is a draft");
}
