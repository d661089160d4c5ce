//! Reads the key `prompts`, whose entries are texts or the names of files.

use std::path::Path;
use std::sync::Arc;

use base::data::{Format, Node};
use base::finding::Finding;
use base::rule::Rule;
use base::source::{Source, Span, TemplateId};
use db::Snapshot;

use super::suite::{WILDCARDS, files_of};
use crate::binding::values_of;
use crate::pattern::pattern;

struct Entry<'n> {
    /// The path to it in the config, unless it is a key there.
    key: Option<String>,
    text: &'n str,
    span: Span,
}

pub(super) fn read(
    snapshot: &Snapshot,
    config: &Arc<Source>,
    prompts: &Node,
) -> (Vec<TemplateId>, Vec<Finding>) {
    let (mut templates, mut findings) = (Vec::new(), Vec::new());
    for Entry { key, text, span } in entries(prompts) {
        if !pattern!(r"^(?:file://[^\n{]*|[^\s{:]+)\.(?:j2|json|md|txt|ya?ml|\*)$").is_match(text) {
            // Others are programs, come from a service, or are JSON whose strings are rendered one by one.
            let is_text = !pattern!(r"^(?:\w+://|exec:|\s*\[\s*\{|\S+\.\w+(?::\w+)?$)")
                .is_match(text)
                || text.starts_with("{{");
            templates
                .extend(key.filter(|_| is_text).map(|it| TemplateId::inside(config.path(), &it)));
            continue;
        }
        let files = files_of(snapshot, config.path(), text);
        if files.is_empty() && !text.contains(WILDCARDS) {
            findings.push(Finding::new(
                Rule::MissingTemplate,
                config.at(span),
                format!("there is no file `{text}`"),
            ));
        }
        templates.extend(files.iter().flat_map(|it| templates_in(snapshot, it)));
    }
    (templates, findings)
}

fn entries(prompts: &Node) -> Vec<Entry<'_>> {
    fn of(key: String, node: &Node) -> Option<Entry<'_>> {
        let inner = |name| of(format!("{key}.{name}"), node.get(name)?);
        let own = node.as_str().map(|text| Entry { key: Some(key.clone()), text, span: node.span });
        own.or_else(|| inner("raw")).or_else(|| inner("id"))
    }
    match (prompts.items(), prompts.entries()) {
        (Some(items), _) => items
            .iter()
            .enumerate()
            .filter_map(|(at, it)| of(format!("prompts.{at}"), it))
            .collect(),
        (_, Some(labels)) => {
            labels.iter().map(|(text, it)| Entry { key: None, text, span: it.key_span }).collect()
        }
        _ => Vec::from_iter(of("prompts".to_owned(), prompts)),
    }
}

/// Each string of a data file is rendered by itself. A file that does not parse is one template.
fn templates_in(snapshot: &Snapshot, file: &Path) -> Vec<TemplateId> {
    let is_text = file.extension().is_some_and(|it| it == "j2" || it == "md" || it == "txt");
    match Format::of(file).map(|_| values_of(snapshot, file)).as_deref() {
        Some(Ok(values)) => {
            let tagged = values.strings.iter().filter(|(_, (_, it))| {
                it.as_str().is_some_and(|it| it.contains("{{") || it.contains("{%"))
            });
            tagged.map(|(key, _)| TemplateId::inside(file, key)).collect()
        }
        None if !is_text => Vec::new(),
        _ => vec![file.into()],
    }
}
