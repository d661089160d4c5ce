use expect_test::expect;

use crate::fixture::Fixture;

const SCHEMA: &str = r#"{"properties": {
    "user": {"properties": {"name": {"type": "string", "description": "Whom to *greet*."}, "full name": {"type": "string"}}},
    "docs": {"type": "array", "items": {"properties": {"title": {"type": "string"}, "tags": {"type": "array", "items": {"type": "string"}}}}},
    "urgent": {"type": "boolean"}
}}"#;

fn with(settings: &str, template: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.hbs']\nschema = 's.json'\n{settings}\n\
         //- s.json\n{SCHEMA}\n//- a.hbs\n{template}"
    ))
}

fn js(template: &str) -> Fixture {
    with("syntax = 'handlebars'", template)
}

#[test]
fn valid_scopes_raise_nothing() {
    js("{{#each docs as |doc i|}}{{doc.title}}{{i}}{{@index}}{{../user.name}}\
        {{#each tags}}{{this}}{{@../index}}{{../title}}{{@root.urgent}}{{/each}}{{else}}{{user.name}}{{/each}}\
        {{#with this}}{{user.[full name]}}{{/with}}{{#docs}}{{title}}{{/docs}}{{#urgent}}{{user.name}}{{/urgent}}\
        {{docs.length}}{{docs.[0].title}}{{lookup user 'name'}}{{#with (lookup docs 0)}}{{title}}{{/with}}")
    .is_clean();
}

