//! Tells a template's syntax from its extension, or from tags that only one syntax has.

use std::borrow::Cow;
use std::path::Path;

use base::source::Source;
use db::Snapshot;
use regex::Regex;

use super::extension_of;
use crate::pattern::pattern;

pub(super) struct Syntax {
    pub(super) name: &'static str,
    /// The options without which the template's own tags would not exist, as TOML has them.
    pub(super) options: Vec<&'static str>,
    /// Otherwise an error may only show that the file is meant for a look-alike, or for no engine.
    pub(super) is_certain: bool,
}

/// These say that a file is a template, but not in which of our syntaxes.
const TEMPLATES: &[&str] = &["liquid", "mustache", "njk", "prompt", "template", "tmpl", "tpl"];
const JINJA_TAGS: &[&str] = &[
    "autoescape",
    "block",
    "break",
    "call",
    "continue",
    "do",
    "elif",
    "else",
    "extends",
    "filter",
    "for",
    "from",
    "if",
    "import",
    "include",
    "macro",
    "print",
    "raw",
    "set",
    "with",
];

pub(super) fn of(snapshot: &Snapshot, source: &Source) -> Option<Syntax> {
    let (path, text) = (source.path(), source.text());
    let named = by_extension(path);
    let name = match extension_of(path) {
        "liquid" | "mustache" | "njk" => return None,
        _ if is_named_template(path) => named.or_else(|| by_tags(text))?,
        _ => by_tags(&without_code(text))?,
    };
    // Jinja and Handlebars have many imitators, and Go's templates have none.
    let is_certain = named.is_some() || name == "go" && is_named_template(path);
    with_options(snapshot, path, name, text, is_certain)
}

/// The syntax of the strings of a data file, whose texts are `all`, and what a tag of it looks like.
pub(super) fn of_strings(
    snapshot: &Snapshot,
    path: &Path,
    all: &str,
) -> Option<(Syntax, &'static Regex)> {
    let has_filter = pattern!(r"(?:^|[^$])\{\{-?\s*[A-Za-z_][\w.]*\s*\|\s*[a-z]").is_match(all);
    if let Some(name) = by_tags(all).or(has_filter.then_some("jinja")) {
        return Some((with_options(snapshot, path, name, all, false)?, pattern!(r"\{[{%]")));
    }
    let kinds = [
        (r#"delimiters = "{ }""#, pattern!(r"(?:^|[^${])\{[A-Za-z_]\w*\}")),
        (r#"delimiters = "${ }""#, pattern!(r"\$\{[A-Za-z_]\w*\}")),
    ];
    let mut found = kinds.into_iter().filter(|(_, tags)| !has_tags(all) && tags.is_match(all));
    let (delimiters, tags) = found.next().filter(|_| found.next().is_none())?;
    Some((Syntax { name: "plain", options: vec![delimiters], is_certain: false }, tags))
}

fn with_options(
    snapshot: &Snapshot,
    path: &Path,
    name: &'static str,
    text: &str,
    is_certain: bool,
) -> Option<Syntax> {
    let (name, options) = match name {
        "jinja" => (name, jinja_options(text)?),
        "handlebars" => (handlebars_around(snapshot, path)?, Vec::new()),
        _ => (name, Vec::new()),
    };
    Some(Syntax { name, options, is_certain })
}

pub(super) fn is_named_template(path: &Path) -> bool {
    by_extension(path).is_some() || TEMPLATES.contains(&extension_of(path))
}

/// Whether it has a tag of any syntax with double braces, outside Markdown's code.
pub(super) fn has_tags(text: &str) -> bool {
    pattern!(r"(?:^|[^$])\{\{[-~\s]*[\w.#>]|\{%").is_match(&without_code(text))
}

fn by_extension(path: &Path) -> Option<&'static str> {
    match extension_of(path) {
        "hbs" | "handlebars" => Some("handlebars"),
        "j2" | "jinja" | "jinja2" => Some("jinja"),
        "gotmpl" | "gotpl" | "gotxt" => Some("go"),
        _ => None,
    }
}

fn by_tags(text: &str) -> Option<&'static str> {
    let tags = [
        ("handlebars", pattern!(r"\{\{~?#(?:if|each|unless|with)\s")),
        ("jinja", pattern!(r"\{%[-+]?\s*(?:if|for|set|include|extends|macro)\s")),
        ("go", pattern!(r"(?:^|[^$])\{\{-?\s*(?:(?:if|range|with)\s+(?:\w+\s+)?)?\.[A-Za-z]")),
    ];
    let mut found = tags.into_iter().filter(|(_, tags)| tags.is_match(text));
    found.next().filter(|_| found.next().is_none()).map(|(name, _)| name)
}

/// Markdown's code only shows tags.
fn without_code(text: &str) -> Cow<'_, str> {
    pattern!(r"(?s:```.*?```)|`[^`\n]*`").replace_all(text, "")
}

/// Gives nothing if a tag may be that of another dialect, or of the program's own extension.
fn jinja_options(text: &str) -> Option<Vec<&'static str>> {
    let tags = pattern!(r"\{%[-+]?\s*(?:end)?(\w+)").captures_iter(text);
    let tags = Vec::from_iter(tags.map(|it| it.extract::<1>().1[0]));
    let needs = [("do = true", &["do"][..]), ("loop-controls = true", &["break", "continue"])];
    let needed = needs.into_iter().filter(|(_, own)| own.iter().any(|it| tags.contains(it)));
    tags.iter().all(|it| JINJA_TAGS.contains(it)).then(|| needed.map(|it| it.0).collect())
}

/// Rust's Handlebars differs from that of JavaScript, so a package of both languages gives nothing.
fn handlebars_around(snapshot: &Snapshot, path: &Path) -> Option<&'static str> {
    for folder in path.ancestors().skip(1) {
        match ["Cargo.toml", "package.json"].map(|name| snapshot.has_file(&folder.join(name))) {
            [true, true] => return None,
            [true, false] => return Some("handlebars-rust"),
            [false, true] => break,
            [false, false] => {}
        }
    }
    Some("handlebars")
}
