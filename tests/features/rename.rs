//! A rename that is not refused never changes what a template renders.

use std::collections::BTreeMap;

use db::Snapshot;
use expect_test::expect;
use fastrand::Rng;
use project::render::Data;

use crate::fixture::Fixture;
use crate::memory;

/// `N` is a name from a small pool, so that names hide each other. `…` is a nested piece.
const SYNTAXES: &[(&str, &str, &[&str])] = &[
    (
        "handlebars",
        "",
        &[
            "{{N}}",
            "{{#each @root.list as |N N|}}……{{/each}}",
            "{{#with @root.N as |N|}}……{{/with}}",
            "{{#if N}}…{{else}}…{{/if}}",
            "{{#> N}}…{{/N}}",
            "{{#*inline \"N\"}}i{{N}}{{/inline}}",
            "{{> a}}",
        ],
    ),
    (
        "go",
        "{{$a := 7}}{{$b := 8}}{{$c := 9}}{{define \"b\"}}B{{end}}{{define \"c\"}}C{{end}}",
        &[
            "{{$N}}",
            "{{$N := $.N}}…",
            "{{$N = $N}}…",
            "{{range $N, $N := $.list}}……{{end}}",
            "{{with $N := $.N}}…{{else}}…{{end}}",
            "{{template \"N\" $}}",
        ],
    ),
    (
        "jinja",
        // Jinja2 hides the data from inner scopes if a file sets a name before it has read it.
        "{{ a }}{{ b }}{{ c }}",
        &[
            "{{ N }}",
            "{% set N = N ~ 1 %}…",
            "{% for N in list %}……{% endfor %}",
            "{% if N == 'A' %}…{% else %}…{% endif %}",
            "{% with N = N %}……{% endwith %}",
            "{% macro m(N) %}…{% endmacro %}…{{ m(N) }}",
        ],
    ),
];

type Files = BTreeMap<String, String>;

#[test]
fn a_rename_leaves_the_rendered_text_unchanged() {
    for &(syntax, start, pieces) in SYNTAXES {
        let (mut rng, mut renamed) = (Rng::with_seed(1), 0);
        for _ in 0..400 {
            let text =
                start.to_owned() + &String::from_iter((0..3).map(|_| piece(&mut rng, pieces, 2)));
            let is_name = |&at: &usize| {
                let [before, letter, after] = text.as_bytes()[at - 1..at + 2] else { return false };
                b"abc".contains(&letter)
                    && !before.is_ascii_alphabetic()
                    && !after.is_ascii_alphabetic()
            };
            let Some(offset) = rng.choice(Vec::from_iter((1..text.len() - 1).filter(is_name)))
            else {
                continue;
            };
            let name =
                rng.choice(["a", "b", "c", "z", "z", "this", "else", "x y", "1", "if"]).unwrap();
            renamed += usize::from(check(project(syntax, &text), offset, name));
        }
        assert!(renamed > 30, "only {renamed} renames in {syntax}");
    }
}

/// Returns whether there was a rename to check.
fn check(mut files: Files, offset: usize, name: &str) -> bool {
    let before = snapshot(&files);
    let Some(expected) = render(&before) else { return false };
    let Some(Ok(rename)) = ide::rename(&before, &memory::path("t.md"), offset, name, &[]) else {
        return false;
    };
    let original = files["t.md"].clone();
    let key = |path: &std::path::Path| {
        path.strip_prefix(memory::path("")).unwrap().to_str().unwrap().replace('\\', "/")
    };
    for place in rename.places.iter().rev() {
        let text = rename.text_at(place);
        files.get_mut(&key(place.path())).unwrap().replace_range(place.span.range(), &text);
    }
    if let Some((from, to)) = &rename.moved {
        let text = files.remove(&key(from)).unwrap();
        files.insert(key(to), text);
    }
    assert_eq!(render(&snapshot(&files)), Some(expected), "{original}\n{}", files["t.md"]);
    !rename.places.is_empty()
}

fn piece(rng: &mut Rng, pieces: &[&str], depth: usize) -> String {
    let pattern = pieces[if depth == 0 { 0 } else { rng.usize(..pieces.len()) }];
    // A closing tag repeats the name of its opening one.
    let only = pattern.contains("/N").then(|| rng.char('a'..='c'));
    let expand = |character| match character {
        'N' => only.unwrap_or_else(|| rng.char('a'..='c')).to_string(),
        '…' => piece(rng, pieces, depth - 1),
        _ => character.to_string(),
    };
    pattern.chars().map(expand).collect()
}

fn project(syntax: &str, text: &str) -> Files {
    let config = format!(
        "[[templates]]\nfiles = ['t.md']\nsyntax = '{syntax}'\npartials = ['parts']\nsamples = ['s.json']"
    );
    let sample = r#"{"a": "A", "b": "B", "c": "C", "list": [{"a": 1, "b": 2, "c": 3}]}"#;
    let files =
        [("prompt-lsp.toml", &*config), ("s.json", sample), ("t.md", text), ("parts/a.md", "P")];
    files.map(|(name, text)| (name.to_owned(), text.to_owned())).into()
}