#[test]
fn unknown_names_say_where_to_look() {
    js("{{user.nmae}}\n{{name}}\n{{#each docs}}{{user.name}}{{index}}{{/each}}\n{{docs.title}}\n{{../urgent}}\n{{@index}}\n{{zzz.a.b}}")
        .findings(expect![[r#"
            a.hbs:1 warning unknown-variable at "nmae": `user` has no field `nmae`; did you mean `name`?
            a.hbs:2 warning unknown-variable at "name": the context has no `name`; did you mean `user.name`?
            a.hbs:3 warning unknown-variable at "user": an item of `docs` has no field `user`; it exists one scope up: write `../user`
            a.hbs:3 warning unknown-variable at "index": an item of `docs` has no field `index`; the engine's own names start with `@`: write `@index`
            a.hbs:4 warning unknown-variable at "title": `docs` is a list of objects and has no field `title`; its items do, so loop over it
            a.hbs:5 warning unknown-variable at "../urgent": `../` leads above the context, so this is always empty; `if` and `unless` open no scope: write `urgent`
            a.hbs:6 warning unknown-variable at "@index": `@index` exists only inside `each`
            a.hbs:7 warning unknown-variable at "zzz": the context has no `zzz`; there are `user`, `docs` and `urgent`
        "#]]);
}

#[test]
fn values_must_fit_their_use() {
    js("{{user}}\n{{docs}}\n{{#each user.name}}{{x}}{{/each}}\n{{#if}}{{/if}}\n{{if urgent}}\n{{upper user.name}}\n{{lookup user}}")
        .findings(expect![[r#"
            a.hbs:1 warning object-printed at "user": `user` is an object, so the prompt gets `[object Object]`; print one of its fields
            a.hbs:2 warning object-printed at "docs": `docs` is a list of objects, so the prompt gets `[object Object]`; loop over it
            a.hbs:3 warning not-iterable at "user.name": `user.name` is a string, so the loop never runs
            a.hbs:4 error wrong-arguments at "if": `if` takes 1 argument, but gets none
            a.hbs:5 error wrong-arguments at "if": `if` needs a block: write `{{#if …}}…{{/if}}`
            a.hbs:6 error unknown-helper at "upper": there is no helper `upper`; if your program registers it, add it to `helpers` in prompt-lsp.toml
            a.hbs:7 error wrong-arguments at "lookup": `lookup` takes 2 arguments, but gets 1
        "#]]);
}

#[test]
fn one_mistake_gives_one_finding() {
    js("{{#each docs}}{{title}}\n{{user.name}}").findings(expect![[r#"
        a.hbs:1 error syntax-error at "{{#each docs}}": this block is never closed with `{{/each}}`
    "#]]);
    js("{{user.nam").findings(expect![[r#"
        a.hbs:1 error syntax-error at "{{user.nam": this tag has no closing `}}`
    "#]]);
    js("{{user.}}").findings(expect![[r#"
        a.hbs:1 error unknown-variable at "user.": a name must follow the dot after `user`
    "#]]);
}

#[test]
fn strict_mode_fails_on_what_it_prints_but_not_on_what_it_tests() {
    with("syntax = 'handlebars'\noptions = { strict = true }", "{{a}}\n{{#if b}}{{/if}}\n{{#if c.d}}{{/if}}")
        .findings(expect![[r#"
            a.hbs:1 error unknown-variable at "a": the context has no `a`; there are `user`, `docs` and `urgent`
            a.hbs:2 warning unknown-variable at "b": the context has no `b`; there are `user`, `docs` and `urgent`
            a.hbs:3 error unknown-variable at "c": the context has no `c`; there are `user`, `docs` and `urgent`
        "#]]);
}

#[test]
fn rare_failures_of_the_engine_are_errors() {
    js("{{#if user as |u|}}{{u.name}}{{/if}}").findings(expect![[r#"
        a.hbs:1 error unknown-variable at "u": a condition gives `u` no value; only `with` and `each` do
    "#]]);
    with(
        "syntax = 'handlebars'\noptions = { strict = true }",
        "{{user.name.length}}{{docs.length}}",
    )
    .findings(expect![[r#"
        a.hbs:1 error unknown-variable at "length": in strict mode, reading the `length` of a string fails
    "#]]);
}

#[test]
fn declared_helpers_may_do_anything() {
    with(
        "syntax = 'handlebars'\nhelpers = ['upper', 'repeat']",
        "{{upper user}}{{#repeat 3}}{{n}}{{@round}}{{../x}}{{/repeat}}",
    )
    .is_clean();
}

#[test]
fn required_names_count_however_they_are_reached() {
    let settings =
        "syntax = 'handlebars'\nhelpers = ['dump']\nrequired = ['user.name', 'docs.title']";
    with(settings, "{{#with user}}{{name}}{{/with}}{{#each docs as |d|}}{{d.title}}{{/each}}")
        .is_clean();
    with(settings, "{{dump user}}{{dump docs}}").is_clean();
    with(settings, "Hello\n{{#if user}}{{docs.length}}{{/if}}{{! user.name }}").findings(expect![[r#"
        a.hbs:1 error missing-required at "Hello": `user.name` is required, but the prompt never uses it; add `{{user.name}}`
        a.hbs:1 error missing-required at "Hello": `docs.title` is required, but the prompt never uses it; add `{{docs.title}}`
    "#]]);
}

#[test]
fn foreign_placeholders_need_strong_evidence() {
    js("{user.name}\n${urgent}\n{% for d in docs %}x{% endfor %}").findings(expect![[r#"
        a.hbs:1 warning foreign-placeholder at "{user.name}": `{user.name}` is sent as it stands; this engine spells it another way: write `{{user.name}}`
        a.hbs:2 warning foreign-placeholder at "${urgent}": `${urgent}` is sent as it stands; this engine spells it another way: write `{{urgent}}`
        a.hbs:3 warning foreign-placeholder at "{% for d in docs %}": this Jinja tag is sent as text: this template is not Jinja
    "#]]);
    js("Say \"It is done for {user}.\"").is_clean();
    js("{other} `{user}` /users/{user} \\text{user} {\"user\": 1} {% if x %}\n```js\n${user.name}\n```").is_clean();
}

#[test]
fn the_crate_has_its_own_helpers_and_failures() {
    let rust = |template| with("syntax = 'handlebars-rust'", template);
    rust("{{#if (and (eq user.name 'a') (gt (len docs) 1))}}{{../urgent}}{{docs.0.title}}{{/if}}")
        .is_clean();
    rust("{{#if docs.length}}{{/if}}\n{{#user}}{{/user}}\n{{eq urgent}}").findings(expect![[r#"
        a.hbs:1 error unknown-variable at "length": `docs` is a list of objects and has no field `length`; this engine counts with the helper `len`
        a.hbs:2 error unknown-helper at "user": there is no helper `user`; it is a field, which takes no call or block of its own
        a.hbs:3 error wrong-arguments at "eq": `eq` takes 2 arguments, but gets 1
    "#]]);
}

fn strict(syntax: &str, template: &str) -> Fixture {
    let settings = format!("syntax = '{syntax}'\noptions = {{ strict = true }}");
    with(&settings, template)
}

#[test]
fn the_crate_has_its_own_scopes() {
    let inline = |body| format!("{{{{#*inline \"p\"}}}}{body}{{{{/inline}}}}");
    for (partial, template) in [
        ("{{#with user}}{{> @partial-block}}{{/with}}", "{{#> p}}{{urgent}}{{/p}}"),
        ("{{#with user}}{{extra}}{{/with}}", "{{> p extra=urgent}}"),
        ("{{doc.title}}{{../title}}{{../../urgent}}", "{{#each docs as |doc|}}{{> p}}{{/each}}"),
        ("", "{{#each docs as |doc|}}{{this.doc.title}}{{../doc.title}}{{/each}}"),
        ("", "{{#each docs}}{{#with tags}}{{@../index}}{{/with}}{{/each}}"),
        ("", "{{#each docs as |len|}}{{len tags}}{{/each}}"),
    ] {
        strict("handlebars-rust", &(inline(partial) + template)).is_clean();
    }
}

#[test]
fn the_crate_defines_inline_partials_as_it_goes() {
    let template = "{{> late}}{{#*inline \"late\"}}{{/inline}}\n\
                    {{#if urgent}}{{#*inline \"early\"}}{{/inline}}{{/if}}{{> early}}";
    with("syntax = 'handlebars-rust'", template).findings(expect![[r#"
        a.hbs:1 error unknown-partial at "late": there is no partial `late`
    "#]]);
}

#[test]
fn strict_mode_makes_errors_of_what_fails_and_of_nothing_else() {
    strict("handlebars", "{{@index}}\n{{../urgent}}\n{{#if @first}}{{/if}}")
        .findings(expect![[r#"
            a.hbs:1 error unknown-variable at "@index": `@index` exists only inside `each`
            a.hbs:2 error unknown-variable at "../urgent": `../` leads above the context, so this is always empty; `if` and `unless` open no scope: write `urgent`
            a.hbs:3 warning unknown-variable at "@first": `@first` exists only inside `each`
        "#]]);
    strict(
        "handlebars-rust",
        "{{#each docs}}{{@key}}{{/each}}\n{{#if (urgent)}}{{/if}}\n{{not user.a}}\n{{lookup user \"b\"}}\n\
         {{#with user.c}}{{else}}{{/with}}\n{{log user.d}}\n{{#> layout}}{{../user.e}}{{/layout}}",
    )
    .findings(expect![[r#"
        a.hbs:1 error unknown-variable at "@key": this engine has `@key` only in a loop over an object; for the position: write `@index`
        a.hbs:2 error unknown-helper at "urgent": there is no helper `urgent`; it is a field, which takes no call or block of its own
        a.hbs:3 error unknown-variable at "a": `user` has no field `a`; there are `name` and `full name`
        a.hbs:4 error unknown-variable at "b": `user` has no field `b`; there are `name` and `full name`
        a.hbs:5 warning unknown-variable at "c": `user` has no field `c`; there are `name` and `full name`
        a.hbs:6 warning unknown-variable at "d": `user` has no field `d`; there are `name` and `full name`
        a.hbs:7 error unknown-variable at "e": `user` has no field `e`; there are `name` and `full name`
    "#]]);
}

#[test]
fn fixes_mend_the_name() {
    js("{{user.nmae}}").fixed("{{user.name}}");
    js("{{#each docs}}{{user.name}}{{/each}}").fixed("{{#each docs}}{{../user.name}}{{/each}}");
    js("Hi ${user.name}").fixed("Hi {{user.name}}");
}

#[test]
fn completion_follows_the_scope() {
    js("{{$0").completions(expect!["user docs urgent lookup log this @root"]);
    js("{{user.$0}}").completions(expect!["name [full name]"]);
    js("{{user.$0").completions(expect!["name [full name]"]);
    js("Greet {{user.$0 and go on\n{{urgent}}").completions(expect!["name [full name]"]);
    js("Greet {{$0 and go on").completions(expect!["user docs urgent lookup log this @root"]);
    js("{{#each docs as |doc|}}{{#if t$0")
        .completions(expect!["doc title tags this @root @index @key @first @last"]);
    js("{{#each docs}}{{../$0}}{{/each}}").completions(expect!["user docs urgent"]);
    js("{{#each docs}}{{@$0}}{{/each}}").completions(expect!["@root @index @key @first @last"]);
    js("{{#each docs}}{{@root.user.$0}}{{/each}}").completions(expect!["name [full name]"]);
    js("{{docs.$0}}").completions(expect!["length"]);
    js("{{#$0").completions(expect!["user docs urgent if unless each with this @root"]);
    js("{{#each docs}}{{#if title}}{{/$0").completions(expect!["if"]);
    js("{{#each docs}}{{/e$0}}").completions(expect!["each"]);
}

#[test]
fn completion_offers_nothing_outside_a_name() {
    for template in [
        "user.$0",
        "{{user.name}}$0",
        "{{! user.$0 }}",
        "{{lookup user.name \"a $0\" 1}}",
        "\\{{us$0",
    ] {
        js(template).completions(expect![""]);
    }
}

#[test]
fn without_a_context_completion_offers_what_the_templates_use() {
    let fixture = |template| {
        Fixture::new(&format!(
            "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.hbs']\nsyntax = 'handlebars'\n\
             //- b.hbs\n{{{{team.lead}}}}{{{{#each rooms}}}}{{{{floor}}}}{{{{/each}}}}\n//- a.hbs\n{template}"
        ))
    };
    fixture("{{#if $0}}{{/if}}{{later}}").completions(expect!["team rooms later this @root"]);
    fixture("{{#each rooms}}{{this.$0").completions(expect!["floor"]);
    fixture("{{#each rooms}}{{name}} {{/each}}{{team.lead}}")
        .preview(expect!["sample name 1 sample name 2 sample lead"]);
}

#[test]
fn hover_shows_a_name_and_a_block() {
    js("{{user.na$0me}}").hover(expect![[r#"
        ```
        name: string
        ```

        Whom to \*greet\*.

        In sample `generated`:
        ```json
        "sample name"
        ```"#]]);
    js("{{#ea$0ch docs}}- {{title}}\n{{/each}}").hover(expect![[r#"
        ```
        each(items)
        ```

        Renders its body for each item of a list or value of an object, with that as `this`. `@index`, `@key`, `@first` and `@last` tell which it is.

        With sample `generated`:
        ```text
        - sample title 1
        - sample title 2
        ```
        ≈ 12 tokens (`o200k_base`; an estimate for other models)"#]]);
    js("{{#each docs}}{{#if title}}+{{title}}{{/i$0f}}{{/each}}").hover(expect![[r#"
        With sample `generated`, run 1 of 2:
        ```text
        +sample title 1
        ```
        ≈ 5 tokens (`o200k_base`; an estimate for other models)"#]]);
    js("plain $0text").hover(expect![""]);
}

#[test]
fn the_crates_eq_and_ne_are_held_against_an_enum() {
    Fixture::new(
        r#"//- prompt-lsp.toml
[[templates]]
files = ["*.hbs"]
syntax = "handlebars-rust"
schema = "schema.json"
//- schema.json
{"properties": {"tier": {"enum": ["free", "pro"]}}}
//- a.hbs
{{#if (eq tier "pro")}}{{/if}} {{#if (eq tier "gold")}}{{/if}} {{ne "Free" tier}} {{gt tier "a"}}"#,
    )
    .findings(expect![[r#"
        a.hbs:1 warning impossible-comparison at "gold": `tier` is never `"gold"`, so this comparison always has the same result; there are `free` and `pro`
        a.hbs:1 warning impossible-comparison at "Free": `tier` is never `"Free"`, so this comparison always has the same result; did you mean `free`?
    "#]]);
}
