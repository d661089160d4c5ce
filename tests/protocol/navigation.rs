//! Definitions, references, renames, highlights, symbols, folds and signatures, in each syntax.
//!
//! A case is a project in one string. `‸` is the cursor, and `«…»` is a range of the answer.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use self::Ask::*;
use crate::client::Client;
use crate::project::Project;

#[derive(Clone, Copy)]
enum Ask {
    Definition,
    /// With the declarations.
    References,
    /// Without the declarations.
    Uses,
    Highlights,
    /// The new name, and the new path of the file that moves.
    Rename(&'static str, Option<&'static str>),
    /// The new name, and a part of the reason.
    Refused(&'static str, &'static str),
    Symbols(&'static str),
    Folds(&'static [[u64; 2]]),
    /// The function and the index of the active parameter.
    Signature(Option<(&'static str, u64)>),
}

const SCHEMA: &str = r#"{"properties": {"issue": {"properties": {"title": {}}}}}"#;

#[rustfmt::skip]
const HANDLEBARS: &[(Ask, &str)] = &[
    (Definition, "{{> fo‸ot}}//- parts/foot.md\n«»Bye"),
    (Definition, "🙂{{#each x as |«item»|}}{{item‸}}{{/each}}"),
    (Definition, "{{‸task}}//- prompt-lsp.toml\nvariables = ['user', «'task'»]"),
    (Definition, "{{‸up 1}}//- prompt-lsp.toml\nhelpers = [«'up'»]"),
    (Definition, "{{‸a}}//- prompt-lsp.toml\nsamples = ['s.json']//- s.json\n{«\"a\"»: 1}"),
    (References, "{{issue.«ti‸tle»}}{{title}}//- b.md\n{{#with issue}}{{> p}}{{/with}}//- parts/p.md\n{{«title»}}"),
    (Uses, "{{#each x as |item|}}{{«‸item»}}{{/each}}{{item}}"),
    (Uses, "{{«a»}}{{b}}//- prompt-lsp.toml\nsamples = ['s.json']//- s.json\n{\"‸a\": 1, \"b\": 2}"),
    (Highlights, "«{{#‸if a}}»{{#if b}}{{/if}}«{{else}}»«{{/if}}»"),
    (Highlights, "{{#if «‸a»}}{{b}}{{@root.«a»}}{{/if}}"),
    (Rename("it", None), "{{#each x as |«‸a»|}}{{«a».b}}{{/each}}{{a}}"),
    (Rename("new", None), "{{#*inline \"«p»\"}}x{{/inline}}{{> «‸p»}}"),
    (Rename("sub/q", Some("parts/sub/q.md")), "{{> «‸p»}}//- b.md\n{{#> «p»}}x{{/«p»}}//- parts/p.md\nx"),
    (Rename("body", None), "{{#*inline \"«‸c»\"}}1{{/inline}}{{> p}}//- b.md\n{{#*inline \"«c»\"}}2{{/inline}}{{> p}}//- parts/p.md\n{{> «c»}}"),
    (Refused("b", "already means"), "{{#each x as |‸a|}}{{a}}{{b}}{{/each}}"),
    (Refused("a b", "not a valid"), "{{#each x as |‸a|}}{{a}}{{/each}}"),
    (Refused("q", "already a partial"), "{{> ‸p}}//- parts/p.md\nx//- parts/q.md\ny"),
    (Refused("../q", "cannot be the name"), "{{> ‸p}}//- parts/p.md\nx"),
    (Refused("b", "context"), "{{‸a}}"),
    (Refused("b", "provides it"), "{{#each x}}{{@‸index}}{{/each}}"),
    (Symbols("A({{#if a}}(B C) D) E"), "‸# A\n{{#if a}}\n# B\n{{else}}\n## C\n{{/if}}\n```\n# no\n```\n## D\n# E"),
    (Folds(&[[0, 7], [1, 2], [3, 4], [6, 7]]), "‸# A\n{{#if a}}\nx\n{{else}}\ny\n{{/if}}\n{{!\n}}\n"),
    (Signature(Some(("lookup", 1))), "{{#if (lookup a ‸)}}{{/if}}"),
    (Signature(Some(("if", 0))), "{{#if (lookup a b)‸}}{{/if}}"),
    (Signature(Some(("lookup", 1))), "{{lookup a ‸"),
    (Signature(None), "{{lookup a b}} ‸"),
];

#[rustfmt::skip]
const GO: &[(Ask, &str)] = &[
    (Definition, "{{ «$a» := 1 }}{{ $‸a }}"),
    (Definition, "{{ template \"‸d\" }}//- parts/p.md\n{{ define \"«d»\" }}x{{ end }}"),
    (References, "{{ .A.«‸B» }}{{ .B }}//- b.md\n{{ $a := .A }}{{ $a.«B» }}{{ with .A }}{{ .«B» }}{{ end }}"),
    (References, "{{ «‸len» .A }}//- b.md\n{{ .B | «len» }}"),
    (Highlights, "«{{ if .A }}»«{{ else }}»«{{ ‸end }}»"),
    (Rename("$b", None), "{{ «$a» := 1 }}{{ «$a» = 2 }}{{ «$‸a» }}"),
    (Rename("e", None), "{{ template \"«d»\" }}//- parts/p.md\n{{ define \"«‸d»\" }}x{{ end }}"),
    (Refused("$b", "already means"), "{{ $b := 1 }}{{ $‸a := 2 }}{{ $b }}"),
    (Refused("$a-b", "not a valid"), "{{ $‸a := 2 }}"),
    (Symbols("{{ define \"d\" }}(A)"), "‸{{ define \"d\" }}\n# A\n{{ end }}"),
    (Folds(&[[0, 1]]), "‸{{ range .A }}\nx\n{{ end }}"),
    (Signature(Some(("printf", 1))), "{{ .A | printf \"%s\" ‸}}"),
    (Signature(Some(("len", 0))), "{{ printf \"%d\" (len ‸"),
];

#[rustfmt::skip]
const JINJA: &[(Ask, &str)] = &[
    (Definition, "{% for «a» in b %}{{ ‸a }}{% endfor %}"),
    (Definition, "{% include 'p‸.md' %}//- parts/p.md\n«»x"),
    (Definition, "{% import 'p.md' as p %}{{ p.‸m() }}//- parts/p.md\n{% macro «m»() %}{% endmacro %}"),
    (Definition, "{% extends 'p.md' %}{% block ‸b %}{% endblock %}//- parts/p.md\n{% block «b» %}{% endblock %}"),
    (References, "{{ a.«‸b» }}{{ b }}//- b.md\n{% set c = a %}{{ c['«b»'] }}"),
    (Highlights, "«{% if a %}»«{% else %}»«{% ‸endif %}»"),
    (Rename("b", None), "{% if x %}{% set «a» = 1 %}{% else %}{% set «a» = 2 %}{% endif %}{{ «‸a» }}"),
    (Rename("b", None), "{% macro m(«‸a») %}{{ «a» }}{% endmacro %}{{ m(«a»=a) }}"),
    (Rename("n", None), "{% from 'p.md' import «m» %}{{ «‸m»() }}//- parts/p.md\n{% macro «m»() %}{% endmacro %}"),
    (Rename("c", None), "{% extends 'p.md' %}{% block «‸b» %}{% endblock «b» %}//- parts/p.md\n{% block «b» %}{% endblock %}"),
    (Rename("q.md", Some("parts/q.md")), "{% include '«‸p.md»' %}//- parts/p.md\nx"),
    (Refused("b", "already means"), "{% for ‸a in x %}{{ a }}{{ b }}{% endfor %}"),
    (Refused("b", "context"), "{% if x %}{% set ‸a = 1 %}{% endif %}{{ a }}"),
    (Symbols("{% macro m() %}(A)"), "‸{% macro m() %}\n# A\n{% endmacro %}"),
    (Folds(&[[0, 1]]), "‸{% for a in b %}\nx\n{% endfor %}"),
    (Signature(Some(("replace", 1))), "{{ a | replace('b', ‸) }}"),
    (Signature(Some(("m", 0))), "{% macro m(a) %}{% endmacro %}{{ m(‸"),
];

#[rustfmt::skip]
const PLAIN: &[(Ask, &str)] = &[
    (Definition, "{{‸task}}//- prompt-lsp.toml\nvariables = [«'task'»]"),
    (References, "{{«‸a»}}//- b.md\n{{b}}{{«a»}}"),
    (Highlights, "{{«‸a»}}{{b}}{{«a»}}"),
    (Refused("b", "context"), "{{‸a}}"),
    (Symbols("A(B)"), "‸# A\r\n## B\r\n"),
    (Folds(&[[0, 1]]), "‸# A\nx\n\n# B"),
    (Signature(None), "{{a ‸}}"),
];

#[rustfmt::skip]
const DOTPROMPT: &[(Ask, &str)] = &[
    (Definition, "//- a.prompt\n---\ninput:\n  schema:\n    «docs»?(array): string\n---\n{{#each ‸docs}}{{/each}}"),
    (Definition, "//- prompts/a.prompt\n{{> ‸p}}//- prompts/sub/_p.prompt\n«»x"),
    (Definition, "//- a.prompt\n{{role 'user'}}{{‸up 1}}//- a.ts\nai.defineHelper('«up»', f)"),
    (References, "//- a.prompt\n---\ninput:\n  schema:\n    «a»: string\n---\n{{«‸a»}}{{> p}}//- _p.prompt\n{{«a»}}"),
    (Highlights, "//- a.prompt\n«{{#‸ifEquals a b}}»«{{else}}»«{{/ifEquals}}»"),
    (Rename("q", Some("prompts/sub/_q.prompt")), "//- prompts/a.prompt\n{{> «‸p»}}//- prompts/sub/_p.prompt\nx"),
    (Symbols("A"), "//- a.prompt\n‸---\n# no\nmodel: m\n---\n# A\n"),
    (Folds(&[[3, 4]]), "//- a.prompt\n‸---\nmodel: m\n---\n{{#if a}}\nx\n{{/if}}"),
    (Signature(Some(("ifEquals", 1))), "//- a.prompt\n---\nmodel: m\n---\n{{#ifEquals a ‸}}{{/ifEquals}}"),
];

#[rustfmt::skip]
const HOSTS: &[(Ask, &str)] = &[
    (Definition, "//- .cueloop/prompts/worker.md\n{{config.agent.‸model}}//- .cueloop/config.jsonc\n{\"agent\": {«\"model\"»: \"m\"}}"),
    (Definition, "//- .cueloop/prompts/worker_phase1.md\n{{‸BASE_WORKER_PROMPT}}//- .cueloop/prompts/worker.md\n«»x"),
    (Refused("X", "the host `cueloop`"), "//- .cueloop/prompts/worker.md\n{{‸TASK_ID}}"),
    (Rename("$b", None), "//- loop.yaml\nrepo: {url: x}\nsources: [{type: github}]\npr:\n  title: '{{ «$a» := 1 }}{{ «$‸a» }}'"),
    (Folds(&[[4, 5]]), "//- loop.yaml\n‸repo: {url: x}\nsources: [{type: github}]\npr:\n  body: |\n    {{ if .PR }}\n    x\n    {{ end }}\n"),
];

#[test]
fn handlebars() {
    check_all(Some("handlebars"), HANDLEBARS);
}

#[test]
fn go() {
    check_all(Some("go"), GO);
}

#[test]
fn jinja() {
    check_all(Some("jinja"), JINJA);
}

#[test]
fn plain() {
    check_all(Some("plain"), PLAIN);
}

#[test]
fn dotprompt() {
    check_all(None, DOTPROMPT);
}

#[test]
fn hosts() {
    check_all(None, HOSTS);
}

#[test]
fn a_schema_key_leads_to_the_entries_that_share_it() {
    let entry = |files, syntax| {
        format!("[[templates]]\nfiles = ['{files}']\nsyntax = '{syntax}'\nschema = 's.json'\n")
    };
    let (config, schema) =
        (entry("*.hbs", "handlebars") + &entry("*.tmpl", "go"), SCHEMA.replace("title", "‸title"));
    let files = "//- a.hbs\n{{issue.«title»}}//- b.tmpl\n{{ .issue.«title» }}";
    check_all(
        None,
        &[(Uses, &format!("{files}//- prompt-lsp.toml\n{config}//- s.json\n{schema}"))],
    );
}

#[test]
fn a_file_that_is_not_ours_gets_no_answer() {
    let project = Project::new(&[("a.md", "# A\n{{#if a}}\n\n{{/if}}")]);
    let mut client = Client::start(&project);
    let mut params = client.at("a.md", 1, 6);
    params["context"] = json!({"includeDeclaration": true, "triggerKind": 1, "isRetrigger": false});
    params["newName"] = json!("b");
    let methods = "definition references documentHighlight prepareRename rename documentSymbol \
                   foldingRange signatureHelp";
    for method in methods.split(' ') {
        assert_eq!(client.request(&format!("textDocument/{method}"), params.clone()), Value::Null);
    }
}

fn check_all(syntax: Option<&str>, cases: &[(Ask, &str)]) {
    for &(ask, text) in cases {
        println!("{text}");
        check(ask, &Case::new(syntax, text));
    }
}

fn check(ask: Ask, case: &Case) {
    let files: Vec<(&str, &str)> =
        case.files.iter().map(|(name, text)| (&**name, &**text)).collect();
    let project = Project::new(&files);
    let mut client = Client::start(&project);
    let (name, [line, column]) = &case.cursor;
    client.open(name, &case.files[name]);
    let mut params = client.at(name, *line, *column);
    let method = match ask {
        Definition => "definition",
        References | Uses => {
            params["context"] = json!({"includeDeclaration": matches!(ask, References)});
            "references"
        }
        Highlights => "documentHighlight",
        Rename(name, _) | Refused(name, _) => {
            params["newName"] = json!(name);
            "rename"
        }
        Symbols(_) => "documentSymbol",
        Folds(_) => "foldingRange",
        Signature(_) => "signatureHelp",
    };
    let id = client.ask(&format!("textDocument/{method}"), params.clone());
    let response = client.response(id);
    let result = &response["result"];
    let place = |name: &str, range: &Value| json!({"uri": client.uri(name), "range": range});
    let marked = Value::from_iter(case.ranges.iter().map(|(name, range)| place(name, range)));
    match ask {
        Definition | References | Uses => assert_eq!(*result, marked),
        Highlights => {
            assert_eq!(Value::from_iter(items(result).map(|it| place(name, &it["range"]))), marked)
        }
        Rename(new_name, moved) => {
            let changes = || items(&result["documentChanges"]);
            let edits = changes().flat_map(|change| {
                items(&change["edits"]).map(move |edit| {
                    assert_eq!(edit["newText"], new_name);
                    json!({"uri": change["textDocument"]["uri"], "range": edit["range"]})
                })
            });
            assert_eq!(Value::from_iter(edits), marked, "{response}");
            assert_eq!(changes().last().unwrap()["newUri"], json!(moved.map(|it| client.uri(it))));
            let prepared = client.request("textDocument/prepareRename", params);
            assert!(case.ranges.contains(&(name.clone(), prepared)));
        }
        Refused(_, reason) => {
            let message = response["error"]["message"].as_str().unwrap_or_default();
            assert!(message.contains(reason), "{response}");
        }
        Symbols(expected) => assert_eq!(outline(result), expected),
        Folds(expected) => {
            let lines = items(result).map(|it| json!([it["startLine"], it["endLine"]]));
            assert_eq!(Value::from_iter(lines), json!(expected));
        }
        Signature(expected) => {
            let label = result["signatures"][0]["label"].as_str();
            let function = label.and_then(|label| label.split('(').next());
            assert_eq!(function.zip(result["activeParameter"].as_u64()), expected, "{response}");
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn outline(symbols: &Value) -> String {
    let symbols = items(symbols).map(|symbol| {
        let name = symbol["name"].as_str().unwrap();
        match &*outline(&symbol["children"]) {
            "" => name.to_owned(),
            children => format!("{name}({children})"),
        }
    });
    symbols.collect::<Vec<_>>().join(" ")
}

#[derive(Default)]
struct Case {
    files: BTreeMap<String, String>,
    cursor: (String, [usize; 2]),
    ranges: Vec<(String, Value)>,
}

impl Case {
    /// The text before the first `//- name` is `a.md`. With a syntax, a config claims that file.
    fn new(syntax: Option<&str>, text: &str) -> Case {
        let mut marked = BTreeMap::<&str, String>::new();
        if let Some(syntax) = syntax {
            let entry = format!("[[templates]]\nfiles = ['*.md']\nsyntax = '{syntax}'\n");
            let partials = if text.contains("//- parts/") { "partials = ['parts']\n" } else { "" };
            marked.insert("prompt-lsp.toml", entry + partials);
        }
        let text = format!("a.md\n{text}");
        for (name, text) in text.split("//- ").map(|file| file.split_once('\n').unwrap()) {
            marked.entry(name).or_default().push_str(text);
        }
        let mut case = Case::default();
        marked.iter().for_each(|(name, text)| case.add(name, text));
        case
    }

    fn add(&mut self, name: &str, marked: &str) {
        let (mut text, mut start, [mut line, mut column]) = (String::new(), [0, 0], [0, 0]);
        for character in marked.chars() {
            match character {
                '‸' => self.cursor = (name.to_owned(), [line, column]),
                '«' => start = [line, column],
                '»' => {
                    let range = crate::client::range([start[0], start[1], line, column]);
                    self.ranges.push((name.to_owned(), range));
                }
                '\n' => (line, column) = (line + 1, 0),
                _ => column += character.len_utf16(),
            }
            text.extend(Some(character).filter(|it| !"‸«»".contains(*it)));
        }
        self.files.insert(name.to_owned(), text);
    }
}
