//! The Dotprompt host.

use base::source::Source;
use expect_test::expect;
use project::claims::discover;
use project::render::Data;

use crate::fixture::Fixture;
use crate::memory;

const SCHEMA: &str = "---
input:
  schema:
    name: string, who asks
    history?: string
    orders(array, newest first):
      id: integer
    tone?(enum): [warm, brief]
  default:
    name: Ada
---
";

fn with_body(body: &str) -> Fixture {
    Fixture::new(&format!("//- prompts/a.prompt\n{SCHEMA}{body}"))
}

#[test]
fn the_six_common_mistakes_are_caught_and_json_in_prose_is_not() {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.prompt']\nhost = 'dotprompt'\nrequired = ['tone']
//- a.prompt\n{SCHEMA}{{{{nmae}}}} {{{{name.first}}}} {{\"a\": {{\"b\": 1}}}}
{{{{#each orders}}}}{{{{ids}}}}{{{{/each}}}} {{{{> gone}}}} {{{{#if name}}}}"
    ))
    .findings(expect![[r#"
        a.prompt:1 error missing-required at "---": `tone` is required, but the prompt never uses it; add `{{tone}}`
        a.prompt:12 warning unknown-variable at "nmae": the context has no `nmae`; did you mean `name`?
        a.prompt:12 warning unknown-variable at "first": `name` is a string and has no field `first`
        a.prompt:13 warning unknown-variable at "ids": an item of `orders` has no field `ids`; did you mean `id`?
        a.prompt:13 error unknown-partial at "gone": there is no partial `gone`
        a.prompt:13 error syntax-error at "{{#if name}}": this block is never closed with `{{/if}}`
    "#]]);
}

#[test]
fn each_cause_of_front_matter_that_is_sent() {
    Fixture::new(
        "//- bom.prompt\n\u{feff}---\nmodel: m\n---\nx
//- comment.prompt\n# Ours\n---\nmodel: m\n---\nx
//- empty.prompt\n---\n---\nx
//- last.prompt\n---\nmodel: m\n---
//- open.prompt\n---\nmodel: m\nx
//- repeated.prompt\n---\nmodel: m\nmodel: n\n---\nx
//- tab.prompt\n---\nconfig:\n\ta: 1\n---\nx
//- _partial.prompt\n---\nmodel: m\n---\nx
//- fine.prompt\n---\ndescription: {{a}} \nname: '{{#if'\n---\n{{> partial}}
//- rule.prompt\n# Title\n---\nNote: prose\n---\nx",
    )
    .findings(expect![[r#"
        _partial.prompt:1 warning front-matter-sent at "---": the front matter is sent to the model as text, because a partial has no settings
        bom.prompt:1 warning front-matter-sent at "---": the front matter is sent to the model as text, because the file starts with a byte order mark
        comment.prompt:2 warning front-matter-sent at "---": the front matter is sent to the model as text, because `---` is not the very start of the file
        empty.prompt:1 warning front-matter-sent at "---": the front matter is sent to the model as text, because it is empty; remove both lines, or add a setting
        last.prompt:1 warning front-matter-sent at "---": the front matter is sent to the model as text, because its closing `---` has no line end
        open.prompt:1 warning front-matter-sent at "---": the front matter is sent to the model as text, because no line of just `---` closes it
        repeated.prompt:3 warning front-matter-sent at "model": the front matter is sent to the model as text, because it is not valid YAML: the key `model` is repeated
        tab.prompt:3 warning front-matter-sent at "": the front matter is sent to the model as text, because it is not valid YAML: tabs disallowed within this context (block indentation)
    "#]]);
}

#[test]
fn mistakes_in_schemas() {
    Fixture::new(
        "//- index.ts\nai.defineSchema('Recipe', z.object({}));
//- a.prompt\n---\ninput:\n  schema:\n    a: str\n    b(list): string\n    c(array)?: string\n    d: 1
    e: Recipe, fine\n    f: Elsewhere\n    g: [x, y]\noutput:\n  schema: Recipee\ntools: one\n---\n{{a.x}}{{e.x}}{{f.x}}
//- b.prompt\n---\ninput:\n  schema:\n    type: string\n    name: string\n---\n{{name}}",
    )
    .findings(expect![[r#"
        a.prompt:4 error invalid-front-matter at "str": `str` is no type, and the program registers no such schema; Picoschema spells it another way: write `string`
        a.prompt:5 error invalid-front-matter at "b(list)": only `array`, `object` and `enum` go in parentheses, not `list`
        a.prompt:6 error invalid-front-matter at "c(array)?": the `?` goes before the parentheses
        a.prompt:7 error invalid-front-matter at "1": a type belongs here, not a number
        a.prompt:10 error invalid-front-matter at "[x, y]": a list is no type; for a choice of values, write `name(enum):`
        a.prompt:12 error invalid-front-matter at "Recipee": `Recipee` is no type, and the program registers no such schema; did you mean `Recipe`?
        a.prompt:13 error invalid-front-matter at "one": `tools` must be a list, but is a string
        b.prompt:4 warning invalid-front-matter at "type": a field named `type` makes this the JSON Schema of one string, and the other fields are lost; give it a description: `type: string, the kind`
    "#]]);
}

#[test]
fn misused_helpers_give_one_finding_each() {
    with_body(
        "{{role system}} {{role \"User\"}} {{role \"sytem\"}} {{role name}} {{role \"assistant\"}}
{{history}} {{this.history}} {{media name}} {{media src=name}} {{media url=\"a b\"}}
{{json}} {{json name indnt=2}} {{ifEquals name 1}} {{#ifEquals name}}{{/ifEquals}} {{#if (now)}}{{/if}}",
    )
    .findings(expect![[r#"
        prompts/a.prompt:12 warning broken-marker at "system": `system` is read as a variable, so the role becomes `undefined`; a role needs quotes: write `"system"`
        prompts/a.prompt:12 warning broken-marker at "\"User\"": a role has only lower-case letters, so this starts no message, and the text after it may be lost; did you mean `user`?
        prompts/a.prompt:12 warning broken-marker at "\"sytem\"": models know no role `sytem`; did you mean `system`?
        prompts/a.prompt:13 warning wrong-arguments at "history": `history` calls the helper of that name; to read the field: write `this.history`
        prompts/a.prompt:13 error wrong-arguments at "name": `media` takes its address as `url=…`, and fails on a plain argument
        prompts/a.prompt:13 warning broken-marker at "media": `media` has no `url=`, so the address that is sent is `undefined`
        prompts/a.prompt:13 warning broken-marker at "\"a b\"": the address is cut at its first space; write `%20`
        prompts/a.prompt:14 error wrong-arguments at "json": `json` takes 1 argument, but gets none
        prompts/a.prompt:14 warning wrong-arguments at "indnt": `json` ignores `indnt=`; did you mean `indent`?
        prompts/a.prompt:14 error wrong-arguments at "ifEquals": `ifEquals` needs a block: write `{{#ifEquals …}}…{{/ifEquals}}`
        prompts/a.prompt:14 error wrong-arguments at "ifEquals": `ifEquals` takes 2 arguments, but gets 1
        prompts/a.prompt:14 error unknown-helper at "now": there is no helper `now`; register it with `defineHelper`, or list it under `helpers` in prompt-lsp.toml
    "#]]);
}

#[test]
fn what_the_program_registers_is_known() {
    let body = "---\ninput:\n  schema:\n    a: string\n---\n{{loud a}} {{#with a}}{{> sign}}{{/with}} {{loud}}";
    for (file, source) in [
        ("src/a.ts", "ai.defineHelper(\n  'loud', f); ai.definePartial(`sign`, '');"),
        ("main.go", "genkit.DefineHelper(g, \"loud\", f)\ngenkit.DefinePartial(g, \"sign\", s)"),
        ("a.py", "ai.define_helper(name='loud', fn=f)\nai.define_partial(\"sign\", s)"),
        ("a.dart", "ai.defineHelper('loud', f); ai.definePartial('sign', s);"),
        ("a.js", "new Dotprompt({ helpers: { a(b, c) { d }, loud }, partials: { 'sign': '' } })"),
        (
            "b.js",
            "ai.defineHelper('loud', f); for (const it of all) ai.definePartial(it.name, it.text);",
        ),
    ] {
        let fixture = Fixture::new(&format!("//- {file}\n{source}\n//- prompts/a.prompt\n{body}"));
        fixture.is_clean();
        fixture
            .preview(expect!["⟦stand-in: loud a⟧ ⟦stand-in: the partial sign⟧ ⟦stand-in: loud⟧"]);
    }
    Fixture::new("//- node_modules/x/a.js\nai.defineHelper('loud', f)\n//- prompts/a.prompt\n{{role 'user'}}{{loud 1}}")
        .findings(expect![[r#"
            prompts/a.prompt:1 error unknown-helper at "loud": there is no helper `loud`; register it with `defineHelper`, or list it under `helpers` in prompt-lsp.toml
        "#]]);
}

#[test]
fn only_code_registers_and_unread_code_may_register_anything() {
    let with = |file: &str, source: &str| {
        Fixture::new(&format!(
            "//- {file}\n{source}\n//- prompts/a.prompt\n{{{{role 'user'}}}}{{{{loud 1}}}}"
        ))
    };
    for (file, source) in [
        ("a.py", "Dotprompt(helpers={'loud': f}, partials=None)"),
        (
            "a.go",
            "package a\nvar o = &dotprompt.DotpromptOptions{Helpers: map[string]any{\"loud\": f}}",
        ),
        ("b.go", "package a\nfunc (a *App) Start() { genkit.DefineHelper(a.g, \"loud\", f) }"),
        ("a.ts", "const options = { helpers: { ...more } }; new Dotprompt(options);"),
        ("broken.ts", "ai.defineHelper('loud', (text) => "),
        ("A.java", "class A { void f() { prompts.defineHelper(name, f); } }"),
    ] {
        with(file, source).is_clean();
    }
    for (file, source) in [
        ("a.ts", "// ai.defineHelper('loud', f);\nconst s = \"ai.defineHelper('loud', f)\";"),
        ("a.py", "def define_helper(name, fn):\n    pass"),
        ("a.kt", "ai.definePartial(\"loud\", text)"),
    ] {
        let Fixture { snapshot, .. } = with(file, source);
        let findings = project::check(&snapshot, &[memory::path("prompts/a.prompt")]);
        let rules = Vec::from_iter(findings.iter().map(|it| it.rule.name()));
        assert_eq!(rules, ["unknown-helper"], "{file}");
    }
}

#[test]
fn a_partial_anywhere_in_the_folder_is_checked_for_each_caller() {
    Fixture::new(&format!(
        "//- prompts/parts/_sign.prompt\n{{{{name}}}} {{{{style}}}}
//- prompts/chat/a.prompt\n{SCHEMA}{{{{> sign style='dry'}}}}
//- prompts/chat/a.short.prompt\n{SCHEMA}{{{{> sign}}}} {{{{> a}}}}"
    ))
    .findings(expect![[r#"
        prompts/chat/a.short.prompt:12 error unknown-partial at "a": there is no partial `a`; there is only `sign`
        prompts/parts/_sign.prompt:1 warning unknown-variable at "style": the context has no `style`; there are `name`, `history`, `orders` and `tone`
    "#]]);
    Fixture::new(
        "//- go.mod\n//- ai/_sign.prompt\n Bye\n//- ai/chat/a.prompt\n{{role 'user'}}{{> sign}}",
    )
    .preview(expect!["<<<dotprompt:role:user>>> Bye"]);
}

#[test]
fn a_made_up_role_is_one_that_the_host_takes() {
    Fixture::new(
        "//- prompts/a.prompt\n---\ninput:\n  schema:\n    turns(array):\n      role: string\n---
{{#each turns}}{{role this.role}}Hi{{/each}}",
    )
    .preview(expect!["<<<dotprompt:role:user>>>Hi<<<dotprompt:role:assistant>>>Hi"]);
}

#[test]
fn only_files_that_may_be_dotprompt_are_claimed() {
    let dotprompt = "---\nmodel: m\n---\nx";
    for (files, expected) in [
        (&[("a.prompt", "Hi {{name}}"), ("b.prompt", "{{#if a}}{{b.")][..], "a b"),
        (&[("a.prompt", "{% if a %}x{% endif %}"), ("b.prompt", "Hi")], ""),
        (&[("a.prompt", "{{ a | upper }}"), ("b.prompt", "{{ b }}")], ""),
        (&[("a.prompt", "Reply {{\"a\": 1}}"), ("b.prompt", "Hi {name}")], ""),
        (&[("a.prompt", "{{ .Name }}")], ""),
        (&[("a.prompt", "{{#if (eq a b)}}x{{/if}}")], ""),
        (&[("a.prompt", "---\nmodel: m\nendpoint: chat\n---\n{{ a b }}")], ""),
        (&[("a.prompt", dotprompt), ("b.prompt", "{{eq a b}}"), ("c.prompt", "{% if a %}")], "a b"),
        (&[("a.prompt", dotprompt), ("j/b.prompt", "Hi"), ("j/c.prompt", "{% if a %}")], "a"),
    ] {
        let workspace =
            memory::workspace(files.iter().map(|(name, text)| (format!("prompts/{name}"), *text)));
        let found = discover(&workspace.snapshot(), &memory::path(""));
        let stems: Vec<_> =
            found.iter().map(|it| it.file_stem().unwrap().to_str().unwrap()).collect();
        assert_eq!(stems.join(" "), expected, "{files:?}");
    }
}

#[test]
fn completion_and_hover() {
    with_body("{{$0").completions(expect![
        "name history orders tone role history section media json lookup log this @root @metadata"
    ]);
    with_body("{{#each orders}}{{this.$0").completions(expect!["id"]);
    with_body("{{@metadata.$0}}").completions(expect!["prompt docs messages"]);
    with_body("{{media url=name con$0=1}}").completions(expect!["url contentType"]);
    with_body("{{na$0me}}").hover(expect![[r#"
        ```
        name: string
        ```

        who asks

        In sample `default`:
        ```json
        "Ada"
        ```"#]]);
    with_body("{{ro$0le 'user'}}").hover(expect![[r#"
        ```
        role(name: string) -> string
        ```

        Starts a message with this role: `"system"`, `"user"`, `"model"` or `"tool"`.

        With sample `default`:
        ```text
        ⟦role: user⟧
        ```
        ≈ 0 tokens (`o200k_base`; an estimate for other models)"#]]);
    Fixture::new("//- a.prompt\n---\nname: '{{$0'\n---\nx").completions(expect![""]);
}

#[test]
fn a_hover_labels_media_and_counts_only_text() {
    let picture = format!("Hi{{{{media url='data:image/png;base64,{}'}}}}", "AAAA".repeat(20_000));
    for (body, expected) in [
        (&*picture, "\nHi⟦media: image/png, 60 KB⟧\n```\n≈ 1 token "),
        ("{{role 'User'}}Hi", "\n⟦lost: text after a broken marker⟧\n```\n≈ 0 tokens "),
    ] {
        let Fixture { snapshot, path, offset } =
            with_body(&format!("{{{{#i$0f name}}}}{body}{{{{/if}}}}"));
        let hover = ide::hover(&snapshot, &path, offset).unwrap().markdown;
        assert!(hover.contains(expected), "{hover}");
    }
}

#[test]
fn the_context_follows_the_buffer() {
    let path = memory::path("a.prompt");
    let mut workspace = memory::workspace([("a.prompt", "")]);
    for (field, findings) in [("a", 0), ("b", 1), ("a?", 0)] {
        let text = format!("---\ninput:\n  schema:\n    {field}: string\n---\n{{{{a}}}}");
        workspace.set_buffer(Source::new(&path, text));
        assert_eq!(
            project::check(&workspace.snapshot(), std::slice::from_ref(&path)).len(),
            findings
        );
    }
}

#[test]
fn the_defaults_fill_a_preview_but_not_given_data() {
    let fixture =
        with_body("\n {{role 'system'}}{{tone}}\n{{history}}{{name}}{{media url='u'}}\n\n");
    let show = |data| {
        let rendered =
            project::render(&fixture.snapshot, &fixture.path.as_path().into(), data).unwrap();
        let text = rendered.text();
        let messages = rendered.messages.iter();
        format!("{:?}", Vec::from_iter(messages.map(|it| (&it.role, &text[it.output.range()]))))
    };
    expect![[r#"[("system", "warm\n"), ("model", "Ada<<<dotprompt:media:url u>>>")]"#]]
        .assert_eq(&show(Data::DefaultSample));
    expect![[r#"[("model", "<<<dotprompt:media:url u>>>")]"#]]
        .assert_eq(&show(Data::File(&Source::new("/data.json", "{}"))));
}
