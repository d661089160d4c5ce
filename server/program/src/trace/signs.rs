//! Quick looks at the bytes of a file, which spare the parse of most. A wrong yes only costs time.

use std::sync::LazyLock;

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

/// Whether a parenthesis follows one of the names. In a file of translations they are only words.
pub(super) fn calls_any(text: &str, names: &[&str]) -> bool {
    let is_called = |name: &&str| {
        let mut ends = memmem::find_iter(text.as_bytes(), name).map(|at| at + name.len());
        ends.any(|end| text[end..].starts_with('('))
    };
    names.iter().any(is_called)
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
