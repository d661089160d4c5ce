//! Source files at each bound of tracing. None may stop the check of the others.

use std::process::Command;

use crate::project::{BINARY, Outcome, Project};

const SOUND_FILE: (&str, &str) = (
    "sound.py",
    "PROMPT = 'You are a guide. Greet {nmae} kindly.'\nsend(PROMPT.format(name=user))\n",
);
const JINJA: &str = "from jinja2 import Template\n";
const HANDLEBARS: &str = "import Handlebars from 'handlebars';\n";

/// The rule of each finding about `file`, from a check in a gigabyte that still finds the fault beside it.
#[track_caller]
fn rules_for(file: &str, text: &str) -> Vec<String> {
    let project = Project::new(&[SOUND_FILE, (file, text)]);
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -v 1000000 && exec \"$0\" check --format json", BINARY]);
    let findings = Outcome::of(command.current_dir(project.root())).findings();
    let (own, others): (Vec<_>, Vec<_>) = findings.iter().partition(|it| it["file"] == file);
    assert_eq!(others.len(), 1, "{findings:#?}");
    assert!(others[0]["message"].as_str().unwrap().contains("`nmae`"), "{findings:#?}");
    own.iter().map(|it| it["code"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn is_silent(file: &str, text: &str) {
    assert_eq!(rules_for(file, text), [""; 0]);
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn a_file_too_large_to_read_is_said_wherever_its_calls_stand() {
    let text = "count = count + 1\n".repeat(2_300_000) + JINJA;
    assert_eq!(rules_for("large.py", &text), ["not-checked"]);
}

#[test]
fn a_file_too_large_to_parse_is_said() {
    let python = JINJA.to_owned() + &"count = count + 1\n".repeat(200_000);
    assert_eq!(rules_for("large.py", &python), ["not-checked"]);
}

#[test]
fn a_bundle_is_not_the_projects_own() {
    let code = "function a(b){return Handlebars.compile('You are {{x}}')({y:b})};".repeat(20_000);
    is_silent("bundle.js", &format!("{HANDLEBARS}{code}"));
}

#[test]
fn deep_nesting_ends() {
    for (open, close) in [("[", "]"), ("f(", ")"), ("-", ""), ("lambda a, b: ", ""), ("", ".a")] {
        let (open, close) = (open.repeat(10_000), close.repeat(10_000));
        let text = format!("{JINJA}{}value = {open}x{close}\n", "# Filler.\n".repeat(400));
        assert_eq!(rules_for("deep.py", &text), ["not-checked"]);
    }
    for (open, close) in [("[\n", "]"), ("f(\n", ")")] {
        let (open, close) = (open.repeat(10_000), close.repeat(10_000));
        is_silent("deep.ts", &format!("{HANDLEBARS}Handlebars.compile({open}x{close})({{}});\n"));
    }
}

#[test]
fn a_chain_of_wrappers_ends() {
    let chain = lines(10_000, |it| format!("def w{}(**values): return w{it}(**values)", it + 1));
    let first = "def w0(**values): return Template('You are {{ role }}.').render(**values)";
    is_silent("chain.py", &format!("{JINJA}{first}\n{chain}w10000(other=1)\n"));
}

#[test]
fn mutual_recursion_ends() {
    let code = "def a(text, **v): return b(text, **v) + b(text + 'a', **v)\n\
                def b(text, **v): return a(text, **v) if v else Template(text).render(**v)\n\
                a('You are {{ role }}.', role=1)\n";
    is_silent("round.py", &format!("{JINJA}{code}"));
}

#[test]
fn a_constant_that_doubles_ends() {
    let doubling = lines(60, |it| format!("T{} = T{it} + T{it}", it + 1));
    let text = format!("{JINJA}T0 = 'You are {{{{ role }}}}.'\n{doubling}Template(T60).render()\n");
    is_silent("double.py", &text);
}

#[test]
fn a_thousand_alternatives_end() {
    let table = lines(1000, |it| format!("    'k{it}': 'You are number {it}, {{{{ role }}}}.',"));
    let call = "def ask(key): return Template(PROMPTS[key]).render(role=1)";
    is_silent("table.py", &format!("{JINJA}PROMPTS = {{\n{table}}}\n{call}\n"));
}

#[test]
fn a_long_string_makes_no_bundle() {
    let call = "Handlebars.compile('You are a guide. Greet {{{nmae}}} kindly.')({ name });";
    let text = format!("{HANDLEBARS}const LOGO = '{}';\n{call}\n", "A".repeat(12_000));
    assert_eq!(rules_for("logo.ts", &text), ["unknown-variable"]);
}

#[test]
fn a_skipped_file_may_have_set_a_global() {
    let engine = "from jinja2 import Environment\nenv = Environment()\n\
                  env.from_string('You are a guide. It is {{ today }}.').render()\n";
    let has_unknown_name = |start: &str| {
        let large = format!("from engine import env\n{start}\n{}", "a = a + 1\n".repeat(300_000));
        let project = Project::new(&[("engine.py", engine), ("large.py", &large)]);
        let findings = project.run(&["check", "--format", "json"]).findings();
        findings.iter().any(|it| it["code"] == "unknown-variable")
    };
    assert!(has_unknown_name("env.trim_blocks = True"));
    assert!(!has_unknown_name("env.globals['today'] = now()"));
}

#[test]
fn a_chain_of_appends_ends() {
    let chain = ".push('x')".repeat(60);
    is_silent("chain.rs", &format!("fn f(b: B) {{ handlebars::Handlebars::new(); b{chain}; }}\n"));
}
