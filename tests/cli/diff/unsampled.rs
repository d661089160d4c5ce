//! Edits that none of the samples for branches shows.

use expect_test::expect;

use super::{JINJA, check, check_no_change, edited, names};

const HELPERS: (&str, &str) = (
    "prompt-lsp.toml",
    "[[templates]]\nfiles = ['*.hbs']\nsyntax = 'handlebars'\nhelpers = ['eq', 'ifEq']\n",
);

#[test]
fn an_edited_tag_gets_the_data_that_it_mentions() {
    for (template, old, new) in [
        ("{% for doc in docs[:5] %}{{ doc }} {% endfor %}", "5", "3"),
        ("Text: {{ text | truncate(500) }}", "500", "200"),
        ("{% if mode in ['a', 'b', 'c'] %}Yes{% endif %}.", ", 'c'", ""),
        ("{% set tones = {'a': 'Warm', 'b': 'Cold'} %}{{ tones[tone] }}.", "Cold", "Dry"),
    ] {
        let project =
            edited(&[JINJA, ("a.j2", template)], &[("a.j2", &template.replace(old, new))]);
        assert_eq!(names(&project, &[]), ["a.j2"], "{template}");
    }
}

#[test]
fn a_tag_that_is_only_spelled_anew_is_no_change() {
    check_no_change(
        &[
            JINJA,
            ("a.j2", "{% if n > 5 and mode in ['a', 'b'] %}{{ text|truncate(9) }}{% endif %}"),
        ],
        &[("a.j2", "{% if mode in ('b', 'a') and 5 < n %}{{ text | truncate(9) }}{% endif %}")],
    );
}

#[test]
fn a_branch_that_a_helper_decides_on_is_shown_as_it_is_written() {
    let text = |word| {
        format!(
            "{{{{#if (eq mode 'x')}}}}\nSay {word} things.\n{{{{else}}}}\nWrite {word} words.\n{{{{/if}}}}\n"
        )
    };
    let block = |word| format!("{{{{#ifEq mode 'x'}}}}Yes{{{{else}}}}Be {word}.{{{{/ifEq}}}}");
    check(
        &[HELPERS, ("a.hbs", &text("old")), ("b.hbs", &block("old"))],
        &[("a.hbs", &text("new")), ("b.hbs", &block("new"))],
        expect![[r#"
            a.hbs: 4 tokens (±0)
            @@
            ! Say [-old-]{+new+} things.
            @@ the template, not rendered
              Say new things.
              {{else}}
            ! Write [-old-]{+new+} words.
              {{/if}}

            b.hbs: 16 tokens (±0)
            @@ the template, not rendered
            ! {{#ifEq mode 'x'}}Yes{{else}}Be [-old-]{+new+}.{{/ifEq}}

            2 prompts changed since HEAD
        "#]],
    );
}

#[test]
fn a_comment_there_and_dead_text_are_no_change() {
    check_no_change(
        &[HELPERS, ("a.hbs", "{{#if (eq a 1)}}A{{else}}{{b}}{{/if}}{{#if false}}old{{/if}}")],
        &[("a.hbs", "{{#if (eq a 1)}}A{{else}}{{! why }}{{ b }}{{/if}}{{#if false}}new{{/if}}")],
    );
}
