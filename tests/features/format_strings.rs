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
fn positional_arguments_are_numbered_fields() {
    let positional = |text| with_sample(FORMAT, r#"{"0": "a", "1": 3, "x": "b"}"#, text);
    positional("{:>{}} {x}").preview(expect!["  a b"]);
    positional("{1}{0}{1}").preview(expect!["3a3"]);
    positional("{} {} {}\n{0}").findings(expect![[""]]);
    sampled(FORMAT, r"Use {} or \boxed{answer}.").findings(expect![[""]]);
    sampled(FORMAT, r"\boxed{answer}").fixed(r"\boxed{{answer}}");
}

#[test]
fn a_missing_name_fails_unless_the_substitution_is_safe() {
    sampled(FORMAT, "{tsak} {user.nmae} {task:>{width}} {tags[-1]}").findings(expect![[""]]);
    sampled(PERCENT, "%(tsak)s").findings(expect![[""]]);
    sampled(SUBSTITUTE, "$task_list").fixed("${task}_list");
    sampled(SUBSTITUTE, r#"{"$ref": 1}"#).fixed(r#"{"$$ref": 1}"#);
    let safe = sampled(SAFE_SUBSTITUTE, r#"${tsak} $count $5 {"$ref": 1} $x$ ${ task }"#);
    safe.findings(expect![[""]]);
    safe.preview(expect![[r#"${tsak} 7 $5 {"$ref": 1} $x$ ${ task }"#]]);
}

#[test]
fn each_group_of_literal_braces_is_one_error_with_any_context() {
    let text = "{\"a\": {\"b\": {\"c\": [1]}}}\n{ x }\n{key: value}\n{your answer here}\n{len(x)}\n{x!z}\n}\n{";
    unknown(FORMAT, text).findings(expect![[""]]);
    assert_eq!(sampled(FORMAT, text).all_findings().len(), 8);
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
    sampled(FORMAT, "{task: string}").fixed("{{task: string}}");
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
    percent("100% sure %(x)s\n100% sure").findings(expect![[""]]);
    percent("90% of %(x)s").findings(expect![[""]]);
}

#[test]
fn a_spec_must_suit_a_known_type() {
    sampled(FORMAT, "{task:.2f}\n{price:d}\n{tags:>5}\n{count!r:d}\n{count:.1%}")
        .findings(expect![[""]]);
    sampled(PERCENT, "%(task)d %(price)d %(tags)s").findings(expect![[""]]);
    typed("{day:%Y} {day.year} {note:%Y}").findings(expect![[""]]);
}

#[test]
fn only_pythons_types_tell_a_dict_from_an_object() {
    typed("{user.name} {row[id]} {labels[a]} {note[0]} {user} {row}").is_clean();
    typed("{user[name]}\n{row.id}\n{labels.a}\n{row['id']}").findings(expect![[""]]);
    typed("{row.id}").fixed("{row[id]}");
    typed("{user[name]}").fixed("{user.name}");
}

#[test]
fn doubled_braces_are_wrong_only_around_a_value_that_is_lost() {
    sampled(FORMAT, "{{task}} {{ user.name }}").findings(expect![[""]]);
    sampled(FORMAT, "{{price:.2f}}").fixed("{price:.2f}");
    sampled(FORMAT, "{task} {{task}} {{later}} {{{count}}} {{{{price}}}} ${{day:x").is_clean();
    unknown(FORMAT, "{{task}}").is_clean();
}

#[test]
fn tags_for_a_later_stage_are_left_alone() {
    sampled(SUBSTITUTE, "$task {task} {{task}} $${price} {{later}} {% if a %}{% endif %}")
        .is_clean();
    sampled(PERCENT, "%(task)s {task} ${task} ${later}").is_clean();
    sampled(PERCENT, "Do {task}").findings(expect![[""]]);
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
    unknown(FORMAT, "{a:.1f} {b:d} {c[1]} {d.e} {f:%Y} {g:>{h}} {}").preview(expect![""]);
    unknown(PERCENT, "%(a).1f %(b)x %(c)s").preview(expect![""]);
}

#[test]
fn names_are_completed_and_shown() {
    let names = || expect!["task user price count tags day"];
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
        sampled(engine, text).completions(names());
    }
    sampled(FORMAT, "{user.$0").completions(expect!["name"]);
    sampled(FORMAT, "{user[$0]}").completions(expect!["name"]);
    sampled(FORMAT, "{{$0}}").completions(expect![""]);
    sampled(PERCENT, "%(pri$0ce).2f").hover(expect![[""]]);
}
