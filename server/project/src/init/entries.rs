//! Groups templates into entries, and spells those.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use base::paths::relative;
use db::{Ignored, Snapshot};

use super::syntax::Syntax;
use super::{Choice, Claim, extension_of};

const HEADER: &str = "\
# No render call was found for these prompts, so their names are not checked. To have them checked,
# declare the function that renders them in `[[renderers]]`, or add `context`, `schema` or `variables`.
";
const LINE_WIDTH: usize = 100;

/// What an entry says about its files.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Draft {
    pub(super) syntax: &'static str,
    pub(super) options: Vec<&'static str>,
    /// The rules whose findings may be false for these files.
    pub(super) hints: Vec<&'static str>,
}

pub(super) struct Drafts(BTreeMap<Draft, Vec<Claim>>);

impl Draft {
    pub(super) fn new(syntax: &Syntax) -> Draft {
        Draft { syntax: syntax.name, options: syntax.options.clone(), hints: Vec::new() }
    }
}

impl FromIterator<(Draft, Claim)> for Drafts {
    fn from_iter<I: IntoIterator<Item = (Draft, Claim)>>(claims: I) -> Drafts {
        let mut drafts: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (draft, claim) in claims {
            drafts.entry(draft).or_default().push(claim);
        }
        Drafts(drafts)
    }
}

impl Drafts {
    pub(super) fn config(&self, snapshot: &Snapshot, root: &Path) -> String {
        let mut text = HEADER.to_owned();
        for (Draft { syntax, options, hints }, claims) in &self.0 {
            let files = list("files", &patterns(snapshot, root, claims));
            text += &format!("\n[[templates]]\n{files}\nsyntax = \"{syntax}\"\n");
            if !options.is_empty() {
                text += &format!("options = {{ {} }}\n", options.join(", "));
            }
            if !hints.is_empty() {
                text +=
                    "# List the program's `helpers` and `partials`, and then remove this line.\n";
                text += &format!("rules = {}\n", table(hints, "\"hint\""));
            }
        }
        text
    }

    pub(super) fn choices(&self, snapshot: &Snapshot, root: &Path) -> Vec<Choice> {
        let choice = |(draft, claims): (&Draft, &Vec<Claim>)| Choice {
            templates: claims.iter().map(|it| it.templates).sum(),
            syntax: draft.syntax,
            globs: patterns(snapshot, root, claims),
        };
        self.0.iter().map(choice).collect()
    }
}

/// What `files` lists for the claims.
fn patterns(snapshot: &Snapshot, root: &Path, claims: &[Claim]) -> Vec<String> {
    let mut by_suffix: BTreeMap<String, BTreeSet<PathBuf>> = BTreeMap::new();
    for Claim { path, keys, .. } in claims {
        let suffixes = keys.iter().map(|key| format!("#{key}"));
        for suffix in suffixes.chain(keys.is_empty().then(String::new)) {
            by_suffix.entry(suffix).or_default().insert(path.clone());
        }
    }
    let spell = |(suffix, paths): (String, _)| {
        globs(snapshot, root, &paths).into_iter().map(move |glob| glob + &suffix)
    };
    let mut patterns = Vec::from_iter(by_suffix.into_iter().flat_map(spell));
    patterns.sort();
    patterns
}

/// Globs that match `wanted` and no other file.
fn globs(snapshot: &Snapshot, root: &Path, wanted: &BTreeSet<PathBuf>) -> Vec<String> {
    let mut groups: BTreeMap<_, Vec<&Path>> = BTreeMap::new();
    for path in wanted {
        groups.entry((path.parent().unwrap_or(root), extension_of(path))).or_default().push(path);
    }
    let mut globs = Vec::new();
    for ((folder, extension), paths) in groups {
        let mut others = snapshot.files_in(folder, Ignored::Skip);
        others.retain(|it| extension_of(it) == extension && !wanted.contains(it));
        if paths.len() > 1 && others.is_empty() && folder != root {
            globs.push(format!("{}/*.{extension}", escape(&relative(root, folder))));
        } else {
            globs.extend(paths.iter().map(|path| escape(&relative(root, path))));
        }
    }
    globs
}

/// A glob that matches only `text`.
pub(super) fn escape(text: &str) -> String {
    globset::escape(text).replace('\\', r"[\]")
}

/// The line or lines that give `key` a list of strings.
pub(super) fn list(key: &str, items: &[String]) -> String {
    // A string of JSON differs from one of TOML only in DEL.
    let quoted =
        |it: &String| serde_json::Value::from(&**it).to_string().replace('\x7f', "\\u007f");
    let items = Vec::from_iter(items.iter().map(quoted));
    match format!("{key} = [{}]", items.join(", ")) {
        line if line.len() <= LINE_WIDTH => line,
        _ => format!("{key} = [\n  {},\n]", items.join(",\n  ")),
    }
}

fn table(keys: &[&str], value: &str) -> String {
    let pairs = Vec::from_iter(keys.iter().map(|key| format!("{key} = {value}")));
    format!("{{ {} }}", pairs.join(", "))
}
