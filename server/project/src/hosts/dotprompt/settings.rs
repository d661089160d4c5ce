//! What the front matter says about the input, and what is wrong with it.

use std::sync::Arc;

use base::advice::Advice;
use base::data::{Content, Node};
use base::finding::Finding;
use base::rule::Rule;
use base::source::Source;
use base::types::Type;
use db::Snapshot;
use serde_json::Value;
use template::checker::Registered;
use template::parse::{Name, Template};

use super::picoschema::{self, SCALARS};
use super::{defaults, front_matter, keys};
use crate::binding::Binding;
use crate::context::schema;

pub(super) fn add_input(source: &Arc<Source>, settings: &Node, binding: &mut Binding) {
    let get = |key| settings.get("input")?.get(key);
    if let Some(written) = get("schema").filter(|_| binding.context.is_unknown()) {
        binding.context = input_type(source, written).unwrap_or_default();
    }
    binding.defaults = get("default").map(Node::to_json).filter(Value::is_object).map(Arc::new);
}

fn input_type(source: &Arc<Source>, written: &Node) -> Option<Type> {
    let ty = schema::load_inline(source, &picoschema::convert(source, written).schema)?;
    ty.as_record().is_some().then_some(ty)
}

/// The settings that the package takes without a word, but that do not do what they are meant to.
pub(super) fn silent_mistakes(template: &Template) -> Vec<Finding> {
    let source = &template.source;
    let Some(Ok(settings)) = &template.front_matter else { return Vec::new() };
    let mut findings = keys::findings(source, settings);
    if let Some(input) = settings.get("input")
        && let Some(default) = input.get("default")
    {
        let ty = input.get("schema").and_then(|written| input_type(source, written));
        let ty = ty.unwrap_or_else(|| Type::map(Type::UNKNOWN));
        findings.extend(defaults::findings(source, default, &ty));
    }
    findings
}

/// With any error among these, the package renders nothing.
pub(super) fn findings(
    snapshot: &Snapshot,
    binding: &Binding,
    template: &Template,
) -> Vec<Finding> {
    let source = &template.source;
    let mut findings = Vec::from_iter(front_matter::sent_as_text(template));
    let Some(Ok(settings)) = &template.front_matter else { return findings };

    for written in ["input", "output"].iter().filter_map(|key| settings.get(key)?.get("schema")) {
        let converted = picoschema::convert(source, written);
        findings.extend(converted.findings);
        let names = converted.names.iter();
        findings.extend(names.filter_map(|name| unregistered(snapshot, binding, source, name)));
    }
    if let Some(tools) = settings.get("tools").filter(|it| is_truthy(it) && it.items().is_none()) {
        let message = format!("`tools` must be a list, but is {}", tools.describe());
        findings.push(Finding::new(Rule::InvalidFrontMatter, source.at(tools.span), message));
    }
    findings
}

/// The program's source may be out of sight, so an unknown name alone is not enough.
fn unregistered(
    snapshot: &Snapshot,
    binding: &Binding,
    source: &Arc<Source>,
    name: &Name,
) -> Option<Finding> {
    let Name { text, span } = name;
    let registry = binding.registry.as_ref()?;
    if registry.may_have(snapshot, Registered::Schema, text) {
        return None;
    }
    let respell = |meant| Advice::respell("Picoschema spells it another way", *span, meant);
    let advice = match &*text.to_lowercase() {
        "str" | "text" => respell("string"),
        "int" => respell("integer"),
        "float" | "double" => respell("number"),
        "bool" => respell("boolean"),
        "array" | "list" => Advice::new("a list is written `name(array): string`"),
        "object" | "dict" | "map" => Advice::new("nest its fields below it, or write `any`"),
        _ if text.ends_with("[]") => Advice::new("a list is written `name(array): string`"),
        _ if text.ends_with('?') => Advice::new("the `?` goes after the field's name"),
        _ if text.contains(' ') => Advice::new("a comma goes between a type and its description"),
        _ => {
            let known = registry.names(snapshot, Registered::Schema);
            let scalars = SCALARS.iter().copied().filter(|scalar| {
                text.starts_with(char::is_lowercase) || scalar.eq_ignore_ascii_case(text)
            });
            Advice::nearest(text, *span, scalars.chain(known.iter().map(String::as_str)))?
        }
    };
    let message = format!("`{text}` is no type, and the program registers no such schema");
    Some(Finding::new(Rule::InvalidFrontMatter, source.at(*span), message).advised(advice))
}

/// Whether JavaScript takes the value for true.
pub(super) fn is_truthy(node: &Node) -> bool {
    match &node.content {
        Content::Null => false,
        Content::Boolean(value) => *value,
        Content::Number(number) => number.as_f64() != Some(0.0),
        Content::String(text) => !text.is_empty(),
        Content::List(_) | Content::Map(_) => true,
    }
}
