//! What hovers say in every syntax.

use crate::fixture::Fixture;

fn is_called_unreached(syntax: &str, template: &str) -> bool {
    let Fixture { snapshot, path, offset } = Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['a']\nsyntax = '{syntax}'\n//- a\n{template}"
    ));
    snapshot.hover(&path, offset).is_some_and(|hover| hover.markdown.contains("not reached"))
}

#[test]
fn a_tag_that_the_sample_skips_is_unreached() {
    for (syntax, template) in [
        ("jinja", "{% if false %}{{ $0'set' }}{% endif %}"),
        ("jinja", "{% macro m() %}{% i$0f true %}a{% endif %}{% endmacro %}"),
        ("go", "{{ $a := 1 }}{{ if false }}{{$0 $a }}{{ end }}"),
        ("handlebars", "{{#if false}}{{#i$0f true}}a{{/if}}{{/if}}"),
    ] {
        assert!(is_called_unreached(syntax, template), "{template}");
    }
}

#[test]
fn a_tag_that_only_defines_or_jumps_is_not_unreached() {
    for (syntax, template) in [
        ("jinja", "{%- s$0et a = 1 %}"),
        ("jinja", "{% macro m() %}{% endm$0acro %}{{ m() }}"),
        ("jinja", "{% r$0aw %}a{% endraw %}"),
        ("go", "{{- $a := $01 }}"),
        ("go", "{{ def$0ine `a` }}{{ end }}"),
        ("go", "{{ range 3 }}{{ br$0eak }}{{ end }}"),
        ("handlebars", "{{~#*in$0line 'a'}}{{/inline}}"),
        ("handlebars-rust", "{{#*in$0line \"a\"}}{{/inline}}"),
    ] {
        assert!(!is_called_unreached(syntax, template), "{template}");
    }
}
