//! Tells a prompt from the web pages, e-mails and files that the same engines render.

use std::path::Path;
use std::sync::Arc;

use base::source::TemplateId;
use db::Snapshot;
use program::trace::RenderCall;

use super::{root_of, string_of, traced_at};
use crate::prose::{self, pattern};

const TEMPLATE_EXTENSIONS: &[&str] =
    &["gotmpl", "handlebars", "hbs", "j2", "jinja", "jinja2", "tmpl", "tpl"];

pub(super) fn is_prompt(snapshot: &Snapshot, template: &TemplateId) -> bool {
    let Some(root) = template.file.parent().and_then(|it| root_of(snapshot, it)) else {
        return false;
    };
    let traced = traced_at(snapshot, &root);
    let Some(calls) = traced.calls.get(template) else { return false };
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
    let is_placed = pattern!(r"prompt").is_match(&place)
        || template.key.as_ref().is_some_and(|it| it.to_lowercase().contains("prompt"));
    let is_called_one = calls.iter().any(|call| call.is_certain && is_called_a_prompt(call));
    let cues = prose::cues(&text);
    let made = match place.rsplit_once('.') {
        _ if template.key.is_some() => "",
        Some((stem, _)) if has_template_extension => stem,
        _ => &place,
    };
    if prose::has_other_use(&place, made, &text, is_placed) {
        return false;
    }
    let signs = [
        uses_models(snapshot, &root, calls[0].chain[0].path()),
        prose::is_near_models(&place),
        is_called_one,
        cues > 0,
        cues > 1,
    ];
    let signs = signs.into_iter().filter(|it| *it).count();
    // A string's file says little about the string, so its own words must too.
    let is_named = is_placed && (template.key.is_none() || prose::is_prose(&text));
    let names_a_message = |key: &str| {
        pattern!(r"(?:^|[_.])(?:PROMPT|SYSTEM|USER|INSTRUCTIONS?)(?:_TEMPLATE|_MESSAGE)?$")
            .is_match(key)
    };
    let is_named = is_named
        || signs > 0
            && text.lines().count() > 3
            && template.key.as_deref().is_some_and(names_a_message);
    is_named || prose::addresses_a_model(&text) || signs > 1 && prose::is_prose(&text)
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

/// Whether the line of the call speaks of a prompt, as `prompt = render(…)` does.
fn is_called_a_prompt(call: &RenderCall) -> bool {
    call.chain.iter().any(|place| {
        let text = place.source.text();
        let line =
            text[text[..place.span.start].rfind('\n').map_or(0, |at| at + 1)..].lines().next();
        line.is_some_and(|it| it.to_lowercase().contains("prompt"))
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
