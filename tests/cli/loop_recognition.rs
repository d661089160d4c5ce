//! Which files named `loop.yaml` are taken for the `loop` runner's.

use crate::project::Project;

/// The rules that the check reports for the text in UTF-8, in Latin-1 and in UTF-16.
fn rules_by_encoding(text: &str) -> [String; 3] {
    let latin = [text.as_bytes(), b"\n# caf\xe9"].concat();
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    [text.as_bytes().to_vec(), latin, wide].map(|bytes| {
        let project = Project::new(&[("a.prompt", "Text")]);
        project.write("loop.yaml", bytes);
        let findings = project.run(&["--check", "--format", "json"]).findings();
        let own = findings.iter().filter(|it| it["file"] == "loop.yaml");
        own.filter_map(|it| it["code"].as_str()).collect()
    })
}

#[test]
fn a_project_file_in_another_encoding_is_a_finding() {
    let text = "repo: {url: 'https://github.com/a/b'}\nsources: [{type: github}]";
    assert_eq!(rules_by_encoding(text), ["", "unreadable-file", "unreadable-file"]);
}

#[test]
fn another_programs_file_gets_no_finding_in_any_encoding() {
    for text in [
        "count: 3\nsteps: {setup: [make]}",
        "repo: shop\nsources: [{path: src}]",
        "repo: {url: x}\nsources: [src, lib]",
        "repo: {url: x}\nsources: [{path: src}]",
        "- repo\n- sources",
    ] {
        assert_eq!(rules_by_encoding(text), [""; 3], "{text}");
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_cannot_be_opened_is_a_finding() {
    let project = Project::new(&[]);
    std::os::unix::fs::symlink("gone.yaml", project.path("loop.yaml")).unwrap();
    let findings = project.run(&["--check", "--format", "json"]).findings();
    assert_eq!(findings[0]["code"], "unreadable-file");
}
