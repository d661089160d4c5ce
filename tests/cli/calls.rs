//! The commands, on templates that the program's own calls claim.

use std::fs;

use expect_test::expect;
use serde_json::json;

use crate::check;
use crate::project::{Outcome, Project};

const ENGINE: &str = "\
from jinja2 import Environment, FileSystemLoader
env = Environment(loader=FileSystemLoader('prompts'), trim_blocks=True)
env.filters['shout'] = lambda text: text.upper()
def load(name, **values):
    return env.get_template(name).render(**values)
";

const APP: &str = "\
import jinja2
import outside
from engine import env, load
SHORT_PROMPT = 'You are a helpful assistant. Sum up {{ text }} in a line.'
def ask():
    load('review.j2', task='Add', user='Ada')
    env.get_template('review.j2').render(task='Cut', user='Bo')
    load('open.j2', **outside.values())
    jinja2.Template(SHORT_PROMPT).render(text='Long')
    odd = jinja2.Environment(loader=jinja2.FileSystemLoader('prompts'), line_statement_prefix='#')
    odd.get_template('odd.j2').render(task='Add')
";

const PROGRAM: &[(&str, &str)] = &[
    ("engine.py", ENGINE),
    ("app.py", APP),
    ("prompts/review.j2", "{{ task | shout }} {% include 'sign.j2' %}"),
    ("prompts/sign.j2", "{{ user }}"),
    ("prompts/open.j2", "{{ anything }}"),
    ("prompts/odd.j2", "<< task }}"),
];

const LOST: &[(&str, &str)] = &[
    (
        "app.py",
        "import jinja2, outside\ndef load(name, **values):\n    \
         return jinja2.Template(outside.fetch(name)).render(**values)\nload('a', task=1)\n",
    ),
    ("prompts/a.j2", "{{ task }}"),
];

