//! The prompts that CueLoop would build, and where each part of them comes from.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use base::source::Source;
use db::Snapshot;
use expect_test::{Expect, expect};
use project::render::{Data, RenderFailure};
use template::output::Rendered;

use crate::memory;

const CONFIG: &str = "../config.jsonc";
const CHECKLIST: &str = "iteration_checklist.md";
const SINGLE: &str = "worker_single_phase.md";
const PHASE_3: &str = "worker_phase3.md";
const SECRET: &str = "hunter2";

/// Files are named from `.cueloop/prompts/`, and the first is the one to show.
struct Project {
    snapshot: Snapshot,
    target: PathBuf,
}

fn project(files: &[(&str, &str)]) -> Project {
    let place = |name: &str| {
        let mut path = memory::path("app/.cueloop/prompts");
        for part in name.split('/') {
            if part == ".." { assert!(path.pop()) } else { path.push(part) }
        }
        path
    };
    let home = memory::path("home");
    let env = [("HOME", home.to_str().unwrap()), ("TOKEN", SECRET), ("BRACES", "{{hunter2}}")];
    let workspace =
        memory::workspace_with_env(files.iter().map(|(name, text)| (place(name), *text)), &env);
    Project { snapshot: workspace.snapshot(), target: place(files[0].0) }
}

impl Project {
    fn preview(&self) -> String {
        show(project::preview(&self.snapshot, &self.target.as_path().into(), Data::DefaultSample))
    }

    fn render(&self) -> String {
        show(project::render(&self.snapshot, &self.target.as_path().into(), Data::DefaultSample))
    }

    fn render_with(&self, json: &str) -> String {
        let data = Source::new(memory::path("data.json"), json);
        show(project::render(&self.snapshot, &self.target.as_path().into(), Data::File(&data)))
    }

    fn source_map(&self) -> String {
        let rendered =
            project::preview(&self.snapshot, &self.target.as_path().into(), Data::DefaultSample)
                .unwrap();
        let mut lines = String::new();
        for region in &rendered.regions {
            let (file, tag) = (name(region.origin.path()), region.origin.text());
            writeln!(lines, "{:?} {file} `{tag}` {:?}", region.kind, rendered.text_of(region))
                .unwrap();
        }
        lines
    }
}

fn show(result: Result<Rendered, RenderFailure>) -> String {
    match result {
        Ok(rendered) => rendered.text().replace(memory::path("").to_str().unwrap(), "/"),
        Err(RenderFailure::Template(error)) => {
            format!("{}:{}: {}", name(error.location.path()), error.location.line(), error.message)
        }
        Err(other) => panic!("{other:?}"),
    }
}

fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

#[track_caller]
fn check(files: &[(&str, &str)], expected: Expect) {
    expected.assert_eq(&project(files).preview());
}

