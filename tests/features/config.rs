use expect_test::expect;
use project::claims::discover;

use crate::fixture::Fixture;
use crate::memory;

fn config(entry: &str) -> Fixture {
    Fixture::new(&format!("//- prompt-lsp.toml\n[[templates]]\n{entry}\n//- a.hbs\n{{{{nmae}}}}"))
}

#[test]
fn mistakes_name_their_line() {
    config("fils = ['*.hbs']").findings(expect![[r#"
        prompt-lsp.toml:2 error invalid-config at "fils": unknown key `fils`; did you mean `files`?
    "#]]);
    config("files = '*.hbs'").findings(expect![[r#"
        prompt-lsp.toml:2 error invalid-config at "'*.hbs'": invalid type: string "*.hbs", expected a list
    "#]]);
    config("files = ['*.hbs']").findings(expect![[r#"
        prompt-lsp.toml:1 error invalid-config at "[[templates]]": this entry needs `syntax` or `host`, since no call was found that renders `a.hbs`; add one, or narrow `files`
    "#]]);
    config("files = ['*.hbs']\nsyntax = 'handelbars'").findings(expect![[r#"
        prompt-lsp.toml:3 error invalid-config at "'handelbars'": unknown syntax `handelbars`; did you mean `handlebars`?
    "#]]);
    config("files = ['*.hbs']\nsyntax = 'loop-handlebars'").findings(expect![[r#"
        prompt-lsp.toml:3 error invalid-config at "'loop-handlebars'": `loop-handlebars` is no syntax; write `host = "loop-handlebars"`
    "#]]);
    config("files = ['*.hbs']\nsyntax = 'handlebars'\nrules = { unknown-variable = 'warn' }").findings(expect![[r#"
        prompt-lsp.toml:4 error invalid-config at "'warn'": unknown value `warn`; did you mean `warning`?
    "#]]);
    config(
        "files = ['*.hbs', '[a']\nsyntax = 'handlebars'\nschema = 'none.json'\nsamples = ['s/*.json']\n\
         options = { strickt = true, escape = 'no' }\nrules = { unknown-varable = 'off' }",
    )
    .findings(expect![[r#"
        prompt-lsp.toml:2 error invalid-config at "'[a'": `[a` is no valid glob: unclosed character class; missing ']'
        prompt-lsp.toml:4 error invalid-config at "'none.json'": `none.json`: the file cannot be read: it does not exist
        prompt-lsp.toml:5 warning invalid-config at "'s/*.json'": no file matches `s/*.json`; add a sample there, or remove the pattern
        prompt-lsp.toml:6 error invalid-config at "strickt": unknown option `strickt`; did you mean `strict`?
        prompt-lsp.toml:6 error invalid-config at "'no'": `escape` takes `true` or `false`
        prompt-lsp.toml:7 error invalid-config at "unknown-varable": unknown rule `unknown-varable`; did you mean `unknown-variable`?
    "#]]);
}

#[test]
fn an_entry_overrides_the_top_level_rules() {
    let entry = "files = ['*.hbs']\nsyntax = 'handlebars'\nvariables = ['name']";
    let top = "[rules]\nunknown-variable = 'off'";
    config(&format!("{entry}\n{top}")).is_clean();
    config(&format!("{entry}\nrules = {{ unknown-variable = 'error' }}\n{top}")).findings(expect![
        [r#"
        a.hbs:1 error unknown-variable at "nmae": the context has no `nmae`; did you mean `name`?
    "#]
    ]);
}

#[test]
fn the_last_entry_of_the_nearest_config_claims_a_file() {
    let fixture = Fixture::new(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['./p/**']\nexclude = ['p/drafts', 'p/own']\nsyntax = 'handlebars'\n\
         variables = ['a']\nsamples = ['p/*.json']\n\
         [[templates]]\nfiles = ['p/b.*']\nsyntax = 'handlebars'\nvariables = ['b']\n\
         //- p/a.hbs\n{{a}}\n//- p/b.hbs\n{{b}}\n//- p/s.json\n{}\n//- p/drafts/c.hbs\n{{\n\
         //- p/own/prompt-lsp.toml\n//- p/own/d.hbs\n{{\n//- e.hbs\n{{",
    );
    fixture.is_clean();
    let expected =
        ["p/a.hbs", "p/b.hbs", "p/own/prompt-lsp.toml", "prompt-lsp.toml"].map(memory::path);
    assert_eq!(discover(&fixture.snapshot, &memory::path("")), expected);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    Fixture::new(
        "//- prompt-lsp.toml\n\u{feff}[[templates]]\r\nfiles = ['*.hbs']\r\nsyntax = 'handlebars'\r\nsamples = ['s.yaml']\r\n\n\
         //- s.yaml\n\u{feff}name: Ада\r\n\n//- a.hbs\n\u{feff}{{name}}\r\n",
    )
    .preview(expect!["\u{feff}Ада\r\n"]);
}
