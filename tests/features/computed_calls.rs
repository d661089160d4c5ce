//! A caller that computes the name of its partial may give that partial names.

use expect_test::expect;

use crate::fixture::Fixture;

fn project(syntax: &str, files: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['p/*']\nsyntax = '{syntax}'\npartials = ['p']\n\
         variables = ['user_name', 'k']\n{files}"
    ))
}

#[test]
fn a_name_that_the_caller_provides_is_known() {
    for (syntax, caller) in [
        ("jinja", "{% set userName = 1 %}{% include k %}"),
        ("jinja", "{% for userName in k %}{%- include 'b' ~ k ~ '.t' %}{% endfor %}"),
        ("jinja", "{% set userName = 1 %}{% include ['c.t', k] ignore missing %}"),
        ("jinja", "{% set userName = 1 %}{% import k as m with context %}"),
        ("jinja", "{% extends k %}{% set userName = 1 %}"),
        ("jinja", "{% set userName = 1 %}{% include 'c.t' %}\n//- p/c.t\n{% include k %}"),
        ("handlebars", "{{> (lookup . 'k') userName=1}}"),
        ("handlebars-rust", "{{> (lookup this \"k\") userName=1}}"),
    ] {
        let files = format!("//- p/a.t\n{caller}\n//- p/b.t\n{{{{userName}}}}");
        let fixture = project(syntax, &files);
        fixture.is_clean();
        assert!(project::check(&fixture.snapshot, &[fixture.path]).is_empty(), "{caller}");
    }
}

#[test]
fn a_name_that_does_not_reach_the_file_is_reported() {
    for caller in [
        "{% set other = 1 %}{% include k %}",
        "{% include k %}{% set userName = 1 %}",
        "{% set userName = 1 %}{% include k without context %}",
        "{% set userName = 1 %}{% include 'tone_' ~ k %}",
        "{% set userName = 1 %}{% include k ~ '.md' %}",
    ] {
        project("jinja", &format!("//- p/a.t\n{caller}\n//- p/b.t\n{{{{userName}}}}"))
            .findings(expect![[r#"
                p/b.t:1 warning unknown-variable at "userName": the context has no `userName`; did you mean `user_name`?
            "#]]);
    }
}

#[test]
fn a_caller_that_lacks_the_name_still_counts() {
    let fixture = Fixture::new(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.t']\nsyntax = 'handlebars'\n\
         partials = ['p']\nvariables = ['user_name', 'k']\n\
         //- a.t\n{{> (lookup . 'k') userName=1}}\n//- c.t\n{{> b}}\n//- p/b.t\n{{userName}}",
    );
    fixture.findings(expect![[r#"
        p/b.t:1 warning unknown-variable at "userName": the context has no `userName`; did you mean `user_name`?
    "#]]);
}
