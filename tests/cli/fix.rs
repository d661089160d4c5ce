//! `--check --fix`

use std::fs;

use expect_test::expect;

use crate::project::Project;
use crate::{CONFIG, check};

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
