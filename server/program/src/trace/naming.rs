//! Gives each rendered template the name by which users know it.

use std::sync::Arc;

use base::source::{Source, TemplateId};
use rustc_hash::FxHashMap;

use super::events::{Event, Target};
use super::text::Text;

/// The strings so far, under their keys. Several may be made from one, and are then numbered.
pub(super) type Strings = FxHashMap<TemplateId, Vec<Arc<Source>>>;

/// Of the texts that are made from one string, the simplest gets that string's own key.
pub(super) fn name_strings(events: &[Event<'_>]) -> Strings {
    let mut literals = Vec::from_iter(events.iter().filter_map(|it| match &it.target {
        Target::Literal(text) => Some(text),
        _ => None,
    }));
    literals.sort_by_key(|text| text.count_pieces());
    let mut texts = Strings::default();
    literals.into_iter().for_each(|text| _ = identify_string(text, &mut texts));
    texts
}

/// Each template that the target stands for, with its text if that is a string.
pub(super) fn identify(
    target: &Target<'_>,
    texts: &mut Strings,
) -> Vec<(TemplateId, Option<Arc<Source>>)> {
    match target {
        Target::File(path) => vec![(path.as_path().into(), None)],
        Target::Datum(template) => vec![(template.clone(), None)],
        Target::Several(templates) => templates.iter().map(|it| (it.clone(), None)).collect(),
        Target::Literal(text) => {
            Vec::from_iter(identify_string(text, texts).map(|it| (it.id().clone(), Some(it))))
        }
        Target::Missing(..) | Target::Lost => Vec::new(),
    }
}

fn identify_string(text: &Text<'_>, texts: &mut Strings) -> Option<Arc<Source>> {
    // The last string with a tag in it is the likeliest to be this text's own, and not a shared opening.
    let tagged =
        text.places().rfind(|(_, piece)| piece.contains(['{', '$']) || piece.contains("%("));
    let ((own, _), decoded) = (tagged.or(text.places().next())?, text.decoded()?);
    let (file, key) = (own.code.source.path(), own.code.key_of(own.span));
    let namesakes = texts.entry(TemplateId::inside(file, &key)).or_default();
    if let Some(known) = namesakes.iter().find(|it| it.text() == decoded.text) {
        return Some(Arc::clone(known));
    }
    let key = if namesakes.is_empty() { key } else { format!("{key}~{}", namesakes.len() + 1) };
    namesakes.push(Source::decoded(TemplateId::inside(file, &key), decoded));
    namesakes.last().cloned()
}
