//! Suppressions that are comments of a source or data file.

use expect_test::expect;

use crate::fixture::{Fixture, show};
use crate::memory;

/// Every string in the file is a template that knows no name. `IGNORE` stands for a suppression.
fn holder(name: &str, text: &str) -> Fixture {
    let text = text.replace("IGNORE", "prompt-lsp: ignore unknown-variable");
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['{name}#**']\nsyntax = 'jinja'\n\
         variables = ['title']\n//- {name}\n{text}"
    ))
}

/// Compares the texts at which there are findings.
#[track_caller]
fn check(name: &str, text: &str, expected: &str) {
    let findings = holder(name, text).all_findings();
    assert_eq!(Vec::from_iter(findings.iter().map(|it| it.location.text())).join(" "), expected);
}

#[test]
fn a_comment_covers_its_line_or_the_next() {
    check(
        "a.py",
        "A = '{{a}}'  # IGNORE\nB = '{{b}}'\n# IGNORE\n# why\nC = '{{c}}'\nD = '{{d}}'",
        "b d",
    );
    check("a.py", "A = (\n  # IGNORE\n  '{{a}}'\n  '{{b}}'\n  '{{c}}'  # noqa # IGNORE\n)", "b");
    check("a.ts", "const A = '{{a}}'; /* IGNORE */\nconst B = '{{b}}';", "b");
    check("a.yaml", "a: x {{a}} # IGNORE\nb: x {{b}}", "b");
}

#[test]
fn a_comment_above_or_after_covers_a_whole_string() {
    check("a.py", "class K:\n  # IGNORE\n  A = (\n    'x'\n    '{{a}}'\n  )\n  B = '{{b}}'", "b");
    check("a.py", "A = \"\"\"\n{{a}}\n\"\"\"  # IGNORE\nB = '{{b}}'", "b");
    check("a.go", "package a\n// IGNORE\nconst A = `\n{{a}}`\nconst B = `{{b}}`", "b");
    check("a.rs", "// IGNORE\nconst A: &str =\n  \"\n{{a}}\";\nconst B: &str = \"{{b}}\";", "b");
    check("a.yaml", "# IGNORE\na: |\n  x\n  {{a}}\nb: |\n  {{b}}\nc: | # IGNORE\n  {{c}}\n", "b");
    check(
        "a.toml",
        "# IGNORE\n[t]\na = \"\"\"\n{{a}}\"\"\"\n[u]\nb = '{{b}}'\nc = \"\"\"\n{{c}}\n\"\"\" # IGNORE",
        "b",
    );
    check("a.yaml", "a: x {{a}}\n# prompt-lsp: ignore-file unknown-variable\n", "");
}

#[test]
fn a_comment_does_not_cover_a_block_of_code() {
    check("a.py", "# IGNORE\nclass K:\n  A = '{{a}}'", "unknown-variable a");
}

#[test]
fn text_inside_a_string_is_no_comment() {
    check("a.py", "A = \"\"\"\n# IGNORE\n{{a}}\"\"\"", "a");
    check("a.yaml", "a: |\n  # IGNORE\n  {{a}}\nb: '{{b}} # IGNORE'", "a b");
    check("a.toml", "a = '{{a}} # IGNORE'", "a");
}

#[test]
fn an_unused_comment_is_reported_and_removed() {
    holder("a.yaml", "a:\n  # IGNORE\n  b: x\n").fixed("a:\n  b: x\n");
    holder("a.py", "A = 'x'  # IGNORE\r\n").fixed("A = 'x'\r\n");
}

#[test]
fn a_comment_silences_a_finding_at_a_call() {
    let program = |comment: &str| {
        Fixture::new(&format!(
            "//- pyproject.toml\n//- prompts/a.j2\nYou are a judge of {{{{ a }}}}.\n//- app.py\n\
             from jinja2 import Environment, FileSystemLoader\n\
             env = Environment(loader=FileSystemLoader('prompts'))\n{comment}\n\
             env.get_template('a.j2').render(\n  a=1,\n  spare=2,\n)\n\
             env.get_template('gone.j2').render(a=1)  {comment}\n"
        ))
    };
    program("").findings(expect![[r#"
        app.py:6 warning unused-value at "spare": `a.j2` never reads `spare`, so the model does not see it
        app.py:8 error missing-template at "gone.j2": there is no template `prompts/gone.j2`
    "#]]);
    program("# prompt-lsp: ignore unused-value, missing-template").findings(expect![[r#"
        app.py:3 warning unused-suppression at "missing-template": there is no `missing-template` to suppress here
        app.py:8 warning unused-suppression at "unused-value": there is no `unused-value` to suppress here
    "#]]);
}

#[test]
fn the_quick_fixes_silence_the_finding_and_keep_the_prompt() {
    for (name, text) in [
        ("a.py", "#!/bin/python\nclass K:\n  A = \\\n    \"\"\"x\n{{a}}\"\"\"\n"),
        ("a.js", "\u{feff}const A = `x\r\n{{a}}`;\r\n"),
        ("a.yaml", "k:\n  - z: |+\n      x\n\n    a: |\n      x\n      {{a}}\n"),
        ("a.toml", "a = \"\"\"\n{{a}}\"\"\"\n"),
    ] {
        let prompts = |fixture: &Fixture| {
            let templates = project::claims::templates_in(&fixture.snapshot, &memory::path(name));
            Vec::from_iter(templates.iter().map(|it| {
                let binding = project::claims::binding_of(&fixture.snapshot, it).unwrap();
                binding.parse(&fixture.snapshot).unwrap().source.text().to_owned()
            }))
        };
        let before = holder(name, text);
        let finding = &before.all_findings()[0];
        let mut fixes = ide::quick_fixes(&before.snapshot, finding);
        fixes.retain(|it| it.title.starts_with("Ignore"));
        assert_eq!(fixes.len(), 2, "{name}");
        for fix in fixes {
            let after = holder(name, &finding.location.source.edited(&fix.edits));
            assert_eq!(show(&after.all_findings()), "", "{name}: {fix:?}");
            assert_eq!(prompts(&after), prompts(&before));
        }
    }
}
