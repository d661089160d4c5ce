//! A whole workspace in one string. `//- name` starts a file, and `$0` is the cursor.

use std::fmt::Write;
use std::path::PathBuf;

use base::finding::Finding;
use base::source::{Edit, Source};
use db::Snapshot;
use expect_test::Expect;
use project::claims::discover;
use project::render::{Data, RenderFailure};

use crate::memory;

pub(crate) struct Fixture {
    pub(crate) snapshot: Snapshot,
    /// The file with the cursor, or else the last one.
    pub(crate) path: PathBuf,
    pub(crate) offset: usize,
}

impl Fixture {
    pub(crate) fn new(text: &str) -> Fixture {
        let text = format!("\n{text}");
        let files: Vec<(&str, &str)> = text
            .split("\n//- ")
            .skip(1)
            .map(|file| file.split_once('\n').unwrap_or((file, "")))
            .collect();
        let (name, content) =
            files.iter().find(|(_, it)| it.contains("$0")).or(files.last()).unwrap();
        let workspace =
            memory::workspace(files.iter().map(|(name, it)| (name, it.replace("$0", ""))));
        let offset = content.find("$0").unwrap_or(0);
        Fixture { snapshot: workspace.snapshot(), path: memory::path(name), offset }
    }

    pub(crate) fn all_findings(&self) -> Vec<Finding> {
        project::check(&self.snapshot, &discover(&self.snapshot, &memory::path("")))
    }

    /// The findings of every file, a line each.
    #[track_caller]
    pub(crate) fn findings(&self, expected: Expect) {
        expected.assert_eq(&show(&self.all_findings()));
    }

    #[track_caller]
    pub(crate) fn is_clean(&self) {
        assert_eq!(show(&self.all_findings()), "");
    }

    /// The text after the first fix of the first finding.
    #[track_caller]
    pub(crate) fn fixed(&self, expected: &str) {
        let finding = &self.all_findings()[0];
        let mut text = finding.location.source.text().to_owned();
        for edit in finding.fixes[0].edits.iter().rev() {
            text.replace_range(edit.span.range(), &edit.text);
        }
        assert_eq!(text, expected);
    }

    /// What each completion inserts, without the space after the word of a block.
    #[track_caller]
    pub(crate) fn completions(&self, expected: Expect) {
        expected.assert_eq(&self.offered().join(" "));
    }

    pub(crate) fn offered(&self) -> Vec<String> {
        let completions = ide::complete(&self.snapshot, &self.path, self.offset);
        completions.into_iter().map(|it| it.text.trim_end().to_owned()).collect()
    }

    #[track_caller]
    pub(crate) fn hover(&self, expected: Expect) {
        let hover = ide::hover(&self.snapshot, &self.path, self.offset);
        expected.assert_eq(&hover.map(|it| it.markdown).unwrap_or_default());
    }

    #[track_caller]
    pub(crate) fn preview(&self, expected: Expect) {
        let template = ide::previewed_template(&self.snapshot, &self.path);
        match project::render(&self.snapshot, &template, Data::DefaultSample) {
            Ok(rendered) => expected.assert_eq(&rendered.text()),
            Err(RenderFailure::Template(error)) => {
                expected.assert_eq(&format!("fails: {}", error.message))
            }
            Err(other) => panic!("{other:?}"),
        }
    }
}

/// The lines of `source` that are new after `edits`.
pub(crate) fn changed_lines(source: &Source, edits: &[Edit]) -> String {
    let (file, edited) = (source.path().file_name().unwrap().display(), source.edited(edits));
    let changed = edited.lines().filter(|line| source.text().lines().all(|old| old != *line));
    changed.map(|line| format!("{file}: {line}\n")).collect()
}

pub(crate) fn show(findings: &[Finding]) -> String {
    let mut lines = String::new();
    for Finding { location, severity, rule, message, .. } in findings {
        let file = location.path().strip_prefix(memory::path("")).unwrap().display();
        let (line, text) = (location.line(), location.text());
        writeln!(lines, "{file}:{line} {} {} at {text:?}: {message}", severity.name(), rule.name())
            .unwrap();
    }
    lines
}
