//! `FILE#KEY`, which names a template inside a file.

use std::fs;

use crate::check_places;
use crate::project::Project;

const LOOP: &str = r#"name: shop
repo:
  url: https://github.com/example/shop.git
sources:
  - type: github
prompts:
  ci: ci.md
pr:
  title: "TITLE"
  body: |
    Done.
    BODY
"#;

fn project(title: &str, body: &str) -> Project {
    let text = LOOP.replace("TITLE", title).replace("BODY", body);
    Project::new(&[("loop.yaml", &text), ("ci.md", "{{ .Nothing }}")])
}

#[test]
fn check_keeps_to_the_named_templates() {
    let project = project("{{ .Item.Titel }}", "{{ .Item.Bdoy }}");
    let [ci, title, body] = ["ci.md:1:5", "loop.yaml:9:20", "loop.yaml:12:14"]
        .map(|place| format!("{place} unknown-variable"));
    check_places(&project, &["loop.yaml#pr.title"], 1, &[&title]);
    check_places(&project, &["loop.yaml#pr.body", "ci.md"], 1, &[&ci, &body]);
    check_places(&project, &["loop.yaml#pr.body", "loop.yaml"], 1, &[&ci, &title, &body]);
}

#[test]
fn a_sound_template_passes_beside_a_broken_one() {
    check_places(&project("{{ .Item.Title }}", "{{ end }}"), &["loop.yaml#pr.title"], 0, &[]);
}

#[test]
fn fix_edits_only_the_named_template() {
    let project = project("{{ .Item.title }}", "{{ .Item.body }}");
    let outcome = project.run(&["check", "--fix", "loop.yaml#pr.body"]);
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    let expected = LOOP.replace("TITLE", "{{ .Item.title }}").replace("BODY", "{{ .Item.Body }}");
    assert_eq!(fs::read_to_string(project.path("loop.yaml")).unwrap(), expected);
}

#[test]
fn messages_count_the_lines_of_the_file() {
    let project = project("x", "{{ if .Item }}{{ else }}{{ else }}{{ end }}");
    for command in ["check", "render"] {
        let outcome = project.run(&[command, "loop.yaml#pr.body"]);
        let said = outcome.stdout + &outcome.stderr;
        assert!(said.contains("the `if` on line 12 ") && said.contains("loop.yaml:12:"), "{said}");
    }
}

#[test]
fn render_and_doctor_take_a_key() {
    let project = project("A title", "A body");
    assert_eq!(project.run(&["render", "loop.yaml#pr.title"]).stdout, "A title\n");
    assert_eq!(project.run(&["render", "loop.yaml#pr.body"]).stdout, "Done.\nA body\n");
    let said = project.run(&["doctor", "loop.yaml#pr.body"]).stdout;
    assert!(said.starts_with("loop.yaml#pr.body\n") && said.contains("loop-go"), "{said}");
}

#[test]
fn a_missing_or_wrong_key_is_wrong_usage_and_the_keys_are_listed() {
    let (project, wrong) = (project("a", "b"), "loop.yaml#pr.titel");
    for arguments in
        [["render", "loop.yaml"], ["render", wrong], ["check", wrong], ["doctor", wrong]]
    {
        let outcome = project.run(&arguments);
        assert_eq!((outcome.code, &*outcome.stdout), (Some(2), ""), "{outcome:?}");
        let lists = |key: &str| outcome.stderr.contains(&format!("loop.yaml#{key}\n"));
        assert!(lists("pr.title") && lists("pr.body"), "{outcome:?}");
    }
}

#[test]
fn a_file_may_have_the_sign_in_its_own_name() {
    let project = Project::new(&[crate::CONFIG, ("a.hbs", ""), ("a.hbs#b.hbs", "{{taks}}")]);
    check_places(&project, &["a.hbs#b.hbs"], 1, &["a.hbs#b.hbs:1:3 unknown-variable"]);
    let outcome = project.run(&["check", "a.hbs#c"]);
    assert!(outcome.stderr.contains("is one template, so it takes no key"), "{outcome:?}");
}

const VALUES: &str =
    "[[templates]]\nfiles = ['p.*#*.user']\nsyntax = 'jinja'\nvariables = ['user_name']\n";

#[test]
fn values_are_listed_and_rendered_by_their_keys() {
    let project = Project::new(&[
        ("prompt-lsp.toml", VALUES),
        ("p.toml", "[a]\nuser = \"Hi\\t{{ user_name }}\"\nmodel = 'x'\n[b]\nuser = 'Bye'\n"),
        ("data.json", r#"{"user_name": "Ada"}"#),
    ]);
    let listed = project.run(&["list", "--format", "json"]).stdout;
    let listed: Vec<serde_json::Value> = serde_json::from_str(&listed).unwrap();
    assert_eq!(
        Vec::from_iter(listed.iter().map(|it| &it["template"])),
        ["p.toml#a.user", "p.toml#b.user"]
    );
    assert_eq!(project.run(&["render", "p.toml#a.user", "--data", "data.json"]).stdout, "Hi\tAda");
}

#[test]
fn fix_edits_strings_in_data_and_across_adjacent_literals() {
    let files = [
        (
            "p.json",
            r#"{"a": {"user": "\"{{ userName }}\""}}"#,
            r#"{"a": {"user": "\"{{ user_name }}\""}}"#,
        ),
        ("p.py", "a = {'user': '{{ user' \"Name }}\"}\n", "a = {'user': '{{ user_name' \" }}\"}\n"),
        (
            "p.yaml",
            "a: &a\n  user: |\r\n    {{ userName }}\r\nb: *a\n",
            "a: &a\n  user: |\r\n    {{ user_name }}\r\nb: *a\n",
        ),
    ];
    for (name, before, after) in files {
        let project = Project::new(&[("prompt-lsp.toml", VALUES), (name, before)]);
        let outcome = project.run(&["check", "--fix"]);
        assert_eq!(outcome.code, Some(0), "{outcome:?}");
        assert_eq!(fs::read_to_string(project.path(name)).unwrap(), after);
    }
}

#[test]
fn init_claims_the_prompts_in_data_and_nothing_else() {
    let project = Project::new(&[
        (
            "prompts.yaml",
            "a:\n  user: Sum up {text}\n  model: x\nb:\n  user: Translate {text}\n  description: Turns the given {text} into French\n",
        ),
        (
            "config/agent.toml",
            "system = 'You are a judge.{% if strict %} Be hard.{% endif %}'\nurl = '{{ host }}/v1'\n",
        ),
        ("locales/en.json", r#"{"prompt": "You are the owner of {count} files in this folder"}"#),
        (
            ".github/workflows/a.yml",
            "jobs:\n  a:\n    prompt: You are a reviewer of ${{ github.ref }} and {x}\n",
        ),
        ("api.yaml", "openapi: 3.1.0\nprompt: You are a user of the path /a/{id} here\n"),
        (
            "deploy.yaml",
            "apiVersion: v1\nkind: ConfigMap\nprompt: You are a bot for {{ .Values.name }}\n",
        ),
        ("jobs.yml", "release:\n  prompt: Do you want to release {{.Version}} to all users now?\n"),
    ]);
    assert_eq!(project.run(&["init"]).code, Some(0));
    let config = fs::read_to_string(project.path("prompt-lsp.toml")).unwrap();
    let lists = Vec::from_iter(config.lines().filter(|it| it.starts_with("files")));
    assert_eq!(
        lists,
        [r#"files = ["config/agent.toml#system"]"#, r#"files = ["prompts.yaml#*.user"]"#]
    );
    check_places(&project, &[], 0, &[]);
}
