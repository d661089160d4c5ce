//! Mistakes in the config, and in the files that it names.

use expect_test::expect;

use crate::project::Project;
use crate::{CONFIG, check, config_with, places};

const WITH_SCHEMA: (&str, &str) = (
    CONFIG.0,
    "[[templates]]\nfiles = ['*.hbs']\nsyntax = 'handlebars'\nschema = 'context.json'\n",
);

/// Every command stops with 2, and names the file and line on standard error.
#[track_caller]
fn check_mistake(files: &[(&str, &str)], place: &str) {
    let project = Project::new(files);
    project.write("a.hbs", "Hello");
    let json = project.run(&["check", "--format", "json"]);
    assert!(matches!(&places(&json)[..], [only] if only.starts_with(place)), "{json:#?}");
    let by_name = project.run(&["check", "--format", "json", "a.hbs"]);
    for outcome in [json, by_name, project.run(&["render", "a.hbs"])] {
        assert_eq!(outcome.code, Some(2), "{outcome:#?}");
        assert!(outcome.stderr.contains(place), "{outcome:#?}");
    }
}

#[test]
fn an_unknown_key_suggests_the_nearest() {
    check(
        &[(CONFIG.0, &config_with("partails = ['p']")), ("a.hbs", "")],
        &["check"],
        expect![[r#"
            exit 2
            -- stdout
            error[invalid-config]: unknown key `partails`; did you mean `partials`?
             --> prompt-lsp.toml:5:1
              |
            5 | partails = ['p']
              | ^^^^^^^^

            Checked 0 templates: 1 error, 0 warnings
        "#]],
    );
}

#[test]
fn a_mistake_in_the_config_has_its_line() {
    for line in [
        "helpers = [,]",
        "helpers = 'upper'",
        "rules = { unknown-varaible = 'off' }",
        "options = { strict = 'yes' }",
    ] {
        check_mistake(&[(CONFIG.0, &config_with(line))], "prompt-lsp.toml:5:");
    }
}

#[test]
fn a_missing_schema_is_reported_where_it_is_named() {
    check_mistake(&[WITH_SCHEMA], "prompt-lsp.toml:4:");
}

#[test]
fn a_mistake_in_a_schema_has_its_line() {
    for property in [r#"{"type" "string"}"#, r##"{"$ref": "#/$defs/none"}"##] {
        let schema = format!("{{\n\"properties\": {{\n\"a\": {property}\n}}\n}}");
        check_mistake(&[WITH_SCHEMA, ("context.json", &schema)], "context.json:3:");
    }
}
