//! Finds the helpers, partials and schemas that a program registers, by the look of its source.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use base::source::{Source, Span};
use db::{Ignored, Snapshot};
use regex::Regex;
use template::checker::Registered;

use super::claims::pattern;
use crate::binding::Registrations;

const EXTENSIONS: &[&str] =
    &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "go", "py", "dart", "java", "kt"];
/// These hold the libraries themselves, also where no `.gitignore` says so.
const DEPENDENCIES: &[&str] = &["node_modules", "site-packages", "vendor"];

pub(super) fn search(snapshot: &Snapshot, project: &Path) -> Registrations {
    let registering = snapshot.files_where(project, Ignored::Skip, |snapshot, path| {
        let is_source =
            path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it == *known));
        is_source && !in_file(snapshot, path).is_empty()
    });
    let mut found = Registrations::default();
    for path in registering.iter() {
        let mut folders = path.strip_prefix(project).into_iter().flatten();
        if !folders.any(|it| DEPENDENCIES.iter().any(|known| it == *known)) {
            found.extend(&in_file(snapshot, path));
        }
    }
    found
}

fn in_file(snapshot: &Snapshot, path: &Path) -> Arc<Registrations> {
    snapshot.remember_with_cutoff(path, |snapshot, path| {
        let mut found = Registrations::default();
        if let Ok(source) = snapshot.source(path) {
            calls(&source, &mut found);
            go_values(&source, &mut found);
            option_objects(&source, &mut found);
        }
        found
    })
}

/// `ai.defineHelper("name", …)`, with its spellings in other languages.
fn calls(source: &Arc<Source>, found: &mut Registrations) {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?:[dD]efine|(?<registry>[rR]egister))_?(?:[jJ]son_?)?",
            r"(?<kind>[hH]elper|[pP]artial|[sS]chema)",
            r"(?:For\[\*?(?:[[:word:]]+\.)?(?<type>[[:word:]]+)\]|(?:<[^()]*>)?\(\s*",
            // Go passes the registry first, and Python and Dart may name the argument.
            r#"(?:(?:[[:word:].]+,\s*|name\s*[:=]\s*)?["'`](?<name>[^"'`{}\n]+)["'`]\s*[,)])?)"#,
        ))
    });
    let text = source.text();
    for call in CALL.captures_iter(text) {
        let kind = kind_of(&call["kind"]);
        // Genkit's registry has `registerSchema`, but `registerHelper` is likelier another library's.
        let is_of_registry = call.name("registry").is_some();
        let end = call.get_match().end();
        if is_of_registry && kind != Registered::Schema || text[end..].starts_with("sFor(") {
            continue;
        }
        match call.name("name").or(call.name("type")) {
            Some(name) => found.add(kind, source.at(name.range().into())),
            // Without a receiver it may be the definition of such a function.
            None if !is_of_registry && text[..call.get_match().start()].ends_with('.') => {
                found.add_computed(kind)
            }
            None => {}
        }
    }
}

/// Go's `genkit.DefineSchemasFor(g, A{}, &pkg.B{})`, which names each schema after a value's type.
fn go_values(source: &Arc<Source>, found: &mut Registrations) {
    static CALL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\bDefineSchemasFor\(\s*[[:word:].()]+,"));
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"^(?:\s|//.*\n)*(?:\)|(?:&?(?:[[:word:]]+\.)?([[:word:]]+)\{[^{}]*\}",
            r"|(?:new\(|\(\*)(?:[[:word:]]+\.)?([[:word:]]+)\)(?:\(nil\))?)\s*,?)",
        ))
    });
    for call in CALL.find_iter(source.text()) {
        let mut at = call.end();
        loop {
            // Only running the program would tell the type of a variable.
            let Some(value) = VALUE.captures(&source.text()[at..]) else {
                found.add_computed(Registered::Schema);
                break;
            };
            let Some(name) = value.get(1).or(value.get(2)) else { break };
            found.add(Registered::Schema, source.at(Span::new(at + name.start(), at + name.end())));
            at += value.get_match().end();
        }
    }
}

/// `new Dotprompt({ helpers: { name: … } })`, with its spellings in other languages.
fn option_objects(source: &Arc<Source>, found: &mut Registrations) {
    static CONSTRUCTOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"Dotprompt(?:Options)?[({]"));
    static OPTION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"[({,]\s*(?<kind>[hH]elper|[pP]artial|[sS]chema)(?:s|_?[rR]esolver)\s*",
            r"(?:[:=]\s*(?<object>(?:map\[string\](?:interface\{\}|[[:word:].*]+))?\{)?|[,}])",
        ))
    });
    let text = source.text();
    if !CONSTRUCTOR.is_match(text) {
        return;
    }
    let mut at = 0;
    while let Some(option) = OPTION.captures_at(text, at) {
        let kind = kind_of(&option["kind"]);
        // The comma after a shorthand also starts the next option.
        at = option.get_match().start() + 1;
        match option.name("object") {
            Some(object) => at = keys(source, object.end(), kind, found),
            None => found.add_computed(kind),
        }
    }
}

/// Adds the keys of the object whose content starts at `start`, and gives its end.
fn keys(source: &Arc<Source>, start: usize, kind: Registered, found: &mut Registrations) -> usize {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r#"//.*|# .*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`"#,
            r"|[[:word:]$]+|\.\.\.|\*\*|[(){}\[\],]",
        ))
    });
    let (mut depth, mut is_key) = (0_usize, true);
    for token in TOKEN.find_iter(&source.text()[start..]) {
        let span = Span::new(start + token.start(), start + token.end());
        match token.as_str() {
            comment if comment.starts_with(['/', '#']) => continue,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth == 0 => return span.end,
            ")" | "]" | "}" => depth -= 1,
            "," => {}
            _ if !is_key => {}
            "..." | "**" => found.add_computed(kind),
            quoted if quoted.starts_with(['"', '\'', '`']) => {
                found.add(kind, source.at(Span::new(span.start + 1, span.end - 1)));
            }
            _ => found.add(kind, source.at(span)),
        }
        is_key = depth == 0 && token.as_str() == ",";
    }
    source.text().len()
}

fn kind_of(word: &str) -> Registered {
    match &*word.to_ascii_lowercase() {
        "helper" => Registered::Helper,
        "partial" => Registered::Partial,
        _ => Registered::Schema,
    }
}
