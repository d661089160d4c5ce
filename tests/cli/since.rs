//! `--check --since REV`

use std::fs;

use base::rule::Rule;

use crate::explain::example;
use crate::project::{Outcome, Project};
use crate::{CONFIG, check_places, config_with, places};

const SINCE: &[&str] = &["--since", "HEAD"];
const LETTER: &str =
    "You are a clerk.\nGreet {{nmae}} warmly.\nThen do {{task}}.\nSign the letter.\n";
const APP: &str = r#"SUMMARY = "You are a careful editor. Shorten {text} for {reader}."

def ask():
    return SUMMARY.format(text="this")
"#;

fn committed(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.commit();
    project
}

/// `before` must have a finding. `after` replaces all its files, and has the new findings `expected`.
#[track_caller]
fn check_change(before: &[(&str, &str)], after: &[(&str, &str)], expected: &[&str]) {
    let project = committed(before);
    assert!(!project.run(&["check", "--format", "json"]).findings().is_empty());
    before.iter().for_each(|(name, _)| fs::remove_file(project.path(name)).unwrap());
    after.iter().for_each(|(name, text)| project.write(name, text));
    assert!(project.run(&["check", "--format", "json"]).findings().len() >= expected.len().max(1));
    check_places(&project, SINCE, i32::from(!expected.is_empty()), expected);
}

/// The change is from `LETTER` in `a.hbs` to these files.
#[track_caller]
fn check_letter(after: &[(&str, &str)], expected: &[&str]) {
    check_change(&[CONFIG, ("a.hbs", LETTER)], &[&[CONFIG], after].concat(), expected);
}

#[test]
fn a_finding_stays_old_where_its_text_is_moved_or_edited() {
    let edited = LETTER.replace("Greet {{nmae}} warmly.", "Thank {{ nmae }}!");
    check_letter(&[("a.hbs", "Sign.\n\n  Greet {{nmae}} warmly.\r\n")], &[]);
    check_letter(&[("a.hbs", &edited)], &[]);
    check_letter(&[("é/b.hbs", LETTER)], &[]);
    check_letter(&[("b.hbs", &edited)], &[]);
    check_letter(&[("a.hbs", "{{task}}"), ("b.hbs", "Hi\n  Greet {{nmae}} warmly.")], &[]);
}

#[test]
fn a_copy_is_new_and_its_original_is_not() {
    let above = format!("Greet {{{{nmae}}}} warmly.\n{LETTER}");
    let below = format!("{LETTER}Greet {{{{nmae}}}} warmly.\n");
    check_letter(&[("a.hbs", &above)], &["a.hbs:1:9 unknown-variable"]);
    check_letter(&[("a.hbs", &below)], &["a.hbs:5:9 unknown-variable"]);
    check_letter(&[("0.hbs", LETTER), ("a.hbs", LETTER)], &["0.hbs:2:9 unknown-variable"]);
}

#[test]
fn a_mended_finding_excuses_no_other() {
    check_letter(&[("a.hbs", &LETTER.replace("nmae", "naem"))], &["a.hbs:2:9 unknown-variable"]);
    check_letter(&[("b.hbs", "Who is {{nmae}}?")], &["b.hbs:1:10 unknown-variable"]);
}

#[test]
fn a_change_in_another_file_makes_a_finding_new() {
    let before = [CONFIG, ("a.hbs", LETTER)];
    let fewer = CONFIG.1.replace(", \"task\"", "");
    check_change(&before, &[(CONFIG.0, &fewer), before[1]], &["a.hbs:3:11 unknown-variable"]);

    let lenient = config_with("rules = { unknown-variable = \"hint\" }");
    let lenient = [(CONFIG.0, &*lenient), before[1]];
    check_change(&lenient, &before, &["a.hbs:2:9 unknown-variable"]);
    check_change(&before, &lenient, &[]);
}

#[test]
fn what_a_message_says_of_places_keys_and_counts_may_change() {
    let before = [("app.py", APP)];
    let twice = format!("{APP}\ndef again():\n    return SUMMARY.format(text=\"that\")\n");
    let (constant, call) = APP.split_once('\n').unwrap();
    let importer = format!("from prompts import SUMMARY\n{call}");
    check_change(
        &before,
        &[("bot/main.py", &format!("\n\n{}", APP.replace("SUMMARY", "BRIEF")))],
        &[],
    );
    check_change(&before, &[("app.py", &twice)], &[]);
    check_change(&before, &[("app.py", &importer), ("prompts.py", constant)], &[]);

    // This finding is at the call, and names the template.
    let spare = APP.replace("\"this\"", "\"this\", reader=\"a\", tone=\"dry\"");
    check_change(&[("app.py", &spare)], &[("app.py", &spare.replace("SUMMARY", "BRIEF"))], &[]);

    let budget = config_with("max-tokens = 3");
    let long = |text| [(CONFIG.0, &*budget), ("a.hbs", text)];
    check_change(&long("one two three four"), &long("zero one two three four"), &[]);
}

