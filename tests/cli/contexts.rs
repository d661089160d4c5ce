//! A declared context either checks names or says why it does not.

use expect_test::{Expect, expect};

use crate::check_places;
use crate::project::Project;

const TITLED: &str = r#"{"type": "object", "properties": {"title": {"type": "string"}}}"#;
const API: &str = "openapi: 3.1.0
components:
  schemas:
    Doc: {type: object, properties: {title: {type: string}}}
    a/b: {$ref: '#/components/schemas/Doc'}
";

/// The template `a.j2` reads `titel`, and its entry has these `keys`.
fn project(keys: &str, files: &[(&str, &str)]) -> Project {
    let config = format!("[[templates]]\nfiles = ['a.j2']\nsyntax = 'jinja'\n{keys}\n");
    Project::new(&[&[("prompt-lsp.toml", &*config), ("a.j2", "{{ titel }}")], files].concat())
}

/// Compares the exit code and the findings, which must be the same when only the template is named.
#[track_caller]
fn check(keys: &str, files: &[(&str, &str)], expected: Expect) {
    let project = project(keys, files);
    let [whole, named] = [".", "a.j2"].map(|path| {
        let outcome = project.run(&["check", "--format", "json", path]);
        let lines = outcome.findings().into_iter().map(|it| {
            let text = |key: &str| it[key].as_str().unwrap().to_owned();
            format!("{} {}: {}\n", text("file"), text("severity"), text("message"))
        });
        format!("exit {}\n{}", outcome.code.unwrap(), String::from_iter(lines))
    });
    assert_eq!(whole, named);
    expected.assert_eq(&whole);
}

