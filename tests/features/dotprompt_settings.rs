//! Mistakes in Dotprompt's front matter that the package takes without a word.

use expect_test::{Expect, expect};

use crate::fixture::{Fixture, show};

fn prompt(front_matter: &str, body: &str) -> Fixture {
    Fixture::new(&format!("//- a.prompt\n---\n{front_matter}\n---\n{body}"))
}

#[track_caller]
fn check(front_matters: &[&str], expected: Expect) {
    let shown = front_matters.iter().map(|it| show(&prompt(it, "Hi").all_findings()));
    expected.assert_eq(&shown.collect::<String>());
}

#[test]
fn misspelled_keys() {
    check(
        &[
            "modle: m\ninputs:\n  schema:\n    a: string\nouput: {}\ntool: [a]\nmax_turns: 2",
            "input:\n  shema: A\n  defaults: {}\noutput:\n  fromat: json",
            "config:\n  temprature: 1",
        ],
        expect![[r#"
            a.prompt:2 warning ignored-key at "modle": Dotprompt ignores `modle`; did you mean `model`?
            a.prompt:3 warning ignored-key at "inputs": Dotprompt ignores `inputs`; did you mean `input`?
            a.prompt:6 warning ignored-key at "ouput": Dotprompt ignores `ouput`; did you mean `output`?
            a.prompt:7 warning ignored-key at "tool": Dotprompt ignores `tool`; did you mean `tools`?
            a.prompt:8 warning ignored-key at "max_turns": Dotprompt ignores `max_turns`; did you mean `maxTurns`?
            a.prompt:3 warning ignored-key at "shema": Dotprompt ignores `input.shema`; did you mean `schema`?
            a.prompt:4 warning ignored-key at "defaults": Dotprompt ignores `input.defaults`; did you mean `default`?
            a.prompt:6 warning ignored-key at "fromat": Dotprompt ignores `output.fromat`; did you mean `format`?
            a.prompt:3 warning ignored-key at "temprature": models know no setting `temprature`; did you mean `temperature`?
        "#]],
    );
}

#[test]
fn misplaced_keys() {
    check(
        &[
            "input:\nschema:\n  a: string",
            "input:\n  a: string\n  b?: string",
            "model: m\noutput.format: json\ntemperature: 1",
            "input: Order",
        ],
        expect![[r#"
            a.prompt:3 warning ignored-key at "schema": Dotprompt ignores `schema`; indent `schema:` below `input:`
            a.prompt:3 warning ignored-key at "a": Dotprompt ignores `input.a`; a schema goes below `schema:`
            a.prompt:3 warning ignored-key at "output.format": Dotprompt ignores `output.format`; indent `format:` below `output:`
            a.prompt:4 hint ignored-key at "temperature": Dotprompt ignores `temperature`; indent `temperature:` below `config:`
            a.prompt:2 warning ignored-key at "Order": `input` is a string, so Dotprompt ignores it; it takes the keys `schema` and `default`
        "#]],
    );
}

#[test]
fn the_keys_of_a_program_are_left_alone() {
    let own =
        "mode: chat\nmodels: [a, b]\nmodel2: b\nmodelName: c\nuser: me\ngame: go\nversions: [1]
pools: [a]\nschema: v1\nformat: md\nacme.input: 1\nconfig.acme: 1\nuse: [retry]\nmaxTurns: 2
input:\n  schema: A\n  schemas: []\n  examples: []\ninputs: {}
output:\n  contentType: text/plain\n  constrained: true
config:\n  max_output_tokens: 9\n  topA: 1\n  topK: 1\n  thinkingConfig: {}";
    prompt(own, "Hi").is_clean();
    prompt("model: m\noutputs: [a]", "{{json @metadata.prompt.raw.outputs}}").is_clean();
}

const SCHEMA: &str = "input:
  schema:
    tier?(enum): [free, pro]
    level(enum): [1, 2]
    name: string
    age?: integer
    tags(array): string
    home:
      city: string
    extra: any
    order: Order";

#[test]
fn defaults_that_do_not_fit_the_schema() {
    let with = |default: &str| format!("{SCHEMA}\n  default: {default}");
    let fitting = "{tier: null, level: 2.0, name: '', age: 3, tags: [a], home: {}, extra: {a: 1}, order: [1]}";
    prompt(&with(fitting), "Hi").is_clean();
    prompt("input:\n  schema:\n    (*): string\n  default: {a: b}", "Hi").is_clean();
    check(
        &[
            &with("{teir: pro, home: {cty: Rome}}"),
            &with("{tier: Pro, level: '1', name: 7, age: 1.5, tags: [a, {}], home: Rome}"),
            "input:\n  default: [a]",
        ],
        expect![[r#"
            a.prompt:13 warning invalid-front-matter at "teir": `input.default` has `teir`, but the schema has no such field; did you mean `tier`?
            a.prompt:13 warning invalid-front-matter at "cty": `input.default.home` has `cty`, but the schema has no such field; did you mean `city`?
            a.prompt:13 warning invalid-front-matter at "Pro": the schema does not allow `"Pro"` for `input.default.tier`; did you mean `pro`?
            a.prompt:13 warning invalid-front-matter at "'1'": the schema does not allow `"1"` for `input.default.level`; it can be `1`, which has another type
            a.prompt:13 warning invalid-front-matter at "7": `input.default.name` is a number, but the schema asks for a string; put it in quotes
            a.prompt:13 warning invalid-front-matter at "1.5": `input.default.age` is a number, but the schema asks for an integer
            a.prompt:13 warning invalid-front-matter at "{}": `input.default.tags[1]` is an object, but the schema asks for a string
            a.prompt:13 warning invalid-front-matter at "Rome": `input.default.home` is a string, but the schema asks for an object
            a.prompt:3 warning invalid-front-matter at "[a]": `input.default` is a list, but the schema asks for an object
        "#]],
    );
}

#[test]
fn comparisons_with_a_value_outside_an_enum() {
    let body = "{{#ifEquals tier 'premium'}}{{else unlessEquals 'fre' tier}}{{/ifEquals}}
{{#ifEquals level '1'}}{{/ifEquals}} {{#ifEquals level 3}}{{/ifEquals}}";
    prompt(SCHEMA, body).findings(expect![[r#"
        a.prompt:14 warning impossible-comparison at "premium": `tier` is never `"premium"`, so this comparison always has the same result; there are `free` and `pro`
        a.prompt:14 warning impossible-comparison at "fre": `tier` is never `"fre"`, so this comparison always has the same result; did you mean `free`?
        a.prompt:15 warning impossible-comparison at "1": `level` is never `"1"`, so this comparison always has the same result; it can be `1`, which has another type
        a.prompt:15 warning impossible-comparison at "3": `level` is never `3`, so this comparison always has the same result; there are `1` and `2`
    "#]]);
    let body = "{{#ifEquals tier 'pro'}}{{/ifEquals}} {{#ifEquals tier null}}{{/ifEquals}}
{{#ifEquals level 2.0}}{{/ifEquals}} {{#ifEquals name 'a'}}{{/ifEquals}} {{> tone style='dry'}}
//- _tone.prompt\n{{#ifEquals style 'warm'}}{{/ifEquals}}";
    prompt(SCHEMA, body).is_clean();
}

#[test]
fn each_way_to_register_a_schema_is_known() {
    let with = |file: &str, source: &str| {
        prompt("input:\n  schema: Recipes", &format!("Hi\n//- {file}\n{source}"))
    };
    let one = "genkit.DefineSchemaFor[Recipe](g)";
    for values in [
        "A{}, Recipes{}",
        "\n&menu.Recipes{N: 1}, // all\n",
        "new(Recipes)",
        "(*Recipes)(nil)",
        "all...",
    ] {
        with("main.go", &format!("{one}\ngenkit.DefineSchemasFor(g, {values})")).is_clean();
    }
    with("a.ts", "ai.defineSchema('Recipe', a); ai.registry.registerSchema('Recipes', b)")
        .is_clean();
    with("a.py", "ai.define_schema('Recipe', A)\nai.define_json_schema('Recipes', b)").is_clean();
    with("main.go", "genkit.DefineSchemasFor(g, Order{}, &Recipe{})").findings(expect![[r#"
        a.prompt:3 error invalid-front-matter at "Recipes": `Recipes` is no type, and the program registers no such schema; did you mean `Recipe`?
    "#]]);
}