#[test]
fn the_example_of_each_rule_stays_old_in_another_folder() {
    let always_reported = [Rule::InvalidConfig, Rule::NotChecked];
    for rule in Rule::ALL.iter().filter(|it| !always_reported.contains(it)) {
        let project = example(*rule, "Bad");
        project.commit();
        let entries = Vec::from_iter(fs::read_dir(project.root()).unwrap().map(Result::unwrap));
        fs::create_dir(project.path("moved")).unwrap();
        for entry in entries.iter().filter(|it| it.file_name() != ".git") {
            fs::rename(entry.path(), project.path("moved").join(entry.file_name())).unwrap();
        }
        let outcome = project.run(&["check", "--since", "HEAD"]);
        let has_only_old =
            outcome.stdout.starts_with("Checked") && outcome.stdout.contains("left out");
        assert!(has_only_old, "{}: {outcome:#?}", rule.name());
    }
}

#[test]
fn named_paths_are_compared_with_the_whole_repository() {
    let project = committed(&[CONFIG, ("a.hbs", LETTER), ("in/old.hbs", "{{tsak}}")]);
    project.write("in/b.hbs", LETTER);
    check_places(&project, &["--since", "HEAD", "in"], 1, &["in/b.hbs:2:9 unknown-variable"]);
    fs::remove_file(project.path("a.hbs")).unwrap();
    check_places(&project, &["--since", "HEAD", "in/b.hbs"], 0, &[]);

    project.write("in/c.hbs", "{{nope}}");
    let mut command = project.command(&["--check", "--since=HEAD", "--format=json"]);
    let outcome = Outcome::of(command.current_dir(project.path("in")));
    assert_eq!(places(&outcome), ["c.hbs:1:3 unknown-variable"]);
}

#[test]
fn three_dots_mean_the_merge_base() {
    let project = committed(&[CONFIG, ("a.hbs", LETTER)]);
    project.git(&["branch", "topic"]);
    project.write("a.hbs", "Mended");
    project.commit();
    project.git(&["checkout", "topic"]);
    check_places(&project, &["--since", "main"], 1, &["a.hbs:2:9 unknown-variable"]);
    check_places(&project, &["--since", "main..."], 0, &[]);
    check_places(&project, &["--since", "main...HEAD"], 0, &[]);
}

#[test]
fn every_format_leaves_out_the_old() {
    let project = committed(&[CONFIG, ("a.hbs", LETTER)]);
    project.write("b.hbs", "{{tsak}}");
    for format in ["human", "json", "github", "sarif"] {
        let Outcome { code, stdout, .. } =
            project.run(&["--check", "--since=HEAD", "--format", format]);
        assert!(
            code == Some(1) && stdout.contains("b.hbs") && !stdout.contains("\"a.hbs"),
            "{stdout}"
        );
        let has_summary = stdout.ends_with("1 warning; left out 1 finding that HEAD has too\n");
        assert_eq!(has_summary, matches!(format, "human" | "github"), "{stdout}");
    }
    assert_eq!(project.run(&["check", "--since=HEAD", "--fail-on=error"]).code, Some(0));
}

#[test]
fn only_new_findings_are_fixed() {
    let project = committed(&[CONFIG, ("a.hbs", LETTER)]);
    project.write("a.hbs", format!("{{{{tsak}}}}\n{LETTER}"));
    let text = || fs::read_to_string(project.path("a.hbs")).unwrap();
    assert_eq!(project.run(&["check", "--fix", "--since", "nope"]).code, Some(2));
    assert!(text().starts_with("{{tsak}}"));
    check_places(&project, &["--fix", "--since", "HEAD"], 0, &[]);
    assert_eq!(text(), format!("{{{{task}}}}\n{LETTER}"));
}

#[test]
fn a_broken_config_is_never_old() {
    let project = committed(&[(CONFIG.0, "oops = 1")]);
    check_places(&project, SINCE, 2, &["prompt-lsp.toml:1:1 invalid-config"]);
}

#[test]
fn what_cannot_be_compared_exits_with_2() {
    let project = Project::new(&[CONFIG, ("a.hbs", "Clean"), ("../far/away/a.hbs", "")]);
    let check_refusal = |arguments: &[&str], expected: &str| {
        let Outcome { code, stdout, stderr } =
            project.run(&[&["check", "--since"], arguments].concat());
        assert!(code == Some(2) && stdout.is_empty() && stderr.contains(expected), "{stderr}");
    };
    check_refusal(&["HEAD"], "is not in a Git repository");
    project.commit();
    check_refusal(&["nope"], "unknown revision `nope`");
    check_refusal(&["HEAD", ".", "../far/away"], "`--since` reads one repository");
}
