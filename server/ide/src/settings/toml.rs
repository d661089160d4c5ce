//! The words of a TOML file.

use std::sync::LazyLock;

use regex::Regex;
use template::assist::Completion;

use super::schema::Setting;
use super::words::{Format, Role, Word, Words};

/// A comment; a long string; a short one, which ends with its line at the latest; a word; or a mark.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let long = r#"(?s:""".*?"""|'{3}.*?'{3})"#;
    let short = r#""(?:[^"\\\r\n]|\\.)*"?|'[^'\r\n]*'?"#;
    Regex::new(&format!(r"#.*|{long}|{short}|[\w-]+|[\[\]{{}}=,\n]")).expect("the pattern is valid")
});

pub(super) struct Toml;

impl Format for Toml {
    fn words<'a>(&self, text: &'a str) -> Words<'a> {
        let mut words = Words::default();
        let (mut role, mut parent, mut table) = (Role::Key, None, None);
        // For each open bracket, the role of what follows a comma, and the key of the whole.
        let mut open: Vec<(Role, Option<usize>)> = Vec::new();
        for token in TOKEN.find_iter(text) {
            match (token.as_str(), role) {
                ("\n", _) if open.is_empty() => (role, parent) = (Role::Key, table),
                ("[", Role::Key) if open.is_empty() => (role, parent) = (Role::TableHeader, None),
                ("[", Role::TableHeader) => role = Role::ListHeader,
                ("[", Role::Value) => open.push((Role::Value, parent)),
                ("{", Role::Value) => {
                    role = Role::Key;
                    open.push((role, parent));
                }
                ("]" | "}", _) => (role, parent) = (Role::Value, open.pop().and_then(|it| it.1)),
                (",", _) => (role, parent) = open.last().copied().unwrap_or((role, parent)),
                ("=", _) => role = Role::Value,
                (written, _) if written.starts_with(['#', '\n', '[', '{']) => {}
                (written, Role::Value) => _ = words.push(token.start(), written, role, parent),
                (written, _) => {
                    parent = Some(words.push(token.start(), written, role, parent));
                    table = if role == Role::Key { table } else { parent };
                }
            }
        }
        words
    }

    fn spell_key(
        &self,
        key: Completion,
        word: &Word<'_>,
        setting: &Setting,
        rest: &str,
    ) -> Option<Completion> {
        let (name, is_table) = (&key.label, !setting.keys().is_empty());
        let is_list = is_table && setting.kind() == Some("array");
        let goes_on = rest.trim_start_matches(' ').starts_with(['=', '.']);
        let text = match word.role {
            Role::Key if goes_on => name.clone(),
            Role::Key if word.parent.is_none() && is_list => format!("[[{name}]]"),
            Role::Key if word.parent.is_none() && is_table => format!("[{name}]"),
            Role::Key => {
                let leads_on = !setting.values().is_empty() && setting.kind() != Some("array");
                return Some(Completion { text: format!("{name} = "), leads_on, ..key });
            }
            Role::TableHeader if is_list && !goes_on => format!("[{name}]"),
            Role::TableHeader if is_table => name.clone(),
            Role::ListHeader if is_list => name.clone(),
            _ => return None,
        };
        Some(Completion { text, ..key })
    }
}
