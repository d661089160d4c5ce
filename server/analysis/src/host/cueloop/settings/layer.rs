//! One config file.

use std::path::Path;
use std::sync::Arc;

use super::Origin;
use crate::data::{self, Content, Node};
use crate::finding::Finding;
use crate::rules::Rule;
use crate::source::{Location, Source, Span};
use crate::workspace::Snapshot;

const KEYS: &[&str] =
    &["version", "project_type", "queue", "agent", "parallel", "loop", "plugins", "profiles"];

pub(super) struct Layer {
    source: Arc<Source>,
    root: Node,
    origin: fn(Location) -> Origin,
}

impl Layer {
    /// Nothing, if there is no such file or it cannot be parsed.
    pub(super) fn read(
        snapshot: &Snapshot,
        path: &Path,
        origin: fn(Location) -> Origin,
        problems: &mut Vec<Finding>,
    ) -> Option<Layer> {
        if !snapshot.has_file(path) {
            return None;
        }
        let mut report = |location, cause: &str| {
            let message = format!("CueLoop refuses this config: {cause}");
            problems.push(Finding::new(Rule::HostConfig, location, message));
        };
        let parsed = snapshot.source(path).and_then(|source| {
            Ok(Layer { root: data::parse_loose_json(&source)?, source, origin })
        });
        let layer = parsed.map_err(|finding| report(finding.location, &finding.message)).ok()?;
        for (span, cause) in layer.mistakes() {
            report(layer.source.at(span), &cause);
        }
        Some(layer)
    }

    /// The value at a key with dots in it. A null leaves the decision to the next layer.
    pub(super) fn find(&self, key: &str) -> Option<(&Node, Origin)> {
        let mut names = key.split('.');
        let last = names.next_back()?;
        let entry = names.try_fold(&self.root, Node::get)?.entries()?.get(last)?;
        let is_set = !matches!(entry.value.content, Content::Null);
        is_set.then(|| (&entry.value, (self.origin)(self.source.at(entry.key_span))))
    }

    fn mistakes(&self) -> Vec<(Span, String)> {
        let mut mistakes = Vec::new();
        if self.source.text().starts_with('\u{feff}') {
            let cause = "it starts with a byte order mark; save it without one";
            mistakes.push((Span::new(0, '\u{feff}'.len_utf8()), cause.to_owned()));
        }
        // The host's reader takes a list for the same fields in their order.
        if !matches!(self.root.content, Content::Map(_) | Content::List(_)) {
            mistakes
                .push((self.root.span, format!("it is {}, not an object", self.root.describe())));
        }
        for (key, entry) in self.root.entries().into_iter().flatten() {
            if !KEYS.contains(&&**key) {
                let cause = format!("`{key}` is not one of its keys ({})", KEYS.join(", "));
                mistakes.push((entry.key_span, cause));
            }
        }
        if let Some((version, _)) = self.find("version").filter(|(it, _)| it.to_json() != 2) {
            mistakes.push((version.span, "`version` must be the number 2".to_owned()));
        }
        mistakes
    }
}
