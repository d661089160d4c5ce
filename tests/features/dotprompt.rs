//! The Dotprompt host.

use expect_test::expect;
use prompt_lsp_analysis::{Data, Source};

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
    .findings(expect![[""]]);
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
    .findings(expect![[""]]);
}

#[test]
fn mistakes_in_schemas() {
    Fixture::new(
        "//- index.ts\nai.defineSchema('Recipe', z.object({}));
//- a.prompt\n---\ninput:\n  schema:\n    a: str\n    b(list): string\n    c(array)?: string\n    d: 1
    e: Recipe, fine\n    f: Elsewhere\n    g: [x, y]\noutput:\n  schema: Recipee\ntools: one\n---\n{{a.x}}{{e.x}}{{f.x}}
//- b.prompt\n---\ninput:\n  schema:\n    type: string\n    name: string\n---\n{{name}}",
    )
    .findings(expect![[""]]);
}

#[test]
fn misused_helpers_give_one_finding_each() {
    with_body(
        "{{role system}} {{role \"User\"}} {{role \"sytem\"}} {{role name}} {{role \"assistant\"}}
{{history}} {{this.history}} {{media name}} {{media src=name}} {{media url=\"a b\"}}
{{json}} {{json name indnt=2}} {{ifEquals name 1}} {{#ifEquals name}}{{/ifEquals}} {{#if (now)}}{{/if}}",
    )
    .findings(expect![[""]]);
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
        .findings(expect![[""]]);
}

#[test]
fn a_partial_anywhere_in_the_folder_is_checked_for_each_caller() {
    Fixture::new(&format!(
        "//- prompts/parts/_sign.prompt\n{{{{name}}}} {{{{style}}}}
//- prompts/chat/a.prompt\n{SCHEMA}{{{{> sign style='dry'}}}}
//- prompts/chat/a.short.prompt\n{SCHEMA}{{{{> sign}}}} {{{{> a}}}}"
    ))
    .findings(expect![[""]]);
    Fixture::new(
        "//- go.mod\n//- ai/_sign.prompt\n Bye\n//- ai/chat/a.prompt\n{{role 'user'}}{{> sign}}",
    )
    .preview(expect!["<<<dotprompt:role:user>>> Bye"]);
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
        let found = workspace.snapshot().discover(&memory::path(""));
        let stems: Vec<_> =
            found.iter().map(|it| it.file_stem().unwrap().to_str().unwrap()).collect();
        assert_eq!(stems.join(" "), expected, "{files:?}");
    }
}

#[test]
fn completion_and_hover() {
    with_body("{{$0").completions(expect![[""]]);
    with_body("{{#each orders}}{{this.$0").completions(expect!["id"]);
    with_body("{{@metadata.$0}}").completions(expect!["prompt docs messages"]);
    with_body("{{media url=name con$0=1}}").completions(expect!["url contentType"]);
    with_body("{{na$0me}}").hover(expect![[""]]);
    with_body("{{ro$0le 'user'}}").hover(expect![[""]]);
    Fixture::new("//- a.prompt\n---\nname: '{{$0'\n---\nx").completions(expect![""]);
}

#[test]
fn the_context_follows_the_buffer() {
    let path = memory::path("a.prompt");
    let mut workspace = memory::workspace([("a.prompt", "")]);
    for (field, findings) in [("a", 0), ("b", 1), ("a?", 0)] {
        let text = format!("---\ninput:\n  schema:\n    {field}: string\n---\n{{{{a}}}}");
        workspace.set_buffer(Source::new(&path, text));
        assert_eq!(workspace.snapshot().check(std::slice::from_ref(&path)).len(), findings);
    }
}

#[test]
fn the_defaults_fill_a_preview_but_not_given_data() {
    let fixture =
        with_body("\n {{role 'system'}}{{tone}}\n{{history}}{{name}}{{media url='u'}}\n\n");
    let show = |data| {
        let rendered = fixture.snapshot.render(&fixture.path, data).unwrap();
        let text = rendered.text();
        let messages = rendered.messages.iter();
        format!("{:?}", Vec::from_iter(messages.map(|it| (&it.role, &text[it.output.range()]))))
    };
    expect![[""]].assert_eq(&show(Data::DefaultSample));
    expect![[""]].assert_eq(&show(Data::File(&Source::new("/data.json", "{}"))));
}
