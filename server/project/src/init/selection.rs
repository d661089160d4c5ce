//! Decides which templates are prompts.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::candidates::{Candidate, is_for_tests};
use super::marks::Marks;
use super::program::Program;
use super::{extension_of, folder_of, name_of, pattern};
use crate::prose::{cues, is_html, is_mail, is_named_mail, is_prose};

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Prompt,
    /// It goes with its neighbours.
    Unsure,
    /// What it is instead, in the plural.
    Other(&'static str),
}

const WEB_PAGES: Verdict = Verdict::Other("web pages");
const MAILS: Verdict = Verdict::Other("e-mails");
const GENERATORS: Verdict = Verdict::Other("templates of code or configuration");
const DOCUMENTS: Verdict = Verdict::Other("documentation");

#[derive(Default)]
pub(super) struct Selection<'a> {
    pub(super) prompts: Vec<&'a Candidate>,
    /// The files that are known to be something else.
    pub(super) left_out: HashSet<&'a Path>,
    /// How many templates of each kind are no prompts.
    pub(super) counts: BTreeMap<&'static str, usize>,
}

pub(super) fn select<'a>(
    files: &[PathBuf],
    program: &Program,
    candidates: &'a [Candidate],
) -> Selection<'a> {
    let is_generator = |path: &&Path| {
        matches!(name_of(path), "Chart.yaml" | "cookiecutter.json" | "copier.yml" | "copier.yaml")
    };
    let generators = files.iter().map(|path| &**path).filter(is_generator);
    let generators: HashSet<&Path> = generators.map(folder_of).collect();
    let judged = candidates.par_iter().map(|candidate| {
        let is_generated = candidate.path().ancestors().any(|it| generators.contains(it));
        (candidate, if is_generated { GENERATORS } else { judge(program, candidate) })
    });
    let mut folders: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (candidate, verdict) in judged.collect::<Vec<_>>() {
        let path = candidate.path();
        folders
            .entry((folder_of(path), extension_of(path)))
            .or_default()
            .push((candidate, verdict));
    }

    let mut selection = Selection::default();
    for neighbours in folders.values() {
        let is_home = is_home_of_prompts(neighbours);
        for &(candidate, verdict) in neighbours {
            let kind = match verdict {
                Verdict::Other(kind) => {
                    selection.left_out.insert(candidate.path());
                    kind
                }
                Verdict::Unsure if !is_home => "with no sign of being a prompt",
                _ => {
                    selection.prompts.push(candidate);
                    continue;
                }
            };
            if candidate.looks_like_template() {
                *selection.counts.entry(kind).or_default() += 1;
            }
        }
    }
    selection
}

/// Whether the files of one folder and extension are prompts as a rule.
fn is_home_of_prompts(neighbours: &[(&Candidate, Verdict)]) -> bool {
    let prompts = neighbours.iter().filter(|(_, verdict)| *verdict == Verdict::Prompt).count();
    let others =
        neighbours.iter().filter(|(_, it)| [WEB_PAGES, MAILS, GENERATORS].contains(it)).count();
    let is_for_templates = neighbours.iter().any(|(it, _)| {
        it.is_named_template || pattern!(r"(?:prompt|template)s?/[^/]*$").is_match(&it.place)
    });
    prompts > others && prompts * if is_for_templates { 4 } else { 2 } >= neighbours.len()
}

