//! CueLoop's own `config.jsonc`, and the files that it names.

use expect_test::{Expect, expect};

use crate::fixture::{Fixture, show};
use crate::memory;

const PROMPT: &str = "//- .cueloop/prompts/task_updater.md\nUpdate {{TASK_ID}}.";

/// `config` may go on with further files.
fn project(config: &str) -> Fixture {
    Fixture::new(&format!("{PROMPT}\n//- .cueloop/config.jsonc\n{config}"))
}

#[track_caller]
fn check(config: &str, expected: Expect) {
    let shown = show(&project(config).all_findings());
    let shown = shown.replace(".cueloop/config.jsonc:", "").replace(" host-config", "");
    expected.assert_eq(&shown.replace("CueLoop refuses this config: ", ""));
}

#[test]
fn a_config_that_uses_every_kind_of_value_is_clean() {
    project(
        "{version: 2, project_type: 'docs', profiles: {fast: {phases: 1, runner: 'acme.runner'}},
        queue: {id_prefix: 'T', file: null, aging_thresholds: {warning_days: 20}},
        agent: {
          reasoning_effort: 'xhigh', cursor_bin: '', instruction_files: ['AGENTS.md'],
          cursor: {model_params: {fast: true, depth: 'high'}, setting_sources: ['team']},
          runner_cli: {defaults: {sandbox: 'disabled'}, runners: {mine: {verbosity: 'quiet'}}},
          phase_overrides: {phase1: {model: 'big'}, phase2: null},
          ci_gate: {enabled: true, argv: ['bash', 'ci.sh']}, notification: [],
          webhook: {enabled: true, url: 'https://example.com:8443/a', events: ['*']},
          runner_retry: {multiplier: 2, jitter_ratio: 0.2},
        },
        parallel: {workers: 2, push_backoff_ms: [1], ignored_file_allowlist: ['./local/*.json']},
        loop: {wait_when_empty: true}, plugins: {plugins: {a: {enabled: true, config: {b: [1]}}}}}
//- AGENTS.md\nBe kind.",
    )
    .is_clean();
}

