//! `prompt-lsp init`

use std::fs;

use expect_test::{Expect, expect};

use crate::project::Project;
use crate::{CONFIG, check, check_places};

const RENDER: (&str, &str) = (
    "bot.py",
    "from jinja2 import Environment, FileSystemLoader, StrictUndefined
env = Environment(loader=FileSystemLoader('prompts'), undefined=StrictUndefined)
env.get_template('ask.j2').render(task='x')",
);

/// Compares the entries that `init` writes, and then the findings of a check with them.
#[track_caller]
fn check_config(files: &[(&str, &str)], code: i32, findings: &[&str], expected: Expect) {
    let project = Project::new(files);
    let outcome = project.run(&["init"]);
    assert_eq!(outcome.code, Some(0), "{outcome:#?}");
    let config = fs::read_to_string(project.path(CONFIG.0)).unwrap();
    let lines = config.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    expected.assert_eq(&String::from_iter(lines.map(|line| format!("{line}\n"))));
    check_places(&project, &[], code, findings);
}

#[track_caller]
fn check_writes_nothing(files: &[(&str, &str)], expected: Expect) {
    let project = Project::new(files);
    let outcome = project.run(&["init"]);
    assert_eq!(outcome.code, Some(0), "{outcome:#?}");
    assert!(!project.path(CONFIG.0).exists(), "{outcome:#?}");
    expected.assert_eq(&outcome.stdout);
}

