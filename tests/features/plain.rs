use expect_test::expect;

use crate::fixture::Fixture;

const PYTHON: &str = "options = { delimiters = '{ }', strict = true }";

fn plain(settings: &str, template: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.txt']\nsyntax = 'plain'\nsamples = ['s.json']\n{settings}\n\
         //- s.json\n{}\n//- a.txt\n{template}",
        r#"{"task": "{{user.name}}", "user": {"name": "Ada"}, "a.b": 1.5, "done": true, "tags": ["x"]}"#
    ))
}

#[test]
fn each_spelling_replaces_its_own_placeholders_once() {
    let text = "{{task}} {{a.b}} {{tags.0}} ${user.name} {done} {{ done }} {{other}}";
    plain("", text)
        .preview(expect!["{{user.name}} 1.5 x ${user.name} {done} {{ done }} {{other}}"]);
    plain("options = { spaces = true }", text)
        .preview(expect!["{{user.name}} 1.5 x ${user.name} {done} true {{other}}"]);
    plain("options = { delimiters = '${ }' }", text)
        .preview(expect!["{{task}} {{a.b}} {{tags.0}} Ada {done} {{ done }} {{other}}"]);
    plain("options = { delimiters = '{ }' }", text)
        .preview(expect!["{task} {a.b} {tags.0} $Ada True { done } {other}"]);
    plain(PYTHON, "{{{user.name}}} {task!r}").preview(expect!["{Ada} '{{user.name}}'"]);
}

#[test]
fn an_unknown_name_stays_or_fails() {
    plain("", "{{tsak}}\n{{user.nmae}}").findings(expect![[r#"
        a.txt:1 warning unknown-variable at "tsak": the context has no `tsak`; did you mean `task`?
        a.txt:2 warning unknown-variable at "nmae": `user` has no field `nmae`; did you mean `name`?
    "#]]);
    let strict = plain("options = { strict = true }", "{{tsak}}");
    strict.findings(expect![[r#"
        a.txt:1 error unknown-variable at "tsak": the context has no `tsak`; did you mean `task`?
    "#]]);
    strict.preview(expect!["fails: the data has no `tsak`"]);
}

#[test]
fn near_misses_are_reported_and_json_is_not() {
    plain("required = ['done']", "{{ task }}\n{{task}\n{task}\n{{user}}").findings(expect![[r#"
        a.txt:1 error missing-required at "{{ task }}": `done` is required, but the prompt never uses it; add `{{done}}`
        a.txt:1 warning foreign-placeholder at "{{ task }}": `{{ task }}` is sent as it stands; the option `spaces` is off: write `{{task}}`
        a.txt:2 warning foreign-placeholder at "{{task}": `{{task}` is sent as it stands; it is not closed: write `{{task}}`
        a.txt:3 warning foreign-placeholder at "{task}": `{task}` is sent as it stands; this engine spells it another way: write `{{task}}`
        a.txt:4 warning object-printed at "{{user}}": `user` is an object, so the prompt gets whatever your program makes of one; print one of its fields
    "#]]);
    plain("", r#"{"a": {"b": 1}} {{"a": 1}} {{ other }} ${HOME} style={{margin: 0}}"#).is_clean();
    plain("options = { delimiters = '{ }' }", r#"{"a": {"b": 1}} {task: 1} { task } {{task}}"#)
        .is_clean();
}

#[test]
fn python_fails_on_any_other_brace() {
    plain(PYTHON, "{\"a\": {\"b\": 1}}\n{ task }\n}\n{}").findings(expect![[r#"
        a.txt:1 error syntax-error at "{\"a\": {\"b\": 1}}": Python's `format` takes these braces for a placeholder, and fails; double each brace that is meant as text
        a.txt:2 error syntax-error at "{ task }": Python's `format` takes these braces for a placeholder, and fails; for a placeholder: write `{task}`
        a.txt:3 error syntax-error at "}": Python's `format` fails on a brace that has no partner; double each brace that is meant as text
        a.txt:4 error syntax-error at "{}": Python's `format` takes these braces for a placeholder, and fails; double each brace that is meant as text
    "#]]);
    plain(PYTHON, "{\"a\": {\"b\": 1}} {task}").fixed("{{\"a\": {{\"b\": 1}}}} {task}");
}

#[test]
fn names_are_completed_and_shown() {
    plain("", "{{$0").completions(expect!["task user a.b done tags"]);
    plain("", "{{user.$0}} x").completions(expect!["name"]);
    plain(PYTHON, "Hi {user.$0").completions(expect!["name"]);
    plain("", "user.$0").completions(expect![""]);
    plain("", "{{user.na$0me}}").hover(expect![[r#"
        ```
        name: string
        ```

        In sample `s`:
        ```json
        "Ada"
        ```"#]]);
}

#[test]
fn conversions_and_specs_are_pythons() {
    plain(PYTHON, "{a.b:06.2f} {tags[0]:>3} {tags.0!r} {done:d} {user.name:.{done:d}} {tags}")
        .preview(expect![[r#"001.50   x 'x' 1 A ["x"]"#]]);
    plain(PYTHON, "{user.name[0]}").preview(expect!["A"]);
    let own_spec = plain("options.delimiters = '{ }'", "{task:upper}");
    own_spec.is_clean();
    own_spec.preview(expect!["⟦stand-in: {task:upper}⟧"]);
    plain(PYTHON, "{task:.2f}").findings(expect![[r#"
        a.txt:1 error bad-format at "{task:.2f}": `task` is a string, so Python fails on `{task:.2f}`
    "#]]);
    plain("options.delimiters = '{ }'", "{other:>3} {user.name:>4}")
        .preview(expect!["{other:>3}  Ada"]);
}

#[test]
fn a_dollar_sign_is_read_as_python_reads_it() {
    let text = "$done ${user.name} $$done $20";
    plain("options.delimiters = '${ }'", text).preview(expect!["true Ada $done $20"]);
    let strict = plain("options = { delimiters = '${ }', strict = true }", text);
    strict.findings(expect![[r#"
        a.txt:1 error syntax-error at "$": Python's `substitute` fails on a `$` that starts no placeholder; write `$$` for a dollar sign
    "#]]);
    strict
        .preview(expect!["fails: Python's `substitute` fails on a `$` that starts no placeholder"]);
}
