//! Quick looks at the bytes of a file, which spare the parse of most. A wrong yes only costs time.

use std::sync::LazyLock;

use base::limits::MAX_GROUP_LINES;
use memchr::memmem;
use regex::Regex;

use crate::code::Language;

/// Whether Python's `%` may be given a mapping.
pub(super) fn has_percent_with_mapping(text: &str) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u) % (?:\{|dict\(|locals\(|vars\()|(?i:prompt|template)\w*[\]\x22']* % |["'] % [a-z_]"#).expect("the pattern is valid")
    });
    SIGN.is_match(text)
}

/// Whether something is replaced that may be a placeholder, or in something that may be a template.
pub(super) fn has_replaced_placeholder(text: &str) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = concat!(
            r"(?-u)(?i:prompt|templ|tpl)\w*\s*\.\s*replace",
            r"|Replace(?:All)?\([\w.]*(?i:prompt|templ|tpl)",
            r#"|(?:[rR]eplace\w*|sub|split|compile|Compile|Regex::new|RegExp)\(\s*(?:[\w.]+,\s*)?"#,
            r#"(?:&?format!\(|fmt\.Sprintf\(|[rf]{1,2}#?)?["'`/]"#,
            r#"(?:\\*(?:\{|\$\\+\{|<<|\[\\*\[|%%|@@|__[A-Z])|\\*[<\[%@]\w+\\*[>\]%@]["'`/]|\\*\$\{?\w+\}?["'/]|[A-Z][A-Z_]{4,}["'/])"#,
            r#"|["'`/](?:\\*\{\\*\{|\{["']\s*\+|\{\$\{|\\\{\(|\{\w+\}["']\s*[:;])"#,
        );
        Regex::new(pattern).expect("the pattern is valid")
    });
    SIGN.is_match(text)
}

/// Whether a string may have a placeholder that its language does not fill.
pub(super) fn has_unfilled_placeholder(text: &str, language: Language) -> bool {
    match language {
        Language::Python => has_plain_python_placeholder(text),
        Language::TypeScript => has_quoted_interpolation(text),
        Language::Go | Language::Rust => false,
    }
}

/// The names that stand where a function or a method is declared, or in Go anything else.
pub(super) fn declared_names(text: &str, language: Language) -> Vec<&str> {
    let after = |keyword: &'static str| {
        let starts = memmem::find_iter(text.as_bytes(), keyword);
        let starts = starts.filter(|at| !text[..*at].ends_with(is_letter));
        let rests = starts.map(move |at| &text[at + keyword.len()..]);
        rests.filter(|it| !it.starts_with(is_letter)).map(str::trim_start)
    };
    match language {
        Language::Python => after("def").map(first_word).collect(),
        Language::Rust => after("fn").chain(after("const")).map(first_word).collect(),
        Language::TypeScript => {
            let heads = text.lines().filter(|it| it.ends_with('{'));
            let heads = heads.filter_map(|it| it.split_once('(')?.0.rsplit(' ').next());
            heads.map(first_word).collect()
        }
        Language::Go => {
            let functions = after("func").map(|rest| match rest.strip_prefix('(') {
                Some(receiver) => receiver.split_once(')').map_or("", |it| it.1),
                None => rest,
            });
            let others = after("type").chain(after("var")).chain(after("const"));
            let lines = others.flat_map(|rest| {
                let (is_group, lines) =
                    (rest.starts_with('('), rest.trim_start_matches('(').lines());
                let count = if is_group { MAX_GROUP_LINES } else { 1 };
                lines.take(count).take_while(|it| *it != ")")
            });
            functions.chain(lines.flat_map(|it| it.split(','))).map(first_word).collect()
        }
    }
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|it| !is_letter(it)).next().unwrap_or_default()
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether a Python string that is no f-string has a name in braces.
fn has_plain_python_placeholder(text: &str) -> bool {
    let (bytes, mut at) = (text.as_bytes(), 0);
    if !speaks_of_models(text) {
        return false;
    }
    while let Some(start) = memchr::memchr3(b'"', b'\'', b'#', &bytes[at..]).map(|it| at + it) {
        let (open, close): (usize, &[u8]) = match &bytes[start..] {
            [b'#', ..] => (1, b"\n"),
            [a, b, c, ..] if a == b && b == c => (3, &bytes[start..start + 3]),
            _ => (1, &bytes[start..=start]),
        };
        let ends =
            memchr::memchr_iter(close[0], &bytes[start + open..]).map(|it| start + open + it);
        let mut ends = ends.filter(|it| bytes[*it..].starts_with(close));
        let Some(end) =
            ends.find(|&it| close == b"\n" || bytes[it - 1] != b'\\' || bytes[it - 2] == b'\\')
        else {
            break;
        };
        let is_formatted = bytes[start.saturating_sub(2)..start]
            .iter()
            .rev()
            .take_while(|it| it.is_ascii_alphabetic())
            .any(|it| it.eq_ignore_ascii_case(&b'f'));
        let content = &text[start + open..end];
        at = end + close.len();
        if close != b"\n"
            && !is_formatted
            && has_name_in_braces(content)
            && content.contains(' ')
            && !text[at..].starts_with(".format")
        {
            return true;
        }
    }
    false
}

/// Whether a line has `${name}` after a quote, and no backtick.
fn has_quoted_interpolation(text: &str) -> bool {
    let is_suspect = |at: usize| {
        let start = text[..at].rfind('\n').map_or(0, |it| it + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        let is_string =
            line.trim_end_matches([';', ',', ')', ']', '}', '+', ' ']).ends_with(['"', '\''])
                || ["content:", "prompt:", "system:"].iter().any(|it| line.contains(it));
        !line.contains('`') && is_string && text[start..at].contains(['"', '\''])
    };
    speaks_of_models(text) && memmem::find_iter(text.as_bytes(), "${").any(is_suspect)
}

fn has_name_in_braces(text: &str) -> bool {
    text.split('{').skip(1).any(|rest| {
        let after = rest.trim_start_matches(|it: char| it.is_alphanumeric() || "_.".contains(it));
        after.len() < rest.len() && after.starts_with('}')
    })
}

fn speaks_of_models(text: &str) -> bool {
    ["rompt", "PROMPT", "role", "You are", "model", "llm", "generate_content", "generateContent"]
        .iter()
        .any(|it| text.contains(it))
}
