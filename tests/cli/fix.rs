//! `--check --fix`

use std::fs;

use expect_test::expect;

use crate::project::Project;
use crate::{CONFIG, check, config_with};

#[test]
fn it_says_what_it_fixed_where_no_machine_reads() {
    check(
        &[CONFIG, ("a.hbs", "{{taks}}")],
        &["--check", "--fix", "--format", "json"],
        expect![[r#"
            exit 0
            -- stdout
            []
            -- stderr
            fixed a.hbs:1 unknown-variable: Change to `task`
        "#]],
    );
}

#[test]
fn only_certain_fixes_are_applied_and_other_bytes_stay() {
    let cases: &[(&[u8], &[u8], i32)] = &[
        (b"\xef\xbb\xbf{{taks}}\r\n{{nmae}} \n", b"\xef\xbb\xbf{{task}}\r\n{{name}} \n", 0),
        (b"{{taks}} {{taskList}}", b"{{task}} {{taskList}}", 1),
        (b"{{! prompt-lsp: ignore not-iterable, object-printed, bad-format }}\nHi", b"Hi", 0),
        (b"{{taks}} \xff", b"{{taks}} \xff", 1),
    ];
    for &(before, after, code) in cases {
        let project = Project::new(&[CONFIG]);
        project.write("a.hbs", before);
        let outcome = project.run(&["--check", "--fix"]);
        assert_eq!(fs::read(project.path("a.hbs")).unwrap(), after, "{outcome:#?}");
        assert_eq!(outcome.code, Some(code), "{outcome:#?}");
    }
}

#[test]
fn a_name_that_another_caller_provides_stays() {
    let config = "[[templates]]\nfiles = ['a.hbs']\nsyntax = 'handlebars'\nvariables = ['title']\npartials = ['p']\n\
                  [[templates]]\nfiles = ['b.hbs']\nsyntax = 'handlebars'\nvariables = ['titles']\npartials = ['p']";
    let files =
        [(CONFIG.0, config), ("a.hbs", "{{> x}}"), ("b.hbs", "{{> x}}"), ("p/x.hbs", "{{title}}")];
    let outcome = Project::new(&files).run(&["--check", "--fix"]);
    assert!(outcome.code == Some(1) && !outcome.stdout.contains("fixed"), "{outcome:#?}");
}

#[cfg(unix)]
#[test]
fn links_and_modes_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Project::new(&[CONFIG, ("real.txt", "{{taks}}")]);
    let (real, link) = (project.path("real.txt"), project.path("a.hbs"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o754)).unwrap();
    symlink(&real, &link).unwrap();
    assert_eq!(project.run(&["--check", "--fix", "a.hbs"]).code, Some(0));
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), "{{task}}");
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o754);
}

/// Runs `--fix` on `paths`, and gives the text of `file` afterwards and the standard error.
fn fix(project: &Project, paths: &[&str], file: &str) -> (String, String) {
    let outcome = project.run(&[&["--check", "--fix"], paths].concat());
    (fs::read_to_string(project.path(file)).unwrap(), outcome.stderr)
}

#[test]
fn what_may_be_meant_as_written_stays() {
    let config = |syntax| {
        format!(
            "[[templates]]\nfiles = ['a']\nsyntax = '{syntax}'\npartials = ['p']\n\
             variables = ['answer_a', 'content', 'title', 'model_v12']"
        )
    };
    for (syntax, before, after) in [
        ("handlebars", "{{answer_b}} {{context}} {{model_v21}} {{> safety_v2}}", None),
        ("handlebars", "{{elif title}} {{ {title} }}", None),
        (
            "handlebars",
            "{{#if title}}{{elseif title}}{{/if}}",
            Some("{{#if title}}{{else if title}}{{/if}}"),
        ),
        ("handlebars", "{{answerA}} {{> Safety-v1}}", Some("{{answer_a}} {{> safety_v1}}")),
        ("jinja", "{% include 'rules_es.j2' %}{{ title | rtrim | to_json }}", None),
        ("jinja", "{% set Title = 1 %}{{ titel }}", None),
        ("jinja", "{{ titel | uppre }}", Some("{{ title | upper }}")),
        ("go", "{{ title .content }} {{ title }}", None),
        ("jinja", "{% for Title in content %}{% endfor %}{{ Title }}", None),
        ("jinja", "{% macro m(Title) %}{% endmacro %}{{ Title }}", None),
        ("handlebars", "{{#each content as |Title|}}{{/each}}{{Title}}", None),
        ("go", "{{ $item := 1 }}{{ if 1 }}{{ $Item := 2 }}{{ end }}{{ $Item }}", None),
        ("go", "{{ $item1 := 1 }}{{ $item2 }}", None),
    ] {
        let files = [
            (CONFIG.0, &*config(syntax)),
            ("a", before),
            ("p/safety_v1.hbs", ""),
            ("p/rules_en.j2", ""),
        ];
        assert_eq!(fix(&Project::new(&files), &[], "a").0, after.unwrap_or(before));
    }
}

