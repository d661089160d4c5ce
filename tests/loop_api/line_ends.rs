use crate::World;

/// Loop has `a` with LF and `b` with CRLF, and Git has given every file this line end.
fn cloned(line_end: &str) -> World {
    let world = World::new();
    world.server.database().publish("t0", "A\nA\n");
    world.server.database().publish("t1", "B\r\nB\r\n");
    world.check("pull", 0, "wrote a.hbs");
    for name in ["a.hbs", "b.hbs", "a.loop.json", "b.loop.json", ".loop-sync.json"] {
        world.replace(name, "\r\n", "\n");
        world.replace(name, "\n", line_end);
    }
    world
}

#[test]
fn converted_files_are_not_changed() {
    for line_end in ["\n", "\r\n"] {
        let world = cloned(line_end);
        let files = || ["a.hbs", "b.hbs", ".loop-sync.json"].map(|name| world.read(name));
        let before = files();
        world.check("push --promote", 0, "a: up to date\nb: up to date");
        world.check("pull", 0, "up to date");
        world.check_changes(&[]);
        assert_eq!(files(), before);
        world.server.database().publish("t0", "A2\n");
        world.server.database().publish("t1", "B2\r\n");
        world.check("pull", 0, "wrote b.hbs");
        assert_eq!([world.read("a.hbs"), world.read("b.hbs")], ["A2\n", "B2\r\n"]);
    }
}

#[test]
fn an_edit_goes_up_with_the_line_ends_that_loop_has() {
    for line_end in ["\n", "\r\n"] {
        let world = cloned(line_end);
        for name in ["a.hbs", "b.hbs", "c.hbs"] {
            world.project.write(name, format!("New{line_end}"));
        }
        world.project.write("c.loop.json", r#"{"slug": "c", "name": "C", "specificity": 1}"#);
        world.check("push --promote", 0, "c: version 1 is active");
        assert_eq!([0, 1, 2].map(|it| world.active(it)), ["New\n", "New\r\n", "New\n"]);
    }
}

#[test]
fn a_flag_changes_the_line_ends_in_loop() {
    let world = cloned("\n");
    world.check("push --promote --exact-line-ends", 0, "b: version 3 is active");
    assert_eq!(world.active(1), "B\nB\n");
}

#[test]
fn a_byte_order_mark_is_no_change_and_is_not_uploaded() {
    let world = World::pulled();
    world.project.write("a.hbs", "\u{feff}A1");
    world.check("push --promote", 0, "a: up to date");
    world.check("pull", 0, "up to date");
    world.check_changes(&[]);
    world.project.write("a.hbs", "\u{feff}A2");
    world.check("push --promote", 0, "is active");
    assert_eq!(world.active(0), "A2");
}
