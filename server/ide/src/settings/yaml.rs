//! The words of the YAML between the two `---` at the top of a file.

use std::sync::LazyLock;

use base::source::Edit;
use regex::Regex;
use serde_json::Value;
use template::assist::{Completion, STOP};

use super::schema::Setting;
use super::words::{Format, Role, Word, Words};

const FENCE: &str = "---";

/// A key and the first word of its value, or a lone word that is to become a key.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    let pair = r#"(?<key>[\w(][^:#]*):(?:\s+(?<value>["']?[\w/.-]+["']?)?|$)"#;
    Regex::new(&format!(r"^(?<indent> *)(?:{pair}|(?<lone>\w+)\s*$)"))
        .expect("the pattern is valid")
});

pub(super) struct FrontMatter;

impl Format for FrontMatter {
    fn words<'a>(&self, text: &'a str) -> Words<'a> {
        let mut words = Words::default();
        // The indent and the index of each key that the next line may stand below.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (start, line) in lines_between_fences(text) {
            let Some(parts) = LINE.captures(line) else { continue };
            let Some(key) = parts.name("key").or(parts.name("lone")) else { continue };
            let indent = parts["indent"].len();
            open.truncate(open.partition_point(|(outer, _)| *outer < indent));
            let parent = open.last().map(|(_, index)| *index);
            let index = words.push(start + key.start(), key.as_str(), Role::Key, parent);
            open.push((indent, index));
            if let Some(value) = parts.name("value") {
                words.push(start + value.start(), value.as_str(), Role::Value, Some(index));
            }
        }
        words
    }

    fn spell_key(
        &self,
        key: Completion,
        _: &Word<'_>,
        setting: &Setting,
        rest: &str,
    ) -> Option<Completion> {
        let name = &key.label;
        Some(if rest.starts_with(':') {
            key
        } else if setting.kind() == Some("object") {
            let snippet = Some(Edit { span: key.span, text: format!("{name}:\n  {STOP}") });
            let leads_on = !setting.keys().is_empty();
            Completion { text: format!("{name}:"), snippet, leads_on, ..key }
        } else {
            Completion { text: format!("{name}: "), leads_on: !setting.values().is_empty(), ..key }
        })
    }

    fn spell_value(&self, value: &Value, is_quoted: bool) -> String {
        value.as_str().filter(|_| !is_quoted).map_or_else(|| value.to_string(), str::to_owned)
    }
}

/// Each with its offset. The second fence may not be written yet.
fn lines_between_fences(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut lines = text
        .split_inclusive('\n')
        .scan(0, |start, line| Some((std::mem::replace(start, *start + line.len()), line)));
    let is_fence = |line: &str| line.trim_end() == FENCE;
    let has_front_matter = lines.next().is_some_and(|(_, line)| is_fence(line));
    lines.take_while(move |(_, line)| has_front_matter && !is_fence(line))
}
