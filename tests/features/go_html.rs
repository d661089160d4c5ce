//! Go's `html/template`. The differential tests compare it with Go itself.

use expect_test::expect;

use crate::fixture::Fixture;

fn html(text: &str) -> Fixture {
    Fixture::new(&format!(
        r#"//- prompt-lsp.toml
[[templates]]
files = ["*.tmpl"]
syntax = "go"
samples = ["s.json"]
partials = ["parts"]
helpers = ["own"]
options = {{ escape = true }}
//- s.json
{{"diff": "+ a < \"b\"", "ok": true, "none": null}}
//- parts/value.tmpl
{{{{.diff}}}}
//- a.tmpl
{text}"#
    ))
}

#[test]
fn a_value_is_escaped_for_the_place_where_it_is_printed() {
    let fixture = html(
        "<diff>{{.diff}}{{.none}}</diff> 1 < 2<!-- {{.diff}} -->\n\
         <a href=\"?q={{template \"value\" .}}\" b={{template \"value\" .}}>\n\
         <style>{{.diff}} // gone</style> {{own \"<\"}}",
    );
    fixture.is_clean();
    fixture.preview(expect![[r#"
        <diff>&#43; a &lt; &#34;b&#34;</diff> 1 &lt; 2
        <a href="?q=%2b%20a%20%3c%20%22b%22" b=&#43;&#32;a&#32;&lt;&#32;&#34;b&#34;>
        <style>⟦stand-in: .diff⟧ </style> ⟦stand-in: own "<"⟧"#]]);
}

#[test]
fn what_makes_go_fail_is_an_error() {
    html(
        "Stop if a<b holds.\n\
         //- b.tmpl\nGreet <user's name>.\n\
         //- c.tmpl\n{{if .ok}}<!--{{end}}-->\n\
         //- d.tmpl\nUse <script> tags.\n\
         //- e.tmpl\n{{.diff | html | len}}",
    )
    .findings(expect![[r#"
        a.tmpl:1 error syntax-error at "<b": `html/template` takes `<b` for markup, and fails since the template ends in a tag; `text/template` leaves a prompt as it is written
        b.tmpl:1 error syntax-error at "'": `html/template` takes this for markup, and fails on `'` in the name of an attribute; `text/template` leaves a prompt as it is written
        c.tmpl:1 error syntax-error at "{{if .ok}}": `html/template` fails on this block, since it can end in a comment or in text; `text/template` leaves a prompt as it is written
        d.tmpl:1 error syntax-error at "<script": `html/template` takes `<script` for markup, and fails since the template ends in a `<script>`; `text/template` leaves a prompt as it is written
        e.tmpl:1 error syntax-error at "html": `html/template` fails on `html` before the end of a pipeline; `text/template` leaves a prompt as it is written
    "#]]);
}

#[test]
fn an_unknown_template_fails_in_a_branch_that_does_not_run() {
    let fixture = html("{{if false}}{{template \"gone\"}}{{end}}");
    assert_eq!(fixture.all_findings().len(), 1);
    fixture.preview(expect!["fails: no template is named `gone`"]);
}

#[test]
fn the_end_of_a_style_ends_a_comment_in_it() {
    html("<style>/*{{.diff}}</style>").preview(expect!["<style></style>"]);
    html("<style>/*{{.diff}}</style> <").preview(expect!["<style> </style> &lt;"]);
}
