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

    let mut neovim = Command::new("nvim");
    // With `-l`, an error in the script is exit code 1.
    neovim.args(["--clean", "--headless", "-n", "-l"]);
    neovim.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/editors/neovim.lua"));
    neovim.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/editors/nvim")).arg(BINARY);
    neovim.env("XDG_DATA_HOME", project.path("data"));
    neovim.env("XDG_STATE_HOME", project.path("state")).current_dir(project.root());

    let outcome = Outcome::of(&mut neovim);
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(0), "done"), "{}", outcome.stderr);
}