#[test]
fn a_fix_that_changes_what_is_sent_is_only_offered() {
    let config = "[[templates]]\nfiles = ['a.hbs']\nhost = 'loop-handlebars'";
    for text in ["{{> api_reference}}\nNext", "{{> parent_context issue}}", r"\{{{json}}}"] {
        let project = Project::new(&[(CONFIG.0, config), ("a.hbs", text)]);
        assert_eq!(fix(&project, &[], "a.hbs").0, text);
        assert_eq!(project.run(&["--check"]).code, Some(1), "{text}");
    }
}

#[test]
fn nothing_is_written_while_the_project_has_a_problem() {
    let text = "{{! prompt-lsp: ignore not-iterable }}\n{{taks}}";
    let other_entry = |lines| config_with(&format!("[[templates]]\nfiles = ['b']\n{lines}"));
    for (config, (name, content), cause) in [
        (config_with("samples = ['sampels/*']"), ("b", &b""[..]), "sampels"),
        (config_with("partials = ['none']"), ("b", b""), "none"),
        (other_entry("syntax = 'ninja'"), ("b", b""), "ninja"),
        (other_entry("syntax = 'go'\nschema = 'gone.json'"), ("b", b""), "gone.json"),
        (CONFIG.1.to_owned(), ("b.hbs", b"\xff"), "unreadable-file"),
        (
            CONFIG.1.to_owned(),
            ("b.prompt", b"---\ninput:\n  schema:\n    a: str\n---\n"),
            "invalid-front-matter",
        ),
    ] {
        for paths in [&[][..], &["a.hbs"]] {
            let project = Project::new(&[(CONFIG.0, &config), ("a.hbs", text)]);
            project.write(name, content);
            let (after, stderr) = fix(&project, paths, "a.hbs");
            assert_eq!(after, text, "{cause}");
            assert!(stderr.starts_with("nothing was fixed") && stderr.contains(cause), "{stderr}");
        }
    }
}

#[test]
fn a_problem_in_another_project_is_no_obstacle() {
    let project = Project::new(&[CONFIG, ("a.hbs", "{{taks}}"), ("sub/prompt-lsp.toml", "?")]);
    assert_eq!(fix(&project, &["a.hbs"], "a.hbs").0, "{{task}}");
}

#[cfg(unix)]
#[test]
fn no_link_leads_a_write_out_of_the_named_paths() {
    use std::os::unix::fs::symlink;

    let project = Project::new(&[CONFIG, ("in/own.hbs", ""), ("out/a.hbs", "{{taks}}")]);
    symlink("../out/a.hbs", project.path("in/file.hbs")).unwrap();
    symlink("../out", project.path("in/folder")).unwrap();
    for named in ["in", "in/file.hbs"] {
        let (text, stderr) = fix(&project, &[named], "out/a.hbs");
        assert_eq!(text, "{{taks}}");
        assert!(stderr.contains("cannot fix in/file.hbs: a link leads out"), "{stderr}");
    }
    assert_eq!(fix(&project, &["in", "out"], "out/a.hbs").0, "{{task}}");
}

#[cfg(unix)]
#[test]
fn hard_links_and_owners_are_kept() {
    use std::os::unix::fs::{MetadataExt, chown};

    let project = Project::new(&[
        CONFIG,
        ("a.hbs", "{{taks}}{{! prompt-lsp: ignore bad-format }}"),
        ("b.hbs", "{{taks}}"),
    ]);
    fs::hard_link(project.path("a.hbs"), project.path("twin")).unwrap();
    // Only root may give a file away. For anyone else the owner to keep is their own.
    _ = chown(project.path("b.hbs"), Some(4321), Some(4321));
    let identities = || {
        let files = ["a.hbs", "b.hbs"].map(|name| fs::metadata(project.path(name)).unwrap());
        files.map(|it| (it.uid(), it.gid(), it.mode(), it.nlink()))
    };
    let before = identities();
    assert_eq!(fix(&project, &[], "twin").0, "{{task}}");
    assert_eq!(fs::read_to_string(project.path("b.hbs")).unwrap(), "{{task}}");
    assert_eq!(identities(), before);
    assert_eq!(fs::read_dir(project.root()).unwrap().count(), 4);
}

