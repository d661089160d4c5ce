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
        .findings(expect![]);
}

#[test]
fn values_must_fit_their_use() {
    js("{{user}}\n{{docs}}\n{{#each user.name}}{{x}}{{/each}}\n{{#if}}{{/if}}\n{{if urgent}}\n{{upper user.name}}\n{{lookup user}}")
        .findings(expect![]);
}

#[test]
fn one_mistake_gives_one_finding() {
    js("{{#each docs}}{{title}}\n{{user.name}}").findings(expect![]);
    js("{{user.nam").findings(expect![]);
    js("{{user.}}").findings(expect![]);
}

#[test]
fn strict_mode_fails_on_what_it_prints_but_not_on_what_it_tests() {
    with("syntax = 'handlebars'\noptions = { strict = true }", "{{a}}\n{{#if b}}{{/if}}\n{{#if c.d}}{{/if}}")
        .findings(expect![]);
}

#[test]
fn declared_helpers_may_do_anything() {
    with("syntax = 'handlebars'\nhelpers = ['upper', 'repeat']", "{{upper user}}{{#repeat 3}}{{n}}{{@round}}{{../x}}{{/repeat}}")
        .is_clean();
}

#[test]
fn required_names_count_however_they_are_reached() {
    let settings = "syntax = 'handlebars'\nhelpers = ['dump']\nrequired = ['user.name', 'docs.title']";
    with(settings, "{{#with user}}{{name}}{{/with}}{{#each docs as |d|}}{{d.title}}{{/each}}").is_clean();
    with(settings, "{{dump user}}{{dump docs}}").is_clean();
    with(settings, "Hello\n{{#if user}}{{docs.length}}{{/if}}{{! user.name }}").findings(expect![]);
}

#[test]
fn foreign_placeholders_need_strong_evidence() {
    js("{user.name}\n${urgent}\n{% for d in docs %}x{% endfor %}").findings(expect![]);
    js("{other} `{user}` /users/{user} \\text{user} {\"user\": 1} {% if x %}\n```js\n${user.name}\n```").is_clean();
}

#[test]
fn the_crate_has_its_own_helpers_and_failures() {
    let rust = |template| with("syntax = 'handlebars-rust'", template);
    rust("{{#if (and (eq user.name 'a') (gt (len docs) 1))}}{{../urgent}}{{docs.0.title}}{{/if}}").is_clean();
    rust("{{#if docs.length}}{{/if}}\n{{#user}}{{/user}}\n{{eq urgent}}").findings(expect![]);
}

#[test]
fn fixes_mend_the_name() {
    js("{{user.nmae}}").fixed("{{user.name}}");
    js("{{#each docs}}{{user.name}}{{/each}}").fixed("{{#each docs}}{{../user.name}}{{/each}}");
    js("Hi ${user.name}").fixed("Hi {{user.name}}");
}

#[test]
fn completion_follows_the_scope() {
    js("{{$0").completions(expect![]);
    js("{{user.$0}}").completions(expect![]);
    js("{{user.$0").completions(expect![]);
    js("{{#each docs as |doc|}}{{#if t$0").completions(expect![]);
    js("{{#each docs}}{{../$0}}{{/each}}").completions(expect![]);
    js("{{#each docs}}{{@$0}}{{/each}}").completions(expect![]);
    js("{{#each docs}}{{@root.user.$0}}{{/each}}").completions(expect![]);
    js("{{docs.$0}}").completions(expect![]);
    js("{{#$0").completions(expect![]);
    js("{{#each docs}}{{#if title}}{{/$0").completions(expect![]);
    js("{{#each docs}}{{/e$0}}").completions(expect![]);
}

#[test]
fn completion_offers_nothing_outside_a_name() {
    for template in ["user.$0", "{{user.name}}$0", "{{! user.$0 }}", "{{lookup user.name \"a $0\" 1}}", "\\{{us$0"] {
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
    fixture("{{#if $0}}{{/if}}{{later}}").completions(expect![]);
    fixture("{{#each rooms}}{{this.$0").completions(expect![]);
    fixture("{{#each rooms}}{{name}} {{/each}}{{team.lead}}").preview(expect![]);
}

#[test]
fn hover_shows_a_name_and_a_block() {
    js("{{user.na$0me}}").hover(expect![]);
    js("{{#ea$0ch docs}}- {{title}}\n{{/each}}").hover(expect![]);
    js("{{#each docs}}{{#if title}}+{{title}}{{/i$0f}}{{/each}}").hover(expect![]);
    js("plain $0text").hover(expect![""]);
}
