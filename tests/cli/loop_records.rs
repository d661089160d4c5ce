//! Loop's template records: their checks, their previews, and `prompt-lsp loop select`.

use expect_test::expect;
use serde_json::{Value, json};

use crate::check_places;
use crate::project::Project;

const CONFIG: &str = "[[templates]]\nfiles = ['p/*']\nhost = 'loop-handlebars'\n";

/// Takes each slug with the rest of its record.
fn project(records: &[(&str, Value)]) -> Project {
    let project = Project::new(&[("prompt-lsp.toml", CONFIG)]);
    for (slug, rest) in records {
        let mut record = json!({"slug": slug, "name": "N"});
        record.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
        project.write(&format!("p/{slug}.loop.json"), record.to_string());
        project.write(&format!("p/{slug}.hbs"), "{{json @root}}");
    }
    project
}

fn messages(project: &Project) -> String {
    let findings = project.run(&["check", "--format", "json"]).findings();
    let line =
        |it: &Value| ["file", "code", "message"].map(|key| it[key].as_str().unwrap()).join(" ");
    findings.iter().map(|it| line(it) + "\n").collect()
}

fn select(project: &Project, context: &Value) -> (i32, String) {
    project.write("issue.json", context.to_string());
    let outcome = project.run(&["loop", "select", "--data", "issue.json"]);
    (outcome.code.unwrap(), outcome.stdout)
}

#[track_caller]
fn check_refused(project: &Project, is_refused: bool) {
    let outcome = project.run(&["check", "--format", "json"]);
    let codes = Vec::from_iter(outcome.findings().iter().map(|it| it["code"].clone()));
    assert_eq!(codes, Vec::from_iter(is_refused.then_some("invalid-record")), "{outcome:#?}");
    assert_eq!(outcome.code, Some(is_refused.into()));
}

#[test]
fn each_value_is_judged_as_the_api_does() {
    let top = [
        (
            "slug",
            json!(["a-1", "a".repeat(200)]),
            json!(["", "A", "a--b", "-a", "a_b", "a".repeat(201), 1]),
        ),
        ("name", json!(["é".repeat(500)]), json!(["", "😀".repeat(251), "\0", null])),
        ("description", json!([""]), json!([null, 1])),
        ("conditions", json!([{}]), json!([null, [], {"label": []}])),
        ("specificity", json!([0, 100, 10.0]), json!([-1, 101, 1.5, "1", null])),
        ("projectId", json!(["p"]), json!([null, 1])),
    ];
    let conditions = [
        ("type", json!(["monitor"]), json!(["Task", "", 1, null])),
        ("signalSource", json!(["any"]), json!([1, null])),
        ("labels", json!([[], ["a"]]), json!(["a", [1], null])),
        ("projectId", json!([""]), json!([1, null])),
        ("hasFailedSessions", json!([false]), json!(["true", null])),
        ("hypothesisConfidence", json!([0, 1]), json!([-0.1, 1.1, "1", null])),
    ];
    for (fields, is_condition) in [(top, false), (conditions, true)] {
        for (key, good, bad) in fields {
            for (values, is_refused) in [(good, false), (bad, true)] {
                for value in values.as_array().unwrap() {
                    let rest = json!({key: value});
                    let rest = if is_condition { json!({"conditions": rest}) } else { rest };
                    check_refused(&project(&[("a", rest)]), is_refused);
                }
            }
        }
    }
}

#[test]
fn a_record_is_a_json_object_with_a_slug_and_a_name() {
    let project = project(&[("a", json!({}))]);
    for (text, is_refused) in [
        ("\u{feff}{\"slug\": \"a\",\r\n\"name\": \"A\"}\r\n", false),
        ("{\"slug\": \"a\", \"name\": \"A\",}", true),
        ("{\"slug\": \"a\", \"name\": \"A\"} // c", true),
        ("{\"slug\": \"a\", \"name\": \"A\tB\"}", true),
        ("{\"slug\": \"a\"}", true),
        ("{\"name\": \"A\"}", true),
        ("[]", true),
        ("", true),
    ] {
        project.write("p/a.loop.json", text);
        check_refused(&project, is_refused);
    }
}

