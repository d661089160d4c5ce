//! What the real engine cannot tell us: the source map, stand-ins, declared types and limits.
//! The language itself is tested against that engine, in `tests/differential`.

use std::sync::Arc;
use std::thread;

use base::limits::STACK_BYTES;
use base::source::{Source, Span};
use base::types::{Field, Function, Type};
use expect_test::{Expect, expect};
use serde_json::json;
use template::output::{RenderError, Rendered};
use template::parse::Template;
use template::syntax::{Job, Partials, Syntax};

use crate::go::Go;

struct NoPartials;

impl Partials for NoPartials {
    fn get(&self, _: &str) -> Option<Arc<Template>> {
        None
    }
}

/// Watches the first `len`.
fn render(text: &str) -> Result<Rendered, RenderError> {
    let engine = Go { declared: template::options::Declared::named(&["upper"]), ..Go::default() };
    let source = Source::new("main", text);
    let template = Template::parse(&engine, Arc::clone(&source), None);
    let context = Type::structure(
        "Data",
        [
            Field::new("Names", Type::list(Type::STRING)),
            Field::method(Function::new("Greet", "").takes("name", Type::STRING)),
            Field::new("Ratio", Type::NUMBER),
            Field::new("When", Type::TIME),
            Field { is_pointer: true, ..Field::new("Owner", Type::structure("User", [])) },
        ],
    );
    let data = json!({"names": ["a", "bc"], "Ratio": 2, "Owner": {}});
    let watch = text.find("len").map(|at| source.at(Span::new(at, at + "len".len())));
    engine.render(
        &template,
        &Job {
            data: &data,
            context: &context,
            partials: &NoPartials,
            watch: watch.as_ref(),
            trail: None,
            is_verbatim: false,
        },
    )
}

fn check(text: &str, expected: Expect) {
    expected.assert_eq(&match render(text) {
        Ok(out) => {
            let regions = (out.regions.iter())
                .map(|it| format!("{:?} {} {:?}\n", it.kind, it.origin.text(), out.text_of(it)));
            regions.chain(out.watched.iter().map(|result| format!("watched {result}\n"))).collect()
        }
        Err(error) => format!("{} at {}", error.message, error.location.text()),
    });
}

fn check_limit(text: &str, word: &str) {
    let text = text.to_owned();
    let run = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || render(&text).err());
    let message = run.unwrap().join().unwrap().expect("the render must fail").message;
    assert!(message.contains("limit") && message.contains(word), "{message}");
}

#[test]
fn regions_nest_as_tags_do() {
    check(
        r#"{{define "a"}}<{{len .}}>{{end}}{{range .Names}}{{template "a" .}}{{end}}"#,
        expect![[r#"
        Block {{range .Names}}{{template "a" .}}{{end}} "<1><2>"
        Partial {{template "a" .}} "<1>"
        Value {{len .}} "1"
        Partial {{template "a" .}} "<2>"
        Value {{len .}} "2"
        watched 1
        watched 2
    "#]],
    );
}

#[test]
fn code_of_the_program_is_a_stand_in() {
    check(
        r#"{{upper 1 | html}}{{.Greet "a"}}{{if upper 1}}yes{{end}}{{range upper 1}}{{.Name}}{{end}}"#,
        expect![[r#"
        StandIn {{upper 1 | html}} "⟦stand-in: upper 1 | html⟧"
        StandIn {{.Greet "a"}} "⟦stand-in: .Greet \"a\"⟧"
        Block {{if upper 1}}yes{{end}} "yes"
        Block {{range upper 1}}{{.Name}}{{end}} "⟦stand-in: .Name⟧"
        StandIn {{.Name}} "⟦stand-in: .Name⟧"
    "#]],
    );
}

#[test]
fn a_struct_follows_its_declaration() {
    check(
        r#"{{printf "%+v %T" . .Ratio}}"#,
        expect![[r#"
        Value {{printf "%+v %T" . .Ratio}} "{Names:[a bc] Ratio:2 When:0001-01-01 00:00:00 +0000 UTC Owner:⟦stand-in: memory address⟧} float64"
    "#]],
    );
}

#[test]
fn failures_point_at_their_cause() {
    check("{{if false}}{{lower 1}}{{end}}", expect!["no function is named `lower` at lower"]);
    check("{{.Owner.Name}}", expect!["cannot read `Name` of a value of type `User` at Name"]);
    check(
        "{{.Greet .Ratio}}",
        expect!["this needs the type `string`, but gets a value of type `float64` at .Ratio"],
    );
    check("{{index .Names 2}}", expect!["`index`: position 2 is out of range at index"]);
}

#[test]
fn a_cycle_ends_at_the_depth_limit_even_in_the_deepest_blocks() {
    let body = "{{range 1}}".repeat(190) + r#"{{template "a"}}"# + &"{{end}}".repeat(190);
    check_limit(&[r#"{{define "a"}}"#, &body, r#"{{end}}{{template "a"}}"#].concat(), "levels");
}

#[test]
fn loops_end_at_the_step_limit() {
    check_limit("{{range 9999999999}}{{end}}", "steps");
    check_limit(r#"{{range 9999}}{{$x := printf "%.999999f" 1.0}}{{end}}"#, "steps");
}

#[test]
fn output_and_values_end_at_the_size_limit() {
    check_limit(r#"{{$x := "a"}}{{range 60}}{{$x = print $x $x}}{{end}}"#, "output");
    check_limit(r#"{{range 99}}{{printf "%999999d" 1}}{{end}}"#, "output");
}
