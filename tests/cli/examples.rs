//! The examples of the manual, also as other editors and systems would save them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::project::{Outcome, Project};

const TEMPLATES: &[&str] = &["hbs", "j2", "md", "prompt", "tmpl"];

#[test]
fn a_bom_crlf_and_an_unusual_path_change_nothing() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/examples");
    let files = ignore::WalkBuilder::new(&examples).standard_filters(false).build();
    let files = files.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    let names: Vec<PathBuf> = files.map(|it| it.strip_prefix(&examples).unwrap().into()).collect();
    let is_template = |name: &&PathBuf| TEMPLATES.iter().any(|it| name.extension().unwrap() == *it);

    let project = Project::new(&[]);
    let (clean, saved) = ("clean", "Мой проект [日本] (1)");
    for name in &names {
        let text = fs::read_to_string(examples.join(name)).unwrap();
        project.write(&format!("{clean}/{}", name.display()), &text);
        // Go and CueLoop refuse a mark in these files, and templates keep their bytes.
        let is_refused = name.ends_with("go.mod") || name.ends_with("config.jsonc");
        let mark = if is_refused { "" } else { "\u{feff}" };
        let text =
            if is_template(&name) { text } else { mark.to_owned() + &text.replace('\n', "\r\n") };
        project.write(&format!("{saved}/{}", name.display()), text);
    }

    let same = |arguments: &[&str]| {
        let [clean, saved] = [clean, saved].map(|folder| {
            Outcome::of(project.command(arguments).current_dir(project.path(folder)))
        });
        assert_eq!((clean.code, &clean.stdout), (saved.code, &saved.stdout), "{arguments:?}");
        clean
    };
    let findings = same(&["check", "--format", "json"]).findings();
    assert!(!findings.is_empty());
    let is_meant = |file: &str| file.starts_with("mistakes/") || file.starts_with("no-config/");
    assert!(findings.iter().all(|it| is_meant(it["file"].as_str().unwrap())));
    for name in names.iter().filter(is_template).filter(|name| !name.starts_with("mistakes")) {
        assert_eq!(same(&["render", name.to_str().unwrap()]).code, Some(0), "{name:?}");
    }
}

#[test]
fn the_readme_shows_a_true_finding() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |path: &str| fs::read_to_string(root.join(path)).unwrap();
    let project = Project::new(&[]);
    for name in ["app.py", "prompts/answer.j2"] {
        project.write(name, read(&format!("docs/examples/no-config/{name}")));
    }
    let output = project.run(&["--check"]).stdout;
    assert!(read("README.md").contains(&format!("$ prompt-lsp --check\n{output}```")), "{output}");
}
