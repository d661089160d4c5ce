//! `prompt-lsp explain`, the rule reference, and the examples in both.

use std::collections::BTreeSet;

use base::rule::Rule;
use expect_test::{expect, expect_file};

use crate::check;
use crate::project::Project;

#[test]
fn each_bad_example_raises_its_rule_alone_and_each_good_one_is_clean() {
    let mut failures = Vec::new();
    for rule in Rule::ALL {
        for (heading, expected) in [("Bad", vec![rule.name()]), ("Good", vec![])] {
            let outcome =
                example(*rule, heading).run(&["check", "--format", "json", target(*rule)]);
            let findings = outcome.findings();
            let raised: BTreeSet<_> = findings.iter().flat_map(|it| it["code"].as_str()).collect();
            if Vec::from_iter(raised) != expected {
                failures.push(format!("{}, {heading}: {}", rule.name(), outcome.stdout));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// `UPDATE_EXPECT=1 cargo test --test cli` rewrites the file.
#[test]
fn the_reference_is_current() {
    let mut reference = "# Rules\n\n\
        <!-- Generated from server/base/src/rule by `UPDATE_EXPECT=1 cargo test --test cli`. -->\n\n\
        `prompt-lsp explain RULE` prints a section of this page. \
        [`rules` in the config](reference/configuration.md) changes a level.\n\n\
        | Rule | Default level | Finds |\n| --- | --- | --- |\n"
        .to_owned();
    for rule in Rule::ALL {
        let (name, level) = (rule.name(), rule.default_severity().name());
        reference += &format!("| [`{name}`](#{name}) | {level} | {} |\n", rule.summary());
    }
    let project = Project::new(&[]);
    for rule in Rule::ALL {
        reference += &format!("\n{}", project.run(&["explain", rule.name()]).stdout);
    }
    expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md")].assert_eq(&reference);
}

#[test]
fn with_no_name_the_rules_are_listed() {
    let outcome = Project::new(&[]).run(&["explain"]);
    let listed = outcome.stdout.lines().flat_map(|line| line.split(' ').next());
    assert!(listed.eq(Rule::ALL.iter().map(|rule| rule.name())), "{outcome:#?}");
    assert_eq!(outcome.code, Some(0));
}

#[test]
fn an_unknown_rule_is_wrong_usage() {
    check(
        &[],
        &["explain", "unknown-varaible"],
        expect![[r#"
        exit 2
        -- stderr
        error: unknown rule `unknown-varaible`; did you mean `unknown-variable`?
    "#]],
    );
    check(
        &[],
        &["explain", "\x1b[2J"],
        expect![[r#"
        exit 2
        -- stderr
        error: unknown rule `␛[2J`; `prompt-lsp explain` lists the rules
    "#]],
    );
}

/// The path that the rule's text passes to `--check`, or else the whole example.
fn target(rule: Rule) -> &'static str {
    let command = rule.explanation().split_once("`prompt-lsp --check ");
    command.and_then(|(_, rest)| rest.split('`').next()).unwrap_or(".")
}

/// The files under "Given" and under `heading`. Each is a name in backticks, and then a code block.
pub(crate) fn example(rule: Rule, heading: &str) -> Project {
    let project = Project::new(&[]);
    let sections = rule.explanation().split("\n### ").filter_map(|it| it.split_once('\n'));
    for (_, files) in sections.filter(|(title, _)| ["Given", heading].contains(title)) {
        for file in files.split_terminator("\n```\n") {
            let (name, block) = file.split_once("\n\n```").unwrap();
            let text = format!("{}\n", block.split_once('\n').unwrap().1);
            // Markdown cannot hold a byte that is not UTF-8.
            let pieces: Vec<_> = text.split(r"\xE9").map(str::as_bytes).collect();
            project.write(name.trim_matches(['\n', '`']), pieces.join(&0xE9));
        }
    }
    project
}
