//! Completion that writes more than a name: blocks, strings, and the keys of settings.

use base::source::Edit;
use expect_test::expect;
use template::assist::{Completion, STOP};

use crate::fixture::Fixture;

const CONFIG: &str = "prompt-lsp.toml";

fn template(engine: &str, text: &str) -> Fixture {
    Fixture::new(&format!(
        "//- {CONFIG}\n[[templates]]\nfiles = ['*.md']\n{engine}\n//- a.md\n{text}"
    ))
}

fn dotprompt(text: &str) -> Fixture {
    template("host = 'dotprompt'", text)
}

fn config(text: &str) -> Fixture {
    Fixture::new(&format!("//- {CONFIG}\n{text}"))
}

/// Accepts a completion. In `expected`, `‸` is a stop of a snippet, and a last `…` opens the list again.
#[track_caller]
fn accept(fixture: Fixture, label: &str, expected: &str) {
    let all = ide::complete(&fixture.snapshot, &fixture.path, fixture.offset);
    let labels = Vec::from_iter(all.iter().map(|it| it.label.clone()));
    let chosen = all.into_iter().find(|it| it.label == label);
    let Completion { span, text, snippet, leads_on, .. } =
        chosen.unwrap_or_else(|| panic!("{labels:?}"));
    let source = fixture.snapshot.source(&fixture.path).unwrap();
    let edited = source.edited(&[snippet.unwrap_or(Edit { span, text })]).replace(STOP, "‸");
    assert_eq!(edited + if leads_on { "…" } else { "" }, expected);
}

