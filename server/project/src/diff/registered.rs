//! Finds the edits to partials that the program registers as strings. A render has only a stand-in for those.

use std::collections::BTreeSet;

use program::registrations::PartialText;
use template::symbol::Meaning;

use super::Sides;
use super::trials::Version;
use crate::check::references_from;

/// Those that the prompt reaches, and whose texts differ.
pub(super) fn edited_partials(versions: Sides<&Version<'_>>) -> Vec<Sides<PartialText>> {
    let Version { snapshot, binding, .. } = versions.after;
    let references = references_from(snapshot, &binding.template);
    let calls = references.iter().filter(|it| matches!(it.symbol.meaning, Meaning::Partial));
    let mut waiting = Vec::from_iter(calls.map(|it| it.symbol.name.to_string()));
    let (mut seen, mut edited) = (BTreeSet::new(), Vec::new());
    while let Some(name) = waiting.pop() {
        if !seen.insert(name.clone()) {
            continue;
        }
        let Some(texts) = versions.map(|it| text_of(it, &name)).transpose() else { continue };
        waiting.extend(names_in_tags(versions.after, &texts.after.text));
        edited.extend(texts.as_ref().map(|it| &it.text).differ().then_some(texts));
    }
    edited
}

fn text_of(
    Version { snapshot, binding, template }: &Version<'_>,
    name: &str,
) -> Option<PartialText> {
    if binding.partials.path_of(snapshot, name).is_some() {
        return None;
    }
    let traced = binding.calls.as_ref().and_then(|it| it.setup.partial_texts.get(name).cloned());
    let text = traced.or_else(|| binding.registry.as_ref()?.partial_text(snapshot, name))?;
    // In Go, a string may define the partials that it calls.
    template.as_ref().is_ok_and(|it| it.source.text() != text.text).then_some(text)
}

/// The words in the tags of a partial that stand where a call has its name: in quotes, or after `>`.
fn names_in_tags(version: &Version<'_>, text: &str) -> Vec<String> {
    let Ok(caller) = &version.template else { return Vec::new() };
    let partial = version.binding.reparse(caller, text.to_owned());
    let ends_name = |it: char| it.is_whitespace() || "\"'}~".contains(it);
    let tags = partial.outline.tags.iter().map(|it| &text[it.range()]);
    let starts = tags.flat_map(|tag| tag.split(['>', '"', '\'']).skip(1));
    starts.filter_map(|it| it.trim_start().split(ends_name).next()).map(str::to_owned).collect()
}
