//! Tells loop's `loop.yaml` from another program's file of that name.

use std::path::Path;

use base::data::{self, Node};
use base::source::{Source, without_bom};
use db::Snapshot;

use super::kinds::KEYS;
use super::schema::SOURCE_TYPES;

/// Two signs are enough, so that one mistake in the file does not hide it.
pub(super) fn is_project(root: &Node) -> bool {
    let (repo, sources) = (root.get("repo"), root.get("sources"));
    let mut items = sources.and_then(Node::items).into_iter().flatten();
    let has_known_type = |source: &Node| {
        source.get("type").and_then(Node::as_str).is_some_and(|it| SOURCE_TYPES.contains(&it))
    };
    let names_template = |(_, section, key): &(_, &str, &str)| {
        let value = root.get(section).and_then(|section| section.get(key));
        value.is_some_and(|it| match *section {
            "steps" => it.items().into_iter().flatten().any(|step| step.get("agent").is_some()),
            _ => it.as_str().is_some(),
        })
    };
    let is_address = |text: &str| text.contains("://") || text.starts_with("git@");
    let signs = [
        repo.is_some_and(|repo| repo.get("url").is_some() || repo.as_str().is_some_and(is_address)),
        items.clone().any(has_known_type),
        KEYS.iter().any(names_template),
        repo.is_some_and(|it| it.entries().is_some())
            && sources.is_some()
            && items.all(|source| source.get("type").is_some()),
    ];
    let has_own_key = repo.is_some() || sources.is_some();
    has_own_key && signs.into_iter().filter(|sign| *sign).count() >= 2
}

/// The test for a text that is not valid YAML.
pub(super) fn has_project_lines(text: &str) -> bool {
    let keys = without_bom(text).lines().filter_map(|line| line.split_once(':'));
    ["repo", "sources"].iter().all(|wanted| keys.clone().any(|(key, _)| key == *wanted))
}

/// Whether a file that cannot be read as text may be loop's, for all that its bytes tell.
pub(super) fn may_be_project(snapshot: &Snapshot, path: &Path) -> bool {
    let Some(bytes) = snapshot.bytes(path) else { return true };
    // The keys are ASCII, and this leaves them readable in UTF-16 as well.
    let is_kept = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let ascii: String = bytes.into_iter().filter(is_kept).map(char::from).collect();
    let source = Source::new(path, ascii);
    match data::parse(&source) {
        Ok(root) if root.entries().is_some() || root.items().is_some() => is_project(&root),
        Ok(_) => true,
        Err(_) => has_project_lines(source.text()),
    }
}
