//! The built program, driven over its standard input and output as an editor would.

mod client;
#[path = "../support/generate/mod.rs"]
mod generate;
#[path = "../support/project.rs"]
mod project;

mod abilities;
mod agreement;
mod calls;
mod changes;
mod diagnostics;
mod diff;
mod fixes;
mod lifecycle;
mod limits;
mod navigation;
mod preview;
mod rename;
mod requests;
mod status;
mod sync;
mod tokens;
mod whole_project;

use self::project::Project;

/// Claims `prompts/*.hbs`, with two variables and a folder of partials.
const CONFIG: &str = r#"
[[templates]]
files = ["prompts/**/*.hbs"]
syntax = "handlebars"
variables = ["task", "user"]
partials = ["partials"]
"#;

const PROMPT: &str = "prompts/a.hbs";

/// A project with [`CONFIG`], an empty [`PROMPT`] and a partial `footer`.
fn plain_project() -> Project {
    Project::new(&[("prompt-lsp.toml", CONFIG), (PROMPT, ""), ("partials/footer.hbs", "Bye")])
}
