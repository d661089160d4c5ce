//! No prefix of a valid template panics, wherever the cursor is.

use base::source::Source;
use fastrand::Rng;
use project::render::Data;

use crate::{generate, memory};

const TEMPLATES: u64 = 5;
const LONGEST: usize = 56;

#[test]
fn handlebars() {
    for engine in
        ["syntax = 'handlebars'", "syntax = 'handlebars-rust'", "host = 'loop-handlebars'"]
    {
        check(engine, |rng| generate::handlebars::template(rng, &["first"], &[]));
    }
}

#[test]
fn go() {
    check("syntax = 'go'", |rng| generate::go::template(rng, &[]));
    check("host = 'loop-go'", generate::loop_go::template);
}

#[test]
fn jinja() {
    check("syntax = 'jinja'", |rng| generate::jinja::template(rng, generate::jinja::PARTIALS));
}

#[test]
fn plain() {
    for options in ["", "delimiters = '${ }'", "delimiters = '{ }', strict = true, spaces = true"] {
        check(&format!("syntax = 'plain'\noptions = {{ {options} }}"), generate::plain::template);
    }
}

#[test]
fn format_strings() {
    check("syntax = 'python-format'", generate::formats::braces);
    check("syntax = 'python-percent'", generate::formats::percent);
    check("syntax = 'python-template'\noptions.strict = true", generate::formats::dollar);
}

#[test]
fn dotprompt() {
    check("host = 'dotprompt'", |rng| {
        "---\ninput:\n  schema:\n    a?: any\n---\n{{".to_owned()
            + &generate::dotprompt::body(rng, &[])
    });
    check("host = 'dotprompt'", |rng| generate::dotprompt::body(rng, &["first"]) + "{{json a}}");
}

#[test]
fn cueloop() {
    check_file(generate::cueloop::FILE, "host = 'cueloop'", generate::cueloop::template);
}

fn check(engine: &str, template: impl Fn(&mut Rng) -> String) {
    check_file("main", engine, template);
}

fn check_file(name: &str, engine: &str, template: impl Fn(&mut Rng) -> String) {
    let mut answers = 0;
    for seed in 0..TEMPLATES {
        let mut rng = Rng::with_seed(seed);
        let config = format!(
            "[[templates]]\nfiles = ['{name}']\nsamples = ['data.json']\npartials = ['parts']\n{engine}"
        );
        let mut workspace = memory::workspace([
            ("prompt-lsp.toml", config),
            ("data.json", generate::data(&mut rng).to_string()),
            ("parts/first", "text".to_owned()),
        ]);
        let (path, text) = (memory::path(name), template(&mut rng));
        let ends = text.char_indices().map(|(at, _)| at).chain([text.len()]).take(LONGEST);
        for end in ends {
            let prefix = &text[..end];
            workspace.set_buffer(Source::new(&path, prefix));
            let snapshot = workspace.snapshot();
            for finding in project::check(&snapshot, std::slice::from_ref(&path)) {
                assert!(
                    finding.location.source.text().get(finding.location.span.range()).is_some()
                );
            }
            _ = project::render(&snapshot, &path.as_path().into(), Data::DefaultSample);
            for cursor in (0..=end).filter(|&at| prefix.is_char_boundary(at)) {
                answers += usize::from(ide::hover(&snapshot, &path, cursor).is_some());
                for completion in ide::complete(&snapshot, &path, cursor) {
                    let span = completion.span;
                    assert!(span.start <= cursor && cursor <= span.end, "{prefix:?} at {cursor}");
                    assert!(prefix.get(span.range()).is_some(), "{prefix:?} at {cursor}");
                    answers += 1;
                }
            }
        }
    }
    assert!(answers > 500, "only {answers} answers with {engine}");
}
