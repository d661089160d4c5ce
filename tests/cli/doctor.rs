//! `prompt-lsp doctor`

use expect_test::{Expect, expect};

use crate::{CONFIG, check, config_with};

const PROJECT: &[(&str, &str)] = &[
    (
        "prompt-lsp.toml",
        r#"[[templates]]
files = ["prompts/**"]
exclude = ["prompts/drafts"]
syntax = "handlebars"
schema = "prompts/context.json"
samples = ["prompts/*.yaml"]
required = ["task"]
partials = ["parts"]
helpers = ["upper"]
options = { strict = true }
rules = { object-printed = "off" }

[[templates]]
files = ["prompts/loop.hbs"]
host = "loop-handlebars"

[[templates]]
files = ["gone/*.tmpl"]
syntax = "go"
"#,
    ),
    ("prompts/context.json", r#"{"properties": {"task": {}, "user": {}}}"#),
    ("prompts/short.yaml", "task: Sum up"),
    ("prompts/a.hbs", "{{task}} {{> sign}}"),
    ("prompts/loop.hbs", "{{issue.title}}"),
    ("prompts/drafts/b.hbs", ""),
    ("prompts/inner/prompt-lsp.toml", ""),
    ("prompts/inner/c.hbs", ""),
    ("parts/sign.hbs", "{{user}}"),
    ("parts/spare.hbs", ""),
    ("notes.md", ""),
    (".cueloop/prompts/worker.md", ""),
    (
        "bot/loop.yaml",
        "repo: {url: x, github: a/b}\nsources: [{type: github}]\nprompts:\n  ci: fix.md\npr:\n  title: Fix",
    ),
    ("bot/fix.md", "Fix it."),
];

fn check_file(file: &str, expected: Expect) {
    check(PROJECT, &["doctor", file], expected);
}

#[test]
fn a_template_shows_its_entry() {
    check_file(
        "prompts/a.hbs",
        expect![[r#"
        exit 0
        -- stdout
        prompts/a.hbs
          syntax    handlebars
          because   `files` has `prompts/**` (prompt-lsp.toml:2:10)
          context   the schema `prompts/context.json` (prompt-lsp.toml:5:10)
          names     task, user
          samples   short
          partials  sign (parts/sign.hbs)
                    spare (parts/spare.hbs)
          required  task
          helpers   upper
          options   strict = true, escape = false, partial-extension = false
          rules     object-printed = "off"
    "#]],
    );
}

#[test]
fn a_partial_shows_its_callers() {
    check_file(
        "parts/sign.hbs",
        expect![[r#"
        exit 0
        -- stdout
        parts/sign.hbs
          syntax    handlebars
          because   `partials` has `parts` (prompt-lsp.toml:8:13)
          callers   prompts/a.hbs
          context   that of each call
          partials  spare (parts/spare.hbs)
          helpers   upper
          options   strict = true, escape = false, partial-extension = false
          rules     object-printed = "off"
    "#]],
    );
    check_file(
        "parts/spare.hbs",
        expect![[r#"
        exit 0
        -- stdout
        parts/spare.hbs
          syntax    handlebars
          because   `partials` has `parts` (prompt-lsp.toml:8:13)
          context   unknown, since no template calls this partial
          partials  sign (parts/sign.hbs)
          helpers   upper
          options   strict = true, escape = false, partial-extension = false
          rules     object-printed = "off"
    "#]],
    );
}

#[test]
fn a_host_says_why_it_reads_a_file() {
    check_file(
        "prompts/loop.hbs",
        expect![[r#"
        exit 0
        -- stdout
        prompts/loop.hbs
          host      loop-handlebars
          because   `files` has `prompts/loop.hbs` (prompt-lsp.toml:14:10)
          context   the host's own
          names     issue, parent, siblings, children, project, goal, labels, blocking, blockedBy, previousSessions, loopUrl, loopToken, meta
          samples   full, sparse
          partials  api_reference (a stand-in)
                    parent_context (a stand-in)
                    project_and_goal_context (a stand-in)
                    review_instructions (a stand-in)
                    sibling_context (a stand-in)
    "#]],
    );
    check_file(
        ".cueloop/prompts/worker.md",
        expect![[r#"
        exit 0
        -- stdout
        .cueloop/prompts/worker.md
          host      cueloop
          because   its name makes it an override of CueLoop's `worker.md`
          context   the host's own
          names     PROJECT_TYPE_GUIDANCE, INTERACTIVE_INSTRUCTIONS, TASK_ID
          samples   example
          required  PROJECT_TYPE_GUIDANCE
    "#]],
    );
    check_file(
        "bot/fix.md",
        expect![[r#"
        exit 0
        -- stdout
        bot/fix.md
          host      loop-go
          because   `prompts.ci` names it (bot/loop.yaml:4:7)
          context   the host's own
          names     Project, Item, Branch, Base, Workdir, RunID, SummaryFile, Attempt, Round, PR, Reviews, ReviewComments, PRComments, Checks, Conflicts, VerifyStep, VerifyOutput, Summary, RepliesFile, PlanFile, Plan, Diff, FindingsFile, Previous
          samples   full, sparse
    "#]],
    );
    check_file(
        "bot/loop.yaml",
        expect![[r#"
        exit 0
        -- stdout
        bot/loop.yaml is no template, but is checked for its host
          host      loop-go
          templates bot/fix.md
                    bot/loop.yaml#pr.title
    "#]],
    );
}

#[test]
fn an_unclaimed_file_says_why_not() {
    check_file(
        "prompts/drafts/b.hbs",
        expect![[r#"
        exit 2
        -- stdout
        prompts/drafts/b.hbs is not checked
          because   `exclude` has `prompts/drafts`; narrow that to check the file (prompt-lsp.toml:3:12)
    "#]],
    );
    check_file(
        "prompts/short.yaml",
        expect![[r#"
        exit 2
        -- stdout
        prompts/short.yaml is not checked
          because   it is a sample; narrow `samples` if it is meant as a template (prompt-lsp.toml:6:12)
    "#]],
    );
    check_file(
        "prompts/context.json",
        expect![[r#"
        exit 2
        -- stdout
        prompts/context.json is not checked
          because   it is a schema, and a schema is never a template (prompt-lsp.toml:5:10)
    "#]],
    );
    check_file(
        "prompts/inner/c.hbs",
        expect![[r#"
        exit 2
        -- stdout
        prompts/inner/c.hbs is not checked
          because   this entry matches, but only the nearest `prompt-lsp.toml` applies; copy the entry there (prompt-lsp.toml:1:1)
    "#]],
    );
    check_file(
        "notes.md",
        expect![[r#"
            exit 2
            -- stdout
            notes.md is not checked
              because   no call was found that renders it, and no entry of prompt-lsp.toml matches it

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
fn with_no_file_the_project_is_summed_up() {
    check(
        PROJECT,
        &["doctor"],
        expect![[r#"
            exit 1
            -- stdout
            prompt-lsp.toml
              line 1    handlebars for prompts/**: 1 template, 2 partials, 1 taken by a later entry
              line 13   loop-handlebars for prompts/loop.hbs: 1 template
              line 17   go for gone/*.tmpl: matches nothing here
            prompts/inner/prompt-lsp.toml
            cueloop, with no config: 1 template
            loop-go, with no config: 2 templates
            -- stderr
            warning[invalid-config]: `gone/*.tmpl` matches no template
              --> prompt-lsp.toml:18:10
               |
            18 | files = ["gone/*.tmpl"]
               |          ^^^^^^^^^^^^^

            warning[invalid-config]: this config hides `c.hbs` from the entry at `../../prompt-lsp.toml:1`, since only the nearest config applies; copy that entry here, or add this folder to its `exclude`
             --> prompts/inner/prompt-lsp.toml:1:1
              |
            1 |
              | ^

        "#]],
    );
    check(
        &[],
        &["doctor"],
        expect![[r#"
            exit 2
            -- stdout
            Found no template.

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
fn a_broken_config_is_the_explanation() {
    let files = [(CONFIG.0, "templates = 1"), ("a.hbs", "")];
    check(
        &files,
        &["doctor"],
        expect![[r#"
        exit 2
        -- stdout
        prompt-lsp.toml
        -- stderr
        error[invalid-config]: invalid type: integer `1`, expected a list
         --> prompt-lsp.toml:1:13
          |
        1 | templates = 1
          |             ^

    "#]],
    );
    check(
        &files,
        &["doctor", "a.hbs"],
        expect![[r#"
        exit 2
        -- stdout
        a.hbs is not checked
          because   its config has a mistake; mend that first (prompt-lsp.toml:1:13)
        -- stderr
        error[invalid-config]: invalid type: integer `1`, expected a list
         --> prompt-lsp.toml:1:13
          |
        1 | templates = 1
          |             ^

    "#]],
    );
}

#[test]
fn users_text_cannot_steer_the_terminal() {
    let config = config_with(r#"helpers = ["\u001b[2J\nx"]"#);
    check(
        &[(CONFIG.0, &config), ("a.hbs", "")],
        &["doctor", "a.hbs"],
        expect![[r#"
        exit 0
        -- stdout
        a.hbs
          syntax    handlebars
          because   `files` has `**/*.hbs` (prompt-lsp.toml:2:10)
          context   the names in `variables` (prompt-lsp.toml:4:13)
          names     name, task
          samples   generated
          helpers   ␛[2J␊x
          options   strict = false, escape = false
    "#]],
    );
}

#[test]
fn unresolved_types_are_listed() {
    let files = [
        (
            "prompt-lsp.toml",
            "[[templates]]\nfiles = ['*.j2']\nsyntax = 'jinja'\ncontext = 'c.py#C'",
        ),
        ("c.py", "from orm import Row\nclass C:\n    row: Row"),
        ("a.j2", "{{ row.id }}"),
    ];
    check(
        &files,
        &["doctor", "a.j2"],
        expect![[r#"
        exit 0
        -- stdout
        a.j2
          syntax    jinja
          because   `files` has `*.j2` (prompt-lsp.toml:2:10)
          context   the type `C` in `c.py` (prompt-lsp.toml:4:11)
                    `Row` is not resolved, so anything may be in it (c.py:3:10)
          names     row
          samples   generated
          options   trim-blocks = false, lstrip-blocks = false, keep-trailing-newline = false, strict = false, escape = false, do = false, loop-controls = false
    "#]],
    );
}

#[test]
fn only_the_neighbours_that_a_jinja_file_includes_are_its_partials() {
    let files = [
        ("prompt-lsp.toml", "[[templates]]\nfiles = ['*.j2']\nsyntax = 'jinja'\nvariables = []"),
        ("a.j2", "{% include 'b.j2' %}"),
        ("b.j2", "B"),
        ("c.j2", "C"),
    ];
    check(
        &files,
        &["doctor", "a.j2"],
        expect![[r#"
        exit 0
        -- stdout
        a.j2
          syntax    jinja
          because   `files` has `*.j2` (prompt-lsp.toml:2:10)
          context   the names in `variables` (prompt-lsp.toml:4:13)
          samples   generated
          partials  b.j2 (b.j2)
          options   trim-blocks = false, lstrip-blocks = false, keep-trailing-newline = false, strict = false, escape = false, do = false, loop-controls = false
    "#]],
    );
}
