//! Edits to render calls, constants and samples.

use expect_test::expect;

use super::{JINJA, check, check_no_change, edited, output};

/// A program that renders `prompts/a.j2` with these arguments.
fn app(arguments: &str) -> String {
    format!(
        "from jinja2 import Environment, FileSystemLoader\nfrom texts import RULES\n\
         env = Environment(loader=FileSystemLoader('prompts'))\n\
         def ask(question):\n    return env.get_template('a.j2').render({arguments})\n"
    )
}

const PROMPT: (&str, &str) = ("prompts/a.j2", "Answer in a {{ tone }} way.\n{{ question }}");

#[test]
fn a_literal_of_the_call_is_part_of_the_prompt() {
    check(
        &[PROMPT, ("app.py", &app("question=question, tone='formal'"))],
        &[("app.py", &app("question=question, tone='casual'"))],
        expect![[r#"
            prompts/a.j2: 8 tokens (±0)
              changed by app.py
            @@
            ! Answer in a [-formal-]{+casual+} way.
              sample question

            1 prompt changed since HEAD
        "#]],
    );
}

#[test]
fn so_are_a_flag_and_none() {
    let prompt =
        "Answer.{% if cite %} Name the page.{% endif %}\nUse {{ unit or 'any unit' }} in it.";
    check(
        &[("prompts/a.j2", prompt), ("app.py", &app("cite=False, unit='metres'"))],
        &[("app.py", &app("cite=True, unit=None"))],
        expect![[r#"
            prompts/a.j2: 7 → 12 tokens (+5)
              changed by app.py
            @@
            ! Answer.{+ Name the page.+}
            ! Use [-metres-]{+any unit+} in it.

            1 prompt changed since HEAD
        "#]],
    );
}

#[test]
fn a_constant_is_traced_to_its_file() {
    check(
        &[
            PROMPT,
            ("app.py", &app("question=question, tone=RULES")),
            ("texts.py", "RULES = 'calm'"),
        ],
        &[("texts.py", "RULES = 'bold'")],
        expect![[r#"
            prompts/a.j2: 8 tokens (±0)
              changed by texts.py
            @@
            ! Answer in a [-calm-]{+bold+} way.
              sample question

            1 prompt changed since HEAD
        "#]],
    );
}

#[test]
fn a_value_that_the_call_drops_is_missed() {
    check(
        &[PROMPT, ("app.py", &app("question=question, tone='formal'"))],
        &[("app.py", &app("question=question"))],
        expect![[r#"
            prompts/a.j2: 8 tokens (±0); values dropped: tone
              changed by app.py
            @@
            ! Answer in a [-formal-] way.
              sample question

            1 prompt changed since HEAD
        "#]],
    );
}

#[test]
fn only_the_changed_one_of_two_calls_counts() {
    let two = |tone| {
        let more = format!(
            "def tell(q):\n    return env.get_template('a.j2').render(question=q, tone='{tone}')\n"
        );
        app("question=question, tone='formal'") + &more
    };
    check(
        &[PROMPT, ("app.py", &two("dry"))],
        &[("app.py", &two("warm"))],
        expect![[r#"
        prompts/a.j2: 8 tokens (±0)
          changed by app.py
        @@
        ! Answer in a [-dry-]{+warm+} way.
          sample question

        1 prompt changed since HEAD
    "#]],
    );
    check_no_change(
        &[PROMPT, ("app.py", &app("question=question, tone='formal'"))],
        &[("app.py", &two("warm"))],
    );
}

#[test]
fn a_value_that_only_the_program_knows_is_no_change() {
    check_no_change(
        &[PROMPT, ("app.py", &app("question=question, tone='formal'"))],
        &[("app.py", &app("question=question, tone=question.tone, spare=1"))],
    );
}

#[test]
fn the_set_up_of_the_engine_can_be_the_cause() {
    let plain = app("");
    check(
        &[("prompts/a.j2", "A\n{% if true %}\nB\n{% endif %}"), ("app.py", &plain)],
        &[("app.py", &plain.replace("loader=", "trim_blocks=True, loader="))],
        expect![[r#"
            prompts/a.j2: 4 tokens (±0)
              changed by app.py
            @@
              A
            -
              B

            1 prompt changed since HEAD
        "#]],
    );
}

#[test]
fn a_piece_of_several_strings_is_shown_once() {
    let source = "from texts import BASE\n\
        SUM_PROMPT = BASE + 'Sum up {text}.'\nASK_PROMPT = BASE + 'Answer {question}.'\n\
        OWN_PROMPT = 'You are a poet. Rhyme {word}.'\n\
        def f(x):\n    return SUM_PROMPT.format(text=x), ASK_PROMPT.format(question=x), OWN_PROMPT.format(word=x)\n";
    check(
        &[("app.py", source), ("texts.py", "BASE = 'You are a careful helper. '")],
        &[("texts.py", "BASE = 'You are a cheerful helper. '")],
        expect![[r#"
            2 prompts changed by texts.py
              app.py#ASK_PROMPT: 10 tokens (±0)
              app.py#SUM_PROMPT: 11 tokens (±0)
            @@ as in app.py#ASK_PROMPT
            ! You are a [-careful-]{+cheerful+} helper. Answer sample question.

            2 prompts changed since HEAD
        "#]],
    );
}

#[test]
fn a_value_that_both_the_string_and_the_call_gain_fails_on_neither_side() {
    let source = |text, more| {
        format!(
            "PROMPT = 'You answer this question well: {{q}}{text}.'\ndef f(q, l):\n    return PROMPT.format(q=q{more})\n"
        )
    };
    check(
        &[("app.py", &source("", ""))],
        &[("app.py", &source(" in {language}", ", language=l"))],
        expect![[r#"
        app.py#PROMPT: 9 → 12 tokens (+3); values added: language
        @@
        ! You answer this question well: sample q{+ in sample language+}.

        1 prompt changed since HEAD
    "#]],
    );
}

#[test]
fn only_the_changed_message_of_a_framework_is_named() {
    let source = |word| {
        format!(
            "from langchain_core.prompts import ChatPromptTemplate\n\
             chat = ChatPromptTemplate.from_messages([('system', 'You are a {word} judge.'), ('human', 'Rate {{work}}.')])\n\
             def f(x):\n    return chat.invoke({{'work': x}})\n"
        )
    };
    check(
        &[("app.py", &source("fair"))],
        &[("app.py", &source("harsh"))],
        expect![[r#"
        app.py#chat: 7 tokens (±0)
        @@ system message
          ⟦role: system⟧
        ! You are a [-fair-]{+harsh+} judge.

        1 prompt changed since HEAD
    "#]],
    );
}

#[test]
fn an_edit_to_a_sample_is_no_change() {
    let config = format!("{}samples = ['s.json']\n", JINJA.1);
    check_no_change(
        &[
            ("prompt-lsp.toml", &config),
            ("s.json", r#"{"name": "Ada", "items": "a"}"#),
            ("a.j2", "{{ name }} {{ items }}{% if vip %} (VIP){% endif %}"),
        ],
        &[("s.json", r#"{"name": "Bo", "items": ["a"], "vip": true}"#)],
    );
}

#[test]
fn a_value_that_takes_another_shape_is_read_by_both_sides() {
    check(
        &[JINJA, ("a.j2", "Write to {{ user }} now.")],
        &[("a.j2", "Write to {{ user.name }} now.")],
        expect![[r#"
            a.j2: 6 tokens (±0); values added: user.name
            @@
            ! Write to sample [-user-]{+name+} now.

            1 prompt changed since HEAD
        "#]],
    );
}

#[test]
fn a_default_of_dotprompt_is_part_of_the_prompt() {
    let text = |city| {
        format!(
            "---\ninput:\n  schema:\n    city: string\n  default:\n    city: {city}\n---\nPlan a day in {{{{city}}}}.\n"
        )
    };
    check(
        &[("a.prompt", &text("Oslo"))],
        &[("a.prompt", &text("Lima"))],
        expect![[r#"
        a.prompt: 6 tokens (±0)
        @@ user message
        ! Plan a day in [-Oslo-]{+Lima+}.

        1 prompt changed since HEAD
    "#]],
    );
}

#[test]
fn no_secret_is_shown() {
    let source = |key, word| {
        format!("PROMPT = 'You {word} with {{api_key}} here.'\nPROMPT.format(api_key='sk-{key}')\n")
    };
    let project = edited(
        &[
            ("app.py", &source("old", "sign")),
            (".cueloop/prompts/worker.md", "Use ${MY_TOKEN} now.\n"),
            JINJA,
            ("a.j2", "Hello"),
            (".env", "A=sk-old"),
        ],
        &[
            ("app.py", &source("new", "pay")),
            (".cueloop/prompts/worker.md", "Use ${MY_TOKEN} later.\n"),
            ("a.j2", "Hello {% include '.env' %}"),
            (".env", "A=sk-new"),
        ],
    );
    for format in ["human", "markdown", "json"] {
        let mut command = project.command(&["diff", "--format", format]);
        let shown = crate::Outcome::of(command.env("MY_TOKEN", "sk-env")).stdout;
        assert!(["pay", "later", "dotenv"].iter().all(|it| shown.contains(it)), "{shown}");
        assert!(!shown.contains("sk-"), "{shown}");
    }
    let only_key =
        edited(&[("app.py", &source("old", "pay"))], &[("app.py", &source("new", "pay"))]);
    assert_eq!(output(&only_key, &[]), "");
}

#[test]
fn a_name_that_only_looks_like_a_secret_is_compared() {
    let source = |count| {
        format!(
            "PROMPT = 'You may use {{max_tokens}} tokens.'\nPROMPT.format(max_tokens={count})\n"
        )
    };
    let shown = output(&edited(&[("app.py", &source(100))], &[("app.py", &source(200))]), &[]);
    assert!(shown.contains("[-100-]{+200+}"), "{shown}");
}

#[test]
fn values_that_look_alike_are_told_apart() {
    let call = ("app.py", &*app("agent=question.agent, user=question.user"));
    check(
        &[("prompts/a.j2", "You are {{ agent.name }}. Help {{ user.name }}."), call],
        &[("prompts/a.j2", "You are {{ user.name }}. Help {{ agent.name }}.")],
        expect![[r#"
            prompts/a.j2: 11 tokens (±0)
            @@ with the sample `generated, with distinct values`
            ! You are sample {+user.name. Help sample +}agent.name.[- Help sample user.name.-]

            1 prompt changed since HEAD
        "#]],
    );
}

#[test]
fn a_filter_that_plain_text_passes_unchanged_is_shown() {
    check(
        &[("prompts/a.j2", "Read {{ text | e }} well."), ("app.py", &app("text=question"))],
        &[("prompts/a.j2", "Read {{ text }} well.")],
        expect![[r#"
            prompts/a.j2: 27 → 17 tokens (-10)
            @@ with the sample `generated, with markup and line breaks`
            ! Read  sample text [-&lt;A &amp; &#34;B&#34;&gt;-]{+<A & "B">+}
              and a second line  well.

            1 prompt changed since HEAD
        "#]],
    );
}

#[test]
fn the_same_line_leaving_several_strings_is_shown_once() {
    let program = |role: &str, more: &str| {
        format!(
            "PROMPT = '''You are {role} of {{team}}.{more}\nBe brief.'''\nsend(PROMPT.format(team=team))\n"
        )
    };
    let rule = "\nNever guess.";
    check(
        &[("a.py", &program("a guide", rule)), ("b.py", &program("the judge", rule))],
        &[("a.py", &program("a guide", "")), ("b.py", &program("the judge", ""))],
        expect![[r#"
            2 prompts changed in the same way
              a.py#PROMPT: 14 → 11 tokens (-3)
              b.py#PROMPT: 14 → 11 tokens (-3)
            @@ as in a.py#PROMPT
              You are a guide of sample team.
            - Never guess.
              Be brief.

            2 prompts changed since HEAD
        "#]],
    );
}
