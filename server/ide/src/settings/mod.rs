//! Completion and hover in the config and in front matter, from the JSON Schema of each.
//!
//! Neither text is valid while it is typed, so a lenient scan finds its words.

mod schema;
mod toml;
mod words;
mod yaml;

use std::collections::HashSet;
use std::path::Path;

use base::markdown;
use base::source::Span;
use db::Snapshot;
use project::claims::{bindings_of, config_schema};
use project::config::CONFIG_NAME;
use serde_json::Value;
use template::assist::{Completion, CompletionKind, Hover};

use self::schema::Setting;
use self::words::{Format, Role, Word, Words};

/// `None` if the cursor is in no settings.
pub(crate) fn complete(snapshot: &Snapshot, file: &Path, offset: usize) -> Option<Vec<Completion>> {
    let (format, schema) = settings_in(snapshot, file)?;
    let source = snapshot.source(file).ok()?;
    let (before, after) = source.text().split_at_checked(offset)?;
    // A letter at the cursor makes sure that a word is there.
    let typed = [before, "x", after].concat();
    let words = format.words(&typed);
    let word = words.at(offset)?;

    // An open string may have taken in the rest of the line, which must stay.
    let quote = typed[word.span.range()].chars().next().filter(|it| matches!(it, '"' | '\''));
    let rest = after.trim_start_matches(|it: char| it.is_alphanumeric() || "_-".contains(it));
    let rest = quote.and_then(|quote| rest.strip_prefix(quote)).unwrap_or(rest);
    let span = Span::new(word.span.start, source.text().len() - rest.len());
    let owner = Setting::at(schema, words.path_to(word.parent));

    if word.role == Role::Value {
        let offer = |value: &Value| {
            let label = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let text = format.spell_value(value, quote.is_some());
            Completion { text, ..Completion::new(label, CompletionKind::Keyword, span) }
        };
        return Some(owner.values().iter().map(offer).collect());
    }
    let taken = taken_beside(&words, word);
    let keys = owner.keys().into_iter().filter(|key| !taken.contains(key));
    let offer = |key: &str| {
        let setting = owner.child(key);
        let name = Completion {
            detail: setting.kind().unwrap_or_default().to_owned(),
            documentation: setting.description().map(markdown::prose),
            ..Completion::new(key, CompletionKind::Field, span)
        };
        format.spell_key(name, word, &setting, rest)
    };
    Some(keys.filter_map(offer).collect())
}

pub(crate) fn hover(snapshot: &Snapshot, file: &Path, offset: usize) -> Option<Hover> {
    let (format, schema) = settings_in(snapshot, file)?;
    let source = snapshot.source(file).ok()?;
    let words = format.words(source.text());
    let word = words.at(offset)?;
    let mut path = words.path_to(word.parent);
    path.extend((word.role != Role::Value).then_some(word.name));

    let (name, setting) = (path.join("."), Setting::at(schema, path));
    let choices = Vec::from_iter(setting.choices().map(Value::to_string)).join(" | ");
    let kind = Some(&*choices).filter(|it| !it.is_empty()).or(setting.kind());
    let heading = kind.map_or(name.clone(), |kind| format!("{name}: {kind}"));
    let description = setting.description().or(kind.map(|_| ""))?;
    let markdown = format!("{}\n\n{}", markdown::block("", &heading), markdown::prose(description));
    Some(Hover { span: word.span, markdown })
}

fn settings_in(snapshot: &Snapshot, file: &Path) -> Option<(&'static dyn Format, &'static Value)> {
    if file.ends_with(CONFIG_NAME) {
        return Some((&toml::Toml, config_schema()));
    }
    let host = bindings_of(snapshot, &file.into()).first()?.host?;
    Some((&yaml::FrontMatter, host.front_matter_schema()?))
}

/// The other keys of the same table. A header may be repeated, so it has none.
fn taken_beside<'a>(words: &Words<'a>, word: &Word<'a>) -> HashSet<&'a str> {
    let is_sibling = |other: &&Word<'_>| {
        [word.role, other.role] == [Role::Key; 2]
            && other.parent == word.parent
            && other.span != word.span
    };
    words.iter().filter(is_sibling).map(|it| it.name).collect()
}