#[test]
fn callers_under_a_sibling_config_have_a_say() {
    let config = |name, partials| {
        format!(
            "[[templates]]\nfiles = ['t.hbs']\nsyntax = 'handlebars'\n\
             variables = ['{name}']\npartials = ['{partials}']"
        )
    };
    let suppressed = "{{! prompt-lsp: ignore unknown-variable }}\n{{userName}}";
    for (sibling, before, after) in [
        (config("user_name", "../a/p"), "{{user_name}}", "{{user_name}}"),
        (config("other", "../a/p"), suppressed, suppressed),
        ("?".to_owned(), "{{user_name}}", "{{user_name}}"),
        (config("userName", "../a/p"), "{{user_name}}", "{{userName}}"),
    ] {
        let project = Project::new(&[
            (".git/HEAD", ""),
            ("a/prompt-lsp.toml", &config("userName", "p")),
            ("b/prompt-lsp.toml", &sibling),
            ("a/t.hbs", "{{> x}}"),
            ("b/t.hbs", "{{> x}}"),
            ("a/p/x.hbs", before),
        ]);
        assert_eq!(fix(&project, &["a"], "a/p/x.hbs").0, after, "{sibling}");
    }
}

#[test]
fn a_suppression_stays_while_a_part_of_the_context_is_unknown() {
    let text = "{# prompt-lsp: ignore unknown-variable #}\n{{ user.nick }}";
    for context in ["context = 'c.ts#C'", "context = 'c.py#C'", "samples = []"] {
        let config = format!("[[templates]]\nfiles = ['a']\nsyntax = 'jinja'\n{context}");
        let project = Project::new(&[
            (CONFIG.0, &config),
            ("a", text),
            ("c.ts", "import { User } from './gone';\nexport interface C { user: User }"),
            ("c.py", "from .gone import User\nclass C:\n    user: User\n"),
        ]);
        assert_eq!(fix(&project, &[], "a").0, text, "{context}");
    }
}

#[test]
fn a_name_stays_in_a_file_that_a_computed_call_may_reach() {
    for (syntax, caller, after) in [
        ("jinja", "{% set userName = 1 %}{% include k %}", "{{userName}}"),
        ("jinja", "{% include k %}", "{{userName}}"),
        ("jinja", "{% include 'tone_' ~ k %}", "{{user_name}}"),
        ("handlebars", "{{> (lookup . 'k') userName=1}}", "{{userName}}"),
        ("handlebars", "{{#each k}}{{> (lookup . 'kind')}}{{/each}}", "{{userName}}"),
    ] {
        let config = format!(
            "[[templates]]\nfiles = ['*.t']\nsyntax = '{syntax}'\npartials = ['p']\n\
             variables = ['user_name', 'k']"
        );
        let written_out = if syntax == "jinja" { "{% include 'x.t' %}" } else { "{{> x}}" };
        let files = [
            (CONFIG.0, &*config),
            ("a.t", caller),
            ("b.t", written_out),
            ("p/x.t", "{{userName}}"),
        ];
        for paths in [&[][..], &["p/x.t"]] {
            assert_eq!(fix(&Project::new(&files), paths, "p/x.t").0, after, "{caller}");
        }
    }
}

#[test]
fn braces_in_source_are_doubled_only_in_a_text_that_is_just_formatted_once() {
    let prompt = "T = 'You are a tutor. Answer {q} as {\"a\": 1}'\n";
    let with = |code: &str| format!("{prompt}{code}\n");
    let is_fixed = |app: &str, other: &str| {
        let project = Project::new(&[("app.py", app), ("other.py", other)]);
        let outcome = project.run(&["--check", "--fix"]);
        let is_changed = fs::read_to_string(project.path("app.py")).unwrap() != app;
        assert_eq!(outcome.code, Some(i32::from(!is_changed)), "{app}\n{outcome:#?}");
        is_changed
    };
    assert!(is_fixed(&with("T.format(q=1).strip()\nx = T.format(q=2)"), ""));
    assert!(is_fixed("x = 'You are a tutor. Answer {q} as {\"a\": 1}'.format(q=1)", ""));
    assert!(is_fixed(&format!("def f():\n    {prompt}    return T.format(q=1)"), "T = 1"));

    assert!(!is_fixed(&with("x = T.format(q=1)\nsend(T)"), ""));
    assert!(!is_fixed(&with("x = T.format(q=1)\ny = T.replace('{q}', 'a')"), ""));
    assert!(!is_fixed(&with("x = T.format(q=1)"), "from app import T\nsend(T)"));
    assert!(!is_fixed(&with("x = T.format(q='{b}')\ny = x.format(b=1)"), ""));
    let shared = "S = '{\"a\": 1}'\nG = 'You are a tutor. Answer {q} as ' + S\n\
                  x = G.format(q=1)\ny = json.loads(S)";
    assert!(!is_fixed(shared, ""));
}
