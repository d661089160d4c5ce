//! Tells Dotprompt's `.prompt` files from those of other programs.

use std::path::Path;
use std::sync::LazyLock;

use db::{Ignored, Snapshot};
use regex::Regex;

use super::folders::{Folders, partial_name};
use super::front_matter;

/// What a text shows of its language. In a folder, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// It means the same to Dotprompt as to any Handlebars.
    Plain,
    /// It has tags that Dotprompt would refuse, or another program's front matter.
    Foreign,
    Jinja,
    Dotprompt,
}

/// Why the file is taken for Dotprompt, if it is.
pub(super) fn reason(snapshot: &Snapshot, path: &Path) -> Option<&'static str> {
    let own = is_prompt(path).then(|| of_file(snapshot, path))?;
    match own {
        Evidence::Dotprompt => return Some("it has Dotprompt's front matter or helpers"),
        Evidence::Jinja if partial_name(path).is_none() => return None,
        _ => {}
    }
    let prompts = &Folders::around(snapshot, path).prompts;
    let others = match of_folder(snapshot, prompts, path.parent()) {
        near @ (Evidence::Dotprompt | Evidence::Jinja) => near,
        Evidence::Plain | Evidence::Foreign => of_folder(snapshot, prompts, None),
    };
    match others.max(own) {
        Evidence::Dotprompt => Some("a file in its folder has Dotprompt's front matter or helpers"),
        Evidence::Plain => Some("the `.prompt` files of its folder are plain Handlebars"),
        Evidence::Foreign | Evidence::Jinja => None,
    }
}

fn is_prompt(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "prompt")
}

/// Gathers the evidence of all the files below `prompts`, or of those that are directly in `only`.
fn of_folder(snapshot: &Snapshot, prompts: &Path, only: Option<&Path>) -> Evidence {
    *snapshot.remember_with_cutoff(
        &(prompts.to_owned(), only.map(Path::to_owned)),
        |snapshot, (prompts, only)| {
            let files = snapshot.files_where(prompts, Ignored::Skip, |_, path| is_prompt(path));
            let files = files.iter().filter(|it| only.is_none() || it.parent() == only.as_deref());
            let mut greatest = Evidence::Plain;
            for file in files {
                greatest = greatest.max(of_file(snapshot, file));
                if greatest == Evidence::Dotprompt {
                    break;
                }
            }
            greatest
        },
    )
}

fn of_file(snapshot: &Snapshot, path: &Path) -> Evidence {
    *snapshot.remember_with_cutoff(path, |snapshot, path| {
        let source = snapshot.source(path).unwrap_or_else(|unreadable| unreadable.location.source);
        of_text(source.text())
    })
}

fn of_text(text: &str) -> Evidence {
    static HELPER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"\{\{~?\s*(role\s+["']|section\s+["']|media\s+url=|#(if|unless)Equals\s)"#)
    });
    static JINJA: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\{%[-+]?\s*[a-z]+[^{}]*%\}|\{\{-?\s*[A-Za-z0-9_.]*[A-Za-z0-9_](\s*\||[(\[])")
    });
    let keys = || front_matter::intended_keys(text);
    // Humanloop's files have these beside `model`.
    let is_anothers = keys().any(|key| matches!(key, "endpoint" | "template_language"));
    if !is_anothers && keys().any(front_matter::is_known_key) || HELPER.is_match(text) {
        Evidence::Dotprompt
    } else if JINJA.is_match(text) {
        Evidence::Jinja
    } else if is_anothers || text.split("{{").skip(1).any(starts_foreign_tag) {
        Evidence::Foreign
    } else {
        Evidence::Plain
    }
}

/// A tag that is not closed yet shows nothing, so that a file stays claimed while it is typed.
fn starts_foreign_tag(rest: &str) -> bool {
    let Some((inside, _)) = rest.split_once("}}") else {
        return rest.trim_start().starts_with(['"', '\'']);
    };
    let inside = inside.trim_matches(['{', '~']).trim();
    if inside.starts_with(['!', '>', '/']) {
        return false;
    }
    let call = inside.split(" as |").next().unwrap_or_default().trim_start_matches(['#', '^']);
    let is_built_in = |word: &&str| {
        matches!(*word, "if" | "unless" | "each" | "with" | "else" | "json" | "lookup" | "role")
    };
    let is_path = |word: &str| {
        let is_go_field =
            word.strip_prefix('.').is_some_and(|it| it.starts_with(char::is_alphabetic));
        !is_go_field && word.chars().all(|c| c.is_alphanumeric() || "_-.@/[]".contains(c))
    };
    let mut words = call.split_whitespace().skip_while(is_built_in);
    words.next().is_some_and(|word| !is_path(word)) || words.next().is_some()
}

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}