fn snapshot(files: &Files) -> Snapshot {
    memory::workspace(files).snapshot()
}

fn render(snapshot: &Snapshot) -> Option<Vec<u8>> {
    project::render(snapshot, &memory::path("t.md").as_path().into(), Data::DefaultSample)
        .ok()
        .map(|it| it.bytes)
}

/// Renames the name at the cursor in a Jinja template that can import `foo` from `m.j2`.
fn rename_in_jinja(text: &str, name: &str) -> Result<usize, String> {
    let Fixture { snapshot, path, offset } = jinja(text);
    ide::rename(&snapshot, &path, offset, name, &[]).unwrap().map(|it| it.places.len())
}

fn jinja(text: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.j2']\nsyntax = 'jinja'\nvariables = ['k']\n\
         //- m.j2\n{{% macro foo(arg) %}}{{% endmacro %}}{{% set _own = 1 %}}\n//- a.j2\n{text}"
    ))
}

const MACRO: &str =
    "{% macro foo($0arg=1) %}{{ arg }}{% endmacro %}{% macro g(arg) %}{% endmacro %}";
const MODULE: &str = "{% import 'm.j2' as m %}{{ m.$0foo(1) }}";
const NAMESPACE: &str = "{% set ns = namespace($0foo=1) %}";

#[test]
fn a_name_that_may_be_used_unseen_is_not_renamed() {
    for (start, rest) in [
        (MACRO, "{% for f in [foo] %}{{ f(arg=3) }}{% endfor %}"),
        (MACRO, "{{ (foo if k else g)(arg=3) }}"),
        (MACRO, "{{ (k and foo or g)(arg=3) }}"),
        (MACRO, "{{ foo(**{'arg': 2}) }}"),
        (MACRO, "{{ {'f': foo}.f(arg=3) }}"),
        (MACRO, "{% if k %}{% set f = foo %}{% else %}{% set f = g %}{% endif %}{{ f(arg=3) }}"),
        (MACRO, "{% set ns = namespace() %}{% set ns.f = foo %}{{ ns.f(arg=3) }}"),
        (MACRO, "{% macro v() %}{{ varargs[0](arg=3) }}{% endmacro %}{{ v(foo) }}"),
        (MODULE, "{{ m[k](3) }}"),
        (MODULE, "{{ (m | attr('foo'))(3) }}"),
        (NAMESPACE, "{{ [ns] | map(attribute='foo') | join }}"),
        (NAMESPACE, "{{ ns[k] }}"),
        (NAMESPACE, "{{ ns }}"),
        ("{% import 'm.j2' as m %}{{ m.foo($0arg=1) }}", "{{ m[k](arg=3) }}"),
        ("{% set ns = namespace({'foo': 1}) %}", "{% set ns.$0foo = ns.foo + 1 %}"),
        ("{% block $0foo %}{% endblock %}", "{{ self[k]() }}"),
        ("{% call($0row) k() %}{{ row }}{% endcall %}", ""),
    ] {
        let outcome = rename_in_jinja(&format!("{start}{rest}"), "bar");
        assert!(
            outcome.as_ref().is_err_and(|it| it.contains("may hide a use")),
            "{rest}: {outcome:?}"
        );
    }
}

#[test]
fn a_name_whose_every_use_is_followed_is_renamed() {
    for (start, rest, places) in [
        (MACRO, "{% set f = foo %}{% if f and k %}{{ f(arg=3) }}{% endif %}", 3),
        (MACRO, "{% macro h(f) %}{{ f(arg=3) }}{% endmacro %}{{ h(foo) }}{{ [g] }}", 3),
        (MACRO, "{% if foo is defined %}{{ foo(*k) }}{% endif %}", 2),
        (MODULE, "{{ m['foo'](3) }}{{ [m.foo] }}", 4),
        (NAMESPACE, "{% set ns.foo = ns.foo + 1 %}{{ [ns.foo] }}", 4),
    ] {
        assert_eq!(rename_in_jinja(&format!("{start}{rest}"), "bar"), Ok(places), "{rest}");
    }
}

#[test]
fn an_importer_cannot_see_a_name_that_starts_with_an_underscore() {
    assert!(rename_in_jinja(MODULE, "_foo").is_err());
    assert!(rename_in_jinja("{% from 'm.j2' import $0foo %}", "_foo").is_err());
    assert_eq!(rename_in_jinja("{% macro $0own() %}{% endmacro %}{{ own() }}", "_own"), Ok(2));
    jinja("{% import 'm.j2' as m %}{{ m._own }}").findings(expect![[r#"
        a.j2:1 warning unknown-variable at "_own": `_own` starts with `_`, so it is private to its file; give it a name without that
    "#]]);
    jinja("{% from 'm.j2' import _own %}").findings(expect![[r#"
        a.j2:1 error syntax-error at "_own": a name that starts with `_` is private to its file
    "#]]);
}
