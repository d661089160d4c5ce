use expect_test::expect;

use crate::fixture::Fixture;
use crate::memory;

fn config(entry: &str) -> Fixture {
    Fixture::new(&format!("//- prompt-lsp.toml\n[[templates]]\n{entry}\n//- a.hbs\n{{{{nmae}}}}"))
}

#[test]
fn mistakes_name_their_line() {
    config("fils = ['*.hbs']").findings(expect![]);
    config("files = '*.hbs'").findings(expect![]);
    config("files = ['*.hbs']").findings(expect![]);
    config("files = ['*.hbs']\nsyntax = 'handelbars'").findings(expect![]);
    config("files = ['*.hbs']\nsyntax = 'loop-handlebars'").findings(expect![]);
    config("files = ['*.hbs']\nsyntax = 'handlebars'\nrules = { unknown-variable = 'warn' }").findings(expect![]);
    config(
        "files = ['*.hbs', '[a']\nsyntax = 'handlebars'\nschema = 'none.json'\nsamples = ['s/*.json']\n\
         options = { strickt = true, escape = 'no' }\nrules = { unknown-varable = 'off' }",
    )
    .findings(expect![]);
}

#[test]
fn an_entry_overrides_the_top_level_rules() {
    let entry = "files = ['*.hbs']\nsyntax = 'handlebars'\nvariables = ['name']";
    let top = "[rules]\nunknown-variable = 'off'";
    config(&format!("{entry}\n{top}")).is_clean();
    config(&format!("{entry}\nrules = {{ unknown-variable = 'error' }}\n{top}")).findings(expect![]);
}

#[test]
fn the_last_entry_of_the_nearest_config_claims_a_file() {
    let fixture = Fixture::new(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['./p/**']\nexclude = ['p/drafts']\nsyntax = 'handlebars'\n\
         variables = ['a']\nsamples = ['p/*.json']\n\
         [[templates]]\nfiles = ['p/b.*']\nsyntax = 'handlebars'\nvariables = ['b']\n\
         //- p/a.hbs\n{{a}}\n//- p/b.hbs\n{{b}}\n//- p/s.json\n{}\n//- p/drafts/c.hbs\n{{\n\
         //- p/own/prompt-lsp.toml\n//- p/own/d.hbs\n{{\n//- e.hbs\n{{",
    );
    fixture.is_clean();
    let expected = ["p/a.hbs", "p/b.hbs", "p/own/prompt-lsp.toml", "prompt-lsp.toml"].map(memory::path);
    assert_eq!(fixture.snapshot.discover(&memory::path("")), expected);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    Fixture::new(
        "//- prompt-lsp.toml\n\u{feff}[[templates]]\r\nfiles = ['*.hbs']\r\nsyntax = 'handlebars'\r\nsamples = ['s.yaml']\r\n\n\
         //- s.yaml\n\u{feff}name: Ада\r\n\n//- a.hbs\n\u{feff}{{name}}\r\n",
    )
    .preview(expect!["\u{feff}Ада\r\n"]);
}
