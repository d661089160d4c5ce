//! The built program in real editors.

#[path = "../support/project.rs"]
mod project;

use std::process::Command;

use self::project::{BINARY, Outcome, Project};

#[test]
#[ignore = "needs nvim"]
fn neovim_shows_a_finding_a_completion_and_a_preview() {
    let config = "[[templates]]\nfiles = ['prompts/*.hbs']\nhost = 'loop-handlebars'\n";
    let prompt = "🙂 {{issue.titel}}\n{{#if issue}}Version {{json 42}} of it{{/if}}\n";
    let project = Project::new(&[("prompt-lsp.toml", config), ("prompts/é [a]+b.hbs", prompt)]);

    let mut neovim = Command::new("nvim");
    // With `-l`, an error in the script is exit code 1.
    neovim.args(["--clean", "--headless", "-n", "-l"]);
    neovim.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/editors/neovim.lua"));
    neovim.arg(BINARY).arg(project.path("prompts/é [a]+b.hbs"));
    neovim.env("XDG_STATE_HOME", project.path("state")).current_dir(project.root());

    let outcome = Outcome::of(&mut neovim);
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(0), "done"), "{}", outcome.stderr);
}
