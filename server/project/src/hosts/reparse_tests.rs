//! The editor reparses after each edit and `--check` parses afresh, so the two must agree.

use std::fmt::Debug;
use std::sync::Arc;

use base::source::Source;
use engines::go::{self, Go};
use engines::handlebars::{self, Handlebars, HandlebarsRust};
use engines::jinja::{self, Jinja};
use template::options::Settings;
use template::parse::{Split, Template};
use template::syntax::Syntax;

use crate::binding::Container;
use crate::hosts::HOSTS;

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
    let binding = dotprompt.start(&Settings::default());
    let Container::FrontMatter(splitter) = binding.container else { panic!("it has front matter") };
    let splitter = |source: &Arc<Source>| Some(splitter(source));
    let pieces = HANDLEBARS.to_owned() + &"¦---\nmodel: m\n---\n".repeat(20);
    check_bodies::<handlebars::Program>(&*binding.syntax, splitter, &pieces);
    check_edits::<go::Tree>(&Go::default(), GO);
    check_edits::<jinja::Tree>(&Jinja::default(), JINJA);
}

/// Makes random edits out of `pieces`. `Tree` is the typed tree of the syntax.
fn check_edits<Tree: Debug + PartialEq + 'static>(syntax: &dyn Syntax, pieces: &str) {
    check_bodies::<Tree>(syntax, |_| None, pieces);
}

fn check_bodies<Tree: Debug + PartialEq + 'static>(
    syntax: &dyn Syntax,
    split: impl Fn(&Arc<Source>) -> Option<Split>,
    pieces: &str,
) {
    let pieces: Vec<&str> = pieces.split('¦').collect();
    let parse = |text: &str, earlier: Option<&Template>| {
        let source = Source::new("template", text);
        Template::parse_body(syntax, Arc::clone(&source), split(&source), earlier)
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
            let source = Source::new("template", &text);
            let fresh = Template::parse_once(syntax, Arc::clone(&source), split(&source));
            let case = format!("seed {seed}: {text:?}");
            assert!(!edited.has_grammar_error(), "{case}");
            assert_eq!(edited.outline, fresh.outline, "{case}");
            assert_eq!(edited.tree::<Tree>(), fresh.tree::<Tree>(), "{case}");
            assert_eq!(errors(&edited), errors(&fresh), "{case}");
        }
    }
}
