//! What an editor offers at a render call, and inside a prompt in a source or data file.

use base::finding::Target;
use base::source::{Location, Source, Span};
use expect_test::expect;

use crate::fixture::{Fixture, changed_lines, show};

const PROMPT: &str = r#"PROMPT = "You are a helpful assistant. Do {task} for {user}.""#;

fn python(code: &str) -> Fixture {
    Fixture::new(&format!("//- requirements.txt\n//- app.py\n{PROMPT}\n{code}\n"))
}

fn jinja(code: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompts/a.j2\nDo {{{{ task }}}}{{% if tone %}}!{{% endif %}} for {{{{ user }}}}\n//- requirements.txt\n//- app.py\n\
         from jinja2 import Environment, FileSystemLoader\n\
         env = Environment(loader=FileSystemLoader('prompts'))\n\
         def load(name, **values):\n    return env.get_template(name).render(**values)\n{code}\n"
    ))
}

fn javascript(values: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompts/a.hbs\nDo {{{{{{task}}}}}} for {{{{{{user}}}}}}\n//- package.json\n{{}}\n//- app.js\n\
         import Handlebars from 'handlebars';\nimport fs from 'fs';\n\
         const prompt = Handlebars.compile(fs.readFileSync('prompts/a.hbs', 'utf8'));\n\
         export const run = (task) => prompt({values});\n"
    ))
}

fn go(values: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompts/a.tmpl\nDo {{{{.Task}}}} for {{{{.User}}}}\n//- go.mod\nmodule a\n//- main.go\npackage main\n\
         import (\"os\"; \"text/template\")\nfunc run(task string) {{\n\
         t := template.Must(template.ParseFiles(\"prompts/a.tmpl\"))\n\
         t.Execute(os.Stdout, {values})\n}}\n"
    ))
}

fn rust(values: &str) -> Fixture {
    Fixture::new(&format!(
        "//- Cargo.toml\n[package]\nname = 'a'\n//- src/main.rs\nuse handlebars::Handlebars;\n\
         const PROMPT: &str = \"You are a helpful assistant. Do {{{{{{task}}}}}} for {{{{{{user}}}}}}.\";\n\
         fn run(task: &str) {{\nlet text = Handlebars::new().render_template(PROMPT, &json!({values}));\n}}\n"
    ))
}

fn places(found: Option<Vec<Location>>) -> String {
    let show = |it: &Location| {
        format!("{}:{} {}", it.path().file_name().unwrap().display(), it.line(), it.text())
    };
    found.map_or("none".to_owned(), |all| Vec::from_iter(all.iter().map(show)).join(", "))
}

fn definitions(Fixture { snapshot, path, offset }: Fixture) -> String {
    places(ide::definitions(&snapshot, &path, offset))
}

fn lacking(Fixture { snapshot, path, offset }: Fixture) -> Option<String> {
    let offers = ide::complete_at_call(&snapshot, &path, offset)?;
    Some(Vec::from_iter(offers.into_iter().map(|it| it.text)).join("|"))
}

/// What the fix for a forgotten value writes. The finding must be gone after it.
#[track_caller]
fn passed(fixture: Fixture) -> String {
    let findings = fixture.all_findings();
    let finding = findings.iter().max_by_key(|it| it.severity).expect("a finding");
    let fixes = ide::quick_fixes(&fixture.snapshot, finding);
    let Some(fix) = fixes.iter().find(|it| it.title.starts_with("Pass")) else {
        return "no fix\n".to_owned();
    };
    let Target::Other(source) = &fix.target else { panic!("{fix:?}") };
    let snapshot =
        fixture.snapshot.with_buffers([Source::new(source.path(), source.edited(&fix.edits))]);
    let left = Fixture { snapshot, ..fixture }.all_findings();
    assert_eq!(left.len(), findings.len() - 1, "{}", show(&left));
    changed_lines(source, &fix.edits)
}