#[test]
fn findings_show_for_the_record_the_template_and_the_folder_at_the_level_of_the_entry() {
    let project = project(&[("a", json!({"specifity": 1}))]);
    for path in ["p/a.loop.json", "p/a.hbs", "p"] {
        check_places(&project, &[path], 1, &["p/a.loop.json:1:24 ignored-key"]);
    }
    project.write("prompt-lsp.toml", format!("{CONFIG}rules = {{ ignored-key = 'off' }}"));
    check_places(&project, &["p"], 0, &[]);
}

#[test]
fn mistakes_among_records() {
    let project = project(&[
        ("copy", json!({"slug": "twin"})),
        ("twin", json!({})),
        ("signal", json!({"conditions": {"type": "signal"}, "labels": [], "descripton": ""})),
        ("sentry", json!({"conditions": {"type": "signal", "signalSource": "sentry"}})),
        ("low", json!({"conditions": {"type": "signal"}, "specificity": 3})),
        ("lifted", json!({"conditions": {"type": "signal"}, "specificity": 1, "projectId": "p"})),
        ("scoped", json!({"conditions": {"type": "signal", "projectId": "p"}, "specificity": 99})),
    ]);
    project.write("p/alone.loop.json", r#"{"slug": "alone", "name": "A"}"#);
    expect![[r#"
        p/alone.loop.json ignored-file this record has no template: no `loop-handlebars` template beside it has its name
        p/copy.loop.json invalid-record `p/twin.hbs` has the slug `twin` too, and Loop refuses a repeated slug
        p/low.loop.json never-chosen Loop never chooses `low`: `signal` matches all its issues, and has specificity 10 against 3
        p/scoped.loop.json never-chosen Loop never chooses `scoped`: `lifted` matches all its issues, and ranks first by its `projectId`
        p/sentry.loop.json selection-tie `sentry` and `signal` tie at specificity 10 for a `signal` issue with the source `sentry`, so Loop may choose either; give one a higher `specificity`; Loop's guide is wrong that specificity is the number of conditions
        p/signal.loop.json selection-tie `signal` and `sentry` tie at specificity 10 for a `signal` issue with the source `sentry`, so Loop may choose either; give one a higher `specificity`; Loop's guide is wrong that specificity is the number of conditions
        p/signal.loop.json ignored-key Loop drops the unknown key `labels` without an error; move it into `conditions`
        p/signal.loop.json ignored-key Loop drops the unknown key `descripton` without an error; did you mean `description`?
        p/twin.loop.json invalid-record `p/copy.hbs` has the slug `twin` too, and Loop refuses a repeated slug
    "#]].assert_eq(&messages(&project));
}

#[test]
fn each_condition_selects_and_shapes_the_samples() {
    let task = |mut issue: Value| {
        issue["type"] = json!("task");
        json!({"issue": issue})
    };
    let labels = |names: &[&str]| {
        let labels = Vec::from_iter(names.iter().map(|name| json!({"name": name})));
        json!({"issue": {"type": "task"}, "labels": labels})
    };
    let sibling = |parent: Value, status: &str, summary: Value| {
        let siblings = [json!({"status": status, "agentSummary": summary})];
        json!({"issue": {"type": "task", "parentId": parent}, "siblings": siblings})
    };
    let failed = sibling(json!("i"), "canceled", json!(""));
    let confidence = |it: f64| task(json!({"hypothesis": {"confidence": it}}));
    let bare = task(json!({}));
    for (conditions, matching, failing) in [
        (json!({"type": "plan"}), json!({"issue": {"type": "plan"}}), bare.clone()),
        (
            json!({"signalSource": "s"}),
            task(json!({"signalSource": "s"})),
            task(json!({"signalSource": "S"})),
        ),
        (json!({"labels": ["a", "b"]}), labels(&["c", "b", "a"]), labels(&["a"])),
        (json!({"projectId": "p"}), task(json!({"projectId": "p"})), bare.clone()),
        (
            json!({"hasFailedSessions": true}),
            failed.clone(),
            sibling(json!("i"), "canceled", json!(null)),
        ),
        (
            json!({"hasFailedSessions": true}),
            failed.clone(),
            sibling(json!("i"), "done", json!("")),
        ),
        (json!({"hasFailedSessions": false}), sibling(json!(null), "canceled", json!("")), failed),
        (json!({"hypothesisConfidence": 0.95}), confidence(0.95), confidence(0.94)),
        (json!({"hypothesisConfidence": 0}), confidence(0.0), bare),
    ] {
        let project = project(&[("a", json!({"conditions": conditions}))]);
        assert_eq!(select(&project, &matching), (0, "a\n".to_owned()), "{conditions}");
        assert_eq!(select(&project, &failing).0, 1, "{conditions}");
        project.write("prompt-lsp.toml", format!("{CONFIG}samples = ['own.json']"));
        project.write("own.json", failing.to_string());
        for sample in ["own", "full", "sparse"] {
            let context = project.run(&["render", "p/a.hbs", "--sample", sample]).stdout;
            let context = serde_json::from_str(&context).unwrap();
            assert_eq!(select(&project, &context).0, 0, "{conditions} with {sample}");
        }
    }
}

#[test]
fn a_known_source_previews_with_its_webhook() {
    for (source, path, expected) in [
        ("sentry", "data.issue.level", "signal error"),
        ("github", "repository.full_name", "signal example/shop"),
        ("posthog", "event.name", "signal sign_in_completed"),
    ] {
        let project = project(&[("a", json!({"conditions": {"signalSource": source}}))]);
        project.write("p/a.hbs", ["{{issue.type}} {{issue.signalPayload.", path, "}}"].concat());
        assert_eq!(project.run(&["render", "p/a.hbs"]).stdout, expected);
    }
}

#[test]
fn the_project_ranks_first_and_then_specificity() {
    let project = project(&[
        ("high", json!({"specificity": 50})),
        ("lifted", json!({"specificity": 0, "projectId": "p"})),
        ("plan", json!({"conditions": {"type": "plan", "labels": ["x"]}})),
        ("same", json!({"specificity": 50})),
        ("scoped", json!({"conditions": {"projectId": "p"}})),
    ]);
    project.write("p/bare.hbs", "Text");
    let outcome =
        |id: &str| select(&project, &json!({"issue": {"type": "task", "projectId": id}})).1;
    expect![[r#"
        lifted
        high: matches, but `lifted` has the issue's project as its `projectId`
        same: matches, but `lifted` has the issue's project as its `projectId`
        scoped: matches, but `lifted` has the issue's project as its `projectId`
        plan: `type` needs `plan`, and the issue has `task`; `labels` needs `x`, and the issue lacks it
        p/bare.hbs: has no record
    "#]].assert_eq(&outcome("p"));
    expect![[r#"
        high
        same: ties with `high` at specificity 50, so Loop may choose either
        lifted: matches, but has specificity 0 against 50
        plan: `type` needs `plan`, and the issue has `task`; `labels` needs `x`, and the issue lacks it
        scoped: `projectId` needs `p`, and the issue has `q`
        p/bare.hbs: has no record
    "#]].assert_eq(&outcome("q"));
}

#[test]
fn broken_data_or_records_stop_a_selection() {
    let (sound, issue) = (project(&[("a", json!({}))]), json!({"type": "task"}));
    for context in
        [json!([]), json!({"issue": {"type": "bug"}}), json!({"issue": issue, "labels": ["a"]})]
    {
        assert_eq!(select(&sound, &context), (2, String::new()));
    }
    for broken in [project(&[("a", json!({"name": ""}))]), project(&[])] {
        assert_eq!(select(&broken, &json!({"issue": issue})), (2, String::new()));
    }
}
