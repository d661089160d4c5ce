use expect_test::expect;
use fastrand::Rng;
use prompt_lsp_analysis::{Data, Source};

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
    prompt("task_builder.md", "{{USER_REQUEST}} {{HINT_TAGS}}").findings(expect![""]);
    let fixture = prompt("worker_phase2.md", "{{TASK_ID}} {{BASE_WORKER_PROMPT}} {{CHECKLIST}}");
    fixture.findings(expect![""]);
    fixture.fixed("{{TASK_ID}} {{BASE_WORKER_PROMPT}} {{CHECKLIST}}\n{{PLAN_TEXT}}");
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
fn leftovers_are_explained() {
    checklist(
        "{{RUN_MODE}}\n{{GIT_DIFF}}\n{{#if x}}\n`${{ github.sha }}`\n{{{{TASK_ID}}}}\n\
         ${A:-{{NOPE}}}\n{{agent.model}}\n{{config.agent.ci_gate_command}}\n{{config.agent.phases}}\n\
         {{config.agent.followup_reasoning_effort}}\n{{config.agent.modle}}\n{{config.model}}",
    )
    .findings(expect![""]);
}

#[test]
fn other_braces_are_text() {
    checklist(r#"{"a": {"b": {{TASK_ID}}}} {{}} { {x} } {config} ${A:-{{TASK_ID}}} $A ${#A}"#)
        .is_clean();
}

#[test]
fn near_misses_and_escapes() {
    checklist("{config.version}\n{{{TASK_ID}}}\n{TASK_ID}}\n$${A:-d}\n\\${A}\n${A}\n{{TASK_ID.")
        .findings(expect![""]);
}

#[test]
fn text_that_phase_3_cuts() {
    let fixture =
        prompt("code_review.md", "{{TASK_ID}}\n{{PROJECT_TYPE_GUIDANCE}}\nNo SQL.\n## End");
    fixture.findings(expect![""]);
    fixture.fixed("{{TASK_ID}}\nNo SQL.\n\n{{PROJECT_TYPE_GUIDANCE}}\n## End");
}

#[test]
fn files_that_the_host_ignores() {
    let names =
        "README.md scan.md task-builder.md worker.txt worker.md.bak old/worker.md code_review.md/a";
    let files = names.split(' ').map(|name| format!("//- .cueloop/prompts/{name}\n{{{{x}}}}\n"));
    Fixture::new(&files.collect::<String>()).findings(expect![""]);
}

#[test]
fn a_broken_config_is_reported_once() {
    checklist(
        "{{config.agent.followup_reasoning_effort}}\n//- .cueloop/config.jsonc\n{\"version\": 1}",
    )
    .findings(expect![""]);
}

#[test]
fn a_config_entry_can_claim_files_elsewhere() {
    Fixture::new(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['shared/*']\nhost = 'cueloop'\n\
         //- shared/task_updater.md\nUpdate it.",
    )
    .findings(expect![""]);
}

#[test]
fn completion_puts_missing_placeholders_first_and_closes_the_tag() {
    prompt("task_builder.md", "{{USER_REQUEST}} {{$0").completions(expect![""]);
    checklist("{{TA$0}}").completions(expect!["TASK_ID config"]);
    checklist("{{$0}").completions(expect!["TASK_ID} config"]);
    checklist("{{config.$0").completions(expect!["agent queue project_type}} version}}"]);
    checklist("{{config.agent.ci_gate.$0}}").completions(expect!["enabled display"]);
    for prose in ["TA$0", "{$0}", "{{TASK_ID}} $0", "${$0}"] {
        checklist(prose).completions(expect![""]);
    }
}

#[test]
fn hover_tells_values_and_their_origin() {
    checklist("{{TASK$0_ID}}").hover(expect![""]);
    checklist("{{config.agent.run$0ner}}").hover(expect![""]);
    checklist(
        "{{config.project$0_type}}\n//- .cueloop/config.jsonc\n{version: 2, project_type: 'docs'}",
    )
    .hover(expect![""]);
    checklist("${TE$0AM:-core}").hover(expect![""]);
}

#[test]
fn hover_renders_the_sibling() {
    prompt(
        "worker_phase2.md",
        "{{CHECK$0LIST}}\n//- .cueloop/prompts/completion_checklist.md\n- Close {{TASK_ID}}.",
    )
    .hover(expect![""]);
}

#[test]
fn an_edit_to_the_config_reaches_the_prompts() {
    let name = ".cueloop/prompts/iteration_checklist.md";
    let mut workspace = memory::workspace([(name, "{{config.agent.followup_reasoning_effort}}")]);
    for (agent, findings) in [("{}", 1), ("{followup_reasoning_effort: 'low'}", 0), ("{}", 1)] {
        let config = format!("{{version: 2, agent: {agent}}}");
        workspace.set_buffer(Source::new(memory::path(".cueloop/config.jsonc"), config));
        assert_eq!(workspace.snapshot().check(&[memory::path(name)]).len(), findings);
    }
}

#[test]
fn there_is_an_error_exactly_when_the_render_fails() {
    let path = memory::path(generate::cueloop::FILE);
    for seed in 0..1000 {
        let text = generate::cueloop::template(&mut Rng::with_seed(seed));
        let snapshot = memory::workspace([(generate::cueloop::FILE, &text)]).snapshot();
        let has_error = snapshot.check(std::slice::from_ref(&path)).iter().any(|it| it.is_error());
        assert_eq!(has_error, snapshot.render(&path, Data::DefaultSample).is_err(), "{text:?}");
    }
}