#[test]
fn a_wrapper_embeds_its_siblings() {
    check(
        &[
            (SINGLE, "{{BASE_WORKER_PROMPT}}\n\n{{ITERATION_CONTEXT}}\n\n[{{CHECKLIST}}]"),
            ("worker.md", "Do {{TASK_ID}}.\n"),
            ("completion_checklist.md", "\n- Close it ({{RUN_MODE}}).\n"),
        ],
        expect![[r#"
            Do RQ-0042.

            ## PROJECT TYPE: CODE

            ⟦stand-in: CueLoop's advice for a code project⟧

            [- Close it (normal).]"#]],
    );
}

#[test]
fn built_in_text_is_a_stand_in_that_follows_the_config() {
    let config = "{project_type: 'docs', agent: {phases: 2, repoprompt_plan_required: true}}";
    let text = "{{TOTAL_PHASES}} {{PLAN_PATH}}\n{{BASE_WORKER_PROMPT}}[{{REPOPROMPT_BLOCK}}]";
    check(
        &[("worker_phase1.md", text), (CONFIG, config)],
        expect![[r#"
        2 .cueloop/cache/plans/RQ-0042.md
        ⟦stand-in: CueLoop's built-in worker.md⟧

        ## PROJECT TYPE: DOCS

        ⟦stand-in: CueLoop's advice for a docs project⟧
        [⟦stand-in: CueLoop's instructions for planning with RepoPrompt⟧]"#]],
    );
    check(
        &[(SINGLE, "[{{REPOPROMPT_BLOCK}}]\n\n\n{{CHECKLIST}}"), (CONFIG, config)],
        expect![[r#"
        []

        ⟦stand-in: CueLoop's built-in completion_checklist.md⟧"#]],
    );
}

#[test]
fn a_later_iteration_has_its_own_sample() {
    let Project { snapshot, target } = project(&[(SINGLE, "{{ITERATION_CONTEXT}}")]);
    expect!["⟦stand-in: the notice that it is refining earlier work⟧"].assert_eq(&show(
        project::preview(&snapshot, &target.as_path().into(), Data::Sample("later-iteration")),
    ));
}

#[test]
fn a_failure_points_at_its_cause() {
    check(
        &[(SINGLE, "No base here."), ("worker.md", "${A:-a\nb}\n{{PLAN_PATH}}")],
        expect![
            "worker.md:3: `{{PLAN_PATH}}` leaves double braces in the prompt, and CueLoop refuses that"
        ],
    );
    check(
        &[(PHASE_3, "{{CODE_REVIEW_BODY}}"), ("code_review.md", "Look.")],
        expect!["code_review.md:1: CueLoop refuses `code_review.md` without `{{TASK_ID}}`"],
    );
    check(
        &[(CHECKLIST, "\n{{config.agent.followup_reasoning_effort}}")],
        expect![
            "iteration_checklist.md:2: `{{config.agent.followup_reasoning_effort}}` leaves double braces in the prompt, and CueLoop refuses that"
        ],
    );
    check(
        &[(CHECKLIST, "{{{{TASK_ID}}}}")],
        expect![
            "iteration_checklist.md:1: `{{{{TASK_ID}}}}` leaves double braces in the prompt, and CueLoop refuses that"
        ],
    );
    expect!["iteration_checklist.md:1: the data's `TASK_ID` is blank, and CueLoop refuses that"]
        .assert_eq(&project(&[(CHECKLIST, "")]).render_with(r#"{"TASK_ID": " "}"#));
}

#[test]
fn a_config_that_the_host_refuses_fails_every_prompt() {
    for (config, cause) in [
        ("", "it is empty"),
        ("{", "not valid JSON"),
        ("\u{feff}{}", "byte order mark"),
        ("{version: 1}", "must be the number 2"),
        (r#"{"$schema": ""}"#, "`$schema` is not one of its keys"),
        ("{agent: {instruction_files: ['gone.md']}}", "it does not exist"),
    ] {
        let shown = project(&[(CHECKLIST, "text"), (CONFIG, config)]).preview();
        assert!(shown.starts_with("config.jsonc:1: ") && shown.contains(cause), "{shown}");
    }
}

#[test]
fn the_project_overrides_the_global_config_key_by_key() {
    let global = "{agent: {runner: 'mine', model: ' big ', ci_gate: {argv: ['a b', 'c']}}, queue: {id_width: 9}}";
    check(
        &[
            (
                CHECKLIST,
                "{{config.agent.runner}} {{config.agent.model}} {{config.agent.ci_gate.display}} {{config.queue.id_width}}",
            ),
            (CONFIG, "{agent: {model: null, ci_gate: {enabled: true}}, queue: {id_width: 0x10}}"),
            ("../../../home/.config/cueloop/config.jsonc", global),
        ],
        expect![[r#"Plugin("mine") big "a b" c 16"#]],
    );
}

#[test]
fn phase_3_cuts_the_guidance_and_what_follows_it() {
    let review = "# {{TASK_ID}}\n{{PROJECT_TYPE_GUIDANCE}}\n### Lost\n## Kept {{config.version}}\n";
    let project = project(&[(PHASE_3, "{{CODE_REVIEW_BODY}}"), ("code_review.md", review)]);
    expect![[r##"
        Partial worker_phase3.md `{{CODE_REVIEW_BODY}}` "# RQ-0042\n\n## Kept 2"
        Value code_review.md `{{TASK_ID}}` "RQ-0042"
        Value code_review.md `{{PROJECT_TYPE_GUIDANCE}}` ""
        StandIn code_review.md `{{PROJECT_TYPE_GUIDANCE}}` ""
        Value code_review.md `{{config.version}}` "2"
    "##]]
    .assert_eq(&project.source_map());
    let uncut = project.render_with(r#"{"BASE_WORKER_PROMPT": "No guidance."}"#);
    assert!(uncut.contains("### Lost"), "{uncut}");
}

#[test]
fn instruction_files_head_a_scan_and_are_part_of_the_base_prompt() {
    let config = "{agent: {instruction_files: ['AGENTS.md'], repoprompt_tool_injection: true}}";
    let with =
        |target| [target, (CONFIG, config), ("../../AGENTS.md", "\nKeep {{this}} and ${TOKEN}.\n")];
    check(
        &with(("scan_general_v2.md", "{{USER_FOCUS}}{{PROJECT_TYPE_GUIDANCE}}")),
        expect![[r#"
        ⟦stand-in: CueLoop's heading for instruction files⟧

        ### Source: /app/AGENTS.md

        Keep {{this}} and ${TOKEN}.

        ---

        ⟦stand-in: CueLoop's instructions for the RepoPrompt tools⟧

        error handling in the uploader
        ## PROJECT TYPE: CODE

        ⟦stand-in: CueLoop's advice for a code project⟧
    "#]],
    );
    check(
        &with((SINGLE, "First.\n{{BASE_WORKER_PROMPT}}")),
        expect![[r#"
        First.
        ⟦stand-in: CueLoop's heading for instruction files⟧

        ### Source: /app/AGENTS.md

        Keep {{this}} and ${TOKEN}.

        ---

        ⟦stand-in: CueLoop's built-in worker.md⟧

        ## PROJECT TYPE: CODE

        ⟦stand-in: CueLoop's advice for a code project⟧
    "#]],
    );
    check(&with((SINGLE, "No base.")), expect!["No base."]);
}

#[test]
fn only_render_reads_instructions_outside_the_project() {
    let project = project(&[
        (SINGLE, "{{BASE_WORKER_PROMPT}}"),
        (CONFIG, "{agent: {instruction_files: ['~/mine.md', '../beside.md', '.env']}}"),
        ("../../../home/mine.md", "private one"),
        ("../../../beside.md", "private two"),
        ("../../.env", SECRET),
    ]);
    let (preview, render) = (project.preview(), project.render());
    assert!(preview.contains("⟦stand-in: the instruction file '~/mine.md'⟧"), "{preview}");
    assert!(!preview.contains("private") && !preview.contains(SECRET), "{preview}");
    assert!(render.contains("private one") && render.contains("private two"), "{render}");
    assert!(!render.contains(SECRET), "{render}");
}

#[test]
fn only_render_shows_the_environment() {
    let text = "${TOKEN} $${TOKEN:-none} ${UNSET} ${FROM_FILE:-unread} ${UNSET:-$}{TOKEN}";
    let project = project(&[(CHECKLIST, text), ("../../.env", "FROM_FILE=read")]);
    expect![
        "⟦stand-in: the value of TOKEN⟧ ⟦stand-in: the value of TOKEN⟧ ${UNSET} unread ${TOKEN}"
    ]
    .assert_eq(&project.preview());
    expect!["hunter2 hunter2 ${UNSET} unread ${TOKEN}"].assert_eq(&project.render());
    for offset in 0..text.len() {
        let hover = ide::hover(&project.snapshot, &project.target, offset);
        assert!(hover.is_none_or(|it| !it.markdown.contains(SECRET)));
    }
}

#[test]
fn a_failure_never_quotes_the_environment() {
    expect!["iteration_checklist.md:2: the value of `${BRACES}` leaves double braces in the prompt, and CueLoop refuses that"].assert_eq(&project(&[(CHECKLIST, "\n${BRACES}")]).render());
    expect!["iteration_checklist.md:1: `{{ ${TOKEN} }}` leaves double braces in the prompt, and CueLoop refuses that"].assert_eq(&project(&[(CHECKLIST, "{{ ${TOKEN} }}")]).render());
}

#[test]
fn the_source_map_holds_through_every_pass() {
    let text = "é \\${TOKEN}\n\n\n\n{{ITERATION_CONTEXT}}\n{{config.version}} ${UNSET:-{{TASK_ID}}} {{CHECKLIST}}";
    let files =
        [(SINGLE, text), ("completion_checklist.md", "\n\n${UNSET:-a}\n\n\n\n{{TASK_ID}}\n")];
    expect![[r#"
        Value worker_single_phase.md `\${TOKEN}` "⟦stand-in: the value of TOKEN⟧"
        StandIn worker_single_phase.md `\${TOKEN}` "⟦stand-in: the value of TOKEN⟧"
        Value worker_single_phase.md `{{ITERATION_CONTEXT}}` ""
        Value worker_single_phase.md `{{config.version}}` "2"
        Value worker_single_phase.md `${UNSET:-{{TASK_ID}` ""
        Value worker_single_phase.md `${UNSET:-{{TASK_ID}}}` "RQ-0042"
        Partial worker_single_phase.md `{{CHECKLIST}}` "a\n\nRQ-0042"
        Value completion_checklist.md `${UNSET:-a}` "a"
        Value completion_checklist.md `{{TASK_ID}}` "RQ-0042"
    "#]]
    .assert_eq(&project(&files).source_map());
}

#[test]
fn output_has_a_limit() {
    let (wrapper, checklist) = ("{{CHECKLIST}}".repeat(200), "x".repeat(100_000));
    check(
        &[(SINGLE, &wrapper), ("completion_checklist.md", &checklist)],
        expect!["worker_single_phase.md:1: the text is over the output limit of 16 MiB"],
    );
}