#[test]
fn list_says_how_much_is_known_of_each_template() {
    check(
        PROGRAM,
        &["list"],
        expect![[r#"
        exit 0
        -- stdout
        app.py#SHORT_PROMPT  jinja  names checked    what this call passes (app.py:9:5)
        prompts/odd.j2       -      not checked      its environment reads whole lines as tags (app.py:11:5)
        prompts/open.j2      jinja  names unchecked  what this call passes (app.py:8:5)
        prompts/review.j2    jinja  names checked    what 2 calls pass
        prompts/sign.j2      jinja  names checked    that of each call
        Found 4 templates (names checked in 3, 1 more not supported)
    "#]],
    );
    check(
        PROGRAM,
        &["check"],
        expect![[r#"
        exit 0
        -- stdout
        Checked 4 templates (names checked in 3, 1 more not supported): 0 errors, 0 warnings
    "#]],
    );
}

#[test]
fn list_prints_json_for_paths_and_keys() {
    let project = Project::new(PROGRAM);
    let rows = |path: &str| {
        let rows = project.run(&["list", "--format", "json", path]).findings();
        json!(Vec::from_iter(rows.iter().map(|it| [
            &it["template"],
            &it["syntax"],
            &it["namesChecked"]
        ])))
    };
    assert_eq!(rows("prompts/sign.j2"), json!([["prompts/sign.j2", "jinja", true]]));
    assert_eq!(rows("prompts/open.j2"), json!([["prompts/open.j2", "jinja", false]]));
    assert_eq!(rows("prompts/odd.j2"), json!([["prompts/odd.j2", null, false]]));
    assert_eq!(rows("app.py#SHORT_PROMPT"), json!([["app.py#SHORT_PROMPT", "jinja", true]]));
    project.write("prompt-lsp.toml", "discover = false");
    assert_eq!(rows("."), json!([]));
    project.write("prompt-lsp.toml", "discover = 0");
    assert_eq!(project.run(&["list"]).code, Some(2));
}

#[test]
fn list_knows_which_hosts_check_names() {
    let files = [
        (".cueloop/prompts/worker.md", "{{TASK_ID}}"),
        ("open.prompt", "---\nmodel: m\n---\n{{task}}"),
        ("typed.prompt", "---\ninput:\n  schema:\n    task: string\n---\n{{task}}"),
    ];
    check(
        &files,
        &["list"],
        expect![[r#"
        exit 0
        -- stdout
        .cueloop/prompts/worker.md  cueloop    names checked    the host's own
        open.prompt                 dotprompt  names unchecked  not known, so no variable is unknown
        typed.prompt                dotprompt  names checked    the host's own
        Found 3 templates (names checked in 2)
    "#]],
    );
}

#[test]
fn one_closed_call_has_the_names_checked() {
    let project = Project::new(PROGRAM);
    project.write("more.py", "from engine import load\nload('open.j2', anything=1)\n");
    let rows = project.run(&["list", "--format", "json", "prompts/open.j2"]).findings();
    assert_eq!(rows[0]["namesChecked"], true);
}

#[test]
fn doctor_shows_each_call_and_the_set_up() {
    check(
        PROGRAM,
        &["doctor", "prompts/review.j2"],
        expect![[r#"
        exit 0
        -- stdout
        prompts/review.j2
          syntax    jinja
          because   the program renders it
          call      app.py:6:5: all its names are known
                      through engine.py:5:12
          call      app.py:7:5: all its names are known
          set-up    engine.py:2:7
          context   what 2 calls pass
          names     task, user
          samples   generated
          folders   prompts
          partials  sign.j2 (prompts/sign.j2)
          helpers   shout
          options   trim-blocks = true, lstrip-blocks = false, keep-trailing-newline = false, strict = false, escape = false, do = false, loop-controls = false
    "#]],
    );
    check(
        PROGRAM,
        &["doctor"],
        expect![[r#"
        exit 0
        -- stdout
        jinja, by the program's calls: 3 templates, 1 partial
        prompts/odd.j2 is not checked: its environment reads whole lines as tags (app.py:11:5)
    "#]],
    );
}

#[test]
fn doctor_says_what_config_would_help() {
    check(
        PROGRAM,
        &["doctor", "prompts/open.j2"],
        expect![[r#"
        exit 0
        -- stdout
        prompts/open.j2
          syntax    jinja
          because   the program renders it
          call      app.py:8:5: it may pass names that tracing cannot see
                      through engine.py:5:12
          set-up    engine.py:2:7
          context   what this call passes (app.py:8:5)
          samples   generated
          folders   prompts
          helpers   shout
          options   trim-blocks = true, lstrip-blocks = false, keep-trailing-newline = false, strict = false, escape = false, do = false, loop-controls = false

        To have its names checked, list those that tracing cannot see in `prompt-lsp.toml`:

            [[templates]]
            files = ["prompts/open.j2"]
            variables = ["NAME"]
    "#]],
    );
    check(
        PROGRAM,
        &["doctor", "prompts/odd.j2"],
        expect![[r#"
        exit 2
        -- stdout
        prompts/odd.j2 is not checked
          because   a call renders it, but its environment reads whole lines as tags (app.py:11:5)
    "#]],
    );
    check(
        LOST,
        &["doctor", "prompts/a.j2"],
        expect![[r#"
        exit 2
        -- stdout
        prompts/a.j2 is not checked
          because   no call was found that renders it, no config is above it, and no host claims it
          lost      app.py:3:12: its template is not known

        If a function of yours renders a prompt by its name, declare it in `prompt-lsp.toml`:

            [[renderers]]
            function = "app.py#FUNCTION"
            template = "prompts/{PARAMETER}.j2"
            values = "PARAMETER"
            syntax = "SYNTAX"

        Prompts are found through the calls that render them, in Python, TypeScript,
        JavaScript, Go and Rust. Name any others in a `prompt-lsp.toml`, in their
        folder or above it:

            [[templates]]
            files = ["prompts/**/*.hbs"]
            syntax = "handlebars"
    "#]],
    );
}

#[test]
fn github_annotations_name_the_call() {
    let files = [PROGRAM, &[("prompts/review.j2", "{{ tsak }}{{ user }}")]].concat();
    check(
        &files,
        &["check", "--format", "github", "prompts/review.j2"],
        expect![[r#"
        exit 1
        -- stdout
        ::warning file=prompts/review.j2,line=1,endLine=1,col=4,endColumn=8,title=unknown-variable::prompts/review.j2:1:4: none of the 2 calls, such as the one at app.py:6, passes `tsak`; did you mean `task`?%0Arendered by this call: app.py:6:5%0Arendered by this call: app.py:7:5
        Checked 1 template (names checked in 1): 0 errors, 1 warning
    "#]],
    );
}

#[test]
fn every_command_traces_a_folder_outside_the_current_one() {
    let project = Project::new(&[
        ("here/notes.md", ""),
        ("there/engine.py", ENGINE),
        ("there/app.py", "from engine import load\nload('a.j2', task='Add')\n"),
        ("there/prompts/a.j2", "{{ tsak }}"),
    ]);
    let run = |arguments: &[&str]| {
        let outcome = Outcome::of(project.command(arguments).current_dir(project.path("here")));
        assert_eq!(outcome.code, Some(0), "{outcome:#?}");
        outcome.stdout
    };
    assert!(run(&["doctor", "../there"]).contains("jinja, by the program's calls: 1 template"));
    assert!(run(&["list", "../there"]).contains("../there/prompts/a.j2"));
    run(&["check", "--fix", "../there"]);
    assert_eq!(fs::read_to_string(project.path("there/prompts/a.j2")).unwrap(), "{{ task }}");
    // A file alone does not say where its project ends, but a manifest does.
    project.write("there/pyproject.toml", "");
    assert_eq!(run(&["render", "../there/prompts/a.j2"]), "Add");
    assert!(run(&["check", "../there/prompts/a.j2"]).contains("names checked in 1"));
}

#[test]
fn a_loaded_file_that_cannot_be_parsed_is_not_passed_over_in_silence() {
    let app = "import yaml\nP = yaml.safe_load(open('p.yaml'))\nx = P['qa'].format(q=1)\n";
    let project = Project::new(&[("app.py", app), ("p.yaml", "qa: 'You are a tutor. {q}\n")]);
    let outcome = project.run(&["check", "--format", "json"]);
    let findings: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    let first = (&findings[0]["file"], &findings[0]["code"]);
    assert_eq!(first, (&json!("p.yaml"), &json!("not-checked")), "{outcome:#?}");
}
