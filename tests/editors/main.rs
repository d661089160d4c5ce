//! The built program in real editors.

#[path = "../support/project.rs"]
mod project;

use std::process::Command;

use self::project::{BINARY, Outcome, Project};

#[test]
#[ignore = "needs nvim"]
fn neovim_edits_and_previews_through_the_plugin() {
    let config = "[[templates]]\nfiles = ['prompts/*.hbs']\nsyntax = 'handlebars'\n\
                  samples = ['samples/*.json']\npartials = ['partials']\n\
                  rules = { unknown-variable = 'error' }\n";
    let prompt = "🙂 {{issue.titel}}\n{{#if issue}}About {{issue.title}}{{/if}}\n";
    let project = Project::new(&[
        ("bot/prompt-lsp.toml", config),
        ("bot/prompts/é [a]+b.hbs", prompt),
        ("bot/partials/sign", "Bye"),
        ("bot/samples/a%{1+1}.json", r#"{"issue": {"title": "Crash"}}"#),
        ("bot/samples/b.json", r#"{"issue": {"title": "Leak"}}"#),
        (
            "bot/chat.prompt",
            "---\nmodel: a/b\n---\n{{role \"system\"}}Be brief.{{role \"user\"}}Hi",
        ),
        ("website/page.hbs", "{{#if"),
    ]);
    project.write("bot/logo.png", b"\x89PNG\0\xff");
    run_neovim(&project, "config.lua");
}

#[test]
#[ignore = "needs nvim"]
fn neovim_needs_no_config_and_knows_prompts_in_strings() {
    let app = r#"from jinja2 import Environment, FileSystemLoader

env = Environment(loader=FileSystemLoader("prompts"))

SUMMARY = "You are a careful editor. 🙂 Shorten {text}."

REVIEW = "You are a strict reviewer. Judge {draft}."

def ask(values):
    answer = env.get_template("answer.j2").render(question="Why?")
    return answer, SUMMARY.format(text="this"), REVIEW.format(**values)
"#;
    let prompt = "You are a support agent. Answer: {{ qestion }}\n";
    run_neovim(&Project::new(&[("app.py", app), ("prompts/answer.j2", prompt)]), "no_config.lua");
}

#[test]
#[ignore = "needs nvim"]
fn neovim_compares_a_prompt_with_head() {
    let project = Project::new(&[("greet.prompt", "Greet {{name}}.\n")]);
    project.commit();
    run_neovim(&project, "diff.lua");
}

fn run_neovim(project: &Project, script: &str) {
    let mut neovim = Command::new("nvim");
    // With `-l`, an error in the script is exit code 1.
    neovim.args(["--clean", "--headless", "-n", "-l"]);
    neovim.arg(format!("{}/tests/editors/neovim/{script}", env!("CARGO_MANIFEST_DIR")));
    neovim.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/editors/nvim")).arg(BINARY);
    neovim.env("XDG_DATA_HOME", project.path("data"));
    neovim.env("XDG_STATE_HOME", project.path("state")).current_dir(project.root());

    let outcome = Outcome::of(&mut neovim);
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(0), "done"), "{}", outcome.stderr);
}
