//! Finds the files that nothing claims, and that may be or hold prompts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::data::Format;
use base::paths;
use base::source::{Source, TemplateId};
use db::{Ignored, Snapshot, in_parallel};
use program::layout;

use super::extension_of;
use super::syntax::is_named_template;
use crate::claims::is_claimed;
use crate::claims::traced::{Traced, root_of};
use crate::config::config_for;
use crate::pattern::pattern;
use crate::prose;

pub(super) const TEXTS: &[&str] = &["md", "markdown", "txt", "xml"];
/// The templates below one of these make a project or a deployment.
const GENERATORS: &[&str] = &["Chart.yaml", "cookiecutter.json", "copier.yaml", "copier.yml"];

/// Each file that is a prompt, or is data and has a brace, with its lowercase path in the project.
pub(super) fn files(
    snapshot: &Snapshot,
    root: &Path,
    traced: &Traced,
) -> Vec<(String, Arc<Source>)> {
    let files = snapshot.files_below(root, Ignored::Skip);
    let generators = files.iter().filter(|path| GENERATORS.iter().any(|it| path.ends_with(it)));
    let generators = Vec::from_iter(generators.filter_map(|it| it.parent()));
    let project = root_of(snapshot, root).unwrap_or_else(|| root.to_owned());
    // An entry would override what a call has shown about a template's engine, or about its use.
    let has_call = |template: TemplateId| {
        let mut unsupported = traced.whole.lost.iter().flat_map(|it| &it.unsupported);
        traced.calls.contains_key(&template) || unsupported.any(|it| it.0 == template)
    };
    let read = |path: &PathBuf| {
        let inside = path.strip_prefix(root).ok()?;
        let is_data = Format::of(path).is_some();
        let is_open_to_us = (is_data || is_named_template(path) || TEXTS.contains(&extension_of(path)))
            // A config can spell only names that are text.
            && inside.to_str().is_some()
            && !layout::is_left_out(inside)
            && !paths::is_clutter(path)
            && !generators.iter().any(|it| path.starts_with(it))
            && config_for(snapshot, path)
                .is_none_or(|it| !it.root.starts_with(root) && !it.excludes(path))
            && !has_call(path.as_path().into())
            && !is_claimed(snapshot, path);
        let source = is_open_to_us.then(|| snapshot.source(path))?.ok()?;
        let place = paths::relative(&project, path).to_lowercase();
        let is_wanted =
            if is_data { source.text().contains('{') } else { is_prompt(&place, &source) };
        is_wanted.then_some((place, source))
    };
    in_parallel(&files, read).into_iter().flatten().collect()
}

/// No call speaks for the file, so its place or its own words must.
pub(super) fn is_prompt(place: &str, source: &Source) -> bool {
    let (text, is_named_template) = (source.text(), is_named_template(source.path()));
    let is_documentation = pattern!(
        r"(?:^|/)(?:docs?(?:[-_][a-z]+)?|documentation|website|wiki|blog|_posts|plans|specs|adrs?|rfcs?)/"
    );
    if !is_named_template && (!text.contains('{') || is_documentation.is_match(place)) {
        return false;
    }
    // What is left of `page.html.j2` tells what it makes.
    let made = place.rsplit_once('.').filter(|_| is_named_template).map_or(place, |it| it.0);
    let is_placed = place.contains("prompt");
    !prose::has_other_use(place, made, text, is_placed)
        && (is_placed
            || prose::addresses_a_model(text)
            || prose::cues(text) > 1 && prose::is_prose(text))
}
