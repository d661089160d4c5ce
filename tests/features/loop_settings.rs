//! The keys and values of `loop.yaml`.

use expect_test::expect;

use crate::fixture::{Fixture, show};

const REPO: &str = "repo: {url: 'git@github.com:acme/shop.git'}";
const SOURCES: &str = "sources: [{type: github}]";

/// A file with `text`, and with a valid `repo` and `sources` unless `text` starts with them.
fn settings(text: &str) -> Fixture {
    let is_given = |line: &&str| text.lines().any(|it| it.get(..5) == line.get(..5));
    let rest: Vec<&str> = [REPO, SOURCES].into_iter().filter(|it| !is_given(it)).collect();
    Fixture::new(&format!("//- loop.yaml\n{text}\n{}", rest.join("\n")))
}

fn findings(texts: &[&str]) -> String {
    let one = |text: &&str| {
        let shown = show(&settings(text).all_findings());
        assert!(!shown.is_empty(), "{text}");
        shown.replace("loop.yaml:", "").replace(" host-config", "")
    };
    texts.iter().map(one).collect()
}

#[test]
fn all_that_loop_accepts_is_clean() {
    for text in [
        "name: 5\nprompts:\nsteps: {setup: [], verify: ~}\nbudget: Null",
        "pr: {draft: yes, link_issue: 'off', commit_uncommitted: True, labels: [1, true, ~]}",
        "agent: {max_turns: 1_000, attempts: 2.0, timeout: 1w2d1h30m, env: {A: 1}, runner: ''}",
        "agent: {runner: codex, permission_mode: any, args: ['--in={prompt_file}'], session_id: 'json:id'}",
        "agent: {runner: custom, command: x, args: [y]}",
        "agent: {sandbox: {runtime: none, image: x}}",
        "repo: {url: 'https://gitlab.example/a/b', workdir: clone, fork: me/b}\nsources: [{type: gitlab}]\n\
         agent: {sandbox: {image: x, mounts: ['a:/b:ro']}}",
        "retention: {workdirs: 0}\nbudget: {run_cost: 0.5, run_time: 1.5h}",
        "workflow: {gates: [before-pr], merge: when-green, poll_interval: ' 60s '}",
        "sources: [{type: jira, url: u, jql: j, comments: all, transitions: {done: Done}}]",
        "shared: &shared {timeout: 5m}\nx-team: a\nsteps: {setup: [{<<: *shared, run: make}]}",
    ] {
        assert_eq!(show(&settings(text).all_findings()), "", "{text}");
    }
}

#[test]
fn an_unknown_key_is_a_warning_at_any_depth() {
    expect![[r#"
        1 warning at "promts": loop ignores `promts`; did you mean `prompts`?
        1 warning at "self_review": loop ignores `self_review`; loop reads it as `prompts.self_review` or `workflow.self_review`
        1 warning at "coments": loop ignores `sources[].coments`; did you mean `comments`?
        1 warning at "imgae": loop ignores `agent.sandbox.imgae`; did you mean `image`?
        1 warning at "timout": loop ignores `steps.setup[].timout`; did you mean `timeout`?
        1 warning at "logs": loop ignores `retention.logs`; there is only `workdirs`
    "#]].assert_eq(&findings(&[
        "promts: {}",
        "self_review: true",
        "sources: [{type: github, coments: all}]",
        "agent: {sandbox: {imgae: x}}",
        "steps: {setup: [{run: x, timout: 1m}]}",
        "retention: {logs: 1d}",
    ]));
}

