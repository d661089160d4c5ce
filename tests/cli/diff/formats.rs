//! How changes are printed.

use expect_test::expect;

use super::{GONE, JINJA, check, edited, output};
use crate::project::{Outcome, Project};

fn mixed() -> Project {
    let caller = |task| format!("{task}\n{{% include 'tone.j2' %}}");
    edited(
        &[
            JINJA,
            ("a.j2", &caller("Sum up.")),
            ("b.j2", &caller("Translate.")),
            ("tone.j2", "Be very brief."),
            ("old.j2", "Tell a joke."),
        ],
        &[("tone.j2", "Be very brief, {{ name }}."), ("old.j2", GONE)],
    )
}

#[test]
fn markdown_has_a_section_for_each_edit() {
    expect![[r#"
        ### 2 prompts changed, 1 removed since `HEAD`

        - removed: `old.j2`: 4 tokens

        #### 2 prompts changed by `tone.j2`

        - `a.j2`: 7 → 10 tokens (+3); values added: `name`
        - `b.j2`: 6 → 9 tokens (+3); values added: `name`

        ```diff
        @@ as in a.j2
          Sum up.
        ! Be very brief{+, sample name+}.
        ```

    "#]]
    .assert_eq(&output(&mixed(), &["--format", "markdown"]));
    let unchanged = edited(&[JINJA, ("a.j2", "A")], &[]);
    assert_eq!(
        output(&unchanged, &["--format", "markdown"]).trim(),
        "### No prompt changed since `HEAD`"
    );
}

#[test]
fn json_has_an_object_for_each_prompt() {
    expect![[r#"
        [
          {
            "template": "a.j2",
            "status": "changed",
            "movedFrom": null,
            "tokensBefore": 7,
            "tokensAfter": 10,
            "sample": null,
            "valuesAdded": [
              "name"
            ],
            "valuesDropped": [],
            "causes": [
              "tone.j2"
            ],
            "errorBefore": null,
            "errorAfter": null,
            "changes": [
              {
                "before": [
                  "Be very brief."
                ],
                "after": [
                  "Be very brief, sample name."
                ],
                "role": null,
                "sample": null,
                "rendered": true,
                "causes": [
                  "tone.j2"
                ]
              }
            ]
          },
          {
            "template": "old.j2",
            "status": "removed",
            "movedFrom": null,
            "tokensBefore": 4,
            "tokensAfter": null,
            "sample": null,
            "valuesAdded": [],
            "valuesDropped": [],
            "causes": [],
            "errorBefore": null,
            "errorAfter": null,
            "changes": []
          }
        ]
    "#]]
    .assert_eq(&output(&mixed(), &["--format", "json", "a.j2", "old.j2"]));
    assert_eq!(output(&edited(&[JINJA, ("a.j2", "Hi")], &[]), &["--format", "json"]), "[]\n");
}

#[test]
fn colour_takes_the_place_of_the_marks() {
    let project = edited(&[JINJA, ("a.j2", "Be very calm.")], &[("a.j2", "Be very bold.")]);
    let shown = Outcome::of(project.command(&["diff"]).env("CLICOLOR_FORCE", "1")).stdout;
    assert!(
        shown.contains("\x1b[31mcalm\x1b[0m") && shown.contains("\x1b[32mbold\x1b[0m"),
        "{shown:?}"
    );
    assert!(!shown.contains("[-"), "{shown:?}");
}

#[test]
fn what_cannot_be_seen_is_spelled_out() {
    check(
        &[JINJA, ("a.j2", "One two.\nThree four\nFive six\nSeven eight nine\n请用中文回答问题。")],
        &[(
            "a.j2",
            "One  two.\nThree four \nFive\u{200b} six\nSeven eight \x1b[2Jnine\n请用英文回答问题。",
        )],
        expect![[r#"
            a.j2: 19 → 26 tokens (+7)
            @@
            ! One {+·+}two.
            ! Three four{+·+}
            ! Five{+<U+200B>+} six
            ! Seven eight [-nine-]{+␛[2Jnine+}
            ! 请用[-中-]{+英+}文回答问题。

            1 prompt changed since HEAD
        "#]],
    );
}

#[test]
fn a_long_line_is_cut_down_to_its_change() {
    let line = |word| format!("{0}{word} {0}", "Some words go here. ".repeat(30));
    check(
        &[JINJA, ("a.j2", &line("Stop."))],
        &[("a.j2", &line("Halt."))],
        expect![[r#"
        a.j2: 303 tokens (±0)
        @@
        ! … words go here. Some words go here. Some words go here. [-Stop-]{+Halt+}. Some words go here. Some words go here. Some words go …

        1 prompt changed since HEAD
    "#]],
    );
}

#[test]
fn prompt_text_stays_text_in_markdown() {
    let text = "Hi.\n```\n</details><img src=x> @octocat #1\n````\n# Title";
    let project = edited(
        &[JINJA, ("a.j2", "Hi."), ("b.j2", "B")],
        &[("a.j2", text), ("`@team<b>.j2", "New"), ("b.j2", "{% include '<i>@me' %}")],
    );
    expect![[r#"
        ### 2 prompts changed, 1 added since `HEAD`

        - new: `` `@team<b>.j2 ``: 1 token

        #### `a.j2`

        2 → 21 tokens (+19)

        `````diff
        @@
          Hi.
        + ```
        + </details><img src=x> @octocat #1
        + ````
        + # Title
        `````

        #### `b.j2`

        1 token before

        > fails to render at `b.j2:1:12`: `` no template is named `<i>@me` ``

        ```diff
        @@ the template, not rendered
        - B
        + {% include '<i>@me' %}
        ```

    "#]]
    .assert_eq(&output(&project, &["--format", "markdown"]));
}

#[test]
fn markdown_fits_a_comment_on_github() {
    let page = |prompts: usize, text: &dyn Fn(usize) -> String| {
        let project = Project::new(&[JINJA, ("small.j2", "Be very calm.")]);
        (0..prompts).for_each(|index| project.write(&format!("p{index}.j2"), "Hi."));
        project.commit();
        (0..prompts).for_each(|index| project.write(&format!("p{index}.j2"), text(index)));
        project.write("small.j2", "Be very bold.");
        let page = output(&project, &["--format", "markdown"]);
        assert!(page.len() < 65_536, "{} bytes", page.len());
        let fences = page.lines().filter(|line| line.starts_with("```")).count();
        assert!(fences > 0 && fences.is_multiple_of(2));
        page
    };
    let one_huge = page(1, &|_| "Another line of text é.\n".repeat(4000));
    assert!(one_huge.contains("Cut before") && one_huge.contains("{+bold+}"));
    let many = page(150, &|index| format!("Line {index} of some text.\n").repeat(20));
    assert!(many.contains("This page has no room for"));
}

#[test]
fn a_short_line_is_compared_by_word() {
    let shown = output(&edited(&[JINJA, ("a.j2", "Be brief.")], &[("a.j2", "Be kind.")]), &[]);
    assert!(shown.contains("! Be [-brief-]{+kind+}."), "{shown}");
}
