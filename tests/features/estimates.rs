//! What the editor shows after a key in a large program, before the pause in which all of it is traced.

use std::path::PathBuf;
use std::sync::Arc;

use base::limits::MAX_FILES_TRACED_PER_KEY;
use base::source::Source;
use db::Workspace;
use project::claims::traced::traced_at;

use crate::fixture::show;
use crate::memory;

const WRAPPER: &str = r#"
from jinja2 import Environment, FileSystemLoader
env = Environment(loader=FileSystemLoader("prompts"))
def load_prompt(name, **values):
    return env.get_template(name + ".j2").render(**values)
"#;
/// It has no call, so only a whole trace sees what it adds.
const SETUP: &str = r#"
from prompting import env
def start():
    env.filters["shout"] = str.upper
"#;
const CALLER: &str = r#"
from prompting import load_prompt
NOTE = "You are a reviewer. Write a note about {topic}."
def ask(task):
    return load_prompt("p0", task=task), NOTE.format(topic=task)
"#;

fn large_program(setup: &str) -> Workspace {
    let callers = (0..=MAX_FILES_TRACED_PER_KEY).flat_map(|index| {
        let caller = CALLER.replace("p0", &format!("p{index}"));
        let prompt = "You are a helper. {{ task | shout }} {{ tone }}".to_owned();
        [(format!("caller{index}.py"), caller), (format!("prompts/p{index}.j2"), prompt)]
    });
    let shared = [("prompting.py", WRAPPER), ("setup_engine.py", setup), ("pyproject.toml", "")];
    memory::workspace(callers.chain(shared.map(|(name, text)| (name.to_owned(), text.to_owned()))))
}

/// Types `new` for `old`, and tells whether the first answer was an estimate. It must equal the exact one.
#[track_caller]
fn is_estimated(setup: &str, file: &str, old: &str, new: &str) -> bool {
    let (mut workspace, path, root) = (large_program(setup), memory::path(file), memory::path(""));
    let source = workspace.snapshot().source(&path).unwrap();
    workspace.set_buffer(Arc::clone(&source));
    let open: Vec<PathBuf> = vec![path.clone(), memory::path("prompts/p0.j2")];
    let before = show(&project::check(&workspace.snapshot(), &open));
    let whole = Arc::clone(&traced_at(&workspace.snapshot(), &root).whole);

    workspace.set_buffer(Source::new(&path, source.text().replacen(old, new, 1)));
    let (exact, hasty) = (workspace.snapshot(), workspace.snapshot().hasty());
    let first = show(&project::check(&hasty, &open));
    let is_estimated = Arc::ptr_eq(&whole, &traced_at(&hasty, &root).whole);
    assert_eq!(first, show(&project::check(&exact, &open)));
    assert_ne!(first, before);
    assert!(!Arc::ptr_eq(&whole, &traced_at(&exact, &root).whole));
    is_estimated
}

#[test]
fn a_key_in_a_call_or_a_string_needs_no_whole_trace() {
    assert!(is_estimated(SETUP, "caller0.py", "task=task", "tsak=task"));
    assert!(is_estimated(SETUP, "caller0.py", "task=task", "task=task, tone=1"));
    assert!(is_estimated(SETUP, "caller0.py", "{topic}", "{topics}"));
    assert!(is_estimated(SETUP, "prompting.py", "(**values)", "(tone=1, **values)"));
}

#[test]
fn a_call_that_comes_goes_or_misses_its_file_needs_one() {
    assert!(!is_estimated(SETUP, "caller0.py", "\"p0\"", "\"p\""));
    assert!(!is_estimated(SETUP, "caller0.py", "return", "load_prompt('p0', tone=1); return"));
}

#[test]
fn a_value_that_another_file_adds_is_never_missed() {
    let setup = format!("{SETUP}    env.globals['tone'] = 'dry'\n");
    is_estimated(&setup, "caller0.py", "task=task", "tsak=task");
}
