//! The editor reparses after each edit and `--check` parses afresh, so the two must agree.

use std::fmt::Debug;

use super::Template;
use crate::config::Options;
use crate::host::HOSTS;
use crate::source::Source;
use crate::syntax::go::{self, Go};
use crate::syntax::handlebars::{self, Handlebars, HandlebarsRust};
use crate::syntax::jinja::{self, Jinja};
use crate::syntax::{Settings, Syntax};

/// Pieces of templates, between `¦`.
const HANDLEBARS: &str = "{{¦}}¦{¦}¦~¦{{a.b}}¦{{#if a}}¦{{else}}¦{{else if ¦{{/if}}¦{{> p}}¦{{^¦{{#*¦\
    {{!¦{{!--¦--}}¦{{{{r}}}}¦{{{{/r}}}}¦\\¦\"¦'¦[¦]¦(¦)¦=¦ as |¦|¦.¦../¦@¦a¦1¦else¦ ¦\n¦\r\n¦é¦\u{feff}¦\0";
const GO: &str = "{{¦}}¦{¦}¦{{- ¦ -}}¦-¦{{.A.b}}¦{{if .A}}¦{{else}}¦{{else if ¦{{end}}¦{{range ¦{{define \"a\"}}¦\
    {{/*¦*/}}¦*/¦{{!¦--¦{{#if ¦\\¦\"¦'¦`¦(¦)¦:=¦=¦,¦|¦.¦$¦$x¦a¦1¦ ¦\n¦\r\n¦é¦\u{feff}¦\0";
const JINJA: &str = "{{¦}}¦{%¦%}¦{#¦#}¦{¦}¦%¦-¦+¦{{ a.b }}¦{% if a %}¦{% else %}¦{% endif %}¦{% for a in ¦\
    {% raw %}¦{% endraw %}¦raw¦endraw¦{{#if ¦{{ 'a' }}¦\\¦\"¦'¦(¦)¦[¦:¦=¦,¦|¦.¦if¦a¦1¦ ¦\u{a0}¦\n¦\r\n¦é¦\u{feff}¦\0";

#[test]
fn an_incremental_parse_equals_a_fresh_one() {
    check_edits::<handlebars::Program>(&Handlebars::default(), HANDLEBARS);
    check_edits::<handlebars::Program>(&HandlebarsRust::default(), HANDLEBARS);
    let dotprompt = HOSTS.iter().find(|host| host.name() == "dotprompt").unwrap();
    let setup = dotprompt.setup(&Settings { options: &Options::default(), helpers: &[] });
    let pieces = HANDLEBARS.to_owned() + &"¦---\nmodel: m\n---\n".repeat(20);
    check_edits::<handlebars::Program>(&*setup.syntax, &pieces);
    check_edits::<go::Tree>(&Go::default(), GO);
    check_edits::<jinja::Tree>(&Jinja::default(), JINJA);
}

/// Makes random edits out of `pieces`. `Tree` is the typed tree of the syntax.
fn check_edits<Tree: Debug + PartialEq + 'static>(syntax: &dyn Syntax, pieces: &str) {
    let pieces: Vec<&str> = pieces.split('¦').collect();
    let parse = |text: &str, earlier: Option<&Template>| {
        Template::parse(syntax, Source::new("template", text), earlier)
    };
    let errors = |template: &Template| -> Vec<_> {
        template.errors.iter().map(|error| (error.location.span, error.message.clone())).collect()
    };
    for seed in 0..50 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = String::new();
        let mut edited = parse(&text, None);
        for _ in 0..40 + 3 * seed {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let removed = if random.bool() { 0 } else { random.usize(..4) };
            let end = text.floor_char_boundary(start + removed);
            let inserted: String =
                (0..random.usize(..3)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            text.replace_range(start..end, &inserted);

            edited = parse(&text, Some(&edited));
            let fresh = Template::parse_once(syntax, Source::new("template", &text));
            let case = format!("seed {seed}: {text:?}");
            let tree = edited.tags.as_ref().and_then(|tags| tags.tree.as_ref());
            assert!(!tree.unwrap().root_node().has_error(), "{case}");
            assert_eq!(edited.outline, fresh.outline, "{case}");
            assert_eq!(edited.tree::<Tree>(), fresh.tree::<Tree>(), "{case}");
            assert_eq!(errors(&edited), errors(&fresh), "{case}");
        }
    }
}
