//! New, removed and moved prompts, and the arguments of the command.

use expect_test::expect;

use super::{GONE, JINJA, check, edited, names, output};
use crate::project::{Outcome, Project};

const LONG: &str = "You review code.\nPoint at each fault, and say how to mend it.\n{{ patch }}";

#[test]
fn files_that_come_go_and_move_are_listed() {
    check(
        &[JINJA, ("gone.j2", "Tell a joke."), ("a.j2", "Sum up {{ text }}."), ("b.j2", LONG)],
        &[
            ("gone.j2", GONE),
            ("a.j2", GONE),
            ("b.j2", GONE),
            ("new.j2", "Translate this into French."),
            ("sub/sum.j2", "Sum up {{ text }}."),
            ("review.j2", &LONG.replace("each", "every")),
        ],
        expect![[r#"
            review.j2: was b.j2; 18 tokens (±0)
            @@
              You review code.
            ! Point at [-each-]{+every+} fault, and say how to mend it.
              sample patch

            moved    sub/sum.j2: was a.j2; 5 tokens (±0)
            new      new.j2: 5 tokens
            removed  gone.j2: 4 tokens

            2 prompts moved, 1 added, 1 removed since HEAD
        "#]],
    );
}

#[test]
fn strings_that_come_go_and_move_are_listed() {
    let string = |name: &str, text: &str| {
        format!(
            "{name} = '{text} {{x}}, and keep it short.'\ndef ask_{name}(x):\n    return {name}.format(x=x)\n"
        )
    };
    let (stays, moves) = (string("A_PROMPT", "You sum up"), string("B_PROMPT", "You translate"));
    let renamed = |name| string(name, "You grade this essay:");
    let before =
        [&*stays, &moves, &renamed("C_PROMPT"), &string("D_PROMPT", "Tell jokes on")].concat();
    let after =
        [&*string("E_PROMPT", "Find every name in"), &stays, &renamed("GRADE_PROMPT")].concat();
    check(
        &[("app.py", &before)],
        &[("app.py", &after), ("more.py", &moves)],
        expect![[r#"
            moved    app.py#GRADE_PROMPT: was app.py#C_PROMPT; 13 tokens (±0)
            moved    more.py#B_PROMPT: was app.py#B_PROMPT; 10 tokens (±0)
            new      app.py#E_PROMPT: 12 tokens
            removed  app.py#D_PROMPT: 11 tokens

            2 prompts moved, 1 added, 1 removed since HEAD
        "#]],
    );
}

#[test]
fn a_prompt_that_gains_a_caller_is_not_removed() {
    let project = edited(&[JINJA, ("a.j2", "Be kind.")], &[("b.j2", "Hi. {% include 'a.j2' %}")]);
    assert_eq!(names(&project, &[]), ["b.j2"]);
}

fn three_changes() -> Project {
    let source = |word| {
        format!(
            "A_PROMPT = 'You {word} all of this: {{x}}'\nB_PROMPT = 'You also {word} this one: {{x}}'\ndef ask(x):\n    return A_PROMPT.format(x=x), B_PROMPT.format(x=x)\n"
        )
    };
    edited(
        &[JINJA, ("a/x.j2", "One"), ("b/y.j2", "Two"), ("app.py", &source("read"))],
        &[("a/x.j2", "One more"), ("b/y.j2", GONE), ("app.py", &source("write"))],
    )
}

#[test]
fn paths_narrow_the_comparison() {
    let project = three_changes();
    assert_eq!(names(&project, &["a"]), ["a/x.j2"]);
    assert_eq!(names(&project, &["HEAD", "a", "b"]), ["a/x.j2", "b/y.j2"]);
    assert_eq!(names(&project, &["--", "b/y.j2"]), ["b/y.j2"]);
    assert_eq!(names(&project, &["HEAD", "--", "app.py#B_PROMPT"]), ["app.py#B_PROMPT"]);
    assert_eq!(names(&project, &["app.py"]), ["app.py#A_PROMPT", "app.py#B_PROMPT"]);

    let from_a = |arguments: &[&str]| {
        let mut command = project.command(&[&["diff", "--format", "json"], arguments].concat());
        Outcome::of(command.current_dir(project.path("a"))).findings()
    };
    assert_eq!(Vec::from_iter(from_a(&[]).iter().map(|it| &it["template"])), ["x.j2"]);
    assert_eq!(from_a(&[".."]).len(), 4);
}

#[test]
fn two_commits_can_be_compared() {
    let project = edited(&[JINJA, ("a.j2", "A"), ("b.j2", "B"), ("c.j2", "C")], &[]);
    project.git(&["checkout", "-b", "topic"]);
    project.write("a.j2", "A more");
    project.commit();
    project.git(&["checkout", "main"]);
    project.write("b.j2", "B more");
    project.commit();
    project.write("c.j2", "C more");
    assert_eq!(names(&project, &["main...topic"]), ["a.j2"]);
    assert_eq!(names(&project, &["main..topic"]), ["a.j2", "b.j2"]);
    assert_eq!(names(&project, &["HEAD~1"]), ["b.j2", "c.j2"]);
}

#[test]
fn the_exit_code_tells_of_changes_only_when_asked() {
    let project = three_changes();
    assert_eq!(project.run(&["diff"]).code, Some(0));
    assert_eq!(project.run(&["diff", "--exit-code"]).code, Some(1));
    project.commit();
    assert_eq!(project.run(&["diff", "--exit-code"]).code, Some(0));
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let refusal = |project: &Project, arguments: &[&str], reason: &str| {
        let outcome = project.run(&[&["diff"], arguments].concat());
        assert!(outcome.stderr.contains(reason), "{outcome:#?}");
        assert_eq!((outcome.code, &*outcome.stdout), (Some(2), ""));
    };
    let project = three_changes();
    refusal(&project, &["nowhere"], "`nowhere`");
    refusal(&project, &["--", "nowhere"], "neither side has");
    refusal(&project, &["--", "app.py#C_PROMPT"], "neither side has");
    refusal(&project, &["--", "../home"], "outside the repository");
    refusal(&Project::new(&[JINJA]), &[], "Git");
    project.write("prompt-lsp.toml", "[[templates]");
    refusal(&project, &[], "invalid-config");
}

#[test]
fn a_config_that_was_broken_is_noted() {
    let project = edited(&[("prompt-lsp.toml", "[["), ("a.j2", "A")], &[JINJA]);
    let outcome = project.run(&["diff"]);
    assert!(outcome.stderr.contains("prompt-lsp.toml has a mistake in HEAD"), "{outcome:#?}");
    assert_eq!(outcome.code, Some(0));
}

#[test]
fn two_revisions_may_be_two_arguments() {
    let project = edited(&[JINJA, ("a.j2", "A"), ("b.j2", "B")], &[("a.j2", "C")]);
    project.commit();
    project.write("b.j2", "D");
    assert_eq!(names(&project, &["HEAD^", "HEAD"]), ["a.j2"]);
    assert_eq!(names(&project, &["HEAD^", "b.j2"]), ["b.j2"]);
}

#[test]
fn a_project_with_no_template_is_told_so() {
    let outcome = edited(&[("a.j2", "A")], &[("a.j2", "B")]).run(&["diff"]);
    assert_eq!((outcome.code, &*outcome.stdout), (Some(0), ""));
    assert!(outcome.stderr.contains("found no template"), "{}", outcome.stderr);
}

#[test]
fn the_prompts_of_a_broken_data_file_are_not_removed() {
    let config = ("prompt-lsp.toml", "[[templates]]\nfiles = ['a.yaml#*']\nsyntax = 'jinja'\n");
    let outcome =
        edited(&[config, ("a.yaml", "ask: Hi")], &[("a.yaml", "ask: [Hi")]).run(&["diff"]);
    assert_eq!((outcome.code, &*outcome.stdout), (Some(2), ""));
    assert!(outcome.stderr.contains("not valid YAML"), "{}", outcome.stderr);
}

#[test]
fn a_removed_partial_is_the_cause_of_the_failure() {
    let committed = [("prompts/a.prompt", "{{> tone}}"), ("prompts/_tone.prompt", "Be brief.")];
    let shown = output(&edited(&committed, &[("prompts/_tone.prompt", GONE)]), &[]);
    assert!(shown.contains("changed by prompts/_tone.prompt"), "{shown}");
}
