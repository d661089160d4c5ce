//! The rule `max-tokens`, where a sample cannot be rendered.

use expect_test::expect;

use crate::fixture::Fixture;

fn project(template: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['a']\nsyntax = 'jinja'\nsamples = ['*.json']\nmax-tokens = 3\n\
         //- none.json\n{{\"n\": 0}}\n//- one.json\n{{\"n\": 1}}\n//- a\n{template}"
    ))
}

#[test]
fn a_sample_that_fails_is_reported_and_the_others_still_count() {
    project("One two three four\n{{ 1 // n }}").findings(expect![[r#"
        a:1 warning max-tokens at "One two three four": with sample `one` the prompt has ≈ 6 tokens, and `max-tokens` is 3; the largest part is the template's own text, with ≈ 5 tokens
        a:1 warning max-tokens at "One two three four": `max-tokens` is not checked with sample `none`, since the render fails on line 2: this divides by zero
    "#]]);
}

#[test]
fn a_syntax_error_is_the_only_finding() {
    let findings = project("{{ n").all_findings();
    assert_eq!(Vec::from_iter(findings.iter().map(|it| it.rule.name())), ["syntax-error"]);
}
