//! Drafts a `prompt-lsp.toml` for the prompts that neither a render call nor a host claims.

mod candidates;
mod entries;
pub mod next_step;
mod syntax;
mod values;

use std::path::{Path, PathBuf};

use base::data::Format;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::Source;
use db::Snapshot;

use self::entries::{Draft, Drafts};
use self::values::Verdict;
use crate::check::check;
use crate::claims::traced::discovering;
use crate::claims::{discover, templates_in};
use crate::config::CONFIG_NAME;

/// What `init` makes of a folder.
pub struct Proposal {
    /// The text of the config, if a prompt needs an entry.
    pub config: Option<String>,
    pub choices: Vec<Choice>,
    /// How many templates calls, hosts and other configs claim already.
    pub claimed: usize,
    /// The prompts that have tags, but whose syntax is in doubt.
    pub doubtful: Vec<PathBuf>,
    /// The errors and warnings that a check finds in the templates of the config.
    pub faults: usize,
}

/// One entry of the config.
pub struct Choice {
    pub templates: usize,
    pub syntax: &'static str,
    pub globs: Vec<String>,
}

/// A file for an entry to list.
#[derive(Clone)]
struct Claim {
    path: PathBuf,
    /// The patterns of its strings. With none, the whole file is the template.
    keys: Vec<String>,
    templates: usize,
}

/// A config for the prompts below `root` that nothing claims yet.
pub fn propose(snapshot: &Snapshot, root: &Path) -> Proposal {
    let traced = discovering(snapshot, &root.join(CONFIG_NAME)).unwrap_or_default();
    let (mut first, mut doubtful) = (Vec::new(), Vec::new());
    for (place, source) in candidates::files(snapshot, root, &traced) {
        let path = source.path().to_owned();
        if Format::of(&path).is_some() {
            match values::judge(snapshot, &traced, &place, &source) {
                Some(Verdict::Claimed(claim, syntax)) => first.push((claim, syntax)),
                Some(Verdict::Doubtful) => doubtful.push(path),
                None => {}
            }
        } else if let Some(syntax) = syntax::of(snapshot, &source) {
            first.push((Claim { path, keys: Vec::new(), templates: 1 }, syntax));
        } else if syntax::has_tags(source.text()) {
            doubtful.push(path);
        }
    }

    let with = |drafts: &Drafts| {
        let config = drafts.config(snapshot, root);
        snapshot.with_buffers(vec![Source::new(root.join(CONFIG_NAME), config)])
    };
    let trial = with(&first.iter().map(|(claim, it)| (Draft::new(it), claim.clone())).collect());
    let mut kept = Vec::new();
    for (claim, syntax) in first {
        let findings = check(&trial, std::slice::from_ref(&claim.path));
        let undecidable = undecidable_in(syntax.name);
        let is_refused = |it: &Finding| it.is_error() && !undecidable.contains(&it.rule);
        if !syntax.is_certain && findings.iter().any(is_refused) {
            doubtful.push(claim.path);
            continue;
        }
        let hints = undecidable.iter().filter(|rule| findings.iter().any(|it| it.rule == **rule));
        let hints = hints.map(|rule| rule.name()).collect();
        kept.push((Draft { hints, ..Draft::new(&syntax) }, claim));
    }
    doubtful.sort();

    let paths = Vec::from_iter(kept.iter().map(|(_, claim)| claim.path.clone()));
    let drafts = Drafts::from_iter(kept);
    let findings = if paths.is_empty() { Vec::new() } else { check(&with(&drafts), &paths) };
    Proposal {
        config: (!paths.is_empty()).then(|| drafts.config(snapshot, root)),
        choices: drafts.choices(snapshot, root),
        claimed: discover(snapshot, root).iter().map(|it| templates_in(snapshot, it).len()).sum(),
        doubtful,
        faults: findings.iter().filter(|it| it.severity > Severity::Hint).count(),
    }
}

/// The rules whose findings may be false while no call shows how the engine is set up.
fn undecidable_in(syntax: &str) -> &'static [Rule] {
    match syntax {
        // With no context, only `../name` and `@index` can be unknown, and a partial may read those.
        "handlebars" | "handlebars-rust" => {
            &[Rule::UnknownHelper, Rule::UnknownPartial, Rule::UnknownVariable]
        }
        _ => &[Rule::UnknownHelper, Rule::UnknownPartial],
    }
}

fn extension_of(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}