#[test]
fn unknown_keys_at_any_depth() {
    check(
        "{runner: 'pi',
        agent: {\"repoprompt_tool_injecton\": true, ci_gate_command: 'make',
          phase_overrides: {phase4: {}}, runner_cli: {runners: {codex: {sandbx: 'enabled'}}}},
        profiles: {fast: {modle: 'a'}}, plugins: {acme: {}}}",
        expect![[r#"
            1 error at "runner": `runner` is not one of its keys; it belongs in `agent`
            2 error at "\"repoprompt_tool_injecton\"": `agent` has no key `repoprompt_tool_injecton`; did you mean `repoprompt_tool_injection`?
            2 error at "ci_gate_command": `agent` has no key `ci_gate_command`; the setting is now in `ci_gate`
            3 error at "phase4": `agent.phase_overrides` has no key `phase4`; did you mean `phase1`?
            3 error at "sandbx": `agent.runner_cli.runners.codex` has no key `sandbx`; did you mean `sandbox`?
            4 error at "modle": `profiles.fast` has no key `modle`; did you mean `model`?
            4 error at "acme": `plugins` has no key `acme`; there is only `plugins`
        "#]],
    );
    project("{agent: {'modle': 'a'}}").fixed("{agent: {'model': 'a'}}");
}

#[test]
fn values_of_the_wrong_type_or_out_of_bounds() {
    check(
        "{project_type: 'Docs', loop: null, queue: {id_width: 0, id_prefix: ' '},
        agent: {phases: 4, iterations: 1.5, reasoning_effort: 'max', repoprompt_plan_required: 'true',
          instruction_files: 'AGENTS.md', ci_gate: ['make', 'ci'], webhook: {events: ['task_done', null]}},
        parallel: {workers: 1}, profiles: []}",
        expect![[r#"
            1 error at "'Docs'": `project_type` cannot be `Docs`; did you mean `docs`?
            1 error at "null": `loop` must be an object
            1 error at "0": `queue.id_width` must be a whole number from 1 to 255
            1 error at "' '": `queue.id_prefix` must be a string that is not blank
            2 error at "4": `agent.phases` must be a whole number from 1 to 3
            2 error at "1.5": `agent.iterations` must be a whole number from 1 to 255
            2 error at "'max'": `agent.reasoning_effort` cannot be `max`; there are `low`, `medium`, `high` and `xhigh`
            2 error at "'true'": `agent.repoprompt_plan_required` must be `true` or `false`
            3 error at "'AGENTS.md'": `agent.instruction_files` must be a list
            3 error at "['make', 'ci']": `agent.ci_gate` must be an object
            3 error at "'task_done'": `agent.webhook.events[0]` cannot be `task_done`; there are `task_created`, `task_started`, `task_completed`, `task_failed`, `task_status_changed`, `loop_started`, `loop_stopped`, `phase_started`, `phase_completed`, `queue_unblocked` and `*`
            3 error at "null": `agent.webhook.events[1]` must be one of `task_created`, `task_started`, `task_completed`, `task_failed`, `task_status_changed`, `loop_started`, `loop_stopped`, `phase_started`, `phase_completed`, `queue_unblocked`, `*`
            4 error at "1": `parallel.workers` must be a whole number from 2 to 255
            4 error at "[]": `profiles` must be an object
        "#]],
    );
}

#[test]
fn settings_that_do_not_go_together() {
    check(
        "{queue: {aging_thresholds: {warning_days: 9, rotten_days: 9}},
        parallel: {workspace_root: '../work', ignored_file_allowlist: ['target/a']},
        agent: {ci_gate: {enabled: true, argv: ['/bin/sh', '-c', 'make']}, webhook: {enabled: true}},
        profiles: {safe: {}, a: {ci_gate: {enabled: true}},
          b: {webhook: {enabled: true, url: 'http://example.com'}},
          c: {webhook: {enabled: true, url: 'https://me@[::1]:80/'}}}}",
        expect![[r#"
            1 error at "aging_thresholds": `queue.aging_thresholds` must have `warning_days` < `stale_days` < `rotten_days`
            2 error at "workspace_root": `parallel.workspace_root` must have no `..` in it
            2 error at "ignored_file_allowlist": `parallel.ignored_file_allowlist` cannot name `target/a`, which is in a folder of builds or caches
            3 error at "argv": `agent.ci_gate.argv` must not hand a command to a shell; run the program itself, or a script file
            3 error at "enabled": `agent.webhook.enabled` needs `url` beside it
            4 error at "safe": `profiles.safe` is the name of a built-in profile; choose another
            4 error at "enabled": `profiles.a.ci_gate.enabled` needs `argv` beside it, since a profile has no default
            5 error at "url": `profiles.b.webhook.url` must use `https://`, unless `allow_insecure_http` is on
            6 error at "url": `profiles.c.webhook.url` must not be a local address, unless `allow_private_targets` is on
        "#]],
    );
}

#[test]
fn bounds_apply_to_the_merged_settings_and_types_to_each_file() {
    let causes = |global: &str| {
        let config = "{agent: {phases: 2, webhook: {enabled: true}}}";
        let prompt = ".cueloop/prompts/iteration_checklist.md";
        let files =
            [(prompt, ""), (".cueloop/config.jsonc", config), ("cueloop/config.jsonc", global)];
        let root = memory::path("");
        let env = [("XDG_CONFIG_HOME", root.to_str().unwrap())];
        show(&project::check(
            &memory::workspace_with_env(files, &env).snapshot(),
            &[memory::path(prompt)],
        ))
    };
    assert_eq!(causes("{agent: {phases: 9, webhook: {url: 'https://example.com'}}}"), "");
    expect![[r#"
        cueloop/config.jsonc:1 error host-config at "'two'": CueLoop refuses this config: `agent.phases` must be a whole number from 1 to 3
    "#]].assert_eq(&causes("{agent: {phases: 'two'}}"));
}

#[test]
fn instruction_files_that_the_host_cannot_use() {
    let large = "a".repeat((128 << 10) + 1);
    check(
        &format!(
            "{{agent: {{instruction_files: ['nope.md', 'blank.md', 'docs', 'docs/large.md', '~/mine.md', '.env']}},
            profiles: {{fast: {{instruction_files: ['gone.md']}}}}}}
//- blank.md\n \n//- docs/large.md\n{large}\n//- .env\n"
        ),
        expect![[r#"
            1 error at "'nope.md'": CueLoop refuses the instruction file 'nope.md': it does not exist; a path starts from the folder that holds `.cueloop/`
            1 error at "'blank.md'": CueLoop refuses the instruction file 'blank.md': it is blank
            1 error at "'docs'": CueLoop refuses the instruction file 'docs': it is a folder
            1 error at "'docs/large.md'": CueLoop refuses the instruction file 'docs/large.md': it is over the host's limit of 128 KiB
            1 hint at "'~/mine.md'": CueLoop refuses the instruction file '~/mine.md': it does not exist on this machine
            2 warning at "'gone.md'": with the profile `fast`, CueLoop refuses the instruction file 'gone.md': it does not exist; a path starts from the folder that holds `.cueloop/`
        "#]],
    );
}
