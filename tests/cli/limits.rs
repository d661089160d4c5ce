//! Input at each limit, in every syntax and host.

use crate::project::{Outcome, Project};

const NESTING: &str = "nesting limit of 200 levels";
const DEPTH: &str = "limit of 100 levels";
const OUTPUT: &str = "output limit of 16 MiB";
const STEPS: &str = "limit of 2000000 steps";
const PARSE_STEPS: &str = "limit of 1000000 steps";

/// How an engine spells each form. `_` stands for what is inside.
struct Engine {
    /// Its line in the config.
    choice: &'static str,
    value: &'static str,
    condition: &'static str,
    each: &'static str,
    /// A tag, and the parentheses that can repeat in it.
    parentheses: [&'static str; 2],
    call: &'static str,
}

const HANDLEBARS: Engine = Engine {
    choice: "syntax = 'handlebars'",
    value: "{{_}}",
    condition: "{{#if true}}_{{/if}}",
    each: "{{#each @root.list}}_{{/each}}",
    parentheses: ["{{lookup _ 0}}", "(lookup _ 0)"],
    call: "{{> _}}",
};
const GO: Engine = Engine {
    choice: "syntax = 'go'",
    value: "{{._}}",
    condition: "{{if true}}_{{end}}",
    each: "{{range $.list}}_{{end}}",
    parentheses: ["{{_}}", "(_)"],
    call: "{{template \"_\" .}}",
};
const JINJA: Engine = Engine {
    choice: "syntax = 'jinja'",
    value: "{{_}}",
    condition: "{% if true %}_{% endif %}",
    each: "{% for item in list %}_{% endfor %}",
    parentheses: ["{{ _ }}", "(_)"],
    call: "{% include '_.t' %}",
};
const SYNTAXES: [Engine; 4] =
    [HANDLEBARS, Engine { choice: "syntax = 'handlebars-rust'", ..HANDLEBARS }, GO, JINJA];
const HOSTS: [Engine; 3] = [
    Engine { choice: "host = 'loop-handlebars'", ..HANDLEBARS },
    Engine { choice: "host = 'dotprompt'", ..HANDLEBARS },
    Engine { choice: "host = 'loop-go'", ..GO },
];
const PLAIN: Engine = Engine { choice: "syntax = 'plain'", ..HANDLEBARS };

impl Engine {
    /// `settings` are further lines of the entry.
    fn project(&self, settings: &str, text: &str) -> Project {
        let config = format!("[[templates]]\nfiles = ['*.t']\n{}\n{settings}", self.choice);
        let data = format!("{{\"list\": {:?}}}", [0; 100]);
        Project::new(&[("prompt-lsp.toml", &config), ("a.t", text), ("data.json", &data)])
    }