#[test]
fn a_placeholder_leads_to_every_argument_that_supplies_it() {
    let text = "//- requirements.txt\n//- app.py\nPROMPT = 'You are a helpful assistant. Do {$0task} now.'\n\
                a = PROMPT.format(task='x')\nb = PROMPT.format(task='y')\n";
    expect!["app.py:2 task, app.py:3 task"].assert_eq(&definitions(Fixture::new(text)));
    for text in [text.to_owned(), text.replace("$0", "").replace("task='y'", "$0task='y'")] {
        let Fixture { snapshot, path, offset } = Fixture::new(&text);
        let found = places(ide::references(&snapshot, &path, offset, true));
        assert_eq!(found, "app.py:1 task, app.py:2 task, app.py:3 task");
    }
}

#[test]
fn a_call_leads_to_its_template_and_a_key_to_its_placeholder() {
    assert_eq!(definitions(jinja("$0load('a.j2', task=t, user=u)")), "a.j2:1 ");
    assert_eq!(definitions(jinja("load('$0a.j2', task=t, user=u)")), "a.j2:1 ");
    assert_eq!(definitions(jinja("load('a.j2', task=t, $0user=u)")), "a.j2:1 user");
    assert_eq!(definitions(jinja("load('a.j2', task=t, user=$0ada)")), "none");
    assert_eq!(definitions(jinja("load('a.j2', task=t, user=u)\n$0print(1)")), "none");
}

