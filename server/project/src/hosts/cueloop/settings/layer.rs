//! One config file.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use base::data::{self, Content, Node};
use base::finding::Finding;
use base::rule::Rule;
use base::source::{BOM, Location, Source, Span};
use db::Snapshot;

use super::Origin;

pub(super) struct Layer {
    source: Arc<Source>,
    pub(super) root: Node,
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
        let parsed = snapshot.source(path).and_then(|source| {
            Ok(Layer { root: data::parse_loose_json(&source)?, source, origin })
        });
        let layer = parsed.map_err(|it| problems.push(refusal(it.location, it.message))).ok()?;
        if layer.source.text().starts_with(BOM) {
            let cause = "it starts with a byte order mark; save it without one";
            problems.push(layer.refusal(Span::new(0, BOM.len_utf8()), cause));
        }
        Some(layer)
    }

    /// The value at a key with dots in it. A null leaves the decision to the next layer.
    pub(super) fn find(&self, key: &str) -> Option<(&Node, Origin)> {
        self.find_keys(&Vec::from_iter(key.split('.')))
    }

    pub(super) fn find_keys(&self, keys: &[&str]) -> Option<(&Node, Origin)> {
        let (last, outer) = keys.split_last()?;
        let entry = outer.iter().copied().try_fold(&self.root, Node::get)?.entries()?.get(*last)?;
        let is_set = !matches!(entry.value.content, Content::Null);
        is_set.then(|| (&entry.value, (self.origin)(self.source.at(entry.key_span))))
    }

    pub(super) fn refusal(&self, span: Span, cause: impl fmt::Display) -> Finding {
        refusal(self.source.at(span), cause)
    }

    /// The key or string at `span` without its quotes, if it has any.
    pub(super) fn inside_quotes(&self, span: Span) -> Span {
        let is_quoted = self.source.text()[span.range()].starts_with(['"', '\'']);
        if is_quoted { Span::new(span.start + 1, span.end - 1) } else { span }
    }
}

pub(super) fn refusal(location: Location, cause: impl fmt::Display) -> Finding {
    Finding::new(Rule::HostConfig, location, format!("CueLoop refuses this config: {cause}"))
}
