//! `str.format`, `%` and `string.Template`. `tests/differential` compares their bytes with Python's.

use expect_test::expect;

use crate::fixture::Fixture;

const FORMAT: &str = "syntax = 'python-format'";
const PERCENT: &str = "syntax = 'python-percent'";
const SUBSTITUTE: &str = "syntax = 'python-template'\noptions.strict = true";
const SAFE_SUBSTITUTE: &str = "syntax = 'python-template'";
const SAMPLE: &str = r#"{"task": "fix", "user": {"name": "Ada"}, "price": 1.5, "count": 7, "tags": ["it's"], "day": "2024-03-01"}"#;

fn sampled(engine: &str, template: &str) -> Fixture {
    with_sample(engine, SAMPLE, template)
}

fn with_sample(engine: &str, sample: &str, template: &str) -> Fixture {
    unknown(&format!("{engine}\nsamples = ['s.json']\n//- s.json\n{sample}"), template)
}

fn unknown(engine: &str, template: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.txt']\n{engine}\n//- a.txt\n{template}"
    ))
}

fn typed(template: &str) -> Fixture {
    let program = "\
from dataclasses import dataclass
from datetime import date
from typing import TypedDict

@dataclass
class User:
    name: str

class Row(TypedDict):
    id: int

class Values(TypedDict):
    user: User
    row: Row
    labels: dict[str, str]
    day: date
    note: str
";
    unknown(&format!("{FORMAT}\ncontext = 'app.py#Values'\n//- app.py\n{program}"), template)
}