#[test]
fn hover_shows_the_prompt_of_that_very_call() {
    python(
        "a = PROMPT.format(task='this', user='Ada')\nb = PROMPT.$0format(task='that', user='Bo')",
    )
    .hover(expect![[r#"
        `PROMPT` with this call's literals, and made-up values for the rest:
        ```text
        You are a helpful assistant. Do that for Bo.
        ```
        ≈ 11 tokens (`o200k_base`; an estimate for other models)"#]]);
    python("b = PROMPT.$0format(task='that')")
        .hover(expect!["`PROMPT` fails on line 1: the data has no `user`"]);
    python("$0b = PROMPT.format(task='that', user='Bo')").hover(expect![""]);
}

#[test]
fn completion_offers_the_names_that_a_call_lacks() {
    for (index, (fixture, expected)) in [
        (python("a = PROMPT.format($0)"), Some("task=|user=")),
        (python("a = PROMPT.format(task=1, us$0)"), Some("user=")),
        (python("a = PROMPT.format(\n    task=1,  # why\n    $0\n)"), Some("user=")),
        (python("a = PROMPT.format(task=1, user=2, $0)"), Some("")),
        (python("v = {'task': 1, $0}\na = PROMPT.format(**v)"), Some("'user': ")),
        (python("a = PROMPT.format(task=$0x)"), None),
        (python("a = PROMPT.format(task=f($0))"), None),
        (python("a = PROMPT.format(task=1)\nprint($0)"), None),
        (jinja("load('a.j2', $0)"), Some("task=|user=|tone=")),
        (javascript("{ task, u$0 }"), Some("user")),
        (javascript("{$0}"), Some("task|user")),
        (go(r#"map[string]any{"Task": task, "$0"}"#), Some(r#""User": "#)),
        (rust(r#"{"task": task, $0}"#), Some(r#""user": "#)),
        (rust(r#"{"task": task, "u$0"}"#), Some(r#""user": "#)),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(lacking(fixture).as_deref(), expected, "case {index}");
    }
}

#[test]
fn a_forgotten_value_is_added_as_the_call_spells_the_others() {
    let fixtures = [
        python("a = PROMPT.format(task=t)"),
        python("a = PROMPT.format(task=(t))\nb = PROMPT.format(task=t, user=u)"),
        python("a = PROMPT.format(\n    task=t,  # why\n)"),
        python("a = PROMPT.format(\n    task=t\n)"),
        python("v = {'task': t}\na = PROMPT.format(**v)"),
        python("a = PROMPT.replace('{task}', t)"),
        jinja("load('a.j2', task=t)"),
        javascript("{ task }"),
        go(r#"map[string]any{"Task": task}"#),
        go("struct{ Task string }{task}"),
        rust(r#"{"task": task}"#),
    ];
    expect![[r#"
        app.py: a = PROMPT.format(task=t, user=user)
        app.py: a = PROMPT.format(task=(t), user=user)
        app.py:     user=user,
        app.py:     task=t,
        app.py:     user=user
        app.py: v = {'task': t, 'user': user}
        app.py: a = PROMPT.replace('{task}', t).replace('{user}', user)
        app.py: load('a.j2', task=t, user=user)
        app.js: export const run = (task) => prompt({ task, user });
        main.go: t.Execute(os.Stdout, map[string]any{"Task": task, "User": user})
        no fix
        main.rs: let text = Handlebars::new().render_template(PROMPT, &json!({"task": task, "user": user}));
    "#]].assert_eq(&String::from_iter(fixtures.map(passed)));
}

#[test]
fn a_forgotten_replacement_is_added_in_go() {
    let filled = |expression: &str| {
        passed(Fixture::new(&format!(
            "//- go.mod\nmodule a\n//- main.go\npackage main\nimport \"strings\"\n\
             const prompt = \"You are a helpful assistant. Do {{{{task}}}} for {{{{user}}}}.\"\n\
             func run(task string) string {{\nreturn {expression}\n}}\n"
        )))
    };
    expect![[r#"
        main.go: return strings.ReplaceAll(strings.ReplaceAll(prompt, "{{task}}", task), "{{user}}", user)
    "#]].assert_eq(&filled(r#"strings.ReplaceAll(prompt, "{{task}}", task)"#));
    expect![[r#"
        main.go: return strings.NewReplacer("{{task}}", task, "{{user}}", user).Replace(prompt)
    "#]]
    .assert_eq(&filled(r#"strings.NewReplacer("{{task}}", task).Replace(prompt)"#));
}

#[test]
fn a_finding_is_marked_at_the_calls_that_it_concerns() {
    let fixture = python("a = PROMPT.format(task=t, usr=u)\nb = PROMPT.format(task=t, usr=u)");
    let [finding] = &fixture.all_findings()[..] else { panic!("one mistake is one finding") };
    expect![[r#"
        app.py:2 error unknown-variable at "format": none of the 2 calls, such as the one at app.py:2, passes `user`; did you mean `usr`?
        app.py:3 error unknown-variable at "format": none of the 2 calls, such as the one at app.py:2, passes `user`; did you mean `usr`?
    "#]].assert_eq(&show(&ide::marks_at_calls(&fixture.snapshot, finding)));
}

#[test]
fn a_string_in_data_gets_answers_and_its_file_stays_another_servers() {
    let fixture = Fixture::new(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['p.yaml#*']\nsyntax = 'jinja'\nvariables = ['task']\n\
         //- p.yaml\nreview: |\n  # Task\n  Do {{ $0task }}\n  now",
    );
    assert!(fixture.offered().contains(&"task".to_owned()));
    let Fixture { snapshot, path, offset } = fixture;
    assert!(ide::hover(&snapshot, &path, offset).is_some());
    assert_eq!(ide::token_totals(&snapshot, &path).len(), 1);
    assert_eq!(ide::placeholders(&snapshot, &path)[1].0, Span::new(offset, offset + 4));
    assert_eq!(ide::name_to_rename(&snapshot, &path, offset).as_deref(), Some("task"));

    assert!(ide::highlights(&snapshot, &path).is_none());
    assert!(ide::sections(&snapshot, &path).is_none());
    assert!(ide::folds(&snapshot, &path).is_none());
    assert!(ide::renamable(&snapshot, &path, offset).is_none());
    assert!(ide::references(&snapshot, &path, 1, true).is_none());
}
