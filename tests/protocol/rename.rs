//! A rename edits every file that it must, or says why it cannot.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, modern_editor};
use crate::project::Project;

const JINJA: &str =
    "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.j2']\nsyntax = 'jinja'\npartials = ['p']\n";
const HANDLEBARS: &str = "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.hbs']\nsyntax = 'handlebars'\npartials = ['p']\n";

/// `//- name` starts a file, and `‸` on the first line of one is the cursor.
fn project(files: &str) -> (Project, String, usize) {
    let (project, mut cursor) = (Project::new(&[]), None);
    for (name, text) in files.split("//- ").skip(1).map(|it| it.split_once('\n').unwrap()) {
        cursor = cursor.or(text.find('‸').map(|at| (name.to_owned(), at)));
        project.write(name, text.replace('‸', ""));
    }
    let (file, column) = cursor.unwrap();
    (project, file, column)
}

/// The number of edits in each file, or the reason for the refusal.
fn rename((project, file, column): &(Project, String, usize), name: &str, editor: Value) -> String {
    let mut client = Client::spawn(project);
    client.initialize(json!({"capabilities": modern_editor(), "workspaceFolders": editor}));
    client.open(file, &fs::read_to_string(project.path(file)).unwrap());
    let id = client.ask(
        "textDocument/rename",
        json!({
            "textDocument": {"uri": client.uri(file)},
            "position": {"line": 0, "character": column},
            "newName": name,
        }),
    );
    let response = client.response(id);
    let Some(changes) = response["result"]["documentChanges"].as_array() else {
        return response["error"]["message"].as_str().unwrap().to_owned();
    };
    let edited = changes.iter().filter_map(|change| {
        let file = change["textDocument"]["uri"].as_str()?.rsplit_once("/project/")?.1;
        Some(format!("{file}:{}", change["edits"].as_array()?.len()))
    });
    Vec::from_iter(edited).join(" ")
}

fn sharing(folder: &str, partials: &str) -> String {
    format!(
        "//- {folder}/prompt-lsp.toml\n[[templates]]\nfiles = ['*.hbs']\nsyntax = 'handlebars'\npartials = ['{partials}']\n"
    )
}

#[test]
fn every_use_is_edited() {
    let siblings = sharing("a", "../p") + &sharing("b", "../p");
    for (config, files, name, expected) in [
        (
            JINJA,
            "x.j2\n{% set ‸v = 3 %}{% include 'c' if u else 'a' %}//- p/a\n{{ v }}//- p/c\n",
            "n",
            "p/a:1 x.j2:1",
        ),
        (
            JINJA,
            "x.j2\n{% include '‸a' %}{% include 'a' if u else ['z', 'a'] ignore missing %}//- p/a\n",
            "n",
            "x.j2:3",
        ),
        (
            JINJA,
            "x.j2\n{% include '‸a' %}//- y.j2\n{% extends 'a' if u else 'c' %}//- p/a\n//- p/c\n",
            "n",
            "x.j2:1 y.j2:1",
        ),
        (
            JINJA,
            "x.j2\n{% for ‸v in u %}{{ v }}{% include u %}{% endfor %}//- p/a\nv {{ u }}",
            "n",
            "x.j2:2",
        ),
        (
            HANDLEBARS,
            "x.hbs\n{{> ‸a}}//- y.hbs\n{{> a}}//- .gitignore\ny.hbs//- p/a.hbs\n",
            "n",
            "x.hbs:1 y.hbs:1",
        ),
        (
            HANDLEBARS,
            "x.hbs\n{{> ‸a}}//- y.hbs\n{{#*inline 'a'}}{{/inline}}{{> a}}//- z.hbs\n{{#if//- p/a.hbs\n",
            "n",
            "x.hbs:1",
        ),
        (
            &siblings,
            "a/x.hbs\n{{> ‸a}}//- b/y.hbs\n{{> a}}//- p/a.hbs\n",
            "n",
            "a/x.hbs:1 b/y.hbs:1",
        ),
    ] {
        let project = project(&format!("{config}//- {files}"));
        assert_eq!(rename(&project, name, Value::Null), expected, "{files}");
    }
}

#[test]
fn the_repository_and_the_editors_folder_are_searched() {
    let files = sharing("a", "p")
        + &sharing("b", "../a/p")
        + "//- a/x.hbs\n{{> ‸a}}//- b/y.hbs\n{{> a}}//- a/p/a.hbs\n";
    let project = project(&files);
    let folders = json!([{"uri": Client::start(&project.0).uri(""), "name": ""}]);
    assert_eq!(rename(&project, "n", folders), "a/x.hbs:1 b/y.hbs:1");
    project.0.write(".git/HEAD", "");
    assert_eq!(rename(&project, "n", Value::Null), "a/x.hbs:1 b/y.hbs:1");
}