#[test]
fn values_print_as_in_python() {
    let format = sampled(
        FORMAT,
        "{{{task!r:>{count}}}} {user.name} {user[name]} {price:.2f} {tags} {tags[0]} {user} {day:%d.%m.}",
    );
    format.is_clean();
    format.preview(expect![[r#"{  'fix'} Ada Ada 1.50 ["it's"] it's {'name': 'Ada'} 01.03."#]]);
    let percent = sampled(PERCENT, "%(task)5s %(price)d%% %(user)s");
    percent.is_clean();
    percent.preview(expect!["  fix 1% {'name': 'Ada'}"]);
    let template = sampled(SUBSTITUTE, "$task.x ${count}th $$5 $user");
    template.is_clean();
    template.preview(expect!["fix.x 7th $5 {'name': 'Ada'}"]);
}

#[test]
fn a_tie_in_the_last_digit_goes_to_the_even_one() {
    with_sample(FORMAT, r#"{"x": 1574999425814387.25}"#, "{x}")
        .preview(expect!["1574999425814387.2"]);
}

#[test]
fn positional_arguments_are_numbered_fields() {
    let positional = |text| with_sample(FORMAT, r#"{"0": "a", "1": 3, "x": "b"}"#, text);
    positional("{:>{}} {x}").preview(expect!["  a b"]);
    positional("{1}{0}{1}").preview(expect!["3a3"]);
    positional("{} {} {}\n{0}").findings(expect![[r#"
        a.txt:1 error unknown-variable at "{}": the context has no `2`; there are `0`, `1` and `x`
        a.txt:2 error syntax-error at "{0}": Python's `format` fails on `{}` and `{0}` in one text; double each brace that is meant as text
    "#]]);
    sampled(FORMAT, r"Use {} or \boxed{answer}.").findings(expect![[r#"
        a.txt:1 error unknown-variable at "{}": the context has no `0`; double each brace that is meant as text
        a.txt:1 error unknown-variable at "answer": the context has no `answer`; double each brace that is meant as text
    "#]]);
    sampled(FORMAT, r"\boxed{answer}").fixed(r"\boxed{{answer}}");
}

#[test]
fn a_missing_name_fails_unless_the_substitution_is_safe() {
    sampled(FORMAT, "{tsak} {user.nmae} {task:>{width}} {tags[-1]}").findings(expect![[r#"
        a.txt:1 error unknown-variable at "tsak": the context has no `tsak`; did you mean `task`?
        a.txt:1 error unknown-variable at "nmae": `user` has no field `nmae`; did you mean `name`?
        a.txt:1 error unknown-variable at "width": the context has no `width`; there are `task`, `user`, `price`, `count`, `tags` and `day`
        a.txt:1 error unknown-variable at "-1": `tags` is a list and has no field `-1`
    "#]]);
    sampled(PERCENT, "%(tsak)s").findings(expect![[r#"
        a.txt:1 error unknown-variable at "tsak": the context has no `tsak`; did you mean `task`?
    "#]]);
    sampled(SUBSTITUTE, "$task_list").fixed("${task}_list");
    sampled(SUBSTITUTE, r#"{"$ref": 1}"#).fixed(r#"{"$$ref": 1}"#);
    let safe = sampled(SAFE_SUBSTITUTE, r#"${tsak} $count $5 {"$ref": 1} $x$ ${ task }"#);
    safe.findings(expect![[r#"
        a.txt:1 warning unknown-variable at "tsak": the context has no `tsak`; did you mean `task`?
        a.txt:1 warning foreign-placeholder at "${ task }": `${ task }` is sent as it stands; a placeholder has no spaces: write `${task}`
    "#]]);
    safe.preview(expect![[r#"${tsak} 7 $5 {"$ref": 1} $x$ ${ task }"#]]);
}

#[test]
fn each_group_of_literal_braces_is_one_error_with_any_context() {
    let text = "{\"a\": {\"b\": {\"c\": [1]}}}\n{ x }\n{key: value}\n{your answer here}\n{len(x)}\n{x!z}\n}\n{";
    unknown(FORMAT, text).findings(expect![[r#"
        a.txt:1 error syntax-error at "{\"a\": {\"b\": {\"c\": [1]}}}": Python's `format` takes these braces for a placeholder, and fails; double each brace that is meant as text
        a.txt:2 error syntax-error at "{ x }": Python's `format` takes these braces for a placeholder, and fails; for a placeholder: write `{x}`
        a.txt:3 error syntax-error at "{key: value}": Python's `format` takes these braces for a placeholder, and fails; double each brace that is meant as text
        a.txt:4 error syntax-error at "{your answer here}": Python's `format` takes these braces for a placeholder, and fails; double each brace that is meant as text
        a.txt:5 error syntax-error at "{len(x)}": Python's `format` takes these braces for a placeholder, and fails; double each brace that is meant as text
        a.txt:6 error syntax-error at "{x!z}": Python's `format` has only the conversions `!s`, `!r` and `!a`
        a.txt:7 error syntax-error at "}": Python's `format` fails on a brace that has no partner; double each brace that is meant as text
        a.txt:8 error syntax-error at "{": Python's `format` fails on a brace that has no partner; double each brace that is meant as text
    "#]]);
    assert_eq!(sampled(FORMAT, text).all_findings().len(), 8);
    assert_eq!(sampled(FORMAT, "{a:{b:1}} {a: {b}}").all_findings().len(), 2);
    unknown(FORMAT, "{a-b} {é} {First name} {} {n: d} {d: %Y} {x:custom} {x:.2f} {a.b[c]}")
        .is_clean();
    with_sample(FORMAT, r#"{"price in $": 1}"#, "{price in $}").is_clean();
}

#[test]
fn the_fix_escapes_a_group_and_keeps_its_placeholders() {
    sampled(FORMAT, r#"{"a": "{task}", "b": {price:.1f}, "c": {other}, "d": {{"e": {}}}}"#)
        .fixed(r#"{{"a": "{task}", "b": {price:.1f}, "c": {{other}}, "d": {{"e": {{}}}}}}"#);
    unknown(FORMAT, r#"{"a": {x}}"#).fixed(r#"{{"a": {x}}}"#);
    sampled(FORMAT, r#"{{"a": {{"b": 1}}}"#).fixed(r#"{{"a": {{"b": 1}}}}"#);
    sampled(FORMAT, r#"{"x": "}"} {task}"#).fixed(r#"{{"x": "}}"}} {task}"#);
    sampled(FORMAT, r#"{"x": "\"{", "y": {}}"#).fixed(r#"{{"x": "\"{{", "y": {{}}}}"#);
    sampled(FORMAT, "{task: string}").fixed("{{task: string}}");
    sampled(FORMAT, "{a:1,b:2}").fixed("{{a:1,b:2}}");
    sampled(FORMAT, "{name:string}").fixed("{{name:string}}");
    sampled(FORMAT, "Reply with {answer}").fixed("Reply with {{answer}}");
    sampled(FORMAT, "{ task }").fixed("{task}");
    sampled(SUBSTITUTE, "$task costs $20").fixed("$task costs $$20");
    sampled(PERCENT, "%(task)s 100%.").fixed("%(task)s 100%%.");
    sampled(PERCENT, "%(task), then").fixed("%(task)s, then");
    sampled(PERCENT, "%(task) said").fixed("%(task)s said");
}

#[test]
fn a_bare_percent_sign_prints_the_mapping_first_and_fails_later() {
    let percent = |text| with_sample(PERCENT, r#"{"x": 1}"#, text);
    percent("100% sure %(x)s").preview(expect!["100{'x': 1}ure 1"]);
    percent("100% sure %(x)s\n100% sure").findings(expect![[r#"
        a.txt:1 warning bad-format at "% s": Python takes `% s` for a placeholder, and prints all the values there; write `%%` for a percent sign
        a.txt:2 error syntax-error at "%": Python takes this `%` for a placeholder, and fails; write `%%` for a percent sign
    "#]]);
    percent("90% of %(x)s").findings(expect![[r#"
        a.txt:1 error syntax-error at "%": Python takes this `%` for a placeholder, and fails; write `%%` for a percent sign
    "#]]);
}

#[test]
fn a_spec_must_suit_a_known_type() {
    sampled(FORMAT, "{task:.2f}\n{price:d}\n{tags:>5}\n{count!r:d}\n{count:.1%}")
        .findings(expect![[r#"
            a.txt:1 error bad-format at "{task:.2f}": `task` is a string, so Python fails on `{task:.2f}`
            a.txt:2 error bad-format at "{price:d}": `price` is a float, so Python fails on `{price:d}`
            a.txt:3 error bad-format at "{tags:>5}": `tags` is a list, so Python fails on `{tags:>5}`
            a.txt:4 error bad-format at "{count!r:d}": this value is a string, so Python fails on `{count!r:d}`
        "#]]);
    sampled(PERCENT, "%(task)d %(price)d %(tags)s").findings(expect![[r#"
        a.txt:1 error bad-format at "%(task)d": `task` is a string, so Python fails on `%(task)d`
    "#]]);
    typed("{day:%Y} {day.year} {note:%Y}").findings(expect![[r#"
        a.txt:1 error bad-format at "{note:%Y}": `note` is a string, so Python fails on `{note:%Y}`
    "#]]);
}

#[test]
fn only_pythons_types_tell_a_dict_from_an_object() {
    typed("{user.name} {row[id]} {labels[a]} {note[0]} {user} {row}").is_clean();
    typed("{user[name]}\n{row.id}\n{labels.a}\n{row['id']}").findings(expect![[r#"
        a.txt:1 error unknown-variable at "name": `user` is an object, and brackets find only keys; Python fails: write `.name`
        a.txt:2 error unknown-variable at "id": `row` is a dict, and a dot finds only attributes; Python fails: write `[id]`
        a.txt:3 error unknown-variable at "a": `labels` is a dict, and a dot finds only attributes; Python fails: write `[a]`
        a.txt:4 error unknown-variable at "'id'": Python looks for the key `'id'`, with its quotes; a key has none here: write `id`
    "#]]);
    typed("{row.id}").fixed("{row[id]}");
    typed("{user[name]}").fixed("{user.name}");
}

#[test]
fn doubled_braces_are_wrong_only_around_a_value_that_is_lost() {
    sampled(FORMAT, "{{task}} {{ user.name }}").findings(expect![[r#"
        a.txt:1 warning wrong-braces at "{{task}}": `{{task}}` is never filled; doubled braces are text: write `{task}`
        a.txt:1 warning wrong-braces at "{{ user.name }}": `{{ user.name }}` is never filled; doubled braces are text: write `{user.name}`
    "#]]);
    sampled(FORMAT, "{{price:.2f}}").fixed("{price:.2f}");
    sampled(FORMAT, "{task} {{task}} {{later}} {{{count}}} {{{{price}}}} ${{day:x").is_clean();
    unknown(FORMAT, "{{task}}").is_clean();
}

#[test]
fn tags_for_a_later_stage_are_left_alone() {
    sampled(SUBSTITUTE, "$task {task} {{task}} $${price} {{later}} {% if a %}{% endif %}")
        .is_clean();
    sampled(PERCENT, "%(task)s {task} ${task} ${later}").is_clean();
    sampled(PERCENT, "Do {task}").findings(expect![[r#"
        a.txt:1 warning foreign-placeholder at "{task}": `{task}` is sent as it stands; this engine spells it another way: write `%(task)s`
    "#]]);
}

#[test]
fn a_stand_in_is_text() {
    let stand_in = template::output::stand_in("f({a}, $1) % 2");
    for (engine, text) in
        [(FORMAT, "@ {@} {task:@} {{@}}"), (PERCENT, "@ %(@)s %@"), (SUBSTITUTE, "@ ${@} $@")]
    {
        sampled(engine, &text.replace('@', &stand_in)).is_clean();
    }
    sampled(FORMAT, &format!("{stand_in} {{task}}"))
        .preview(expect!["⟦stand-in: f({a}, $1) % 2⟧ fix"]);
    assert_eq!(sampled(FORMAT, &format!("{{\"a\": {stand_in}}}")).all_findings().len(), 1);
}

#[test]
fn generated_data_suits_the_specs() {
    unknown(FORMAT, "{a:.1f} {b:d} {c[1]} {d.e} {f:%Y} {g:>{h}} {}")
        .preview(expect!["1.5 1 sample c 2 sample e 2026 sample g sample 0"]);
    unknown(PERCENT, "%(a).1f %(b)x %(c)s").preview(expect!["1.5 1 sample c"]);
}

#[test]
fn names_are_completed_and_shown() {
    for (engine, text) in [
        (FORMAT, "{$0"),
        (FORMAT, "{$0 and {{ }} {task}"),
        (FORMAT, "{task:>{$0}}"),
        (PERCENT, "%($0"),
        (PERCENT, "%($0)s"),
        (SUBSTITUTE, "$$0"),
        (SUBSTITUTE, "${$0"),
        (SAFE_SUBSTITUTE, "${$0"),
    ] {
        assert_eq!(
            sampled(engine, text).offered().join(" "),
            "task user price count tags day",
            "{text}"
        );
    }
    sampled(FORMAT, "{user.$0").completions(expect!["name"]);
    sampled(FORMAT, "{user[$0]}").completions(expect!["name"]);
    sampled(FORMAT, "{{$0}}").completions(expect![""]);
    sampled(PERCENT, "%(pri$0ce).2f").hover(expect![[r#"
        ```
        price: number
        ```

        In sample `s`:
        ```json
        1.5
        ```"#]]);
}

#[test]
fn braces_that_pass_two_stages_are_doubled_twice() {
    let program = |object: &str| {
        format!(
            "T = 'You are {{a}}. Answer {{{{b}}}} as {object}'\nx = T.format(a='A').format(b=1)"
        )
    };
    Fixture::new(&format!("//- pyproject.toml\n//- app.py\n{}", program(r#"{{"x": 1}}"#)))
        .fixed(&program(r#"{{{{"x": 1}}}}"#));
}
