//! `prompt-lsp render`

use expect_test::expect;

use crate::project::Project;
use crate::{CONFIG, check, config_with};

fn with_samples(template: &str) -> Project {
    Project::new(&[
        (CONFIG.0, &config_with("samples = ['samples/*']")),
        ("samples/full.json", r#"{"name": "Ada", "task": "Add"}"#),
        ("samples/sparse.yaml", "name: Bo"),
        ("my data.json", "\u{feff}{\"name\": \"Cy\"}\r\n"),
        ("a.hbs", template),
    ])
}

#[track_caller]
fn check_output(template: &str, options: &[&str], expected: &str) {
    let outcome = with_samples(template).run(&[&["render", "a.hbs"], options].concat());
    assert_eq!((outcome.code, &*outcome.stdout, &*outcome.stderr), (Some(0), expected, ""));
}

#[test]
fn the_context_is_one_sample_or_one_file() {
    let template = "{{name}}/{{task}}";
    check_output(template, &[], "Ada/Add");
    check_output(template, &["--sample", "sparse"], "Bo/");
    check_output(template, &["--data", "my data.json"], "Cy/");
}

#[test]
fn a_sample_for_a_branch_has_a_name_too() {
    let template = "{{#if name}}Dear {{name}}{{else}}Hello{{/if}}: {{task}}";
    check_output(template, &["--sample", "no name"], "Hello: Add");
    let outcome = with_samples(template).run(&["render", "a.hbs", "--sample", "no task"]);
    assert!(outcome.stderr.contains("are `full`, `sparse`, `no name`"), "{}", outcome.stderr);
}

#[test]
fn set_changes_one_value() {
    check_output("{{name}}/{{task}}", &["--set", "task=a=b", "--set", "name=\"7\""], "7/a=b");
    check_output(
        "{{name}}/{{task}}",
        &["--data", "my data.json", "--set", "task=[1, 2]"],
        "Cy/1,2",
    );
    let paths = ["d=[{}]", "d[1].t=B", "d.0.t=A", "d[].u.v=!", "d[0][\"a.b\"]=?"];
    let options = Vec::from_iter(paths.into_iter().flat_map(|it| ["--set", it]));
    check_output("{{#each d}}{{t}}{{u.v}}{{[a.b]}}{{/each}}", &options, "A!?B!");
}

#[test]
fn a_set_that_cannot_work_says_why() {
    let project = with_samples("{{name}}{{d}}");
    let sets: [&[&str]; 7] = [
        &["name"],
        &["=1"],
        &["a..b=1"],
        &["name.first=A"],
        &["d=[]", "d[1]=A"],
        &["d=[]", "d.t=A"],
        &["nmae=A"],
    ];
    let outcomes = sets.map(|set| {
        let options = set.iter().flat_map(|it| ["--set", it]);
        let outcome = project.run(&Vec::from_iter(["render", "a.hbs"].into_iter().chain(options)));
        format!("{:?} {}\n", outcome.code, outcome.stderr.lines().next().unwrap_or_default())
    });
    expect![[r#"
        Some(2) error: invalid value 'name' for '--set <PATH=VALUE>': write PATH=VALUE, as in `user.name=Ada` or `docs[0].score=3`
        Some(2) error: invalid value '=1' for '--set <PATH=VALUE>': write PATH=VALUE, as in `user.name=Ada` or `docs[0].score=3`
        Some(2) error: invalid value 'a..b=1' for '--set <PATH=VALUE>': write PATH=VALUE, as in `user.name=Ada` or `docs[0].score=3`
        Some(2) error: cannot set `name.first`: `name` is a single value in this sample; set it whole
        Some(2) error: cannot set `d[1]`: `d` ends before that; its next index is 0
        Some(2) error: cannot set `d.t`: `d` is a list; name an item with `[0]`, or all with `[]`
        Some(0) note: the template does not read `nmae`
    "#]].assert_eq(&outcomes.concat());
}

#[test]
#[cfg(unix)]
fn data_may_come_through_a_pipe() {
    use std::io::Write;

    let project = Project::new(&[CONFIG, ("a.hbs", "{{name}}")]);
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(br#"{"name": "Di"}"#).unwrap();
    drop(writer);
    let mut command = project.command(&["render", "a.hbs", "--data", "/dev/stdin"]);
    let output = command.stdin(reader).output().unwrap();
    assert_eq!(output.stdout, b"Di", "{output:?}");
}

#[test]
fn the_bytes_are_kept() {
    check_output("\u{feff}\x1b[1m{{name}}\r\n\x07 ", &[], "\u{feff}\x1b[1mAda\r\n\x07 ");
}

#[test]
fn findings_do_not_stop_it() {
    check_output("<{{nmae}}>", &[], "<>");
}

#[test]
fn a_failure_has_its_place_and_prints_no_prompt() {
    check(
        &[CONFIG, ("a.hbs", "Hello.\n{{> none}}\n")],
        &["render", "a.hbs"],
        expect![[r#"
            exit 1
            -- stderr
            error: no partial is named `none`
             --> a.hbs:2:5
              |
            2 | {{> none}}
              |     ^^^^
        "#]],
    );
}

#[test]
fn a_template_that_is_no_text_fails() {
    let project = Project::new(&[CONFIG]);
    project.write("a.hbs", b"\xe9");
    assert_eq!(project.run(&["render", "a.hbs"]).code, Some(1));
}

#[test]
fn wrong_input_exits_with_2_and_says_why() {
    let project = with_samples("");
    project.write("broken.json", "{\n\"a\" 1}");
    for (arguments, reason) in [
        (&["render", "a.hbs", "--sample", "ful"][..], "the samples are `full`, `sparse`"),
        (&["render", "a.hbs", "--data", "broken.json"], "broken.json:2:"),
        (&["render", "a.hbs", "--data", "none.json"], "cannot open `none.json`"),
        (&["render", "none.hbs"], "cannot open `none.hbs`"),
        (&["render", "broken.json"], "[[templates]]"),
    ] {
        let outcome = project.run(arguments);
        assert_eq!((outcome.code, &*outcome.stdout), (Some(2), ""), "{outcome:?}");
        assert!(outcome.stderr.contains(reason), "{outcome:?}");
    }
}

#[test]
fn a_partial_has_its_callers_values_unless_data_is_given() {
    let project = Project::new(&[
        (CONFIG.0, &config_with("samples = ['s.json']\npartials = ['p']")),
        ("s.json", r#"{"task": {"title": "Add"}}"#),
        ("data.json", r#"{"title": "Given"}"#),
        ("a.hbs", "Do {{> row task}}."),
        ("p/row.hbs", "<{{title}}>"),
    ]);
    assert_eq!(project.run(&["render", "p/row.hbs"]).stdout, "<Add>");
    assert_eq!(project.run(&["render", "p/row.hbs", "--sample", "s"]).stdout, "<Add>");
    assert_eq!(project.run(&["render", "p/row.hbs", "--data", "data.json"]).stdout, "<Given>");
}

#[test]
fn a_paraphrased_partial_is_named_on_standard_error() {
    let config = "[[templates]]\nfiles = ['*.hbs']\nhost = 'loop-handlebars'\npartials = ['p']";
    let text = "{{> api_reference}}{{> api_reference}}{{> review_instructions}}";
    let project =
        Project::new(&[(CONFIG.0, config), ("a.hbs", text), ("p/review_instructions.hbs", "")]);
    let outcome = project.run(&["render", "a.hbs"]);
    assert_eq!(outcome.code, Some(0));
    expect![[r#"
        note: the partial `api_reference` is a stand-in: only the host has its text, and this output paraphrases it
    "#]]
    .assert_eq(&outcome.stderr);
}

#[test]
fn a_panic_of_an_engine_is_told_only_in_our_words() {
    let project = Project::new(&[
        ("prompt-lsp.toml", "[[templates]]\nfiles = ['a.j2']\nsyntax = 'minijinja'\n"),
        ("a.j2", "{{ 1 is divisibleby(0) }}"),
    ]);
    let stderr = project.run(&["render", "a.j2"]).stderr;
    assert!(stderr.starts_with("error: the `minijinja` crate panics"), "{stderr}");
}