#[test]
fn a_value_of_the_wrong_shape_is_an_error() {
    expect![[r#"
        1 error at "everyone": loop needs `all`, `writers` or `none` as `sources[].comments`, not `everyone`
        1 error at "gihub": loop does not start with `gihub` as `sources[].type`; did you mean `github`?
        1 error at "{type: github}": loop needs a list as `sources`, not an object
        1 error at "https://github.com/acme/shop": loop needs keys with values as `repo`, not `https://github.com/acme/shop`
        1 error at "[a.md]": loop needs text as `prompts.ci`, not a list
        1 error at "'true'": loop needs `true` or `false` as `pr.draft`, not `'true'`
        1 error at "bug": loop needs a list as `pr.labels`, not `bug`
        1 error at "45": loop needs a duration with its unit, such as `45m`, `1h30m` or `2d` as `agent.timeout`, not `45`
        1 error at "'3'": loop needs a number as `agent.max_turns`, not `'3'`
        1 error at "[1]": loop needs text as `agent.env.A`, not a list
        1 error at "1h2d": loop needs a duration with its unit, such as `45m`, `1h30m` or `2d` as `workflow.poll_interval`, not `1h2d`
        1 error at "before_pr": loop does not start with `before_pr` as `workflow.gates[]`; did you mean `before-pr`?
        1 error at "-1": loop needs a number that is not negative as `budget.run_cost`, not `-1`
        1 error at "-1h": loop needs `0` or a positive duration with its unit, such as `45m` or `2d` as `budget.run_time`, not `-1h`
        2 error at "0d": loop needs `0` or a positive duration with its unit, such as `45m` or `2d` as `retention.workdirs`, not `0d`
        1 error at "make": loop needs keys with values as `steps.setup[]`, not `make`
        2 error at "name": this is not valid YAML: the key `name` is repeated
    "#]].assert_eq(&findings(&[
        "sources: [{type: github, comments: everyone}]",
        "sources: [{type: gihub}]",
        "sources: {type: github}",
        "repo: https://github.com/acme/shop",
        "prompts: {ci: [a.md]}",
        "pr: {draft: 'true', labels: bug}",
        "agent: {timeout: 45, max_turns: '3', env: {A: [1]}}",
        "workflow: {poll_interval: 1h2d, gates: [before_pr]}",
        "budget: {run_cost: -1, run_time: -1h}\nretention: {workdirs: 0d}",
        "steps: {setup: [make]}",
        "name: a\nname: b",
    ]));
}

#[test]
fn settings_must_fit_together() {
    expect![[r#"
        1 error at "repo": loop does not start without `repo.url`
        1 hint at "url": loop cannot tell the code host from this address, so set `repo.github` or `repo.gitlab` before you run it
        1 error at "gitlab": loop does not start with both `repo.github` and `repo.gitlab`
        1 error at "fork": loop does not start unless `repo.fork` is `OWNER/NAME`
        1 error at "fork": loop does not start with this `repo.url` and a fork, but no `repo.push_url`
        1 error at "sources": loop does not start without an entry in `sources`
        1 error at "{name: a}": loop does not start with a source that has no `type`
        1 error at "type": loop does not start with two sources named `github`; give each its own `name`
        1 error at "type": loop does not start unless this `jira` source has `url` and `jql`
        1 error at "comments": loop does not start with `comments: writers` on a `jira` source; use `all` or `none`
        1 error at "type": loop does not start unless this `gitlab` source has `repo` and `url`
        1 error at "runner": loop does not start with a `custom` runner that lacks `agent.command` or `agent.args`
        1 error at "session_id": loop does not start unless `agent.session_id` is `uuid`, `none`, `run:ARGUMENTS` or `json:KEY`
        1 error at "acceptedits": loop does not start with `acceptedits` as `agent.permission_mode`; did you mean `acceptEdits`?
        1 error at "prompt_via": loop does not start unless `agent.args` has `{prompt}` or `{prompt_file}`, or `prompt_via` is `stdin`
        1 error at "args": loop does not start unless `agent.args` has `{prompt}` or `{prompt_file}`, or `prompt_via` is `stdin`
        1 error at "sandbox": loop does not start with a sandbox that has no `image`
        1 error at "sandbox": loop does not start with a sandbox, unless `repo.workdir` is `clone`
        1 error at "cache": loop does not start unless a mount is `OUTSIDE:INSIDE`
        1 error at "{name: a}": loop does not start unless a step has exactly one of `run`, `script` and `agent`
        1 error at "script": loop does not start unless a step has exactly one of `run`, `script` and `agent`
    "#]].assert_eq(&findings(&[
        "repo: {base: main}",
        "repo: {url: 'https://example.com/a/b'}",
        "repo: {url: x, github: a/b, gitlab: a/b, fork: me}",
        "sources: []",
        "sources: [{name: a}, {type: github}, {type: github}]",
        "sources: [{type: jira, comments: writers}, {type: gitlab}]",
        "agent: {runner: custom, session_id: 'run:'}",
        "agent: {permission_mode: acceptedits, prompt_via: args}",
        "agent: {runner: codex, args: [exec]}",
        "agent: {sandbox: {runtime: podman, mounts: [cache]}}",
        "steps: {merged: [{name: a}, {run: a, script: b}]}",
    ]));
}

#[test]
fn a_misspelled_section_does_not_hide_the_file() {
    let fixture = Fixture::new(&format!("//- loop.yaml\n{REPO}\nsource: []\npr: {{title: T}}"));
    fixture.findings(expect![[r#"
        loop.yaml:1 error host-config at "": loop does not start without an entry in `sources`
        loop.yaml:2 warning host-config at "source": loop ignores `source`; did you mean `sources`?
    "#]]);
}