fn judge(program: &Program, candidate: &Candidate) -> Verdict {
    let (place, text) = (&*candidate.place, candidate.text());
    if let Some(verdict) = by_place(candidate) {
        return verdict;
    }
    if candidate.marks == Marks::Foreign {
        return Verdict::Other("in a language that is not supported");
    }
    if !candidate.is_named_template && candidate.marks == Marks::None {
        return Verdict::Unsure;
    }
    let is_among_prompts =
        pattern!(r"prompts?(?:[-_]?(?:templates?|files|library))?/").is_match(place);
    let is_named_prompt = is_among_prompts || pattern!(r"prompt[^/]*$").is_match(place);
    let cues = cues(text);
    // A prompt may well ask for a page or an e-mail, and show one.
    if cues < if is_named_prompt { 1 } else { 2 } {
        if is_html(text) {
            return WEB_PAGES;
        }
        if is_mail(text) || !is_named_prompt && is_named_mail(place) {
            return MAILS;
        }
    }

    let is_read = program.readers(candidate).next().is_some();
    let is_read_for_model = program.readers(candidate).any(|code| code.speaks_of_models);
    let is_near_models = pattern!(
        r"(?:^|[^a-z])(?:agents?|llms?|ai|instructions?|personas?|system|assistants?|tools|skills)[^a-z]"
    )
    .is_match(place);
    let hints = [program.calls_models, is_read_for_model, is_near_models, cues > 0, cues > 1];
    let hints = hints.into_iter().filter(|it| *it).count();
    let is_prompt = if candidate.is_named_template {
        is_among_prompts || is_named_prompt && hints > 0 || cues > 1 || hints > 1 && is_prose(text)
    } else if is_in_documentation(place) && !(is_read && is_among_prompts) {
        return DOCUMENTS;
    } else if candidate.marks.has_double_braces() {
        // Most Markdown with tags only shows them. So something must say that this is rendered.
        let is_live = has_live_tags(candidate);
        is_among_prompts && (is_live || is_read || cues > 0)
            || is_named_prompt && (is_live || is_read) && hints > 0
            || (is_read || is_live && place.contains("templates/")) && hints > 1
            || is_live && candidate.marks == Marks::Names && cues > 0 && hints > 2
    } else {
        (is_among_prompts && hints > 0 || is_read_for_model && cues > 0) && has_live_tags(candidate)
    };
    if is_prompt { Verdict::Prompt } else { Verdict::Unsure }
}

/// What the path alone rules out.
fn by_place(candidate: &Candidate) -> Option<Verdict> {
    let place = &*candidate.place;
    let name = place.rsplit('/').next().unwrap_or(place);
    // What is left of `page.html.j2` tells what it makes.
    let made = match name.rsplit_once('.') {
        Some((stem, _)) if candidate.is_named_template => stem,
        _ => name,
    };
    let is_named_prompt = place.contains("prompt");
    let code = pattern!(
        r"\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|c|h|cpp|swift|php|sh|bash|zsh|ps1|sql|tf|hcl|s?css"
        r"|toml|ini|cfg|conf|env|service|properties|proto|gradle|mod|lock|vue|svelte|svg|plist|nix)$"
        r"|^(?:dockerfile|makefile|containerfile|gitignore|env$)"
    );
    let project_file = pattern!(
        r"^(?:readme|contributing|license|claude|agents|gemini|security)(?:[._-][a-z_-]{2,5})?\.md$"
        r"|^(?:requirements.*|cmakelists|robots|llms(?:-full)?)\.txt$"
    );
    let release_file = pattern!(
        r"change-?log|release[-_]?notes|(?:issue|pull_request|merge_request)_template|\.chglog/"
        r"|^\.(?:github|gitlab|changeset)/"
    );
    let scaffolding = pattern!(
        r"(?:^|/)_?(?:scaffold(?:s|ing)?|boilerplates?|skeletons?|plop[^/]*|blueprints|codegen)/"
        r"|(?:^|/)roles/[^/]+/templates/|\{\{"
    );
    let is_data = pattern!(r"\.(?:json|ya?ml|xml)$").is_match(made);
    if is_for_tests(place) {
        Some(Verdict::Other("test data"))
    } else if pattern!(r"\.(?:html?|gohtml)$").is_match(made) || name.ends_with(".gohtml") {
        Some(if is_named_mail(place) { MAILS } else { WEB_PAGES })
    } else if made.ends_with(".mjml") || made.ends_with(".eml") {
        Some(MAILS)
    } else if code.is_match(made) || !is_named_prompt && (is_data || scaffolding.is_match(place)) {
        Some(GENERATORS)
    } else if !is_named_prompt && release_file.is_match(place) {
        Some(Verdict::Other("templates of changelogs, issues or workflows"))
    } else if made.starts_with("readme") || !is_named_prompt && project_file.is_match(made) {
        Some(DOCUMENTS)
    } else {
        None
    }
}

fn is_in_documentation(place: &str) -> bool {
    pattern!(r"(?:^|/)(?:docs?(?:[-_][a-z]+)?|documentation|website|wiki|blog|_posts|plans|specs|adrs?|rfcs?)/")
        .is_match(place)
}

/// Whether it has a tag outside of Markdown's code.
fn has_live_tags(candidate: &Candidate) -> bool {
    let prose = pattern!(r"(?s:```.*?```)|`[^`\n]*`").replace_all(candidate.text(), "");
    let live = Marks::of(&prose);
    live == candidate.marks || live.has_double_braces()
}