    /// A template and `depth` partials, each of which calls the next `times` times.
    fn chain(&self, depth: usize, times: usize, last: &str) -> Project {
        let calls = |next: usize| self.call.replace('_', &format!("p{next}")).repeat(times);
        let project = self.project("partials = ['parts']", &calls(1));
        (1..depth).for_each(|at| project.write(&format!("parts/p{at}.t"), calls(at + 1)));
        project.write(&format!("parts/p{depth}.t"), last);
        project
    }
}

fn nest(form: &str, depth: usize, inside: &str) -> String {
    let (open, close) = form.split_once('_').unwrap();
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

fn check(project: &Project) -> Outcome {
    project.run(&["check", "--format", "json"])
}

fn render(project: &Project) -> Outcome {
    project.run(&["render", "a.t", "--data", "data.json"])
}

#[track_caller]
fn fails(engine: &Engine, outcome: Outcome, code: i32, message: &str) {
    let said = outcome.stdout + &outcome.stderr;
    assert!(said.contains(message), "{}: {said:.600}", engine.choice);
    assert_eq!(outcome.code, Some(code), "{}", engine.choice);
}

#[track_caller]
fn is_refused(engine: &Engine, project: &Project, message: &str) {
    fails(engine, check(project), 1, message);
    fails(engine, render(project), 1, message);
}

#[track_caller]
fn works(engine: &Engine, project: &Project, text: &str) {
    let (checked, rendered) = (check(project), render(project));
    assert_eq!(checked.code, Some(0), "{}: {checked:?}", engine.choice);
    assert_eq!(rendered.stdout.trim_end(), text, "{}: {rendered:?}", engine.choice);
}

#[test]
fn blocks_nest_200_deep() {
    for engine in SYNTAXES.iter().chain(&HOSTS) {
        works(engine, &engine.project("", &nest(engine.condition, 200, "x")), "x");
        is_refused(engine, &engine.project("", &nest(engine.condition, 201, "x")), NESTING);
    }
}

#[test]
fn nesting_is_named_even_in_a_file_with_too_many_tags() {
    for engine in &SYNTAXES {
        let project = engine.project("", &nest(engine.condition, 100_000, "x"));
        fails(engine, check(&project), 1, NESTING);
    }
}

#[test]
fn parentheses_have_the_same_limit() {
    for engine in SYNTAXES.iter().chain(&HOSTS) {
        let [tag, pair] = engine.parentheses;
        is_refused(engine, &engine.project("", &nest(tag, 1, &nest(pair, 5000, "1"))), NESTING);
    }
}

#[test]
fn partials_nest_100_deep() {
    for engine in &SYNTAXES {
        works(engine, &engine.chain(100, 1, "x"), "x");
        is_refused(engine, &engine.chain(101, 1, "x"), DEPTH);
    }
}

#[test]
fn super_renders_through_100_parents() {
    let call = "{% extends '_.t' %}{% block b %}{{ super() }}{% endblock %}";
    let engine = Engine { call, ..JINJA };
    assert_eq!(render(&engine.chain(100, 1, "{% block b %}x{% endblock %}")).stdout, "x");
}

#[test]
fn searching_thousands_of_local_names_counts_as_steps() {
    let names: String = (0..10_000).map(|at| format!("n{at} ")).collect();
    let text = format!("{{{{#each a as |{names}|}}}}{}{{{{/each}}}}", "{{b}}".repeat(2000));
    fails(&HANDLEBARS, check(&HANDLEBARS.project("", &text)), 1, STEPS);
}

#[test]
fn partials_that_go_round_or_fan_out_end() {
    for engine in &SYNTAXES {
        is_refused(engine, &engine.chain(2, 1, &engine.call.replace('_', "p1")), "limit");
        fails(engine, render(&engine.chain(40, 2, "")), 1, STEPS);
        fails(engine, render(&engine.chain(10, 2, &"x".repeat(100_000))), 1, OUTPUT);
    }
}

#[test]
fn six_loops_end() {
    for engine in &SYNTAXES {
        fails(engine, render(&engine.project("", &nest(engine.each, 6, ""))), 1, STEPS);
    }
}

#[test]
fn values_cannot_grow_without_end() {
    let go = format!("{{{{$s := \"x\"}}}}{}", "{{$s = print $s $s}}".repeat(60));
    let jinja = format!("{{% set s = 'x' %}}{}", "{% set s = s + s %}".repeat(60));
    let deep = "{% set n = namespace(s=1) %}\
                {% for i in range(50000) %}{% set n.s = [n.s] %}{% endfor %}{{ n.s }}";
    let roles = nest(HANDLEBARS.each, 2, &"{{role 'user'}}x".repeat(3));
    for (engine, text, message) in [
        (&HOSTS[1], &*roles, "limit of 20000 messages"),
        (&GO, &go, OUTPUT),
        (&GO, "{{range 20}}{{printf \"%999999d\" 1}}{{end}}", OUTPUT),
        (&GO, "{{range 9000000000}}{{end}}", STEPS),
        (&JINJA, &jinja, OUTPUT),
        (&JINJA, deep, NESTING),
        (&JINJA, &format!("{{{{ 1{} }}}}", "|abs".repeat(20_000)), NESTING),
        (&JINJA, "{% block b %}{{ self.b() }}{% endblock %}", DEPTH),
    ] {
        fails(engine, render(&engine.project("", text)), 1, message);
    }
}

#[test]
fn jinja_runs_long_chains_and_deep_bodies_as_written() {
    let branches: String = (1..2000).map(|at| format!("{{% elif n == {at} %}}{at} ")).collect();
    let text = format!(
        "{{% for n in [0, 16, 1999, 5000, 15] %}}\
         {{% if n == 0 %}}0 {branches}{{% else %}}none {{% endif %}}{{% endfor %}}"
    );
    works(&JINJA, &JINJA.project("", &text), "0 16 1999 none 15");

    let inside = nest(JINJA.condition, 160, "{% set seen = n %}{{ loop.index }}");
    let text = format!("{{% for n in 'ab' %}}{inside}{{{{ seen }}}}{{% endfor %}}");
    works(&JINJA, &JINJA.project("", &text), "1a2b");
}

#[test]
fn prose_does_not_count_against_the_step_limit_of_the_handlebars_crate() {
    let (engine, prose) = (&SYNTAXES[1], "A line of { prose } with a \\ in it.\n".repeat(20));
    let block = format!("{{{{#if list}}}}\n{prose}{{{{else}}}}\n{prose}{{{{/if}}}}\n");
    works(engine, &engine.project("", &block.repeat(300)), prose.repeat(300).trim_end());
    let late_failure = engine.project("", &format!("{prose}é {{{{> missing}}}}"));
    fails(engine, render(&late_failure), 1, "a.t:21:3");
    is_refused(engine, &engine.project("", &"{{a}}".repeat(10_000)), STEPS);
}

#[test]
fn a_file_of_nothing_but_tags_is_one_finding() {
    let long = "a.".repeat(1000) + "a";
    let short_tags = [&HANDLEBARS, &GO, &JINJA, &PLAIN].map(|engine| (engine, "a"));
    for (engine, name) in short_tags.into_iter().chain([(&HANDLEBARS, &*long), (&JINJA, &*long)]) {
        let tag = engine.value.replace('_', name);
        let outcome =
            check(&engine.project("required = ['b']", &tag.repeat(3_000_000 / tag.len())));
        assert_eq!(outcome.findings().len(), 1);
        fails(engine, outcome, 1, PARSE_STEPS);
    }
}

#[test]
fn findings_end_at_1000() {
    for engine in SYNTAXES.iter().chain([&PLAIN]) {
        let text = engine.value.replace('_', "b").repeat(1500);
        let findings = check(&engine.project("variables = ['a']", &text)).findings();
        assert_eq!(findings.len(), 1001, "{}", engine.choice);
        assert_eq!(findings[1000]["code"], "limit-exceeded");
    }
}

#[test]
fn bad_files_do_not_stop_the_others() {
    for engine in SYNTAXES.iter().chain([&PLAIN]) {
        let project = engine.project("variables = ['a']", &engine.value.replace('_', "b"));
        project.write("latin1.t", b"\xe9");
        std::fs::File::create(project.path("large.t")).unwrap().set_len(40 << 20).unwrap();
        let findings = check(&project).findings();
        let codes: Vec<_> = findings.iter().map(|it| &it["code"]).collect();
        assert_eq!(codes, ["unknown-variable", "limit-exceeded", "unreadable-file"]);
    }
}

#[test]
fn data_files_have_limits() {
    let doubling = (1..60).map(|at| format!("a{at}: &a{at} [*a{0}, *a{0}]\n", at - 1));
    let aliases = format!("a0: &a0 x\n{}", String::from_iter(doubling));
    let many = format!("[{}0]", "0,".repeat(500_000));
    for (name, text, message) in [
        ("s.json", nest("[_]", 100_000, ""), NESTING),
        ("s.yaml", nest("[_]", 100_000, ""), NESTING),
        ("s.yaml", "- ".repeat(100_000), NESTING),
        ("s.yaml", aliases, "limit of 8 MiB"),
        ("s.json", many.clone(), "limit of 500000 keys and values"),
        ("s.yaml", "- 0\n".repeat(500_001), "limit of 500000 keys and values"),
    ] {
        let project = PLAIN.project(&format!("samples = ['{name}']"), "x");
        project.write(name, text);
        fails(&PLAIN, check(&project), 2, message);
    }
    for settings in [
        format!("required = {many}"),
        format!("required = {}", nest("[_]", 100_000, "")),
        format!("exclude = ['{}']", nest("{a,_}", 300, "b")),
    ] {
        fails(&PLAIN, check(&PLAIN.project(&settings, "x")), 2, "limit");
    }
}

#[test]
fn the_source_of_a_context_has_a_limit() {
    let project = PLAIN.project("context = 'a.go#Data'", "x");
    project.write(
        "a.go",
        "package a\ntype Data struct{}\n".to_owned() + &"var a = 1\n".repeat(200_000),
    );
    fails(&PLAIN, check(&project), 2, PARSE_STEPS);
}

#[cfg(target_os = "linux")]
#[test]
fn many_cores_fit_in_a_gigabyte() {
    let project = HANDLEBARS.chain(100, 1, "x");
    let mut command = std::process::Command::new("sh");
    command.args(["-c", "ulimit -v 1000000 && exec \"$0\" check", crate::project::BINARY]);
    let outcome = Outcome::of(command.current_dir(project.root()).env("RAYON_NUM_THREADS", "64"));
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
}
