//! Keys of the front matter that were meant to have an effect, and have none.
//!
//! Dotprompt allows any key, and programs read their own. So an unknown key alone is no mistake.

use std::collections::BinaryHeap;
use std::sync::Arc;

use base::advice::Advice;
use base::data::{Content, MapEntry, Node};
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::{Source, Span};
use base::suggest::fold;

use super::picoschema::looks_like_field;
use super::settings::is_truthy;

/// The keys that Dotprompt or Genkit reads at the top, each with whether it takes a single value.
#[rustfmt::skip]
const TOP: &[(&str, bool)] = &[
    ("name", true), ("description", true), ("variant", true), ("version", true), ("model", true),
    ("maxTurns", true), ("toolChoice", true), ("returnToolRequests", true),
    ("config", false), ("input", false), ("output", false), ("tools", false), ("toolDefs", false),
    ("metadata", false), ("use", false),
];

/// The keys below `input` and `output` that some runtime reads.
const SECTIONS: &[(&str, &[&str])] =
    &[("input", &["schema", "default"]), ("output", &["schema", "format", "instructions"])];

/// The keys of `config` that all of Genkit's models share. Each model adds others.
const CONFIG: &[&str] = &["temperature", "maxOutputTokens", "stopSequences", "topK", "topP"];

/// Words that are one letter away from a key, and that make good keys themselves.
const OTHER_WORDS: &[&str] = &["mode", "modal"];

struct Keys<'a> {
    source: &'a Arc<Source>,
    settings: &'a Node,
}

pub(super) fn findings(source: &Arc<Source>, settings: &Node) -> Vec<Finding> {
    let keys = Keys { source, settings };
    let mut findings = Vec::new();
    findings.extend(entries(settings).filter_map(|(key, entry)| keys.at_top(key, entry)));
    for (name, known) in SECTIONS {
        findings
            .extend(settings.get(name).into_iter().flat_map(|it| keys.section(name, it, known)));
    }
    if let Some(config) = settings.get("config") {
        findings.extend(entries(config).filter_map(|(key, it)| keys.in_config(config, key, it)));
    }
    findings
}

impl Keys<'_> {
    fn at_top(&self, key: &str, entry: &MapEntry) -> Option<Finding> {
        let is_known = TOP.iter().any(|(name, _)| *name == key);
        // A template can read any key, as `@metadata.prompt.raw.KEY`.
        let is_read = || self.source.text().contains(&format!("raw.{key}"));
        if is_known || OTHER_WORDS.contains(&key) {
            return None;
        }
        let is_single = !matches!(entry.value.content, Content::Map(_) | Content::List(_));
        let meant = TOP.iter().find(|(name, takes_single)| {
            *takes_single == is_single && self.settings.get(name).is_none() && is_slip(key, name)
        });
        let finding = match meant {
            Some((meant, _)) => Some(self.misspelled(key, entry.key_span, meant)),
            None => self.misplaced(key, entry),
        };
        finding.filter(|_| !is_read())
    }

    /// Reports a key at the top that belongs below another.
    fn misplaced(&self, key: &str, entry: &MapEntry) -> Option<Finding> {
        let mut owners = SECTIONS.iter().copied().chain([("config", CONFIG)]);
        let (owner, inner) = match key.split_once('.') {
            Some((outer, inner)) => {
                owners.find(|(name, known)| *name == outer && known.contains(&inner))?;
                (outer, inner)
            }
            None if CONFIG.contains(&key) => ("config", key),
            // An `input:` with nothing below it shows that the next lines have lost their indent.
            None => {
                let is_bare = |name| self.settings.get(name).is_some_and(|it| !is_truthy(it));
                (owners.find(|(name, known)| known.contains(&key) && is_bare(*name))?.0, key)
            }
        };
        let advice = Advice::new(format!("indent `{inner}:` below `{owner}:`"));
        let finding = self.ignored(key, entry.key_span).advised(advice);
        // Programs that call a model themselves often keep such settings at the top.
        Some(if CONFIG.contains(&key) { finding.with_severity(Severity::Hint) } else { finding })
    }

    fn section(&self, name: &str, section: &Node, known: &[&str]) -> Vec<Finding> {
        if section.entries().is_none() && is_truthy(section) {
            let message = format!("`{name}` is {}, so Dotprompt ignores it", section.describe());
            let advice =
                Advice::new(format!("it takes the keys `{}` and `{}`", known[0], known[1]));
            let finding = Finding::new(Rule::IgnoredKey, self.source.at(section.span), message);
            return vec![finding.advised(advice)];
        }
        let (mut findings, mut field) = (Vec::new(), None);
        for (key, entry) in entries(section).filter(|(key, _)| !known.contains(key)) {
            let meant = known.iter().find(|it| section.get(it).is_none() && is_slip(key, it));
            let path = format!("{name}.{key}");
            if let Some(meant) = meant {
                findings.push(self.misspelled(&path, entry.key_span, meant));
            } else if looks_like_field(key, entry) || matches!(key, "properties" | "jsonSchema") {
                field.get_or_insert_with(|| self.ignored(&path, entry.key_span));
            }
        }
        findings.extend(field.map(|it| it.advised(Advice::new("a schema goes below `schema:`"))));
        findings
    }

    fn in_config(&self, config: &Node, key: &str, entry: &MapEntry) -> Option<Finding> {
        // Some models take these keys in snake case.
        let is_meant = |known: &&&str| {
            config.get(known).is_none() && fold(key) != fold(known) && is_slip(key, known)
        };
        let meant = CONFIG.iter().find(is_meant)?;
        let message = format!("models know no setting `{key}`");
        let finding = Finding::new(Rule::IgnoredKey, self.source.at(entry.key_span), message);
        Some(finding.advised(Advice::nearest(key, entry.key_span, [*meant])))
    }

    fn misspelled(&self, path: &str, span: Span, meant: &str) -> Finding {
        let key = path.rsplit('.').next().unwrap_or(path);
        // The program may read the key as it is written.
        let advice = Advice::nearest(key, span, [meant]).map(|it| it.doubted_if(true));
        self.ignored(path, span).advised(advice)
    }

    fn ignored(&self, path: &str, span: Span) -> Finding {
        Finding::new(Rule::IgnoredKey, self.source.at(span), format!("Dotprompt ignores `{path}`"))
    }
}

fn entries(node: &Node) -> impl Iterator<Item = (&str, &MapEntry)> {
    node.entries().into_iter().flatten().map(|(key, entry)| (&**key, entry))
}

/// Whether `key` is `known` with a typing mistake. A short word is too close to other words to tell,
/// unless it has the same letters.
fn is_slip(key: &str, known: &str) -> bool {
    let (key, known) = (fold(key), fold(known));
    // A digit makes a second key of the same kind, such as `model2`.
    if key.len().abs_diff(known.len()) > 1 || key.ends_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let letters = |word: &str| BinaryHeap::from_iter(word.chars()).into_sorted_vec();
    let has_same_letters = letters(&key) == letters(&known);
    let has_same_start = key.chars().next() == known.chars().next();
    strsim::osa_distance(&key, &known) <= 1
        && (has_same_letters || has_same_start && known.len() > 4)
}