#[test]
fn what_cannot_be_edited_completely_is_refused() {
    let go = HANDLEBARS.replace("handlebars", "go");
    let broken = sharing("a", "../p") + &sharing("b", "../p").replace("syntax", "sintax");
    let layered = sharing("a", "../p") + &sharing("b", "../p', 'own");
    let outside = sharing("a", "../p");
    let beside = JINJA.replace("partials = ['p']", "");
    for (config, files, reason) in [
        (
            HANDLEBARS,
            "x.hbs\n{{> ‸a}}//- y.hbs\n{{#> n}}fallback{{/n}}//- p/a.hbs\n",
            "means something else in",
        ),
        (
            HANDLEBARS,
            "x.hbs\n{{#*inline 'n'}}{{/inline}}{{> ‸a}}//- p/a.hbs\n",
            "means something else",
        ),
        (
            &layered,
            "a/x.hbs\n{{> ‸a}}//- b/y.hbs\n{{> n}}//- b/own/n.hbs\n//- p/a.hbs\n",
            "b/y.hbs",
        ),
        (
            JINJA,
            "x.j2\n{% include '‸a' %}//- y.j2\n{% include 'n' ignore missing %}//- p/a\n",
            "y.j2",
        ),
        (
            JINJA,
            "x.j2\n{% include '‸a' %}//- y.j2\n{% include ['n', 'c'] %}//- p/a\n//- p/c\n",
            "y.j2",
        ),
        (
            &go,
            "x.hbs\n{{define \"‸a\"}}{{end}}{{template \"l\"}}//- p/l\n{{block \"n\" .}}{{end}}",
            "means something else",
        ),
        (HANDLEBARS, "x.hbs\n{{> ‸a}}//- y.hbs\n{{> (lookup . 'k')}}//- p/a.hbs\n", "computes"),
        (HANDLEBARS, "x.hbs\n{{#*inline '‸a'}}{{/inline}}{{> (lookup . 'k')}}", "computes"),
        (JINJA, "x.j2\n{% include '‸a' %}//- y.j2\n{% include k %}//- p/a\n", "computes"),
        (JINJA, "x.j2\n{% set ‸v = 1 %}{% include k %}//- p/a\n{{ v }}", "computes"),
        (JINJA, "x.j2\n{% set ‸v = 1 %}{% include k %}//- p/a\n{{ n }}", "computes"),
        (
            JINJA,
            "x.j2\n{% from 'a' import ‸m %}//- y.j2\n{% import k as l %}{{ l.m() }}//- p/a\n{% macro m() %}{% endmacro %}",
            "computes",
        ),
        (JINJA, "x.j2\n{% include '‸a' %}//- y.j2\n{% inclde 'a' %}//- p/a\n", "syntax error"),
        (&broken, "a/x.hbs\n{{> ‸a}}//- b/y.hbs\n{{> a}}//- p/a.hbs\n", "b/prompt-lsp.toml"),
        (&outside, "a/x.hbs\n{{> ‸a}}//- p/c.hbs\n{{> a}}//- p/a.hbs\n", "p/c.hbs"),
        (&beside, "x.j2\n{% include '‸a.j2' %}//- a.j2\n", "the config treats"),
    ] {
        let answer = rename(&project(&format!("{config}//- {files}")), "n", Value::Null);
        assert!(answer.contains(reason) && answer.contains('`'), "{files}\n{answer}");
    }
}

#[cfg(unix)]
#[test]
fn a_partial_that_a_link_shares_is_refused() {
    let files = sharing("a", "../p")
        + &sharing("b", "link")
        + "//- a/x.hbs\n{{> ‸a}}//- b/y.hbs\n{{> a}}//- p/a.hbs\n";
    let project = project(&files);
    std::os::unix::fs::symlink("../p", project.0.path("b/link")).unwrap();
    assert!(rename(&project, "n", Value::Null).starts_with("a link makes"));
}

#[cfg(unix)]
#[test]
fn a_link_to_the_whole_project_is_no_obstacle() {
    let project =
        project(&(sharing("b", "p") + "//- b/x.hbs\n{{> ‸a}}//- b/p/a.hbs\n//- .git/HEAD\n"));
    std::os::unix::fs::symlink("b", project.0.path("a")).unwrap();
    assert_eq!(rename(&project, "n", Value::Null), "b/x.hbs:1");
}
