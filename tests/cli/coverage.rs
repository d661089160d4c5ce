//! A clean check means that all was checked, and that no secret was read.

use expect_test::expect;

use crate::project::Project;
use crate::{CONFIG, check, check_places};

const TYPO: &str = "{{nmae}}";

fn config(files: &str) -> String {
    format!("[[templates]]\nfiles = [{files}]\nsyntax = 'handlebars'\nvariables = ['name']\n")
}

#[test]
fn a_pattern_that_matches_nothing_is_explained() {
    let mut report = String::new();
    for pattern in [
        "promts/*.hbs",
        "prompts/tsak.hbs",
        "prompts/*.j2",
        "/prompts/*.hbs",
        r"prompts\*.hbs",
        "../prompts/*.hbs",
        "!prompts/task.hbs",
        "old/*.hbs",
        ".env",
    ] {
        let config = config(&format!("'a.hbs', '{pattern}'"));
        let files = [("a.hbs", ""), ("prompts/task.hbs", ""), ("old/b.hbs", ""), (".env", "")];
        let project = Project::new(&files);
        project.write(".gitignore", "old");
        project.write(CONFIG.0, config);
        let outcome = project.run(&["check", "--format", "json"]);
        let [finding] = &outcome.findings()[..] else { panic!("{outcome:#?}") };
        report += &format!("{} {}\n", outcome.code.unwrap(), finding["message"].as_str().unwrap());
    }
    expect![[r#"
        1 `promts/*.hbs` matches no template; did you mean `prompts`?
        1 `prompts/tsak.hbs` matches no template; did you mean `prompts/task.hbs`?
        1 `prompts/*.j2` matches no template
        2 `/prompts/*.hbs` matches no template; a leading `/` is the root of the disk, and paths start at this file: write `prompts/*.hbs`
        2 `prompts\*.hbs` matches no template; a backslash escapes the next character, and `/` separates folders: write `prompts/*.hbs`
        2 `../prompts/*.hbs` matches no template; `..` cannot be used to leave this folder, since a config applies only below itself: move the entry to a config further up
        1 `!prompts/task.hbs` matches no template; to leave files out, list them in `exclude`
        1 `old/*.hbs` matches no template; `.gitignore` names all its files: list each without a wildcard to check it
        1 `.env` matches no template; a dotenv file may hold secrets, so it is never read
    "#]].assert_eq(&report);
}

#[test]
fn an_idle_pattern_fails_the_check_of_any_folder_below_its_config() {
    let config = config("'p/a.hbs', 'p/gone.hbs'");
    let project = Project::new(&[(CONFIG.0, &config), ("p/a.hbs", "")]);
    check_places(&project, &["p"], 1, &["prompt-lsp.toml:2:21 invalid-config"]);
    check_places(&project, &["p/a.hbs"], 0, &[]);
}

#[test]
fn with_no_template_at_all_the_idle_pattern_is_still_shown() {
    for (files, place) in [("'*.j2'", "2:10"), ("", "1:1")] {
        let project = Project::new(&[(CONFIG.0, &config(files)), ("a.hbs", "")]);
        check_places(&project, &[], 2, &[&format!("prompt-lsp.toml:{place} invalid-config")]);
    }
}

#[test]
fn a_file_that_is_named_outright_is_checked_though_git_ignores_it() {
    let config = config("'p/*.hbs', 'built/b.hbs'");
    let files =
        [(CONFIG.0, &*config), (".gitignore", "built"), ("p/a.hbs", ""), ("built/b.hbs", TYPO)];
    let project = Project::new(&files);
    check_places(&project, &[], 1, &["built/b.hbs:1:3 unknown-variable"]);
    check_places(&project, &["p"], 0, &[]);
}

#[test]
fn a_nested_config_that_hides_templates_is_a_finding() {
    let inner = config("'own.hbs'");
    let files =
        [CONFIG, ("a.hbs", ""), ("sub/own.hbs", ""), ("sub/b.hbs", ""), ("sub/c/d.hbs", "")];
    let project = Project::new(&files);
    project.write("sub/prompt-lsp.toml", &inner);
    let outcome = project.run(&["check", "--format", "github"]);
    expect![[r#"
        ::warning file=sub/prompt-lsp.toml,line=1,endLine=1,col=1,endColumn=14,title=invalid-config::sub/prompt-lsp.toml:1:1: this config hides `b.hbs` and 1 more from the entry at `../prompt-lsp.toml:1`, since only the nearest config applies; copy that entry here, or add this folder to its `exclude`
        Checked 2 templates (names checked in 2): 0 errors, 1 warning
    "#]].assert_eq(&outcome.stdout);
    assert_eq!(outcome.code, Some(1));

    project.write(CONFIG.0, format!("{}exclude = ['sub']", CONFIG.1));
    check_places(&project, &[], 0, &[]);
}

#[test]
fn a_named_file_that_nothing_claims_gets_a_hint() {
    check(
        &[CONFIG, ("a.hbs", ""), ("notes.md", "{{")],
        &["check", "--format", "github", "a.hbs", "notes.md", CONFIG.0],
        expect![[r#"
            exit 0
            -- stdout
            ::notice file=notes.md,line=1,endLine=1,col=1,endColumn=1,title=not-checked::notes.md:1:1: this file is not checked: no call renders it, and no `prompt-lsp.toml` or host claims it
            Checked 1 template (names checked in 1): 0 errors, 0 warnings, 1 hint
        "#]],
    );
}

#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_listed_is_a_finding() {
    use std::fs::{Permissions, metadata, set_permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    use crate::project::{BINARY, Outcome};

    const NOBODY: u32 = 65534;
    let config = config("'p/**/*.hbs'");
    let project =
        Project::new(&[(CONFIG.0, &config), ("p/a.hbs", ""), ("p/shut/b.hbs", ""), ("db/c", "")]);
    let set_mode = |name, mode| set_permissions(project.path(name), Permissions::from_mode(mode));
    ["p/shut", "db"].into_iter().try_for_each(|name| set_mode(name, 0)).unwrap();
    // Root may list any folder, and another user may not reach the program where it was built.
    set_mode("..", 0o755).unwrap();
    let program = project.path("../program");
    std::fs::hard_link(BINARY, &program)
        .or_else(|_| std::fs::copy(BINARY, &program).map(drop))
        .unwrap();
    let mut command = std::process::Command::new(program);
    command.args(["check", "--format", "json"]).current_dir(project.root());
    if metadata(project.root()).unwrap().uid() == 0 {
        command.uid(NOBODY);
    }
    let outcome = Outcome::of(&mut command);
    ["p/shut", "db"].into_iter().try_for_each(|name| set_mode(name, 0o755)).unwrap();

    let found = outcome.findings();
    let levels: Vec<_> =
        found.iter().map(|it| (it["file"].as_str(), it["severity"].as_str())).collect();
    assert_eq!(levels, [(Some("db"), Some("hint")), (Some("p/shut"), Some("error"))]);
    assert_eq!(outcome.code, Some(1));
}

#[test]
fn litter_is_never_a_template_and_a_hidden_file_can_be() {
    let project = Project::new(&[(CONFIG.0, &config("'p'")), ("p/.system.hbs", TYPO)]);
    for name in [".#a.hbs", ".DS_Store", ".a.hbs.swp", ".a.hbs.swo", "a.hbs~", "#a.hbs#", "._a.hbs"]
    {
        project.write(&format!("p/{name}"), "{{");
    }
    for name in ["4913", "a.hbs.tmp", ".idea/deep/workspace.xml", ".vscode/settings.json"] {
        project.write(&format!("p/{name}"), "{{");
    }
    project.write("prompts/.#a.prompt", "---\nmodel: a\n---\n{{");
    project.write(".cueloop/prompts/.#worker.md", "{{");
    check_places(&project, &[], 1, &["p/.system.hbs:1:3 unknown-variable"]);
}

#[test]
fn a_dotenv_file_is_never_read() {
    const SECRET: &str = "KEY=hunter2 {{ oops";
    let config = "[[templates]]\nfiles = ['p']\nsyntax = 'jinja'\n";
    let project = Project::new(&[(CONFIG.0, config), ("p/b.j2", "")]);
    for name in [".env", ".env.local", "prod.env", ".envrc", ".ENV", "env.local", "a.env.prod"] {
        project.write(&format!("p/{name}"), SECRET);
    }
    check_places(&project, &[], 0, &[]);

    project.write("p/a.j2", "{% include '.env' %}");
    check_places(&project, &[], 1, &["p/.env:1:1 unreadable-file"]);
    #[cfg(unix)]
    std::os::unix::fs::symlink(".env", project.path("p/link.j2")).unwrap();
    for arguments in [
        &["check"][..],
        &["check", "p/.env"],
        &["render", "p/a.j2"],
        &["render", "p/.env"],
        &["render", "p/link.j2"],
        &["render", "p/b.j2", "--data", "p/.env"],
    ] {
        let outcome = project.run(arguments);
        assert!(!format!("{outcome:?}").contains("hunter2"), "{outcome:#?}");
        assert_ne!(outcome.code, Some(0), "{outcome:#?}");
    }
}

#[test]
fn an_included_template_keeps_the_context_of_its_own_entry() {
    let entry =
        |files, rest| format!("[[templates]]\nfiles = ['{files}']\nsyntax = 'jinja'\n{rest}\n");
    let config = entry("*.j2", "variables = ['docs']")
        + &entry("review.j2", "variables = ['diff']\nrequired = ['diff']")
        + &entry("list.j2", "variables = ['items']");
    let project = Project::new(&[
        (CONFIG.0, &config),
        ("review.j2", "Review {{ docs }}"),
        ("strict.j2", "{% include 'review.j2' %} Be strict."),
        // The wide glob takes this one in too, but only a caller can give it `item`.
        ("item.j2", "{{ item }}"),
        ("list.j2", "{% for item in items %}{% include 'item.j2' %}{% endfor %}"),
    ]);
    let expected = ["review.j2:1:1 missing-required", "review.j2:1:11 unknown-variable"];
    check_places(&project, &[], 1, &expected);
    check_places(&project, &["review.j2"], 1, &expected);
}

#[test]
fn a_part_of_a_config_that_has_no_effect_is_explained() {
    let mut report = String::new();
    let bare = |more| format!("[[templates]]\nfiles = ['p']\nsyntax = 'handlebars'\n{more}");
    for config in [
        config("'p/{a,bb}.hbs'"),
        config("'{p,old}/*.hbs'"),
        config("'p/*.{hbs,handelbars}'"),
        config("'p/*.{hbs,mustache}', 'p/{a,b}.hbs'"),
        config("'p'") + "exclude = ['**/*.h*']",
        config("'p/a.hbs'") + &config("'p'"),
        bare("samples = []"),
        bare("samples = ['{s,t}.json']"),
        bare("schema = 's.json'"),
    ] {
        let project = Project::new(&[
            (CONFIG.0, &config),
            (".gitignore", "old"),
            ("p/a.hbs", ""),
            ("p/b.hbs", ""),
            ("p/c.handlebars", ""),
            ("old/d.hbs", ""),
            ("s.json", r#"{"type": "object", "required": ["name"]}"#),
        ]);
        let outcome = project.run(&["check", "--format", "json"]);
        let findings = outcome.findings();
        let messages = String::from_iter(findings.iter().filter_map(|it| it["message"].as_str()));
        report += format!("{} {messages}", outcome.code.unwrap()).trim_end();
        report += "\n";
    }
    expect![[r#"
        1 `bb` in `p/{a,bb}.hbs` matches no template; mend or remove it
        1 `old` in `{p,old}/*.hbs` matches no template; `.gitignore` names all its files: list each without a wildcard to check it
        1 `handelbars` in `p/*.{hbs,handelbars}` matches no template; did you mean `handlebars`?
        0
        2 this entry checks no template: `exclude` has all its files; narrow that
        1 this entry checks no template: the last entry that matches a file applies, and the one at line 5 takes `p/a.hbs`; move this entry below it
        1 `samples` is empty, so it gives no context and no name is checked; list a file, or remove the key
        1 no file matches `t` in `{s,t}.json`
        1 `s.json` lists no properties, so no name is checked; list them under `properties`, or give example data under `samples` instead
    "#]].assert_eq(&report);
}

#[test]
fn a_named_folder_in_which_nothing_is_claimed_gets_a_hint() {
    let project = Project::new(&[CONFIG, ("p/a.hbs", ""), ("notes/a.md", "")]);
    check_places(&project, &["p", "notes"], 0, &["notes:1:1 not-checked"]);
}

#[test]
fn a_required_name_that_only_the_caller_uses_gets_a_hint() {
    let config = "[[templates]]\nfiles = ['*.j2']\nsyntax = 'jinja'\nrequired = ['diff']";
    let files = [(CONFIG.0, config), ("a.j2", "{% include 'b.j2' %}{{ diff }}"), ("b.j2", "Hi")];
    check_places(&Project::new(&files), &[], 0, &["b.j2:1:1 missing-required"]);
}
