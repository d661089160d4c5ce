//! What the targets in tests/fuzz have found, each cut down to its cause.

use crate::fixture::Fixture;

fn go(text: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['main']\nsyntax = 'go'\n\
         variables = ['café']\n//- main\n{text}"
    ))
}

/// The fix that passes `.` stood after a closing quote that was not there.
#[test]
fn an_unfinished_template_call_is_one_mistake() {
    for name in ["t", "other"] {
        let text = r#"{{define "t"}}{{.café}}{{end}}{{template ""#.to_owned() + name;
        let findings = go(&text).all_findings();
        let rules = Vec::from_iter(findings.iter().map(|it| it.rule.name()));
        assert_eq!(rules, ["syntax-error"], "{text}");
    }
}

#[test]
fn a_key_without_its_closing_quote_keeps_its_last_character() {
    let text = r#"{{index . "café"#;
    let Fixture { snapshot, path, .. } = go(text);
    let hover = ide::hover(&snapshot, &path, text.find("café").unwrap()).unwrap();
    assert_eq!(text.get(hover.span.range()), Some("café"));
}
