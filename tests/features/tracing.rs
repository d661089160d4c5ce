//! The ways from a call to its template that the conformance cases do not take.

use expect_test::expect;

use crate::fixture::Fixture;

const ENGINE: &str = "import os\nfrom jinja2 import Environment, FileSystemLoader\n\
    env = Environment(loader=FileSystemLoader('prompts'))\n";

fn python(code: &str, templates: &str) -> Fixture {
    Fixture::new(&format!("//- requirements.txt\n//- app.py\n{ENGINE}{code}\n{templates}"))
}

#[test]
fn the_ways_in_which_a_wrapper_renders_are_one_call() {
    python(
        r#"
def fit(name, page, **values):
    if outside():
        return env.get_template(name).render(**values)
    return env.get_template(name).render(page=page, **values)
fit("a.j2", "<p>", goal="buy")"#,
        "//- prompts/a.j2\n{{ goal }} {{ page }}",
    )
    .is_clean();
}

#[test]
fn each_subclass_has_its_own_template_and_values() {
    python(
        r#"
class Task:
    name = None
    def values(self): return {}
    def prompt(self): return env.get_template(self.name).render(**self.values())
class Plan(Task):
    name = "plan.j2"
    def values(self): return {"goal": 1}
class Act(Task):
    name = "act.j2"
    def values(self): return {"step": 1}"#,
        "//- prompts/plan.j2\n{{ goal }}\n//- prompts/act.j2\n{{ step }} {{ goal }}",
    )
    .findings(expect![[r#"
        prompts/act.j2:1 warning unknown-variable at "goal": the call at app.py:8 passes no `goal`; there is only `step`
    "#]]);
}

#[test]
fn a_callable_object_is_a_wrapper() {
    python(
        r#"
class Loader:
    def __call__(self, name, **values): return env.get_template(name).render(**values)
load = Loader()
def ask(): return load("a.j2", question=1)"#,
        "//- prompts/a.j2\n{{ qestion }}",
    )
    .findings(expect![[r#"
        prompts/a.j2:1 warning unknown-variable at "qestion": the call at app.py:8 passes no `qestion`; did you mean `question`?
    "#]]);
}

#[test]
fn a_method_of_an_unknown_object_counts_if_it_names_a_template() {
    python(
        r#"
class Prompts:
    def fill(self, name, **values): return env.get_template(name + ".j2").render(**values)
def ask(prompts, form):
    form.fill("address", street=1)
    return prompts.fill("a", question=1)"#,
        "//- prompts/a.j2\n{{ answer }}",
    )
    .findings(expect![[r#"
        prompts/a.j2:1 warning unknown-variable at "answer": the call at app.py:9 passes no `answer`; there is only `question`
    "#]]);
}

#[test]
fn a_file_is_missing_only_if_the_program_needs_it() {
    let templates = "//- prompts/a.j2\n{{ x }}";
    let optional = r#"
def extra():
    if os.path.exists("prompts/extra.j2"):
        return env.from_string(open("prompts/extra.j2").read()).render()
def local():
    try:
        return env.get_template("local.j2").render()
    except Exception:
        return """#;
    python(optional, templates).is_clean();
    let needed = r#"
def read(name):
    path = f"prompts/{name}.j2"
    if not os.path.isfile(path):
        raise FileNotFoundError(path)
    return open(path).read()
def ask(): return env.from_string(read("ask")).render(x=1)"#;
    python(needed, templates).findings(expect![[r#"
        app.py:10 error missing-template at "ask": there is no template `prompts/ask.j2`; did you mean `a.j2`?
    "#]]);
}

#[test]
fn a_file_that_the_repository_lacks_may_be_there_later() {
    python(
        r#"
def ask():
    values = {"has_notes": False}
    if os.path.exists("notes.md"):
        values.update(has_notes=True, notes=1)
    return env.get_template("a.j2").render(values)"#,
        "//- prompts/a.j2\n{% if has_notes %}{{ notes }}{% endif %}",
    )
    .is_clean();
}

#[test]
fn a_key_that_one_turn_adds_is_there_for_the_next() {
    python(
        r#"
def retry():
    values = {"task": 1}
    for turn in range(3):
        reply = send(env.get_template("a.j2").render(turn=turn, **values))
        values["last"] = reply"#,
        "//- prompts/a.j2\n{{ task }}{% if turn > 0 %}{{ last }}{% endif %}",
    )
    .is_clean();
}

#[test]
fn a_string_is_a_template_with_places_in_its_file() {
    python(
        r#"
import textwrap
PROMPT = textwrap.dedent("""
    You are a guide.\tTell of
    {{ palce }}.
""").strip()
def ask(): return env.from_string(PROMPT).render(place=1)"#,
        "",
    )
    .findings(expect![[r#"
        app.py:8 warning unknown-variable at "palce": the call at app.py:10 passes no `palce`; did you mean `place`?
    "#]]);
}

#[test]
fn an_engine_with_delimiters_of_its_own_is_checked() {
    Fixture::new(
        r#"//- requirements.txt
//- app.py
from jinja2 import Template
Template(open("prompts/a.txt").read(), variable_start_string="<<", variable_end_string=">>").render(name=1)
//- prompts/a.txt
{{ kept }} {<< name >>}
{% if name %}<< nmae >>{% endif %}"#,
    )
    .findings(expect![[r#"
        prompts/a.txt:2 warning unknown-variable at "nmae": the call at app.py:2 passes no `nmae`; did you mean `name`?
    "#]]);
}

#[test]
fn a_constant_is_the_sample_unless_it_may_be_a_secret() {
    let call = "env.get_template('a.j2').render(tone='dry', api_key='sk-123')";
    python(call, "//- prompts/a.j2\n{{ tone }} {{ api_key }}")
        .preview(expect!["dry sample api key"]);
}

#[test]
fn a_block_helper_shows_in_its_source_what_its_block_sees() {
    Fixture::new(
        r#"//- package.json
{}
//- app.js
const hb = require("handlebars"), fs = require("fs");
hb.registerHelper("when", function (it, options) { return it ? options.fn(this) : ""; });
hb.registerHelper("list", (items, options) => items.map((item) => options.fn(item)).join(""));
hb.registerHelper("odd", (it, options) => options.fn(outside(it)));
hb.compile(fs.readFileSync("prompts/a.hbs", "utf8"), { noEscape: true })({ goal: "x", tools: [{ name: "a" }] });
//- prompts/a.hbs
{{#when goal}}{{gaol}}{{/when}}
{{#list tools}}{{nmae}}{{/list}}
{{#odd goal}}{{anything}}{{/odd}}"#,
    )
    .findings(expect![[r#"
        prompts/a.hbs:1 warning unknown-variable at "gaol": the call at app.js:5 passes no `gaol`; did you mean `goal`?
        prompts/a.hbs:2 warning unknown-variable at "nmae": an item of `tools` has no field `nmae`; did you mean `name`?
    "#]]);
}

#[test]
fn a_definition_of_go_is_rendered_by_its_name() {
    Fixture::new(
        r#"//- go.mod
module app
//- main.go
package main
import ("os"; "text/template")
var set = template.Must(template.ParseGlob("prompts/*.tmpl"))
func main() { set.ExecuteTemplate(os.Stdout, "system", struct{ Name string }{"Ada"}) }
//- prompts/all.tmpl
{{define "system"}}You are a guide for {{.Nmae}}.{{end}}"#,
    )
    .findings(expect![[r#"
        prompts/all.tmpl:1 error unknown-variable at "Nmae": the call at main.go:4 passes no `Nmae`; did you mean `Name`?
    "#]]);
}

#[test]
fn rust_registers_the_files_of_an_embedded_folder() {
    Fixture::new(
        r#"//- Cargo.toml
[package]
name = "app"
//- src/main.rs
use handlebars::Handlebars;
static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/prompts");
fn engine() -> Handlebars<'static> {
    let mut engine = Handlebars::new();
    for file in FILES.files() {
        let text = file.contents_utf8().unwrap_or_else(|| panic!("no text"));
        engine.register_template_string(file.path().to_str().unwrap(), text).unwrap();
    }
    engine
}
fn main() { println!("{}", engine().render("a.md", &json!({"steps": [{"count": 1}]})).unwrap()); }
//- prompts/a.md
{{#each steps}}{{> b.md}}{{/each}}
//- prompts/b.md
{{cuont}}"#,
    )
    .findings(expect![[r#"
        prompts/b.md:1 warning unknown-variable at "cuont": an item of `steps` has no field `cuont`; did you mean `count`?
    "#]]);
}

#[test]
fn source_past_the_bounds_gives_no_finding() {
    let render = "env.get_template('a.j2').render(**values)";
    let doubling = String::from_iter((0..60).map(|it| format!("t{} = t{it} + t{it}\n", it + 1)));
    let wrappers =
        String::from_iter((0..2000).map(|it| format!("def w{}(**v): return w{it}(**v)\n", it + 1)));
    for code in [
        format!("values = {}{}\n{render}", "[".repeat(1000), "]".repeat(1000)),
        format!("t0 = 'x'\n{doubling}env.get_template(t60).render()"),
        format!("def w0(**values): return {render}\n{wrappers}w2000(x=1)"),
        format!("def a(v): return b(v)\ndef b(v): return a(v)\nvalues = a({{}})\n{render}"),
        format!("class A(A): pass\nvalues = A().values\n{render}"),
        format!("from app import values\n{render}"),
        format!("values = {{'y': 1}}\nvalues['x' = ) 1\n{render}"),
    ] {
        python(&code, "//- prompts/a.j2\n{{ x }}").is_clean();
    }
    let too_deep = format!("values = {}{}\n{render}", "[".repeat(10_000), "]".repeat(10_000));
    python(&too_deep, "//- prompts/a.j2\n{{ x }}").findings(expect![[r#"
        app.py:1 hint not-checked at "": this file may render prompts, but its calls are not checked: it is past the parser's limit
    "#]]);
}

#[test]
fn format_is_an_engine_where_it_has_named_values() {
    python(
        r#"
SUMMARY = "You are an editor. Summarize for {audience}: {text}"
SHAPE = 'You are a parser. Reply as {"name": 1} to {text}'
def ask(text):
    log("Sent {count} to {user}".format(count=1))
    return SUMMARY.format(text=text), SHAPE.format_map({"text": text})"#,
        "",
    )
    .findings(expect![[r#"
        app.py:5 error unknown-variable at "audience": the call at app.py:9 passes no `audience`; there is only `text`; if it is text, double its braces
        app.py:6 error syntax-error at "{\"name\": 1}": Python's `format` takes these braces for a placeholder, and fails; double each brace that is meant as text
    "#]]);
}

#[test]
fn a_short_string_is_a_prompt_if_its_name_says_so() {
    python(
        r#"
SUMMARY_PROMPT = "Sum up {text} for {reader}."
TITLE = "Sum up {text} for {reader}."
def ask(text):
    return SUMMARY_PROMPT.format(text=text), TITLE.format(text=text)"#,
        "",
    )
    .findings(expect![[r#"
        app.py:5 error unknown-variable at "reader": the call at app.py:8 passes no `reader`; there is only `text`; if it is text, double its braces
    "#]]);
}

#[test]
fn a_class_that_sets_attributes_by_name_may_have_any() {
    let program = |last: &str| {
        let class = format!(
            "class User:\n    def __init__(self, **more):\n        self.name = 'a'\n        {last}"
        );
        let call = "def greet(user: User): return env.get_template('a.j2').render(user=user)";
        python(&format!("{class}\n{call}"), "//- prompts/a.j2\n{{ user.age }}")
    };
    assert_eq!(program("print(more)").all_findings().len(), 1);
    for last in [
        "for key, value in more.items(): setattr(self, key, value)",
        "self.__dict__['age'] = 1",
        "vars(self).update(more)",
        "with open('age') as self.age: pass",
        "for self.age in more: pass",
    ] {
        program(last).is_clean();
    }
}

#[test]
fn a_condition_in_a_loop_may_choose_the_call_for_each_template() {
    python(
        r#"
TOOLS = [(outside.Search, "You are a searcher. Use {queries}."), (outside.Read, "You are a reader. Read {pages}.")]
def describe():
    for tool, text in TOOLS:
        if tool == outside.Search:
            send(text.format(queries=3))
        else:
            send(text.format(pages=3))"#,
        "",
    )
    .is_clean();
}