#[test]
fn says_what_it_chose_and_what_comes_next() {
    check(
        &[
            RENDER,
            ("prompts/ask.j2", "You are a poet. {{ task }}"),
            ("prompts/review.hbs", "You are a reviewer. {{#if task}}"),
            ("prompts/title.md", "You are an editor. Name {{ article }}."),
        ],
        &["init"],
        expect![[r#"
            exit 0
            -- stdout
            Checked with no new entry: 1 template
            An entry for handlebars: 1 template
              prompts/review.hbs
            Left out, since the syntax is in doubt: 1 file
              prompts/title.md

            Wrote prompt-lsp.toml. Next, run `prompt-lsp --check`, which finds 1 problem in its templates.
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
fn calls_and_hosts_need_no_entry() {
    check_writes_nothing(
        &[
            RENDER,
            ("prompts/ask.j2", "You are a poet. {{ task }} {% include 'tone.j2' %}"),
            ("prompts/tone.j2", "Be brief."),
            ("genkit/a.prompt", "You are a poet. {{task}}"),
        ],
        expect![[r#"
            Checked with no new entry: 3 templates

            No config is needed here, so none was written. Next, run `prompt-lsp --check`.
        "#]],
    );
}

#[test]
fn an_entry_leaves_a_traced_neighbour_to_its_call() {
    check_config(
        &[
            RENDER,
            ("prompts/ask.j2", "You are a poet. {{ taks }}"),
            ("prompts/b.j2", "{{ b }}"),
            ("prompts/c.j2", "{{ c }}"),
        ],
        1,
        &["prompts/ask.j2:1:20 unknown-variable"],
        expect![[r#"
            [[templates]]
            files = ["prompts/b.j2", "prompts/c.j2"]
            syntax = "jinja"
        "#]],
    );
}

#[test]
fn claims_no_other_kind_of_template() {
    check_writes_nothing(
        &[
            (".gitignore", "out/\n"),
            ("out/prompts/a.hbs", "You are a poet. {{task}}"),
            ("node_modules/x/prompts/a.hbs", "You are a poet. {{task}}"),
            ("tests/fixtures/prompt.hbs", "You are a poet. {{task}}"),
            ("views/prompt.hbs", "<div class=\"box\">{{title}}</div>"),
            ("messages/welcome.j2", "Hello {{ name }},\n\nYou are a member of our club now.\n"),
            ("prompter/Chart.yaml", "name: agent"),
            ("prompter/templates/_helpers.tpl", "{{ define \"name\" }}{{ .Chart.Name }}{{ end }}"),
            ("agent/Dockerfile.j2", "FROM {{ image }}"),
            ("docs/prompts.md", "Write {{#if x}} to test a value. You are a poet."),
            ("prompts/guide.md", "You are a teacher of `{{#if x}}`.\n```\n{% if x %}\n```"),
            (".github/ISSUE_TEMPLATE/bug.md", "Version {{ .Version }}"),
            ("CHANGELOG.md.hbs", "{{#each commits}}{{subject}}{{/each}}"),
        ],
        expect![[r#"
            Found no prompt template, and wrote nothing.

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
fn a_syntax_in_doubt_is_said_and_not_guessed() {
    check_writes_nothing(
        &[
            ("package.json", r#"{"dependencies": {"openai": "4", "handlebars": "4"}}"#),
            ("both/Cargo.toml", ""),
            ("both/package.json", "{}"),
            ("both/prompt.hbs", "{{a}}"),
            ("prompts/extended.j2", "{% message role='user' %}Hi{% endmessage %}"),
            ("prompts/home-made.md", "{{#if a}}Reply.{{/endif}}"),
            ("prompts/liquid.md", "{% if a %}{{ a | append: 'x' }}{% endif %}"),
            ("prompts/mixed.tmpl", "{{ .A }} {% if b %}{% endif %}"),
            ("prompts/names.md", "Answer {{ question }}."),
            ("prompts/nunjucks.njk", "{% if a === 1 %}{% endif %}"),
        ],
        expect![[r#"
            Left out, since the syntax is in doubt: 7 files
              both/prompt.hbs
              prompts/extended.j2
              prompts/home-made.md
              prompts/liquid.md
              prompts/mixed.tmpl
              prompts/names.md
              prompts/nunjucks.njk

            Wrote nothing.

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
fn the_extension_or_the_tags_tell_the_syntax() {
    check_config(
        &[
            ("agent/coder.md.tpl", "You are a coder who works in {{.Folder}}."),
            ("crate/Cargo.toml", ""),
            ("crate/prompts/system.md", "\u{feff}{{#if (eq mode \"safe\")}}Ask first.{{/if}}\r\n"),
            ("prompts/a.hbs", "{{a}}"),
            ("prompts/b.hbs", "{{b}}"),
            ("prompts/loop.j2", "{% for a in b %}{% do c.append(a) %}{% break %}{% endfor %}"),
            ("prompts/review.prompt", "{% for file in files %}{{ file }}{% endfor %}"),
        ],
        0,
        &[],
        expect![[r#"
            [[templates]]
            files = ["agent/coder.md.tpl"]
            syntax = "go"
            [[templates]]
            files = ["prompts/*.hbs"]
            syntax = "handlebars"
            [[templates]]
            files = ["crate/prompts/system.md"]
            syntax = "handlebars-rust"
            [[templates]]
            files = ["prompts/review.prompt"]
            syntax = "jinja"
            [[templates]]
            files = ["prompts/loop.j2"]
            syntax = "jinja"
            options = { do = true, loop-controls = true }
        "#]],
    );
}

#[test]
fn what_only_the_program_knows_is_a_hint_and_other_faults_stay() {
    check_config(
        &[
            ("prompts/broken.tmpl", "{{ if .A }}"),
            ("prompts/go.tmpl", "{{ .A | trim }}"),
            ("prompts/item.hbs", "{{../title}} {{@index}}"),
            ("prompts/list.hbs", "{{#each items}}{{> item}}{{/each}}"),
            ("prompts/outer.j2", "{% include 'price.j2' %}"),
            ("prompts/price.j2", "{{ price | money }}"),
        ],
        1,
        &[
            "prompts/broken.tmpl:1:1 syntax-error",
            "prompts/go.tmpl:1:9 unknown-helper",
            "prompts/item.hbs:1:3 unknown-variable",
            "prompts/item.hbs:1:16 unknown-variable",
            "prompts/list.hbs:1:20 unknown-partial",
            "prompts/price.j2:1:12 unknown-helper",
        ],
        expect![[r#"
            [[templates]]
            files = ["prompts/broken.tmpl"]
            syntax = "go"
            [[templates]]
            files = ["prompts/go.tmpl"]
            syntax = "go"
            rules = { unknown-helper = "hint" }
            [[templates]]
            files = ["prompts/list.hbs"]
            syntax = "handlebars"
            rules = { unknown-partial = "hint" }
            [[templates]]
            files = ["prompts/item.hbs"]
            syntax = "handlebars"
            rules = { unknown-variable = "hint" }
            [[templates]]
            files = ["prompts/*.j2"]
            syntax = "jinja"
            rules = { unknown-helper = "hint" }
        "#]],
    );
}

#[test]
fn file_names_stay_text() {
    check_config(
        &[
            ("[id]/{a,b}'s prompts/é.j2", "{% if a %}"),
            ("i/a's prompts/page.html.j2", "{% if a %}"),
        ],
        1,
        &["[id]/{a,b}'s prompts/é.j2:1:1 syntax-error"],
        expect![[r#"
            [[templates]]
            files = ["[[]id[]]/[{]a,b[}]'s prompts/é.j2"]
            syntax = "jinja"
        "#]],
    );
}
