//! `prompt-lsp init`

use std::fs;

use expect_test::{Expect, expect};

use crate::project::Project;
use crate::{CONFIG, check, check_places};

/// Compares the entries that `init` writes, and then the findings of a check with them.
#[track_caller]
fn check_config(files: &[(&str, &str)], findings: &[&str], expected: Expect) {
    let project = Project::new(files);
    let outcome = project.run(&["init"]);
    assert_eq!(outcome.code, Some(0), "{outcome:#?}");
    let config = fs::read_to_string(project.path(CONFIG.0)).unwrap();
    let lines = config.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    expected.assert_eq(&String::from_iter(lines.map(|line| format!("{line}\n"))));
    check_places(&project, &[], i32::from(!findings.is_empty()), findings);
}

#[test]
fn says_what_it_chose_and_what_comes_next() {
    let code = "import Handlebars from 'handlebars';
        Handlebars.registerHelper('shout', (text) => text.toUpperCase());
        export const render = (text) => Handlebars.compile(text, { noEscape: true, strict: true });";
    check(
        &[
            ("src/render.ts", code),
            ("prompts/review.hbs", "You are a reviewer. {{> tone}} {{shout task}}"),
            ("prompts/parts/tone.hbs", "Be brief."),
            ("views/home.hbs", "<div>{{title}}</div>"),
        ],
        &["init"],
        expect![[r#"
            exit 0
            -- stdout
            2 prompt templates
              files     prompts/**/*.hbs
              syntax    handlebars, since src/render.ts uses it
              partials  prompts/parts, where the called files are
              helpers   shout, which the source registers
              options   strict = true, as in src/render.ts

            Left out
                 1  web pages

            Wrote prompt-lsp.toml. Next, run `prompt-lsp --check`.
            Names are checked only where an entry has `context`, `schema` or `variables`.
        "#]],
    );
}

#[test]
fn never_overwrites_or_hides_a_config() {
    let project = Project::new(&[CONFIG, ("prompts/a.hbs", "You are a poet. {{task}}")]);
    for folder in [".", "prompts"] {
        assert_eq!(project.run(&["init", folder]).code, Some(2));
    }
    assert_eq!(fs::read_to_string(project.path(CONFIG.0)).unwrap(), CONFIG.1);
    assert!(!project.path("prompts/prompt-lsp.toml").exists());
}

#[test]
fn claims_no_other_kind_of_template() {
    let files = [
        ("package.json", r#"{"dependencies": {"openai": "4", "handlebars": "4"}}"#),
        (".gitignore", "out/\n"),
        ("out/prompts/a.hbs", "You are a poet. {{task}}"),
        ("node_modules/x/prompts/a.hbs", "You are a poet. {{task}}"),
        ("tests/fixtures/prompt.hbs", "You are a poet. {{task}}"),
        ("views/prompt.hbs", "<div class=\"box\">{{title}}</div>"),
        ("messages/welcome.j2", "Hello {{ name }},\n\nYou are a member of our club now.\n"),
        ("chart/Chart.yaml", "name: agent"),
        ("chart/templates/_helpers.tpl", "{{ define \"name\" }}{{ .Chart.Name }}{{ end }}"),
        ("agent/Dockerfile.j2", "FROM {{ image }}"),
        ("docs/prompts.md", "Write `{{#if x}}` to test a value. You are a poet."),
        (".github/ISSUE_TEMPLATE/bug.md", "Version {{ version }}"),
        ("CHANGELOG.md.hbs", "{{#each commits}}{{subject}}{{/each}}"),
    ];
    check(
        &files,
        &["init"],
        expect![[r#"
        exit 0
        -- stdout
        Left out
             1  documentation
             1  e-mails
             2  templates of changelogs, issues or workflows
             2  templates of code or configuration
             1  test data
             1  web pages

        Found no prompt template, and wrote nothing.

        Name your templates in a `prompt-lsp.toml`, in their folder or above it:

            [[templates]]
            files = ["prompts/**/*.hbs"]
            syntax = "handlebars"
    "#]],
    );
    let project = Project::new(&files);
    project.run(&["init"]);
    assert!(!project.path(CONFIG.0).exists());
}

#[test]
fn a_host_needs_no_entry() {
    check(
        &[("prompts/a.prompt", "You are a poet. {{task}}")],
        &["init"],
        expect![[r#"
        exit 0
        -- stdout
        dotprompt needs no entry: 1 template

        No config is needed here, so none was written. Next, run `prompt-lsp --check`.
    "#]],
    );
}

#[test]
fn markdown_for_the_handlebars_crate() {
    let code = r#"use handlebars::{Handlebars, no_escape};
        fn engine() { let mut it = Handlebars::new(); it.set_strict_mode(true); it.register_helper("inc", inc); }"#;
    check_config(
        &[
            ("Cargo.toml", "[dependencies]\nhandlebars = \"6\"\nasync-openai = \"1\""),
            ("src/engine.rs", code),
            ("templates/system.md", "You are a coder. {{> rules.md}} {{inc n}} {{incr n}}"),
            ("templates/rules.md", "{{#if (eq mode \"safe\")}}Ask first.{{/if}}"),
            ("templates/README.md", "Write {{#if like this."),
        ],
        &["templates/system.md:1:45 unknown-helper"],
        expect![[r#"
            [[templates]]
            files = ["templates/*.md"]
            exclude = ["templates/README.md"]
            syntax = "handlebars-rust"
            partials = ["templates"]
            helpers = ["inc"]
            options = { strict = true, partial-extension = true }
        "#]],
    );
}

#[test]
fn jinja_with_a_loader_root() {
    let code = "from jinja2 import Environment, StrictUndefined
env = Environment(undefined=StrictUndefined, trim_blocks=True, extensions=['jinja2.ext.do'])
env.filters['money'] = str";
    check_config(
        &[
            ("app/prompts/__init__.py", code),
            ("app/prompts/chat/ask.j2", "{% include 'shared/tone.j2' %}{% do seen.append(1) %}"),
            ("app/prompts/shared/tone.j2", "{{ price | money }}"),
        ],
        &[],
        expect![[r#"
            [[templates]]
            files = ["app/prompts/**/*.j2"]
            exclude = ["app/prompts/**/*.py"]
            syntax = "jinja"
            partials = ["app/prompts"]
            helpers = ["money"]
            options = { strict = true, trim-blocks = true, do = true }
        "#]],
    );
}

#[test]
fn go_with_sprig_and_a_linked_type() {
    let code = r#"package agent
import ("text/template"; "github.com/Masterminds/sprig/v3")
//go:embed coder.md.tpl
var text string
type PromptData struct { Folder string; Task string }
var prompt = template.New("").Option("missingkey=error").Funcs(sprig.FuncMap())"#;
    check_config(
        &[
            ("go.mod", "module example.com/agent"),
            ("agent/agent.go", code),
            ("agent/coder.md.tpl", "You are a coder who works in {{.Folder}}. {{.Task | trim}}"),
        ],
        &[],
        expect![[r#"
            [[templates]]
            files = ["agent/coder.md.tpl"]
            syntax = "go"
            helpers = ["trim"]
            options = { strict = true }
            context = "agent/agent.go#PromptData"
        "#]],
    );
}

#[test]
fn placeholders_with_no_engine_are_plain() {
    check_config(
        &[
            ("a/prompts/ask.txt", "Answer the question: {question}"),
            ("b/prompts/ask.md", "Answer the question: {{ question }}"),
        ],
        &[],
        expect![[r#"
            [[templates]]
            files = ["a/prompts/*.txt"]
            syntax = "plain"
            options = { delimiters = "{ }" }
            [[templates]]
            files = ["b/prompts/*.md"]
            syntax = "plain"
            options = { spaces = true }
        "#]],
    );
}

#[test]
fn file_names_stay_text() {
    check_config(
        &[
            ("[id]/{a,b}'s prompts/é.j2", "{{ a | nothing }}"),
            ("i/a's prompts/page.html.j2", "{{ a | nothing }}"),
        ],
        &["[id]/{a,b}'s prompts/é.j2:1:8 unknown-helper"],
        expect![[r#"
            [[templates]]
            files = ["[[]id[]]/[{]a,b[}]'s prompts/*.j2"]
            syntax = "jinja"
        "#]],
    );
}

#[test]
fn python_format_keeps_double_braces_as_text() {
    check_config(
        &[
            ("agent.py", "prompt = open('prompts/ask.md').read().format(task=task)"),
            ("prompts/ask.md", "You are a planner. Do {task}, and end with <step_{{number}}>."),
        ],
        &[],
        expect![[r#"
            [[templates]]
            files = ["prompts/*.md"]
            syntax = "plain"
            options = { delimiters = "{ }", strict = true }
        "#]],
    );
}

#[test]
fn markdown_for_minijinja() {
    check_config(
        &[
            ("Cargo.toml", "[dependencies]\nminijinja = \"2\""),
            ("src/prompts/system.md", "{% for line in notes | lines %}{{ line }}{% endfor %}"),
            ("src/prompts/plan.md", "Plan {{ task }}."),
            ("specs/prompt-engine/design.md", "Our prompts call `{{> header}}`."),
        ],
        &[],
        expect![[r#"
            [[templates]]
            files = ["src/prompts/*.md"]
            syntax = "jinja"
            helpers = ["lines"]
            options = { do = true }
        "#]],
    );
}

#[test]
fn prompt_files_that_are_jinja_get_an_entry() {
    let files = [
        (
            "prompts/review.prompt",
            "You are a reviewer.\n{% for file in files %}{{ file }}{% endfor %}",
        ),
        ("prompts/system.prompt", "Be brief."),
    ];
    check_config(
        &files,
        &[],
        expect![[r#"
        [[templates]]
        files = ["prompts/*.prompt"]
        syntax = "jinja"
    "#]],
    );
}
