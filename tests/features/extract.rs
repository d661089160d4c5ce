//! Extracting a partial never changes what a template renders.

use base::source::{Source, Span};
use db::Snapshot;
use expect_test::expect;
use project::render::Data;

use crate::fixture::Fixture;

/// The template and the partial after extracting what stands between `«` and `»`, or the refusal.
fn extracted(syntax: &str, options: &str, text: &str) -> String {
    let selection = Span::new(text.find('«').unwrap(), text.find('»').unwrap() - '«'.len_utf8());
    let text = text.replace(['«', '»'], "");
    let Fixture { snapshot, path, .. } = Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['t.md']\nsyntax = '{syntax}'\n\
         partials = ['parts']\nsamples = ['s.json']\noptions = {{ {options} }}\n\
         //- s.json\n{{\"task\": \"T\", \"no\": false, \"list\": [{{\"name\": \"N\"}}]}}\n\
         //- parts/other.md\nP\n//- t.md\n{text}"
    ));
    let render = |snapshot: &Snapshot| {
        project::render(snapshot, &path.as_path().into(), Data::DefaultSample).unwrap().bytes
    };
    match ide::extract_partial(&snapshot, &path, selection).expect("a language with partials") {
        Ok(ide::Extraction { partial, edits }) => {
            let edited = snapshot.source(&path).unwrap().edited(&edits);
            let shown = format!("{edited:?} with {:?}\n", partial.text());
            let after = snapshot.with_buffers([Source::new(&path, edited), partial]);
            assert_eq!(render(&after), render(&snapshot), "{shown}");
            shown
        }
        Err(reason) => format!("{reason}\n"),
    }
}

#[test]
fn white_space_is_laid_out_as_each_engine_needs() {
    let cases = [
        ("handlebars", "", "A\n«Do {{task}}\n»B\n"),
        ("handlebars", "", "A\r\n  «Do {{task}}»\r\nB"),
        ("handlebars", "", "{{#each list}}- «{{name}}!»{{/each}}"),
        ("jinja", "", "A\n«Do {{ task }}\n»B\n"),
        ("jinja", "trim-blocks = true", "A\n«Do {{ task }}»\nB\n"),
        ("jinja", "", "{% for item in list %}«{{ item.name }}»{% endfor %}"),
        ("go", "", "A\n«{{range .list}}{{.name}}{{end}}\n»B\n"),
    ];
    let shown = cases.map(|(syntax, options, text)| extracted(syntax, options, text));
    expect![[r#"
        "A\n{{> extracted}}\nB\n" with "Do {{task}}\n"
        "A\r\n{{> extracted}}\r\nB" with "  Do {{task}}\r\n"
        "{{#each list}}- {{> extracted}}{{/each}}" with "{{name}}!"
        "A\n{% include \"extracted.md\" %}\nB\n" with "Do {{ task }}\n"
        "A\n{% include \"extracted.md\" %}\n\nB\n" with "Do {{ task }}"
        "{% for item in list %}{% include \"extracted.md\" %}{% endfor %}" with "{{ item.name }}"
        "A\n{{template \"extracted\" .}}\nB\n" with "{{range .list}}{{.name}}{{end}}"
    "#]]
    .assert_eq(&shown.concat());
}

#[test]
fn what_would_change_or_cannot_be_verified_is_refused() {
    let cases = [
        ("handlebars", "«{{#if task}}A»{{/if}}"),
        ("handlebars", "A {{«task}}»"),
        ("handlebars", "{{#if no}}«A»{{/if}}"),
        ("handlebars", "{{#each list}}«{{../task}}»{{/each}}"),
        ("jinja", "«{% set x = task %}»{% if no %}{{ x }}{% endif %}"),
        ("go", "{{$x := .task}}«{{$x}}»"),
    ];
    expect![[r#"
        the selection holds only a part of a tag or a block
        the selection holds only a part of a tag or a block
        no sample reaches the selection, so the result cannot be verified
        the prompt would change
        the prompt would change
        the prompt would change
    "#]]
    .assert_eq(&cases.map(|(syntax, text)| extracted(syntax, "", text)).concat());
}
