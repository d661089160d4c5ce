//! Edits to templates, partials and configs.

use expect_test::expect;

use super::{JINJA, check, check_no_change, edited, names, output};

#[test]
fn words_lines_and_values_are_shown() {
    let before = "You help {{ user.name }}.\nAnswer in a formal tone.\nNever guess.\n\n{{ old }}\n";
    let after =
        "You help {{ user.name }}.\nAnswer in a warm tone.\n\nCite {{ source }} by its page.\n";
    check(
        &[JINJA, ("a.j2", before), ("b.j2", before)],
        &[("a.j2", after)],
        expect![[r#"
        a.j2: 16 → 19 tokens (+3); values added: source; values dropped: old
        @@
          You help sample name.
        ! Answer in a [-formal-]{+warm+} tone.
        - Never guess.

        - sample old
        + Cite sample source by its page.

        1 prompt changed since HEAD
    "#]],
    );
}

#[test]
fn an_edit_that_changes_no_output_shows_nothing() {
    check_no_change(
        &[JINJA, ("a.j2", "Hi {{name}}. Be kind.\n{% if x %}X{% endif %}"), ("notes.md", "a")],
        &[
            ("a.j2", "{# Greets. #}Hi {{ name }}. {% include 'b.j2' %}\n{%if x%}X{%endif%}"),
            ("b.j2", "Be kind."),
            ("notes.md", "b"),
        ],
    );
}

#[test]
fn a_partial_is_shown_once_with_its_callers() {
    let caller = |number| {
        format!("Task {number}.\n{{% set who = 'u{number}' %}}{{% include 'tone.j2' %}}\n")
    };
    let callers = Vec::from_iter((10..60).map(|it| (format!("p{it}.j2"), caller(it))));
    let mut files = Vec::from_iter(callers.iter().map(|(name, text)| (&**name, &**text)));
    files.extend([JINJA, ("tone.j2", "Be brief."), ("alone.j2", "Be brief.")]);
    let project = edited(&files, &[("tone.j2", "Be brief.\nGreet {{ who }} first.")]);
    let shown = output(&project, &[]);
    assert!(shown.starts_with("50 prompts changed by tone.j2\n"), "{shown}");
    assert_eq!(shown.matches("Greet").count(), 1, "{shown}");
    assert!(callers.iter().all(|(name, _)| shown.contains(name)));
    assert_eq!(names(&project, &[]).len(), 50);
    assert_eq!(names(&project, &["tone.j2"]).len(), 50);
}

#[test]
fn each_change_is_traced_to_its_own_edit() {
    let rest = "\n1\n2\n3\n4\n5\n{% include 'tone.j2' %}{% include 'quiet.j2' %}";
    let [a, b, edited] =
        ["Sum it up.", "Translate it.", "Sum it all up."].map(|it| format!("{it}{rest}"));
    check(
        &[JINJA, ("a.j2", &a), ("b.j2", &b), ("tone.j2", "Be very brief."), ("quiet.j2", "")],
        &[("a.j2", &edited), ("tone.j2", "Be very kind."), ("quiet.j2", "{# Nothing. #}")],
        expect![[r#"
            2 prompts changed by tone.j2
              a.j2: 18 → 19 tokens (+1)
              b.j2: 17 tokens (±0)
            @@ as in a.j2
              4
              5
            ! Be very [-brief-]{+kind+}.

            a.j2: 18 → 19 tokens (+1)
            @@
            ! Sum it {+all +}up.
              1
              2

            2 prompts changed since HEAD
        "#]],
    );
}

#[test]
fn a_partial_that_the_data_chooses_is_compared() {
    let config = format!("{}samples = ['s.json']\n", JINJA.1);
    check(
        &[
            ("prompt-lsp.toml", &config),
            ("s.json", r#"{"style": "parts/short.txt"}"#),
            ("a.j2", "{% include style %}"),
            ("parts/short.txt", "Use ten words."),
        ],
        &[("parts/short.txt", "Use five words.")],
        expect![[r#"
            a.j2: 4 tokens (±0)
              changed by parts/short.txt
            @@
            ! Use [-ten-]{+five+} words.

            1 prompt changed since HEAD
        "#]],
    );
}

#[test]
fn each_branch_is_shown_with_a_sample_that_reaches_it() {
    let text = |word: &str| {
        format!(
            "Always {word} so.\n\n{{% if history %}}\nGo on, {word}.\n{{% else %}}\nStart, {word}.\n{{% endif %}}"
        )
    };
    check(
        &[JINJA, ("a.j2", &text("please"))],
        &[("a.j2", &text("kindly"))],
        expect![[r#"
            a.j2: 9 tokens (±0)
            @@
            ! Always [-please-]{+kindly+} so.


            ! Go on, [-please-]{+kindly+}.
            @@ with the sample `no history`
            ! Start, [-please-]{+kindly+}.

            1 prompt changed since HEAD
        "#]],
    );
}

#[test]
fn a_change_in_a_branch_that_one_sample_reaches_is_shown() {
    let text =
        |empty| format!("{{% for doc in docs %}}{{{{ doc }}}}{{% else %}}{empty}{{% endfor %}}");
    check(
        &[JINJA, ("a.j2", &text("There is no source."))],
        &[("a.j2", &text("There is no source, so say that."))],
        expect![[r#"
            a.j2: 5 → 9 tokens (+4)
            @@ with the sample `no docs`
            ! There is no source{+, so say that+}.

            1 prompt changed since HEAD
        "#]],
    );
}

#[test]
fn a_config_can_be_the_cause() {
    let config = format!("{}options = {{ trim-blocks = true }}\n", JINJA.1);
    check(
        &[JINJA, ("a.j2", "A\n{% if true %}\nB\n{% endif %}\nC"), ("b.j2", "No tags.")],
        &[("prompt-lsp.toml", &config)],
        expect![[r#"
            a.j2: 5 tokens (±0)
              changed by prompt-lsp.toml
            @@
              A
            -
              B
            -
              C

            1 prompt changed since HEAD
        "#]],
    );
}

#[test]
fn a_chat_is_shown_by_message() {
    let chat = |rule: &str, role: &str| {
        format!(
            "---\nmodel: m\n---\n{{{{role \"system\"}}}}\nYou grade.\nBe {rule} with it.\n1\n2\n3\n4\n5\n\
             {{{{role \"{role}\"}}}}\nGrade {{{{essay}}}}.\n"
        )
    };
    check(
        &[("prompts/a.prompt", &chat("fair", "user"))],
        &[("prompts/a.prompt", &chat("strict", "model"))],
        expect![[r#"
            prompts/a.prompt: 24 tokens (±0)
            @@ system message
              ⟦role: system⟧
              You grade.
            ! Be [-fair-]{+strict+} with it.
              1
              2
            @@ model message
              4
              5
            ! ⟦role: [-user-]{+model+}⟧
              Grade sample essay.

            1 prompt changed since HEAD
        "#]],
    );
}

#[test]
fn a_failure_on_either_side_is_shown() {
    let (good, broken) = ("Hello {{ name }}.", "Hello {{ name .");
    check(
        &[
            JINJA,
            ("breaks.j2", good),
            ("mended.j2", broken),
            ("stays.j2", broken),
            ("same.j2", broken),
        ],
        &[
            ("breaks.j2", broken),
            ("mended.j2", good),
            ("stays.j2", "Hello there {{ name ."),
            ("new.j2", "{% if %}"),
        ],
        expect![[r#"
            breaks.j2: 4 tokens before
              fails to render at breaks.j2:1:7: this tag has no closing `}}`; if it is meant as text, put it between `{% raw %}` and `{% endraw %}`
            @@ the template, not rendered
            ! Hello {{ name [-}}-].

            mended.j2: 4 tokens
              renders now, but failed at mended.j2:1:7: this tag has no closing `}}`; if it is meant as text, put it between `{% raw %}` and `{% endraw %}`
            @@ the template, not rendered
            ! Hello {{ name {+}}+}.

            new.j2: new
              fails to render at new.j2:1:4: a value must follow `if`

            stays.j2: not rendered
              fails to render at stays.j2:1:13: this tag has no closing `}}`; if it is meant as text, put it between `{% raw %}` and `{% endraw %}`
            @@ the template, not rendered
            ! Hello {+there +}{{ name .

            3 prompts changed, 1 added since HEAD
        "#]],
    );
}

#[test]
fn a_file_that_only_the_host_reads_can_be_the_cause() {
    let config = r#"{"version": 2, "agent": {"instruction_files": ["AGENTS.md"]}}"#;
    let project = edited(
        &[
            (".cueloop/config.jsonc", config),
            (".cueloop/prompts/scan_general_v2.md", "{{USER_FOCUS}}{{PROJECT_TYPE_GUIDANCE}}"),
            ("AGENTS.md", "Run the fast tests.\n"),
        ],
        &[("AGENTS.md", "Run the slow tests.\n")],
    );
    let shown = output(&project, &[]);
    assert!(
        shown.contains("changed by AGENTS.md") && shown.contains("[-fast-]{+slow+}"),
        "{shown}"
    );
}

#[test]
fn one_edit_made_in_several_files_is_shown_once() {
    let [old, new] = ["Be very brief.", "Be very kind."];
    check(
        &[JINJA, ("a.j2", old), ("b.j2", old), ("c.j2", "{% include 'd.j2' %}"), ("d.j2", old)],
        &[("a.j2", new), ("b.j2", new), ("d.j2", new)],
        expect![[r#"
            2 prompts changed in the same way
              a.j2: 4 tokens (±0)
              b.j2: 4 tokens (±0)
            @@ as in a.j2
            ! Be very [-brief-]{+kind+}.

            c.j2: 4 tokens (±0)
              changed by d.j2
            @@
            ! Be very [-brief-]{+kind+}.

            3 prompts changed since HEAD
        "#]],
    );
}

#[test]
fn a_condition_that_changes_only_for_an_empty_value_is_shown() {
    let text = |test| format!("Fix it.\n{{% if {test} %}}Keep to: {{{{ rules }}}}{{% endif %}}");
    check(
        &[JINJA, ("a.j2", &text("rules is defined"))],
        &[("a.j2", &text("rules is defined and rules"))],
        expect![[r#"
            a.j2: 7 → 3 tokens (-4)
            @@ with the sample `no rules, as an empty value`
              Fix it.
            - Keep to:
            +

            1 prompt changed since HEAD
        "#]],
    );
}