#[test]
fn a_handlebars_block_gets_its_closing_tag_however_its_tag_was_begun() {
    for syntax in ["syntax = 'handlebars'", "syntax = 'handlebars-rust'", "host = 'dotprompt'"] {
        for text in ["{{#$0", "{{#$0}", "{{#$0}}", "{{#e$0}}", "{{#e$0a }}"] {
            accept(template(syntax, text), "each", "{{#each ‸}}\n‸\n{{/each}}");
        }
        accept(template(syntax, "Hi {{~#$0~}}!"), "if", "Hi {{~#if ‸~}}‸{{~/if~}}!");
    }
    accept(dotprompt("a{{#$0}}"), "ifEquals", "a{{#ifEquals ‸ ‸}}‸{{/ifEquals}}");
    accept(dotprompt("a{{#*$0}}"), "inline", r#"a{{#*inline "‸"}}‸{{/inline}}"#);
}

#[test]
fn so_does_one_of_jinja() {
    let jinja = |text| template("syntax = 'jinja'", text);
    for text in ["{% $0", "{% $0}", "{% f$0%}", "{% $0 %}"] {
        accept(jinja(text), "for", "{% for ‸ in ‸ %}\n‸\n{% endfor %}");
    }
    accept(jinja("a {%- i$0 -%}"), "if", "a {%- if ‸ -%}‸{%- endif -%}");
    accept(jinja("a {% $0 %}"), "raw", "a {% raw %}‸{% endraw %}");
    accept(jinja("{% $0 %}"), "set", "{% set %}");
}

#[test]
fn so_does_one_of_go() {
    let go = |text| template("syntax = 'go'", text);
    accept(go("{{r$0}}"), "range", "{{range ‸}}\n‸\n{{end}}");
    accept(go("a {{- $0 -}}"), "if", "a {{- if ‸ -}}‸{{- end -}}");
    accept(go("a {{ d$0"), "define", r#"a {{ define "‸" }}‸{{ end }}"#);
}

#[test]
fn a_tag_that_has_its_arguments_gets_only_the_word() {
    accept(dotprompt("{{#e$0 xs}}{{/each}}"), "each", "{{#each xs}}{{/each}}");
    accept(template("syntax = 'go'", "{{ w$0 .A }}{{ end }}"), "with", "{{ with .A }}{{ end }}");
}

#[test]
fn a_block_in_a_string_stays_on_its_line() {
    let config = format!("//- {CONFIG}\n[[templates]]\nfiles = ['p.json#*']\nsyntax = 'jinja'");
    let fixture = Fixture::new(&format!("{config}\n//- p.json\n{}", r#"{"a": "\n{% i$0 %}"}"#));
    accept(fixture, "if", r#"{"a": "\n{% if ‸ %}‸{% endif %}"}"#);
}

#[test]
fn a_group_of_settings_leads_on_to_its_next_level() {
    let worker = |text| Fixture::new(&format!("//- .cueloop/prompts/worker.md\n{text}"));
    accept(worker("{{con$0}}"), "config", "{{config.}}…");
    accept(worker("{{config.$0"), "agent", "{{config.agent.…");
    accept(worker("{{con$0.version}}"), "config", "{{config.version}}");
}

#[test]
fn role_offers_the_roles() {
    dotprompt(r#"{{role "$0"}}"#).completions(expect!["system user model tool"]);
    for text in [r#"{{role "$0"}}"#, r#"{{role "$0}}"#, r#"{{role "sy$0}}"#] {
        accept(dotprompt(text), "system", r#"{{role "system"}}"#);
    }
    accept(dotprompt("{{role $0}}"), r#""user""#, r#"{{role "user"}}"#);
    accept(dotprompt("{{role '$0"), "user", "{{role 'user'");
    accept(dotprompt(r#"{{role "$0}} Say "hi""#), "user", r#"{{role "user"}} Say "hi""#);
    dotprompt(r#"Say "$0"#).completions(expect![""]);
}

#[test]
fn front_matter_offers_the_keys_that_it_lacks_at_each_level() {
    dotprompt("---\nmodel: a\n$0\ntools: []\n---\nHi").completions(expect!["config: input: output: toolDefs: toolChoice: maxTurns: returnToolRequests: use: name: description: variant: version: metadata:"]);
    dotprompt("---\nconfig:\n  topK: 1\n  $0\n---\n")
        .completions(expect!["temperature: maxOutputTokens: stopSequences: topP:"]);
    dotprompt("---\r\ninput:\r\n  schema:\r\n    a: string\r\n  d$0\r\n---\r\n")
        .completions(expect!["default:"]);
    accept(dotprompt("---\nco$0\n---\n"), "config", "---\nconfig:\n  ‸\n---\n…");
    accept(dotprompt("---\nmo$0d: a\n---\n"), "model", "---\nmodel: a\n---\n");
    dotprompt("---\nmodel: a\n---\nmo$0").completions(expect![""]);
}

#[test]
fn front_matter_offers_values_and_types() {
    accept(
        dotprompt("---\noutput:\n  format: j$0\n---\n"),
        "json",
        "---\noutput:\n  format: json\n---\n",
    );
    dotprompt("---\ninput:\n  schema:\n    docs(array):\n      title?: $0\n---\n")
        .completions(expect!["string integer number boolean null any"]);
    dotprompt("---\ninput:\n  schema:\n    title: string, the $0\n---\n").completions(expect![""]);
}

#[test]
fn front_matter_has_hovers() {
    dotprompt("---\nconfig:\n  temp$0erature: 1\n---\n").hover(expect![[r#"
        ```
        config.temperature: number
        ```

        How much chance goes into the answer. At 0 the model takes the likeliest token."#]]);
    dotprompt("---\nours$0x: 1\n---\n").hover(expect![""]);
}

#[test]
fn the_config_offers_the_keys_of_each_table() {
    config("$0").completions(expect![
        "discover = exclude = [defaults] [[renderers]] [[templates]] [rules]"
    ]);
    config("[[templates]]\nhost = 'a'\n[[templates]]\nfiles = [\n  'a', # ]\n]\n$0\nsyntax = 'go'")
        .completions(expect!["exclude = host = schema = context = variables = samples = required = partials = helpers = max-tokens = options = rules ="]);
    accept(config("[[templates]]\nsy$0"), "syntax", "[[templates]]\nsyntax = …");
    accept(
        config("[defaults]\noptions = { do = true, st$0 }"),
        "strict",
        "[defaults]\noptions = { do = true, strict =  }…",
    );
    accept(
        config("[defaults]\nrules.un$0 = 'off'"),
        "unused-value",
        "[defaults]\nrules.unused-value = 'off'",
    );
    config("# $0").completions(expect![""]);
}

#[test]
fn the_config_offers_tables_in_a_header() {
    for text in ["te$0", "[te$0]", "[[te$0]]"] {
        accept(config(text), "templates", "[[templates]]");
    }
    config("[[templates]]\n[templates.$0]").completions(expect!["options rules"]);
}

#[test]
fn the_config_offers_values() {
    for value in ["$0", "\"$0", "'ji$0'", "\"j$0a\""] {
        accept(
            config(&format!("[defaults]\nsyntax = {value}")),
            "jinja",
            "[defaults]\nsyntax = \"jinja\"",
        );
    }
    config("discover = $0").completions(expect!["true false"]);
    config("[rules]\nunused-value = $0")
        .completions(expect![[r#""error" "warning" "hint" "off""#]]);
    config("[defaults]\nhelpers = { list = $0 }")
        .completions(expect![[r#""unknown" "value" "if" "each" "with""#]]);
}

#[test]
fn the_config_has_hovers() {
    config("[[templates]]\nmax-$0tokens = 1").hover(expect![[r#"
        ```
        templates.max-tokens: integer
        ```

        The most tokens that a prompt may have, with any sample."#]]);
    config("[rules]\nunused-value = 'o$0ff'").hover(expect![[r#"
        ```
        rules.unused-value: "error" | "warning" | "hint" | "off"
        ```

        A call passes a value that its template never reads."#]]);
}

#[test]
fn any_text_and_any_cursor_in_settings_gives_edits_around_the_cursor() {
    let pieces = [
        "[", "]", "{", "}", "=", ",", ":", " ", "\n", "\r\n", "\"", "'", "#", ".", "é", "rules",
        "config", "---\n",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut offered = 0;
    for _ in 0..300 {
        let mut some = || String::from_iter((0..rng.u8(..6)).map(|_| rng.choice(pieces).unwrap()));
        let text = format!("{}$0{}", some(), some());
        for Fixture { snapshot, path, offset } in
            [config(&text), dotprompt(&format!("---\n{text}"))]
        {
            ide::hover(&snapshot, &path, offset);
            let source = snapshot.source(&path).unwrap();
            for Completion { span, .. } in ide::complete(&snapshot, &path, offset) {
                assert!(span.start <= offset && offset <= span.end, "{text:?}");
                assert!(!source.text()[span.range()].contains('\n'), "{text:?}");
                offered += 1;
            }
        }
    }
    assert!(offered > 100, "only {offered} completions were looked at");
}
