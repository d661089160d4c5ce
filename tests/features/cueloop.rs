use base::source::Source;
use expect_test::expect;
use fastrand::Rng;
use project::render::Data;

use crate::fixture::Fixture;
use crate::{generate, memory};

fn prompt(name: &str, rest: &str) -> Fixture {
    Fixture::new(&format!("//- .cueloop/prompts/{name}\n{rest}"))
}

/// A file that accepts `TASK_ID` and requires nothing.
fn checklist(rest: &str) -> Fixture {
    prompt("iteration_checklist.md", rest)
}

#[test]
fn a_missing_placeholder_is_an_error_only_if_the_host_enforces_it() {
    prompt("task_builder.md", "{{USER_REQUEST}} {{HINT_TAGS}}").findings(expect![[r#"
        .cueloop/prompts/task_builder.md:1 error missing-required at "{{USER_REQUEST}} {{HINT_TAGS}}": CueLoop refuses `task_builder.md` without `HINT_SCOPE`; add `{{HINT_SCOPE}}`
    "#]]);
    let fixture = prompt("worker_phase2.md", "{{TASK_ID}} {{BASE_WORKER_PROMPT}} {{CHECKLIST}}");
    fixture.findings(expect![[r#"
        .cueloop/prompts/worker_phase2.md:1 warning missing-required at "{{TASK_ID}} {{BASE_WORKER_PROMPT}} {{CHECKLIST}}": without `PLAN_TEXT`, the agent will not receive the plan from phase 1; CueLoop's guide says that this fails, but CueLoop goes on; add `{{PLAN_TEXT}}`
    "#]]);
    fixture.fixed("{{TASK_ID}} {{BASE_WORKER_PROMPT}} {{CHECKLIST}}\n{{PLAN_TEXT}}");
}

#[test]
fn a_message_says_where_the_guide_is_wrong() {
    Fixture::new(
        "//- .cueloop/prompts/worker_phase1.md\n{{TASK_ID}} {{BASE_WORKER_PROMPT}} {{TOTAL_PHASES}}
//- .cueloop/prompts/worker_phase2.md\n{{TASK_ID}} {{PLAN_TEXT}} {{CHECKLIST}} {{PLAN_PATH}}
//- .cueloop/prompts/scan_innovation_v2.md\n{{USER_FOCUS}}
//- .cueloop/prompts/merge_conflicts.md\n{{CONFLICT_FILES}}
//- .cueloop/config.jsonc\n{agent: {repoprompt_plan_required: true}}",
    )
    .findings(expect![[r#"
        .cueloop/prompts/merge_conflicts.md:1 hint ignored-file at "": no command of CueLoop 0.7.2 sends this prompt, although its guide says that parallel runs do
        .cueloop/prompts/scan_innovation_v2.md:1 error missing-required at "{{USER_FOCUS}}": CueLoop refuses `scan_innovation_v2.md` without `PROJECT_TYPE_GUIDANCE`, although its guide lists no required placeholder for this file; add `{{PROJECT_TYPE_GUIDANCE}}`
        .cueloop/prompts/worker_phase1.md:1 warning missing-required at "{{TASK_ID}} {{BASE_WORKER_PROMPT}} {{TOTAL_PHASES}}": without `PLAN_PATH`, the agent will not receive the path at which phase 2 looks for the plan; CueLoop's guide requires it but leaves it out of its own example, and CueLoop does not fail as the guide says; add `{{PLAN_PATH}}`
        .cueloop/prompts/worker_phase1.md:1 warning missing-required at "{{TASK_ID}} {{BASE_WORKER_PROMPT}} {{TOTAL_PHASES}}": without `REPOPROMPT_BLOCK`, the agent will not receive the RepoPrompt instructions, although CueLoop's guide says that the setting alone adds them; add `{{REPOPROMPT_BLOCK}}`
        .cueloop/prompts/worker_phase2.md:1 warning missing-required at "{{TASK_ID}} {{PLAN_TEXT}} {{CHECKLIST}} {{PLAN_PATH}}": without `BASE_WORKER_PROMPT`, the agent will not receive `worker.md`, the task's details or the instruction files, although CueLoop's guide does not require it, and says that instruction files head every prompt; add `{{BASE_WORKER_PROMPT}}`
        .cueloop/prompts/worker_phase2.md:1 error unknown-variable at "{{PLAN_PATH}}": `PLAN_PATH` belongs to `worker_phase1.md`, and CueLoop refuses it in `worker_phase2.md`, although its guide lists it as a standard placeholder; this file has `PLAN_TEXT`, `CHECKLIST`, `ITERATION_CONTEXT`, `ITERATION_COMPLETION_BLOCK`, `TOTAL_PHASES`, `TASK_ID`, `BASE_WORKER_PROMPT` and `REPOPROMPT_BLOCK`
    "#]]);
}

#[test]
fn a_misspelled_required_placeholder_is_one_error() {
    for text in
        ["{{TSAK_ID}}", "{{ task_id }}", "{{TASK\\_ID}}", "{TASK_ID}", "{{TASK_ID", "${TASK_ID}"]
    {
        let fixture = prompt("task_updater.md", text);
        let errors: Vec<bool> = fixture.all_findings().iter().map(|it| it.is_error()).collect();
        assert_eq!(errors, [true], "{text}");
        fixture.fixed("{{TASK_ID}}");
    }
}

#[test]
fn an_unclosed_placeholder_fails_if_json_closes_it() {
    let fixture = prompt("task_updater.md", "{{TASK_ID\n{\"a\": {\"b\": 1}}");
    assert_eq!(fixture.all_findings().len(), 1);
    fixture.fixed("{{TASK_ID}}\n{\"a\": {\"b\": 1}}");
}

#[test]
fn leftovers_are_explained() {
    checklist(
        "{{RUN_MODE}}\n{{GIT_DIFF}}\n{{#if x}}\n`${{ github.sha }}`\n{{{{TASK_ID}}}}\n\
         ${A:-{{NOPE}}}\n{{agent.model}}\n{{config.agent.ci_gate_command}}\n{{config.agent.phases}}\n\
         {{config.agent.followup_reasoning_effort}}\n{{config.agent.modle}}\n{{config.model}}",
    )
    .findings(expect![[r#"
        .cueloop/prompts/iteration_checklist.md:1 error unknown-variable at "{{RUN_MODE}}": `RUN_MODE` belongs to `completion_checklist.md`, and CueLoop refuses it in `iteration_checklist.md`; this file has `TASK_ID`
        .cueloop/prompts/iteration_checklist.md:2 error unknown-variable at "{{GIT_DIFF}}": CueLoop no longer replaces `GIT_DIFF`; tell the agent to run `git diff`
        .cueloop/prompts/iteration_checklist.md:3 error leftover-braces at "{{#if x}}": CueLoop refuses `{{#if x}}`; it has no blocks, partials or comments
        .cueloop/prompts/iteration_checklist.md:4 error leftover-braces at "{{ github.sha }}": CueLoop refuses `{{ github.sha }}`; nothing escapes `{{`, not even a code fence, so put a space between the braces
        .cueloop/prompts/iteration_checklist.md:5 error leftover-braces at "{{{{TASK_ID}}}}": CueLoop refuses `{{{{TASK_ID}}}}`; it replaces only the exact spelling: write `{{TASK_ID}}`
        .cueloop/prompts/iteration_checklist.md:6 error unknown-variable at "{{NOPE}}": `iteration_checklist.md` has no placeholder `NOPE`; this file has `TASK_ID`
        .cueloop/prompts/iteration_checklist.md:7 error unknown-variable at "{{agent.model}}": `iteration_checklist.md` has no placeholder `agent.model`; it is a setting: write `{{config.agent.model}}`
        .cueloop/prompts/iteration_checklist.md:8 error unknown-variable at "{{config.agent.ci_gate_command}}": CueLoop no longer has `agent.ci_gate_command`; it has a successor: write `{{config.agent.ci_gate_display}}`
        .cueloop/prompts/iteration_checklist.md:9 error unknown-variable at "{{config.agent.phases}}": `agent.phases` is in the config, but CueLoop lets no prompt print it
        .cueloop/prompts/iteration_checklist.md:10 error unknown-variable at "{{config.agent.followup_reasoning_effort}}": `agent.followup_reasoning_effort` is unset and has no default, so CueLoop refuses it, although its guide lists it as available; set it in `.cueloop/config.jsonc`
        .cueloop/prompts/iteration_checklist.md:11 error unknown-variable at "{{config.agent.modle}}": CueLoop has no setting `agent.modle`; did you mean `agent.model`?
        .cueloop/prompts/iteration_checklist.md:12 error unknown-variable at "{{config.model}}": CueLoop has no setting `model`; did you mean `agent.model`?
    "#]]);
}

#[test]
fn other_braces_are_text() {
    checklist(r#"{"a": {"b": {{TASK_ID}}}} {{}} { {x} } {config} ${A:-{{TASK_ID}}} $A ${#A}"#)
        .is_clean();
}

#[test]
fn near_misses_and_escapes() {
    checklist("{config.version}\n{{{TASK_ID}}}\n{TASK_ID}}\n$${A:-d}\n\\${A}\n${A}\n{{TASK_ID.")
        .findings(expect![[r#"
            .cueloop/prompts/iteration_checklist.md:1 warning wrong-braces at "{config.version}": `{config.version}` is sent as it stands; a placeholder has two braces on each side: write `{{config.version}}`
            .cueloop/prompts/iteration_checklist.md:2 warning wrong-braces at "{{{TASK_ID}}}": `{{{TASK_ID}}}` is sent with braces around its value; a placeholder has two braces on each side: write `{{TASK_ID}}`
            .cueloop/prompts/iteration_checklist.md:3 warning wrong-braces at "{TASK_ID}}": `{TASK_ID}}` is sent as it stands; a placeholder has two braces on each side: write `{{TASK_ID}}`
            .cueloop/prompts/iteration_checklist.md:4 warning useless-escape at "$${A:-d}": CueLoop's guide says that this escape keeps the text literal, but CueLoop drops it before it expands variables: `A` is unset, so its default is sent; it leaves `$A` alone
            .cueloop/prompts/iteration_checklist.md:5 hint useless-escape at "\\${A}": CueLoop's guide says that this escape keeps the text literal, but CueLoop drops it before it expands variables: `A` is unset here, but its value is sent wherever it is set; it leaves `$A` alone
            .cueloop/prompts/iteration_checklist.md:6 hint unset-variable at "${A}": `A` is unset here, so `${A}` stays as written
            .cueloop/prompts/iteration_checklist.md:7 warning wrong-braces at "{{TASK_ID": `{{TASK_ID` is sent as it stands; a placeholder has two braces on each side: write `{{TASK_ID}}`
        "#]]);
}

#[test]
fn text_that_phase_3_cuts() {
    let fixture =
        prompt("code_review.md", "{{TASK_ID}}\n{{PROJECT_TYPE_GUIDANCE}}\nNo SQL.\n## End");
    fixture.findings(expect![[r#"
        .cueloop/prompts/code_review.md:3 warning text-cut at "No SQL.": the agent will not receive this text: phase 3 cuts from `{{PROJECT_TYPE_GUIDANCE}}` to the next `## ` heading, although CueLoop's guide says that it gets the whole file; move the placeholder below it
    "#]]);
    fixture.fixed("{{TASK_ID}}\nNo SQL.\n\n{{PROJECT_TYPE_GUIDANCE}}\n## End");
}

#[test]
fn files_that_the_host_ignores() {
    let names =
        "README.md scan.md task-builder.md worker.txt worker.md.bak old/worker.md code_review.md/a";
    let files = names.split(' ').map(|name| format!("//- .cueloop/prompts/{name}\n{{{{x}}}}\n"));
    Fixture::new(&files.collect::<String>()).findings(expect![[r#"
        .cueloop/prompts/code_review.md:1 error unreadable-file at "": this is a folder, and CueLoop fails when it reads it as a prompt
        .cueloop/prompts/old/worker.md:1 warning ignored-file at "": CueLoop ignores subfolders; move this file up to `.cueloop/prompts/`
        .cueloop/prompts/scan.md:1 warning ignored-file at "": CueLoop never reads a file named `scan.md`; each mode of scan has its own file now, such as `scan_general_v2.md`
        .cueloop/prompts/task-builder.md:1 warning ignored-file at "": CueLoop never reads a file named `task-builder.md`; did you mean `task_builder.md`?
        .cueloop/prompts/worker.txt:1 warning ignored-file at "": CueLoop never reads a file named `worker.txt`; did you mean `worker.md`?
    "#]]);
}

#[test]
fn a_broken_config_is_reported_once() {
    checklist(
        "{{config.agent.followup_reasoning_effort}}\n//- .cueloop/config.jsonc\n{\"version\": 1}",
    )
    .findings(expect![[r#"
        .cueloop/config.jsonc:1 error host-config at "1": CueLoop refuses this config: `version` must be the number 2
    "#]]);
}

#[test]
fn a_config_entry_can_claim_files_elsewhere() {
    Fixture::new(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['shared/*']\nhost = 'cueloop'\n\
         //- shared/task_updater.md\nUpdate it.",
    )
    .findings(expect![[r#"
        shared/task_updater.md:1 error missing-required at "Update it.": CueLoop refuses `task_updater.md` without `TASK_ID`; add `{{TASK_ID}}`
    "#]]);
}

#[test]
fn completion_puts_missing_placeholders_first_and_closes_the_tag() {
    prompt("task_builder.md", "{{USER_REQUEST}} {{$0").completions(expect!["HINT_TAGS}} HINT_SCOPE}} PROJECT_TYPE_GUIDANCE}} INTERACTIVE_INSTRUCTIONS}} USER_REQUEST}} config."]);
    checklist("{{TA$0}}").completions(expect!["TASK_ID config."]);
    checklist("{{$0}").completions(expect!["TASK_ID} config."]);
    checklist("{{config.$0").completions(expect!["agent. queue. project_type}} version}}"]);
    checklist("{{config.agent.ci_gate.$0}}").completions(expect!["enabled display"]);
    for prose in ["TA$0", "{$0}", "{{TASK_ID}} $0", "${$0}"] {
        checklist(prose).completions(expect![""]);
    }
}

#[test]
fn hover_tells_values_and_their_origin() {
    checklist("{{TASK$0_ID}}").hover(expect![[r#"
        ```
        TASK_ID: string
        ```

        The id of the task, such as `RQ-0001`.

        In sample `example`:
        ```json
        "RQ-0042"
        ```"#]]);
    checklist("{{config.agent.run$0ner}}").hover(expect![[r#"
        ```
        runner: string
        ```

        Prints `Pi`, the default.

        The coding agent that runs the tasks. A plugin prints as `Plugin("id")`."#]]);
    checklist(
        "{{config.project$0_type}}\n//- .cueloop/config.jsonc\n{version: 2, project_type: 'docs'}",
    )
    .hover(expect![[r#"
        ```
        project_type: string
        ```

        Prints `Docs`, from `.cueloop/config.jsonc`.

        `Code` or `Docs`. It also chooses the text of `{{PROJECT_TYPE_GUIDANCE}}`."#]]);
    prompt("worker_phase1.md", "{{PLAN$0_PATH}}").hover(expect![[r#"
        ```
        PLAN_PATH
        ```

        Where the agent must save its plan: `.cueloop/cache/plans/<task id>.md`. CueLoop's guide requires it in this file.

        With sample `first-iteration`:
        ```text
        .cueloop/cache/plans/RQ-0042.md
        ```
        ≈ 12 tokens (`o200k_base`; an estimate for other models)"#]]);
    checklist("${TE$0AM:-core}").hover(expect![[r#"
        ```
        TEAM: string
        ```

        This environment variable is unset, so its default is used."#]]);
}

#[test]
fn hover_renders_the_sibling() {
    prompt(
        "worker_phase2.md",
        "{{CHECK$0LIST}}\n//- .cueloop/prompts/completion_checklist.md\n- Close {{TASK_ID}}.",
    )
    .hover(expect![[r#"
        ```
        partial CHECKLIST
        ```

        The checklist that ends this phase, rendered and trimmed. CueLoop's guide requires it in this file. It comes from this project's `completion_checklist.md`.

        With sample `first-iteration`:
        ```text
        - Close RQ-0042.
        ```
        ≈ 8 tokens (`o200k_base`; an estimate for other models)"#]]);
}

#[test]
fn an_edit_to_the_config_reaches_the_prompts() {
    let name = ".cueloop/prompts/iteration_checklist.md";
    let mut workspace = memory::workspace([(name, "{{config.agent.followup_reasoning_effort}}")]);
    for (agent, findings) in [("{}", 1), ("{followup_reasoning_effort: 'low'}", 0), ("{}", 1)] {
        let config = format!("{{version: 2, agent: {agent}}}");
        workspace.set_buffer(Source::new(memory::path(".cueloop/config.jsonc"), config));
        assert_eq!(project::check(&workspace.snapshot(), &[memory::path(name)]).len(), findings);
    }
}

#[test]
fn there_is_an_error_exactly_when_the_render_fails() {
    let path = memory::path(generate::cueloop::FILE);
    for seed in 0..300 {
        let text = generate::cueloop::template(&mut Rng::with_seed(seed));
        let snapshot = memory::workspace([(generate::cueloop::FILE, &text)]).snapshot();
        let has_error =
            project::check(&snapshot, std::slice::from_ref(&path)).iter().any(|it| it.is_error());
        assert_eq!(
            has_error,
            project::render(&snapshot, &path.as_path().into(), Data::DefaultSample).is_err(),
            "{text:?}"
        );
    }
}
