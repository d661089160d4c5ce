//! Tells a prompt from the web pages, e-mails and files that the same engines render.

use std::path::Path;
use std::sync::Arc;

use base::paths;
use base::source::{Location, TemplateId};
use db::Snapshot;
use program::trace::RenderCall;

use super::{calls_of, outline_at, root_around, string_of};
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

/// A rendered template, with what there is to judge it by.
struct Candidate<'a> {
    snapshot: &'a Snapshot,
    root: &'a Path,
    calls: &'a [Arc<RenderCall>],
    /// Its file's path in the project, in lower case.
    place: String,
    text: String,
}

pub(super) fn is_prompt(snapshot: &Snapshot, template: &TemplateId) -> bool {
    let Some(root) = root_around(snapshot, &template.file) else { return false };
    let calls = calls_of(snapshot, template);
    let extension = template.file.extension().unwrap_or_default();
    let has_template_extension = TEMPLATE_EXTENSIONS.iter().any(|known| extension == *known);
    let is_ruled_out = match template.key {
        // A name that is chosen when the program runs may never be that of the other files in its folder.
        None => !has_template_extension && !calls.iter().any(|it| it.is_certain),
        Some(_) => calls.iter().any(|it| it.setup.has_own_delimiters()),
    };
    let Some(first) = calls.first().filter(|_| !is_ruled_out) else { return false };
    let text = text_of(snapshot, first);
    if calls.iter().any(|it| it.setup.is_for_prompts && (it.is_certain || prose::is_prose(&text))) {
        return true;
    }
    let place = paths::relative(&root, &template.file).to_lowercase();
    let candidate = Candidate { snapshot, root: &root, calls: &calls, place, text };
    match &template.key {
        None => candidate.is_prompt_file(has_template_extension),
        Some(key) => candidate.is_prompt_string(&key.to_lowercase()),
    }
}

impl Candidate<'_> {
    fn is_prompt_file(&self, has_template_extension: bool) -> bool {
        let Candidate { snapshot, root, calls, place, text } = self;
        let is_placed = place.contains("prompt");
        // What is left of `page.html.j2` tells what it makes.
        let stem = place.rsplit_once('.').filter(|_| has_template_extension);
        if prose::has_other_use(place, stem.map_or(place, |(stem, _)| stem), text, is_placed) {
            return false;
        }
        if is_placed || self.is_sent() || prose::addresses_a_model(text) {
            return true;
        }
        let signs = self.signs_around() + usize::from(self.is_called_one()) + prose::cues(text);
        let has_two = signs > 1 || signs == 1 && has_prompt_beside_it(snapshot, root, &calls[0]);
        has_two && prose::is_prose(text)
    }

    /// A string's file says little about the string, so its own name, words or use must too.
    fn is_prompt_string(&self, key: &str) -> bool {
        let Candidate { calls, place, text, .. } = self;
        let is_placed = place.contains("prompt") || key.contains("prompt");
        if prose::has_other_use(place, "", text, is_placed) {
            return false;
        }
        let (cues, signs_around) = (prose::cues(text), self.signs_around());
        let own_signs = cues + usize::from(self.is_called_one());
        let signs = own_signs + signs_around;
        let is_named = is_placed || signs > 0 && prose::names_a_part_of_a_chat(key);
        let has_own_sign = own_signs > 0 || text.lines().count() > 3 && signs_around > 1;
        let reads_like_one = || has_own_sign && signs > 1 && prose::is_prose(text);

        let is_shown = |call| lines_of(call).next().is_some_and(|it| prose::shows_a_message(&it));
        let name = key.rsplit('.').next().unwrap_or_default();
        let is_for_people = calls.iter().map(Arc::as_ref).all(is_shown)
            || prose::names_a_message_for_people(name) && cues == 0;
        prose::addresses_a_model(text)
            || prose::has_words(text)
                && (self.is_sent() || !is_for_people && (is_named || reads_like_one()))
    }

    fn is_sent(&self) -> bool {
        self.calls.iter().any(|it| it.is_certain && it.is_sent_to_a_model)
    }

    /// Whether the code that renders it speaks of a prompt.
    fn is_called_one(&self) -> bool {
        let mut certain = self.calls.iter().filter(|call| call.is_certain);
        certain.any(|call| lines_of(call).any(|it| it.contains("prompt")))
    }

    /// In how many ways its package and its folder have to do with models.
    fn signs_around(&self) -> usize {
        usize::from(uses_models(self.snapshot, self.root, self.calls[0].site().path()))
            + usize::from(prose::is_near_models(&self.place))
    }
}

/// Whether the same call renders another file of the same folder, which gives a model its role.
fn has_prompt_beside_it(snapshot: &Snapshot, root: &Path, call: &RenderCall) -> bool {
    let outline = outline_at(snapshot, root);
    let rendered = outline.by_source.get(call.site().path()).into_iter().flatten();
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
