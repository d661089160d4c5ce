//! With `syntax = "handlebars-rust"`, the verdict on syntax and the preview are the plain crate's.

use handlebars::Handlebars;

use crate::case::{self, Case};
use crate::judge;

#[test]
fn the_plain_crate_agrees() {
    case::check_all("handlebars.jsonl", faults);
}

fn faults(case: &Case) -> Vec<String> {
    let mut case = case.clone();
    let config = case.files.get_mut("prompt-lsp.toml").unwrap();
    *config = config.replace(r#"syntax = "handlebars""#, r#"syntax = "handlebars-rust""#);
    assert!(config.contains("handlebars-rust"));

    let mut plain = Handlebars::new();
    plain.register_escape_fn(handlebars::no_escape);
    for (path, text) in &case.files {
        if let Some(name) = path.strip_prefix("partials/").and_then(|it| it.strip_suffix(".hbs")) {
            // A partial that is refused is missing, which fails a render that reaches it.
            _ = plain.register_partial(name, text);
        }
    }
    let compiles = plain.register_template_string(&case.target, &case.files[&case.target]).is_ok();
    let output = plain.render(&case.target, &case.data).ok();

    let project = case.project();
    let verdict = judge::findings(&case.check(&project)).and_then(|findings| {
        let accepts =
            !findings.iter().any(|it| it["file"] == case.target && it["code"] == "syntax-error");
        if accepts == compiles {
            return Ok(());
        }
        Err(format!("the crate compiles it: {compiles}; we found {findings:?}"))
    });
    let preview = judge::output(&case.render(&project), output.as_deref());
    [verdict, preview].into_iter().filter_map(Result::err).collect()
}
