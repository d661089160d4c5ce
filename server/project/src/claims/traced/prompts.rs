//! Tells a prompt from the web pages, e-mails and files that the same engines render.

use std::path::Path;
use std::sync::Arc;

use base::source::{Location, TemplateId};
use db::Snapshot;
use program::trace::RenderCall;

use super::{calls_of, outline_at, root_of, string_of};
use crate::prose;

const TEMPLATE_EXTENSIONS: &[&str] = &[
    "gotmpl",
    "handlebars",
    "hbs",
    "j2",
    "jinja",
    "jinja2",
    "mustache",
    "njk",
    "nunjucks",
    "tmpl",
    "tpl",
];

pub(super) fn is_prompt(snapshot: &Snapshot, template: &TemplateId) -> bool {
    let Some(root) = template.file.parent().and_then(|it| root_of(snapshot, it)) else {
        return false;
    };
    let calls = calls_of(snapshot, template);
    if calls.is_empty() {
        return false;
    }
    let place = template
        .file
        .strip_prefix(&root)
        .unwrap_or(&template.file)
        .to_string_lossy()
        .to_lowercase()
        .replace('\\', "/");
    let has_template_extension = template
        .file
        .extension()
        .is_some_and(|it| TEMPLATE_EXTENSIONS.iter().any(|known| it == *known));
    // A name that is chosen when the program runs may never be that of the other files in its folder.
    if template.key.is_none() && !has_template_extension && !calls.iter().any(|it| it.is_certain) {
        return false;
    }
    if template.key.is_some() && calls.iter().any(|it| it.setup.has_own_delimiters()) {
        return false;
    }
    let text = text_of(snapshot, &calls[0]);
    if calls.iter().any(|it| it.setup.is_for_prompts && (it.is_certain || prose::is_prose(&text))) {
        return true;
    }
    let key = template.key.as_deref().unwrap_or_default().to_lowercase();
    let is_placed = place.contains("prompt") || key.contains("prompt");
    let made = match place.rsplit_once('.') {
        _ if template.key.is_some() => "",
        Some((stem, _)) if has_template_extension => stem,
        _ => &place,
    };
    if prose::has_other_use(&place, made, &text, is_placed) {
        return false;
    }
    let is_sent = calls.iter().any(|it| it.is_certain && it.is_sent_to_a_model);
    if template.key.is_none() && (is_placed || is_sent) {
        return true;
    }
    let is_called_one =
        calls.iter().any(|call| call.is_certain && lines_of(call).any(|it| it.contains("prompt")));
    let cues = prose::cues(&text);
    let surroundings = usize::from(uses_models(snapshot, &root, calls[0].chain[0].path()))
        + usize::from(prose::is_near_models(&place));
    let signs = surroundings + usize::from(is_called_one) + cues.min(2);
    if template.key.is_none() {
        let signs =
            signs + usize::from(signs == 1 && has_prompt_beside_it(snapshot, &root, &calls[0]));
        return prose::addresses_a_model(&text) || signs > 1 && prose::is_prose(&text);
    }
    // A string's file says little about the string, so its own name, words or use must too.
    let name = key.rsplit('.').next().unwrap_or_default();
    let is_for_people =
        calls.iter().all(|it| lines_of(it).next().is_some_and(|it| prose::shows_a_message(&it)))
            || prose::names_a_message_for_people(name) && cues == 0;
    let has_own_sign = is_called_one || cues > 0 || text.lines().count() > 3 && surroundings > 1;
    let is_named = is_placed || signs > 0 && prose::names_a_part_of_a_chat(&key);
    prose::addresses_a_model(&text)
        || prose::has_words(&text)
            && (is_sent
                || !is_for_people
                    && (is_named || has_own_sign && signs > 1 && prose::is_prose(&text)))
}

/// Whether the same call renders another file of the same folder, which gives a model its role.
fn has_prompt_beside_it(snapshot: &Snapshot, root: &Path, call: &RenderCall) -> bool {
    let outline = outline_at(snapshot, root);
    let rendered = outline.by_source.get(call.chain[0].path()).into_iter().flatten();
    let beside =
        rendered.filter(|it| it.key.is_none() && it.file.parent() == call.template.file.parent());
    let mut calls = beside
        .flat_map(|it| calls_of(snapshot, it).to_vec())
        .filter(|it| it.is_certain && it.chain == call.chain);
    calls.any(|it| prose::addresses_a_model(&text_of(snapshot, &it)))
}

/// The template's text. A string that only calls another template stands for the text of that.
fn text_of(snapshot: &Snapshot, call: &Arc<RenderCall>) -> String {
    let read =
        |path: &Path| snapshot.source(path).map(|it| it.text().to_owned()).unwrap_or_default();
    let Some(string) = string_of(snapshot, call) else { return read(&call.template.file) };
    let defines = string.text().starts_with("{{template ");
    let called =
        call.setup.partials.iter().filter(|(name, _)| defines || string.text().contains(&**name));
    called
        .filter_map(|(_, file)| file.as_deref())
        .fold(string.text().to_owned(), |text, file| text + "\n" + &read(file))
}

/// The line of each call that leads to the engine, in lower case. `prompt = render(…)` says much.
fn lines_of(call: &RenderCall) -> impl Iterator<Item = String> {
    call.chain.iter().map(|Location { source, span }| {
        let start = source.text()[..span.start].rfind('\n').map_or(0, |at| at + 1);
        let line = source.text()[start..].lines().next().unwrap_or_default();
        // An argument on a line of its own belongs to the line above.
        let above = source.text()[..start].lines().next_back().filter(|it| it.ends_with('('));
        [above.unwrap_or_default(), line].concat().to_lowercase()
    })
}

/// Whether a manifest above the calling file names a library for models.
fn uses_models(snapshot: &Snapshot, root: &Path, caller: &Path) -> bool {
    caller.ancestors().skip(1).take_while(|it| it.starts_with(root)).any(|folder| {
        *snapshot.remember_with_cutoff(folder, |snapshot, folder| {
            let manifests = super::scope::MANIFESTS
                .iter()
                .map(|name| folder.join(name))
                .filter(|it| snapshot.has_file(it));
            manifests
                .filter_map(|it| snapshot.source(&it).ok())
                .any(|it| prose::names_model_library(it.text()))
        })
    })
}
