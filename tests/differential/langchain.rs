//! Against the three formats of langchain-core's `PromptTemplate`.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::generate::{formats, jinja};
use crate::harness::{Case, compare, python};
use crate::mustache;

#[test]
#[ignore = "needs `python3` with langchain-core"]
fn the_format_f_string() {
    compare(python("frameworks.py"), 1000, |rng| {
        // Most of Python's placeholders are refused, and too few cases would print.
        let is_mostly_names = |text: &String| {
            !text.contains(['.', '[']) && !text.contains("{0") && !text.contains("{1")
        };
        let wants_names = rng.u8(..4) > 0;
        let template = std::iter::repeat_with(|| formats::braces(rng))
            .find(|it| !wants_names || is_mostly_names(it));
        Case {
            options: [("names-only", true)].into(),
            ..case(r#"syntax = "langchain""#, template.unwrap(), formats::data(rng))
        }
    });
}

#[test]
#[ignore = "needs `python3` with langchain-core"]
fn the_format_mustache() {
    let engine = "syntax = \"mustache\"\noptions.runtime = \"langchain\"";
    compare(python("frameworks.py"), 1000, |rng| mustache::case(rng, engine, &[]));
}

#[test]
#[ignore = "needs `python3` with langchain-core"]
fn the_format_jinja2() {
    // LangChain has no loader and no extension, and its data has no methods.
    let lacking = ["include", "extends", "import", " do ", "break", "continue", "agent", "today"];
    let template = |rng: &mut Rng| {
        let mut all = std::iter::repeat_with(|| jinja::template(rng, jinja::PARTIALS));
        all.find(|text| !lacking.iter().any(|it| text.contains(it))).unwrap()
    };
    compare(python("frameworks.py"), 1000, |rng| {
        let text = template(rng);
        let text = if rng.u8(..100) < 25 { jinja::damage(rng, &text) } else { text };
        case(r#"syntax = "jinja""#, text, jinja::data(rng))
    });
}

fn case(engine: &'static str, template: String, data: serde_json::Value) -> Case {
    Case { engine, template, data, options: BTreeMap::new(), partials: BTreeMap::new() }
}