#[test]
fn a_pattern_of_samples_must_find_one() {
    let files = &[("samples/a.json", r#"{"title": "A"}"#)];
    check(
        "samples = ['sampels/*.json']",
        files,
        expect![[r#"
        exit 2
        prompt-lsp.toml error: no file matches `sampels/*.json`; did you mean `samples/*.json`?
    "#]],
    );
    check(
        "samples = ['samples/*.yaml']",
        files,
        expect![[r#"
        exit 2
        prompt-lsp.toml error: no file matches `samples/*.yaml`; there is `samples/a.json`
    "#]],
    );
    check(
        "samples = ['sampels']",
        files,
        expect![[r#"
        exit 2
        prompt-lsp.toml error: `sampels`: the file cannot be read: it does not exist; did you mean `samples`?
    "#]],
    );
    check(
        "samples = ['*.yaml']\nvariables = ['titel']",
        &[],
        expect![[r#"
        exit 1
        prompt-lsp.toml warning: no file matches `*.yaml`; add a sample there, or remove the pattern
    "#]],
    );
}

#[test]
fn samples_that_give_the_context_must_show_a_name() {
    for empty in ["{}", "[]", "", "# None yet.\n", "null"] {
        let project = project("samples = ['s.yaml']", &[("s.yaml", empty)]);
        check_places(&project, &["a.j2"], 2, &["s.yaml:1:1 invalid-config"]);
    }
    check(
        "samples = ['s.json']",
        &[("s.json", "{}")],
        expect![[r#"
        exit 2
        s.json error: this sample is empty, so it gives no context and no name is checked; write the values that the program passes, each under its name
    "#]],
    );
}

#[test]
fn an_empty_object_is_a_sample_where_the_context_is_known() {
    let files = &[("a.json", "{}"), ("b.json", r#"{"titel": "A"}"#)];
    check_places(&project("samples = ['*.json']", files), &[], 0, &[]);
    check_places(&project("samples = ['a.json']\nvariables = ['titel']", files), &[], 0, &[]);
}

#[test]
fn a_file_that_is_no_schema_is_refused() {
    let file = |text| [("s.json", text)];
    check(
        "schema = 's.json'",
        &file(r#"{"title": "A", "type": "bug", "user": {}}"#),
        expect![[r#"
        exit 2
        prompt-lsp.toml error: `s.json` is no JSON Schema; if it is example data, list it under `samples`
    "#]],
    );
    check(
        "schema = 's.json'",
        &file(r#"{"title": "A"}"#),
        expect![[r#"
        exit 2
        prompt-lsp.toml error: `s.json` lists no properties, so no name is checked; list them under `properties`, or give example data under `samples` instead
    "#]],
    );
    check(
        "schema = 's.json'",
        &file(r#"{"items": [{"name": "A"}], "count": 1}"#),
        expect![[r#"
        exit 2
        prompt-lsp.toml error: `s.json` is no JSON Schema; if it is example data, list it under `samples`
    "#]],
    );
    let tool = format!(r#"{{"name": "search", "parameters": {TITLED}}}"#);
    check(
        "schema = 's.json'",
        &[("s.json", &tool)],
        expect![[r#"
        exit 2
        prompt-lsp.toml error: `s.json` is no JSON Schema; did you mean `s.json#/parameters`?
    "#]],
    );
    check(
        "schema = 'api.yaml'",
        &[("api.yaml", API)],
        expect![[r#"
        exit 2
        prompt-lsp.toml error: `api.yaml` describes a whole API, not one value; name one of its schemas, as in `api.yaml#/components/schemas/Doc`
    "#]],
    );
}

#[test]
fn a_schema_must_list_properties() {
    let file = |text| [("s.yaml", text)];
    check(
        "schema = 's.yaml'",
        &file("type: object"),
        expect![[r#"
        exit 1
        prompt-lsp.toml warning: `s.yaml` lists no properties, so no name is checked; list them under `properties`, or give example data under `samples` instead
    "#]],
    );
    check(
        "schema = 's.yaml'",
        &file("$defs: {Doc: {properties: {a: true}}}"),
        expect![[r#"
        exit 2
        prompt-lsp.toml error: `s.yaml` lists no properties, so no name is checked; name one of its schemas, as in `s.yaml#/$defs/Doc`
    "#]],
    );
    check(
        "schema = 's.yaml'",
        &file("{type: object, propertes: {a: true}}"),
        expect![[r#"
        exit 2
        s.yaml error: `propertes` is no keyword of JSON Schema, so it is ignored; did you mean `properties`?
    "#]],
    );
    check(
        "schema = 's.yaml'",
        &file("$ref: https://example.com/doc.json"),
        expect![[r#"
        exit 0
        prompt-lsp.toml hint: `s.yaml` refers to a URL, which is never fetched, so no name is checked; keep a copy of that schema in the project, and name it
    "#]],
    );
}

#[test]
fn a_slip_that_changes_no_type_leaves_the_context_in_use() {
    check(
        "schema = 's.yaml'",
        &[("s.yaml", "properties: {title: {descripton: A}}")],
        expect![[r#"
        exit 1
        a.j2 warning: the context has no `titel`; did you mean `title`?
        s.yaml hint: `descripton` is no keyword of JSON Schema, so it is ignored; did you mean `description`?
    "#]],
    );
}

#[test]
fn a_pointer_names_a_part_of_a_file() {
    let files = &[("api.yaml", API), ("C#/s.json", TITLED)];
    for schema in [
        "api.yaml#/components/schemas/Doc",
        "api.yaml#/components/schemas/a~1b",
        "C#/s.json",
        "C#/s.json#",
    ] {
        let project = project(&format!("schema = '{schema}'"), files);
        check_places(&project, &[], 1, &["a.j2:1:4 unknown-variable"]);
    }
    check(
        "schema = 'api.yaml#/components/schemas/Dok'",
        files,
        expect![[r#"
        exit 2
        prompt-lsp.toml error: `api.yaml#/components/schemas/Dok` leads nowhere: there is no `Dok`; did you mean `Doc`?
    "#]],
    );
    check(
        "schema = 'api.yaml#Doc'",
        files,
        expect![[r#"
        exit 2
        prompt-lsp.toml error: `api.yaml#Doc` leads nowhere: there is no anchor `Doc`; did you mean `api.yaml#/components/schemas/Doc`?
    "#]],
    );
    check(
        "schema = 'api.yaml#/components/schemas'",
        files,
        expect![[r#"
        exit 2
        prompt-lsp.toml error: `api.yaml#/components/schemas` is no JSON Schema; did you mean `api.yaml#/components/schemas/Doc`?
    "#]],
    );
}

#[test]
fn a_root_type_that_we_cannot_read_is_a_hint() {
    let zod = "import { z } from 'zod';\nexport type C = z.infer<typeof Schema>;";
    check(
        "context = 'c.ts#C'",
        &[("c.ts", zod)],
        expect![[r#"
        exit 0
        prompt-lsp.toml hint: `C` gives no names, so none is checked: `Schema` (c.ts:2) is not resolved; name a type that spells out its fields, or give `schema` or `samples` instead
    "#]],
    );
    check(
        "context = 'c.rs#C'",
        &[("c.rs", "struct C { title: String }")],
        expect![[r#"
        exit 0
        prompt-lsp.toml hint: `C` gives no names, so none is checked: `C` does not derive `Serialize`; derive it, or give `schema` or `samples` instead
    "#]],
    );
    check(
        "context = 'c.go#C'",
        &[("c.go", "package c\ntype C map[string]any\n")],
        expect![[r#"
        exit 0
        prompt-lsp.toml hint: `C` gives no names, so none is checked: name a type that spells out its fields, or give `schema` or `samples` instead
    "#]],
    );
    check(
        "context = 'c.rs#C'",
        &[("c.rs", "#[derive(Serialize)] struct C { a: u8,")],
        expect![[r#"
        exit 0
        prompt-lsp.toml hint: `C` accepts any name, also a misspelled one: its file cannot be parsed in full
    "#]],
    );
    let class = "from lib import Base\nclass C(Base):\n    title: str\n";
    check(
        "context = 'c.py#C'",
        &[("c.py", class)],
        expect![[r#"
        exit 0
        prompt-lsp.toml hint: `C` accepts any name, also a misspelled one: `Base` (c.py:2) is not resolved; name a type that spells out its fields, or give `schema` or `samples` instead
    "#]],
    );
}

#[test]
fn a_root_type_that_the_compiler_would_not_find_is_an_error() {
    let module = "import { D } from './gone';\nexport type C = D;";
    check(
        "context = 'c.ts#C'",
        &[("c.ts", module)],
        expect![[r#"
        exit 2
        prompt-lsp.toml error: `C` gives no names, so none is checked: there is no module `./gone`; mend the program, or generate its code first
    "#]],
    );
    check(
        "context = 'c.go#C'",
        &[("c.go", "package c\ntype C = Gone\n")],
        expect![[r#"
        exit 2
        prompt-lsp.toml error: `C` gives no names, so none is checked: its package declares no `Gone`; mend the program, or generate its code first
    "#]],
    );
}

#[test]
fn types_are_read_from_files_that_git_ignores() {
    let files = &[
        (".gitignore", "*gen.*"),
        ("c.go", "package c\ntype C = D\n"),
        ("gen.go", "package c\ntype D struct{ Title string }\n"),
        ("c.ts", "import { D } from './gen';\nexport type C = D;"),
        ("gen.ts", "export interface D { title: string }"),
        ("lib.rs", "mod codegen;\ntype C = codegen::D;"),
        ("codegen.rs", "#[derive(Serialize)] pub struct D { title: String }"),
        ("c.py", "from gen import D\nclass C(D): pass\n"),
        ("gen.py", "class D:\n    title: str\n"),
    ];
    for file in ["c.go", "c.ts", "lib.rs", "c.py"] {
        let project = project(&format!("context = '{file}#C'"), files);
        check_places(&project, &[], 1, &["a.j2:1:4 unknown-variable"]);
    }
}

#[test]
fn a_map_as_the_context_gets_a_hint() {
    for (keys, file) in [
        ("context = 'm.ts#C'", ("m.ts", "export type C = Record<string, string>")),
        ("context = 'm.ts#C'", ("m.ts", "export interface C { [name: string]: number }")),
        ("context = 'm.go#C'", ("m.go", "package m\ntype C map[string]string")),
        ("context = 'm.go#C'", ("m.go", "package m\ntype C map[string]any")),
        ("schema = 's.json'", ("s.json", r#"{"additionalProperties": {"type": "string"}}"#)),
        ("schema = 's.json'", ("s.json", r#"{"patternProperties": {"^t": {"type": "string"}}}"#)),
    ] {
        let outcome = project(keys, &[file]).run(&["check", "--format", "json"]);
        let [hint] = &outcome.findings()[..] else { panic!("{file:?}: {outcome:#?}") };
        let message = hint["message"].as_str().unwrap();
        assert_eq!(hint["severity"], "hint", "{file:?}");
        assert!(message.contains("is checked") && !message.contains("parsed"), "{message}");
    }
}

#[test]
fn a_property_outside_of_properties_is_reported() {
    let check = |object: &str, expected| {
        let schema = format!(r#"{{"properties": {{"titel": {{}}, "u": {object}}}}}"#);
        check("schema = 's.json'", &[("s.json", &schema)], expected);
    };
    check(
        r#"{"type": "object", "name": {"type": "string"}, "age": {"type": "number"}}"#,
        expect![[r#"
            exit 1
            s.json warning: `name` is not under `properties`, so no name in this object is checked; move it there
        "#]],
    );
    check(
        r#"{"title": {"type": "string"}}"#,
        expect![[r#"
        exit 1
        s.json warning: `title` is not under `properties`, so no name in this object is checked; move it there
    "#]],
    );
    check(
        r#"{"type": "object", "default": {"type": "string"}, "ui": {"type": "tabs"}}"#,
        expect![[r#"
            exit 0
        "#]],
    );
    check(
        r#"{"properties": {"a": {}}, "ui": {"type": "object"}}"#,
        expect![[r#"
        exit 0
    "#]],
    );
}
