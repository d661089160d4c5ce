//! What the editor shows while a trace is still running.

use expect_test::expect;
use project::check::check_draft;

use crate::fixture::{Fixture, show};
use crate::memory;

#[test]
fn a_draft_has_what_a_config_proves_and_nothing_that_the_calls_could_excuse() {
    let fixture = Fixture::new(
        r#"
//- prompt-lsp.toml
[[templates]]
files = ["prompts/claimed.j2"]
syntax = "jinja"
variables = ["task"]
//- app.py
import jinja2
env = jinja2.Environment(loader=jinja2.FileSystemLoader("prompts"))
env.filters["shout"] = str.upper
env.get_template("claimed.j2").render(task=1, audience=2)
env.get_template("traced.j2").render(task=1)
//- prompts/claimed.j2
{{ taks }} {{ task | shout }} {{ audience }}
//- prompts/traced.j2
{{ taks }}"#,
    );
    let paths = ["prompts/claimed.j2", "prompts/traced.j2"].map(memory::path);
    let (claimed, findings) = check_draft(&fixture.snapshot, &paths);
    assert_eq!(claimed, paths[..1]);
    expect![[r#"
        prompts/claimed.j2:1 warning unknown-variable at "taks": the context has no `taks`; did you mean `task`?
    "#]].assert_eq(&show(&findings));
    // The draft leaves nothing behind in the cache of the full check.
    expect![[r#"
        prompts/claimed.j2:1 warning unknown-variable at "taks": the call at app.py:4 passes no `taks`; did you mean `task`?
        prompts/traced.j2:1 warning unknown-variable at "taks": the call at app.py:5 passes no `taks`; did you mean `task`?
    "#]].assert_eq(&show(&project::check(&fixture.snapshot, &paths)));
}
